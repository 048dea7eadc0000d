"""What a line must match, whichever form of search the client sent."""

from collections.abc import Iterable, Mapping, Set

from msgspec import Struct

from lsp_server.patterns.nodes import Node, build_choice

# Line numbers from 1, by path.
type LineSets = Mapping[str, Set[int]]


class Condition(Struct, frozen=True):
    """`node` has a match in the line that passes every given restriction, or if `negated` has none."""

    node: Node
    negated: bool = False
    # The matches become a hit's ranges.
    is_shown: bool = True
    # A match must start in one of these syntax classes.
    syntax_classes: frozenset[str] | None = None
    allowed_lines: LineSets | None = None
    # By path: the (line from 1, column in code points) at which a match must not start.
    excluded_starts: Mapping[str, Set[tuple[int, int]]] | None = None

    @property
    def is_restricted(self) -> bool:
        return (self.syntax_classes, self.allowed_lines, self.excluded_starts) != (None, None, None)


# One of the conditions must hold.
type Clause = tuple[Condition, ...]


class Query(Struct, frozen=True):
    """A line matches if every clause holds in it."""

    clauses: tuple[Clause, ...]
    # Each must hold somewhere in the line's file.
    file_conditions: tuple[Condition, ...] = ()
    multiline: bool = False
    # The lines that do not match are the hits.
    invert: bool = False

    @classmethod
    def from_nodes(cls, shown: Iterable[Node], hidden: Iterable[Node] = ()) -> Query:
        return cls(
            (
                *((Condition(node),) for node in shown),
                *((Condition(node, is_shown=False),) for node in hidden),
            )
        )

    @property
    def needs_syntax(self) -> bool:
        return any(condition.syntax_classes is not None for clause in self.clauses for condition in clause)

    @property
    def is_restricted(self) -> bool:
        return any(condition.is_restricted for clause in self.clauses for condition in clause)

    def get_allowed_lines(self, path: str) -> Set[int] | None:
        """The only lines of `path` that can be hits, if a clause says so."""
        for first, *others in () if self.invert else self.clauses:
            if first.allowed_lines is not None and not others:
                return first.allowed_lines.get(path, frozenset())
        return None

    def list_required_nodes(self) -> tuple[Node, ...]:
        """Nodes that each have a match in every hit. The planner and the prefilter work from these alone."""
        if self.invert:
            return ()
        return tuple(
            build_choice([condition.node for condition in clause])
            for clause in self.clauses
            if not any(condition.negated for condition in clause)
        )


def group_lines_by_path(locations: Iterable[tuple[str, int]]) -> LineSets:
    line_sets: dict[str, set[int]] = {}
    for path, line in locations:
        line_sets.setdefault(path, set()).add(line)
    return line_sets
