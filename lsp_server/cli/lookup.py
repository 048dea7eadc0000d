"""`codesearch symbols` and `codesearch files`: find definitions and files by name."""

from typing import Any

import click
import msgspec

from lsp_server.cli.context import CommandContext
from lsp_server.cli.flags import (
    COLOR_FLAG,
    JSON_FLAG,
    NULL_FLAG,
    REFRESH_FLAG,
    WORKSPACE_FLAGS,
    build_param_flags,
)
from lsp_server.cli.host import Host
from lsp_server.cli.printing import style_matches
from lsp_server.cli.selection import SCOPE_FLAGS, build_scope_params, resolve_targets
from lsp_server.cli.terminal import decode_surrogates, escape_control_characters
from lsp_server.protocol.files import FileMatch, FileSearchParams
from lsp_server.protocol.limits import DEFAULT_HITS
from lsp_server.protocol.symbols import SymbolParams
from lsp_server.service.params import parse_file_search_params

_JSON_FIELDS = ("name", "kind", "kind_name", "container", "file", "uri", "line", "start", "end")


@click.command(
    "symbols",
    params=[
        click.Argument(["name"], default=""),
        click.Option(
            ["-m", "--max-hits"],
            type=click.IntRange(1),
            default=DEFAULT_HITS,
            metavar="N",
            show_default=True,
            help="At most this many definitions.",
        ),
        JSON_FLAG,
        REFRESH_FLAG,
        *WORKSPACE_FLAGS,
    ],
)
@click.pass_obj
def run_symbols(host: Host, /, **options: Any) -> int:
    """Print the definitions that fit NAME, best first.

    NAME may be a prefix, the starts of words (gubi for getUserById), a substring, or Class.method.
    """
    context = CommandContext(host, options)
    uris = tuple(resolve_targets(context, ()).uris)
    params = SymbolParams(decode_surrogates(options["name"]), options["max_hits"], uris)
    with context.open_search() as (service, client):
        if context.settings.symbols:
            service.workspace.store_changes("symbols")
        definitions, is_truncated = service.navigation.find_symbols(client, params, context.token)
    paths = [context.rebase_file(each.file, each.uri) for each in definitions]
    if options["as_json"]:
        rows = [
            {field: getattr(each, field) for field in _JSON_FIELDS}
            | {"file": decode_surrogates(path), "line": each.line + 1}
            for each, path in zip(definitions, paths, strict=True)
        ]
        context.terminal.write_bytes(msgspec.json.encode(rows) + b"\n")
    else:
        context.terminal.write_lines(
            escape_control_characters(each._replace(file=context.format_path(path)).format_summary())
            for each, path in zip(definitions, paths, strict=True)
        )
    if is_truncated:
        context.print_notes([f"stopped after {len(definitions):,} definitions; raise --max-hits for more"])
    return 0 if definitions else 1


@click.command(
    "files",
    params=[
        click.Argument(["terms"], nargs=-1, metavar="[QUERY]"),
        *build_param_flags("max_hits", struct=FileSearchParams),
        *SCOPE_FLAGS,
        NULL_FLAG,
        COLOR_FLAG,
        JSON_FLAG,
        *WORKSPACE_FLAGS,
    ],
)
@click.pass_obj
def run_files(host: Host, /, **options: Any) -> int:
    """Print the files whose path fits QUERY, best first, or else every searched file.

    Each term of QUERY is a subsequence of the path, as in fzf. A position, as in walk.rs:70, is printed too.
    """
    context = CommandContext(host, options)
    query = decode_surrogates(" ".join(options["terms"])).strip()
    values = build_scope_params(context, resolve_targets(context, ()).uris)
    params = parse_file_search_params(values | {"query": query, "exhaustive": not query})
    with context.open_search(use_index=not params.no_ignore) as (service, client):
        result = service.find_files(client, params, context.token)
    if options["as_json"]:
        for match in result.files:
            _rebase_match(context, match)
        context.terminal.write_bytes(msgspec.json.encode(result) + b"\n")
    else:
        color = context.should_use_color()
        context.write_paths(_format_match(context, match, color) for match in result.files)
        if result.truncated and not params.max_hits:
            context.print_notes([f"stopped after {len(result.files):,} files; raise --max-hits for more"])
    context.print_notes(result.notes)
    return 0 if result.files else 1


def _rebase_match(context: CommandContext, match: FileMatch) -> None:
    file = decode_surrogates(context.rebase_file(match.file, match.uri))
    shift = len(match.file) - len(file)
    match.file = file
    match.ranges = [[max(start - shift, 0), end - shift] for start, end in match.ranges if end > shift]


def _format_match(context: CommandContext, match: FileMatch, color: bool) -> str:
    position = "".join(f":{number}" for number in (match.line, match.column) if number is not None)
    if not color:
        return context.format_path(context.rebase_file(match.file, match.uri)) + position
    _rebase_match(context, match)
    return style_matches(match.file, match.ranges, color) + position
