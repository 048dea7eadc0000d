"""Bit-parallel matching of one term against many paths at once.

The paths are joined into one text, each followed by a NUL. A bitmap is a Python integer whose bit `i` stands
for character `i` of that text. One addition carries every match in progress to the next occurrence of a
character, so a term costs a few integer operations per character, with no backtracking.
"""

import functools
import unicodedata
from enum import Enum, auto

import numpy as np

from lsp_server.system.arrays import Ints, Mask

# Paths per `PathBitmaps`, so that its arrays stay in the CPU cache.
BATCH_PATH_COUNT = 4_096


class Gaps(Enum):
    """Where a match may skip characters of the path."""

    NONE = auto()
    BEFORE_WORDS = auto()
    ANYWHERE = auto()


def join_paths(paths: list[str]) -> str:
    """In NFC, since macOS stores decomposed names."""
    return unicodedata.normalize("NFC", "\0".join(paths) + "\0")


def encode_ascii(text: str) -> Ints:
    """One byte per character, with `?` for each that is not ASCII."""
    return np.frombuffer(text.encode("ascii", "replace"), np.uint8)


def find_name_offsets(codes: Ints, terminator_offsets: Ints) -> Ints:
    """Where each file name starts in the encoded text of `join_paths`."""
    component_starts = np.append(0, np.flatnonzero((codes == ord("/")) | (codes == 0)) + 1)
    name_offsets: Ints = component_starts[component_starts.searchsorted(terminator_offsets, "right") - 1]
    return name_offsets


class PathBitmaps:
    def __init__(self, paths: list[str]) -> None:
        self._text = join_paths(paths)
        self._codes = codes = encode_ascii(self._text)
        self._character_bitmaps: dict[tuple[str, bool], int] = {}
        is_terminator = codes == 0
        self.terminator_offsets = np.flatnonzero(is_terminator)
        self.terminators = _pack_bits(is_terminator)
        self.characters = ((1 << len(codes)) - 1) ^ self.terminators

        slashes = self.find_character("/")
        self.component_starts = (self.terminators | slashes) << 1 | 1
        self.component_ends = self.terminators | slashes
        self.name_offsets = find_name_offsets(codes, self.terminator_offsets)
        is_name_start = np.zeros(len(codes), bool)
        is_name_start[self.name_offsets] = True
        self.names = self.terminators - _pack_bits(is_name_start)

        upper, digits = _pack_range(codes, "A", "Z"), _pack_range(codes, "0", "9")
        lower = _pack_range(codes, "a", "z") | (0 if self._text.isascii() else _pack_bits(codes == ord("?")))
        letters = upper | lower
        continuations = (lower & letters << 1) | (digits & digits << 1)
        # The `P` of `HTTPServer` continues a word, and the `S` starts one.
        continuations |= upper & upper << 1 & ~(lower >> 1)
        # The first character of each word, every punctuation mark, and the terminators.
        self.boundaries = (self.characters | self.terminators) ^ continuations

    def find_character(self, character: str, ignore_case: bool = False) -> int:
        key = character, ignore_case
        if (bitmap := self._character_bitmaps.get(key)) is None:
            codes = self._codes if character.isascii() and character != "?" else self._code_points
            variants = {character}
            if ignore_case:
                variants |= {
                    case for case in (character.upper(), character.title()) if case.lower() == character
                }
            masks = [codes == ord(variant) for variant in variants]
            bitmap = _pack_bits(functools.reduce(np.logical_or, masks)) & self.characters
            self._character_bitmaps[key] = bitmap
        return bitmap

    def match_term(self, term: str, ignore_case: bool, gaps: Gaps, starts: int) -> list[int]:
        """For each character of `term`, where it matches in a match that begins at one of `starts`.

        The list ends early, with 0, if no path matches.
        """
        steps = [self.find_character(term[0], ignore_case) & starts]
        for character in term[1:]:
            if not steps[-1]:
                break
            reachable = steps[-1] << 1
            if gaps is Gaps.BEFORE_WORDS:
                reachable |= self._fill_to_terminators(reachable) & self.boundaries
            elif gaps is Gaps.ANYWHERE:
                reachable = self._fill_to_terminators(reachable)
            steps.append(reachable & self.find_character(character, ignore_case))
        return steps

    def mark_paths(self, bitmap: int) -> Mask:
        """For each path, whether one of its characters is set in `bitmap`."""
        return self._unpack_bits(bitmap + self.characters).take(self.terminator_offsets)

    def trace_matches(self, steps: list[int], path_indices: Ints) -> Ints:
        """The offsets within each of these paths of its last match: a row per path, a column per step."""
        offsets = self.terminator_offsets[path_indices]
        columns = []
        for step in reversed(steps):
            matched = np.flatnonzero(self._unpack_bits(step))
            offsets = matched[matched.searchsorted(offsets) - 1]
            columns.append(offsets)
        path_starts = np.append(0, self.terminator_offsets + 1)[path_indices]
        rows: Ints = (np.array(columns[::-1]) - path_starts).T
        return rows

    def _fill_to_terminators(self, bitmap: int) -> int:
        """Sets every bit from a path's first set bit through its terminator."""
        return ((bitmap & self.characters) + self.characters ^ self.characters) | bitmap

    def _unpack_bits(self, bitmap: int) -> Mask:
        packed = np.frombuffer(bitmap.to_bytes(len(self._codes) // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, count=len(self._codes), bitorder="little").view(bool)

    @functools.cached_property
    def _code_points(self) -> Ints:
        return np.frombuffer(self._text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _pack_bits(mask: Mask) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def _pack_range(codes: Ints, first: str, last: str) -> int:
    return _pack_bits(codes - np.uint8(ord(first)) <= ord(last) - ord(first))
