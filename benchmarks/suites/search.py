"""Fixed strings on the kernel: first pages, all hits and memory, against every peer."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import comparisons, index_directory
from benchmarks.context import BenchmarkContext
from benchmarks.lsp_client import LspClient, start_idle_server
from benchmarks.metrics import BASELINE, NO_REGRESSION, Metric, Sample, Target, summarize_by_peer
from benchmarks.peers import fff, google, servers, zoekt
from benchmarks.processes import get_memory_mb
from benchmarks.searches import PAGE_HITS, Search, make_literal_search, make_query_search

# Each has at least 10,000 hits in the kernel.
COMMON_TERMS = [
    "mutex_lock",
    "struct device",
    "return -EINVAL",
    "kfree",
    "spin_lock",
    "EXPORT_SYMBOL",
    "unsigned long",
    "#include <linux/",
    "dev_err",
    "Copyright",
]


def prepare(context: BenchmarkContext) -> None:
    servers.prepare_indexes(context.kernel)
    fff.install()
    google.prepare_index(context.kernel)


def run_suite(context: BenchmarkContext) -> Iterator[Metric]:
    root = context.kernel
    with start_idle_server(root) as server, servers.start_servers(root) as peers:
        yield from compare_with_servers(context, server, peers, "Kernel", is_charted=True)
        yield from _compare_with_fff(context, server, peers[BASELINE])
        yield _compare_with_csearch(context, server)


def compare_with_servers(
    context: BenchmarkContext,
    server: LspClient,
    peers: dict[str, servers.PeerServer],
    corpus_name: str,
    *,
    is_charted: bool = False,
) -> Iterator[Metric]:
    root = server.root

    def sample_searches(count: int) -> list[Search]:
        return [make_literal_search(word) for word in context.sample_words(root, count, ".c")]

    def summarize(
        name: str, statistic: str, samples: list[Sample], targets: dict[str, Target | None], label: str
    ) -> list[Metric]:
        return summarize_by_peer(f"{corpus_name}: {name}", statistic, samples, targets, label * is_charted)

    # Zoekt maps its index lazily and we start workers lazily, so each server first answers other words.
    for search in [*sample_searches(40), make_literal_search("static const")]:
        for warmed_server in (server, *peers.values()):
            warmed_server.search_all_hits(search)

    # Zoekt has no limit for each file, so ours is lifted.
    searches = [search.add_options({"maxPerFile": PAGE_HITS}) for search in sample_searches(400)]
    functions = servers.get_first_page_functions(peers)
    samples = comparisons.compare_first_pages(context, root, searches, server.search_first_page, **functions)
    targets = {"Zoekt": Target("faster", 2), BASELINE: Target("faster", 3)}
    for statistic in ("p50", "p95"):
        label = f"First 100 hits, {statistic}"
        yield from summarize("first 100 hits, identifiers", statistic, samples, targets, label)

    compare_all_hits = partial(
        comparisons.compare_all_hits,
        context,
        root,
        ours=server.search_all_hits,
        **servers.get_all_hits_functions(peers),
    )
    samples = compare_all_hits(sample_searches(100), ripgrep_count=16)
    targets = {
        "Zoekt": Target("faster", 1.3),
        BASELINE: Target("faster", 2.4),
        "tgrep": None,
        "ripgrep": Target("faster", 25) if is_charted else None,
    }
    yield from summarize(
        "all hits, identifiers", "geometric mean", samples, targets, "All hits of an identifier"
    )

    common_samples = compare_all_hits([make_literal_search(term) for term in COMMON_TERMS])
    targets = {
        "Zoekt": Target("faster", 1),
        BASELINE: Target("faster", 1.7),
        "tgrep": None,
        "ripgrep": Target("faster", 2.5) if is_charted else None,
    }
    label = "All hits of a common term"
    yield from summarize("all hits, common terms", "geometric mean", common_samples, targets, label)
    yield from comparisons.summarize_overlap(context, corpus_name, samples + common_samples)
    yield from _compare_footprint(corpus_name, server, peers, root)


def _compare_footprint(
    corpus_name: str, server: LspClient, peers: dict[str, servers.PeerServer], root: Path
) -> Iterator[Metric]:
    memory_mb = get_memory_mb(server.pid)
    for name, peer in peers.items():
        target = {"Zoekt": Target("within", 0.125), BASELINE: NO_REGRESSION}.get(name)
        metric_name = f"{corpus_name}: memory after these searches, all processes"
        yield Metric(metric_name, memory_mb, "MB", target, name, get_memory_mb(peer.pid))
    if "Zoekt" in peers:
        size_mb = index_directory.get_size_mb(root)
        peer_size_mb = sum(file.stat().st_size for file in zoekt.prepare_index(root).iterdir()) / 1e6
        yield Metric(f"{corpus_name}: index on disk", size_mb, "MB", None, "Zoekt", peer_size_mb)


def _compare_with_fff(context: BenchmarkContext, server: LspClient, baseline: LspClient) -> Iterator[Metric]:
    prefixes = [word[:end] for word in context.sample_identifiers(20) for end in range(2, len(word) + 1)]
    workloads = [
        ("First 100 hits, identifiers", map(make_literal_search, context.sample_identifiers(100)), 4, ""),
        ("Ranked first page, identifiers", map(make_query_search, context.sample_identifiers(100)), 2, ""),
        (
            "Ranked page for each typed prefix",
            map(make_query_search, prefixes),
            2,
            "Ranked page while typing",
        ),
    ]
    with fff.start_indexed_fff(server.root) as peer:
        functions = {"fff": peer.search_first_page, BASELINE: baseline.search_first_page}
        for name, searches, speedup, label in workloads:
            samples = comparisons.compare_first_pages(
                context, server.root, list(searches), server.search_first_page, **functions
            )
            targets = {"fff": Target("faster", speedup), BASELINE: NO_REGRESSION}
            yield from summarize_by_peer(name, "p50", samples, targets, label)
            yield from summarize_by_peer(name, "p95", samples, targets)


def _compare_with_csearch(context: BenchmarkContext, server: LspClient) -> Metric:
    searches = [make_literal_search(word) for word in context.sample_identifiers(15)]
    csearch = partial(google.search_all_hits, server.root)
    samples = comparisons.compare_all_hits(
        context, server.root, searches, server.search_all_hits, ripgrep_count=0, csearch=csearch
    )
    return summarize_by_peer("All hits, identifiers", "geometric mean", samples, {"csearch": None})[0]
