"""A segment indexes some files. It is immutable, except that its entries can get tombstones.

    entry  one version of one file: its path, stamp, size, flags and number of blocks
    block  a part of an entry that can be read alone: its offset, length, first line, number of slices
           and checkpoints
    slice  the unit of the postings. Only a block with a very long line has more than one

The blocks of an entry are consecutive, and so are the slices of a block. A segment is stored as:

    header      the XXH3-64 of the rest, then `Header` as MessagePack, with little-endian arrays as bytes
    tombstones  empty, or one bit for each entry, zlib-compressed
    stream      the payload, then the postings

Blocks of the symbol layer lie in the payload. Text blocks lie in the indexed file, and there is no payload.
"""

import copy
import os
import zlib
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
import numpy as np
from xxhash import xxh3_64_digest

from lsp_server.index.checkpoints import CHECKPOINT_COUNT, CheckpointBuilder
from lsp_server.index.flags import BINARY
from lsp_server.index.postings import PostingsBuilder
from lsp_server.index.trigrams import compute_keys
from lsp_server.system.arrays import Ints, Mask

ENTRY = np.dtype([("stamp", "<i8"), ("size", "<u4"), ("block_count", "<u4"), ("flags", "u1")])
BLOCK = np.dtype([("offset", "<u4"), ("length", "<u4"), ("line", "<u4"), ("slice_count", "<u2")])

# A builder is full once it has more slices than MAX_BLOCKS. The blocks of a huge text file grow so that it
# has at most MAX_FILE_BLOCKS. Both bound a worker's memory.
MAX_BLOCKS = 2**15
MAX_FILE_BLOCKS = 2**13

_CHECKSUM_SIZE = 8
# The arrays for this much text stay in the processor's cache.
_HASH_BATCH_BYTES = 48 * 1024
# In a segment's weight, this many bytes of payload count as one slice.
_PAYLOAD_BYTES_PER_SLICE = 4096

type Records = np.ndarray[Any, np.dtype[np.void]]


class Header(msgspec.Struct, array_like=True):
    encoding: str
    payload_size: int
    # Joined by NUL and zlib-compressed, since they stay in memory and are seldom read.
    paths: bytes
    # Arrays of ENTRY and of BLOCK.
    entries: bytes
    blocks: bytes
    # For each key, its count as a uint16: see `index.postings`.
    key_counts: bytes
    # For each block of the text layer: see `index.checkpoints`.
    checkpoints: bytes


def pack_header(
    encoding: str,
    payload_size: int,
    paths: Iterable[str],
    entries: Records,
    blocks: Records,
    key_counts: list[Ints],
    checkpoints: Ints,
) -> bytes:
    header = Header(
        encoding,
        payload_size,
        zlib.compress(os.fsencode("\0".join(paths)), 1),
        entries.tobytes(),
        blocks.tobytes(),
        np.concatenate(key_counts).astype("<u2").tobytes(),
        checkpoints.astype("<u2").tobytes(),
    )
    packed = msgspec.msgpack.encode(header)
    return xxh3_64_digest(packed) + packed


def pack_tombstones(is_deleted: Mask) -> bytes:
    return zlib.compress(np.packbits(is_deleted).tobytes(), 1)


