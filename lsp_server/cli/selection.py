"""The flags and arguments that select files and matches, shared by `search`, `replace` and `files`."""

import math
import os
import stat
from collections.abc import Sequence
from typing import NamedTuple

import click
from msgspec.structs import replace

from lsp_server.cli.context import CommandContext
from lsp_server.cli.flags import REFRESH_FLAG, build_param_flags, build_path_flag, collect_params
from lsp_server.cli.terminal import decode_surrogates
from lsp_server.protocol.limits import DEFAULT_TIMEOUT_MS
from lsp_server.protocol.uris import convert_path_to_uri, make_relative
lazy from lsp_server.service.documents import Document

STDIN_LABEL = "<stdin>"

SCOPE_FLAGS: list[click.Parameter] = [
    click.Option(
        ["-g", "--glob", "globs"],
        multiple=True,
        metavar="GLOB",
        help="Only these files, or with a leading ! all but these.",
    ),
    click.Option(
        ["--iglob", "any_case_globs"], multiple=True, metavar="GLOB", help="As --glob, ignoring case."
    ),
    *build_param_flags("languages", "exclude_languages", "max_depth", "no_ignore", "binary"),
    click.Option(["--hidden"], is_flag=True, expose_value=False, help="Accepted: hidden files are searched."),
    click.Option(
        ["--no-config"], is_flag=True, expose_value=False, help="Accepted: no configuration is read."
    ),
    click.Option(
        ["--timeout"],
        type=click.FloatRange(0, 10**9),
        default=0,
        metavar="SECONDS",
        help=f"The deadline.  [default, or 0: {DEFAULT_TIMEOUT_MS // 1000}]",
    ),
    REFRESH_FLAG,
]
MATCH_FLAGS: list[click.Parameter] = [
    click.Option(
        ["-e", "--pattern", "--regexp", "patterns"],
        multiple=True,
        help="A pattern. Repeat it to find any of several.",
    ),
    build_path_flag(
        "-f", "--file", "pattern_files", multiple=True, metavar="FILE", help="Read patterns, one a line."
    ),
    *build_param_flags("query", "regex"),
    click.Option(
        ["-F", "--fixed-strings", "regex"],
        flag_value=False,
        default=None,
        help="The pattern is text.  [default]",
    ),
    click.Option(["-i", "--ignore-case", "case"], flag_value="insensitive", help="Ignore case."),
    click.Option(["-s", "--case-sensitive", "case"], flag_value="sensitive", help="Respect case."),
    click.Option(
        ["-S", "--smart-case", "case"], flag_value="smart", help="Respect case if a capital is typed."
    ),
    *build_param_flags("whole_word", "whole_line", "multiline", "max_per_file", "max_hits"),
]


class Targets(NamedTuple):
    """What the path arguments name."""

    uris: list[str]
    # The content of standard input and of other pipes, by label.
    streams: dict[str, bytes]


def build_scope_params(context: CommandContext, uris: Sequence[str]) -> dict[str, object]:
    """The declared params that the flags give, and the scope."""
    options = context.options
    if math.isnan(options["timeout"]):
        raise click.UsageError("--timeout must be a number.")
    params = collect_params(options)
    for globs, suffix in ((options["globs"], ""), (options["any_case_globs"], "AnyCase")):
        params[f"include{suffix}"] = [glob for glob in globs if not glob.startswith("!")]
        params[f"exclude{suffix}"] = [glob[1:] for glob in globs if glob.startswith("!")]
    return params | {
        "paths": uris,
        "baseUri": convert_path_to_uri(context.base) if context.base != context.root else None,
        "exhaustive": True,
        "timeoutMs": math.ceil(options["timeout"] * 1000),
    }


