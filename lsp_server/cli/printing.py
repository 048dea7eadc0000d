"""Formats hits as lines of output."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

import click
import msgspec

from lsp_server.cli.context import CommandContext
from lsp_server.cli.terminal import encode_escaped_lines, escape_control_characters
from lsp_server.protocol.hits import Hit, HitBatch
from lsp_server.protocol.text import count_columns

type Ranges = Sequence[tuple[int, int]]

ELLIPSIS = "…"


class Layout(NamedTuple):
    with_path: bool = True
    with_line_number: bool = True
    with_column: bool = False
    # The path is printed once, above a file's lines.
    heading: bool = False
    # A NUL follows the path.
    null: bool = False
    only_matching: bool = False
    # A line is printed once for each of its matches.
    per_match: bool = False
    with_context: bool = False
    # A hit's container and ranking factors follow its text.
    with_annotations: bool = False
    # A longer line is cut to this many characters. 0 means no limit.
    max_columns: int = 0
    color: bool = False


class _PlainHit(msgspec.Struct, gc=False):
    """Decoding a hit's ranges costs more than printing it."""

    file: str
    uri: str
    line: int
    text: str


_PLAIN_DECODER = msgspec.json.Decoder(list[_PlainHit])


def style_path(path: str, color: bool) -> str:
    return click.style(path, fg="magenta") if color else path


def style_matches(text: str, ranges: Iterable[Sequence[int]], color: bool) -> str:
    """`text` escaped, and with `color` its `ranges` highlighted."""
    if not color:
        return escape_control_characters(text)
    edges = [0, *(edge for span in ranges for edge in span), len(text)]
    parts = [escape_control_characters(text[start:end]) for start, end in pairwise(edges)]
    return "".join(
        click.style(part, fg="red", bold=True) if index % 2 and part else part
        for index, part in enumerate(parts)
    )