class Segment:
    """The unpacked header and tombstones of a stored segment. Raises ValueError if they are damaged."""

    def __init__(self, packed_header: bytes) -> None:
        packed = memoryview(packed_header)[_CHECKSUM_SIZE:]
        if xxh3_64_digest(packed) != packed_header[:_CHECKSUM_SIZE]:
            raise ValueError("a segment header fails its checksum")
        header = msgspec.msgpack.decode(packed, type=Header)
        self.encoding, self.payload_size, self._paths = header.encoding, header.payload_size, header.paths
        self.entries: Records = np.frombuffer(header.entries, ENTRY)
        self.blocks: Records = np.frombuffer(header.blocks, BLOCK)
        self.key_counts, checkpoints = (
            np.frombuffer(column, "<u2").astype(np.uint16, copy=False)
            for column in (header.key_counts, header.checkpoints)
        )
        self.checkpoints: Ints = checkpoints.reshape(-1, CHECKPOINT_COUNT)
        self.slice_count = int(self.blocks["slice_count"].sum())
        self.is_deleted: Mask = np.zeros(len(self.entries), bool)
        self._tombstones = b""

    def list_paths(self) -> list[str]:
        return os.fsdecode(zlib.decompress(self._paths)).split("\0")

    def with_tombstones(self, tombstones: bytes) -> Segment:
        """The same segment with the result of `pack_tombstones` applied."""
        if tombstones == self._tombstones:
            return self
        segment = copy.copy(self)
        vars(segment).pop("live_weight", None)
        bits = np.frombuffer(zlib.decompress(tombstones), np.uint8)
        segment.is_deleted = np.unpackbits(bits, count=len(self.entries)).view(bool)
        segment._tombstones = tombstones
        return segment

    def mark_live_blocks(self) -> Mask:
        return np.repeat(~self.is_deleted, self.entries["block_count"])

    @property
    def weight(self) -> int:
        """The cost of merging the segment, in slices."""
        return max(self.slice_count, len(self.entries), self.payload_size // _PAYLOAD_BYTES_PER_SLICE)

    @cached_property
    def live_weight(self) -> int:
        """An estimate of `weight` without the entries that have a tombstone."""
        if not self._tombstones:
            return self.weight
        live_count = self.blocks["slice_count"][self.mark_live_blocks()].sum() + (~self.is_deleted).sum()
        return self.weight * int(live_count) // (self.slice_count + len(self.entries))


class BuiltSegment(NamedTuple):
    header: bytes
    # The stream, in parts: an allocator that has served huge allocations never returns their memory.
    stream_parts: list[bytes]
    stamps: list[int]
    text_paths: list[str]


class SegmentBuilder:
    """Collects entries, each followed by its blocks."""

    def __init__(self, encoding: str) -> None:
        self._encoding = encoding
        self._paths: list[str] = []
        # (stamp, size, id of the first block, flags)
        self._entries: list[tuple[int, int, int, int]] = []
        self._blocks: list[tuple[int, int, int, int]] = []
        self._payload = bytearray()
        self._postings = PostingsBuilder()
        # The slices whose keys are not yet in the postings, and their total size.
        self._pending_slices: list[bytes] = []
        self._pending_bytes = 0
        self.checkpoints = CheckpointBuilder()

    def __len__(self) -> int:
        return len(self._entries)

    @property
    def is_full(self) -> bool:
        return self._slice_count > MAX_BLOCKS

    @property
    def _slice_count(self) -> int:
        return self._postings.slice_count + len(self._pending_slices)

    def add_entry(self, path: str, stamp: int, size: int, flags: int) -> None:
        self._paths.append(path)
        self._entries.append((stamp, size, len(self._blocks), flags))

    def add_text_block(self, slices: Iterable[bytes], offset: int, length: int, line: int) -> None:
        """`slices` are the result of `trigrams.iter_slices`."""
        first_slice = self._slice_count
        for part in slices:
            self._pending_slices.append(part)
            self._pending_bytes += len(part)
            if self._pending_bytes >= _HASH_BATCH_BYTES:
                self._add_pending_slices()
        self._blocks.append((offset, length, line, self._slice_count - first_slice))

    def add_page(self, keys: Ints, page: bytes, line: int) -> None:
        """Add a block that is stored in the payload. A segment has either these or text blocks."""
        self._postings.add_slice(keys)
        self._blocks.append((len(self._payload), len(page), line, 1))
        self._payload += page

    def _add_pending_slices(self) -> None:
        for keys in compute_keys(self._pending_slices):
            self._postings.add_slice(keys)
        self._pending_slices, self._pending_bytes = [], 0

    def build_segment(self) -> BuiltSegment:
        self._add_pending_slices()
        entries, blocks = np.array(self._entries, ENTRY), np.array(self._blocks, BLOCK)
        entries["block_count"] = np.diff(entries["block_count"], append=len(blocks))
        key_counts, stream_parts = [], [bytes(self._payload)]
        for counts, stored in self._postings.encode_postings():
            key_counts.append(counts)
            stream_parts.append(stored.tobytes())
        checkpoints = self.checkpoints.build_checkpoints()
        return BuiltSegment(
            pack_header(
                self._encoding, len(self._payload), self._paths, entries, blocks, key_counts, checkpoints
            ),
            stream_parts,
            entries["stamp"].tolist(),
            [path for path, entry in zip(self._paths, self._entries, strict=True) if not entry[3] & BINARY],
        )
