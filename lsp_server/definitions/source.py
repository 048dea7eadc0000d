"""Converts symbols to protocol definitions, with the signature and source from their files."""

import functools
import re

from lsp_server.definitions.parse_cache import create_parse_job
from lsp_server.definitions.symbol import Symbol
from lsp_server.protocol.symbols import Definition
from lsp_server.protocol.text import PositionEncoding, count_columns, replace_surrogates
from lsp_server.protocol.uris import build_uris
from lsp_server.scope.snapshot import Snapshot
from lsp_server.symbols.kinds import Kind

MAX_SIGNATURE_LENGTH = 300

_MAX_SIGNATURE_LINES = 30
_MAX_PREFIX_LENGTH = 120
_VALUE_KINDS = frozenset({Kind.VARIABLE, Kind.CONSTANT, Kind.ENUMERATOR, Kind.HEADING})
# Lines that belong to the definition below them, although no grammar includes them in its node.
_ATTRIBUTE_LINE = re.compile(r"\s*(?:#\[.*\]|template\s*<.*>|@\w[\w.]*(?:\(.*\))?)\s*")
_RETURN_TYPE_LINE = re.compile(r"[\w\s*&:<>,]+(?<![:,])")
_SIGNATURE_TOKEN = re.compile(
    r"""(?:"(?:\\.|[^"\\\n])*+")|\s(?://|#)\s[^\n]*+|/\*.{0,200}?\*/|[()\[\]{;\n]"""
)


def convert_symbol(symbol: Symbol, snapshot: Snapshot, position_encoding: PositionEncoding) -> Definition:
    return Definition(
        symbol.name,
        symbol.kind,
        Kind(symbol.kind).name.lower(),
        symbol.container,
        replace_surrogates(symbol.path),
        snapshot.document_uris.get(symbol.path) or build_uris(snapshot.uri, [symbol.path])[0],
        symbol.line,
        symbol.column,
        symbol.column + count_columns(symbol.name, position_encoding),
        symbol.first_line,
        symbol.last_line,
        symbol.is_declaration,
    )


class SourceReader:
    """Reads the files of one snapshot for one request."""

    def __init__(self, snapshot: Snapshot, position_encoding: PositionEncoding) -> None:
        self._snapshot, self._position_encoding = snapshot, position_encoding
        self.read_lines = functools.lru_cache(maxsize=2)(functools.partial(_read_lines, snapshot))

    def describe_symbol(self, symbol: Symbol, *, with_source: bool = False) -> Definition:
        definition = convert_symbol(symbol, self._snapshot, self._position_encoding)
        lines = self.read_lines(symbol.path)
        # The file can have changed since the snapshot.
        if symbol.last_line >= len(lines):
            return definition
        first_line, last_line = symbol.first_line, symbol.last_line
        while symbol.kind != Kind.HEADING and first_line and _ATTRIBUTE_LINE.fullmatch(lines[first_line - 1]):
            first_line -= 1
        while last_line > symbol.line and not lines[last_line].strip():
            last_line -= 1
        return definition._replace(
            first_line=first_line,
            last_line=last_line,
            signature=_extract_signature(symbol, lines),
            source="\n".join(lines[first_line : last_line + 1]) if with_source else "",
            last_line_length=count_columns(lines[last_line], self._position_encoding),
        )


def _read_lines(snapshot: Snapshot, path: str) -> list[str]:
    try:
        return create_parse_job(snapshot, path).read_text().decode(errors="replace").split("\n")
    except OSError:
        return []


def _extract_signature(symbol: Symbol, lines: list[str]) -> str:
    """Return the definition up to its body, on one line. A value keeps the first line of its initializer."""
    line = lines[symbol.line]
    # In any position encoding, `column` is at least the index of the name.
    name_start = max(line.rfind(symbol.name, 0, symbol.column + len(symbol.name)), 0)
    name_end = name_start + len(symbol.name)
    prefix = line[:name_start] if name_start <= _MAX_PREFIX_LENGTH else ""
    rest = line[name_end : name_end + MAX_SIGNATURE_LENGTH]
    if symbol.kind not in _VALUE_KINDS:
        if symbol.first_line < symbol.line and _RETURN_TYPE_LINE.fullmatch(above := lines[symbol.line - 1]):
            prefix = f"{above} {prefix}"
        following = lines[symbol.line + 1 : min(symbol.last_line + 1, symbol.line + _MAX_SIGNATURE_LINES)]
        rest = _strip_body("\n".join([rest, *(each[:MAX_SIGNATURE_LENGTH] for each in following)]))
    signature = " ".join(f"{prefix}{symbol.name}{rest}".split())
    return signature.replace("( ", "(").replace(", )", ")").replace(" )", ")")[:MAX_SIGNATURE_LENGTH]


def _strip_body(text: str) -> str:
    """Cut `text` at the first brace, semicolon or line break outside brackets, and remove its comments."""
    parts, position, depth = [], 0, 0
    for token in _SIGNATURE_TOKEN.finditer(text):
        if token[0] in "{;\n" and not depth:
            text = text[: token.start()]
            break
        if token[0] in ("(", "[", ")", "]"):
            depth = max(depth + (1 if token[0] in "([" else -1), 0)
        elif len(token[0]) > 1 and not token[0].startswith('"'):
            parts.append(text[position : token.start()])
            position = token.end()
    return "".join([*parts, text[position:]]).rstrip().removesuffix(":")
