"""Runs `codesearch`, one process for each search: in that process, or through a background server."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.processes import CODESEARCH, time_command, wait_until_idle
from benchmarks.searches import Hit, Search, SearchResult

SERVER_ENVIRONMENT = os.environ | {"CODESEARCH_NO_DAEMON": "", "CI": ""}


def search_all_hits(root: Path, search: Search, *flags: str) -> SearchResult:
    """A cold command, which neither uses nor starts a server."""
    return time_search(root, search, "--no-daemon", *flags)


def time_search(root: Path, search: Search, *flags: str) -> SearchResult:
    elapsed_ms, output = time_command(
        [CODESEARCH, "search", *flags, "--", search.text], root, SERVER_ENVIRONMENT
    )
    return SearchResult(elapsed_ms, parse_hits(output.decode(errors="replace")))


def parse_hits(text: str) -> list[Hit]:
    return [(file, int(line)) for file, line in re.findall(r"^(.+?):(\d+): ", text, re.MULTILINE)]


def stop_server(root: Path) -> None:
    time_command([CODESEARCH, "stop"], root, SERVER_ENVIRONMENT)


@dataclass(frozen=True)
class BackgroundServer:
    root: Path
    pid: int
    # The settings, which every command repeats.
    flags: tuple[str, ...]

    def search_all_hits(self, search: Search) -> SearchResult:
        return time_search(self.root, search, *self.flags)

    def start_command(self, *arguments: str) -> subprocess.Popen[bytes]:
        command = [CODESEARCH, *arguments, *self.flags]
        return subprocess.Popen(command, cwd=self.root, env=SERVER_ENVIRONMENT, stdout=subprocess.DEVNULL)

    def time_command(self, *arguments: str) -> tuple[float, bytes]:
        return time_command([CODESEARCH, *arguments, *self.flags], self.root, SERVER_ENVIRONMENT)


@contextmanager
def start_idle_server(root: Path, *flags: str) -> Iterator[BackgroundServer]:
    try:
        time_command([CODESEARCH, "--quiet", *flags, "first search"], root, SERVER_ENVIRONMENT)
        status = json.loads(
            time_command([CODESEARCH, "status", "--json", *flags], root, SERVER_ENVIRONMENT)[1]
        )
        server = BackgroundServer(root, status["server"]["pid"], flags)
        wait_until_idle(server.pid)
        yield server
    finally:
        stop_server(root)
