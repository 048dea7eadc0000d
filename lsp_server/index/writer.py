"""Writes to a root's index. Each layer has one writer at a time, across all processes."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Buffer, Iterable, Iterator, Mapping

from lsp_server.index import location, schema
from lsp_server.index.chunks import StreamWriter, delete_chunks
from lsp_server.index.store import Layer, Store
from lsp_server.protocol.cancellation import CancellationToken

# How long a wait for a lock runs between checks of the cancellation token.
_LOCK_POLL_SECONDS = 0.05


class Writer:
    """Each method leaves a valid index behind, even if the process is killed during it."""

    def __init__(self, connection: sqlite3.Connection, store: Store, layer: Layer) -> None:
        self.connection, self._store, self._layer = connection, store, layer
        self.generation = schema.read_generation(connection)

    def create_segment(self) -> StreamWriter:
        """Start a segment that readers ignore until `publish_segment`."""
        with self._begin_transaction():
            (last_id,) = self.connection.execute("SELECT max(id) FROM codesearch_segments").fetchone()
            # Derived from the clock, so that an id which a reader still has never names a new segment.
            segment_id = max((last_id or 0) + 1, time.time_ns() // 10**6)
            self.connection.execute(
                "INSERT INTO codesearch_segments VALUES (?, ?, x'', NULL)", (segment_id, self._layer)
            )
        return StreamWriter(self.connection, segment_id)

    def append_to_stream(self, stream: StreamWriter, parts: Iterable[Buffer]) -> None:
        with self._begin_transaction():
            for part in parts:
                stream.append_bytes(part)

    def publish_segment(self, stream: StreamWriter, header: bytes, replaced_ids: Iterable[int] = ()) -> None:
        """Make the segment of `stream` visible, and the segments `replaced_ids` invisible, atomically."""
        with self._begin_transaction():
            stream.flush()
            self._set_headers({stream.segment_id: header} | dict.fromkeys(replaced_ids))

    def commit_update(
        self, dropped_ids: Iterable[int], tombstones: Mapping[int, bytes], **meta: object
    ) -> None:
        """Make the segments `dropped_ids` invisible, set the `tombstones` of others, and record `meta`."""
        with self._begin_transaction():
            self._set_headers(dict.fromkeys(dropped_ids))
            self.connection.executemany(
                "UPDATE codesearch_segments SET tombstones = ? WHERE id = ?",
                zip(tombstones.values(), tombstones, strict=True),
            )
            schema.write_meta(self.connection, **meta)

    def reclaim_space(self) -> None:
        """Delete the invisible segments, including those that a killed writer left, and shrink the file."""
        # New searches must use the new segments before the chunks of the old ones disappear.
        self._store.load()
        with self._begin_transaction():
            query = "SELECT id FROM codesearch_segments WHERE layer = ? AND typeof(header) = 'null'"
            for (segment_id,) in self.connection.execute(query, (self._layer,)).fetchall():
                delete_chunks(self.connection, segment_id)
                self.connection.execute("DELETE FROM codesearch_segments WHERE id = ?", (segment_id,))
        # The checkpoint does not wait for another program's long read.
        self.connection.executescript(
            "PRAGMA incremental_vacuum; PRAGMA busy_timeout = 200; PRAGMA wal_checkpoint(TRUNCATE)"
        )

    def _set_headers(self, headers: Mapping[int, bytes | None]) -> None:
        self.connection.executemany(
            "UPDATE codesearch_segments SET header = ? WHERE id = ?",
            zip(headers.values(), headers, strict=True),
        )

    @contextlib.contextmanager
    def _begin_transaction(self) -> Iterator[None]:
        with schema.begin_transaction(self.connection):
            if schema.has_other_format(self.connection):
                raise OSError("another release of codesearch has replaced its tables")
            if schema.read_generation(self.connection) != self.generation:
                raise OSError("another writer has recreated its tables")
            yield


@contextlib.contextmanager
def open_writer(store: Store, layer: Layer, token: CancellationToken) -> Iterator[Writer]:
    """Wait for any other writer of `layer`, and repair the database if necessary."""
    # Loading detects that another release has replaced the tables, which changes the location.
    store.load()
    path = store.locate_database()
    location.prepare_directory(store.root, path)
    with hold_lock(f"{path}.{layer}.lock", token):
        with hold_lock(f"{path}.lock", token):
            if not store.load().generation or store.path != path:
                # Windows cannot replace a file that is open.
                store.close()
            connection = schema.open_for_writing(path, store.damaged_generation)
        with contextlib.closing(connection):
            writer = Writer(connection, store, layer)
            try:
                yield writer
                writer.reclaim_space()
            except sqlite3.Error as error:
                if schema.is_damage(error):
                    store.damaged_generation = writer.generation
                raise


@contextlib.contextmanager
def hold_lock(path: str, token: CancellationToken) -> Iterator[None]:
    """Exclude other threads and processes. The system releases the lock when its holder exits.

    The lock is a transaction on an empty database. Unlike `filelock`, SQLite creates no missing directory.
    """
    location.create_private_file(path)
    if os.path.getsize(path):
        os.truncate(path, 0)
    with contextlib.closing(schema.open_database(path, _LOCK_POLL_SECONDS)) as connection:
        while not connection.in_transaction:
            token.check()
            try:
                connection.executescript("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
        yield
