"""How soon searches see changes to the kernel, and how the index degrades after many saves."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from benchmarks import comparisons, index_directory, validation
from benchmarks.context import BenchmarkContext
from benchmarks.edits import CorpusEditor, edit_corpus
from benchmarks.lsp_client import LspClient, start_idle_server
from benchmarks.metrics import Metric, Target, summarize_latency
from benchmarks.peers import ripgrep
from benchmarks.processes import get_elapsed_ms, get_memory_mb, wait_until
from benchmarks.searches import Search, make_literal_search


def run_suite(context: BenchmarkContext) -> Iterator[Metric]:
    files = [file for file in ripgrep.list_files(context.kernel) if file.endswith(".c")]
    edited_files = context.rng.sample(files, context.scale_count(5000))
    with edit_corpus(context.kernel, edited_files) as edits, start_idle_server(context.kernel) as server:
        yield from _measure_degradation(context, server, edits)
        yield _measure_saves(context, server, edits)
        yield _measure_external_edits(context, server, edits)
        yield _measure_checkouts(context, server, edits)


def _measure_degradation(
    context: BenchmarkContext, server: LspClient, edits: CorpusEditor
) -> Iterator[Metric]:
    searches = [make_literal_search(word) for word in context.sample_identifiers(200)]

    def measure_state() -> list[float]:
        server.wait_for_merge()
        pages = comparisons.compare_first_pages(context, server.root, searches, server.search_first_page)
        return [
            geometric_mean(page["ours"] for page in pages),
            get_memory_mb(server.pid),
            index_directory.get_size_mb(server.root),
        ]

    # Both timed rounds repeat these searches, so that neither has colder caches than the other.
    for search in searches:
        server.search_first_page(search)
    before = measure_state()
    save_count, working_set = context.scale_count(10_000), edits.files[: context.scale_count(1000)]
    for _ in range(save_count):
        _time_save(context, server, edits, context.rng.choice(working_set))
    columns = [("first 100 hits, geometric mean", "ms"), ("memory", "MB"), ("database", "MB")]
    for (name, unit), after, fresh in zip(columns, measure_state(), before, strict=True):
        yield Metric(
            f"After {save_count:,} saves: {name}", after, unit, Target("within", 1.5), "fresh index", fresh
        )


def _measure_saves(context: BenchmarkContext, server: LspClient, edits: CorpusEditor) -> Metric:
    samples = []
    for file in context.rng.sample(edits.files, context.scale_count(200)):
        samples.append({"query": file, "ours": _time_save(context, server, edits, file)})
        # The pause lets the background update of one save overlap the next save.
        time.sleep(0.02)
    return summarize_latency(
        "From `didSave` to a search that sees it", "p95", samples, target=Target("at most", 10)
    )


def _time_save(context: BenchmarkContext, server: LspClient, edits: CorpusEditor, file: str) -> float:
    search = make_literal_search(edits.write(file))
    start = time.perf_counter()
    server.notify_saved(server.root / file)
    hits = server.search_first_page(search).hits
    elapsed_ms = get_elapsed_ms(start)
    context.check([name for name, _ in hits] == [file], f"the search after saving {file} found {hits}")
    return elapsed_ms


def _measure_external_edits(context: BenchmarkContext, server: LspClient, edits: CorpusEditor) -> Metric:
    def wait_until_found(search: Search) -> float:
        return wait_until(
            lambda: server.search_first_page(search).hits,
            "an external edit",
            interval_seconds=0.005,
            timeout_seconds=60,
        )

    server.wait_until_idle()
    samples = [
        {
            "query": f"{change.__name__} {Path(file).name}",
            "ours": wait_until_found(make_literal_search(change(file))),
        }
        for change in (edits.write, edits.replace, edits.copy_to_new_directory)
        for file in context.rng.sample(edits.files, context.scale_count(8))
    ]
    return summarize_latency(
        "From an external edit to a search that sees it", "worst", samples, target=Target("at most", 1000)
    )


def _measure_checkouts(context: BenchmarkContext, server: LspClient, edits: CorpusEditor) -> Metric:
    search = make_literal_search(edits.branch_word)

    def time_checkout(branch: str, expected_hit_count: int) -> float:
        server.wait_until_idle()
        edits.check_out(branch)
        elapsed_ms = wait_until(
            lambda: len(server.search_all_hits(search).hits) == expected_hit_count,
            "a checkout",
            interval_seconds=0.05,
            timeout_seconds=120,
        )
        validation.check_same_hits(
            context,
            search,
            server.search_all_hits(search).hits,
            ripgrep.search_all_hits(server.root, search).hits,
        )
        return elapsed_ms

    samples = [
        {"query": branch, "ours": time_checkout(branch, hit_count)}
        for branch, hit_count in [("changed", len(edits.files)), ("original", 0)]
    ]
    name = f"From the end of a `git checkout` of {len(edits.files):,} files to correct results"
    return summarize_latency(name, "worst", samples, target=Target("at most", 2000))
