"""Multi-line search, and computing the `WorkspaceEdit` of a replace, on the kernel. No file is written."""

from collections.abc import Iterator

from benchmarks import comparisons
from benchmarks.context import BenchmarkContext
from benchmarks.lsp_client import ALL_HITS, LspClient, start_idle_server
from benchmarks.metrics import Metric, Target, compute_p50, find_worst_ratio, summarize_latency
from benchmarks.processes import sample_memory
from benchmarks.rpc import Response
from benchmarks.searches import make_regex_search

MULTILINE_PATTERNS = [
    r"kfree\(\w+\);\s+return -ENOMEM;",
    r"mutex_lock\([^)]*\);\s+mutex_unlock",
    r"spin_lock_irqsave\([^;]*;\n\s*list_del",
    r"struct file_operations \w+ = \{[^}]*\.mmap",
    r"copy_from_user\([^;]*\)\s+return -EINVAL",
    r"default:\s+BUG\(\);",
]
WORD_TEMPLATES = [r"{}\([^)]*\)\s*\{{", r"{}.*\n.*return"]
# In the kernel's C files, each has 10,000 to 16,000 matches.
REPLACED_TERMS = ["dev_warn", "dev_info", "list_for_each_entry"]
# Over 500,000 matches.
VERY_COMMON_REGEX = r"static (const|int|void|struct)\b"


def run_suite(context: BenchmarkContext) -> Iterator[Metric]:
    with start_idle_server(context.kernel) as server:
        yield from _measure_multiline(context, server)
        yield _measure_edits(context, server)
        with sample_memory(server.pid, 0.02) as memory_samples:
            response = _request_edit(server, VERY_COMMON_REGEX)
    name = f"Peak memory for an edit of {response.result['replacementCount']:,} matches, all processes"
    yield Metric(name, max(memory_samples), "MB", Target("at most", 600))


def _measure_multiline(context: BenchmarkContext, server: LspClient) -> Iterator[Metric]:
    patterns = [
        template.format(word) for template in WORD_TEMPLATES for word in context.sample_identifiers(4)
    ]
    searches = [
        make_regex_search(pattern, "sensitive").add_options({"multiline": True}, "--multiline")
        for pattern in MULTILINE_PATTERNS + patterns
    ]
    samples = comparisons.compare_all_hits(context, server.root, searches, server.search_all_hits)
    name, label = "All hits, multi-line regexes that hold a literal", "All hits of a multi-line regex"
    yield summarize_latency(name, "geometric mean", samples, "ripgrep", Target("faster", 8), label)
    yield find_worst_ratio("Worst of these", samples, "ripgrep", Target("within", 2))


def _measure_edits(context: BenchmarkContext, server: LspClient) -> Metric:
    samples, peer = [], "the search"
    for term in REPLACED_TERMS:
        edits, searches = [], []
        for _ in range(3):
            searches.append(server.request("codesearch/search", _make_params(term) | ALL_HITS))
            edits.append(_request_edit(server, term))
        match_count = sum(len(hit["ranges"]) for hit in searches[0].result["hits"])
        edit_count = edits[0].result["replacementCount"]
        context.check(edit_count == match_count, f"{term}: {edit_count} edits for {match_count} matches")
        edit_ms, search_ms = (compute_p50([each.elapsed_ms for each in group]) for group in (edits, searches))
        samples.append({"query": term, "ours": edit_ms, peer: search_ms, "hits": {"ours": edit_count}})
    counts = sorted(sample["hits"]["ours"] for sample in samples)
    name = f"The edit for {counts[0]:,} to {counts[-1]:,} matches"
    return summarize_latency(name, "geometric mean", samples, peer, Target("within", 2))


def _make_params(term: str) -> dict[str, object]:
    return {"pattern": term, "regex": True, "case": "sensitive", "include": ["*.c"]}


def _request_edit(server: LspClient, term: str) -> Response:
    params = _make_params(term) | {"replacement": "replaced", "timeoutMs": ALL_HITS["timeoutMs"]}
    return server.request("codesearch/replace", params)