def build_match_params(context: CommandContext, arguments: list[str]) -> dict[str, object]:
    """The terms to find. Unless a flag gives them, the pattern is popped from the front of `arguments`."""
    options = context.options
    keywords, query = options.get("keywords"), options["query"]
    has_patterns = bool(options["patterns"] or options["pattern_files"])
    if has_patterns + bool(keywords) + (query is not None) > 1:
        raise click.UsageError("Give only one of -e, -k and --query.")
    if keywords:
        return {"keywords": [decode_surrogates(keyword) for keyword in keywords]}
    if query is not None:
        return {"query": decode_surrogates(query)}
    if not (has_patterns or arguments):
        raise click.UsageError("Give a PATTERN, or one of -e, -f and --query.")
    patterns = [
        decode_surrogates(each) for each in (options["patterns"] if has_patterns else [arguments.pop(0)])
    ]
    for path in options["pattern_files"]:
        patterns += _read_patterns(context, path)
    return {"pattern": patterns[0] if patterns else "", "orPatterns": patterns[1:]}


def resolve_targets(
    context: CommandContext, arguments: Sequence[str], *, allow_streams: bool = True
) -> Targets:
    """With no arguments, the base directory. One that cannot be searched is reported and left out."""
    paths = [context.base] if not arguments and context.base != context.root else []
    streams: dict[str, bytes] = {}
    for argument in arguments:
        try:
            if _is_stream(context, argument):
                if not allow_streams:
                    raise OSError("not a regular file or a directory")
                label = STDIN_LABEL if argument == "-" else argument
                streams[label] = streams.get(label) or _read_stream(context, argument)
            else:
                paths.append(_find_in_root(context, argument))
        except OSError as error:
            context.report_failure(f"{argument}: {error.strerror or error}")
    if arguments and not (paths or streams):
        raise click.exceptions.Exit(2)
    _follow_named_links(context, paths)
    return Targets(list(map(convert_path_to_uri, paths)), streams)


def _follow_named_links(context: CommandContext, paths: list[str]) -> None:
    """Imply --follow for a named link that leads out of the root, unless that would widen another path."""
    links = [path for path in paths if make_relative(os.path.realpath(path), context.root) is None]
    if not links or context.settings.follow_symlinks:
        return
    if any(os.path.isdir(path) for path in set(paths).difference(links)):
        context.report_failure(f"{links[0]} leads out of the root; add --follow, or name it by itself")
    else:
        context.settings = replace(context.settings, follow_symlinks=True)


def _find_in_root(context: CommandContext, argument: str) -> str:
    """A relative path starts at the working directory, or else at the one that --root names."""
    candidates = [context.resolve_argument(argument), os.path.join(context.base, argument)]
    if not (existing := [path for path in candidates if os.path.exists(path)]):
        raise OSError("no such file or directory")
    for path in existing:
        # A link inside the root may lead out of it, and a link outside it may lead in.
        for form in (os.path.realpath(path), os.path.abspath(path)):
            if make_relative(form, context.root) is not None:
                return form
    raise OSError(f"outside the root {context.root}; choose another with --root")


def _is_stream(context: CommandContext, argument: str) -> bool:
    path = context.resolve_argument(argument)
    if argument in ("-", "/dev/stdin"):
        return True
    return os.path.exists(path) and (stat.S_ISFIFO(mode := os.stat(path).st_mode) or stat.S_ISCHR(mode))


def _read_stream(context: CommandContext, argument: str) -> bytes:
    """Raises OSError."""
    if _is_stream(context, argument):
        context.host.require_own_process()
    limit = context.settings.max_file_size
    with open(
        0 if argument == "-" else context.resolve_argument(argument), "rb", closefd=argument != "-"
    ) as file:
        content = file.read(limit + 1)
    if len(content) > limit:
        raise OSError(f"larger than --max-file-size ({limit:,} bytes)")
    return content


def _read_patterns(context: CommandContext, path: str) -> list[str]:
    try:
        content = _read_stream(context, path)
    except OSError as error:
        raise click.ClickException(f"{path}: {error.strerror or error}") from None
    return [line.decode() for line in Document.from_bytes(content, "utf-8").content.splitlines()]
