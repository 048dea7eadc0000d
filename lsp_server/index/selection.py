"""Finds the blocks of one segment that may satisfy a `KeyQuery`.

A set of candidates is a bitmap of slices, or None for all of them. Reading the postings of one key
costs about as much as scanning one block, so selection stops as soon as it is unlikely to exclude that many.
"""

import math
from collections.abc import Callable, Collection, Sequence
from functools import cached_property

import numpy as np

from lsp_server.index.chunks import Extent
from lsp_server.index.postings import compute_stored_sizes, compute_width, decode_bitmap
from lsp_server.index.segment import Segment
from lsp_server.index.trigrams import KEYS, KeyQuery
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.system.arrays import Bytes, Ints, compute_offsets, concatenate_ranges, mark_run_starts

# Each round is one SQL statement. These are the numbers of keys in the first round and in each later one.
FIRST_ROUND_SIZE, ROUND_SIZE = 4, 3
# The keys after these exclude almost nothing.
MAX_KEYS = 16
# A literal with fewer keys than this gains enough from its `last_keys`, which cost as much as two rounds.
FEW_KEYS = 3
# The candidate cost at which it pays to read one more round, or one more literal of a conjunction.
FEW_BLOCKS = 5

# Returns the bytes of each extent of a segment's stream, or None if they are damaged or deleted.
type ExtentReader = Callable[[int, Sequence[Extent]], list[memoryview] | None]

_NO_BLOCKS = np.zeros(0, np.intp)


class Selector:
    """Any thread may use it. Postings that cannot be read exclude nothing."""

    def __init__(self, segment_id: int, segment: Segment, read_extents: ExtentReader) -> None:
        self._segment_id, self._read_extents = segment_id, read_extents
        self._blocks, self._payload_size = segment.blocks, segment.payload_size
        self._has_sliced_blocks = segment.slice_count > len(segment.blocks)
        self._width = compute_width(segment.slice_count)
        self._empty = np.zeros(self._width, np.uint8)
        # A memoryview returns single items faster than an array does.
        self._counts = segment.key_counts.data

    def select_blocks(self, query: KeyQuery, token: CancellationToken) -> Ints:
        """The sorted ids, within the segment, of the blocks that may satisfy `query`."""
        candidates = self._apply_query(None, query, token)
        if candidates is None:
            return np.arange(len(self._blocks))
        if candidates is self._empty:
            return _NO_BLOCKS
        offsets = candidates.astype(bool).nonzero()[0]
        bits = np.unpackbits(candidates.take(offsets), bitorder="little").view(bool).nonzero()[0]
        slice_ids = offsets.take(bits >> 3) << 3 | bits & 7
        return self._slices.get_block_ids(slice_ids, candidates) if self._has_sliced_blocks else slice_ids

    @cached_property
    def _starts(self) -> memoryview:
        """The stream offset of each key's postings, then the end of the last."""
        starts = np.empty(KEYS + 1, np.uint32)
        starts[0] = self._payload_size
        starts[1:] = compute_stored_sizes(np.asarray(self._counts), self._width)
        return np.cumsum(starts, out=starts).data

    @cached_property
    def _slices(self) -> _SliceMap:
        return _SliceMap(self._blocks["slice_count"])

    def _apply_query(
        self, candidates: Bytes | None, query: KeyQuery, token: CancellationToken
    ) -> Bytes | None:
        if query.all_of:
            return self._apply_conjunction(candidates, query.all_of, token)
        if not query.any_of:
            return self._apply_literal(candidates, query)
        union = self._empty
        for option in query.any_of:
            token.check()
            if (selected := self._apply_query(candidates, option, token)) is None:
                return None
            if selected is not self._empty:
                union = union | selected
        return union

    def _apply_conjunction(
        self, candidates: Bytes | None, parts: tuple[KeyQuery, ...], token: CancellationToken
    ) -> Bytes | None:
        for part in sorted(parts, key=self._estimate_count):
            token.check()
            if candidates is not None:
                if self._estimate_cost(candidates) < FEW_BLOCKS * max(len(part.any_of), 1):
                    continue
                if self._has_sliced_blocks:
                    # The next literal may lie in another slice of the same block.
                    candidates = self._slices.expand_to_blocks(candidates)
            candidates = self._apply_query(candidates, part, token)
        return candidates

    def _apply_literal(self, candidates: Bytes | None, query: KeyQuery) -> Bytes | None:
        counts = self._counts
        key_counts = [counts[key] for key in query.keys]
        if 0 in key_counts:
            return self._empty
        keys = _sort_keys(query.keys, key_counts)[:MAX_KEYS]
        round_size, cost = FIRST_ROUND_SIZE, math.inf
        while keys:
            for bitmap in self._read_bitmaps(keys[:round_size]):
                candidates = bitmap if candidates is None else candidates & bitmap
            if candidates is None:
                return None
            previous_cost, cost = cost, self._estimate_cost(candidates)
            if not cost:
                return self._empty
            # A round excludes about a third as much as the one before it.
            if cost < FEW_BLOCKS or (
                cost < math.inf and previous_cost - cost < max(3 * FEW_BLOCKS, cost / 4)
            ):
                return candidates
            keys, round_size = keys[round_size:], ROUND_SIZE
        if query.last_keys and (len(key_counts) < FEW_KEYS or cost == math.inf):
            union = self._read_union(query.last_keys)
            if union is not None:
                return union if candidates is None else candidates & union
        return candidates

    def _read_bitmaps(self, keys: list[int]) -> list[Bytes]:
        """The bitmaps of keys whose count is not 0, or an empty list if they cannot be read."""
        starts, counts, width = self._starts, self._counts, self._width
        parts = self._read_extents(self._segment_id, [(starts[key], starts[key + 1]) for key in keys])
        return [decode_bitmap(part, counts[key], width) for key, part in zip(keys, parts or (), strict=False)]

    def _read_union(self, keys: range) -> Bytes | None:
        """The slices that contain any of the consecutive `keys`, or None if that cannot be read."""
        starts, counts, union = self._starts, self._counts, self._empty
        base, end = starts[keys.start], starts[keys.stop]
        if base == end:
            return union
        if not (parts := self._read_extents(self._segment_id, [(base, end)])):
            return None
        for key in keys:
            if counts[key]:
                stored = parts[0][starts[key] - base : starts[key + 1] - base]
                union = union | decode_bitmap(stored, counts[key], self._width)
        return union

    def _estimate_count(self, query: KeyQuery) -> int:
        """An upper bound on the nonzero bytes of the result, from the counts alone."""
        if query.all_of:
            return min(map(self._estimate_count, query.all_of))
        if query.any_of:
            return sum(map(self._estimate_count, query.any_of))
        if query.keys:
            return min(map(self._counts.__getitem__, query.keys))
        return sum(map(self._counts.__getitem__, query.last_keys)) if query.last_keys else self._width

    def _estimate_cost(self, candidates: Bytes) -> float:
        """The cost of scanning `candidates`, in blocks. Infinite if one lies in a very long line."""
        if self._has_sliced_blocks and self._slices.has_sliced_candidate(candidates):
            return math.inf
        return int(np.count_nonzero(candidates))


