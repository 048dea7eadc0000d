"""The comparisons with Zoekt, tgrep and the previous release again, on about 15,000 files."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import index_directory
from benchmarks.context import BenchmarkContext
from benchmarks.lsp_client import LspClient, start_idle_server
from benchmarks.metrics import BASELINE, NO_REGRESSION, Metric
from benchmarks.peers import baseline, ripgrep, servers
from benchmarks.suites import regex, search


def prepare(context: BenchmarkContext) -> None:
    servers.prepare_indexes(context.medium_tree)


def run_suite(context: BenchmarkContext) -> Iterator[Metric]:
    root = context.medium_tree
    name = f"{len(ripgrep.list_files(root)):,} files"
    ripgrep.warm_page_cache(root)
    index_directory.remove_index(root)
    our_times = _time_build(LspClient(root))
    with tempfile.TemporaryDirectory() as cache_directory:
        baseline_times = _time_build(baseline.create_client(root, Path(cache_directory)))
    for stage, elapsed_ms in our_times.items():
        metric_name = f"{name}: server start to {stage}"
        yield Metric(metric_name, elapsed_ms, "ms", NO_REGRESSION, BASELINE, baseline_times[stage])

    with start_idle_server(root) as server, servers.start_servers(root) as peers:
        yield from search.compare_with_servers(context, server, peers, name)
        yield from regex.compare_with_servers(context, server, peers, name)


def _time_build(client: LspClient) -> dict[str, float]:
    with client:
        return {
            "a stored text index": client.wait_for_text_index(),
            "the whole symbol table": client.wait_for_symbols(),
        }
