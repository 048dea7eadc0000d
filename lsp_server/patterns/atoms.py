"""The parts of a regular expression that stand for one character: escapes and bracket sets."""

import contextlib
import re
import unicodedata

import regex
from msgspec.structs import replace

from lsp_server.patterns.nodes import CharSet, Choice, Look, Node, Sequence, build_choice

# The planner enumerates the members of a set up to this size.
MAX_MEMBERS = 10
# A set operator is looked for this many characters after the opening bracket.
MAX_SET_EXPRESSION = 2_000
# `~~` doubles the tree, so nesting and operators share one bound.
MAX_SET_DEPTH = 30

_CONTROLS = {"a": "\a", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "R": "\n"}
_CLASSES = {letter: f"\\{letter}" for letter in "dDsSwW"} | {"h": r"\t\p{Zs}", "H": r"\P{Blank}"}
# As pairs of first and last character.
_POSIX = {
    "alnum": "09AZaz",
    "alpha": "AZaz",
    "ascii": "\0\x7f",
    "blank": "\t\t  ",
    "cntrl": "\0\x1f\x7f\x7f",
    "digit": "09",
    "graph": "!~",
    "lower": "az",
    "print": " ~",
    "punct": "!/:@[`{~",
    "space": "\t\r  ",
    "upper": "AZ",
    "word": "09AZ__az",
    "xdigit": "09AFaf",
}
_HEX = "[0-9a-fA-F]"
_SURROGATE_PAIR = re.compile(rf"u([dD][89abAB]{_HEX}{{2}})\\u([dD][c-fC-F]{_HEX}{{2}})")
_CODE_POINT = re.compile(rf"[xuU]\{{({_HEX}{{1,8}})\}}|x({_HEX}{{2}})|u({_HEX}{{4}})|U({_HEX}{{8}})")


_SET_OPERATOR = re.compile("&&|--|~~")


class PatternError(ValueError):
    """A regular expression cannot be used, and the message says why."""


