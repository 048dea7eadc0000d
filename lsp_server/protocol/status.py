"""The state of the roots and their indexes, as the service reports it."""

from typing import Literal, Protocol

import msgspec

State = Literal["building", "ready", "off", "failed"]


class Reporter(Protocol):
    """Shows progress and warnings to the user. Any thread may call it."""

    def report_progress(self, title: str, share: float | None) -> None:
        """`share` is the completed fraction of the work named `title`, or None once it has ended."""

    def warn(self, message: str) -> None: ...


class Skipped(msgspec.Struct):
    file: str
    reason: str


class RootStatus(msgspec.Struct, rename="camel"):
    uri: str
    index: State
    symbols: State
    files: int
    index_path: str | None
    index_bytes: int
    # Seconds since the epoch.
    last_update: float | None
    watching: bool
    skipped: list[Skipped]
    error: str | msgspec.UnsetType = msgspec.UNSET
    # Source files that are searched as text, but are too large to parse for symbols.
    unparsed: list[Skipped] | msgspec.UnsetType = msgspec.UNSET
    # Present while a background merge of index segments is running or due. Searches are faster after it.
    merging: bool | msgspec.UnsetType = msgspec.UNSET


class Status(msgspec.Struct):
    scanner: str
    roots: list[RootStatus]


class UpdateResult(msgspec.Struct, rename="camel"):
    """How an update changed the stored text files, and how many there are now."""

    added: int = 0
    changed: int = 0
    deleted: int = 0
    files: int = 0
    elapsed_ms: int = 0

    def format_summary(self) -> str:
        counts = f"{self.added} added, {self.changed} changed, {self.deleted} deleted"
        return f"{counts}; {self.files} files indexed ({self.elapsed_ms} ms)"
