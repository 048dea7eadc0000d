"""The background server of one root: its requests and its lifetime."""

import contextlib
import marshal
import os
import queue
import signal
import threading
import time
from functools import partial
from typing import Any

import msgspec

from lsp_server import __version__
from lsp_server.cli.commands import run_command
from lsp_server.daemon import wire
from lsp_server.daemon.forwarded import ForwardedHost, SharedService
from lsp_server.daemon.listener import EndpointListener, ServerConnection
from lsp_server.protocol.daemon import IDLE_TIMEOUT_SECONDS, ServerStatus
from lsp_server.protocol.settings import Settings
from lsp_server.system.runtime import configure_gc_for_server, trim_heap

# How often the server checks its root, its endpoint and its idle time.
TICK_SECONDS = 1.0


class Server:
    """The main thread runs `serve`. Each connection has a thread, and each command a second one."""

    def __init__(
        self, root: str, settings_json: str, installation: object, listener: EndpointListener
    ) -> None:
        self._root, self._installation, self._listener = root, installation, listener
        self._root_identity = wire.identify_directory(root)
        self._environment = wire.capture_environment()
        self._started = time.time()
        self._shared = SharedService(root, msgspec.json.decode(settings_json, type=Settings))
        # Guards the four fields below.
        self._state = threading.Condition()
        self._is_stopping = False
        self._active_count = 0
        self._served_count = 0
        self._last_activity = time.monotonic()
        configure_gc_for_server()

    def serve(self, connections: queue.SimpleQueue[ServerConnection]) -> None:
        """Return once the server has stopped and every accepted command has finished."""
        signal.signal(signal.SIGTERM, lambda *_: self._stop_accepting())
        threading.Thread(target=self._dispatch_connections, args=(connections,), daemon=True).start()
        trimmed_activity = 0.0
        while True:
            with self._state:
                if self._state.wait_for(lambda: self._is_stopping and not self._active_count, TICK_SECONDS):
                    return
                idle_seconds = 0 if self._active_count else time.monotonic() - self._last_activity
            if idle_seconds >= IDLE_TIMEOUT_SECONDS or not (
                self._has_root() and self._listener.is_reachable()
            ):
                self._stop_accepting()
            elif idle_seconds >= TICK_SECONDS and trimmed_activity != self._last_activity:
                trimmed_activity = self._last_activity
                trim_heap()

    def _has_root(self) -> bool:
        return self._root_identity is not None and wire.identify_directory(self._root) == self._root_identity

    def _stop_accepting(self) -> None:
        with self._state:
            if not self._is_stopping:
                self._is_stopping = True
                self._listener.release_endpoint()
                self._state.notify()

    def _dispatch_connections(self, connections: queue.SimpleQueue[ServerConnection]) -> None:
        while True:
            threading.Thread(target=self._serve_connection, args=(connections.get(),), daemon=True).start()

    def _serve_connection(self, connection: ServerConnection) -> None:
        # A malformed request, or a client that disconnects, ends only its own connection.
        with connection, contextlib.suppress(OSError, EOFError, ValueError, LookupError, TypeError):
            self._listener.authenticate_client(connection)
            request = marshal.loads(connection.recv_bytes())
            if request["installation"] != self._installation:
                self._stop_accepting()
                connection.send_bytes(wire.DECLINED)
            elif request["operation"] == "run":
                self._serve_command(connection, request)
            else:
                self._serve_control_request(connection, should_stop=request["operation"] == "stop")

    def _serve_control_request(self, connection: ServerConnection, *, should_stop: bool) -> None:
        with self._state:
            if should_stop:
                self._stop_accepting()
            builds_symbols = self._shared.service.workspace.settings.symbols
            status = ServerStatus(
                os.getpid(),
                __version__,
                self._started,
                self._served_count,
                self._active_count,
                builds_symbols,
            )
            # Sent under the lock, so that the process cannot exit first.
            connection.send_bytes(wire.STATUS + msgspec.json.encode(status))
        connection.recv_bytes()

    def _serve_command(self, connection: ServerConnection, request: dict[str, Any]) -> None:
        if wire.identify_directory(request["directory"]) != request["directory_identity"]:
            connection.send_bytes(wire.DECLINED)
            return
        admit_command = partial(self._admit_command, request["environment"])
        host = ForwardedHost(connection, request, self._shared, admit_command)
        command = threading.Thread(target=self._run_command, args=(request["arguments"], host), daemon=True)
        command.start()
        try:
            # The client sends nothing more, so this returns when it exits for any reason.
            connection.recv_bytes()
        finally:
            host.token.cancel()
            command.join()

    def _admit_command(self, environment: dict[str, str], settings: Settings) -> bool:
        """If the server stops here, the client starts a successor with its own environment and settings."""
        workspace = self._shared.service.workspace
        # Unusual flags on the first command must not slow down every later one.
        has_default_settings = settings == Settings(index_location=settings.index_location)
        with self._state:
            can_serve = workspace.can_serve(settings)
            is_outdated = environment != self._environment or not self._has_root()
            if is_outdated or (not can_serve and settings == Settings()):
                self._stop_accepting()
            if self._is_stopping or not can_serve:
                return False
            if has_default_settings:
                workspace.configure(settings)
            self._active_count += 1
            self._served_count += 1
            return True

    def _run_command(self, arguments: list[str], host: ForwardedHost) -> None:
        exit_status = 2
        try:
            exit_status = run_command(arguments, host)
        finally:
            host.send_final_reply(exit_status)
            if host.is_accepted:
                with self._state:
                    self._active_count -= 1
                    self._last_activity = time.monotonic()
                    self._state.notify()
