"""Runs a forwarded command against the server's service, with its output sent to the client."""

import contextlib
import logging
import pickle
import threading
from collections.abc import Callable, Iterator
from typing import Any, override

from lsp_server.cli.host import Host, OwnProcessRequiredError
from lsp_server.cli.terminal import OutputClosedError, Terminal, TerminalReporter, TerminalState
from lsp_server.daemon import wire
from lsp_server.daemon.listener import ServerConnection
from lsp_server.protocol.daemon import ServerStatus
from lsp_server.protocol.settings import Settings
from lsp_server.protocol.uris import WorkspaceFolder
from lsp_server.service.startup import start_initial_walks
lazy from lsp_server.cli.writing import WritePlan
lazy from lsp_server.service.service import SearchService

# Bounds the client's memory, and keeps a message within the 31-bit length of its header.
_MAX_OUTPUT_MESSAGE_BYTES = 2**20

_log = logging.getLogger(__name__)


class SharedService:
    """The live service that all commands share, and its reporter."""

    def __init__(self, root: str, settings: Settings) -> None:
        self.root = root
        # By thread: the reporter of the command that the thread runs. Background work has none.
        self.reporters: dict[int, TerminalReporter] = {}
        initial_walks = start_initial_walks([root], live=True, settings=settings)
        self.service = SearchService(settings, self, live=True, initial_walks=initial_walks)
        self.service.workspace.set_folders([WorkspaceFolder.from_path(root)])

    def report_progress(self, title: str, share: float | None) -> None:
        if reporter := self.reporters.get(threading.get_ident()):
            reporter.report_progress(title, share)

    def warn(self, message: str) -> None:
        if reporter := self.reporters.get(threading.get_ident()):
            reporter.warn(message)
        else:
            _log.warning(message)


class ForwardedHost(Host):
    """A command is accepted when it opens the service. One that ends before that is declined."""

    def __init__(
        self,
        connection: ServerConnection,
        request: dict[str, Any],
        shared: SharedService,
        admit_command: Callable[[Settings], bool],
    ) -> None:
        super().__init__(
            Terminal(TerminalState(**request["terminal"]), self._send_output), request["directory"]
        )
        self._connection, self._shared, self._admit_command = connection, shared, admit_command
        self.is_accepted = False
        # Output from before the acceptance. If the command is declined, the client produces it again.
        self._pending_replies: list[bytes] = []
        self._write_reply: bytes | None = None

    @override
    def require_own_process(self) -> None:
        raise OwnProcessRequiredError

    @override
    @contextlib.contextmanager
    def open_service(
        self, root: str, settings: Settings, *, will_walk: bool, use_daemon: bool
    ) -> Iterator[SearchService]:
        shared = self._shared
        if not (use_daemon and root == shared.root and self._admit_command(settings)):
            raise OwnProcessRequiredError
        self.is_accepted = True
        for reply in [wire.ACCEPTED, *self._pending_replies]:
            self._send_reply(reply)
        shared.reporters[threading.get_ident()] = TerminalReporter(self.terminal)
        try:
            yield shared.service
        finally:
            del shared.reporters[threading.get_ident()]

    @override
    def write_edits(self, plan: WritePlan) -> int:
        self._write_reply = wire.WRITE + pickle.dumps(plan)
        return 0

    @override
    def query_server(self, root: str, *, stop: bool = False) -> ServerStatus | None:
        raise OwnProcessRequiredError

    def send_final_reply(self, exit_status: int) -> None:
        reply = self._write_reply or wire.EXIT + bytes([exit_status])
        with contextlib.suppress(OutputClosedError):
            self._send_reply(reply if self.is_accepted else wire.DECLINED)

    def _send_output(self, descriptor: int, data: bytes) -> None:
        send = self._send_reply if self.is_accepted else self._pending_replies.append
        reply_type = wire.STDOUT if descriptor == 1 else wire.STDERR
        for start in range(0, len(data), _MAX_OUTPUT_MESSAGE_BYTES):
            send(reply_type + data[start : start + _MAX_OUTPUT_MESSAGE_BYTES])

    def _send_reply(self, reply: bytes) -> None:
        try:
            self._connection.send_bytes(reply)
        except OSError:
            raise OutputClosedError from None
