"""The params and the result of `codesearch/files`."""

from typing import Annotated

import msgspec

from lsp_server.protocol.limits import MAX_PATTERN
from lsp_server.protocol.options import define_option
from lsp_server.protocol.params import ScopeParams


class FileSearchParams(ScopeParams, frozen=True, rename="camel"):
    query: Annotated[
        str,
        define_option("Fuzzy terms that a path must match. Empty lists every file.", max_length=MAX_PATTERN),
    ] = ""
    max_hits: Annotated[int, define_option("At most this many files; 0 means 100.", "--max-hits")] = 0
    exhaustive: Annotated[bool, define_option("Lift the default cap.")] = False
    active_uri: Annotated[str, define_option("The document that the user is in, for ranking.")] | None = None


class FileMatch(msgspec.Struct, omit_defaults=True, gc=False):
    file: str
    uri: str
    # The matched parts of `file`, as [start, end) in the client's position encoding.
    ranges: list[list[int]]
    # The workspace folder's name, if there are several.
    root: str | None = None
    # The position that the query ends with, from 1.
    line: int | None = None
    column: int | None = None


class FileSearchResult(msgspec.Struct, omit_defaults=True):
    files: list[FileMatch]
    truncated: bool
    notes: list[str] = []
