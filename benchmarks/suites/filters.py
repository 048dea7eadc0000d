"""First pages on the kernel with the query filters that read git, whole files or syntax."""

from collections import Counter
from collections.abc import Iterator

from benchmarks import repositories
from benchmarks.context import BenchmarkContext
from benchmarks.lsp_client import LspClient, start_idle_server
from benchmarks.metrics import Metric, Sample, Target, summarize_latency
from benchmarks.peers import ripgrep
from benchmarks.searches import PAGE_HITS, PAGE_HITS_PER_FILE, Hit, make_query_search

SEARCHES_PER_FILTER = 15
HAS_TEXT = "kfree"


def prepare(context: BenchmarkContext) -> None:
    repositories.prepare_repository(context.kernel)


def run_suite(context: BenchmarkContext) -> Iterator[Metric]:
    with repositories.attach_repository(context.kernel), start_idle_server(context.kernel) as server:
        for name, samples in _time_filters(context, server):
            name = f"First page with `{name}`, against a plain search"
            yield summarize_latency(name, "p50", samples, "ripgrep", Target("faster", 5))


def _time_filters(context: BenchmarkContext, server: LspClient) -> Iterator[tuple[str, list[Sample]]]:
    root = server.root
    changed_files = repositories.list_untracked_files(root)
    has_files = {file for file, _ in ripgrep.search_all_hits(root, make_query_search(HAS_TEXT)).hits}
    # For each query template, the files whose hits it keeps, or None if that depends on syntax.
    filters = {
        "changed:": ("{} changed:yes", set(changed_files)),
        "has:": (f"{{}} has:{HAS_TEXT}", has_files),
        "in:": ("{} in:code", None),
        "ref:": ("ref:{}", None),
    }
    # Words from the changed files have hits under `changed:`, and are as typical as any for the others.
    words = context.sample_words_in_files(root, changed_files, SEARCHES_PER_FILTER)
    plain_results = {word: ripgrep.search_all_hits(root, make_query_search(word)) for word in words}
    for name, (template, kept_files) in filters.items():
        samples = []
        for word, plain_result in plain_results.items():
            query = template.format(word)
            page = server.search_first_page(make_query_search(query))
            _check_filtered_page(context, query, page.hits, plain_result.hits, kept_files)
            times = {"ours": page.elapsed_ms, "ripgrep": plain_result.elapsed_ms}
            samples.append({"query": query, **times, "hits": {"ours": len(page.hits)}})
        context.check(any(sample["hits"]["ours"] for sample in samples), f"no query with {name} had a hit")
        yield name, samples


def _check_filtered_page(
    context: BenchmarkContext,
    query: str,
    actual: list[Hit],
    plain_hits: list[Hit],
    kept_files: set[str] | None,
) -> None:
    expected = [hit for hit in plain_hits if kept_files is None or hit[0] in kept_files]
    context.check(
        set(actual) <= set(expected), f"{query}: extra hits {sorted(set(actual) - set(expected))[:3]}"
    )
    if kept_files is not None:
        hits_per_file = Counter(file for file, _ in expected).values()
        page_size = min(PAGE_HITS, sum(min(count, PAGE_HITS_PER_FILE) for count in hits_per_file))
        context.check(len(actual) == page_size, f"{query}: a page of {len(actual)} hits, not {page_size}")
