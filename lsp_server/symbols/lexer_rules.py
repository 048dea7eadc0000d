"""The comment and string syntax of each language whose tokens can be told apart without parsing."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from lsp_server.symbols.lexer import LexerRules, Region, create_region, create_rules

_ESCAPE = rb"\\."
_CHARACTER = rb"'(?:\\.[^'\n]{0,10}|[^'\\\n][\x80-\xbf]{0,3})'"
# It stands where an operand is expected, and neither starts nor ends with a space.
_REGEX_LITERAL = (
    rb"/(?:(?<=[(\[=,:!]/)|(?<=[=,:&|?] /)|(?<=return /))(?![/*\s])"
    rb"(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}+\]|[^/\\\n]){1,200}+(?<! )/"
)
_COMMENT_OPENERS = [rb"//", rb"/\*"]
_IDENTIFIER = rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*+"

# Raw strings choose their own delimiters, so the number of regions is unbounded.
_cache_regions = lru_cache(maxsize=64)


@cache
def get_lexer_rules(grammar_name: str) -> LexerRules | None:
    """Return None for a language that needs its parser, as JavaScript does for regex literals."""
    create = _RULE_FACTORIES.get(grammar_name)
    return create() if create else None


def get_approximate_lexer_rules(grammar_name: str) -> LexerRules | None:
    """Like `get_lexer_rules`, but also for JavaScript and TypeScript, where it guesses at regex literals."""
    is_script = grammar_name in ("javascript", "typescript")
    return _create_javascript_rules() if is_script else get_lexer_rules(grammar_name)


@_cache_regions
def _get_common_region(opener: bytes, *, nests: bool = False) -> Region:
    """The regions that most languages share with C."""
    if opener in (b"//", b"#", b"--"):
        return create_region("comment", close=rb"\n")
    if opener == b"/*":
        return create_region("comment", close=rb"\*/", nest=rb"/\*" * nests)
    if opener == b"`":
        return create_region("string", close=opener)
    return create_region("string", skip=_ESCAPE, close=_build_closer(opener))


def _build_closer(quotes: bytes) -> bytes:
    """A string with a single quote character that is not closed ends with its line."""
    return quotes if len(quotes) > 1 else rb"[%b\n]" % quotes


@_cache_regions
def _get_c_region(opener: bytes) -> Region:
    if opener == b"//":
        return create_region("comment", skip=rb"\\\n", close=rb"\n")
    prefix, quote, delimiter = opener.partition(b'"')
    if prefix.endswith(b"R") and delimiter:
        return create_region("string", close=re.escape(b')%b"' % delimiter[:-1]))
    if opener == b"<":
        return create_region("string", close=rb"[>\n]")
    return _get_common_region(quote or opener)


def _create_c_rules() -> LexerRules:
    return create_rules(
        _get_c_region,
        [*_COMMENT_OPENERS, rb'"(?<=R")[^\s"()\\]{0,16}\(', b'"', rb"<(?:(?<=#include <)|(?<=#include<))"],
        # Before a word character, the quotes are digit separators.
        literal=rb"'(?:\\.[^'\n]{0,10}|[^'\\\n]{1,4})'(?!\w)",
        prefix=rb"(?:u8|[uUL])R?|R",
    )


@_cache_regions
def _get_csharp_region(opener: bytes) -> Region:
    if opener.startswith(b"/"):
        return _get_common_region(opener)
    quotes, dollar_count = opener.lstrip(b"$@"), opener.count(b"$")
    if len(quotes) > 1:
        braces = rb"\{{%d}(?!\{)" % dollar_count if dollar_count else b""
        return create_region("string", close=quotes, interpolation=braces)
    skip, close = (b'""', b'"') if b"@" in opener else (_ESCAPE, rb'["\n]')
    return create_region(
        "string", skip=skip + rb"|\{\{", close=close, interpolation=rb"\{" * bool(dollar_count)
    )


def _create_csharp_rules() -> LexerRules:
    openers = [*_COMMENT_OPENERS, rb'@\$?"', rb'\$@"', rb'\${1,16}"(?:"{2,64})?', rb'"(?:"{2,64})?']
    return create_rules(_get_csharp_region, openers, literal=_CHARACTER, skip=b"::", format_specifier=b":")


@_cache_regions
def _get_javascript_region(opener: bytes) -> Region:
    if opener == b"`":
        return create_region("string", skip=_ESCAPE, close=opener, interpolation=rb"\$\{")
    return _get_common_region(opener)


@cache
def _create_javascript_rules() -> LexerRules:
    return create_rules(_get_javascript_region, [*_COMMENT_OPENERS, b'"', b"'", b"`"], literal=_REGEX_LITERAL)


@_cache_regions
def _get_kotlin_region(opener: bytes) -> Region:
    if opener.startswith(b"/"):
        return _get_common_region(opener, nests=True)
    dollars = rb"\${%d}" % max(opener.count(b"$"), 1)
    skip, close = (b"", b'"{3,}') if opener.endswith(b'"""') else (_ESCAPE, rb'["\n]')
    return create_region(
        "string", skip=skip, close=close, interpolation=dollars + rb"\{", variable=dollars + _IDENTIFIER
    )


def _create_kotlin_rules() -> LexerRules:
    openers = [*_COMMENT_OPENERS, rb'\${1,16}"(?:"")?', rb'"(?:"")?']
    return create_rules(_get_kotlin_region, openers, literal=_CHARACTER, skip=rb"`[^`\n]*+`")


@_cache_regions
def _get_lua_region(opener: bytes) -> Region:
    if opener.endswith(b"["):
        closer = rb"\]%b\]" % (b"=" * opener.count(b"="))
        return create_region("comment" if opener.startswith(b"--") else "string", close=closer)
    if opener == b"--":
        return _get_common_region(opener)
    return create_region("string", skip=rb"\\z\s*+|" + _ESCAPE, close=_build_closer(opener))


@_cache_regions
def _get_python_region(opener: bytes) -> Region:
    quotes = opener.lstrip(b"bBfFrRtTuU")
    prefix = opener.removesuffix(quotes).lower()
    if not prefix.strip(b"bru"):
        return _get_common_region(quotes)
    named_escape = b"" if b"r" in prefix else rb"\\N\{|"
    skip = named_escape + rb"\\[^{]|\{\{"
    return create_region("string", skip=skip, close=_build_closer(quotes), interpolation=rb"\{")


def _create_python_rules() -> LexerRules:
    openers = [b"#", b'"(?:"")?', b"'(?:'')?"]
    return create_rules(_get_python_region, openers, prefix=rb"(?i:[bft]r?|r[bft]?|u)", format_specifier=b":")


@_cache_regions
def _get_rust_region(opener: bytes) -> Region:
    if opener.startswith(b"/"):
        return _get_common_region(opener, nests=True)
    return create_region(
        "string", skip=b"" if b"r" in opener else _ESCAPE, close=b'"' + b"#" * opener.count(b"#")
    )


def _create_rust_rules() -> LexerRules:
    openers = [*_COMMENT_OPENERS, b'"', rb'#(?<=r#)#{0,254}"']
    return create_rules(_get_rust_region, openers, literal=_CHARACTER, prefix=rb"[bc]r?|r")


@_cache_regions
def _get_swift_region(opener: bytes) -> Region:
    if opener in (b"//", b"/*"):
        return _get_common_region(opener, nests=True)
    quotes, hashes = opener.lstrip(b"#"), b"#" * opener.count(b"#")
    close = quotes + hashes + (rb"|\n" if quotes == b'"' else b"")
    return create_region("string", skip=rb"\\%b[^(]" % hashes, close=close, interpolation=rb"\\%b\(" % hashes)


def _create_swift_rules() -> LexerRules:
    openers = [*_COMMENT_OPENERS, rb'"(?:"")?', rb'##{0,16}(?:"(?:""(?=\s))?|/)']
    return create_rules(_get_swift_region, openers, literal=_REGEX_LITERAL)


@cache
def _get_markdown_region(_opener: bytes) -> Region:
    return create_region("comment", close=b"-->")


def _create_markdown_rules() -> LexerRules:
    """Only HTML comments, outside fenced blocks and code spans, are not code."""
    fenced_block = rb"(?m:^)[ ]{0,3}(?P<fence>```++|~~~++)[^`\n]*+\n.*?(?:(?m:^)[ ]{0,3}(?P=fence)|\Z)"
    return create_rules(_get_markdown_region, [b"<!--"], skip=fenced_block + rb"|`[^`\n]++`")


_RULE_FACTORIES: frozendict[str, Callable[[], LexerRules]] = frozendict(
    c=_create_c_rules,
    cpp=_create_c_rules,
    csharp=_create_csharp_rules,
    go=lambda: create_rules(_get_common_region, [*_COMMENT_OPENERS, b'"', b"`"], literal=_CHARACTER),
    java=lambda: create_rules(_get_common_region, [*_COMMENT_OPENERS, b'"(?:"")?'], literal=_CHARACTER),
    kotlin=_create_kotlin_rules,
    lua=lambda: create_rules(_get_lua_region, [rb"--(?:\[=*+\[)?", rb"\[=*+\[", b'"', b"'"]),
    markdown=_create_markdown_rules,
    python=_create_python_rules,
    rust=_create_rust_rules,
    swift=_create_swift_rules,
)
