"""Every decoder returns the bitmaps that were encoded, in each of the stored forms."""

import numpy as np
import pytest

from lsp_server.index.postings import (
    PostingsBuilder,
    compute_stored_sizes,
    decode_bitmap,
    decode_nonzero_bytes,
    encode_bitmaps,
)
from lsp_server.index.trigrams import KEYS


def decode_all(stored, counts, width):
    bitmaps = np.zeros((len(counts), width), np.uint8)
    for keys, offsets, values in decode_nonzero_bytes(stored, counts, width):
        bitmaps[keys, offsets] = values
    return bitmaps


@pytest.mark.parametrize("width", [0, 1, 2, 8, 9, 17, 33, 255, 256, 1021, 2**15])
def test_every_count_round_trips(width):
    generator = np.random.default_rng(width)
    expected_counts = [
        *range(min(width, 300) + 1),
        width // 4,
        width // 8,
        min(width // 4 + 1, width),
        width,
    ]
    bitmaps = np.zeros((len(expected_counts), width), np.uint8)
    for bitmap, count in zip(bitmaps, expected_counts, strict=True):
        bitmap[generator.permutation(width)[:count]] = generator.integers(1, 256, count)
    counts, stored = encode_bitmaps(bitmaps)
    sizes = compute_stored_sizes(counts, width)
    assert (counts.tolist(), sizes.sum()) == (expected_counts, len(stored))
    assert sizes.max() <= width
    assert np.array_equal(decode_all(stored, counts, width), bitmaps)
    for bitmap, count, part in zip(
        bitmaps, expected_counts, np.split(stored, sizes.cumsum()[:-1]), strict=True
    ):
        assert np.array_equal(decode_bitmap(part.data, count, width), bitmap) if count else not len(part)


def test_a_full_bucket_of_a_sparse_bitmap():
    bitmaps = np.zeros((1, 2550), np.uint8)
    bitmaps[0, 255:510] = 7
    counts, stored = encode_bitmaps(bitmaps)
    assert len(stored) == 10 + 2 * 255
    assert np.array_equal(decode_bitmap(stored.data, int(counts[0]), 2550), bitmaps[0])


@pytest.mark.parametrize("slice_count", [1, 8, 9, 64, 301])
def test_the_builder_sets_one_bit_for_each_key_of_each_slice(slice_count):
    generator = np.random.default_rng(slice_count)
    builder, expected = PostingsBuilder(), np.zeros((KEYS, slice_count), bool)
    for slice_id in range(slice_count):
        keys = np.append(generator.integers(0, KEYS, 3000), [0, 0, KEYS - 1]).astype(np.uint16)
        builder.add_slice(keys)
        expected[keys, slice_id] = True
    counts, stored = map(np.concatenate, zip(*builder.encode_postings(), strict=True))
    actual = decode_all(stored, counts, (slice_count + 7) // 8)
    assert np.array_equal(actual, np.packbits(expected, axis=1, bitorder="little"))
