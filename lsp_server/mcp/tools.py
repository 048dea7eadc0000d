"""The list of tools, and the instructions that tell a model which one to use."""

from typing import Annotated, Literal

import msgspec

from lsp_server.mcp.definitions import get_outline, search_symbols
from lsp_server.mcp.files import search_files
from lsp_server.mcp.text import search_keywords, search_text
from lsp_server.mcp.tool import Arguments, Tool, ToolCall, select_options
from lsp_server.protocol.files import FileSearchParams
from lsp_server.protocol.limits import MAX_OFFSET
from lsp_server.protocol.options import define_option
from lsp_server.protocol.params import SearchParams
from lsp_server.protocol.symbols import SymbolParams

INSTRUCTIONS = """\
Indexed search of this project, always current. Prefer it to grep and to reading whole files.
- Where is X defined: SymbolSearch. To read it, add body=true.
- Who uses X: TextSearch with query "ref:X". Each line comes with its enclosing definition.
- What is in a file: Outline, then read only the line range that you need.
- A file by name: FileSearch.
- Exact text or a regex: TextSearch with pattern. Unsure of the spelling or the location: with query.
- A common word: first TextSearch with output "count", then narrow it with paths or include.
Answers are at most 8 KB. A truncated one ends with the totals and the next offset.
Ignored files and files that hold secrets are never shown."""

_QUERY_DESCRIPTION = (
    'In place of pattern: terms that one line must hold, best hit first, smart case. "a phrase", -without, '
    "a OR b, re:regex, sym:name (definitions), ref:name (uses). Filters: path:, -path:, lang:, has:text, "
    "in:code|comment|string, changed:yes."
)


class _ToolParams(msgspec.Struct, rename="camel"):
    """The options that only MCP has."""

    offset: Annotated[int, define_option("Rows to skip.", ge=0, le=MAX_OFFSET)] = 0
    output: Annotated[
        Literal["lines", "files", "count"],
        define_option("files: only the paths. count: matching lines in each file, most first."),
    ] = "lines"
    body: Annotated[bool, define_option("Return the source of the best definitions.")] = False
    path: Annotated[str, define_option("A file, relative to the root.")] = ""
    recreate: Annotated[bool, define_option("Rebuild the index from nothing.")] = False


def _update_index(call: ToolCall, arguments: Arguments) -> str:
    return call.service.update_index(call.token, recreate=arguments.get("recreate", False)).format_summary()


TOOLS = [
    Tool(
        "CodeSearch",
        "Find the lines that hold some keywords as whole words, in their exact case. "
        "Returns `path:lineno: content` lines.",
        select_options(SearchParams, "keywords match") + select_options(_ToolParams, "offset"),
        ["keywords"],
        search_keywords,
        lambda service: service.workspace.has_usable_index(),
    ),
    Tool(
        "TextSearch",
        "Find lines by fixed text, regex or query: give `pattern` or `query`. Returns each path, then its "
        "`lineno: content` lines; `@ name` is the definition that encloses the lines below it.",
        select_options(
            SearchParams,
            "pattern query regex case whole_word multiline include exclude paths context"
            " max_hits max_per_file timeout_ms exhaustive order",
            pattern="The text or regex to find. It ignores case by default.",
            query=_QUERY_DESCRIPTION,
            paths="Only these files and directories, relative to the root.",
            max_hits="At most this many rows in the answer; 0 means 100.",
            max_per_file="At most this many lines a file. By default, those past 20 come after all others.",
        )
        + select_options(_ToolParams, "output offset"),
        [],
        search_text,
    ),
    Tool(
        "SymbolSearch",
        "Find where functions, methods, types, constants and macros are defined, best match first. "
        "Returns `path:lineno: kind name` lines with signatures.",
        select_options(
            SymbolParams,
            "query max_hits",
            query="A name, a prefix, word starts (gubi: getUserById), or Class.method.",
            max_hits="At most this many definitions; 30 by default.",
        )
        + select_options(_ToolParams, "body offset"),
        ["query"],
        search_symbols,
        lambda service: service.workspace.settings.symbols,
    ),
    Tool(
        "FileSearch",
        "Find files by fuzzy path, as fzf does, best match first.",
        select_options(FileSearchParams, "query max_hits", max_hits="At most this many files; 20 by default.")
        + select_options(_ToolParams, "offset"),
        ["query"],
        search_files,
    ),
    Tool(
        "Outline",
        "List the definitions of a file as `first-last: kind name` lines.",
        select_options(_ToolParams, "path offset"),
        ["path"],
        get_outline,
        lambda service: service.workspace.settings.symbols,
    ),
    Tool(
        "UpdateIndex",
        "Compare the index with the disk, or rebuild it. Searches are current without this.",
        select_options(_ToolParams, "recreate"),
        [],
        _update_index,
        lambda service: service.workspace.has_index(),
        is_read_only=False,
    ),
]
