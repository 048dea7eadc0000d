"""Extracts the definitions of one file: the tags of its queries, each with the scopes around it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lsp_server.protocol.limits import MAX_CONTAINER_BYTES, MAX_FILE_DEFINITIONS, MAX_NAME_BYTES
from lsp_server.symbols.c_family.annotations import strip_annotations
from lsp_server.symbols.c_family.outline import Outline, build_outline
from lsp_server.symbols.kinds import Kind
from lsp_server.symbols.languages import Grammar
from lsp_server.symbols.lexer import iter_transitions
from lsp_server.symbols.lexer_rules import get_approximate_lexer_rules
from lsp_server.symbols.repairs import repair_text
from lsp_server.symbols.syntax import SyntaxRanges
from lsp_server.symbols.trees.tags import Tag, find_tags
from lsp_server.system.arrays import Ints

_TYPE_KINDS = frozenset({Kind.CLASS, Kind.ENUM, Kind.INTERFACE, Kind.STRUCT, Kind.OBJECT, Kind.EXTENSION})
_CODE_KINDS = frozenset({Kind.FUNCTION, Kind.METHOD, Kind.CONSTRUCTOR, Kind.OPERATOR, Kind.LOCAL})
_VALUE_KINDS = frozenset({Kind.VARIABLE, Kind.CONSTANT})
_VALID_NAME = re.compile(rb"[^\r\n\0]{1,%d}" % MAX_NAME_BYTES)


class Definitions(NamedTuple):
    """Parallel columns, in order of name offset, with no offset twice."""

    names: list[bytes]
    """Unqualified, and exactly the text at the name's offset. None holds CR, LF or NUL."""
    containers: list[bytes]
    """The enclosing names joined by dots, outermost first. One that is too long loses its start."""
    kinds: Ints
    """LSP's `SymbolKind`, negated where the body is elsewhere: prototypes and forward declarations."""
    name_offsets: Ints
    starts: Ints
    ends: Ints
    """With `starts`, the byte range of the whole definition."""


@dataclass(slots=True)
class _Row:
    name: bytes
    container: bytes
    kind: int
    name_offset: int
    start: int
    end: int


class _Scope(NamedTuple):
    end: int
    qualified_name: bytes
    name: bytes
    kind: Kind
    level: int = 0
    row: _Row | None = None


def extract_definitions(text: bytes, grammar: Grammar) -> Definitions:
    """`text` is UTF-8 whose lines end in LF or CRLF. Invalid bytes and broken code are accepted."""
    if not grammar.is_preprocessed:
        repaired = repair_text(text, grammar)
        rows_by_offset = {
            row.name_offset: row
            for code in reversed(repaired.variants)
            for row in _parse_rows(code, grammar, text, repaired.map_to_source)
        }
        return _build_columns([rows_by_offset[offset] for offset in sorted(rows_by_offset)])
    outline = build_outline(text)
    rows = _parse_rows(strip_annotations(outline.code), grammar, text, outline.map_to_source)
    return _merge_macros(_build_columns(rows), outline)


def _parse_rows(
    code: bytes, grammar: Grammar, text: bytes, map_to_source: Callable[[int], int]
) -> list[_Row]:
    """Parse `code`, which was derived from `text`, and return rows with offsets in `text`."""
    rules = get_approximate_lexer_rules(grammar.name)
    syntax = SyntaxRanges(iter_transitions(code, rules) if rules else ())

    def is_code(offset: int) -> bool:
        """Whether the token at `offset` starts outside a string and is no part of a comment."""
        return syntax.get_class(max(offset - 1, 0)) != "string" and syntax.get_class(offset) != "comment"

    tags = find_tags(code, grammar, is_code)
    rows = _resolve_scopes(tags, code)[:MAX_FILE_DEFINITIONS]
    for row in rows:
        row.name_offset, row.start = map_to_source(row.name_offset), map_to_source(row.start)
        row.end = min(max(map_to_source(row.end - 1) + 1, row.name_offset + len(row.name)), len(text))
    # A name of several tokens, such as `operator /* in place */ +=`, differs between `code` and `text`.
    return [row for row in rows if text.startswith(row.name, row.name_offset)]


