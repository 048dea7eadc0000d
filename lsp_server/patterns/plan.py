"""The planner: from a tree to the literals that a matching line must hold.

Invariant: a line that matches satisfies the plan, ignoring case. The reverse need not hold, so whatever
is not understood becomes EVERYTHING. The method is that of Russ Cox's "Regular Expression Matching with
a Trigram Index", with literals for leaves so that scanners can use a plan too.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import NamedTuple

from msgspec import Struct

from lsp_server.patterns.nodes import (
    Anchor,
    CharSet,
    Choice,
    Group,
    Look,
    Node,
    Repeat,
    Sequence,
    Text,
    unwrap_whole_word,
)

# Each string in a set costs its own index look-ups.
MAX_STRINGS = 16
# A longer sequence says no more than its start does, and would make the plan huge.
MAX_ITEMS = 100


class AllOf(Struct, frozen=True):
    parts: tuple[Plan, ...]


class AnyOf(Struct, frozen=True):
    parts: tuple[Plan, ...]


class Word(Struct, frozen=True):
    """A literal with no word character on either side."""

    text: str


type Plan = str | Word | AllOf | AnyOf
EVERYTHING = AllOf(())


def build_plan(nodes: Iterable[Node]) -> Plan:
    """The plan for lines that match all of `nodes`."""
    return _build_all_of(
        node.text or EVERYTHING if isinstance(node, Text) else _analyze_node(node).to_plan() for node in nodes
    )


def narrow_plan(plan: Plan, split: Callable[[str], Iterable[str]]) -> Plan:
    """Replace each literal by the substrings that `split` returns for it."""
    if isinstance(plan, str | Word):
        text = plan if isinstance(plan, str) else plan.text
        parts = list(split(text))
        return plan if parts == [text] else _build_all_of(filter(None, parts))
    build = _build_all_of if isinstance(plan, AllOf) else _build_any_of
    return build(narrow_plan(part, split) for part in plan.parts)


def find_required_literals(plan: Plan) -> list[str]:
    """Literals, as long as can be had, of which every matching line holds one. Empty if there are none."""
    if isinstance(plan, str):
        return [plan]
    if isinstance(plan, Word):
        return [plan.text]
    options = [find_required_literals(part) for part in plan.parts]
    if isinstance(plan, AnyOf):
        return [literal for option in options for literal in option]
    return max(options, key=lambda option: (min(map(len, option)), -len(option)), default=[])


def describe_plan(plan: Plan) -> str:
    if isinstance(plan, str):
        return repr(plan)
    if isinstance(plan, Word):
        return f"word {plan.text!r}"
    parts = [
        describe_plan(part) if isinstance(part, str | Word) else f"({describe_plan(part)})"
        for part in plan.parts
    ]
    return (" AND " if isinstance(plan, AllOf) else " OR ").join(parts) or "everything"


class _Analysis(NamedTuple):
    """Every match starts with one of `prefixes`, ends with one of `suffixes`, and satisfies `plan`."""

    prefixes: frozenset[str]
    suffixes: frozenset[str]
    # The prefixes are the whole matches.
    exact: bool = False
    plan: Plan = EVERYTHING

    def to_plan(self) -> Plan:
        return _build_all_of(
            [self.plan, _build_any_of(sorted(self.prefixes)), _build_any_of(sorted(self.suffixes))]
        )


def _build_exact(strings: Iterable[str], plan: Plan = EVERYTHING) -> _Analysis:
    whole = frozenset(strings)
    return _Analysis(whole, whole, True, plan)


_UNKNOWN = _Analysis(frozenset([""]), frozenset([""]))


def _analyze_node(node: Node) -> _Analysis:
    match node:
        case Text():
            return _build_exact([node.text])
        case CharSet(members=str(members)):
            return _build_exact(member.lower() if member.isascii() else member for member in members)
        case Sequence() if inner := unwrap_whole_word(node):
            return _UNKNOWN._replace(plan=_plan_word(inner))
        case Sequence():
            analyses = [_analyze_node(item) for item in node.items[:MAX_ITEMS]]
            return reduce(
                _concatenate_analyses,
                analyses + [_UNKNOWN] * (len(node.items) > MAX_ITEMS),
                _build_exact([""]),
            )
        case Choice():
            return _merge_branches([_analyze_node(item) for item in node.items])
        case Repeat(min_count=0, max_count=1):
            return _merge_branches([_analyze_node(node.item), _build_exact([""])])
        case Repeat() if node.min_count:
            once = _analyze_node(node.item)
            # Three copies give every trigram that more would.
            analyses = [once] * min(node.min_count, 3)
            return reduce(_concatenate_analyses, analyses)._replace(
                exact=once.exact and node.max_count == len(analyses) == node.min_count
            )
        case Group():
            return _analyze_node(node.item)
        case Look(kind="=" | "<="):
            return _build_exact([""], _analyze_node(node.item).to_plan())
        case Look() | Anchor():
            return _build_exact([""])
    return _UNKNOWN


def _plan_word(node: Node) -> Plan:
    if isinstance(node, Choice):
        return _build_any_of(map(_plan_word, node.items))
    return Word(node.text) if isinstance(node, Text) and node.text else _analyze_node(node).to_plan()


def _concatenate_analyses(first: _Analysis, second: _Analysis) -> _Analysis:
    if len(first.suffixes) * len(second.prefixes) > MAX_STRINGS:
        plan = _build_all_of([first.to_plan(), second.to_plan()])
        return _Analysis(first.prefixes, second.suffixes, False, plan)
    junctions = frozenset(suffix + prefix for suffix in first.suffixes for prefix in second.prefixes)
    plan = _build_all_of(
        [
            first.plan,
            second.plan,
            EVERYTHING if first.exact or second.exact else _build_any_of(sorted(junctions)),
        ]
    )
    return _Analysis(
        junctions if first.exact else first.prefixes,
        junctions if second.exact else second.suffixes,
        first.exact and second.exact,
        plan,
    )


def _merge_branches(branches: list[_Analysis]) -> _Analysis:
    prefixes = frozenset().union(*(branch.prefixes for branch in branches))
    suffixes = frozenset().union(*(branch.suffixes for branch in branches))
    exact = all(branch.exact for branch in branches)
    if exact and len(prefixes) <= MAX_STRINGS:
        return _build_exact(prefixes, _build_any_of(branch.plan for branch in branches))
    return _Analysis(
        prefixes if len(prefixes) <= MAX_STRINGS else _UNKNOWN.prefixes,
        suffixes if len(suffixes) <= MAX_STRINGS else _UNKNOWN.suffixes,
        False,
        _build_any_of(branch.to_plan() for branch in branches),
    )


def _build_all_of(plans: Iterable[Plan]) -> Plan:
    parts = dict.fromkeys(
        part for plan in plans for part in (plan.parts if isinstance(plan, AllOf) else [plan])
    )
    return next(iter(parts)) if len(parts) == 1 else AllOf(tuple(parts))


def _build_any_of(plans: Iterable[Plan]) -> Plan:
    parts = dict.fromkeys(
        part for plan in plans for part in (plan.parts if isinstance(plan, AnyOf) else [plan])
    )
    if "" in parts or EVERYTHING in parts:
        return EVERYTHING
    return next(iter(parts)) if len(parts) == 1 else AnyOf(tuple(parts))
