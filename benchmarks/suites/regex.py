"""Regular expressions on the kernel, and the queries for which an index selects every file."""

from collections.abc import Iterator
from functools import partial

from benchmarks import comparisons
from benchmarks.context import BenchmarkContext
from benchmarks.lsp_client import LspClient, start_idle_server
from benchmarks.metrics import BASELINE, NO_REGRESSION, Metric, Target, find_worst_ratio, summarize_by_peer
from benchmarks.peers import ripgrep, servers
from benchmarks.searches import make_literal_search, make_regex_search

WITH_LITERAL = [
    make_regex_search(r"\w+_lock\("),
    make_regex_search(r"^\s*return -E[A-Z]+;", "sensitive"),
    make_regex_search(r"TODO|FIXME|HACK"),
    make_regex_search(r"k[mz]alloc\(.*GFP_ATOMIC"),
    make_regex_search(r"static\s+(inline\s+)?int\s+\w+_probe\("),
    make_regex_search(r"#include <linux/(mutex|spinlock)\.h>"),
    make_regex_search(r"\bSYSCALL_DEFINE\d\(", "sensitive"),
    make_regex_search(r"copy_(to|from)_user"),
    make_regex_search(r"https?://[\w.]+\.edu"),
    make_regex_search(r"[A-Z]+_SUSPEND\b", "sensitive"),
]
WORD_TEMPLATES = [r"\b{}\s*\(", r"{}\w*\s*=", r"^\s*\w+.*{}", r"(struct|enum)\s+{}"]
NO_TRIGRAM = [
    make_regex_search(r"\b[0-9a-f]{40}\b"),
    make_regex_search(r"\d+\.\d+\.\d+\.\d+"),
    make_regex_search(r"[A-Z]{24,}", "sensitive"),
    make_regex_search(r"\w{5}\s+\w{5}\s+\w{5}\s+\w{5}\s+\w{5}"),
    make_regex_search(r"^.{300,}$"),
    make_regex_search(r"[ \t]+$"),
    make_regex_search(r"\p{Greek}"),
    make_regex_search(r"\w+@\w+\.\w+"),
]
# Each has fewer than the million hits that a result may hold.
SHORT_AND_RARE = ["zq", "jz", "??", "~", "é", "的"]
SHORT = ["e", "q", "_", "if", "rq", "->", *SHORT_AND_RARE]


def prepare(context: BenchmarkContext) -> None:
    servers.prepare_indexes(context.kernel)


def run_suite(context: BenchmarkContext) -> Iterator[Metric]:
    with start_idle_server(context.kernel) as server, servers.start_servers(context.kernel) as peers:
        yield from compare_with_servers(context, server, peers, "Kernel", is_charted=True)
        yield from _compare_full_scans(context, server, peers[BASELINE])


def compare_with_servers(
    context: BenchmarkContext,
    server: LspClient,
    peers: dict[str, servers.PeerServer],
    corpus_name: str,
    *,
    is_charted: bool = False,
) -> Iterator[Metric]:
    root = server.root
    for warmed_server in (server, *peers.values()):
        warmed_server.search_all_hits(make_regex_search(r"static const \w+ int"))
    searches = WITH_LITERAL + [
        make_regex_search(template.format(word))
        for template in WORD_TEMPLATES
        for word in context.sample_words(root, 2, ".c")
    ]
    functions = servers.get_all_hits_functions(peers)
    samples = comparisons.compare_all_hits(context, root, searches, server.search_all_hits, **functions)
    targets = {
        "Zoekt": Target("faster", 10),
        BASELINE: NO_REGRESSION,
        "tgrep": None,
        "ripgrep": Target("faster", 5) if is_charted else None,
    }
    name, label = f"{corpus_name}: all hits, regexes that hold a literal", "All hits of a regex" * is_charted
    yield from summarize_by_peer(name, "geometric mean", samples, targets, label)
    yield find_worst_ratio(f"{corpus_name}: worst such regex", samples, "ripgrep", Target("within", 2))
    # In Zoekt, `\s` also matches a line break, so only the other regexes have comparable hits.
    comparable_samples = [sample for sample in samples if r"\s" not in sample["query"]]
    yield from comparisons.summarize_overlap(context, f"{corpus_name}, regexes", comparable_samples)


def _compare_full_scans(
    context: BenchmarkContext, server: LspClient, baseline: LspClient
) -> Iterator[Metric]:
    root, targets = server.root, {"ripgrep": None, BASELINE: NO_REGRESSION}
    workloads = {
        "regexes with no trigram": NO_TRIGRAM,
        "one or two characters": [make_literal_search(text) for text in SHORT_AND_RARE],
    }
    all_samples = []
    for name, searches in workloads.items():
        samples = comparisons.compare_all_hits(
            context, root, searches, server.search_all_hits, **{BASELINE: baseline.search_all_hits}
        )
        all_samples += samples
        yield from summarize_by_peer(f"All hits, {name}", "geometric mean", samples, targets)
    yield find_worst_ratio("Worst of these, all hits", all_samples, "ripgrep", Target("within", 2))

    searches = [make_literal_search(text) for text in SHORT]
    functions = {"ripgrep": partial(ripgrep.search_first_page, root), BASELINE: baseline.search_first_page}
    samples = comparisons.compare_first_pages(context, root, searches, server.search_first_page, **functions)
    yield from summarize_by_peer("First 100 hits, one or two characters", "geometric mean", samples, targets)
    yield find_worst_ratio("Worst of these, first 100 hits", samples, "ripgrep", Target("within", 2))