def _sort_keys(keys: Collection[int], counts: list[int]) -> list[int]:
    """The rarest first. A key that is adjacent to an earlier one is deferred, as the two correlate."""
    preferred, deferred, adjacent = [], [], set[int]()
    for _, index, key in sorted(zip(counts, range(len(counts)), keys, strict=True)):
        if index in adjacent:
            deferred.append(key)
        else:
            preferred.append(key)
            adjacent.update((index - 1, index + 1))
    return list(dict.fromkeys(preferred + deferred))


class _SliceMap:
    """Relates the slices of a segment to its blocks, when some blocks have several."""

    def __init__(self, slice_counts: Ints) -> None:
        self._block_ids = np.repeat(np.arange(len(slice_counts), dtype=np.uint32), slice_counts)
        is_sliced = slice_counts > 1
        # These describe only the blocks with several slices.
        self._slice_counts = slice_counts[is_sliced].astype(np.intp)
        self._slice_ids = concatenate_ranges(
            compute_offsets(slice_counts)[:-1][is_sliced], self._slice_counts
        )
        self._first_indices = compute_offsets(self._slice_counts)[:-1]
        bitmap = np.packbits(np.repeat(is_sliced, slice_counts), bitorder="little")
        self._offsets = np.flatnonzero(bitmap)
        self._masks = bitmap[self._offsets]

    def get_block_ids(self, slice_ids: Ints, candidates: Bytes) -> Ints:
        """The distinct blocks of the sorted `slice_ids`, whose bitmap is `candidates`."""
        block_ids = self._block_ids.take(slice_ids).astype(np.intp)
        return block_ids[mark_run_starts(block_ids)] if self.has_sliced_candidate(candidates) else block_ids

    def has_sliced_candidate(self, candidates: Bytes) -> bool:
        """Whether a candidate belongs to a block with several slices."""
        return bool(np.count_nonzero(candidates.take(self._offsets) & self._masks))

    def expand_to_blocks(self, candidates: Bytes) -> Bytes:
        """`candidates` with all slices of each block that has one among them."""
        if not self.has_sliced_candidate(candidates):
            return candidates
        bits = np.unpackbits(candidates, bitorder="little")
        has_candidate = np.maximum.reduceat(bits[self._slice_ids], self._first_indices)
        bits[self._slice_ids] = np.repeat(has_candidate, self._slice_counts)
        return np.packbits(bits, bitorder="little")
