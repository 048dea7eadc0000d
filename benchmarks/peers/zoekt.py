"""Zoekt, through the JSON API of `zoekt-webserver`. It is a peer only if its programs are on the PATH.

Like ours, its elapsed time runs until the last byte of the response has been read, over a persistent
connection, and excludes decoding. Its index has no symbols, and by default it skips files over 2 MB.
"""

import re
import shutil
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from benchmarks import index_directory
from benchmarks.packages import get_cached_directory, run_command
from benchmarks.peers.daemons import LOOPBACK, Connection, run_daemon
from benchmarks.processes import get_elapsed_ms
from benchmarks.searches import PAGE_HITS, Search, SearchResult

_NO_LIMIT = 10**8
# With `MaxDocDisplayCount` in place of these limits, the server would run a second, estimating search.
_FIRST_PAGE = dict.fromkeys(["ShardMaxMatchCount", "TotalMaxMatchCount", "MaxMatchDisplayCount"], PAGE_HITS)
_ALL_HITS = {"ShardMaxMatchCount": _NO_LIMIT, "TotalMaxMatchCount": _NO_LIMIT, "MaxWallTime": 300 * 10**9}


class _Line(msgspec.Struct, rename="pascal"):
    line_number: int


class _File(msgspec.Struct, rename="pascal"):
    file_name: str
    line_matches: list[_Line]


class _Result(msgspec.Struct, rename="pascal"):
    crashes: int
    files: list[_File] | None


class _Response(msgspec.Struct, rename="pascal"):
    result: _Result


class Zoekt:
    def __init__(self, pid: int, connection: Connection) -> None:
        self.pid = pid
        self._connection = connection

    def search_first_page(self, search: Search) -> SearchResult:
        return self._search(search, _FIRST_PAGE)

    def search_all_hits(self, search: Search) -> SearchResult:
        return self._search(search, _ALL_HITS)

    def _search(self, search: Search, options: dict[str, Any]) -> SearchResult:
        pattern = search.text if search.params.get("regex") else re.sub(r"[^\w ]", r"\\\g<0>", search.text)
        quoted_pattern = re.sub(r'[\\"]', r"\\\g<0>", pattern)
        case = "yes" if search.params.get("case") == "sensitive" else "no"
        start = time.perf_counter()
        body = self._post_request({"Q": f'case:{case} content:"{quoted_pattern}"', "Opts": options})
        elapsed_ms = get_elapsed_ms(start)
        result = msgspec.json.decode(body, type=_Response).result
        if result.crashes:
            raise RuntimeError(f"Zoekt did not search every shard for {search.text!r}")
        hits = [
            (file.file_name, line.line_number) for file in result.files or [] for line in file.line_matches
        ]
        return SearchResult(elapsed_ms, hits)

    def _post_request(self, request: dict[str, Any]) -> bytes:
        # Parsing headers with `http.client` would add its own time to a response of under a millisecond.
        body = msgspec.json.encode(request)
        head = f"POST /api/search HTTP/1.1\r\nHost: {LOOPBACK}\r\nContent-Length: {len(body)}\r\n\r\n"
        self._connection.send(head.encode() + body)
        reader = self._connection.reader
        status, content_length = reader.readline(), None
        while header := reader.readline().strip():
            if header.startswith(b"Content-Length:"):
                content_length = int(header.partition(b":")[2])
        if content_length is not None:
            chunks = [reader.read(content_length)]
        else:
            chunks = []
            while chunk_size := int(reader.readline(), 16):
                chunks.append(reader.read(chunk_size))
                reader.readline()
            reader.readline()
        if not status.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(f"Zoekt responded to {request} with {status!r}: {chunks}")
        return b"".join(chunks)


def is_installed() -> bool:
    return all(map(shutil.which, ["zoekt-index", "zoekt-webserver"]))


def prepare_index(root: Path) -> Path:
    def build_index(directory: Path) -> None:
        flags = ["-disable_ctags", "-ignore_dirs", f".git,{index_directory.DIRECTORY_NAME}"]
        run_command("zoekt-index", *flags, "-index", directory, root)

    return get_cached_directory(f"zoekt-{root.name}", build_index)


@contextmanager
def start_server(root: Path) -> Iterator[Zoekt]:
    index = prepare_index(root)
    index_directory.warm_page_cache(index)
    with socket.create_server((LOOPBACK, 0)) as listener:
        port = listener.getsockname()[1]
    command = ["zoekt-webserver", "-rpc", "-listen", f"{LOOPBACK}:{port}", "-index", index]
    with run_daemon(command) as (pid, connection):
        yield Zoekt(pid, connection)
