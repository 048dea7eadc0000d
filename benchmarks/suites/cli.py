"""Whole `codesearch` processes, start-up included: warm and cold searches, and `replace --write`."""

import os
import shutil
import sys
import time
import zlib
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks import cli_client, comparisons, corpora
from benchmarks.cli_client import BackgroundServer
from benchmarks.context import BenchmarkContext
from benchmarks.lsp_client import ensure_index
from benchmarks.metrics import BASELINE, Metric, Sample, Target, summarize_latency
from benchmarks.packages import get_cached_directory, modify_cached_directory
from benchmarks.peers import baseline, ripgrep
from benchmarks.processes import (
    get_memory_mb,
    measure_cpu_ms,
    time_command,
    wait_until_idle,
)
from benchmarks.searches import Search, make_literal_search
from benchmarks.suites.search import COMMON_TERMS

BARE_PYTHON = "python -c ''"
SED = "`rg -l` piped to `sed -i`"
# In about 1,000 of the kernel's files.
RENAMED_WORD = "list_del_init"
# Over 500,000 matches in the kernel.
VERY_COMMON_REGEX = r"\bstatic (?=const\b|int\b|void\b|struct\b)"
# It occurs nowhere in the kernel, so removing it restores the text.
MARKER = "_Zq7x"
TIMEOUT_FLAG = "--timeout=300"


def prepare(context: BenchmarkContext) -> None:
    baseline.prepare_index(context.kernel)
    baseline.prepare_index(corpora.prepare_200_files())
    with cli_client.start_idle_server(_prepare_writable_copy(context.kernel), "--no-symbols"):
        pass


def run_suite(context: BenchmarkContext) -> Iterator[Metric]:
    small_project = corpora.prepare_200_files()
    for root, name, count in ((small_project, "200 files", 15), (context.kernel, "kernel", 5)):
        ensure_index(root)
        samples = [
            _time_first_commands(context, root, search) for search in _sample_searches(context, root, count)
        ]
        metric_name = f"First command with a stored index, {name}"
        yield summarize_latency(metric_name, "p50", samples, BASELINE, Target("within", 1))
    yield from _measure_small_project(context, small_project)
    yield from _measure_kernel(context)
    yield from _measure_replace(context)


def _sample_searches(context: BenchmarkContext, root: Path, count: int) -> list[Search]:
    suffix = ".c" if root == context.kernel else ""
    return [make_literal_search(word) for word in context.sample_words(root, count, suffix)]


def _time_first_commands(context: BenchmarkContext, root: Path, search: Search) -> Sample:
    """Ours includes starting the background server."""
    try:
        result = cli_client.time_search(root, search)
    finally:
        cli_client.stop_server(root)
    environment = os.environ | {"XDG_CACHE_HOME": str(baseline.get_cache_directory(root))}
    command = [baseline.install(), "search", "--index-location", "cache", "--", search.text]
    elapsed_ms, output = time_command(command, root, environment)
    is_same = result.hits == cli_client.parse_hits(output.decode(errors="replace"))
    context.check(is_same, f"{search.text}: the hits differ from those of {BASELINE}")
    return {"query": search.text, "ours": result.elapsed_ms, BASELINE: elapsed_ms}


def _measure_small_project(context: BenchmarkContext, root: Path) -> Iterator[Metric]:
    with cli_client.start_idle_server(root) as server:
        samples = comparisons.compare_all_hits(
            context, root, _sample_searches(context, root, 40), server.search_all_hits
        )
        for sample in samples:
            sample[BARE_PYTHON] = time_command([sys.executable, "-c", ""], root)[0]
        for peer, target in ((BARE_PYTHON, Target("within", 2)), ("ripgrep", None)):
            yield summarize_latency("Warm command, 200 files", "p50", samples, peer, target)
        seconds = context.scale_count(5)
        percentage = 100 * measure_cpu_ms(server.pid, seconds) / (1000 * seconds)
        name = "Idle background server, 200 files"
        yield Metric(f"{name}: CPU, of one core", percentage, "%", Target("at most", 1))
        yield Metric(
            f"{name}: memory, all processes", get_memory_mb(server.pid), "MB", Target("at most", 100)
        )


