"""The syntax tree that every search term becomes. A line break in the text is always `\\n`."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct


class Text(Struct, frozen=True):
    text: str
    ignore_case: bool


class CharSet(Struct, frozen=True):
    """One character from a set."""

    # The source between the brackets, for the `regex` package.
    body: str
    negated: bool = False
    ignore_case: bool = False
    # Every character of the set, if they are few and known.
    members: str | None = None
    # Unless this is set, a line break is removed from the set.
    multiline: bool = False


class Sequence(Struct, frozen=True):
    items: tuple[Node, ...]


class Choice(Struct, frozen=True):
    items: tuple[Node, ...]


class Repeat(Struct, frozen=True):
    item: Node
    min_count: int
    max_count: int | None
    # "" is greedy, "?" lazy and "+" possessive.
    mode: str = ""


class Group(Struct, frozen=True):
    """A capturing group, or an atomic one if `name` is None."""

    item: Node
    name: str | None


class Look(Struct, frozen=True):
    item: Node
    kind: str  # "=", "!", "<=" or "<!"


class Anchor(Struct, frozen=True):
    """`source` is its spelling for the `regex` package."""

    source: Literal["^", "$", r"\A", r"\Z", r"\b", r"\B", r"\m", r"\M", r"\K", r"(?<!\w)", r"(?!\w)"]


class Backreference(Struct, frozen=True):
    name: str
    ignore_case: bool
    multiline: bool = False


type Node = Text | CharSet | Sequence | Choice | Repeat | Group | Look | Anchor | Backreference

ANY = CharSet(r"\n", negated=True)
EMPTY = Sequence(())
LINE_START, LINE_END = Anchor("^"), Anchor("$")
NO_WORD_BEFORE, NO_WORD_AFTER = Anchor(r"(?<!\w)"), Anchor(r"(?!\w)")


def wrap_whole_word(node: Node) -> Node:
    return Sequence((NO_WORD_BEFORE, node, NO_WORD_AFTER))


def unwrap_whole_word(node: Node) -> Node | None:
    """The inverse of `wrap_whole_word`, or None for any other node."""
    if (
        isinstance(node, Sequence)
        and len(node.items) == 3
        and node.items[::2] == (NO_WORD_BEFORE, NO_WORD_AFTER)
    ):
        return node.items[1]
    return None


def build_choice(nodes: list[Node]) -> Node:
    return nodes[0] if len(nodes) == 1 else Choice(tuple(nodes))


def iter_nodes(node: Node) -> Iterator[Node]:
    """`node` and all its descendants."""
    yield node
    if isinstance(node, Sequence | Choice):
        for item in node.items:
            yield from iter_nodes(item)
    elif isinstance(node, Repeat | Group | Look):
        yield from iter_nodes(node.item)


def is_literal(node: Node) -> bool:
    """Whether `node` is fixed text or a choice of such, perhaps as whole words. It cannot backtrack."""
    node = unwrap_whole_word(node) or node
    return isinstance(node, Text) or (
        isinstance(node, Choice) and all(isinstance(item, Text) for item in node.items)
    )


def count_positions(node: Node) -> int:
    """How many characters an engine compiles. It unrolls the mandatory copies of a repeat, plus the loop."""
    match node:
        case Text():
            return len(node.text)
        case Sequence() | Choice():
            return 1 + sum(map(count_positions, node.items))
        case Repeat():
            return 1 + count_positions(node.item) * max(
                node.min_count + (node.max_count != node.min_count), 1
            )
        case Group() | Look():
            return 1 + count_positions(node.item)
    return 1
