"""Fuzzy file search: which paths match the typed terms, and in which order."""

import functools
import os
import re
import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from itertools import batched
from typing import NamedTuple, Self

import numpy as np

from lsp_server.files.listing import Listing, create_path_attribute
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.uris import make_relative
from lsp_server.ranking.path_bitmaps import BATCH_PATH_COUNT, Gaps, PathBitmaps
from lsp_server.ranking.path_index import get_path_index
from lsp_server.scope.priority import ROLE_WEIGHT, FileRole, Priority
from lsp_server.scope.scope import Scope
from lsp_server.system.arrays import Ints

# More terms than this rarely rule out more paths.
MAX_PREFILTER_TERMS = 8
# Added to a path's cost, by `FileRole`. Documentation is opened by name as often as source is.
ROLE_COSTS = np.array([{FileRole.TEST: 3, FileRole.EXTERNAL: 6}.get(role, 0) for role in FileRole])

_COST_SHIFT = 40
_POSITION = re.compile(r"(?<=[^\s:])(?::(\d{1,9})(?::(\d{1,9}))?)?:?\Z")


class TermCost(IntEnum):
    """How one term matches a path. A path costs the sum over the terms, and lower is better."""

    # The term is the file name, or the last components of the path.
    NAME = 0
    # The same without the extension.
    STEM = 1
    NAME_PREFIX = 8
    DIRECTORY = 9
    # A substring of the file name that starts a word.
    NAME_WORD = 12
    DIRECTORY_WORD = 16
    # Prefixes of words: `tcpout` for `tcp_output.c`.
    NAME_ABBREVIATION = 17
    NAME_SUBSTRING = 18
    # Prefixes of words, of which the last is in the file name: `ext4ino` for `ext4/inode.c`.
    PATH_ABBREVIATION = 22
    DIRECTORY_SUBSTRING = 24
    # A subsequence of the file name that starts with its first character.
    NAME_ANCHORED_SUBSEQUENCE = 26
    DIRECTORY_ABBREVIATION = 28
    NAME_SUBSEQUENCE = 30
    PATH_SUBSEQUENCE = 36


class PathQuery(NamedTuple):
    terms: tuple[str, ...]
    line: int | None = None
    column: int | None = None

    @classmethod
    def parse(cls, text: str, root: str) -> Self:
        """`text` may end with `:line` or `:line:column`, and a term may be an absolute path below `root`."""
        text = text.strip()
        line = column = None
        if position := _POSITION.search(text):
            text = text[: position.start()]
            line, column = (None if digits is None else max(int(digits), 1) for digits in position.groups())
        text = make_relative(text, root) or text
        terms = unicodedata.normalize("NFC", text).replace(os.sep, "/").split()
        return cls(tuple(dict.fromkeys(term.removeprefix("./") or term for term in terms)), line, column)


class RankedPaths(NamedTuple):
    """Parallel arrays, best first."""

    file_ids: Ints
    # Comparable between roots.
    sort_keys: Ints
    # The sum of `TermCost` alone.
    term_costs: Ints


def find_best_paths(
    terms: tuple[str, ...], scope: Scope, priority: Priority, limit: int, token: CancellationToken
) -> RankedPaths:
    """The best `limit` files in `scope` that match all of `terms`. Raises CancelledError."""
    listing = scope.snapshot.listing
    index = get_path_index(listing.paths)
    is_candidate = functools.reduce(np.logical_and, map(index.mark_subsequences, terms[:MAX_PREFILTER_TERMS]))
    candidates = scope.apply_filters(scope.select_reachable(np.flatnonzero(is_candidate)))
    if len(terms) == 1 and "/" not in terms[0] and len(candidates) > BATCH_PATH_COUNT:
        # A short term matches most paths, but enough file names may start with it.
        prefixed = candidates[index.mark_name_prefixes(terms[0], candidates)]
        ranked = _rank_paths(terms, listing, prefixed, priority, limit, token)
        if len(ranked.file_ids) == limit and ranked.sort_keys[-1] >> _COST_SHIFT <= TermCost.NAME_PREFIX:
            return ranked
    return _rank_paths(terms, listing, candidates, priority, limit, token)


def find_named_paths(text: str, scope: Scope, priority: Priority, token: CancellationToken) -> RankedPaths:
    """The files whose path is `text` or ends with it. After a directory, `text` may omit the extension."""
    listing = scope.snapshot.listing
    candidates: Ints = np.flatnonzero(listing.get_attribute(_get_stem_hashes) == _hash_stem(text))
    if not len(candidates):
        return RankedPaths(candidates, candidates, candidates)
    candidates = scope.apply_filters(scope.select_reachable(candidates))
    ranked = _rank_paths((text,), listing, candidates, priority, len(candidates), token)
    is_named = ranked.term_costs <= (TermCost.STEM if "/" in text else TermCost.NAME)
    return RankedPaths(*(column[is_named] for column in ranked))


