"""The one matcher: it decides whether a query matches, and where."""

import contextlib
import functools
import math
from collections.abc import Callable, Iterable, Iterator
from itertools import compress, takewhile
from operator import itemgetter

import regex

from lsp_server.patterns.characters import TURKIC
from lsp_server.patterns.exact import compile_exact
from lsp_server.patterns.fixed_text import FixedText
from lsp_server.patterns.nodes import Node, is_literal
from lsp_server.protocol.limits import MAX_LINE_WINDOW
from lsp_server.query.query import Condition, Query
from lsp_server.searcher.job import MatchedLine

# How long a pattern may hold the interpreter for one line, plus for each of its characters.
TIMEOUT_SECONDS = 0.005
TIMEOUT_SECONDS_PER_CHARACTER = 1e-7
MAX_TIMEOUT_SECONDS = 0.1

_get_start = itemgetter(0)

type Match = regex.Match[str]
type _FindIterator = Callable[..., Iterator[Match]]
# Whether a match passes the restrictions of its condition.
type MatchFilter = Callable[[Condition, Match], bool]


class SlowPatternError(Exception):
    """The pattern exceeded its timeout, so the job must be rerun in a process that can be killed."""


class Matcher:
    """Its methods raise SlowPatternError only with `has_timeout`."""

    def __init__(self, query: Query, *, has_timeout: bool, needs_all_matches: bool) -> None:
        self._query, self._has_timeout, self._needs_all_matches = query, has_timeout, needs_all_matches
        self._clauses = [
            [_CompiledCondition(condition, has_timeout) for condition in clause] for clause in query.clauses
        ]
        self._has_timed_out = False
        # The common case: one condition, whose matches decide alone.
        self._only: _CompiledCondition | None = None
        match self._clauses:
            case [[only]] if not (query.invert or only.condition.negated or only.condition.is_restricted):
                self._only = only
        self._fixed_texts = _list_fixed_texts(query)

    @property
    def is_single_condition(self) -> bool:
        return self._only is not None

    @property
    def is_fixed_text(self) -> bool:
        return bool(self._fixed_texts)

    def match_lines(self, lines: list[MatchedLine]) -> list[MatchedLine]:
        """Those of `lines` that are hits, with their spans set. Restrictions are not applied."""
        if not self._fixed_texts:
            matches = self._match_texts([line.text for line in lines])
            return list(compress(lines, map(MatchedLine.set_matches, lines, matches, strict=True)))
        max_distance = math.inf if self._needs_all_matches else MAX_LINE_WINDOW
        for condition, fixed_text in self._fixed_texts:
            found = fixed_text.find_spans([line.text for line in lines], max_distance)
            if condition.is_shown:
                for line, spans in zip(lines, found, strict=True):
                    line.spans = sorted([*line.spans, *spans], key=_get_start) if line.spans else spans
            lines = list(compress(lines, found))
        return lines

    def match_line(self, text: str, accept: MatchFilter | None = None, start: int = 0) -> list[Match] | None:
        """The matches to show, in order, or None if the line is no hit."""
        try:
            shown = self._match_clauses(text, accept, start)
        except TimeoutError:
            # The engine's clock also counts this process's other threads, so one timeout proves little.
            if self._has_timed_out:
                raise SlowPatternError from None
            self._has_timed_out = True
            return self.match_line(text, accept, start)
        if self._query.invert:
            return [] if shown is None else None
        return shown

    def find_in_file(self, condition: Condition, text: str, start: int) -> Iterator[Match]:
        """The matches of one of the query's conditions in a whole file, from `start` on."""
        compiled = next(each for clause in self._clauses for each in clause if each.condition is condition)
        try:
            yield from compiled.find(text, start)
        except TimeoutError:
            raise SlowPatternError from None

    def _match_texts(self, texts: list[str]) -> Iterable[list[Match] | None]:
        if self._only and max(map(len, texts), default=0) <= MAX_LINE_WINDOW:
            with contextlib.suppress(TimeoutError):
                finditer, options = self._only.prepare("".join(texts), MAX_LINE_WINDOW)
                return [[*finditer(text, 0, *options)] or None for text in texts]
        return map(self.match_line, texts)

    def _match_clauses(self, text: str, accept: MatchFilter | None, start: int) -> list[Match] | None:
        shown: list[Match] = []
        for clause in self._clauses:
            holds = False
            for compiled in clause:
                condition = compiled.condition
                matches: Iterator[Match] = compiled.find(text, start)
                if accept and condition.is_restricted:
                    matches = filter(functools.partial(accept, condition), matches)
                first = next(matches, None)
                holds |= (first is None) == condition.negated
                if first and condition.is_shown and not condition.negated:
                    shown.append(first)
                    shown += self._limit_to_window(first, matches)
            if not holds:
                return None
        if len(shown) > 1:
            shown.sort(key=lambda match: match.start())
        return shown

    def _limit_to_window(self, first: Match, rest: Iterator[Match]) -> Iterable[Match]:
        """A long line may hold millions of matches, and only those near the first can be shown."""
        if self._needs_all_matches or len(first.string) <= MAX_LINE_WINDOW:
            return rest
        end = first.start() + MAX_LINE_WINDOW
        return takewhile(lambda match: match.start() < end, rest)


def _list_fixed_texts(query: Query) -> list[tuple[Condition, FixedText]]:
    """Empty unless the query only asks that a line hold each of some fixed texts."""
    fixed_texts = []
    for condition, *others in () if query.invert else query.clauses:
        fixed_text = FixedText.from_node(condition.node)
        if others or not fixed_text or condition.negated or condition.is_restricted:
            return []
        fixed_texts.append((condition, fixed_text))
    return fixed_texts


class _CompiledCondition:
    """Compiles on first use, since many searches have no candidate line."""

    def __init__(self, condition: Condition, has_timeout: bool) -> None:
        self.condition = condition
        self._is_literal = is_literal(condition.node)
        self._has_timeout = has_timeout
        self._finditer: _FindIterator | None = None

    def find(self, text: str, start: int) -> Iterator[Match]:
        finditer, options = self.prepare(text, len(text))
        return finditer(text, start, *options)

    def prepare(self, characters: str, max_length: int) -> tuple[_FindIterator, tuple[object, ...]]:
        """`finditer` for texts that consist of `characters`, and its arguments after `pos`."""
        if not characters.isascii() and (TURKIC[0] in characters or TURKIC[1] in characters):
            finditer: _FindIterator = _compile(self.condition.node, True).finditer
        else:
            finditer = self._finditer = self._finditer or _compile(self.condition.node, False).finditer
        # They are `endpos`, `overlapped`, `concurrent`, `partial` and `timeout`. Keywords are slower.
        if not self._has_timeout:
            # Releasing the interpreter lets the worker notice that its parent has exited.
            return finditer, (None, False, True)
        if self._is_literal and max_length <= MAX_LINE_WINDOW:
            return finditer, (None, False, False)
        timeout = min(TIMEOUT_SECONDS + max_length * TIMEOUT_SECONDS_PER_CHARACTER, MAX_TIMEOUT_SECONDS)
        return finditer, (None, False, False, False, timeout)


@functools.lru_cache(maxsize=32)
def _compile(node: Node, turkic: bool) -> regex.Pattern[str]:
    """Cached for the jobs and the passes of one search."""
    return compile_exact(node, turkic=turkic)
