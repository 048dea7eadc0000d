"""fff: the peer for first pages. It keeps its index in memory.

It is timed inside its own Node process, around one call of `grep`. Unlike ours, its time includes no pipe
and no JSON, but it includes converting hits to JavaScript objects. Its content index, file cache and
watcher are on, as by default, and it is given our caps. It skips files over 10 MB, which we search,
so its hits are not validated.
"""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from benchmarks.packages import install_npm_packages
from benchmarks.processes import get_elapsed_ms, stop_server
from benchmarks.searches import PAGE_HITS, PAGE_HITS_PER_FILE, Search, SearchResult

_OPTIONS = {"mode": "plain", "pageSize": PAGE_HITS, "maxMatchesPerFile": PAGE_HITS_PER_FILE}


class Fff:
    def __init__(self, root: Path) -> None:
        command = ["node", Path(__file__).with_suffix(".mjs"), install(), root]
        self.started = time.perf_counter()
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.pid = self._process.pid

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        stop_server(self._process)

    def wait_for_index(self) -> float:
        """Milliseconds from the start of the process until its content index is built."""
        if not self._send_request({})["ready"]:
            raise TimeoutError("fff timed out building its index")
        return get_elapsed_ms(self.started)

    def search_first_page(self, search: Search) -> SearchResult:
        result = self._send_request({"text": search.text, "options": _OPTIONS})
        return SearchResult(result["ms"], [(file, line) for file, line in result["hits"]])

    def _send_request(self, request: dict[str, Any]) -> dict[str, Any]:
        self._process.stdin.write(json.dumps(request).encode() + b"\n")
        self._process.stdin.flush()
        return json.loads(self._process.stdout.readline())


def install() -> Path:
    return install_npm_packages("fff", "@ff-labs/fff-node@0.11")


@contextmanager
def start_indexed_fff(root: Path) -> Iterator[Fff]:
    with Fff(root) as fff:
        fff.wait_for_index()
        yield fff
