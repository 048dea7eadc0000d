"""A file's outline, and the definitions of the identifier at a position."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import regex

from lsp_server.definitions.file_pages import list_file_symbols
from lsp_server.definitions.limits import PICKER_LIMITS
from lsp_server.definitions.lookup import find_definitions
from lsp_server.definitions.source import SourceReader, convert_symbol
from lsp_server.definitions.symbol import Symbol
from lsp_server.execution.context import SearchContext
from lsp_server.patterns.characters import WORD_CHARACTER
from lsp_server.protocol.params import SearchParams
from lsp_server.protocol.symbols import Definition
from lsp_server.protocol.text import PositionEncoding, count_columns
from lsp_server.protocol.uris import convert_uri_to_path, make_relative
from lsp_server.scope.priority import build_priority
from lsp_server.scope.request import build_scope
from lsp_server.scope.snapshot import Snapshot
from lsp_server.symbols.languages import Language, detect_source_language, list_related_languages
from lsp_server.symbols.matching import Fit, NameQuery

_EXACT_LIMITS = PICKER_LIMITS._replace(loosest=Fit.EXACT)
_IDENTIFIER = regex.compile(f"{WORD_CHARACTER}+")
_IDENTIFIERS_BY_GRAMMAR = {
    **dict.fromkeys(("javascript", "typescript"), regex.compile(f"#?[{WORD_CHARACTER}$]+")),
    "ruby": regex.compile(f"{WORD_CHARACTER}+(?:[?!](?!=))?"),
    "shell": regex.compile(f"{WORD_CHARACTER}+(?:-{WORD_CHARACTER}+)*"),
}
# At the end of the text before an identifier: group 1 is the qualifier, which is empty in `f().name`.
_QUALIFIER = re.compile(r"(\w*)(?:\??\.|::?|->|\\)\Z")
_MAX_QUALIFIER_LENGTH = 100


class SourceFile(NamedTuple):
    snapshot: Snapshot
    path: str
    uri: str
    lines: list[str]
    language: Language | None


class Identifier(NamedTuple):
    name: str
    qualifier: str | None
    """None if the name is not qualified."""
    language_names: tuple[str, ...]
    """The languages in which its definitions and references can be."""


def open_source_file(uri: str, snapshots: Iterable[Snapshot], context: SearchContext) -> SourceFile | None:
    """Return None if `uri` is no file that this client may search."""
    absolute_path = convert_uri_to_path(uri)
    for snapshot in snapshots:
        path = make_relative(absolute_path, snapshot.root) if absolute_path and snapshot.root else None
        if not path or (file_id := snapshot.listing.find_id(path)) is None:
            continue
        scope = build_scope(snapshot, SearchParams(), {})
        if len(scope.apply_filters(scope.select_reachable(np.array([file_id])))):
            lines = SourceReader(snapshot, context.position_encoding).read_lines(path)
            first_line = "".join(lines[:1]).encode(errors="replace")
            return SourceFile(snapshot, path, uri, lines, detect_source_language(path, first_line))
    return None


def build_outline(file: SourceFile, context: SearchContext) -> list[Definition]:
    """List the definitions of `file` in order of position, with their signatures."""
    reader = SourceReader(file.snapshot, context.position_encoding)
    return list(map(reader.describe_symbol, list_file_symbols(file.snapshot, file.path, context)))


def find_identifier(
    file: SourceFile, line: int, column: int, encoding: PositionEncoding
) -> Identifier | None:
    """Find the identifier that contains the position, or ends at it."""
    if line >= len(file.lines) or not file.language or not file.language.grammar:
        return None
    text = file.lines[line]
    end = end_column = 0
    for match in _IDENTIFIERS_BY_GRAMMAR.get(file.language.grammar.name, _IDENTIFIER).finditer(text):
        start_column = end_column + count_columns(text[end : match.start()], encoding)
        end, end_column = match.end(), start_column + count_columns(match[0], encoding)
        if start_column <= column <= end_column:
            qualifier = _QUALIFIER.search(text, max(match.start() - _MAX_QUALIFIER_LENGTH, 0), match.start())
            return Identifier(match[0], qualifier and qualifier[1], list_related_languages(file.language))
    return None


def find_identifier_definitions(
    identifier: Identifier, file: SourceFile, snapshots: Iterable[Snapshot], context: SearchContext
) -> list[Definition]:
    """Find all definitions and declarations with the name of `identifier`, the likeliest first."""
    matches: list[tuple[Symbol, Snapshot]] = []
    for snapshot in snapshots:
        scope = build_scope(snapshot, SearchParams(), {"lang:": list(identifier.language_names)})
        priority = build_priority(snapshot, file.uri)
        symbols = find_definitions(NameQuery(identifier.name), _EXACT_LIMITS, scope, priority, context)
        # A script without a suffix passes no language filter.
        if snapshot.root == file.snapshot.root and all(symbol.path != file.path for symbol in symbols):
            symbols += list_file_symbols(snapshot, file.path, context)
        matches += [(symbol, snapshot) for symbol in symbols if symbol.name == identifier.name]
    matches.sort(key=lambda match: match[0])
    return [convert_symbol(symbol, snapshot, context.position_encoding) for symbol, snapshot in matches]


def select_likely_definitions(
    identifier: Identifier, file: SourceFile, definitions: list[Definition]
) -> list[Definition]:
    """Narrow `definitions` by what the syntax around `identifier` tells without type information."""
    query = NameQuery(identifier.name, identifier.qualifier or "")

    def compute_penalty(definition: Definition) -> tuple[int, ...]:
        if query.container:
            fit = query.fit_container(definition.container, definition.file)
            return (fit is None, fit or 0, definition.is_declaration)
        is_local = identifier.qualifier != "" and definition.file == file.path
        return (definition.is_declaration, not is_local)

    best = min(map(compute_penalty, definitions), default=())
    return [definition for definition in definitions if compute_penalty(definition) == best]
