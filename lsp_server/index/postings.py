"""Postings record which slices of a segment contain which keys.

Decoded, the postings of one key are a bitmap with one bit for each slice, lowest bit first. Its size in bytes
is the segment's `width`. It is divided into the fewest equal buckets of at most 255 bytes. A key's `count` is
the number of nonzero bytes in its bitmap, and determines how the bitmap is stored:

    absent  if count is 0          nothing
    dense   if count > width / 4   the bitmap itself
    sparse  otherwise              one byte for each bucket: how many nonzero bytes it has
                                   `count` bytes: the offset of each nonzero byte within its bucket
                                   `count` bytes: the nonzero bytes

Keys are stored in order and without padding, so the counts determine every offset. Neighbouring files share
keys, which makes a nonzero byte smaller and faster to decode than the slice ids that it stands for.
"""

import functools
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from lsp_server.index.trigrams import KEYS
from lsp_server.system.arrays import Bytes, Ints

# The dense form is smaller only above a half. But it needs no decoding, which makes searches faster.
_DENSE_DIVISOR = 4
# The number of 64-bit words of bitmaps that the builder encodes at once.
_BATCH_WORDS = 2**18
# The parts of the stored forms.
_BUCKET_COUNTS, _OFFSETS, _VALUES, _DENSE = range(4)


def compute_width(slice_count: int) -> int:
    return (slice_count + 7) // 8


