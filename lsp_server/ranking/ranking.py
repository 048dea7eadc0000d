"""Finds the best hits of a request without reading every match.

A first pass reads files in priority order until the page is full. If matches remain, further passes fetch
the lines that define a typed name, and then run the refinements of `passes`.
"""

from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict, replace

from lsp_server.definitions.symbol import Symbol
from lsp_server.execution.context import SearchContext
from lsp_server.execution.execution import Execution
from lsp_server.execution.plan import FileOrder, SearchPlan
from lsp_server.protocol.hits import Hit
from lsp_server.protocol.limits import DEFAULT_HITS
from lsp_server.query.request import SearchRequest
from lsp_server.ranking.definitions import iter_named_definitions, match_symbol_terms
from lsp_server.ranking.passes import MAX_REFINED_FILE_BYTES, plan_refinements
from lsp_server.ranking.score import DefinitionMatch, Score, score_definition, score_hits
from lsp_server.ranking.terms import PlainTerms
from lsp_server.scope.priority import build_priority
from lsp_server.scope.snapshot import Snapshot
from lsp_server.searcher.hits import FileHits, HitFormat, HitListSink
from lsp_server.symbols.kinds import MAJOR_KINDS
from lsp_server.system.arrays import Ints, find_indices


class RootPlan(NamedTuple):
    plan: SearchPlan
    # For `sym:`, the definitions to whose lines the plan is restricted.
    definitions: list[Symbol] | None


class LocatedHit(Struct, gc=False):
    snapshot: Snapshot
    path: str
    hit: Hit
    # The lines of a multi-line match share the score of the first.
    score: Score


class RankedSearch:
    def __init__(self, request: SearchRequest, hit_format: HitFormat, context: SearchContext) -> None:
        self._request, self._sink, self._context = request, HitListSink(hit_format), context
        self._terms = PlainTerms.from_request(request)
        self._roots: list[_RootSearch] = []

    def add_root(self, root_plan: RootPlan) -> None:
        """Raises CancelledError. What was found until then is kept."""
        root = _RootSearch(self._request, self._terms, root_plan.plan, self._sink, self._context)
        self._roots.append(root)
        root.run_passes(root_plan.definitions)

    def get_best_hits(self) -> tuple[list[LocatedHit], bool]:
        """The page, and whether a cap left a matching line out."""
        ranked = [located for root in self._roots for located in root.list_hits()]
        ranked.sort(key=attrgetter("score"))
        page = _apply_caps(ranked, self._request.max_hits, self._request.max_per_file)
        if self._request.params.explain:
            for located in page:
                located.hit.factors = asdict(located.score)
        return page, len(page) < len(ranked) or any(root.is_truncated for root in self._roots)


