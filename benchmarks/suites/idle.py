"""A server on the kernel that should use no CPU: while idle, and after a cancelled search."""

import os
import time
from collections.abc import Iterator

from benchmarks.context import BenchmarkContext
from benchmarks.lsp_client import ALL_HITS, LspClient, start_idle_server
from benchmarks.metrics import Metric, Sample, Target, summarize_latency
from benchmarks.processes import measure_cpu_ms
from benchmarks.searches import Search, make_literal_search, make_regex_search

REQUEST_CANCELLED = -32800
CANCEL_MS = 50
# The index selects every file for these. One has very many hits, and the other backtracks.
SLOW_SEARCHES = [make_regex_search(r"\w\s\w"), make_regex_search(r"(\w+)\s+\1\s+\1\d")]


def run_suite(context: BenchmarkContext) -> Iterator[Metric]:
    with start_idle_server(context.kernel) as server:
        seconds = context.scale_count(5)
        percentage = 100 * measure_cpu_ms(server.pid, seconds) / (1000 * seconds)
        yield Metric("CPU of an idle server, of one core", percentage, "%", Target("at most", 1))
        samples = [
            _time_cancellation(context, server, search)
            for search in SLOW_SEARCHES
            for _ in range(context.scale_count(3))
        ]
    yield summarize_latency(
        "From `$/cancelRequest` to its response", "worst", samples, target=Target("at most", CANCEL_MS)
    )
    # A response alone does not show that the work has stopped.
    worst_cpu_ms = max(sample["cpu_ms_after"] for sample in samples)
    name = "CPU time in the half second after that response, all cores, worst"
    yield Metric(name, worst_cpu_ms, "ms", Target("at most", CANCEL_MS * os.cpu_count()))


def _time_cancellation(context: BenchmarkContext, server: LspClient, search: Search) -> Sample:
    # Cancellation does not interrupt the imports of a new worker, so this search starts the workers first.
    server.search_all_hits(make_literal_search("mutex_lock"))
    server.wait_until_idle()
    request_id = server.send_request("codesearch/search", search.params | ALL_HITS)
    time.sleep(context.rng.uniform(0.02, 0.04 if context.quick else 0.3))
    start = time.perf_counter()
    server.notify("$/cancelRequest", {"id": request_id})
    response = server.wait_for_response(request_id, start)
    is_cancelled = response.error and response.error["code"] == REQUEST_CANCELLED
    context.check(is_cancelled, f"{search.params} was not answered as cancelled: {response.error}")
    return {
        "query": search.text,
        "ours": response.elapsed_ms,
        "cpu_ms_after": measure_cpu_ms(server.pid, 0.5),
    }
