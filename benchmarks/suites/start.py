"""Starting on the kernel with a stored index, and memory after use, against fff."""

from collections.abc import Iterator

from benchmarks import comparisons, validation
from benchmarks.context import BenchmarkContext
from benchmarks.lsp_client import LspClient, ensure_index, start_idle_server
from benchmarks.metrics import BASELINE, NO_REGRESSION, Metric, Sample, Target, summarize_by_peer
from benchmarks.peers import baseline, fff
from benchmarks.processes import get_elapsed_ms, get_memory_mb
from benchmarks.searches import Search, SearchResult, make_literal_search, make_query_search

FFF_INDEXED = "fff, to its index"
FFF_SCANNING = "fff, scanning before it has an index"


def prepare(context: BenchmarkContext) -> None:
    fff.install()
    baseline.prepare_index(context.kernel)


def run_suite(context: BenchmarkContext) -> Iterator[Metric]:
    ensure_index(context.kernel)
    baseline.prepare_index(context.kernel)
    samples = [_time_starts(context, make_literal_search(word)) for word in context.sample_identifiers(5)]
    targets = {FFF_INDEXED: Target("faster", 3), FFF_SCANNING: None, BASELINE: NO_REGRESSION}
    yield from summarize_by_peer(
        "Start with a stored index to the first correct result", "p50", samples, targets
    )
    yield _measure_memory(context)


def _time_starts(context: BenchmarkContext, search: Search) -> Sample:
    root = context.kernel
    with LspClient(root) as server:
        page = server.search_first_page(search)
        sample = {"query": search.text, "ours": get_elapsed_ms(server.started), "backend": server.backend}
    validation.check_first_page(context, root, search, page.hits)
    with baseline.create_client(root) as server:
        server.search_first_page(search)
        sample[BASELINE] = get_elapsed_ms(server.started)
    with fff.Fff(root) as peer:
        sample[FFF_INDEXED] = peer.wait_for_index()
    with fff.Fff(root) as peer:
        peer.search_first_page(search)
        sample[FFF_SCANNING] = get_elapsed_ms(peer.started)
    return sample


def _measure_memory(context: BenchmarkContext) -> Metric:
    root, factories = context.kernel, [make_literal_search, make_query_search]
    searches = [context.rng.choice(factories)(word) for word in context.sample_identifiers(500)]
    with start_idle_server(root) as server, fff.start_indexed_fff(root) as peer:

        def search_symbols_and_text(search: Search) -> SearchResult:
            server.search_symbols(search.text)
            return server.search_first_page(search)

        comparisons.compare_first_pages(
            context, root, searches, search_symbols_and_text, fff=peer.search_first_page
        )
        memory_mb, peer_memory_mb = get_memory_mb(server.pid), get_memory_mb(peer.pid)
    name = f"Memory after {len(searches):,} searches and symbol queries, all processes"
    return Metric(name, memory_mb, "MB", Target("within", 0.5), "fff", peer_memory_mb)
