"""Builds click options from the declarations in `protocol`, so that each option is declared once."""

import re
import typing
from collections.abc import Iterable
from typing import Any, Literal

import click
from click.shell_completion import CompletionItem

from lsp_server.protocol.options import Option, list_options
from lsp_server.protocol.params import ScopeParams, SearchParams
from lsp_server.protocol.settings import Settings
lazy from lsp_server.service.languages import list_file_types

# Keeps the settings apart from the search params of the same name.
_SETTING_PREFIX = "setting_"


def _complete_language(context: click.Context, parameter: click.Parameter, incomplete: str) -> list[str]:
    return [name for name in list_file_types() if name.startswith(incomplete)]


def _complete_path(
    context: click.Context, parameter: click.Parameter, incomplete: str
) -> list[CompletionItem]:
    return [CompletionItem(incomplete, type="dir" if parameter.name == "root" else "file")]


_LANGUAGE = frozendict(metavar="LANGUAGE", shell_complete=_complete_language)
# What the command line adds to a declaration. In a param, a cap of 0 means the default.
_OVERRIDES: frozendict[str, Any] = frozendict(
    languages=_LANGUAGE,
    exclude_languages=_LANGUAGE,
    symbols_exclude=_LANGUAGE,
    exclude={"metavar": "GLOB"},
    max_hits={"type": click.IntRange(1)},
    max_per_file={"type": click.IntRange(1)},
    max_file_size={"metavar": "BYTES"},
)


def build_param_flags(*names: str, struct: type[ScopeParams] = SearchParams) -> list[click.Parameter]:
    """The flags of these fields. One that is not given has the value None, or `()` if it is repeatable."""
    options = list_options(struct)
    return [_build_flag(options[name], name) for name in names]


def collect_params(values: dict[str, Any]) -> dict[str, object]:
    """The values of the flags from `build_param_flags`, by wire name."""
    return _collect_values(list_options(SearchParams).values(), values, "")


def collect_settings(values: dict[str, Any]) -> dict[str, object]:
    return _collect_values(list_options(Settings).values(), values, _SETTING_PREFIX)


def translate_param_names(message: str) -> str:
    """An error message of the service, with each param in backticks replaced by its flag."""
    flags = {
        option.wire_name: option.flags[-1] for option in list_options(SearchParams).values() if option.flags
    }
    flags |= {"timeoutMs": "--timeout", "include": "--glob", "exclude": "--glob"}
    flags |= {"includeAnyCase": "--iglob", "excludeAnyCase": "--iglob", "orPatterns": "the patterns"}
    return re.sub(r"`(\w+)`", lambda match: flags.get(match[1], match[0]), message)


def build_path_flag(*declarations: str, **attributes: Any) -> click.Option:
    """Click does not check the path, since it would resolve it against a server's working directory."""
    return click.Option(declarations, shell_complete=_complete_path, **attributes)


def build_arguments(metavar: str) -> click.Argument:
    return click.Argument(["arguments"], nargs=-1, metavar=metavar, shell_complete=_complete_path)


def _build_flag(option: Option, destination: str) -> click.Option:
    value_type = typing.get_args(option.annotation)[0]
    value_type = getattr(value_type, "__value__", value_type)
    attributes: dict[str, Any] = {"help": option.description, "default": None}
    if value_type is bool:
        # The flag of an option that is on by default turns it off.
        attributes["flag_value"] = not option.default
        if option.default:
            attributes["help"] = f"Do not {option.description[0].lower()}{option.description[1:]}"
    elif value_type is int:
        attributes |= {"type": int, "metavar": "N"}
    elif typing.get_origin(value_type) is Literal:
        attributes["type"] = click.Choice(typing.get_args(value_type))
    elif typing.get_origin(value_type) is tuple:
        attributes |= {"multiple": True, "default": ()}
    return click.Option([*option.flags, destination], **attributes | dict(_OVERRIDES.get(option.name, {})))


def _collect_values(options: Iterable[Option], values: dict[str, Any], prefix: str) -> dict[str, object]:
    given = {option.wire_name: values.get(prefix + option.name) for option in options}
    return {name: value for name, value in given.items() if value is not None and value != ()}


ROOT_FLAG = build_path_flag(
    "--root", metavar="DIRECTORY", help="The directory to index and search.  [default: the enclosing project]"
)
WORKSPACE_FLAGS: list[click.Parameter] = [
    ROOT_FLAG,
    *(
        _build_flag(option, _SETTING_PREFIX + option.name)
        for option in list_options(Settings).values()
        if option.flags
    ),
    click.Option(["--no-daemon"], is_flag=True, help="Neither use nor start the background server."),
]
REFRESH_FLAG = click.Option(
    ["--refresh/--no-refresh"],
    default=None,
    help="Always compare with the disk; or trust an index that is under a day old.",
)
JSON_FLAG = click.Option(["--json", "as_json"], is_flag=True, help="Print JSON.")
NULL_FLAG = click.Option(["-0", "--null"], is_flag=True, help="End each file name with a NUL byte.")
COLOR_FLAG = click.Option(
    ["--color"], type=click.Choice(["auto", "always", "never"]), default="auto", help="When to use color."
)
