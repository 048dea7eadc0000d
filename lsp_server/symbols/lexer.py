"""A linear lexer that finds comments, strings and interpolations. `lexer_rules` has each language."""

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

type SyntaxClass = Literal["code", "comment", "string"]
type Transition = tuple[int, SyntaxClass]
"""A byte offset, and the class that applies from there on."""

_MAX_PREFIX_BYTES = 3


class Region(NamedTuple):
    """A kind of comment or string."""

    syntax_class: SyntaxClass
    tokens: re.Pattern[bytes]
    """The name of a token's last group is its action. A token without one, such as an escape, is skipped."""


class LexerRules(NamedTuple):
    code_tokens: re.Pattern[bytes]
    interpolation_tokens: re.Pattern[bytes]
    """`code_tokens`, plus the brackets that delimit an interpolation."""
    string_prefix: re.Pattern[bytes] | None
    get_region: Callable[[bytes], Region]
    """Maps an opening delimiter, with its prefix, to the region that it opens."""


def create_region(syntax_class: SyntaxClass, *, skip: bytes = b"", **actions: bytes) -> Region:
    """`actions` has patterns for `close`, `nest`, `interpolation` and `variable`. `skip` is tried first."""
    return Region(syntax_class, _compile_tokens([skip] if skip else [], {k: [v] for k, v in actions.items()}))


def create_rules(
    get_region: Callable[[bytes], Region],
    openers: list[bytes],
    *,
    literal: bytes = b"",
    skip: bytes = b"",
    prefix: bytes = b"",
    format_specifier: bytes = b"",
) -> LexerRules:
    """`literal` matches a whole string token, `skip` code that hides openers, `prefix` a string's letters.

    Start each pattern with a fixed byte: `re` then skips the text between tokens several times faster.
    """
    skipped = [skip] if skip else []
    actions = {"literal": [literal], "open": openers}
    brackets = {"push": [rb"[(\[{]"], "pop": [rb"[)\]}]"], "format": [format_specifier]}
    return LexerRules(
        _compile_tokens(skipped, actions),
        _compile_tokens(skipped, actions | brackets),
        re.compile(rb"(?<![\w\x80-\xff])(?:%b)\Z" % prefix) if prefix else None,
        get_region,
    )


def iter_transitions(text: bytes, rules: LexerRules) -> Iterator[Transition]:
    """Yield the changes of class in order of offset. An unclosed region extends to the end of `text`."""
    return _run_lexer(text, rules, [])


def iter_string_spans(text: bytes, rules: LexerRules) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each closed string that is inside no other, with its interpolations."""
    stack: list[Region | int] = []
    start = None
    for offset, syntax_class in _run_lexer(text, rules, stack):
        if start is None:
            start = offset if syntax_class == "string" else None
        elif not stack:
            yield start, offset
            start = None


def _run_lexer(text: bytes, rules: LexerRules, stack: list[Region | int]) -> Iterator[Transition]:
    """`stack` holds the open regions, and for each open interpolation its bracket depth."""
    position = 0
    while True:
        top = stack[-1] if stack else None
        if isinstance(top, Region):
            tokens = top.tokens
        else:
            tokens = rules.code_tokens if top is None else rules.interpolation_tokens
        if not (token := tokens.search(text, position)):
            return
        start, position = token.span()
        match (token.lastgroup or "").rstrip("0123456789"), top:
            case "open", _:
                start = _include_prefix(text, start, rules)
                stack.append(region := rules.get_region(text[start:position]))
                yield start, region.syntax_class
            case ("close", _) | ("pop", 0):
                stack.pop()
                outer = stack[-1] if stack else None
                yield position, outer.syntax_class if isinstance(outer, Region) else "code"
            case "literal", _:
                yield _include_prefix(text, start, rules), "string"
                yield position, "code"
            case "nest", Region() as region:
                stack.append(region)
            case "interpolation", _:
                stack.append(0)
                yield start, "code"
            case "variable", _:
                yield start, "code"
                yield position, "string"
            case "push", int(depth):
                stack[-1] = depth + 1
            case "pop", int(depth):
                stack[-1] = depth - 1
            case "format", 0:
                stack[-1] = _FORMAT_SPECIFIER
                yield start, "string"


def _include_prefix(text: bytes, start: int, rules: LexerRules) -> int:
    """Return the offset of the letters before the quote at `start`, as in `rb"`, or else `start`."""
    if rules.string_prefix and text[start - 1 : start].isalnum() and text[start] in b"\"'#":
        prefix = rules.string_prefix.search(text, max(start - _MAX_PREFIX_BYTES, 0), start)
        return prefix.start() if prefix else start
    return start


def _compile_tokens(skipped: list[bytes], actions: dict[str, list[bytes]]) -> re.Pattern[bytes]:
    """An empty group at the end of each alternative names its action. A number makes the name unique."""
    tagged = [
        b"(?:%b)(?P<%b%d>)" % (pattern, action.encode(), index)
        for action, patterns in actions.items()
        for index, pattern in enumerate(patterns)
        if pattern
    ]
    return re.compile(b"|".join([*skipped, *tagged]), re.DOTALL)


_FORMAT_SPECIFIER = create_region("string", close=rb"[}\n]", interpolation=rb"\{")
