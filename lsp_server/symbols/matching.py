"""Scores how well names fit a query, and tells which pages can hold names that do."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from lsp_server.index.trigrams import KeyQuery
from lsp_server.patterns.characters import fold_case
from lsp_server.symbols.names import (
    compute_container_key,
    compute_initials_key,
    compute_name_keys,
    compute_trigram_keys,
    extract_initials,
    extract_letters,
    fold_names,
    mark_word_starts,
    spell_names,
)
from lsp_server.system.arrays import Ints, mark_line_breaks, mark_run_starts

# How many words of a name a separator in the query may skip.
MAX_SKIPPED_WORDS = 3
# Beside the key of a whole name, more trigram keys cost more to read than they exclude.
_MAX_EXACT_TRIGRAM_KEYS = 5

_WORD = re.compile(rb"[0-9A-Za-z\x80-\xff]+")
_QUALIFIER_SEPARATOR = re.compile(r"::|->|[.:#\\/]")
_QUALIFIED_NAME = re.compile(rf"(\S*?)(?:{_QUALIFIER_SEPARATOR.pattern})([^.:#\\/\s]*)")
# Parts of a qualifier that are no part of a container's name.
_IMPLICIT_QUALIFIERS = frozenset({"", "cls", "crate", "prototype", "self", "super", "this"})
# The stem of a file that stands for its directory.
_DIRECTORY_MODULE = re.compile(r"\.(?:__init__|index|init|mod|(?:src\.)?lib)$")


class Fit(IntEnum):
    """Best first."""

    EXACT = 0
    SAME_WORDS = 1
    """Equal apart from case and punctuation: `max columns` for `MAX_COLUMNS`."""
    PREFIX = 2
    INITIALS = 3
    """The query covers every word, with one letter or one of its own words each."""
    WORD_STARTS = 4
    LATER_WORD_STARTS = 5
    SUBSTRING = 6
    WORDS_SKIPPED = 7
    NONE = 8


class ContainerFit(IntEnum):
    """What the qualifier of a query names. Best first."""

    CONTAINER = 0
    MODULE = 1
    """The file: `json.loads` in `json/__init__.py` or `json.py`."""
    PACKAGE = 2
    """The file's directory: `json.loads` in `json/tool.py`."""
    ANCESTOR = 3
    """An outer container or directory."""
    SUBSTRING = 4


class LookupStep(NamedTuple):
    key_query: KeyQuery
    is_exact: bool
    """Its pages are selected by the whole name, so they are few and are read only for that."""
    complete_fit: Fit | None
    """The pages of this step and of the earlier ones hold all names with this fit or a better one."""


