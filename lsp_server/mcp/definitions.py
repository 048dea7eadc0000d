"""The tools `SymbolSearch` and `Outline`."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, takewhile

from lsp_server.mcp.pages import Page, count_bytes, format_count, truncate_text
from lsp_server.mcp.tool import Arguments, ToolCall
from lsp_server.protocol.errors import InvalidParamsError
from lsp_server.protocol.limits import MAX_ANSWER_ROWS, MAX_COUNTED_ROWS
from lsp_server.protocol.symbols import Definition, SymbolParams

_DEFAULT_ROW_COUNT = 30
_DEFAULT_BODY_COUNT = 3
_MAX_SIGNATURE_BYTES = 300
_CUT_NOTE_BYTES = 80


def search_symbols(call: ToolCall, arguments: Arguments) -> str:
    query, offset, with_body = arguments["query"], arguments.get("offset", 0), arguments.get("body", False)
    row_count = min(arguments.get("maxHits", 0), MAX_ANSWER_ROWS)
    if row_count <= 0:
        row_count = _DEFAULT_BODY_COUNT if with_body else _DEFAULT_ROW_COUNT
    end = offset + row_count
    params = SymbolParams(query, max_hits=end + 1, signatures=True, source_count=end if with_body else 0)
    definitions = call.service.navigation.find_symbols(call.client, params, call.token).definitions
    rows = definitions[offset:end]
    if with_body:
        # A weaker match of the name is seldom worth the size of its body, so it starts the next page.
        rows = list(takewhile(lambda definition: definition.name == definitions[offset].name, rows))

    def describe_totals() -> str:
        params = SymbolParams(query, max_hits=max(end + 1, MAX_COUNTED_ROWS))
        result = call.service.navigation.find_symbols(call.client, params, call.token)
        return format_count(len(result.definitions), "definition", is_exact=not result.truncated)

    return Page(
        rows,
        offset,
        len(definitions) > offset + len(rows),
        _format_bodies if with_body else _format_signatures,
        describe_totals,
        "No definitions.",
        shorten_row=_shorten_body if with_body else None,
    ).format()


def get_outline(call: ToolCall, arguments: Arguments) -> str:
    offset = arguments.get("offset", 0)
    uri = call.resolve_path(arguments["path"])
    definitions = call.service.navigation.get_outline(call.client, uri, call.token)
    if definitions is None:
        raise InvalidParamsError("`path` is not a searchable file: it is a directory, ignored or withheld")
    rows = [
        f"{_format_range(definition)}: {definition.kind_name} {definition.qualified_name}"
        for definition in definitions[offset : offset + MAX_ANSWER_ROWS]
    ]
    return Page(
        rows,
        offset,
        len(definitions) > offset + len(rows),
        list,
        lambda: format_count(len(definitions), "definition"),
        "No definitions: the file has none, has no grammar, or is too large to parse.",
    ).format()


def _format_signatures(definitions: Sequence[Definition]) -> list[str]:
    return [
        f"{definition.format_summary()} | {truncate_text(definition.signature, _MAX_SIGNATURE_BYTES)}"
        for definition in definitions
    ]


def _format_bodies(definitions: Sequence[Definition]) -> list[str]:
    lines = []
    for definition in definitions:
        lines += ["", f"{definition.format_summary()} (lines {_format_range(definition)})"]
        lines += definition.source.split("\n")
    return lines[1:]


def _shorten_body(definition: Definition, max_bytes: int) -> list[str]:
    heading, *body = _format_bodies([definition])
    heading = truncate_text(heading, max_bytes // 2)
    body_bytes = max_bytes - count_bytes([heading]) - _CUT_NOTE_BYTES
    line_count = bisect_right(list(accumulate(count_bytes([line]) for line in body[:body_bytes])), body_bytes)
    body = body[:line_count] or [truncate_text(body[0], body_bytes - 1)]
    shown_range = f"{definition.first_line + 1}-{definition.first_line + len(body)}"
    return [heading, *body, f"[Body cut: lines {shown_range} of {_format_range(definition)}.]"]


def _format_range(definition: Definition) -> str:
    return f"{definition.first_line + 1}-{definition.last_line + 1}"