def truncate_line(text: str, ranges: Ranges, width: int) -> tuple[str, Ranges]:
    """`width` characters of `text` around its first match, with an ellipsis at each cut, and their ranges."""
    if not width or len(text) <= width:
        return text, ranges
    match_start, match_end = ranges[0] if ranges else (0, 0)
    lead = min(max(width - (match_end - match_start), 0) // 2, width // 5)
    start = min(max(match_start - lead, 0), len(text) - width)
    end = start + width
    prefix, suffix = ELLIPSIS * (start > 0), ELLIPSIS * (end < len(text))
    shift = len(prefix) - start
    visible = [(first + shift, min(last, end) + shift) for first, last in ranges if first < end]
    return prefix + text[start:end] + suffix, visible


class HitPrinter:
    """Prints `path:lineno: content`, with context lines as `path-lineno- content`, or as `layout` says."""

    def __init__(self, context: CommandContext, layout: Layout) -> None:
        self._context, self._layout = context, layout
        has_prefix = layout.with_line_number or (layout.with_path and not layout.heading)
        self._gap = " " if has_prefix and not (layout.only_matching or layout.with_column) else ""
        # The file of the last hit, and its path as printed.
        self._uri: str | None = None
        self._path = ""
        self._last_line = 0
        self._last_continues = False
        # The lines after the last hit, held back because the next hit may be among them.
        self._pending_context: list[str] = []

    def print_batch(self, batch: HitBatch) -> None:
        if self._layout == Layout():
            self._print_plain_batch(batch)
        else:
            self.print_hits(batch.decode_hits())

    def print_hits(self, hits: list[Hit]) -> None:
        self._context.terminal.write_lines(line for hit in hits for line in self._format_hit(hit))

    def finish_output(self) -> None:
        self._context.terminal.write_lines(self._format_pending_context(len(self._pending_context)))

    def _print_plain_batch(self, batch: HitBatch) -> None:
        """The default layout for a pipe, with the least work for each hit."""
        context = self._context
        lines: list[str] = []
        for uri, group in groupby(_PLAIN_DECODER.decode(b"[%b]" % batch.hits_json), attrgetter("uri")):
            hits = list(group)
            path = context.format_path(context.rebase_file(hits[0].file, uri))
            lines += [f"{path}:{hit.line}: {hit.text}\n" for hit in hits]
        context.terminal.write_bytes(encode_escaped_lines("".join(lines)))

    def _format_hit(self, hit: Hit) -> Iterator[str]:
        layout = self._layout
        is_same_file = hit.uri == self._uri
        # In relevance order, a hit can precede the last one.
        follows = is_same_file and self._last_line < hit.line
        starts_inside_match = follows and self._last_continues and hit.line == self._last_line + 1
        yield from self._format_pending_context(
            hit.line - self._last_line - 1 if follows else len(self._pending_context)
        )
        before = hit.before or []
        first_line = hit.line - len(before)
        last_printed = self._last_line if follows else 0
        if self._uri is not None:
            if layout.heading and not is_same_file:
                yield ""
            elif layout.with_context and (not follows or first_line > last_printed + 1):
                yield "--"
        heading = ""
        if not is_same_file:
            self._uri = hit.uri
            path = self._context.format_path(self._context.rebase_file(hit.file, hit.uri))
            self._path = style_path(path, layout.color)
            if layout.heading and layout.with_path:
                heading = self._path + ("\0" if layout.null else "\n")
        context_lines = [
            self._format_context_line(number, text)
            for number, text in enumerate(before, first_line)
            if number > last_printed
        ]
        for lines in (context_lines, self._format_matches(hit, starts_inside_match)):
            for line in lines:
                yield heading + line
                heading = ""
        self._last_line, self._last_continues = hit.line, hit.continues
        self._pending_context = hit.after or []

    def _format_pending_context(self, line_count: int) -> list[str]:
        texts, self._pending_context = self._pending_context[:line_count], []
        lines = [self._format_context_line(*pair) for pair in enumerate(texts, self._last_line + 1)]
        self._last_line += len(texts)
        return lines

    def _format_context_line(self, number: int, text: str) -> str:
        return self._format_prefix(number, "-") + self._format_text(text, [])

    def _format_matches(self, hit: Hit, starts_inside_match: bool) -> Iterator[str]:
        layout = self._layout
        annotations = self._format_annotations(hit) if layout.with_annotations else ""
        if not (hit.ranges and (layout.only_matching or layout.per_match)):
            column = count_columns(hit.text[: hit.ranges[0][0]], "utf-8") + 1 if hit.ranges else None
            yield (
                self._format_prefix(hit.line, ":", column)
                + self._format_text(hit.text, hit.ranges)
                + annotations
            )
            return
        previous_start, column = 0, 1
        for start, end in hit.ranges[starts_inside_match and layout.per_match :]:
            column += count_columns(hit.text[previous_start:start], "utf-8")
            previous_start = start
            if layout.only_matching:
                text = self._format_text(hit.text[start:end], [(0, end - start)])
            else:
                text = self._format_text(hit.text, [(start, end)])
            yield self._format_prefix(hit.line, ":", column) + text + annotations

    def _format_prefix(self, number: int, separator: str, column: int | None = None) -> str:
        layout = self._layout
        prefix = ""
        if layout.with_path and not layout.heading:
            prefix = self._path + ("\0" if layout.null else separator)
        if layout.with_line_number:
            prefix += f"{click.style(number, fg='green') if layout.color else number}{separator}"
        # Vim's format needs a column even in a line that has no match.
        if layout.with_column and (column or (layout.per_match and separator == ":")):
            prefix += f"{column or 1}:"
        return prefix + self._gap

    def _format_text(self, text: str, ranges: Ranges) -> str:
        return style_matches(*truncate_line(text, ranges, self._layout.max_columns), self._layout.color)

    def _format_annotations(self, hit: Hit) -> str:
        notes = [hit.kind, hit.container and f"in {hit.container}"]
        notes += [f"{name}={value}" for name, value in (hit.factors or {}).items()]
        if not (text := escape_control_characters(" ".join(filter(None, notes)))):
            return ""
        return "  " + (click.style(f"[{text}]", dim=True) if self._layout.color else f"[{text}]")
