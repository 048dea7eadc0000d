"""The params of a search. Each is defined once, for LSP, the command line, MCP and the check of the docs."""

from typing import Annotated, Literal

import msgspec

from lsp_server.protocol.errors import InvalidParamsError
from lsp_server.protocol.limits import MAX_CONTEXT, MAX_PATTERN, MAX_SUGGESTIONS
from lsp_server.protocol.options import define_option

type Strings = tuple[str, ...]


class ScopeParams(msgspec.Struct, frozen=True, rename="camel"):
    """Which files an operation looks at."""

    include: Annotated[Strings, define_option("Only files that match these globs, such as *.{c,h}.")] = ()
    exclude: Annotated[Strings, define_option("No files that match these globs.")] = ()
    include_any_case: Annotated[Strings, define_option("As `include`, ignoring case.")] = ()
    exclude_any_case: Annotated[Strings, define_option("As `exclude`, ignoring case.")] = ()
    languages: Annotated[Strings, define_option("Only files in these languages.", "-t", "--type")] = ()
    exclude_languages: Annotated[
        Strings, define_option("No files in these languages.", "-T", "--type-not")
    ] = ()
    paths: Annotated[Strings, define_option("Only these files and directories.")] = ()
    base_uri: (
        Annotated[str, define_option("The directory to which globs and path filters are relative.")] | None
    ) = None
    max_depth: (
        Annotated[
            int,
            define_option("At most this many directory levels below each path.", "-d", "--max-depth", ge=0),
        ]
        | None
    ) = None
    no_ignore: Annotated[
        bool, define_option("Also search what .gitignore, .ignore and .rgignore hide.", "-u", "--no-ignore")
    ] = False
    binary: Annotated[bool, define_option("Search binary files as text.", "-a", "--text")] = False


class SearchParams(ScopeParams, frozen=True, rename="camel"):
    keywords: (
        Annotated[Strings, define_option("Whole words that a line must hold.", "-k", "--keyword")] | None
    ) = None
    pattern: Annotated[str, define_option("The text or regex to find.", max_length=MAX_PATTERN)] | None = None
    or_patterns: Annotated[Strings, define_option("More patterns, of which any may match instead.")] = ()
    query: (
        Annotated[
            str,
            define_option(
                "A search in the query language, best hit first.", "--query", max_length=MAX_PATTERN
            ),
        ]
        | None
    ) = None
    match: Annotated[
        Literal["and", "or"], define_option("A line holds all the keywords, or any.", "--match")
    ] = "and"
    regex: Annotated[
        bool, define_option("The pattern is a Perl-style regular expression.", "-P", "--regex", "--pcre2")
    ] = False
    case: (
        Annotated[
            Literal["sensitive", "insensitive", "smart"],
            define_option("smart: sensitive if a capital is typed."),
        ]
        | None
    ) = None
    whole_word: Annotated[bool, define_option("Match whole words only.", "-w", "--word-regexp")] = False
    whole_line: Annotated[bool, define_option("Match whole lines only.", "-x", "--line-regexp")] = False
    invert: Annotated[bool, define_option("Find the lines that do not match.", "-v", "--invert-match")] = (
        False
    )
    multiline: Annotated[bool, define_option("A match may span lines.", "-U", "--multiline")] = False

    max_hits: Annotated[int, define_option("At most this many lines in all.", "--max-hits")] = 0
    max_per_file: Annotated[int, define_option("At most this many lines a file.", "-m", "--max-count")] = 0
    timeout_ms: Annotated[int, define_option("The deadline in milliseconds; 0 means 10000.", le=2**53)] = 0
    exhaustive: Annotated[bool, define_option("Lift the default caps.")] = False

    context: Annotated[
        int,
        define_option("Lines to show before and after each match.", "-C", "--context", ge=0, le=MAX_CONTEXT),
    ] = 0
    before_context: (
        Annotated[
            int,
            define_option("Lines to show before each match.", "-B", "--before-context", ge=0, le=MAX_CONTEXT),
        ]
        | None
    ) = None
    after_context: (
        Annotated[
            int,
            define_option("Lines to show after each match.", "-A", "--after-context", ge=0, le=MAX_CONTEXT),
        ]
        | None
    ) = None
    merge_context: Annotated[
        bool, define_option("Return each line once: context stops at the neighbouring hits.")
    ] = False
    full_lines: Annotated[bool, define_option("Return long lines whole, with every match.")] = False
    containers: Annotated[bool, define_option("Name the definition around each hit.", "--containers")] = False
    max_suggestions: Annotated[
        int,
        define_option(
            "Suggest up to this many definitions and files.", "--max-suggestions", ge=0, le=MAX_SUGGESTIONS
        ),
    ] = 0
    order: (
        Annotated[Literal["path", "relevance"], define_option("relevance: definitions first.", "--order")]
        | None
    ) = None
    explain: Annotated[bool, define_option("Give each ranked hit its scoring factors.")] = False
    active_uri: Annotated[str, define_option("The document that the user is in, for ranking.")] | None = None

    replacement: (
        Annotated[str, define_option("The text that replaces each match.", max_length=MAX_PATTERN)] | None
    ) = None
    preserve_case: Annotated[
        bool, define_option("Give the replacement the case of each match.", "--preserve-case")
    ] = False
    partial_result_token: int | str | None = None


def convert_params[Params](values: object, kind: type[Params]) -> Params:
    """Raises InvalidParamsError. A null field counts as absent, and Lua sends `[]` for `{}`."""
    if values is None or values == []:
        values = {}
    if not isinstance(values, dict):
        raise InvalidParamsError("`params` must be an object")
    given = {key: value for key, value in values.items() if value is not None}
    try:
        return msgspec.convert(given, kind)
    except msgspec.ValidationError as error:
        raise InvalidParamsError(str(error).replace("`$.", "`")) from None
    except UnicodeEncodeError as error:
        field = next((key for key, value in given.items() if value == error.object), "params")
        raise InvalidParamsError(f"`{field}` holds half of a surrogate pair") from None
