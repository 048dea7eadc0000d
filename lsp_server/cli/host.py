"""What a command needs from the process that runs it: its own, or the background server."""

import abc
from contextlib import AbstractContextManager

from lsp_server.cli.terminal import Terminal
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.daemon import ServerStatus
from lsp_server.protocol.settings import Settings
lazy from lsp_server.cli.writing import WritePlan
lazy from lsp_server.service.service import SearchService


class OwnProcessRequiredError(Exception):
    """The background server cannot run this command. The client then runs it from the start."""


class Host(abc.ABC):
    """A command never uses the process's standard streams or working directory, which a server's are not."""

    def __init__(self, terminal: Terminal, directory: str) -> None:
        self.terminal = terminal
        # The caller's working directory.
        self.directory = directory
        # Cancelled when the caller has left.
        self.token = CancellationToken()

    @abc.abstractmethod
    def require_own_process(self) -> None:
        """Call it before `open_service`, and before any side effect. Raises OwnProcessRequiredError."""

    @abc.abstractmethod
    def open_service(
        self, root: str, settings: Settings, *, will_walk: bool, use_daemon: bool
    ) -> AbstractContextManager[SearchService]:
        """Raises OwnProcessRequiredError."""

    @abc.abstractmethod
    def write_edits(self, plan: WritePlan) -> int:
        """Have the caller's process write the files, as the command's last step. Returns the exit status."""

    @abc.abstractmethod
    def query_server(self, root: str, *, stop: bool = False) -> ServerStatus | None:
        """The status of the background server of `root`, or None if there is none."""
