"""Building the kernel's text index from nothing: time, memory and size."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import index_directory, validation
from benchmarks.context import BenchmarkContext
from benchmarks.lsp_client import LspClient
from benchmarks.metrics import BASELINE, NO_REGRESSION, Metric, Sample, Target, summarize_by_peer
from benchmarks.peers import baseline, google, ripgrep
from benchmarks.processes import sample_memory
from benchmarks.searches import make_literal_search


def prepare(context: BenchmarkContext) -> None:
    baseline.install()
    google.prepare_index(context.kernel)


def run_suite(context: BenchmarkContext) -> Iterator[Metric]:
    root = context.kernel
    samples = [_time_builds(context, root, word) for word in context.sample_identifiers(3)]
    samples[0]["cindex"] = google.measure_build_ms(root)
    targets = {"cindex": Target("faster", 2), BASELINE: NO_REGRESSION}
    yield from summarize_by_peer(
        "Server start to a stored text index", "p50", samples, targets, "Building the index"
    )

    # Sampling takes CPU time from a parallel build, so memory is measured in a separate one.
    with index_directory.disable_index(root):
        with LspClient(root, symbols=False) as server, sample_memory(server.pid, 0.02) as memory_samples:
            server.wait_for_text_index()
            server.wait_for_merge()
        size_mb = index_directory.get_size_mb(root)
    name = "Peak memory while building the text index, all processes"
    yield Metric(name, max(memory_samples), "MB", Target("at most", 600))
    text_mb = ripgrep.get_text_size_mb(root)
    peer_size_mb = google.get_index_path(root).stat().st_size / 1e6
    name = f"Text index on disk ({size_mb:,.0f} MB), of the text ({text_mb:,.0f} MB)"
    yield Metric(name, 100 * size_mb / text_mb, "%", None, "cindex", 100 * peer_size_mb / text_mb)


def _time_builds(context: BenchmarkContext, root: Path, word: str) -> Sample:
    search = make_literal_search(word)
    with index_directory.disable_index(root), LspClient(root) as server:
        elapsed_ms = server.wait_for_text_index()
        page = server.search_first_page(search)
    context.check(server.backend == "index", f"after a build, the backend was {server.backend}")
    validation.check_first_page(context, root, search, page.hits)
    with tempfile.TemporaryDirectory() as directory, baseline.create_client(root, Path(directory)) as peer:
        return {"query": word, "ours": elapsed_ms, BASELINE: peer.wait_for_text_index()}
