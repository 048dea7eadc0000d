"""How soon the server answers while it holds many searches that never end."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.context import BenchmarkContext
from benchmarks.lsp_client import LspClient
from benchmarks.metrics import Metric, Target
from benchmarks.processes import get_elapsed_ms, get_memory_mb

SEARCH_COUNT = 200
ENDLESS_PATTERN = r"^(a*)*(a*)*(a*)*\1\2\3(?=b|%d)"
# Status is requested again and again for this long, which covers the start of every search.
POLL_SECONDS = 4


def run_suite(context: BenchmarkContext) -> Iterator[Metric]:
    times_ms, memory_mb = [], 0.0
    for line_length in (100, 5_000):
        with tempfile.TemporaryDirectory() as directory:
            root = Path(directory).resolve()
            (root / "text").write_text("a" * line_length + "c b\n")
            with LspClient(root) as server:
                server.wait_until_indexed()
                start = time.perf_counter()
                for index in range(SEARCH_COUNT):
                    params = {"pattern": ENDLESS_PATTERN % index, "regex": True, "timeoutMs": 10**6}
                    server.send_request("codesearch/search", params)
                while get_elapsed_ms(start) < 1000 * POLL_SECONDS:
                    times_ms.append(server.request("codesearch/status", {}).elapsed_ms)
                    time.sleep(0.02)
                memory_mb = max(memory_mb, get_memory_mb(server.pid))
    name = f"With {SEARCH_COUNT} endless searches sent at once"
    yield Metric(f"{name}: status, worst", max(times_ms), "ms", Target("at most", 1000))
    yield Metric(f"{name}: memory, all processes", memory_mb, "MB", Target("at most", 600))
