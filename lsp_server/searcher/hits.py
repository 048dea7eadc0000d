"""The sinks that make hits: as objects for ranking, or as JSON for the client."""

from collections.abc import Iterator

from msgspec import Struct
lazy import numpy as np

from lsp_server.patterns.template import Template
from lsp_server.protocol.errors import ResultTooLargeError
from lsp_server.protocol.hits import Hit, HitBatch
from lsp_server.protocol.limits import MAX_CONTEXT_BYTES, MAX_LINE_WINDOW
from lsp_server.protocol.text import PositionEncoding, count_columns, replace_surrogates
from lsp_server.protocol.uris import build_uris
from lsp_server.searcher.job import MatchedLine, Sink, SourceFile, Task, group_by_file
lazy from lsp_server.system.arrays import mark_line_breaks

# How much of a long line shows before its first match.
WINDOW_LEAD = 200
# The memory of a string object, beyond its characters.
CONTEXT_LINE_OVERHEAD_BYTES = 50


class HitFormat(Struct, frozen=True):
    before_context: int = 0
    after_context: int = 0
    # A hit's context stops at the neighbouring hits, and at the lines that they already carry.
    merge_context: bool = False
    full_lines: bool = False
    template: Template | None = None

    @property
    def has_context(self) -> bool:
        return bool(self.before_context or self.after_context)


class FileHits(Struct, gc=False):
    # Unlike a hit's `file`, it keeps the bytes of a name that is not UTF-8.
    path: str
    hits: list[Hit]


class _FormattingSink[Output](Sink[Output], frozen=True):
    format: HitFormat = HitFormat()

    @property
    def needs_whole_file(self) -> bool:
        return self.format.has_context

    @property
    def needs_all_matches(self) -> bool:
        return self.format.full_lines


class HitListSink(_FormattingSink[list[FileHits]], frozen=True):
    def convert(self, lines: list[MatchedLine], task: Task) -> list[FileHits]:
        hits = _build_hits(lines, task, self.format)
        return [FileHits(file.path, group) for file, group in _group_hits(lines, hits)]


class JsonSink(_FormattingSink[HitBatch], frozen=True):
    with_matches: bool = False

    def convert(self, lines: list[MatchedLine], task: Task) -> HitBatch:
        return HitBatch.encode(_build_hits(lines, task, self.format), self.with_matches)


def build_labels(paths: list[str], task: Task) -> tuple[list[str], list[str]]:
    """The `file` of each path, and the `uri` of each."""
    uris = build_uris(task.root_uri, paths)
    if task.document_uris:
        uris = list(map(task.document_uris.get, paths, uris, strict=True))
    return paths if "".join(paths).isascii() else list(map(replace_surrogates, paths)), uris


def _build_hits(lines: list[MatchedLine], task: Task, hit_format: HitFormat) -> list[Hit]:
    root, encoding = task.root_name, task.position_encoding
    names, uris = build_labels([line.file.path for line in lines], task)
    hits = [
        Hit(name, uri, line.number, line.text, line.spans, root)
        for name, uri, line in zip(names, uris, lines, strict=True)
    ]
    # Most lines need no window, no conversion of columns and no merging of ranges.
    max_length = -1 if task.query.multiline or hit_format.template else MAX_LINE_WINDOW
    for index, hit in enumerate(hits):
        text = hit.text
        if (
            len(hit.ranges) != 1
            or len(text) > max_length
            or not (text.isascii() or count_columns(text, encoding) == len(text))
        ):
            complete_hit(hit, lines[index], hit_format, encoding)
    if hit_format.has_context:
        remaining_bytes = MAX_CONTEXT_BYTES
        for file, group in _group_hits(lines, hits):
            assert file.whole
            remaining_bytes = _add_context(group, file.whole.text, hit_format, remaining_bytes)
    return hits


def _group_hits(lines: list[MatchedLine], hits: list[Hit]) -> Iterator[tuple[SourceFile, list[Hit]]]:
    start = 0
    for file, group in group_by_file(lines).items():
        yield file, hits[start : (start := start + len(group))]


def complete_hit(hit: Hit, line: MatchedLine, hit_format: HitFormat, encoding: PositionEncoding) -> None:
    """Set the window, the ranges and the replacements."""
    text, template = line.text, hit_format.template
    spans = [(max(start, 0), min(end, len(text))) for start, end in line.spans]
    if template is None:
        spans = _merge_spans(spans)
    start, column = 0, line.column
    if len(text) > MAX_LINE_WINDOW and not hit_format.full_lines:
        first, last = spans[0] if spans else (0, 0)
        start = min(
            max(first - WINDOW_LEAD, min(last - MAX_LINE_WINDOW, first), 0), len(text) - MAX_LINE_WINDOW
        )
        end = start + MAX_LINE_WINDOW
        hit.text = text[start:end]
        hit.text_start = column = column + count_columns(text[:start], encoding)
        spans = [(first, min(last, end))] * bool(spans) + [span for span in spans[1:] if span[1] <= end]
    hit.ranges = ranges = []
    for span_start, span_end in spans:
        first = column + count_columns(text[start:span_start], encoding)
        start, column = span_end, first + count_columns(text[span_start:span_end], encoding)
        ranges.append((first, column))
    if template:
        # A match that spans lines has its replacement on its first line.
        hit.replacements = [
            template.expand(line.get_match(index)) if line.spans[index][0] >= 0 else ""
            for index in range(len(spans))
        ]
    hit.continues = line.continues


def _merge_spans(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Join the spans that overlap. An empty one is kept only in a line that has no other."""
    merged: list[tuple[int, int]] = []
    for start, end in spans:
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        elif start < end:
            merged.append((start, end))
    return merged or spans[:1]


def _add_context(hits: list[Hit], text: bytes, hit_format: HitFormat, remaining_bytes: int) -> int:
    """Returns what remains of the limit. Raises ResultTooLargeError."""
    # Line N, from 1, lies between `edges[N - 1]` and `edges[N]`.
    breaks = np.flatnonzero(mark_line_breaks(text))
    edges = np.concatenate(
        ([-1], breaks, [len(text)] * (not text.endswith(b"\n"))), dtype=np.int64, casting="unsafe"
    ).data
    line_count = len(edges) - 1

    def read_lines(first: int, last: int) -> list[str]:
        nonlocal remaining_bytes
        if first > last:
            return []
        start, end = edges[first - 1] + 1, edges[last]
        if hit_format.full_lines or end - start <= MAX_LINE_WINDOW:
            lines = text[start:end].decode(errors="replace").split("\n")
        else:
            lines = [
                text[
                    edges[number - 1] + 1 : min(edges[number], edges[number - 1] + 1 + 4 * MAX_LINE_WINDOW)
                ].decode(errors="replace")[:MAX_LINE_WINDOW]
                for number in range(first, last + 1)
            ]
        if not hit_format.merge_context:
            remaining_bytes -= sum(map(len, lines)) + CONTEXT_LINE_OVERHEAD_BYTES * len(lines)
            if remaining_bytes < 0:
                raise ResultTooLargeError
        return lines

    last_shown = 0
    for hit, following in zip(hits, [*hits[1:], None], strict=True):
        first, last = (
            hit.line - hit_format.before_context,
            min(hit.line + hit_format.after_context, line_count),
        )
        if hit_format.merge_context and following:
            last = min(last, following.line - 1)
        hit.before = read_lines(max(first, last_shown + 1), hit.line - 1)
        hit.after = read_lines(hit.line + 1, last)
        last_shown = last if hit_format.merge_context else 0
    return remaining_bytes
