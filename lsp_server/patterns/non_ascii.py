"""Tells whether a tree can match ASCII text. If not, ASCII files are ruled out although it has no key."""

from lsp_server.patterns.characters import fold_case
from lsp_server.patterns.exact import list_ascii_members
from lsp_server.patterns.nodes import CharSet, Choice, Group, Node, Repeat, Sequence, Text

# These bound the part of a tree that is examined, since each of its sets is compiled.
MAX_ITEMS = 8
MAX_DEPTH = 3


def requires_non_ascii(node: Node, depth: int = 0) -> bool:
    """True only if every match of `node` holds a non-ASCII character."""
    match node:
        case Text():
            return not fold_case(node.text).isascii()
        case CharSet():
            return not node.negated and not list_ascii_members(node)
        case Group() | Repeat() if depth < MAX_DEPTH and (isinstance(node, Group) or node.min_count):
            return requires_non_ascii(node.item, depth + 1)
        case Sequence() if depth < MAX_DEPTH:
            return any(requires_non_ascii(item, depth + 1) for item in node.items[:MAX_ITEMS])
        case Choice() if depth < MAX_DEPTH and len(node.items) <= MAX_ITEMS:
            return all(requires_non_ascii(item, depth + 1) for item in node.items)
    return False
