"""tgrep, through the JSON-RPC socket of `tgrep serve`. It is a peer only if it is on the PATH.

It is timed as Zoekt is. It has no limit on the total number of hits, so it is a peer for all hits only.
It skips hidden files and files over 1 MB, and its server listens on the loopback interface only.
"""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from benchmarks import index_directory
from benchmarks.packages import get_cached_directory, run_command
from benchmarks.peers.daemons import Connection, run_daemon
from benchmarks.processes import get_elapsed_ms
from benchmarks.searches import Search, SearchResult


class Tgrep:
    def __init__(self, pid: int, connection: Connection) -> None:
        self.pid = pid
        self._connection = connection

    def search_all_hits(self, search: Search) -> SearchResult:
        params = {
            "pattern": search.text,
            "fixed_string": not search.params.get("regex"),
            "case_insensitive": search.params.get("case") != "sensitive",
        }
        start = time.perf_counter()
        request = {"jsonrpc": "2.0", "id": 1, "method": "search", "params": params}
        self._connection.send(msgspec.json.encode(request) + b"\n")
        body = self._connection.reader.readline()
        elapsed_ms = get_elapsed_ms(start)
        response = msgspec.json.decode(body)
        if "error" in response:
            raise RuntimeError(f"tgrep {params}: {response['error']}")
        return SearchResult(elapsed_ms, [(hit["file"], hit["line"]) for hit in response["result"]["matches"]])


def is_installed() -> bool:
    return shutil.which("tgrep") is not None


def prepare_index(root: Path) -> Path:
    def build_index(directory: Path) -> None:
        run_command("tgrep", "index", "--index-path", directory, root)

    return get_cached_directory(f"tgrep-{root.name}", build_index)


@contextmanager
def start_server(root: Path) -> Iterator[Tgrep]:
    index = prepare_index(root)
    index_directory.warm_page_cache(index)
    with run_daemon(["tgrep", "serve", "--index-path", index, root]) as (pid, connection):
        yield Tgrep(pid, connection)