def _rank_paths(
    terms: tuple[str, ...],
    listing: Listing,
    candidates: Ints,
    priority: Priority,
    limit: int,
    token: CancellationToken,
) -> RankedPaths:
    """The best `limit` of `candidates`, which are sorted file ids, that match all of `terms`."""
    costs, lengths = np.empty((2, len(candidates)), np.int64)
    for start in range(0, len(candidates), BATCH_PATH_COUNT):
        batch = slice(start, start + BATCH_PATH_COUNT)
        bitmaps = PathBitmaps(listing.paths[candidates[batch]].tolist())
        costs[batch] = _compute_costs(bitmaps, terms, token)
        ends = bitmaps.terminator_offsets
        lengths[batch] = ends - bitmaps.name_offsets << 16 | np.diff(ends, prepend=-1)
    matched = np.flatnonzero(costs >= 0)
    file_ids, costs = candidates[matched], costs[matched]
    roles, distances = np.divmod(priority.get_priorities(file_ids).astype(np.int64), ROLE_WEIGHT)
    # By cost, distance from the active file, length of the file name and length of the path.
    keys = costs + ROLE_COSTS[roles] << _COST_SHIFT | distances << 32 | lengths[matched]
    best = (
        np.flatnonzero(keys <= np.partition(keys, limit)[limit])
        if limit < len(keys)
        else np.arange(len(keys))
    )
    best = best[np.argsort(keys[best], kind="stable")[:limit]]
    return RankedPaths(file_ids[best], keys[best], costs[best])


def find_matched_offsets(terms: tuple[str, ...], paths: list[str]) -> list[list[int]]:
    """For each of `paths`, which must match, the sorted offsets in its NFC form of the matched characters."""
    offsets: list[list[int]] = []
    for batch in batched(paths, BATCH_PATH_COUNT, strict=False):
        bitmaps = PathBitmaps(list(batch))
        columns = [_trace_term(bitmaps, term) for term in terms]
        offsets += np.sort(np.hstack(columns), axis=1).tolist()
    return offsets


def _trace_term(bitmaps: PathBitmaps, term: str) -> Ints:
    offsets = np.empty((len(bitmaps.terminator_offsets), len(term)), np.intp)
    pending = np.ones(len(offsets), bool)
    for _, steps, ends in _match_by_cost(bitmaps, term):
        if ends and len(indices := np.flatnonzero(bitmaps.mark_paths(ends) & pending)):
            offsets[indices] = bitmaps.trace_matches([*steps[:-1], ends], indices)
            pending[indices] = False
            if not pending.any():
                break
    return offsets


def _compute_costs(bitmaps: PathBitmaps, terms: tuple[str, ...], token: CancellationToken) -> Ints:
    """The cost of each path, or a negative value where a term does not match."""
    no_match = -(2**40)
    total = np.zeros(len(bitmaps.terminator_offsets), np.int64)
    for term in terms:
        token.check()
        costs = np.full(len(total), no_match)
        for cost, _, ends in reversed(list(_match_by_cost(bitmaps, term))):
            if ends:
                costs[bitmaps.mark_paths(ends)] = cost
        total += costs
        if total.max() < 0:
            break
    return total


def _match_by_cost(bitmaps: PathBitmaps, term: str) -> Iterator[tuple[TermCost, list[int], int]]:
    """For each cost, lowest first: the steps of `match_term`, and the ends of the matches with that cost."""
    ignore_case = term == term.lower()
    names, anywhere, boundaries = bitmaps.names, bitmaps.characters, bitmaps.boundaries

    def match(gaps: Gaps, starts: int) -> list[int]:
        return bitmaps.match_term(term, ignore_case, gaps, starts)

    substring = match(Gaps.NONE, anywhere)
    ends = substring[-1]
    from_component = ends & (bitmaps.component_starts | bitmaps.find_character("/")) << len(term) - 1
    from_word = ends & boundaries << len(term) - 1
    yield TermCost.NAME, substring, from_component & bitmaps.terminators >> 1
    yield TermCost.STEM, substring, from_component & names & bitmaps.find_character(".") >> 1
    yield TermCost.NAME_PREFIX, substring, from_component & names
    yield (
        TermCost.DIRECTORY,
        substring,
        from_component & (bitmaps.component_ends >> 1 | bitmaps.component_ends),
    )
    yield TermCost.NAME_WORD, substring, from_word & names
    yield TermCost.DIRECTORY_WORD, substring, from_word
    steps = match(Gaps.BEFORE_WORDS, names & boundaries)
    yield TermCost.NAME_ABBREVIATION, steps, steps[-1]
    yield TermCost.NAME_SUBSTRING, substring, ends & names
    abbreviation = match(Gaps.BEFORE_WORDS, boundaries)
    yield TermCost.PATH_ABBREVIATION, abbreviation, abbreviation[-1] & names
    yield TermCost.DIRECTORY_SUBSTRING, substring, ends
    steps = match(Gaps.ANYWHERE, names & bitmaps.component_starts)
    yield TermCost.NAME_ANCHORED_SUBSEQUENCE, steps, steps[-1]
    yield TermCost.DIRECTORY_ABBREVIATION, abbreviation, abbreviation[-1]
    steps = match(Gaps.ANYWHERE, names)
    yield TermCost.NAME_SUBSEQUENCE, steps, steps[-1]
    steps = match(Gaps.ANYWHERE, anywhere)
    yield TermCost.PATH_SUBSEQUENCE, steps, steps[-1]


def _hash_stem(path: str) -> int:
    """Of the file name up to its first dot, ignoring case."""
    name = path[path.rfind("/") + 1 :]
    return hash(unicodedata.normalize("NFC", name.partition(".")[0]).lower()) & 0x7FFF_FFFF


_get_stem_hashes = create_path_attribute(_hash_stem)