def _measure_kernel(context: BenchmarkContext) -> Iterator[Metric]:
    root = context.kernel
    with cli_client.start_idle_server(root) as server:
        # Workers start lazily.
        server.search_all_hits(make_literal_search("static const"))
        for name, searches, speedup, label in (
            ("identifiers", _sample_searches(context, root, 12), 10, "A whole command, an identifier"),
            ("common terms", list(map(make_literal_search, COMMON_TERMS)), 3, ""),
        ):
            samples = comparisons.compare_all_hits(context, root, searches, server.search_all_hits)
            metric_name, target = f"Warm command, kernel, {name}", Target("faster", speedup)
            yield summarize_latency(metric_name, "geometric mean", samples, "ripgrep", target, label)


def _prepare_writable_copy(source: Path) -> Path:
    """Rewriting the corpus itself would leave the other suites with a stale index."""

    def copy_tree(target: Path) -> None:
        shutil.copytree(
            source, target, symlinks=True, ignore=shutil.ignore_patterns(".janito"), dirs_exist_ok=True
        )

    return get_cached_directory(f"{source.name}-writable", copy_tree)


def _measure_replace(context: BenchmarkContext) -> Iterator[Metric]:
    root = _prepare_writable_copy(context.kernel)
    ripgrep.warm_page_cache(root)
    with (
        cli_client.start_idle_server(root, "--no-symbols") as server,
        modify_cached_directory(
            root, lambda: server.time_command("replace", "--write", TIMEOUT_FLAG, MARKER, "")
        ),
    ):
        files = os.fsdecode(server.time_command("-sl", RENAMED_WORD)[1]).splitlines()
        samples = [_time_rename(context, server, files) for _ in range(context.scale_count(3))]
        name = f"`replace --write` over {len(files):,} files"
        yield summarize_latency(name, "p50", samples, SED, Target("faster", 2))
        yield _measure_replace_memory(context, server)


def _time_rename(context: BenchmarkContext, server: BackgroundServer, files: list[str]) -> Sample:
    """We rename the word, and sed renames it back, which must restore every byte."""

    def compute_checksums() -> list[int]:
        return [zlib.crc32((server.root / file).read_bytes()) for file in files]

    original_checksums, renamed = compute_checksums(), RENAMED_WORD + MARKER
    wait_until_idle(server.pid)
    our_ms = server.time_command("replace", "--write", RENAMED_WORD, renamed)[0]
    context.check(
        set(compute_checksums()).isdisjoint(original_checksums), "`replace --write` left a file unchanged"
    )
    wait_until_idle(server.pid)
    pipeline = (
        f'"$0" --no-config --hidden -g !.janito -l0F {renamed} | xargs -0 sed -i s/{renamed}/{RENAMED_WORD}/g'
    )
    # Suspended, the server cannot slow its peer down by indexing the changes.
    process = psutil.Process(server.pid)
    process.suspend()
    try:
        peer_ms = time_command(["sh", "-c", pipeline, ripgrep.find_executable()], server.root)[0]
    finally:
        process.resume()
    context.check(compute_checksums() == original_checksums, "sed did not reverse `replace --write`")
    return {"query": RENAMED_WORD, "ours": our_ms, SED: peer_ms}


def _measure_replace_memory(context: BenchmarkContext, server: BackgroundServer) -> Metric:
    counts = server.time_command("-sI", "--count-matches", TIMEOUT_FLAG, "--regex", VERY_COMMON_REGEX)[1]
    wait_until_idle(server.pid)
    arguments = ["replace", "--write", TIMEOUT_FLAG, "--regex", VERY_COMMON_REGEX, f"static{MARKER} "]
    with server.start_command(*arguments) as command:
        samples = []
        while command.poll() is None:
            samples.append(get_memory_mb(server.pid) + get_memory_mb(command.pid))
            time.sleep(0.02)
    context.check(command.returncode == 0, f"`replace --write` exited with {command.returncode}")
    name = f"Peak memory of `replace --write` for {sum(map(int, counts.split())):,} matches, all processes"
    return Metric(name, max(samples), "MB", Target("at most", 600))
