"""Names for the NumPy arrays that pass between modules, and the arithmetic on runs that several share."""

from typing import Any

import numpy as np

Ints = np.ndarray[Any, np.dtype[np.integer[Any]]]
Bytes = np.ndarray[Any, np.dtype[np.uint8]]
Mask = np.ndarray[Any, np.dtype[np.bool_]]
Strings = np.ndarray[Any, np.dtype[np.object_]]

# NumPy compares with an array faster than with a Python integer.
_LINE_BREAK = np.array(10, np.uint8)
_BYTE = np.dtype(np.uint8)


def mark_line_breaks(text: bytes | bytearray | memoryview) -> Mask:
    """Counting these is several times as fast as `bytes.count`."""
    breaks: Mask = np.equal(np.frombuffer(text, _BYTE), _LINE_BREAK)
    return breaks


def count_line_breaks(text: bytes, start: int, end: int) -> int:
    return int(np.count_nonzero(np.equal(np.frombuffer(text, _BYTE, end - start, start), _LINE_BREAK)))


def mark_run_starts(values: Ints) -> Mask:
    """Where a value differs from the one before it."""
    starts = np.empty(len(values), bool)
    starts[:1] = True
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def compute_offsets(lengths: Ints | list[int]) -> Ints:
    """Where each of some consecutive pieces starts, and then where the last ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    offsets[1:] = lengths
    return np.add.accumulate(offsets, out=offsets)


def concatenate_ranges(starts: Ints, lengths: Ints) -> Ints:
    """`range(start, start + length)` for each pair, joined."""
    offsets = compute_offsets(lengths)
    return np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(lengths)


def find_indices(ordered: Ints, values: Ints) -> Ints:
    """The index of each value in a sorted array, or -1. Unlike `np.isin`, it needs no slow import."""
    indices = np.full(len(values), -1)
    if len(ordered):
        # Searching in order is several times faster.
        order = np.argsort(values)
        nearest = np.searchsorted(ordered, values[order]).clip(max=len(ordered) - 1)
        found = ordered[nearest] == values[order]
        indices[order[found]] = nearest[found]
    return indices
