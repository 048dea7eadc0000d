"""Corpora unlike the kernel, through each interface, against ripgrep."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import cli_client, comparisons, corpora, index_directory, validation
from benchmarks.context import IDENTIFIER, BenchmarkContext
from benchmarks.lsp_client import LspClient, start_idle_server
from benchmarks.mcp_client import start_idle_mcp_server
from benchmarks.metrics import Metric, Target, find_worst_ratio, summarize_latency
from benchmarks.peers import ripgrep
from benchmarks.searches import Search, make_literal_search, make_query_search, make_regex_search

# For each corpus, the function that prepares it and the regex of the words to sample.
CORPORA = {
    "200 files": (corpora.prepare_200_files, IDENTIFIER),
    "JavaScript with bundles": (corpora.prepare_javascript, IDENTIFIER),
    "Chinese": (partial(corpora.prepare_manual_pages, "zh"), r"[\u4e00-\u9fff]{2,4}"),
    "Russian": (partial(corpora.prepare_manual_pages, "ru"), r"[А-яЁё]{6,}"),
}


def prepare(context: BenchmarkContext) -> None:
    corpora.prepare_source_maps()
    for prepare_corpus, _ in CORPORA.values():
        prepare_corpus()


def run_suite(context: BenchmarkContext) -> Iterator[Metric]:
    root = corpora.prepare_source_maps()
    with start_idle_server(root) as server:
        name = f"Source maps ({ripgrep.get_text_size_mb(root):.0f} MB)"
        yield from _measure_all_hits(context, server, name, IDENTIFIER, Target("faster", 1))
    for name, (prepare_corpus, word_pattern) in CORPORA.items():
        yield from _measure_corpus(context, name, prepare_corpus(), word_pattern)


def _measure_all_hits(
    context: BenchmarkContext, server: LspClient, name: str, word_pattern: str, target: Target | None = None
) -> Iterator[Metric]:
    sample_words = partial(context.sample_words, server.root, pattern=word_pattern)
    searches = [make_literal_search(word) for word in sample_words(20)]
    searches += [make_regex_search(rf"{word}\W+\w+") for word in sample_words(5)]
    samples = comparisons.compare_all_hits(context, server.root, searches, server.search_all_hits)
    yield summarize_latency(f"{name}: all hits over LSP", "geometric mean", samples, "ripgrep", target)
    yield find_worst_ratio(f"{name}: worst query", samples, "ripgrep", Target("within", 2))


def _measure_corpus(context: BenchmarkContext, name: str, root: Path, word_pattern: str) -> Iterator[Metric]:
    def sample_literal_searches(count: int) -> list[Search]:
        return [make_literal_search(word) for word in context.sample_words(root, count, pattern=word_pattern)]

    index_directory.remove_index(root)
    with LspClient(root) as server:
        elapsed_ms = server.wait_for_text_index()
    size_mb = ripgrep.get_text_size_mb(root)
    yield Metric(f"{name} ({size_mb:.0f} MB): server start to a stored text index", elapsed_ms, "ms")

    compare_pages = partial(
        comparisons.compare_first_pages, context, root, ripgrep=partial(ripgrep.search_first_page, root)
    )
    with start_idle_server(root) as server:
        yield from _measure_all_hits(context, server, name, word_pattern)
        searches = [make_query_search(word) for word in context.sample_words(root, 40, pattern=word_pattern)]
        samples = compare_pages(searches, server.search_first_page)
        yield summarize_latency(f"{name}: ranked first page over LSP", "p95", samples, "ripgrep")

    search_with_command = partial(cli_client.search_all_hits, root)
    samples = comparisons.compare_all_hits(context, root, sample_literal_searches(6), search_with_command)
    yield summarize_latency(f"{name}: all hits with `--no-daemon`", "p50", samples, "ripgrep")

    with start_idle_mcp_server(root) as client:
        # MCP withholds a file that holds a private key, so the words come from the others.
        files = [
            file for file in ripgrep.list_files(root) if b"PRIVATE KEY" not in (root / file).read_bytes()
        ]
        words = context.sample_words_in_files(root, files, 20, word_pattern)
        samples = compare_pages(
            [*map(make_literal_search, words)], client.search, validation.check_partial_page
        )
        yield summarize_latency(f"{name}: first page over MCP", "p50", samples, "ripgrep")