def _resolve_scopes(tags: list[Tag], code: bytes) -> list[_Row]:
    """Give each tag its container, and omit local variables."""
    rows = []
    scopes = [_Scope(len(code) + 1, b"", b"", Kind.MODULE)]
    for name_start, name_end, start, end, owner, kind, is_declaration, level, is_scope in tags:
        while name_start >= scopes[-1].end or 0 < level <= scopes[-1].level:
            closed = scopes.pop()
            if closed.level and closed.row:
                closed.row.end = min(closed.row.end, start)
        # A value contains the functions written in it, but not the next name of `a, b = pair`.
        # Nor does one declarator of `int open(), close();` contain the next.
        previous = scopes[-1].row
        if previous and (
            (previous.start, previous.end) == (start, end) or {kind, scopes[-1].kind} <= _VALUE_KINDS
        ):
            scopes.pop()
        scope = scopes[-1]
        if kind is Kind.LOCAL:
            scopes.append(_Scope(end, scope.qualified_name, b"", kind))
            continue
        is_local = scope.kind in _CODE_KINDS and kind in _VALUE_KINDS
        if is_local or not _VALID_NAME.fullmatch(code, name_start, name_end):
            continue
        name = code[name_start:name_end]
        container = _join_names(scope.qualified_name, owner) if owner else scope.qualified_name
        end = scope.end if level else end
        row = None
        if kind is not Kind.EXTENSION:
            number = _refine_kind(kind, scope, name, owner).value
            row = _Row(name, container, -number if is_declaration else number, name_start, start, end)
            rows.append(row)
        if is_scope and kind is not Kind.ENUMERATOR:
            scopes.append(_Scope(end, _join_names(container, name), name, kind, level, row))
    return rows


def _refine_kind(kind: Kind, scope: _Scope, name: bytes, owner: bytes) -> Kind:
    """Most grammars have one node for a function and a method, and one for a variable and a property."""
    if kind is Kind.FUNCTION and (owner or scope.kind in _TYPE_KINDS):
        type_name = owner.rpartition(b".")[2] or scope.name
        return Kind.CONSTRUCTOR if name == type_name else Kind.METHOD
    if kind is Kind.VARIABLE:
        if name.isupper() and len(name) > 1:
            return Kind.CONSTANT
        if scope.kind in _TYPE_KINDS:
            return Kind.PROPERTY
    return kind


def _join_names(outer: bytes, inner: bytes) -> bytes:
    qualified_name = outer + b"." + inner if outer else inner
    if len(qualified_name) > MAX_CONTAINER_BYTES:
        return qualified_name[-MAX_CONTAINER_BYTES:].partition(b".")[2]
    return qualified_name


def _build_columns(rows: list[_Row]) -> Definitions:
    numbers = np.array([(row.kind, row.name_offset, row.start, row.end) for row in rows], np.int32)
    return Definitions([row.name for row in rows], [row.container for row in rows], *numbers.reshape(-1, 4).T)


def _merge_macros(parsed: Definitions, outline: Outline) -> Definitions:
    if not (count := len(outline.macro_names)):
        return parsed
    order = np.argsort(np.append(parsed.name_offsets, outline.macro_offsets), kind="stable")
    names, containers = parsed.names + outline.macro_names, parsed.containers + [b""] * count
    indices = order.tolist()
    return Definitions(
        list(map(names.__getitem__, indices)),
        list(map(containers.__getitem__, indices)),
        np.append(parsed.kinds, np.full(count, Kind.MACRO.value, np.int32))[order],
        np.append(parsed.name_offsets, outline.macro_offsets)[order],
        np.append(parsed.starts, outline.macro_offsets)[order],
        np.append(parsed.ends, outline.macro_ends)[order],
    )
