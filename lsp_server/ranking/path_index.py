"""A prefilter for file search: the approximate offsets of each character in each path of a listing."""

import string
import weakref
from itertools import batched

import numpy as np

from lsp_server.ranking.path_bitmaps import BATCH_PATH_COUNT, encode_ascii, find_name_offsets, join_paths
from lsp_server.system.arrays import Ints, Mask, Strings

# Each path is divided into this many equal parts, one per bit of a `uint16`.
_PART_COUNT = 16
# Characters in one class are not distinguished. Class 0 has all that are not listed.
_CLASSES = ["", *(letter + letter.upper() for letter in string.ascii_lowercase), *".-_/", "02468", "13579"]
_CLASS_BY_CODE = np.array(
    [
        next((index for index, members in enumerate(_CLASSES) if chr(code) in members), 0)
        for code in range(128)
    ]
)


class PathIndex:
    """Immutable, so any thread may read it."""

    def __init__(self, paths: Strings) -> None:
        # Bit `b` of `[c, i]` is set if part `b` of path `i` has a character of class `c`.
        self._parts = np.empty((len(_CLASSES), len(paths)), np.uint16)
        self._name_initials = np.empty(len(paths), np.uint8)
        for index, batch in enumerate(batched(paths, BATCH_PATH_COUNT, strict=False)):
            self._add_batch(list(batch), slice(index * BATCH_PATH_COUNT, (index + 1) * BATCH_PATH_COUNT))

    def mark_subsequences(self, term: str) -> Mask:
        """True for every path of which `term` is a subsequence, and for a few others."""
        classes = _classify(term)
        parts = self._parts[classes[0]].copy()
        # The rest of a longer term rarely rules out more.
        for character_class in classes[1:32]:
            # Keeps the parts at or after the lowest set bit.
            parts |= -parts
            parts &= self._parts[character_class]
        return parts.astype(bool)

    def mark_name_prefixes(self, term: str, file_ids: Ints) -> Mask:
        """True for each of `file_ids` whose name starts with `term`, and for others."""
        is_possible: Mask = self._name_initials[file_ids] == _classify(term)[0]
        return is_possible

    def _add_batch(self, paths: list[str], file_ids: slice) -> None:
        codes = encode_ascii(join_paths(paths))
        ends = np.flatnonzero(codes == 0) + 1
        lengths = np.diff(ends, prepend=0)
        classes = _CLASS_BY_CODE.take(codes)
        # Each character's path index times `_PART_COUNT`, plus its part.
        part_ends = np.outer(lengths, np.arange(_PART_COUNT + 1)) // _PART_COUNT
        parts = np.arange(len(paths) * _PART_COUNT).repeat(np.diff(part_ends).ravel())
        is_present = np.zeros(len(_CLASSES) * len(paths) * _PART_COUNT, bool)
        is_present[classes * (len(paths) * _PART_COUNT) + parts] = True
        packed = np.packbits(is_present, bitorder="little").view("<u2")
        self._parts[:, file_ids] = packed.reshape(len(_CLASSES), -1)
        self._name_initials[file_ids] = classes[find_name_offsets(codes, ends - 1)]


# By `id` of a listing's `paths`, which successive listings share until a file is added or removed.
_indexes: dict[int, PathIndex] = {}


def get_path_index(paths: Strings) -> PathIndex:
    if (index := _indexes.get(id(paths))) is None:
        index = _indexes[id(paths)] = PathIndex(paths)
        weakref.finalize(paths, _indexes.pop, id(paths), None)
    return index


def _classify(term: str) -> list[int]:
    classes: list[int] = _CLASS_BY_CODE[encode_ascii(term)].tolist()
    return classes
