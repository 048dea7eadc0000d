"""Parses Perl-style regular expressions, as users of VS Code and ripgrep type them."""

import re
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from lsp_server.patterns.atoms import AtomParser, PatternError
from lsp_server.patterns.nodes import (
    ANY,
    EMPTY,
    NO_WORD_AFTER,
    NO_WORD_BEFORE,
    Anchor,
    Backreference,
    CharSet,
    Group,
    Look,
    Node,
    Repeat,
    Sequence,
    Text,
    build_choice,
    count_positions,
)
from lsp_server.protocol.limits import MAX_REGEX_DEPTH, MAX_REGEX_SIZE

_QUANTIFIER = re.compile(r"(?:([*+?])|\{(?=,?[0-9])([0-9]{0,9})(,?)([0-9]{0,9})\})([?+]?)")
_NAME = r"([^\W\d]\w*)"
_BACKREFERENCE = re.compile(
    rf"\\(?![1-3][0-7]{{2}})([1-9][0-9]?)|\\g\{{?([0-9]{{1,3}})\}}?|\\[kg]\{{{_NAME}\}}|\\k[<']{_NAME}[>']|\(\?P={_NAME}\)"
)
_ANCHORS = {
    "^": Anchor("^"),
    "$": Anchor("$"),
    r"\A": Anchor("^"),
    r"\z": Anchor("$"),
    r"\Z": Anchor("$"),
    r"\<": Anchor(r"\m"),
    r"\>": Anchor(r"\M"),
    r"\b{start}": Anchor(r"\m"),
    r"\b{end}": Anchor(r"\M"),
    r"\b{start-half}": NO_WORD_BEFORE,
    r"\b{end-half}": NO_WORD_AFTER,
    r"\b": Anchor(r"\b"),
    r"\B": Anchor(r"\B"),
    r"\K": Anchor(r"\K"),
}
_TEXT_ANCHORS = {r"\A": Anchor(r"\A"), r"\z": Anchor(r"\Z"), r"\Z": Anchor(r"\Z")}
_ANCHOR = re.compile("|".join(map(re.escape, _ANCHORS)))


class ParsedRegex(NamedTuple):
    node: Node
    has_capital: bool
    # The expression holds a line break outside a set, so it must be parsed with `multiline`.
    has_line_break: bool
    # The engine's name for each capturing group, by its number and by the user's name.
    groups: dict[str, str]


def parse_regex(
    pattern: str, *, ignore_case: bool, multiline: bool = False, namespace: int = 0
) -> ParsedRegex:
    """Raises PatternError. Trees that will be joined need a different `namespace` each, for their groups."""
    parser = _Parser(pattern, ignore_case, multiline, namespace)
    node = parser.parse_choice(0)
    if parser.offset < len(pattern):
        raise PatternError("a ) has no (")
    if count_positions(node) > MAX_REGEX_SIZE:
        raise PatternError(f"the repeats spell out more than {MAX_REGEX_SIZE:,} characters")
    if parser.has_line_break_set and not (multiline or parser.has_line_break):
        raise PatternError("a set of line breaks matches only in a multi-line search")
    return ParsedRegex(node, parser.has_capital, parser.has_line_break, parser.groups)


