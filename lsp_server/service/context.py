"""The state that belongs to one client of the service."""

from collections.abc import Callable
from dataclasses import dataclass, field

from lsp_server.execution.context import SearchContext
from lsp_server.files.listing import FileAttribute
from lsp_server.protocol.settings import Settings
from lsp_server.protocol.text import PositionEncoding
from lsp_server.scope.snapshot import Snapshot
from lsp_server.service.documents import Document

# Returns the attribute of the files that the client must never see.
type SecretFilter = Callable[[Snapshot, SearchContext], FileAttribute]


@dataclass
class ClientContext:
    """The client's main thread replaces a field whole. Request threads only read."""

    settings: Settings
    position_encoding: PositionEncoding = "utf-32"
    # Every search sees all writes that finished before it, even at the cost of a walk.
    thorough: bool = False
    # Every search compares the whole root with the disk, whatever the watcher reports.
    force_refresh: bool = False
    # A client that has one is restricted: it cannot lift an ignore rule or leave the root.
    secret_filter: SecretFilter | None = None
    # By real path, or by URI for an untitled document.
    documents: dict[str, Document] = field(default_factory=dict)

    def set_document(self, key: str, document: Document | None) -> None:
        """`key` is a real path or an untitled URI. None closes the document."""
        others = {other: value for other, value in self.documents.items() if other != key}
        self.documents = others | {key: document} if document else others
