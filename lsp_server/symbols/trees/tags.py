"""Parses text and runs a language's queries over it.

Each pattern of a query file has one capture named after a `Kind`, in lower case, on the whole
definition. `@function.declaration` marks one whose body is elsewhere. Beside it go:

`@name`
    The name.
`@path`
    In place of `@name`, a name that may be qualified: `A::b` is `b`, owned by `A`.
`@bindings`
    In place of `@name`, a destructuring pattern: each name that it binds is a definition.
`@owner`
    What it belongs to, where nesting does not show that: the receiver of a Go method.
`(#set! pick "regex")`
    The name is only the first group of this, matched at the capture's start.
`(#set! level N)`
    Its scope outlasts its node, until the next definition with the same or a lower level: a heading.

Where several patterns tag one name, the first in the file wins.
"""

import contextlib
import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files
from itertools import compress
from operator import itemgetter
from typing import NamedTuple

from tree_sitter import Node, Query, QueryCursor

from lsp_server.protocol.limits import MAX_FILE_DEFINITIONS
from lsp_server.symbols.kinds import Kind
from lsp_server.symbols.languages import Grammar
from lsp_server.symbols.trees.error_recovery import iter_recovered_trees
from lsp_server.symbols.trees.parser import Span, TextParser, load_language
from lsp_server.symbols.trees.windows import iter_windows

# Deeper nodes are data or long chains of operators, and a query's cost for each node grows with its depth.
_MAX_DEPTH = 100
_MAX_EMBEDDING_DEPTH = 3
_QUALIFIER = re.compile(rb"(?:(?!operator\s).)*(?:::|[.:\\])\s*+", re.DOTALL)
_PLAIN_OWNER = re.compile(rb"[\w$\x80-\xff\s.:\\]*+")
# These JavaScript words are no part of a name: `A.prototype.b` is a method of `A`.
_OWNER_PART = re.compile(rb"(?:prototype|this|(?:module\.)?exports)\b|([\w$\x80-\xff]+)")
_BINDING_NODE_TYPES = frozenset(
    {"identifier", "simple_identifier", "shorthand_property_identifier_pattern", "constant", "name"}
)
_DESTRUCTURING_NODE_TYPE = re.compile("pattern|assignment|list_literal|variable_(?:declaration|name)")


class Tag(NamedTuple):
    """One match of a pattern. One of kind `LOCAL` has an empty name at the start of its node."""

    name_start: int
    name_end: int
    start: int
    end: int
    owner: bytes
    kind: Kind
    is_declaration: bool
    level: int = 0
    is_scope: bool = True


class _Pattern(NamedTuple):
    capture: str
    kind: Kind
    is_declaration: bool
    name_capture: str
    pick: re.Pattern[bytes] | None
    level: int


def find_tags(text: bytes, grammar: Grammar, is_code: Callable[[int], bool]) -> list[Tag]:
    """Find what the queries of `grammar` capture, in order of offset, within the time and count limits."""
    parser = TextParser(text)
    tags: dict[int, Tag] = {}
    with contextlib.suppress(TimeoutError):
        for spans in iter_windows(text, is_code):
            _collect_window_tags(parser, grammar, spans, tags)
            if len(tags) > MAX_FILE_DEFINITIONS:
                break
    return sorted(tags.values())


def _collect_window_tags(
    parser: TextParser, grammar: Grammar, spans: list[Span], tags: dict[int, Tag]
) -> None:
    def add_tags(tree: Node, *, extends: bool) -> None:
        for tag in _iter_tags(tree, parser, grammar, _MAX_EMBEDDING_DEPTH):
            key = tag.name_start * 2 + (tag.kind is Kind.LOCAL)
            known = tags.setdefault(key, tag)
            # An earlier tree may have held only a part of this definition.
            if extends and tag.end > known.end:
                tags[key] = known._replace(end=tag.end)

    is_whole_text = spans == [(0, len(parser.text))]
    root, grammar = parser.parse_best(grammar, spans)
    add_tags(root, extends=not is_whole_text)
    # A C outline has no reliable indentation.
    if root.has_error and is_whole_text and not grammar.is_preprocessed:
        for tree in iter_recovered_trees(parser, grammar, root):
            add_tags(tree, extends=True)


