"""First pages on the kernel while the server indexes, against the same searches when it is idle."""

import time
from collections.abc import Iterator

from benchmarks import comparisons, index_directory, validation
from benchmarks.context import BenchmarkContext
from benchmarks.lsp_client import LspClient, start_idle_server
from benchmarks.metrics import Metric, Target, summarize_latency
from benchmarks.searches import Search, SearchResult, make_literal_search

# The interval between fast keystrokes. Back-to-back searches would starve background indexing.
PAUSE_SECONDS = 0.05


def run_suite(context: BenchmarkContext) -> Iterator[Metric]:
    root = context.kernel
    searches = [make_literal_search(word) for word in context.sample_identifiers(100)]
    with index_directory.disable_index(root), LspClient(root) as server:
        index_results = _search_while_building(server, "index", searches[:10])
        server.wait_for_text_index()
        symbol_results = _search_while_building(server, "symbols", searches)
    # Without an index the server scans, so the first build is compared with an idle server that scans.
    with LspClient(root, index=False) as server:
        server.search_first_page(make_literal_search("warm up"))
        yield _compare_with_idle(context, "the first index builds", index_results, server, "idle, scanning")
    with start_idle_server(root) as server:
        yield _compare_with_idle(context, "the symbol table fills", symbol_results, server, "idle")


def _search_while_building(
    server: LspClient, status_field: str, searches: list[Search]
) -> list[tuple[Search, SearchResult]]:
    results = []
    for search in searches:
        if server.get_status()[status_field] != "building":
            break
        results.append((search, _search_and_pause(server, search)))
    if not results:
        raise RuntimeError(f"the status field `{status_field}` was never `building`")
    return results


def _compare_with_idle(
    context: BenchmarkContext,
    activity: str,
    busy_results: list[tuple[Search, SearchResult]],
    server: LspClient,
    peer_name: str,
) -> Metric:
    samples = [
        {"query": s.text, "ours": result.elapsed_ms, peer_name: _search_and_pause(server, s).elapsed_ms}
        for s, result in busy_results
    ]
    for search, result in busy_results[: comparisons.VALIDATED_PAGE_COUNT]:
        validation.check_first_page(context, server.root, search, result.hits)
    name = f"First 100 hits while {activity} ({len(samples)} searches)"
    return summarize_latency(name, "p95", samples, peer_name, Target("within", 3))


def _search_and_pause(server: LspClient, search: Search) -> SearchResult:
    result = server.search_first_page(search)
    time.sleep(PAUSE_SECONDS)
    return result
