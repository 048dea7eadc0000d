"""`codesearch search`: its flags, and the choice of what to print."""

import time
from typing import Any

import click

from lsp_server.cli.context import CommandContext
from lsp_server.cli.flags import COLOR_FLAG, NULL_FLAG, WORKSPACE_FLAGS, build_arguments, build_param_flags
from lsp_server.cli.host import Host
from lsp_server.cli.printing import Layout
from lsp_server.cli.reports import SearchRun
from lsp_server.cli.selection import (
    MATCH_FLAGS,
    SCOPE_FLAGS,
    Targets,
    build_match_params,
    build_scope_params,
    resolve_targets,
)
from lsp_server.protocol.params import SearchParams
from lsp_server.protocol.uris import build_untitled_uri
from lsp_server.service.params import parse_search_params
lazy from lsp_server.service.documents import Document
lazy from lsp_server.service.languages import list_file_types

# The defaults when standard output is a terminal.
TERMINAL_MAX_COLUMNS = 1_000
TERMINAL_SUGGESTIONS = 3


def _build_mode_flag(*flags: str, mode: str, description: str) -> click.Option:
    return click.Option([*flags, "mode"], flag_value=mode, help=description)


_OUTPUT_FLAGS: list[click.Parameter] = [
    _build_mode_flag(
        "-l", "--files-with-matches", mode="matching", description="Print the files that match."
    ),
    _build_mode_flag("--files-without-match", mode="other", description="Print the files that do not."),
    _build_mode_flag("-c", "--count", mode="lines", description="Print each file's count of matching lines."),
    _build_mode_flag("--count-matches", mode="matches", description="Print each file's count of matches."),
    _build_mode_flag("--files", mode="files", description="Print the files that would be searched."),
    _build_mode_flag(
        "--json", mode="json", description="Print the result as JSON, with columns in code points."
    ),
    _build_mode_flag("--type-list", mode="types", description="Print the languages that --type accepts."),
    click.Option(["-q", "--quiet"], is_flag=True, help="Print nothing, and stop at the first match."),
    click.Option(["-o", "--only-matching"], is_flag=True, help="Print each match instead of its line."),
    click.Option(["--vimgrep"], is_flag=True, help="Print path:line:column:text for each match."),
    click.Option(["--column"], is_flag=True, help="Print the first match's column, in bytes from 1."),
    click.Option(["-n/-N", "--line-number/--no-line-number"], default=True, help="Print line numbers."),
    click.Option(["-H/-I", "--with-filename/--no-filename"], default=True, help="Print file names."),
    click.Option(
        ["--heading/--no-heading"], default=None, help="Group lines by file.  [default: on a terminal]"
    ),
    click.Option(
        ["-M", "--max-columns"], type=click.IntRange(0), metavar="N", help="Cut longer lines; 0 never does."
    ),
    NULL_FLAG,
    COLOR_FLAG,
    *build_param_flags(
        "context", "before_context", "after_context", "containers", "max_suggestions", "order"
    ),
    click.Option(["--sort"], type=click.Choice(["path", "none"]), help="`path` is --order path."),
    click.Option(["--stats"], is_flag=True, help="Print totals after the results."),
    click.Option(["--explain"], is_flag=True, help="Print the plan, and each ranked hit's factors."),
]


