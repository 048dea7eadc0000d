"""Reads a root's index, and tracks the changes that other processes and damage make to it."""

import contextlib
import os
import sqlite3
import threading
import zlib
from collections.abc import Sequence
from typing import Literal, NamedTuple

import msgspec

from lsp_server.index import chunks, location, schema
from lsp_server.index.segment import Segment
from lsp_server.index.table import EMPTY, Table
from lsp_server.protocol.settings import Settings

type Layer = Literal["text", "symbols"]
LAYERS: tuple[Layer, ...] = ("text", "symbols")

_READ_ERRORS = (sqlite3.Error, zlib.error, msgspec.DecodeError, TypeError, ValueError)
# Unlike `header IS NOT NULL`, `typeof` never reads the header.
_IS_PUBLISHED = "typeof(header) != 'null'"


class Stored(NamedTuple):
    """The content of the database at one moment."""

    tables: dict[Layer, Table]
    # When the text layer was last updated. None until its first build is complete.
    updated: float | None = None
    # The files that this update listed but did not index: see `index.unindexed`.
    unindexed_files: bytes = b""
    # None if there is no valid database.
    generation: bytes | None = None


class Store:
    """Any thread may use it. It never writes: see `index.writer`."""

    def __init__(self, root: str, settings: Settings) -> None:
        self.root, self.settings = root, settings
        # Another release has replaced our tables. Recreating them would make both rebuild forever.
        self._is_displaced = False
        self.path = self.locate_database()
        # The generation in which damage was detected. The next write replaces it.
        self.damaged_generation: bytes | None = None
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._file_identity: object = None
        self._data_version: object = None
        self._stored = self._empty = Stored(dict.fromkeys(LAYERS, EMPTY))

    def locate_database(self) -> str:
        if self._is_displaced:
            return location.get_database_path(self.root, in_cache=True, suffix=f"-{schema.FORMAT}")
        return location.get_database_path(self.root, in_cache=self.settings.index_location == "cache")

    def load(self) -> Stored:
        """The current content. While nothing has changed, it costs one `lstat` and one pragma."""
        with self._lock:
            try:
                self._refresh()
            except _READ_ERRORS as error:
                self._record_damage(error)
                self._disconnect()
            if self.damaged_generation and self.damaged_generation == self._stored.generation:
                return self._empty
            return self._stored

    def get_size(self) -> int:
        """The bytes that the database and its write-ahead log occupy."""
        total_size = 0
        for suffix in ("", "-wal"):
            with contextlib.suppress(OSError):
                total_size += os.path.getsize(self.path + suffix)
        return total_size

    def close(self) -> None:
        """Release the connection. The next `load` opens a new one."""
        with self._lock:
            self._disconnect()

    def _refresh(self) -> None:
        if not self._connection or self._file_identity != self._read_file_identity():
            self._disconnect()
            self.path = self.locate_database()
            self._file_identity = self._read_file_identity()
            if not self._file_identity:
                return
            self._connection = schema.open_database(self.path)
        version = self._connection.execute("PRAGMA data_version").fetchall()
        if version != self._data_version:
            with schema.begin_transaction(self._connection, "DEFERRED"):
                self._reload(self._connection)
            self._data_version = version

    def _reload(self, connection: sqlite3.Connection) -> None:
        if not (meta := schema.read_meta(connection, self.path)):
            self._is_displaced |= bool(self._stored.generation) and schema.has_other_format(connection)
            # The caller disconnects, so the next connection has no cached pages.
            raise sqlite3.DatabaseError("the database has no valid tables of this format")
        previous = self._stored if self._stored.generation == meta.get("generation") else self._empty
        self._stored = previous._replace(generation=meta.get("generation"))
        rows = connection.execute(
            f"SELECT id, layer, tombstones FROM codesearch_segments WHERE {_IS_PUBLISHED} ORDER BY id"
        ).fetchall()
        tables = dict(previous.tables)
        for layer, table in previous.tables.items():
            segments = {}
            for segment_id, segment_layer, tombstones in rows:
                if segment_layer == layer:
                    segment = table.segments.get(segment_id) or _read_segment(connection, segment_id)
                    segments[segment_id] = segment.with_tombstones(tombstones)
            if segments != table.segments:
                tables[layer] = Table(segments, self.settings.encoding, self._read_extents, table)
        updated = meta.get("updated")
        self._stored = Stored(
            tables, updated and float(updated), meta.get("unindexed_files", b""), meta.get("generation")
        )

    def _read_extents(self, segment_id: int, extents: Sequence[chunks.Extent]) -> list[memoryview] | None:
        with self._lock:
            if not self._connection:
                return None
            try:
                try:
                    return chunks.read_extents(self._connection, segment_id, extents)
                except chunks.ChunkError:
                    # A segment that a writer has just replaced is not damaged.
                    query = f"SELECT 1 FROM codesearch_segments WHERE id = ? AND {_IS_PUBLISHED}"
                    if self._connection.execute(query, (segment_id,)).fetchall():
                        raise
            except _READ_ERRORS as error:
                self._record_damage(error)
            return None

    def _record_damage(self, error: Exception) -> None:
        if schema.is_damage(error) and self._stored.generation:
            self.damaged_generation = self._stored.generation

    def _read_file_identity(self) -> object:
        try:
            status = os.lstat(self.path)
        except OSError:
            return None
        return status.st_dev, status.st_ino

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = self._data_version = None
        self._stored = self._empty


def _read_segment(connection: sqlite3.Connection, segment_id: int) -> Segment:
    # Blob I/O copies the header once, and a SELECT twice.
    with connection.blobopen("codesearch_segments", "header", segment_id, readonly=True) as blob:
        return Segment(blob.read())