class AtomParser:
    """A cursor in a pattern, and the atoms that can be parsed there."""

    def __init__(self, pattern: str, *, multiline: bool) -> None:
        self.pattern, self.multiline = pattern, multiline
        self.offset = 0
        # Whether a capital was typed as itself, for smart case.
        self.has_capital = False
        self._operator_count = 0

    def consume(self, expected: str | re.Pattern[str]) -> re.Match[str] | None:
        if found := re.compile(expected).match(self.pattern, self.offset):
            self.offset = found.end()
        return found

    def read_character(self) -> str:
        if self.offset == len(self.pattern):
            raise PatternError("the pattern ends too early")
        self.offset += 1
        return self.pattern[self.offset - 1]

    def parse_literal(self) -> str:
        character = self.read_character()
        self.has_capital |= character.isupper()
        return character

    def parse_escape(self) -> str | CharSet:
        """Parse what follows a backslash."""
        if found := self.consume(_SURROGATE_PAIR):
            return bytes.fromhex(found[1] + found[2]).decode("utf-16-be")
        if found := self.consume(_CODE_POINT):
            if (code := int(found[found.lastindex or 0], 16)) > 0x10FFFF:
                raise PatternError(f"\\{found[0]} is not a code point")
            return chr(code)
        if found := self.consume(r"0[0-7]{0,2}|[1-3][0-7]{2}"):
            return chr(int(found[0], 8))
        if found := self.consume(r"c([A-Za-z])"):
            return chr(ord(found[1]) % 32)
        if found := self.consume(r"([pP])(?:\{(\^?[\w =:&.-]{1,80})\}|([A-Za-z]))"):
            return _parse_property(f"\\{found[1]}{{{found[2] or found[3]}}}")
        if found := self.consume(r"N\{([\w -]{1,100})\}"):
            try:
                return unicodedata.lookup(found[1])[0]
            except KeyError:
                raise PatternError(f"no character is named {found[1]}") from None
        character = self.read_character()
        if character in _CLASSES:
            return CharSet(_CLASSES[character])
        if character.isascii() and character.isalnum() and character not in _CONTROLS:
            raise PatternError(f"unknown escape \\{character}")
        return _CONTROLS.get(character, character)

    def parse_set(self, ignore_case: bool) -> Node:
        """Parse what follows an opening bracket. As in Perl, `[` is literal in a set with no operator."""
        start, operator_count = self.offset, self._operator_count
        if _SET_OPERATOR.search(self.pattern, start, start + MAX_SET_EXPRESSION):
            with contextlib.suppress(PatternError):
                node = self._parse_set_expression(ignore_case, 0)
                if self._operator_count > operator_count:
                    return node
            self.offset, self._operator_count = start, operator_count
        negated = bool(self.consume(r"\^"))
        members = self._parse_members(ignore_case, r"\]", is_first=True)
        self.offset += 1
        return replace(members, negated=True, members=None) if negated else members

    def _parse_set_expression(self, ignore_case: bool, depth: int) -> Node:
        """ripgrep's nested sets and operators, written as look-aheads. The operators associate leftward."""
        negated = bool(self.consume(r"\^"))
        node = self._parse_union(ignore_case, depth, is_first=True)
        while operator := self.consume(_SET_OPERATOR):
            self._operator_count += 1
            depth += 3
            other = self._parse_union(ignore_case, depth, is_first=False)
            if operator[0] == "~~":
                node = Choice((_subtract_sets(node, other), _subtract_sets(other, node)))
            else:
                node = Sequence((Look(other, "=" if operator[0] == "&&" else "!"), node))
        self.offset += 1
        return _subtract_sets(CharSet(r"\s\S", multiline=self.multiline), node) if negated else node

    def _parse_union(self, ignore_case: bool, depth: int, *, is_first: bool) -> Node:
        if depth > MAX_SET_DEPTH:
            raise PatternError("a set nests too deeply")
        items: list[Node] = []
        while True:
            members = self._parse_members(ignore_case, r"\]|&&|--|~~|\[(?!:\^?[a-z]+:\])", is_first=is_first)
            items += [members] if members.body else []
            if not self.consume(r"\["):
                return build_choice(items or [CharSet(r"\s\S", negated=True)])
            items.append(self._parse_set_expression(ignore_case, depth + 1))
            is_first = False

    def _parse_members(self, ignore_case: bool, terminator: str, *, is_first: bool) -> CharSet:
        """Parse up to `terminator`. A `]` or `-` that comes first in a set is a member."""
        spans: list[tuple[int, int]] = []
        classes = ""
        is_terminator = re.compile(terminator).match
        while not is_terminator(self.pattern, self.offset) or (
            is_first and self.pattern[self.offset] in "]-"
        ):
            is_first = False
            if self.offset == len(self.pattern):
                raise PatternError("a [ is not closed")
            if found := self.consume(r"\[:(\^?)([a-z]+):\]"):
                spans += _expand_posix_class(found[2], negated=bool(found[1]))
            elif isinstance(first := self._parse_member(), CharSet):
                classes += first.body
            elif is_terminator(self.pattern, self.offset) or not self.consume(r"-(?!\])"):
                spans.append((ord(first), ord(first)))
            elif isinstance(last := self._parse_member(), CharSet):
                spans += [(ord(first), ord(first)), (ord("-"), ord("-"))]
                classes += last.body
            elif last < first:
                raise PatternError(f"the range {first}-{last} is out of order")
            else:
                spans.append((ord(first), ord(last)))
        members = None
        if not classes and sum(last - first + 1 for first, last in spans) <= MAX_MEMBERS:
            members = "".join(chr(code) for first, last in spans for code in range(first, last + 1))
        body = "".join(f"\\U{first:08x}" + f"-\\U{last:08x}" * (last > first) for first, last in spans)
        return CharSet(body + classes, False, ignore_case, members, self.multiline)

    def _parse_member(self) -> str | CharSet:
        if self.consume(r"\\b"):
            return "\b"
        return self.parse_escape() if self.consume(r"\\") else self.parse_literal()


def _subtract_sets(node: Node, other: Node) -> Node:
    return Sequence((Look(other, "!"), node))


def _parse_property(source: str) -> CharSet:
    try:
        # A name that the module does not know would otherwise be read as plain letters.
        if regex.compile(source).fullmatch(source[1:]):
            raise regex.error("not a property")
    except regex.error:
        raise PatternError(f"unknown property {source}") from None
    return CharSet(source)


def _expand_posix_class(name: str, *, negated: bool) -> list[tuple[int, int]]:
    if name not in _POSIX:
        raise PatternError(f"unknown class [:{name}:]")
    edges = [ord(character) for character in _POSIX[name]]
    if negated:
        edges = [0, *(edge + (1 if index % 2 else -1) for index, edge in enumerate(edges)), 0x10FFFF]
    return [(first, last) for first, last in zip(edges[::2], edges[1::2], strict=True) if first <= last]
