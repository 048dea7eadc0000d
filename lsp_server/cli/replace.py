"""`codesearch replace`."""

from collections.abc import Iterator
from typing import Any

import click

from lsp_server.cli.context import CommandContext
from lsp_server.cli.flags import COLOR_FLAG, WORKSPACE_FLAGS, build_arguments, build_param_flags
from lsp_server.cli.host import Host
from lsp_server.cli.selection import (
    MATCH_FLAGS,
    SCOPE_FLAGS,
    build_match_params,
    build_scope_params,
    resolve_targets,
)
from lsp_server.cli.terminal import decode_surrogates, escape_control_characters
from lsp_server.protocol.edits import FileEdits
from lsp_server.protocol.uris import make_relative
from lsp_server.service.params import parse_search_params
lazy from lsp_server.cli.writing import WritePlan
lazy from lsp_server.service.rewrite import build_diffs

_COLOR_BY_MARKER = frozendict({"-": "red", "+": "green", "@": "cyan"})


@click.command(
    "replace",
    params=[
        build_arguments("PATTERN REPLACEMENT [PATH]..."),
        click.Option(["--write"], is_flag=True, help="Change the files instead of printing a diff."),
        *build_param_flags("preserve_case"),
        *MATCH_FLAGS,
        *SCOPE_FLAGS,
        COLOR_FLAG,
        *WORKSPACE_FLAGS,
    ],
)
@click.pass_obj
def run_replace(host: Host, /, **options: Any) -> int:
    """Replace every match, as a diff or with --write in the files.

    A pattern is plain text and respects case by default. With -e, -f or --query, the first argument is the
    replacement. Exits 0 on a match, 1 on none and 2 on an error.

    \b
    codesearch replace old_name new_name src/
    codesearch replace --regex 'get(\\w+)' 'read$1' --write
    codesearch replace --query 'old_name word:yes in:code' new_name
    """
    context = CommandContext(host, options)
    arguments = list(options["arguments"])
    terms = build_match_params(context, arguments)
    if not arguments:
        raise click.UsageError("Give a REPLACEMENT.")
    replacement = arguments.pop(0)
    if "\ufffd" in decode_surrogates(replacement.replace("\ufffd", "")):
        raise click.UsageError("REPLACEMENT is not valid UTF-8.")
    targets = resolve_targets(context, arguments, allow_streams=False)
    if context.has_failed:
        return 2
    values = (
        build_scope_params(context, targets.uris) | terms | {"replacement": decode_surrogates(replacement)}
    )
    params = parse_search_params(values)
    # An edit from a stale listing would leave matches behind.
    options["refresh"] = options["refresh"] or None
    with context.open_search(use_index=not params.no_ignore) as (service, client):
        edit_set = service.compute_edits(client, params, context.token)
    context.print_notes(edit_set.notes)
    if not (files := edit_set.files):
        return 1
    labels = [context.format_path(context.rebase_path(file.path)) for file in files]
    if options["write"]:
        return host.write_edits(WritePlan(files, labels, context.settings.encoding))
    return _print_diff(context, files, labels)


def _print_diff(context: CommandContext, files: list[FileEdits], labels: list[str]) -> int:
    """A partial diff would apply without complaint, so nothing is printed unless it covers every file."""
    directory = context.directory
    if make_relative(context.base, directory) is None:
        directory = context.base
        context.print_notes([f"the diff applies in {directory}"])
    diffs, failures = build_diffs(
        files, context.settings.encoding, lambda path: make_relative(path, directory), context.token
    )
    for index, reason in failures.items():
        context.report_failure(f"{labels[index]}: {reason}")
    if failures:
        return 2
    color = context.should_use_color()
    for diff in diffs:
        if color or context.terminal.state.stdout_is_terminal:
            context.terminal.write_lines(_format_for_display(diff, color))
        else:
            context.terminal.write_bytes(diff)
    return 0


def _format_for_display(diff: bytes, color: bool) -> Iterator[str]:
    for index, line in enumerate(diff.decode(errors="replace").split("\n")[:-1]):
        text = escape_control_characters(line.removesuffix("\r"))
        if color and index < 2:
            yield click.style(text, bold=True)
        elif color and line[0] in _COLOR_BY_MARKER:
            yield click.style(text, fg=_COLOR_BY_MARKER[line[0]])
        else:
            yield text
