"""The params and results of symbol operations."""

from typing import Annotated, NamedTuple

import msgspec

from lsp_server.protocol.limits import DEFAULT_HITS, MAX_PATTERN
from lsp_server.protocol.options import define_option


class SymbolParams(msgspec.Struct, frozen=True, rename="camel"):
    query: Annotated[
        str,
        define_option("A name, its start or initials, or Class.method.", max_length=MAX_PATTERN),
    ]
    max_hits: Annotated[int, define_option("The most definitions to return.")] = DEFAULT_HITS
    # URIs of the files and directories to search. Empty for the whole workspace.
    paths: tuple[str, ...] = ()
    signatures: bool = False
    # How many of the best definitions get their `source`.
    source_count: int = 0


class Definition(NamedTuple):
    """Lines and columns count from 0."""

    name: str
    # LSP's SymbolKind, and its name in lower case.
    kind: int
    kind_name: str
    container: str
    file: str
    uri: str
    # The position of the name.
    line: int
    start: int
    end: int
    # The lines of the whole definition, inclusive.
    first_line: int
    last_line: int
    is_declaration: bool
    # These are set only on request.
    signature: str = ""
    source: str = ""
    last_line_length: int = 0

    @property
    def qualified_name(self) -> str:
        return f"{self.container}.{self.name}" if self.container else self.name

    def format_summary(self) -> str:
        return f"{self.file}:{self.line + 1}: {self.kind_name} {self.qualified_name}"


class SymbolResult(NamedTuple):
    definitions: list[Definition]
    # More definitions than `max_hits` fit.
    truncated: bool


class Location(NamedTuple):
    """A range within one line. Lines and columns count from 0."""

    uri: str
    line: int
    start: int
    end: int