def compute_stored_sizes(counts: Ints, width: int) -> Ints:
    """The number of bytes that each key occupies."""
    sizes: Ints = 2 * counts.astype(np.int32) + len(_list_bucket_starts(width))
    sizes *= counts != 0
    sizes[counts > width // _DENSE_DIVISOR] = width
    return sizes


def decode_bitmap(stored: memoryview, count: int, width: int) -> Bytes:
    """The bitmap of one key that is not absent. It may be read-only. This is the hot path of a search."""
    data = np.frombuffer(stored, np.uint8)
    if count > width // _DENSE_DIVISOR:
        return data
    offsets = _list_bucket_starts(width).repeat(data[: -2 * count])
    offsets += data[-2 * count : -count]
    bitmap = np.zeros(width, np.uint8)
    bitmap[offsets] = data[-count:]
    return bitmap


def encode_bitmaps(bitmaps: Bytes) -> tuple[Ints, Bytes]:
    """The counts and the stored form of consecutive keys, given one row of `bitmaps` for each."""
    width = bitmaps.shape[1]
    counts = np.bitwise_count(np.packbits(bitmaps != 0, axis=1)).sum(axis=1, dtype=np.uint16)
    is_dense = counts > width // _DENSE_DIVISOR
    is_sparse = (counts != 0) & ~is_dense
    labels = _label_stored_bytes(counts[counts != 0], width)
    stored = np.empty(len(labels), np.uint8)
    stored[labels == _DENSE] = bitmaps[is_dense].ravel()
    if sparse_count := int(np.count_nonzero(is_sparse)):
        bucket_count, bucket_size = _compute_bucket_shape(width)
        padded = np.zeros((sparse_count, bucket_count * bucket_size), np.uint8)
        padded[:, :width] = bitmaps[is_sparse]
        positions = np.flatnonzero(padded != 0)
        bucket_ids = positions // bucket_size
        stored[labels == _BUCKET_COUNTS] = np.bincount(bucket_ids, minlength=sparse_count * bucket_count)
        stored[labels == _OFFSETS] = (positions - bucket_ids * bucket_size).astype(np.uint8)
        stored[labels == _VALUES] = padded.take(positions)
    return counts, stored


def decode_nonzero_bytes(stored: Bytes, counts: Ints, width: int) -> Iterator[tuple[Ints, Ints, Bytes]]:
    """The nonzero bytes of consecutive keys, in batches of (index in `counts`, offset, byte)."""
    keys = np.flatnonzero(counts != 0)
    counts = counts[keys]
    is_dense = counts > width // _DENSE_DIVISOR
    labels = _label_stored_bytes(counts, width)

    sparse_keys = keys[~is_dense]
    offsets = np.tile(_list_bucket_starts(width), len(sparse_keys)).repeat(stored[labels == _BUCKET_COUNTS])
    offsets += stored[labels == _OFFSETS]
    yield sparse_keys.repeat(counts[~is_dense]), offsets, stored[labels == _VALUES]

    dense, dense_counts = stored[labels == _DENSE], counts[is_dense]
    positions = np.flatnonzero(dense != 0)
    row_starts = np.repeat(np.arange(len(dense_counts)) * width, dense_counts)
    yield keys[is_dense].repeat(dense_counts), positions - row_starts, dense.take(positions)


def _compute_bucket_shape(width: int) -> tuple[int, int]:
    """The number of buckets, and the size of each."""
    bucket_count = -(-width // 255) or 1
    return bucket_count, -(-width // bucket_count)


@functools.lru_cache
def _list_bucket_starts(width: int) -> Ints:
    bucket_count, bucket_size = _compute_bucket_shape(width)
    return np.arange(bucket_count) * bucket_size


def _label_stored_bytes(counts: Ints, width: int) -> Bytes:
    """For each stored byte of keys that are not absent: the part to which it belongs."""
    is_dense = counts > width // _DENSE_DIVISOR
    lengths = np.empty((len(counts), 4), np.intp)
    lengths[:, _BUCKET_COUNTS] = ~is_dense * len(_list_bucket_starts(width))
    lengths[:, _OFFSETS] = lengths[:, _VALUES] = ~is_dense * counts
    lengths[:, _DENSE] = is_dense * width
    return np.tile(np.arange(4, dtype=np.uint8), len(counts)).repeat(lengths.ravel())


class PostingsBuilder:
    """Collects the keys of each slice. It keeps one 64-bit word for each key that occurs in 64 slices."""

    def __init__(self) -> None:
        self.slice_count = 0
        self._slice_bits = np.zeros(KEYS, np.uint8)
        # Row N has byte N of each key's current word.
        self._current_bytes = np.zeros((8, KEYS), np.uint8)
        # For each completed group of 64 slices: its sorted keys, and their words.
        self._groups: list[tuple[Ints, Ints]] = []

    def add_slice(self, keys: Ints) -> None:
        indices = keys.astype(np.intp)
        row, bit = self._current_bytes[self.slice_count // 8 % 8], self.slice_count % 8
        if bit:
            self._slice_bits.fill(0)
            self._slice_bits[indices] = 1 << bit
            row |= self._slice_bits
        else:
            row[indices] = 1
        self.slice_count += 1
        if self.slice_count % 64 == 0:
            self._complete_group()

    def encode_postings(self) -> Iterator[tuple[Ints, Bytes]]:
        """The result of `encode_bitmaps` for each range of keys, in order. Call it once."""
        if self.slice_count % 64:
            self._complete_group()
        key_edges = [*range(0, KEYS, _BATCH_WORDS // (len(self._groups) + 1)), KEYS]
        group_edges = [keys.searchsorted(key_edges).tolist() for keys, _ in self._groups]
        for index, (first_key, end_key) in enumerate(pairwise(key_edges)):
            words = np.zeros((end_key - first_key, len(self._groups)), np.uint64)
            for column, (keys, values), edges in zip(words.T, self._groups, group_edges, strict=True):
                part = slice(edges[index], edges[index + 1])
                column[keys[part].astype(np.intp) - first_key] = values[part]
            yield encode_bitmaps(words.view(np.uint8)[:, : compute_width(self.slice_count)])

    def _complete_group(self) -> None:
        keys = np.flatnonzero(np.bitwise_or.reduce(self._current_bytes) != 0)
        words = np.stack([row.take(keys) for row in self._current_bytes], axis=1).view(np.uint64)
        self._groups.append((keys.astype(np.uint16), words.ravel()))
        self._current_bytes.fill(0)
