"""Matches a query against a whole file, for searches whose matches may span lines."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

from lsp_server.patterns.fixed_text import Span
from lsp_server.patterns.nodes import Node
from lsp_server.protocol.errors import RequestFailedError
from lsp_server.protocol.limits import MAX_HITS, MAX_LINE_WINDOW
from lsp_server.query.query import Clause, Condition, Query
from lsp_server.searcher.job import MatchedLine, SourceFile
from lsp_server.searcher.matcher import Match, Matcher
from lsp_server.searcher.prefilter import Prefilter
from lsp_server.searcher.restrictions import FileRestrictions


class _LocatedMatch(NamedTuple):
    start: int
    match: Match
    # The numbers of the lines that it covers, and where the first starts in the text.
    lines: range
    line_start: int


class MultilineSearch:
    """The hits of one file.

    Another clause holds for a match if it holds in the lines that the match covers.
    """

    def __init__(
        self,
        query: Query,
        matcher: Matcher,
        prefilters: dict[Node, Prefilter],
        restrictions: FileRestrictions | None,
        data: bytes,
    ) -> None:
        self._query, self._matcher, self._prefilters, self._restrictions = (
            query,
            matcher,
            prefilters,
            restrictions,
        )
        self._data, self._is_ascii = data, data.isascii()
        self._text = ""
        # By the identity of a condition: the lines that its matches cover.
        self._covered: dict[int, set[int]] = {}

    def iter_lines(self, file: SourceFile, *, needs_all_matches: bool) -> Iterator[MatchedLine]:
        if not self._query.invert and self._query.list_required_nodes():
            return self._iter_matched_lines(file, needs_all_matches)
        return self._iter_lines_without_matches(file)

    def _iter_matched_lines(self, file: SourceFile, needs_all_matches: bool) -> Iterator[MatchedLine]:
        # The lines of overlapping matches are merged here. Matches arrive in order of their start.
        pending: dict[int, tuple[MatchedLine, list[Span], list[Match]]] = {}
        for located in self._iter_shown_matches():
            while pending and (number := next(iter(pending))) < located.lines.start:
                yield pending.pop(number)[0]
            start = located.line_start
            for number in located.lines:
                if number not in pending:
                    end = self._text.find("\n", start)
                    text = self._text[start : end if end >= 0 else None]
                    spans: list[Span] = []
                    matches: list[Match] = []
                    pending[number] = MatchedLine(file, number, text, spans, matches), spans, matches
                line, spans, matches = pending[number]
                span = located.start - start, located.match.end() - start
                if needs_all_matches or not spans or span[0] < max(spans[0][0], 0) + MAX_LINE_WINDOW:
                    spans.append(span)
                    matches.append(located.match)
                line.continues |= number + 1 in located.lines
                start += len(line.text) + 1
        for line, _, _ in pending.values():
            yield line

    def _iter_lines_without_matches(self, file: SourceFile) -> Iterator[MatchedLine]:
        matched = {number for located in self._iter_shown_matches() for number in located.lines}
        is_positive = any(
            not any(condition.negated for condition in clause) for clause in self._query.clauses
        )
        for number, text in enumerate(self._decode().removesuffix("\n").split("\n"), 1):
            lines = range(number, number + 1)
            holds = (
                number in matched
                if is_positive
                else all(self._is_satisfied(clause, lines) for clause in self._query.clauses)
            )
            if holds != self._query.invert:
                yield MatchedLine(file, number, text)

    def _iter_shown_matches(self) -> Iterator[_LocatedMatch]:
        streams = [
            self._iter_accepted(condition, clause)
            for clause in self._query.clauses
            for condition in clause
            if condition.is_shown and not condition.negated
        ]
        return streams[0] if len(streams) == 1 else heapq.merge(*streams, key=lambda located: located.start)

    def _iter_accepted(self, condition: Condition, own_clause: Clause) -> Iterator[_LocatedMatch]:
        others = [clause for clause in self._query.clauses if clause is not own_clause]
        for located in self._iter_located(condition):
            if all(self._is_satisfied(clause, located.lines) for clause in others):
                yield located

    def _is_satisfied(self, clause: Clause, lines: range) -> bool:
        for condition in clause:
            if (covered := self._covered.get(id(condition))) is None:
                covered = {number for located in self._iter_located(condition) for number in located.lines}
                self._covered[id(condition)] = covered
            if covered.isdisjoint(lines) == condition.negated:
                return True
        return False

    def _iter_located(self, condition: Condition) -> Iterator[_LocatedMatch]:
        number, line_start, position, byte_offset = 1, 0, 0, 0
        for match in self._iter_matches(condition):
            text, (start, end) = self._text, match.span()
            if start == len(text) and text.endswith("\n"):
                # No line follows the last line break.
                return
            if count := text.count("\n", position, start):
                previous_start, line_start = line_start, text.rfind("\n", position, start) + 1
                number += count
                if self._restrictions:
                    byte_offset += len(text[previous_start:line_start].encode())
            position = start
            if self._restrictions and condition.is_restricted:
                self._restrictions.enter_line(number, byte_offset, text, line_start)
                if not self._restrictions.accept(condition, match):
                    continue
            # A match that ends with a line break does not cover the next line.
            last = number + text.count("\n", start, max(end - 1, start))
            if last - number >= MAX_HITS:
                raise RequestFailedError(f"one match covers over {MAX_HITS:,} lines")
            yield _LocatedMatch(start, match, range(number, last + 1), line_start)

    def _iter_matches(self, condition: Condition) -> Iterator[Match]:
        """The matcher is slow over text with no match, so the prefilter tells it where to resume."""
        node, data = condition.node, self._data
        prefilter = self._prefilters.get(node) or self._prefilters.setdefault(node, Prefilter((node,)))
        position = byte_position = 0
        locate = prefilter.create_locator(data, self._is_ascii)
        while bounds := locate(byte_position):
            text = self._decode()
            skipped = data[byte_position : bounds[0]].decode(errors="ignore")
            position, byte_position = position + len(skipped), byte_position + len(skipped.encode())
            for match in self._matcher.find_in_file(condition, text, position):
                yield match
                byte_position += len(text[position : match.end()].encode())
                position = match.end()
                # After an empty match, only the same iterator knows not to repeat it. Inside the bounds, the
                # prefilter would scan the same text again.
                if match.start() < position and byte_position >= bounds[1]:
                    break
            else:
                return

    def _decode(self) -> str:
        self._text = self._text or self._data.decode(errors="replace")
        return self._text
