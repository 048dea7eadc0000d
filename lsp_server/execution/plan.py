"""The immutable description of one pass over one root."""

import math
from collections.abc import Callable, Iterable

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from lsp_server.patterns.nodes import LINE_START
from lsp_server.query.query import Condition, Query, group_lines_by_path
from lsp_server.scope.scope import Scope
from lsp_server.system.arrays import Ints

# Takes sorted file ids, and returns those to read, in the order in which to read them.
type FileOrder = Callable[[Ints], Ints]


class SearchPlan(Struct, frozen=True):
    scope: Scope
    query: Query
    max_hits: int
    max_per_file: int
    allow_binary: bool = False
    # Only these files of the scope. The ids are sorted.
    file_ids: Ints | None = None
    # Path order, if None.
    order: FileOrder | None = None
    # The pass ends after reading this much. Unlike a time limit, it gives the same hits on every run.
    max_cost_bytes: float = math.inf

    def restrict_to_paths(self, paths: Iterable[str]) -> SearchPlan:
        file_ids = {
            file_id for file_id in map(self.scope.snapshot.listing.find_id, paths) if file_id is not None
        }
        if self.file_ids is not None:
            file_ids.intersection_update(self.file_ids.tolist())
        return replace(self, file_ids=np.array(sorted(file_ids), np.intp))

    def restrict_to_lines(self, locations: Iterable[tuple[str, int]]) -> SearchPlan:
        """The same plan over only these (path, line) pairs."""
        lines = group_lines_by_path(locations)
        clause = (Condition(LINE_START, is_shown=False, allowed_lines=lines),)
        return replace(
            self.restrict_to_paths(lines), query=replace(self.query, clauses=(clause, *self.query.clauses))
        )