@click.command(
    "search",
    params=[
        build_arguments("PATTERN [PATH]..."),
        *MATCH_FLAGS,
        *build_param_flags("keywords", "match", "invert"),
        *SCOPE_FLAGS,
        *_OUTPUT_FLAGS,
        *WORKSPACE_FLAGS,
    ],
)
@click.pass_obj
def run_search(host: Host, /, **options: Any) -> int:
    """Print every matching line, as path:lineno: content.

    A pattern is plain text and ignores case by default. With -e, -f, -k or --query, all the arguments are
    paths, and the path - is standard input. Exits 0 on a match, 1 on none and 2 on an error.

    \b
    codesearch mutex_lock kernel/
    codesearch --regex -s 'def \\w+_test' -t py
    codesearch -k open -k close --match or
    codesearch --query 'open file lang:py -path:test'
    """
    started = time.monotonic()
    mode = options["mode"]
    if mode == "types":
        host.terminal.write_lines(f"{name}: {', '.join(globs)}" for name, globs in list_file_types().items())
        return 0
    context = CommandContext(host, options)
    arguments = list(options["arguments"])
    terms: dict[str, object] = {"pattern": ""} if mode == "files" else build_match_params(context, arguments)
    targets = resolve_targets(context, arguments)
    params = _build_params(context, terms, targets)
    state = context.terminal.state
    if (
        state.stdin_is_pipe
        and state.stderr_is_terminal
        and not (arguments or "-" in options["pattern_files"])
    ):
        context.print_notes(["standard input is not searched; give the path `-` to search it"])
    use_index = not params.no_ignore and bool(targets.uris or not targets.streams)
    with context.open_search(use_index=use_index, use_daemon=not targets.streams) as (service, client):
        for label, content in targets.streams.items():
            client.set_document(
                build_untitled_uri(label), Document.from_bytes(content, client.settings.encoding)
            )
        run = SearchRun(context, service, client, params)
        if options["explain"]:
            run.print_plan()
        has_result = _print_results(run, context, params)
        if options["stats"] and mode not in ("files", "json"):
            run.print_statistics(time.monotonic() - started)
    if has_result and options["quiet"]:
        return 0
    return 2 if context.has_failed else 0 if has_result else 1


def _build_params(context: CommandContext, terms: dict[str, object], targets: Targets) -> SearchParams:
    options = context.options
    uris = [*targets.uris, *map(build_untitled_uri, targets.streams)]
    values = build_scope_params(context, uris) | terms
    if options["mode"] != "json":
        values |= {"fullLines": True, "mergeContext": True, "explain": options["explain"]}
    if options["sort"] == "path":
        values["order"] = "path"
    is_plain_listing = not (
        options["mode"] or options["vimgrep"] or options["only_matching"] or options["quiet"]
    )
    if is_plain_listing and context.terminal.state.stdout_is_terminal and "query" in terms:
        values.setdefault("maxSuggestions", TERMINAL_SUGGESTIONS)
    return parse_search_params(values)


def _print_results(run: SearchRun, context: CommandContext, params: SearchParams) -> bool:
    """Returns whether there is a result."""
    options = context.options
    match options["mode"]:
        case "files":
            return run.print_searched_files()
        case "other":
            return run.print_files_without_match()
        case _ if options["quiet"]:
            return run.find_first_match()
        case "matching":
            return run.print_matching_files()
        case "lines" | "matches" as unit:
            return run.print_counts(count_matches=unit == "matches" or options["only_matching"])
        case "json":
            return run.print_json()
        case _:
            return run.print_hits(_build_layout(context, params))


def _build_layout(context: CommandContext, params: SearchParams) -> Layout:
    options = context.options
    is_interactive = context.terminal.state.stdout_is_terminal and not options["vimgrep"]
    context_sizes = [
        params.context if size is None else size for size in (params.before_context, params.after_context)
    ]
    default_max_columns = TERMINAL_MAX_COLUMNS if is_interactive else 0
    return Layout(
        with_path=options["with_filename"],
        with_line_number=options["line_number"],
        with_column=options["column"] or options["vimgrep"],
        heading=is_interactive
        if options["heading"] is None
        else options["heading"] and not options["vimgrep"],
        null=options["null"],
        only_matching=options["only_matching"],
        per_match=options["vimgrep"],
        with_context=any(context_sizes),
        with_annotations=bool(params.containers or params.max_suggestions or options["explain"]),
        max_columns=default_max_columns if options["max_columns"] is None else options["max_columns"],
        color=context.should_use_color() and (not options["vimgrep"] or options["color"] == "always"),
    )