def _iter_tags(root: Node, parser: TextParser, grammar: Grammar, embedding_depth: int) -> Iterator[Tag]:
    """Yield the tags of one tree, those of earlier patterns first."""
    query, patterns = _load_query(grammar)
    cursor = QueryCursor(query)
    cursor.set_max_start_depth(_MAX_DEPTH)
    for index, captures in sorted(cursor.matches(root), key=itemgetter(0)):
        pattern = patterns[index]
        start, end = captures[pattern.capture][0].byte_range
        if pattern.kind is Kind.LOCAL:
            yield Tag(start, start, start, end, b"", Kind.LOCAL, False)
        elif pattern.kind is Kind.EMBEDDED:
            if embedding_depth and end - start > 2:
                tree = parser.parse(grammar, [(start + 1, end - 1)])
                yield from _iter_tags(tree, parser, grammar, embedding_depth - 1)
        elif "bindings" in captures:
            for name in _iter_bindings(captures["bindings"][0]):
                yield Tag(
                    *name.byte_range, start, end, b"", pattern.kind, pattern.is_declaration, is_scope=False
                )
        elif tag := _create_named_tag(pattern, captures, parser.text, (start, end)):
            yield tag


def _iter_bindings(pattern: Node) -> Iterator[Node]:
    pending = [pattern]
    while pending:
        node = pending.pop()
        if node.type in _BINDING_NODE_TYPES:
            yield node
        elif _DESTRUCTURING_NODE_TYPE.search(node.type):
            # The other fields are a property to read and a default value.
            fields = map(node.field_name_for_named_child, range(node.named_child_count))
            pending += compress(node.named_children, (field not in ("key", "right") for field in fields))


def _create_named_tag(
    pattern: _Pattern, captures: dict[str, list[Node]], text: bytes, span: Span
) -> Tag | None:
    name_start, name_end = captures[pattern.name_capture][0].byte_range
    owner = b""
    if "owner" in captures:
        owner = _normalize_owner(text[slice(*captures["owner"][0].byte_range)])
    elif pattern.name_capture == "path" and (qualifier := _QUALIFIER.match(text, name_start, name_end)):
        owner, name_start = _normalize_owner(qualifier[0]), qualifier.end()
    if pattern.pick:
        if not (picked := pattern.pick.match(text, name_start, name_end)):
            return None
        name_start, name_end = picked.span(1)
    start, end = min(span[0], name_start), max(span[1], name_end)
    return Tag(name_start, name_end, start, end, owner, pattern.kind, pattern.is_declaration, pattern.level)


def _normalize_owner(owner: bytes) -> bytes:
    """Convert `A::B::` to `A.B`. A computed owner, such as `tables[key]`, has no name."""
    return b".".join(filter(None, _OWNER_PART.findall(owner))) if _PLAIN_OWNER.fullmatch(owner) else b""


@cache
def _load_query(grammar: Grammar) -> tuple[Query, list[_Pattern]]:
    directory = files("lsp_server.symbols") / "queries"
    source = b"".join((directory / f"{name}.scm").read_bytes() for name in grammar.queries)
    query = Query(load_language(grammar), source.decode())
    return query, [_read_pattern(query, index, source) for index in range(query.pattern_count)]


def _read_pattern(query: Query, index: int, source: bytes) -> _Pattern:
    text = source[query.start_byte_for_pattern(index) : query.end_byte_for_pattern(index)].decode()
    captures = re.findall(r"@([\w.]+)", text)
    (capture,) = {name for name in captures if name.partition(".")[0].upper() in Kind.__members__}
    kind, _, flag = capture.partition(".")
    settings = query.pattern_settings(index)
    pick = settings.get("pick")
    return _Pattern(
        capture,
        Kind[kind.upper()],
        flag == "declaration",
        "path" if "path" in captures else "name",
        re.compile(pick.encode()) if pick else None,
        int(settings.get("level") or 0),
    )
