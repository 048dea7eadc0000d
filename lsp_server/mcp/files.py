"""The tool `FileSearch`."""

from msgspec.structs import replace

from lsp_server.mcp.pages import Page, format_count
from lsp_server.mcp.tool import Arguments, ToolCall
from lsp_server.protocol.files import FileMatch
from lsp_server.protocol.limits import MAX_ANSWER_ROWS, MAX_COUNTED_ROWS
from lsp_server.service.params import parse_file_search_params

_DEFAULT_ROW_COUNT = 20


def search_files(call: ToolCall, arguments: Arguments) -> str:
    offset = arguments.pop("offset", 0)
    params = parse_file_search_params(arguments)
    end = offset + (min(params.max_hits, MAX_ANSWER_ROWS) if params.max_hits > 0 else _DEFAULT_ROW_COUNT)
    params = replace(params, max_hits=max(end + 1, MAX_COUNTED_ROWS))
    result = call.service.find_files(call.client, params, call.token)
    return Page(
        [_format_match(match) for match in result.files[offset:end]],
        offset,
        len(result.files) > end,
        list,
        lambda: format_count(len(result.files), "file", is_exact=not result.truncated),
        "No files.",
        notes=result.notes,
    ).format()


def _format_match(match: FileMatch) -> str:
    return ":".join(str(part) for part in (match.file, match.line, match.column) if part is not None)
