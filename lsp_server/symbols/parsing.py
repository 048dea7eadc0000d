"""Converts a file to its pages. Parsers can crash or hang, so this runs in workers only."""

import os
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lsp_server.files.text import Content, normalize_line_endings, read_text
from lsp_server.index.segment import SegmentBuilder
from lsp_server.symbols.languages import detect_source_language
from lsp_server.symbols.names import compute_page_keys, join_names
from lsp_server.symbols.pages import PageDetails, pack_page
from lsp_server.system.arrays import Ints, mark_line_breaks
from lsp_server.workers import watchdog
lazy from lsp_server.symbols.extract import extract_definitions

PAGE_ROW_COUNT = 400
# For a hang that the parser's own time limit cannot interrupt. It is wall-clock time, of which a worker with
# low priority may need hundreds of times its processor time.
WATCHDOG_BASE_SECONDS = 20
WATCHDOG_BYTES_PER_SECOND = 50_000

_MAX_ENCLOSING = 32
_SLICE_BYTES = 2**22


class ParseJob(NamedTuple):
    root: str
    path: str
    encoding: str
    follow_links: bool
    document_text: bytes | None
    """The editor's text, if the file is open."""

    def read_text(self) -> bytes:
        """Return the text with LF line endings. Raises OSError."""
        if self.document_text is not None:
            return normalize_line_endings(self.document_text)
        return read_text(os.path.join(self.root, self.path), self.encoding, self.follow_links)


class PackedPage(NamedTuple):
    first_line: int
    data: bytes


def add_symbol_pages(builder: SegmentBuilder, path: str, content: Content) -> None:
    for first_line, names, details in _iter_pages(path, normalize_line_endings(content.text)):
        builder.add_page(compute_page_keys(names, details.containers), pack_page(names, details), first_line)


def parse_file(job: ParseJob) -> list[PackedPage]:
    pages = _iter_pages(job.path, job.read_text())
    return [PackedPage(first_line, pack_page(names, details)) for first_line, names, details in pages]


def _iter_pages(path: str, text: bytes) -> Iterator[tuple[int, bytes, PageDetails]]:
    language = detect_source_language(path, text)
    if not language or not language.grammar:
        return
    watchdog.set_timeout(WATCHDOG_BASE_SECONDS + len(text) / WATCHDOG_BYTES_PER_SECOND)
    definitions = extract_definitions(text, language.grammar)
    names, containers, kinds, name_offsets, starts, ends = definitions
    if not names:
        return
    (lines, first_lines, last_lines), line_starts = _locate_lines(
        text, np.array([name_offsets, starts, ends - 1])
    )
    columns = _compute_columns(text, name_offsets, line_starts[0])
    for start in range(0, len(names), PAGE_ROW_COUNT):
        rows = slice(start, start + PAGE_ROW_COUNT)
        first_line = int(first_lines[start])
        is_enclosing = (last_lines[:start] >= first_line) & (lines[:start] < first_line)
        details = PageDetails(
            containers[rows],
            kinds[rows].tolist(),
            np.diff(lines[rows], prepend=0).tolist(),
            (lines[rows] - first_lines[rows]).tolist(),
            (last_lines[rows] - lines[rows]).tolist(),
            {encoding: values[rows].tolist() for encoding, values in columns.items()},
            [
                (b".".join(filter(None, (containers[row], names[row]))), int(last_lines[row]))
                for row in np.flatnonzero(is_enclosing)[-_MAX_ENCLOSING:].tolist()
            ],
        )
        yield first_line, join_names(names[rows]), details


def _locate_lines(text: bytes, offsets: Ints) -> tuple[Ints, Ints]:
    """Return the line of each offset, and the offset at which that line starts."""
    lines, line_starts = np.zeros_like(offsets), np.zeros_like(offsets)
    # Slices bound the memory, which is 8 bytes for each line.
    for start in range(0, len(text), _SLICE_BYTES):
        breaks = np.flatnonzero(mark_line_breaks(memoryview(text)[start : start + _SLICE_BYTES])) + start
        if len(breaks):
            counts = np.searchsorted(breaks, offsets)
            lines += counts
            line_starts = np.where(counts, breaks[counts - 1] + 1, line_starts)
    return lines, line_starts


def _compute_columns(text: bytes, offsets: Ints, line_starts: Ints) -> dict[str, Ints]:
    columns: dict[str, Ints] = {"utf-8": offsets - line_starts}
    if text.isascii():
        return columns
    data = np.frombuffer(text, np.uint8)

    def count_in_prefix(marked_offsets: Ints) -> Ints:
        counts: Ints = np.searchsorted(marked_offsets, offsets) - np.searchsorted(marked_offsets, line_starts)
        return counts

    if (continuation_counts := count_in_prefix(np.flatnonzero(data >> 6 == 2))).any():
        columns["utf-32"] = columns["utf-8"] - continuation_counts
        columns["utf-16"] = columns["utf-32"] + count_in_prefix(np.flatnonzero(data >= 0xF0))
    return columns
