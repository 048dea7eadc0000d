"""The segments of one layer as a single table, with entries and blocks numbered across them."""

from collections.abc import Iterator
from functools import cached_property
from itertools import batched, groupby
from typing import Any

import numpy as np

from lsp_server.files.listing import Listing
from lsp_server.files.stamps import NO_STAMP
from lsp_server.files.text import is_ascii_compatible
from lsp_server.index.checkpoints import CHECKPOINT_COUNT
from lsp_server.index.flags import ASCII
from lsp_server.index.segment import BLOCK, ENTRY, Records, Segment
from lsp_server.index.selection import ExtentReader, Selector
from lsp_server.index.trigrams import KeyQuery
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.system.arrays import Ints, compute_offsets, find_indices

# Each number of extents is a different SQL statement, so this bounds how many are prepared.
_PAGES_PER_READ = 32


class Table:
    """Immutable, so any thread may read it. It is also a `FileAttribute`: each file's entry id, or -1.

    The columns by entry id are `stamps`, `sizes`, `flags`, `first_block`, `block_count` and `usable`. The
    last four end with a row for the entry id -1, which has no blocks and is not usable. The columns by block
    id are `offsets`, `lengths`, `lines` and `block_entry`.
    """

    def __init__(
        self,
        segments: dict[int, Segment],
        encoding: str,
        read_extents: ExtentReader,
        previous: Table | None = None,
    ) -> None:
        """`previous` is an earlier table of the same layer and generation, whose selectors are reused."""
        self.segments, self._read_extents = segments, read_extents
        reusable = previous._selectors if previous else {}
        self._selectors: dict[int, Selector] = {
            segment_id: reusable.get(segment_id) or Selector(segment_id, segment, read_extents)
            for segment_id, segment in segments.items()
        }
        entries = [segment.entries for segment in segments.values()]
        blocks = [segment.blocks for segment in segments.values()]
        self._entry_edges = compute_offsets(list(map(len, entries)))
        self._block_edges = compute_offsets(list(map(len, blocks)))
        self._first_block_ids: list[int] = self._block_edges[:-1].tolist()
        # The id of the first block and the checkpoints, for each segment that has any.
        self._checkpoints = [
            (first_id, segment.checkpoints)
            for first_id, segment in zip(self._first_block_ids, segments.values(), strict=True)
            if len(segment.checkpoints)
        ]
        self.offsets, self.lengths, self.lines = (
            _join_column(blocks, BLOCK, name) for name in ("offset", "length", "line")
        )
        self.stamps, self.sizes = (_join_column(entries, ENTRY, name) for name in ("stamp", "size"))
        entries.append(np.zeros(1, ENTRY))
        self.flags = _join_column(entries, ENTRY, "flags")
        self.block_count = _join_column(entries, ENTRY, "block_count").astype(np.int32)
        self.first_block = compute_offsets(self.block_count)[:-1].astype(np.int32)
        self.block_entry = np.repeat(np.arange(len(self.flags), dtype=np.uint32), self.block_count)
        self.usable = np.zeros(len(self.flags), bool)
        for _, segment, span in self.iter_segments():
            self.stamps[span][segment.is_deleted] = NO_STAMP
            if segment.encoding == encoding:
                self.usable[span] = True
            elif is_ascii_compatible(encoding) and is_ascii_compatible(segment.encoding):
                self.usable[span] = self.flags[span] & ASCII != 0

    def __call__(self, listing: Listing, file_ids: Ints) -> Ints:
        stamps = listing.stamps[file_ids]
        sorted_stamps, entry_ids = self._stamp_index
        return np.where(stamps == NO_STAMP, -1, entry_ids[find_indices(sorted_stamps, stamps)])

    @cached_property
    def _stamp_index(self) -> tuple[Ints, Ints]:
        """The sorted stamps, and their entry ids followed by -1."""
        order = np.argsort(self.stamps)
        return self.stamps[order], np.append(order, -1).astype(np.int32)

    def iter_segments(self) -> Iterator[tuple[int, Segment, slice]]:
        """Each segment's id, the segment, and the ids of its entries."""
        for index, (segment_id, segment) in enumerate(self.segments.items()):
            yield segment_id, segment, slice(self._entry_edges[index], self._entry_edges[index + 1])

    def select_blocks(self, key_query: KeyQuery, token: CancellationToken) -> Ints:
        """The sorted ids of the blocks that may satisfy `key_query`."""
        parts = []
        for selector, first_id in zip(self._selectors.values(), self._first_block_ids, strict=True):
            token.check()
            if len(block_ids := selector.select_blocks(key_query, token)):
                parts.append(block_ids + first_id if first_id else block_ids)
        return parts[0] if len(parts) == 1 else np.concatenate(parts or [np.zeros(0, np.intp)])

    def get_checkpoints(self, block_ids: Ints) -> Ints:
        """One row for each text block. Unlike the other columns, this large one is not copied whole."""
        parts = self._checkpoints
        if not parts:
            return np.zeros((0, CHECKPOINT_COUNT), np.uint16)
        rows = parts[0][1].take(block_ids, axis=0, mode="clip")
        for first_id, checkpoints in parts[1:]:
            is_later = block_ids >= first_id
            rows[is_later] = checkpoints.take(block_ids[is_later] - first_id, axis=0, mode="clip")
        return rows

    def read_pages(self, block_ids: Ints) -> list[bytes | None]:
        """The payload of each block, or None if it cannot be read."""
        segment_ids = list(self.segments)
        indices = self._block_edges.searchsorted(block_ids, "right").tolist()
        rows = zip(indices, self.offsets[block_ids].tolist(), self.lengths[block_ids].tolist(), strict=True)
        pages: list[bytes | None] = []
        for index, group in groupby(rows, lambda row: row[0]):
            for batch in batched(group, _PAGES_PER_READ, strict=False):
                extents = [(offset, offset + length) for _, offset, length in batch]
                parts = self._read_extents(segment_ids[index - 1], extents)
                pages += map(bytes, parts) if parts else [None] * len(batch)
        return pages


def _join_column(arrays: list[Records], record_type: np.dtype[np.void], name: str) -> np.ndarray[Any, Any]:
    """The field `name` of all `arrays`, contiguous and writable."""
    return np.concatenate([np.zeros(0, record_type[name]), *(array[name] for array in arrays)])


EMPTY = Table({}, "utf-8", lambda _segment_id, _extents: None)


class Coverage:
    """Relates the files of a listing to the entries of a table. Each part is computed on first use."""

    def __init__(self, table: Table, listing: Listing) -> None:
        self.table, self.listing = table, listing

    @cached_property
    def entries(self) -> Ints:
        """By file id: the id of its usable entry, or -1."""
        entry_ids, usable = self.listing.get_attribute(self.table), self.table.usable
        return entry_ids if usable[:-1].all() else np.where(usable[entry_ids], entry_ids, -1)

    @cached_property
    def uncovered(self) -> Ints:
        """The ids of the files that have no usable entry."""
        return np.flatnonzero(self.entries < 0)

    def get_file_ids(self, block_ids: Ints) -> Ints:
        """Each block's file id, or -1 if its entry is stale."""
        return self._file_ids.take(self.table.block_entry.take(block_ids))

    @cached_property
    def _file_ids(self) -> Ints:
        file_ids = np.full(len(self.table.usable), -1, np.int32)
        file_ids[self.entries.astype(np.intp)] = np.arange(len(self.listing), dtype=np.int32)
        return file_ids