class _RootSearch:
    def __init__(
        self,
        request: SearchRequest,
        terms: PlainTerms,
        plan: SearchPlan,
        sink: HitListSink,
        context: SearchContext,
    ) -> None:
        self._terms, self._sink, self._context = terms, sink, context
        self._snapshot = plan.scope.snapshot
        self._priority = build_priority(self._snapshot, request.params.active_uri)
        # A short page is cut from the default one, so that clients with different caps list the same rows.
        self._plan = replace(plan, order=self._priority.sort_files, max_hits=max(plan.max_hits, DEFAULT_HITS))
        # By path, in the order of reading, and then by line.
        self._hits: dict[str, dict[int, LocatedHit]] = {}
        self.is_truncated = False

    def run_passes(self, definitions: list[Symbol] | None) -> None:
        """`definitions` are those of `sym:` terms, if the plan is restricted to them."""
        self.is_truncated = self._run_pass(self._plan)
        if not self._hits or self._plan.query.multiline:
            return
        unread_order = self._build_unread_order() if self.is_truncated else None
        if definitions is not None:
            self._add_definitions((match_symbol_terms(self._terms, each), each) for each in definitions)
            return
        plan = self._plan if self.is_truncated else self._plan.restrict_to_paths(self._hits)
        self._add_definitions(iter_named_definitions(self._terms, plan, self._priority, self._context))
        if unread_order:
            self._run_refinements(unread_order)

    def list_hits(self) -> list[LocatedHit]:
        """In the order of path and line."""
        return [lines[line] for _, lines in sorted(self._hits.items()) for line in sorted(lines)]

    def _add_definitions(self, matches: Iterable[tuple[DefinitionMatch, Symbol]]) -> None:
        definitions = list(matches)
        try:
            if self.is_truncated:
                locations = dict.fromkeys(symbol.location for _, symbol in definitions)
                unseen = [(path, line) for path, line in locations if line not in self._hits.get(path, ())]
                if unseen:
                    self._run_pass(self._plan.restrict_to_lines(unseen[: self._plan.max_hits]))
        finally:
            for match, symbol in definitions:
                if located := self._hits.get(symbol.path, {}).get(symbol.line + 1):
                    is_minor_kind = symbol.kind not in MAJOR_KINDS
                    score_definition(
                        located.score,
                        match,
                        is_declaration=symbol.is_declaration,
                        is_minor_kind=is_minor_kind,
                    )

    def _run_refinements(self, order: FileOrder) -> None:
        plan = self._plan
        for refinement in plan_refinements(self._terms, len(self._snapshot.listing)):
            scores = (located.score for lines in self._hits.values() for located in lines.values())
            if not refinement.is_needed(scores):
                return
            query = replace(plan.query, clauses=(*refinement.clauses, *plan.query.clauses))
            self._run_pass(replace(plan, query=query, order=order, max_cost_bytes=refinement.max_cost_bytes))

    def _run_pass(self, plan: SearchPlan) -> bool:
        """Returns whether a cap left a matching line out."""
        execution = Execution(plan, self._sink, self._context)
        for files in execution:
            self._add_hits(files)
        return execution.truncated

    def _add_hits(self, files: list[FileHits]) -> None:
        snapshot = self._snapshot
        priorities = self._priority.get_priorities(self._find_file_ids(file.path for file in files)).tolist()
        for file, priority in zip(files, priorities, strict=True):
            path = file.path
            lines = self._hits.setdefault(path, {})
            hits = [hit for hit in file.hits if hit.line not in lines] if lines else file.hits
            scores = score_hits(self._terms, snapshot, path, priority, hits)
            if self._plan.query.multiline:
                for index in range(1, len(hits)):
                    if hits[index - 1].continues:
                        scores[index] = scores[index - 1]
            for hit, score in zip(hits, scores, strict=True):
                lines[hit.line] = LocatedHit(snapshot, path, hit, score)

    def _find_file_ids(self, paths: Iterable[str]) -> Ints:
        return np.array(list(map(self._snapshot.listing.find_id, paths)), np.intp)

    def _build_unread_order(self) -> FileOrder:
        """An order that omits the files of which the first pass, just ended, has seen every hit."""
        priority, plan = self._priority, self._plan
        capped_paths = [path for path, lines in self._hits.items() if len(lines) >= plan.max_per_file]
        is_page_full = sum(map(len, self._hits.values())) >= plan.max_hits
        last_path = next(reversed(self._hits))

        def sort_unread_files(file_ids: Ints) -> Ints:
            is_unread = np.zeros(len(file_ids), bool)
            if is_page_full:
                last_id = self._find_file_ids([last_path])
                priorities, last_priority = (
                    priority.get_priorities(file_ids),
                    priority.get_priorities(last_id),
                )
                is_unread = (priorities > last_priority) | (priorities == last_priority) & (
                    file_ids >= last_id
                )
            indices = find_indices(file_ids, self._find_file_ids(capped_paths))
            is_unread[indices[indices >= 0]] = True
            # A generated file ranks last anyway, and one alone would exceed the budget of a refinement.
            is_unread &= self._snapshot.listing.sizes.take(file_ids) <= MAX_REFINED_FILE_BYTES
            return priority.sort_files(file_ids[is_unread])

        return sort_unread_files


def _apply_caps(ranked: list[LocatedHit], max_hits: int, max_per_file: int) -> list[LocatedHit]:
    """The first hits of `ranked` within the caps. The lines of one match are kept or dropped together."""
    page: list[LocatedHit] = []
    counts: dict[str, int] = {}
    is_kept = is_continued = False
    for located in ranked:
        hit = located.hit
        if not is_continued:
            if len(page) >= max_hits:
                break
            is_kept = counts.get(hit.uri, 0) < max_per_file
        if is_kept:
            page.append(located)
            counts[hit.uri] = counts.get(hit.uri, 0) + 1
        is_continued = hit.continues
    return page
