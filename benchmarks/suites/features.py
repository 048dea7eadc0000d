"""The other ways to search the kernel: keywords, filters, context, and each scanner without an index."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import comparisons
from benchmarks.context import BenchmarkContext
from benchmarks.lsp_client import LspClient, start_idle_server
from benchmarks.metrics import BASELINE, NO_REGRESSION, Metric, Target, find_worst_ratio, summarize_latency
from benchmarks.peers import baseline, ripgrep
from benchmarks.searches import (
    Search,
    make_any_keyword_search,
    make_both_keywords_search,
    make_literal_search,
    make_query_search,
)

SEARCHES_PER_FEATURE = 4


def prepare(context: BenchmarkContext) -> None:
    baseline.prepare_index(context.kernel)


def run_suite(context: BenchmarkContext) -> Iterator[Metric]:
    root = context.kernel
    all_samples = []
    with start_idle_server(root) as server, baseline.start_server(root) as peer:
        for name, searches in _make_searches(context).items():
            samples = comparisons.compare_all_hits(
                context, root, searches, server.search_all_hits, **{BASELINE: peer.search_all_hits}
            )
            all_samples += samples
            yield summarize_latency(f"All hits, {name}", "geometric mean", samples, "ripgrep")
    yield summarize_latency("All these features", "geometric mean", all_samples, BASELINE, NO_REGRESSION)
    yield find_worst_ratio("Worst query with these features", all_samples, "ripgrep", Target("within", 2))

    for scanner, executable in {
        "rg": ripgrep.find_executable(),
        "grep": shutil.which("grep"),
        "native": None,
    }.items():
        yield from _measure_scanner(context, scanner, executable)


def _make_searches(context: BenchmarkContext) -> dict[str, list[Search]]:
    def sample_words() -> list[str]:
        return context.sample_identifiers(SEARCHES_PER_FEATURE)

    def make_with_options(params: dict[str, object], *flags: str) -> list[Search]:
        return [make_literal_search(word).add_options(params, *flags) for word in sample_words()]

    word_pairs = zip(sample_words(), sample_words(), strict=True)
    c_file_flags = ["--type-add=source:*.c", "--type=source"]
    return {
        "one keyword": [make_any_keyword_search(word) for word in sample_words()],
        "either of two keywords": [make_any_keyword_search(*pair) for pair in word_pairs],
        "both of two keywords": [make_both_keywords_search(word, "struct") for word in sample_words()],
        "keywords of two letters": [make_any_keyword_search("rq"), make_both_keywords_search("if", "sk")],
        "whole words": make_with_options({"wholeWord": True}, "--word-regexp"),
        "an include glob": make_with_options({"include": ["*.h"]}, "--type-add=header:*.h", "--type=header"),
        "an exclude glob": make_with_options({"exclude": ["drivers/"]}, "--glob=!drivers/"),
        "one directory": make_with_options({"paths": [(context.kernel / "fs").as_uri()]}, "fs"),
        "three lines of context": make_with_options({"context": 3, "mergeContext": True}, "--context=3"),
        "a query with a path filter": [
            make_query_search(word).add_options({"query": f"{word} path:*.c"}, *c_file_flags)
            for word in sample_words()
        ],
    }


def _measure_scanner(
    context: BenchmarkContext, scanner: str, executable: Path | str | None
) -> Iterator[Metric]:
    searches = [make_literal_search(word) for word in context.sample_identifiers(4)]
    with tempfile.TemporaryDirectory() as directory:
        # The server selects the fastest scanner on its PATH, so the PATH holds only this one.
        if executable:
            Path(directory, scanner).symlink_to(executable)
        with LspClient(context.kernel, environment={"PATH": directory}, index=False) as server:
            server.search_first_page(make_literal_search("warm up"))
            samples = comparisons.compare_all_hits(context, context.kernel, searches, server.search_all_hits)
    name = f"All hits with no index, PATH has {f'`{scanner}`' if executable else 'no scanner'}"
    name += f" (backend `{server.backend}`)"
    yield summarize_latency(name, "geometric mean", samples, "ripgrep", Target("faster", 0.75))
    yield find_worst_ratio("Worst of these", samples, "ripgrep", Target("within", 2))
