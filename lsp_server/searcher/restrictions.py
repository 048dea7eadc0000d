"""Tests matches against the restrictions of their conditions: syntax class, line and position."""

from functools import cached_property

from lsp_server.query.query import Condition
from lsp_server.searcher.job import JobResult
from lsp_server.searcher.matcher import Match
lazy from lsp_server.symbols.syntax import SyntaxRanges, classify_syntax


class FileRestrictions:
    """For the matches of one file. The file is classified only once a match needs it."""

    def __init__(self, path: str, text: bytes, result: JobResult) -> None:
        """`text` is the whole file if any condition has syntax classes."""
        self.path, self._text, self._result = path, text, result
        self._line_number = self._line_start = 0
        # The last position converted: the match's string, an offset in it, and that offset in `text`.
        self._cursor = ("", 0, 0)

    def enter_line(self, number: int, byte_offset: int, string: str, string_offset: int = 0) -> None:
        """The next matches start in this line, which begins at these offsets of the file and of `string`."""
        self._line_number, self._line_start = number, string_offset
        self._line_cursor = self._cursor = (string, string_offset, byte_offset)

    def accept(self, condition: Condition, match: Match) -> bool:
        path, number, start = self.path, self._line_number, match.start()
        if condition.allowed_lines is not None and number not in condition.allowed_lines.get(path, ()):
            return False
        if condition.excluded_starts and (number, start - self._line_start) in condition.excluded_starts.get(
            path, ()
        ):
            return False
        if condition.syntax_classes is None:
            return True
        syntax_class = self._syntax.get_class(self._convert_offset(start)) if self._syntax else "code"
        return syntax_class in condition.syntax_classes

    @cached_property
    def _syntax(self) -> SyntaxRanges | None:
        syntax = classify_syntax(self.path, self._text)
        if syntax is None:
            self._result.unclassified.append(self.path)
        return syntax

    def _convert_offset(self, offset: int) -> int:
        string, known, byte_offset = self._cursor if self._cursor[1] <= offset else self._line_cursor
        self._cursor = (string, offset, byte_offset + len(string[known:offset].encode()))
        return self._cursor[2]
