"""Fits a list of rows into one answer, and says what was left out and how to request it."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lsp_server.protocol.limits import MAX_ANSWER_BYTES

_FOOTER_BYTES = 150
# For each note and each line of the header, so that they cannot displace the rows.
_MAX_NOTE_BYTES = 400
_MAX_NOTE_COUNT = 8


@dataclass(frozen=True)
class Page[Row]:
    # The rows from `offset` on. Those that exceed the size limit are left for the next page.
    rows: Sequence[Row]
    offset: int
    has_more_rows: bool
    # Returns the lines for some leading rows.
    format_rows: Callable[[Sequence[Row]], list[str]]
    # Returns the totals, such as "12 lines in 3 files". It may be slow, so only a truncated page calls it.
    describe_totals: Callable[[], str]
    empty_message: str
    header: Sequence[str] = ()
    notes: Sequence[str] = ()
    # Returns lines within a byte limit for one row whose `format_rows` exceeds it.
    shorten_row: Callable[[Row, int], list[str]] | None = None

    def format(self) -> str:
        """Return the answer, of at most MAX_ANSWER_BYTES."""
        header = [truncate_text(line, _MAX_NOTE_BYTES) for line in self.header]
        notes = [f"[{truncate_text(note, _MAX_NOTE_BYTES)}]" for note in self.notes[:_MAX_NOTE_COUNT]]
        row_count, lines = self._fit_rows(MAX_ANSWER_BYTES - _FOOTER_BYTES - count_bytes([*header, *notes]))
        if self.has_more_rows or row_count < len(self.rows):
            end = self.offset + row_count
            notes.append(
                f"[Truncated: {self.offset + 1}-{end} of {self.describe_totals()}. Next: offset={end}]"
            )
        return "\n".join(map(_escape_line, [*header, *lines, *notes]))

    def _fit_rows(self, max_bytes: int) -> tuple[int, list[str]]:
        if not self.rows:
            past_end = f"Nothing at offset={self.offset} of {self.describe_totals()}." if self.offset else ""
            return 0, [past_end or self.empty_message]
        row_count = bisect_right(
            range(1, len(self.rows) + 1),
            max_bytes,
            key=lambda count: count_bytes(self.format_rows(self.rows[:count])),
        )
        if row_count:
            return row_count, self.format_rows(self.rows[:row_count])
        lines = (
            self.shorten_row(self.rows[0], max_bytes) if self.shorten_row else self.format_rows(self.rows[:1])
        )
        if count_bytes(lines) > max_bytes:
            lines = [truncate_text(line, max_bytes // len(lines) - 1) for line in lines]
        return 1, lines


def count_bytes(lines: Sequence[str]) -> int:
    """Return the size of `lines` in an answer, with a line break after each."""
    return sum(len(_escape_line(line).encode()) + 1 for line in lines)


def truncate_text(text: str, max_bytes: int) -> str:
    data = _escape_line(text).encode()
    return text if len(data) <= max_bytes else data[: max_bytes - 3].decode(errors="ignore") + "…"


def format_count(count: int, noun: str, *, is_exact: bool = True) -> str:
    return f"{'' if is_exact else 'at least '}{count} {noun}{'' if count == 1 else 's'}"


def _escape_line(line: str) -> str:
    """A line break in a file name must not start a false row, and JSON cannot hold a lone surrogate."""
    return line.replace("\n", "\\n").replace("\r", "\\r").encode(errors="replace").decode()
