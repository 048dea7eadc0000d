"""Ten copies of a tree against one: 800,000 files against 80,000, with the text index only.

The copies are alike, so a rare word has ten times the hits too, up to a full page.
"""

from collections.abc import Iterator

from benchmarks import comparisons, corpora, index_directory, validation
from benchmarks.context import BenchmarkContext
from benchmarks.lsp_client import LspClient
from benchmarks.metrics import Metric, Target, summarize_latency
from benchmarks.peers import ripgrep
from benchmarks.processes import sample_memory
from benchmarks.searches import PAGE_HITS, Hit, Search, make_literal_search


def prepare(context: BenchmarkContext) -> None:
    corpora.prepare_ten_copies(context.kernel)


def run_suite(context: BenchmarkContext) -> Iterator[Metric]:
    large_root = corpora.prepare_ten_copies(context.kernel)
    small_root = large_root / "0"
    ripgrep.warm_page_cache(large_root)
    searches = [make_literal_search(word) for word in context.sample_words(small_root, 200, ".c")]

    def check_first_page(context: BenchmarkContext, _: object, search: Search, actual: list[Hit]) -> None:
        # The copies are identical, so the hits of one determine those of all ten.
        hits = sorted(ripgrep.search_all_hits(small_root, search, ripgrep.get_per_file_flag(search)).hits)[
            :PAGE_HITS
        ]
        copies = [(f"{copy}/{file}", line) for copy in range(corpora.COPY_COUNT) for file, line in hits]
        validation.check_same_hits(context, search, actual, copies[:PAGE_HITS])

    with (
        index_directory.disable_index(large_root),
        index_directory.disable_index(small_root),
        LspClient(small_root, symbols=False) as small,
    ):
        small_ms, small_mb = _measure_build(small)
        with LspClient(large_root, symbols=False) as large:
            large_ms, large_mb = _measure_build(large)
            name, peer = f"{large.get_status()['files']:,} files", "a tenth"
            yield Metric(f"{name}: build", large_ms, "ms", Target("within", 11), peer, small_ms)
            yield Metric(f"{name}: peak memory", large_mb, "MB", Target("within", 11), peer, small_mb)
            peers = {peer: small.search_first_page}
            pages = comparisons.compare_first_pages(
                context, large_root, searches, large.search_first_page, check_first_page, **peers
            )
    for statistic in ("p50", "p95"):
        yield summarize_latency(f"{name}: first 100 hits", statistic, pages, peer, Target("within", 3))


def _measure_build(server: LspClient) -> tuple[float, float]:
    with sample_memory(server.pid, interval_seconds=0.1) as memory:
        elapsed_ms = server.wait_for_text_index()
        server.wait_for_merge()
    return elapsed_ms, max(memory)