class NameQuery:
    """A name to find, and optionally its qualifier. An empty name fits every name as a prefix."""

    def __init__(self, name: str, qualifier: str = "") -> None:
        self.name = name
        parts = [_fold_qualifier(part).strip("(*&$)") for part in _QUALIFIER_SEPARATOR.split(qualifier)]
        self.container = ".".join(part for part in parts if part not in _IMPLICIT_QUALIFIERS)
        self._folded = fold_names(name.encode(errors="replace"))
        self.words: list[bytes] = _WORD.findall(self._folded)
        self._letters = b"".join(self.words)

    def iter_steps(self) -> Iterator[LookupStep]:
        """Yield the selections of pages to read, the most selective first."""

        def create_step(keys: list[int], complete_fit: Fit | None, *, is_exact: bool = False) -> LookupStep:
            return LookupStep(KeyQuery(keys), is_exact, complete_fit)

        anchored_keys = compute_trigram_keys(b"\n" + self._letters)
        container_keys = (
            [compute_container_key(self.container.encode(errors="replace"))] if self.container else []
        )
        if self.name:
            stride = len(anchored_keys) // _MAX_EXACT_TRIGRAM_KEYS + 1
            name_keys = [*compute_name_keys(self._letters), *anchored_keys[::-stride]]
            if self.container:
                yield create_step(container_keys + name_keys, None, is_exact=True)
            yield create_step(name_keys, Fit.SAME_WORDS, is_exact=True)
        if self.container:
            yield create_step(container_keys + anchored_keys, None)
        word_keys = [key for word in self.words for key in compute_trigram_keys(word)]
        if len(self.words) > 1:
            initials = bytes(word[0] for word in self.words if word[:1].isalpha())
            yield create_step([compute_initials_key(initials), *word_keys], None)
        elif self.words:
            yield create_step([compute_initials_key(self._letters), *anchored_keys], None)
        yield create_step(anchored_keys, Fit.WORD_STARTS)
        yield create_step(anchored_keys[1:], Fit.SUBSTRING)
        # Initials that skip a number have none of the trigram keys.
        last_keys = [compute_initials_key(self._letters)] if len(self.words) == 1 else word_keys
        yield create_step(last_keys, Fit.WORDS_SKIPPED)

    def find_exact_rows(self, names: bytes) -> list[tuple[int, Fit]]:
        """Find the rows of a name list that fit as `EXACT` or `SAME_WORDS`. This is the fast case."""
        letters, line = extract_letters(names), b"\n%b\n" % self._letters
        rows = []
        row = counted_end = 0
        for offset in _iter_offsets(letters, line):
            row += letters.count(b"\n", counted_end, offset)
            counted_end = offset
            rows.append(row)
        name_list = names.split(b"\n", rows[-1] + 2) if rows else []
        fits = [
            (row, Fit.EXACT if fold_names(name_list[row + 1]) == self._folded else Fit.SAME_WORDS)
            for row in rows
        ]
        return [(row, fit) for row, fit in fits if self.words or fit == Fit.EXACT]

    def compute_fits(self, names: bytes, loosest: Fit) -> Ints:
        """Compute the fit of each name of a name list. One that is worse than `loosest` becomes `NONE`."""
        text = fold_names(names)
        breaks = np.flatnonzero(mark_line_breaks(text))
        fits = np.full(len(breaks) - 1, Fit.NONE if self.name else Fit.PREFIX, np.uint8)
        if not len(fits) or not self.name or b"\n" in self._folded:
            return fits
        offsets = np.fromiter(_iter_offsets(text, self._folded), np.intp)
        rows = np.searchsorted(breaks, offsets) - 1
        fits[rows] = Fit.SUBSTRING
        if self.words and loosest > Fit.PREFIX:
            self._fit_abbreviations(spell_names(names), fits)
        fits[rows[breaks[rows] + 1 == offsets]] = Fit.PREFIX
        for row, fit in self.find_exact_rows(names):
            fits[row] = fit
        fits[fits > loosest] = Fit.NONE
        return fits

    def fit_container(self, container: str, path: str) -> ContainerFit | None:
        """Return how the qualifier fits a definition in `container` and the file `path`, or None."""
        if not self.container:
            return ContainerFit.CONTAINER
        expected, actual = f".{self.container}", f".{_fold_qualifier(container)}".rstrip(".")
        if actual.endswith(expected):
            return ContainerFit.CONTAINER
        directory, _, filename = f"/{_fold_qualifier(path)}".rpartition("/")
        package = directory.replace("/", ".")
        module = f"{package}.{filename.rpartition('.')[0] or filename}"
        if (module + actual).endswith(expected) or (_DIRECTORY_MODULE.sub("", module) + actual).endswith(
            expected
        ):
            return ContainerFit.MODULE
        if (package + actual).endswith(expected):
            return ContainerFit.PACKAGE
        if f"{expected}." in f"{module}{actual}.":
            return ContainerFit.ANCESTOR
        return ContainerFit.SUBSTRING if self.container in actual else None

    def _fit_abbreviations(self, spelling: Ints, fits: Ints) -> None:
        starts = np.flatnonzero(mark_word_starts(spelling))
        breaks = starts[spelling[starts] == 10]
        first_offsets = np.flatnonzero(spelling == _convert_to_word_start(self._letters[0]))

        def match_rest(offsets: Ints, max_skipped_words: int) -> Ints:
            """Return the rows in which the other letters follow the first one, which is at `offsets`."""
            for word_index, word in enumerate(self.words):
                for letter_index, letter in enumerate(word):
                    if not len(offsets) or not (word_index or letter_index):
                        continue
                    as_start = _convert_to_word_start(letter)
                    next_words = np.searchsorted(starts, offsets, "right")
                    successors = [starts[next_words][spelling[starts[next_words]] == as_start]]
                    if letter_index or letter > 127:
                        successors.append(offsets[spelling[offsets + 1] == letter] + 1)
                    for _ in range(0 if letter_index else max_skipped_words):
                        next_words = next_words[spelling[starts[next_words]] != 10] + 1
                        successors.append(starts[next_words][spelling[starts[next_words]] == as_start])
                    offsets = np.sort(np.concatenate(successors))
                    offsets = offsets[mark_run_starts(offsets)]
            rows: Ints = np.searchsorted(breaks, offsets) - 1
            return rows

        if len(self.words) > 1:
            rows = match_rest(first_offsets, MAX_SKIPPED_WORDS)
            fits[rows] = np.minimum(fits[rows], Fit.WORDS_SKIPPED)
        if len(rows := match_rest(first_offsets, 0)):
            fits[rows] = Fit.LATER_WORD_STARTS
            rows = match_rest(first_offsets[spelling[first_offsets - 1] == 10], 0)
            word_counts = np.diff(np.searchsorted(starts, breaks))[rows] - 1
            covers_all = (word_counts == len(self._letters)) | (word_counts == len(self.words))
            fits[rows] = np.where(covers_all, Fit.INITIALS, Fit.WORD_STARTS)
        if len(self.words) == 1:
            initials = extract_initials(spelling)
            offsets = np.fromiter(_iter_offsets(initials, b"\n%b\n" % self._letters), np.intp)
            fits[np.searchsorted(np.flatnonzero(mark_line_breaks(initials)), offsets)] = Fit.INITIALS


def parse_name_queries(text: str) -> list[NameQuery]:
    """Parse `text` as a qualified name if it can be one, and then as a whole: a heading or an operator."""
    text = text.strip()
    qualified = _QUALIFIED_NAME.fullmatch(text)
    if not qualified or not (qualified[1] or qualified[2]):
        return [NameQuery(text)]
    return [NameQuery(qualified[2], qualified[1]), NameQuery(text)]


def _iter_offsets(text: bytes, substring: bytes) -> Iterator[int]:
    offset = -1
    while (offset := text.find(substring, offset + 1)) >= 0:
        yield offset


def _fold_qualifier(qualifier: str) -> str:
    """A crate or package `a_b` may be in a directory `a-b`."""
    return fold_case(qualifier).replace("-", "_")


def _convert_to_word_start(letter: int) -> int:
    return letter if letter > 127 else letter - 32
