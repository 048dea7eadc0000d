"""Formats splices as a unified diff that `git apply` accepts, in time linear in the file."""

import os
import re
from collections.abc import Iterator

from lsp_server.rewrite.splices import Splice

CONTEXT_LINES = 3

_NEEDS_QUOTING = re.compile(rb'[\0-\x1f\x7f"\\]')


def format_diff(path: str, content: bytes, splices: list[Splice[bytes]]) -> bytes:
    """Empty if nothing changes. As for git, only a line feed ends a line.

    There is no `diff --git` line, with which git would resolve `path` from the top of the repository instead
    of the working directory.
    """
    pieces: list[bytes] = []
    old_line = 1
    offset = line_shift = 0
    for changes in _group_into_hunks(content, _expand_to_lines(content, splices)):
        start = _find_context_start(content, changes[0][0])
        old_line += content.count(b"\n", offset, start)
        offset = position = start
        body: list[bytes] = []
        for change_start, change_end, new_lines in changes:
            body += _mark_lines(b" ", content[position:change_start])
            body += _mark_lines(b"-", content[change_start:change_end])
            body += _mark_lines(b"+", new_lines)
            position = change_end
        body += _mark_lines(b" ", content[position : _find_context_end(content, position)])
        markers = bytes(line[0] for line in body)
        old_count, new_count = len(body) - markers.count(b"+"), len(body) - markers.count(b"-")
        # An empty range is named by the line before it.
        old_range = old_line - (not old_count), old_count
        new_range = old_line + line_shift - (not new_count), new_count
        pieces += b"@@ -%d,%d +%d,%d @@\n" % (*old_range, *new_range), b"".join(body)
        line_shift += new_count - old_count
    if not pieces:
        return b""
    return b"".join([b"--- %b\n+++ %b\n" % (_quote_path(f"a/{path}"), _quote_path(f"b/{path}")), *pieces])


def _expand_to_lines(content: bytes, splices: list[Splice[bytes]]) -> Iterator[Splice[bytes]]:
    """Equivalent splices that replace whole lines with whole lines. Adjacent lines form one splice."""
    index = 0
    pending: list[bytes] = []
    pending_start = pending_end = 0
    while index < len(splices):
        line_start = position = content.rfind(b"\n", 0, splices[index][0]) + 1
        line_end = -1
        pieces: list[bytes] = []
        # A line ends only at a line feed that no splice replaces.
        while index < len(splices) and (line_end < 0 or splices[index][0] <= line_end):
            start, end, replacement = splices[index]
            pieces += content[position:start], replacement
            position = end
            if end > line_end:
                line_end = found if (found := content.find(b"\n", end)) >= 0 else len(content)
            index += 1
        line_end = min(line_end + 1, len(content))
        new_lines = b"".join([*pieces, content[position:line_end]])
        if new_lines == content[line_start:line_end]:
            continue
        if pending and line_start > pending_end:
            yield pending_start, pending_end, b"".join(pending)
            pending = []
        if not pending:
            pending_start = line_start
        pending.append(new_lines)
        pending_end = line_end
    if pending:
        yield pending_start, pending_end, b"".join(pending)


def _group_into_hunks(content: bytes, changes: Iterator[Splice[bytes]]) -> Iterator[list[Splice[bytes]]]:
    hunk: list[Splice[bytes]] = []
    for change in changes:
        if hunk and content.count(b"\n", hunk[-1][1], change[0]) > 2 * CONTEXT_LINES:
            yield hunk
            hunk = []
        hunk.append(change)
    if hunk:
        yield hunk


def _find_context_start(content: bytes, offset: int) -> int:
    for _ in range(CONTEXT_LINES):
        offset = content.rfind(b"\n", 0, max(offset - 1, 0)) + 1
    return offset


def _find_context_end(content: bytes, offset: int) -> int:
    for _ in range(CONTEXT_LINES):
        offset = content.find(b"\n", offset) + 1 or len(content)
    return offset


def _mark_lines(marker: bytes, text: bytes) -> list[bytes]:
    *lines, unterminated = text.split(b"\n")
    marked = [b"%b%b\n" % (marker, line) for line in lines]
    if unterminated:
        marked.append(b"%b%b\n\\ No newline at end of file\n" % (marker, unterminated))
    return marked


def _quote_path(path: str) -> bytes:
    name = os.fsencode(path)
    if _NEEDS_QUOTING.search(name):
        return b'"%b"' % _NEEDS_QUOTING.sub(lambda match: b"\\%03o" % match[0][0], name)
    # Without the tab, what follows a space could be read as a timestamp.
    return name + b"\t" if b" " in name else name
