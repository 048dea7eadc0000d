"""A segment's stream, stored as rows of `codesearch_chunks`.

id        the segment's id, followed by 20 bits that number the chunk
checksum  XXH3-64 of `data`, seeded with `id`
data      CHUNK_SIZE bytes of the stream; the last chunk is padded with zeros
"""

import functools
import sqlite3
from collections.abc import Buffer, Sequence

from xxhash import xxh3_64_digest

# With its checksum and row header, a chunk fills a page of 4 KiB, or a quarter of a page of 16 KiB.
CHUNK_SIZE = 4048
_CHUNK_BITS = 20

# The start and end of a non-empty range of bytes in a stream.
type Extent = tuple[int, int]


class ChunkError(sqlite3.DatabaseError):
    """A chunk is missing or fails its checksum."""


def read_extents(
    connection: sqlite3.Connection, segment_id: int, extents: Sequence[Extent]
) -> list[memoryview]:
    """The bytes of each extent, from one SQL statement. Raises ChunkError."""
    base_id = segment_id << _CHUNK_BITS
    parameters: list[int] = []
    chunk_ids: list[int] = []
    parts = []
    for start, end in extents:
        first_id, last_id = base_id + start // CHUNK_SIZE, base_id + (end - 1) // CHUNK_SIZE
        offset = len(chunk_ids) * CHUNK_SIZE + start % CHUNK_SIZE
        parts.append(slice(offset, offset + end - start))
        parameters += first_id, last_id
        chunk_ids += range(first_id, last_id + 1)
    rows = connection.execute(_build_query(len(extents)), parameters).fetchall()
    chunks = [
        data
        for chunk_id, (checksum, data) in zip(chunk_ids, rows, strict=False)
        if type(data) is bytes and xxh3_64_digest(data, chunk_id) == checksum
    ]
    if len(chunks) != len(chunk_ids):
        raise ChunkError(f"a chunk of segment {segment_id} is missing or fails its checksum")
    view = memoryview(b"".join(chunks))
    return [view[part] for part in parts]


@functools.cache
def _build_query(extent_count: int) -> str:
    # CROSS JOIN fixes the loop order, so rows arrive in the order of the extents. The checksums verify that.
    return (
        f"SELECT checksum, data FROM (VALUES {','.join(['(?,?)'] * extent_count)})"
        " CROSS JOIN codesearch_chunks ON id BETWEEN column1 AND column2"
    )


def delete_chunks(connection: sqlite3.Connection, segment_id: int) -> None:
    id_range = (segment_id << _CHUNK_BITS, (segment_id + 1) << _CHUNK_BITS)
    connection.execute("DELETE FROM codesearch_chunks WHERE id >= ? AND id < ?", id_range)


class StreamWriter:
    """Appends to the stream of one segment. The caller provides the transactions."""

    def __init__(self, connection: sqlite3.Connection, segment_id: int) -> None:
        self.segment_id = segment_id
        self._connection = connection
        self._next_id = segment_id << _CHUNK_BITS
        self._remainder = b""

    def append_bytes(self, data: Buffer) -> None:
        view = memoryview(b"".join((self._remainder, data)))
        chunks = [view[end - CHUNK_SIZE : end] for end in range(CHUNK_SIZE, len(view) + 1, CHUNK_SIZE)]
        chunk_ids = range(self._next_id, self._next_id + len(chunks))
        self._connection.executemany(
            "INSERT INTO codesearch_chunks VALUES (?, ?, ?)",
            zip(chunk_ids, map(xxh3_64_digest, chunks, chunk_ids, strict=True), chunks, strict=True),
        )
        self._next_id, self._remainder = chunk_ids.stop, bytes(view[len(chunks) * CHUNK_SIZE :])

    def flush(self) -> None:
        self.append_bytes(bytes(-len(self._remainder) % CHUNK_SIZE))
