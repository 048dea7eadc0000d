"""Runs a command in its own process, and starts the background server for the commands that follow."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator
from typing import override

import msgspec

from lsp_server.cli.commands import run_command
from lsp_server.cli.host import Host
from lsp_server.cli.terminal import TerminalReporter
from lsp_server.daemon import wire
from lsp_server.daemon.client import ClientConnection, create_terminal, is_daemon_enabled, send_request
from lsp_server.daemon.endpoint import (
    build_endpoint_path,
    connect_to_endpoint,
    get_runtime_directory,
    is_private_directory,
)
from lsp_server.protocol.daemon import ServerStatus
from lsp_server.protocol.settings import Settings
from lsp_server.protocol.uris import WorkspaceFolder
from lsp_server.service.startup import is_unindexable_root, start_initial_walks
lazy from lsp_server.cli.writing import WritePlan, write_edits
lazy from lsp_server.service.service import SearchService


def run_in_process(arguments: list[str]) -> int:
    return run_command(arguments, LocalHost(create_terminal(), os.curdir))


class LocalHost(Host):
    @override
    def require_own_process(self) -> None:
        pass

    @override
    @contextlib.contextmanager
    def open_service(
        self, root: str, settings: Settings, *, will_walk: bool, use_daemon: bool
    ) -> Iterator[SearchService]:
        # The walk overlaps the import of the service, the command line's only slow one.
        initial_walks = start_initial_walks([root] * will_walk, live=False, settings=settings)
        with _start_server(root, settings) if use_daemon else contextlib.nullcontext():
            reporter = TerminalReporter(self.terminal)
            service = SearchService(settings, reporter, live=False, initial_walks=initial_walks)
            service.workspace.set_folders([WorkspaceFolder.from_path(root)])
            with contextlib.closing(service):
                yield service

    @override
    def write_edits(self, plan: WritePlan) -> int:
        return write_edits(self.terminal, plan)

    @override
    def query_server(self, root: str, *, stop: bool = False) -> ServerStatus | None:
        if not (connection := _connect_to_server(root)):
            return None
        with contextlib.closing(connection):
            reply = send_request(connection, wire.encode_request("stop" if stop else "status"))
            if not reply.startswith(wire.STATUS):
                return None
            status = msgspec.json.decode(reply[1:], type=ServerStatus)
            if stop and not status.active_commands:
                # The connection ends when the server exits.
                with contextlib.suppress(OSError):
                    connection.poll(wire.REPLY_TIMEOUT_SECONDS)
            return status


@contextlib.contextmanager
def _start_server(root: str, settings: Settings) -> Iterator[None]:
    """Start a server that listens by the end of the block, and loads the service only then.

    So it does not compete with the command that starts it. A failure to start costs speed only.
    """
    server = None
    if is_daemon_enabled() and not is_unindexable_root(root):
        if connection := _connect_to_server(root):
            connection.close()
        else:
            with contextlib.suppress(OSError):
                server = _spawn_server(root, settings)
    try:
        yield
    finally:
        if server:
            # The server closes its standard output once it listens, and loads when its standard input closes.
            with contextlib.suppress(OSError), server.stdin, server.stdout:  # type: ignore[union-attr]
                server.stdout.read()  # type: ignore[union-attr]


def _spawn_server(root: str, settings: Settings) -> subprocess.Popen[bytes] | None:
    runtime_directory = get_runtime_directory()
    os.makedirs(runtime_directory, 0o700, exist_ok=True)
    if not is_private_directory(runtime_directory):
        return None
    return subprocess.Popen(
        # -P keeps the current directory off the import path.
        [sys.executable, "-P", "-m", "lsp_server.daemon.start", root, msgspec.json.encode(settings).decode()],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        # A process blocks the unmounting of its working directory, and on Windows the deletion.
        cwd=os.path.abspath(os.sep),
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _connect_to_server(root: str) -> ClientConnection | None:
    runtime_directory = get_runtime_directory()
    if not is_private_directory(runtime_directory):
        return None
    return connect_to_endpoint(build_endpoint_path(runtime_directory, root))
