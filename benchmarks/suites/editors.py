"""From a keystroke to the drawn list, in the real editors, on the kernel."""

import importlib
from collections.abc import Iterator

from benchmarks.context import BenchmarkContext
from benchmarks.lsp_client import ensure_index
from benchmarks.metrics import Metric, Target, summarize_latency
from benchmarks.packages import REPOSITORY, run_command

# Each editor's driver, the make targets that install what it imports and runs, and its p95 target in ms.
EDITORS = {
    "Neovim": ("keystroke_nvim", [".tools/nvim/bin"], 30),
    "VS Code": ("keystroke_vscode", ["vsix", "chromium", ".tools/code-server/bin"], 100),
}
# VS Code's driver reads the query from the picker's title, which cuts longer ones.
MAX_WORD_LENGTH = 40


def prepare(context: BenchmarkContext) -> None:
    for _, targets, _ in EDITORS.values():
        run_command("make", "--silent", *targets, cwd=REPOSITORY)


def run_suite(context: BenchmarkContext) -> Iterator[Metric]:
    prepare(context)
    ensure_index(context.kernel)
    words = [word[:MAX_WORD_LENGTH] for word in context.sample_identifiers(12)]
    for editor, (driver, _, target_ms) in EDITORS.items():
        times = importlib.import_module(f"benchmarks.{driver}").measure_keystrokes(context.kernel, words)
        prefixes = [word[:end] for word in words for end in range(1, len(word) + 1)]
        samples = [
            {"query": text, "ours": elapsed_ms} for text, elapsed_ms in zip(prefixes, times, strict=True)
        ]
        yield summarize_latency(
            f"Keystroke to the drawn list, {editor}", "p95", samples, target=Target("at most", target_ms)
        )
