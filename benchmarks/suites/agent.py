"""The bytes that a coding agent reads for ten scripted tasks: our MCP answers, against ripgrep and files.

The baseline is `rg -n` with a pattern as precise as the task allows, plus the whole file where the task is to
read code. Both sides must contain the task's expected text.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from benchmarks import corpora
from benchmarks.context import BenchmarkContext
from benchmarks.mcp_client import McpClient, start_idle_mcp_server
from benchmarks.metrics import Metric, Target
from benchmarks.peers import ripgrep
from benchmarks.processes import time_command

BASELINE_NAME = "rg and files"


class Task(NamedTuple):
    name: str
    tool_calls: list[tuple[str, dict[str, Any]]]
    ripgrep_arguments: list[str]
    expected_text: str
    file_to_read: str | None = None
    # A list that must be complete is read to its last page.
    reads_all_pages: bool = False
    is_survey: bool = False


def _make_read_task(name: str, pattern: str, file: str, last_line: str) -> Task:
    return Task(
        f"read `{name}`", [("SymbolSearch", {"query": name, "body": True})], [pattern], last_line, file
    )


def _make_callers_task(name: str, expected_file: str) -> Task:
    calls = [("TextSearch", {"query": f"ref:{name}"})]
    return Task(f"list the callers of `{name}`", calls, ["-w", name], expected_file, reads_all_pages=True)


def _make_file_task(name: str, expected_file: str) -> Task:
    calls = [("FileSearch", {"query": name})]
    return Task(f"find the file `{name}`", calls, ["--files", f"--glob=*{name}*"], expected_file)


def _make_survey_task(word: str, expected_file: str) -> Task:
    calls = [("TextSearch", {"pattern": word, "output": "count"})]
    return Task(f"survey `{word}`", calls, ["-i", word], expected_file, is_survey=True)


PYTHON_TASKS = [
    _make_read_task("json.loads", r"def loads\(", "json/__init__.py", "return cls(**kw).decode(s)"),
    _make_callers_task("urljoin", "urllib/request.py"),
    _make_survey_task("timeout", "subprocess.py"),
    Task(
        "outline `textwrap.py` and read one method",
        [("Outline", {"path": "textwrap.py"}), ("SymbolSearch", {"query": "TextWrapper.wrap", "body": True})],
        [r"def wrap\(", "textwrap.py"],
        "return self._wrap_chunks(chunks)",
        "textwrap.py",
    ),
]
GO_TASKS = [
    _make_read_task("ParseDuration", r"func ParseDuration\(", "time/format.go", "return Duration(d), nil"),
    _make_callers_task("SplitHostPort", "net/http/transport.go"),
    _make_file_task("reverseproxy", "net/http/httputil/reverseproxy.go"),
]
KERNEL_TASKS = [
    _make_read_task("__alloc_skb", r"^\w.*\b__alloc_skb\(", "net/core/skbuff.c", "return skb;"),
    _make_file_task("page_alloc", "mm/page_alloc.c"),
    _make_survey_task("rcu_read_lock", "net/core/dev.c"),
]


def prepare(context: BenchmarkContext) -> list[tuple[str, Path, list[Task]]]:
    return [
        ("Python", corpora.prepare_python(), PYTHON_TASKS),
        ("Go", corpora.prepare_go(), GO_TASKS),
        ("Kernel part", context.medium_tree, KERNEL_TASKS),
    ]


def run_suite(context: BenchmarkContext) -> Iterator[Metric]:
    results: list[tuple[Task, int, int]] = []
    for project_name, root, tasks in prepare(context):
        with start_idle_mcp_server(root) as client:
            for task in tasks:
                texts = {
                    "our answer": _read_answers(client, task),
                    "the baseline": _read_baseline(root, task),
                }
                for side, text in texts.items():
                    context.check(
                        task.expected_text in text, f"{task.name}: {side} lacks {task.expected_text!r}"
                    )
                size, baseline_size = (len(text.encode()) for text in texts.values())
                results.append((task, size, baseline_size))
                yield Metric(f"{project_name}: {task.name}", size, "B", None, BASELINE_NAME, baseline_size)

    # The surveys dominate the baseline's total, so the other tasks are summed separately too.
    without_surveys = [result for result in results if not result[0].is_survey]
    for name, group in {"All ten tasks": results, "Without the surveys": without_surveys}.items():
        size, baseline_size = sum(result[1] for result in group), sum(result[2] for result in group)
        yield Metric(name, size, "B", Target("within", 0.333), BASELINE_NAME, baseline_size)
    percentage = 100 * median(size / baseline_size for _, size, baseline_size in results)
    yield Metric("The median task, of the baseline's bytes", percentage, "%")


def _read_answers(client: McpClient, task: Task) -> str:
    answers = []
    for tool_name, arguments in task.tool_calls:
        answers.append(client.call_tool(tool_name, arguments)[1])
        while task.reads_all_pages and (next_offset := re.search(r"offset=(\d+)\]$", answers[-1])):
            answers.append(client.call_tool(tool_name, arguments | {"offset": int(next_offset[1])})[1])
    return "\n".join(answers)


def _read_baseline(root: Path, task: Task) -> str:
    _, output = time_command([ripgrep.find_executable(), "--no-config", "-n", *task.ripgrep_arguments], root)
    if task.file_to_read:
        output += (root / task.file_to_read).read_bytes()
    return output.decode(errors="replace")