class _Parser(AtomParser):
    def __init__(self, pattern: str, ignore_case: bool, multiline: bool, namespace: int) -> None:
        super().__init__(pattern, multiline=multiline)
        self.has_line_break = "\n" in pattern or "\r" in pattern
        # A set of only line breaks must match somewhere.
        self.has_line_break_set = False
        self._flags = {"i"} if ignore_case else set()
        self._namespace = namespace
        self._group_count = 0
        self._look_depth = 0
        # The closed groups, by number and by the user's name.
        self.groups: dict[str, str] = {}

    def parse_choice(self, depth: int) -> Node:
        if depth > MAX_REGEX_DEPTH:
            raise PatternError(f"groups nest more than {MAX_REGEX_DEPTH} deep")
        branches = [self._parse_sequence(depth)]
        while self.consume(r"\|"):
            branches.append(self._parse_sequence(depth))
        return build_choice(branches)

    def _parse_sequence(self, depth: int) -> Node:
        items: list[Node] = []
        while self._skip_filler() and self.pattern[self.offset] not in "|)":
            if found := self.consume(r"\(\?(?=[\w-])([imsxuU]*)(?:-([imsxU]+))?\)"):
                self._set_flags(found)
                continue
            if found := self.consume(r"(?s)\\Q(.*?)(?:\\E|\Z)"):
                self.has_capital |= any(map(str.isupper, found[1]))
                atoms: list[Node] = [Text(character, "i" in self._flags) for character in found[1]]
            else:
                atoms = [self._parse_atom(depth)]
            items += atoms[:-1] + [self._parse_quantifier(atom) for atom in atoms[-1:]]
        items = _join_texts(self._normalize_line_breaks(items))
        return items[0] if len(items) == 1 else Sequence(tuple(items))

    def _parse_atom(self, depth: int) -> Node:
        ignore_case = "i" in self._flags
        if self.pattern[self.offset] not in "\\()[{^$.*+?":
            return Text(self.parse_literal(), ignore_case)
        if found := self.consume(_QUANTIFIER):
            raise PatternError(f"{found[0]} has nothing to repeat")
        if found := self.consume(_ANCHOR):
            if found[0] == r"\K" and self._look_depth:
                raise PatternError(r"\K cannot stand in a look-around")
            return (self.multiline and _TEXT_ANCHORS.get(found[0])) or _ANCHORS[found[0]]
        if found := self.consume(_BACKREFERENCE):
            if (name := self.groups.get(found[found.lastindex or 0])) is None:
                raise PatternError(f"{found[0]} follows no such group")
            return Backreference(name, ignore_case, self.multiline)
        if self.multiline and "s" in self._flags and self.consume(r"\."):
            return CharSet(r"\s\S", multiline=True)
        if self.consume(r"\.|\\N(?!\{[A-Za-z])"):
            return ANY
        if self.consume(r"\("):
            return self._parse_group(depth + 1)
        if self.consume(r"\["):
            return self.parse_set(ignore_case)
        atom = self.parse_escape() if self.consume(r"\\") else self.parse_literal()
        if isinstance(atom, str):
            return Text(atom, ignore_case)
        return replace(atom, ignore_case=ignore_case, multiline=self.multiline)

    def _parse_group(self, depth: int) -> Node:
        outer_flags = set(self._flags)
        node: Node
        if found := self.consume(r"\?([imsxuU]*)(?:-([imsxU]+))?:"):
            self._set_flags(found)
            node = self.parse_choice(depth)
        elif found := self.consume(r"\?(<?[=!])"):
            self._look_depth += 1
            node = Look(self.parse_choice(depth), found[1])
            self._look_depth -= 1
        elif self.consume(r"\?>"):
            node = Group(self.parse_choice(depth), None)
        elif found := self.consume(rf"\?(?:P?<|'){_NAME}[>']|(?![?*])"):
            self._group_count += 1
            number = str(self._group_count)
            name = f"g{self._namespace}_{number}"
            node = Group(self.parse_choice(depth), name)
            self.groups[number] = self.groups[found[1] or number] = name
        else:
            raise PatternError(f"({self.pattern[self.offset : self.offset + 2]} is not a supported group")
        if not self.consume(r"\)"):
            raise PatternError("a ( is not closed")
        self._flags = outer_flags
        return node

    def _parse_quantifier(self, item: Node) -> Node:
        self._skip_filler()
        if not (found := self.consume(_QUANTIFIER)):
            return item
        sign, first, comma, last, mode = found.groups()
        min_count = int(sign == "+" if sign else first or 0)
        max_count = (
            (1 if sign == "?" else None) if sign else (int(last) if last else None) if comma else min_count
        )
        if max_count is not None and max_count < min_count:
            raise PatternError(f"the counts in {found[0]} are out of order")
        if "U" in self._flags:
            mode = {"": "?", "?": ""}.get(mode, mode)
        if _is_text(item, "\r") and not min_count:
            # The text has no carriage returns.
            return EMPTY
        repeat = Repeat(
            self._normalize_line_breaks([item], is_required=min_count > 0)[0], min_count, max_count, mode
        )
        if _is_greedy_loop(repeat) and isinstance(item, Repeat) and _is_greedy_loop(item):
            # `(?:x+)+` is `x+`, and an engine would compile two copies of `x` for each level.
            return replace(item, min_count=min_count * item.min_count)
        return repeat

    def _normalize_line_breaks(self, items: list[Node], *, is_required: bool = True) -> list[Node]:
        """Write `\\r\\n` and `\\r` as `\\n`, as they are in the text, and record that they occur."""
        normalized: list[Node] = []
        for item, following in zip(items, [*items[1:], EMPTY], strict=False):
            if _is_text(item, "\r") or _is_text(item, "\n"):
                self.has_line_break = True
                following = following.item if isinstance(following, Repeat) else following
                if not (_is_text(item, "\r") and _is_text(following, "\n")):
                    normalized.append(Text("\n", "i" in self._flags))
                continue
            if isinstance(item, CharSet) and item.members and not item.members.strip("\r\n"):
                self.has_line_break_set |= is_required
                item = replace(item, body=r"\n", members="\n")
            normalized.append(item)
        return normalized

    def _set_flags(self, found: re.Match[str]) -> None:
        self._flags = (self._flags | set(found[1])) - set(found[2] or "")

    def _skip_filler(self) -> bool:
        """Pass comments and free spacing. False at the end of the pattern."""
        self.consume(r"(?:\(\?#[^)]*\)|\s|#.*)*" if "x" in self._flags else r"(?:\(\?#[^)]*\))*")
        return self.offset < len(self.pattern)


def _is_text(node: Node, text: str) -> bool:
    return isinstance(node, Text) and node.text == text


def _is_greedy_loop(node: Repeat) -> bool:
    return node.min_count <= 1 and node.max_count is None and not node.mode


def _join_texts(items: list[Node]) -> list[Node]:
    joined: list[Node] = []
    for ignore_case, run in groupby(items, lambda item: item.ignore_case if isinstance(item, Text) else None):
        if ignore_case is None:
            joined += run
        else:
            joined.append(Text("".join(item.text for item in run if isinstance(item, Text)), ignore_case))
    return joined
