"""The latency of what the search box adds to a text search, on the kernel: files and suggestions."""

import dataclasses
import subprocess
import time
from collections.abc import Iterator

from benchmarks import relevance_queries
from benchmarks.context import BenchmarkContext
from benchmarks.lsp_client import LspClient, start_idle_server
from benchmarks.metrics import Metric, Sample, Target, summarize_latency
from benchmarks.packages import install_conda_package
from benchmarks.peers import ripgrep
from benchmarks.processes import get_elapsed_ms
from benchmarks.suites.relevance import summarize_accuracy


def prepare(context: BenchmarkContext) -> None:
    install_conda_package("fzf")


def run_suite(context: BenchmarkContext) -> Iterator[Metric]:
    with start_idle_server(context.kernel) as server:
        yield from _measure_file_search(context, server)
        yield _measure_suggestions(context, server)


def _measure_file_search(context: BenchmarkContext, server: LspClient) -> Iterator[Metric]:
    """fzf reads the file list from a pipe, so its time excludes the walk."""
    files = ripgrep.list_files(server.root)
    fzf, file_list = install_conda_package("fzf") / "fzf", "\n".join(files).encode()
    queries = relevance_queries.build_fuzzy_file_queries(files, context.rng)
    samples: list[Sample] = []
    fzf_correct_count = 0
    for query in context.rng.sample(queries, context.scale_count(200)):
        response = server.request("codesearch/files", {"query": query.text})
        start = time.perf_counter()
        output = subprocess.run([fzf, f"--filter={query.text}"], input=file_list, capture_output=True).stdout
        fzf_ms = get_elapsed_ms(start)
        fzf_correct_count += query.file.encode() in output.splitlines()[:3]
        is_correct = query.file in [match["file"] for match in response.result["files"][:3]]
        samples.append(
            {"query": query.text, "ours": response.elapsed_ms, "fzf": fzf_ms, "is_correct": is_correct}
        )
    yield summarize_latency("File search", "p50", samples, "fzf", Target("faster", 4))
    yield summarize_latency("File search", "p95", samples, "fzf")
    accuracy = summarize_accuracy("File search, first three rows", samples, Target("at least", 97))
    yield dataclasses.replace(accuracy, peer_name="fzf", peer_value=100 * fzf_correct_count / len(samples))


def _measure_suggestions(context: BenchmarkContext, server: LspClient) -> Metric:
    """On identifiers, and on prefixes of them, which no definition answers and so cost a lookup."""
    words = context.sample_identifiers(100)
    peer = "no suggestions"
    samples: list[Sample] = []
    for text in [*words, *(word[: context.rng.randrange(3, len(word))] for word in words)]:
        sample: Sample = {"query": text}
        # Whichever runs second finds the CPU caches warm.
        for name, count in context.rng.sample([("ours", 5), (peer, 0)], 2):
            params = {"query": text, "maxSuggestions": count}
            sample[name] = server.request("codesearch/search", params).elapsed_ms
        samples.append(sample)
    return summarize_latency("Ranked page with suggestions", "p50", samples, peer, Target("within", 1.5))
