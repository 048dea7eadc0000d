"""Runs the plans of a request in path order, and reports what the result must say besides its hits."""

import contextlib
import dataclasses
import re
from collections.abc import Iterable, Iterator

import numpy as np
from msgspec.structs import replace

from lsp_server.execution.context import SearchContext
from lsp_server.execution.execution import Execution
from lsp_server.execution.plan import SearchPlan
from lsp_server.index.flags import UNDECODABLE
from lsp_server.patterns.nodes import CharSet, Text, iter_nodes
from lsp_server.patterns.plan import build_plan, find_required_literals
from lsp_server.protocol.cancellation import CancellationToken, CancelledError
from lsp_server.protocol.hits import SearchSummary
from lsp_server.protocol.text import replace_surrogates
from lsp_server.query.request import SearchRequest, resolve_request
from lsp_server.ranking.ranking import RootPlan
from lsp_server.scope.snapshot import Snapshot
from lsp_server.search.plans import build_plans
from lsp_server.searcher.counts import CountSink
from lsp_server.searcher.job import Sink

# Bounds on the search for text as a regex, which only decides a note.
PROBE_COST_BYTES = 32 * 2**20
PROBE_SECONDS = 1.0

_REGEX_SYNTAX = re.compile(r"[.*+?|^$\\(\[{]")


class RequestRun:
    """One request's pass over its roots.

    Leaving the `with` block completes `summary`, at the deadline too.
    """

    def __init__(self, request: SearchRequest, snapshots: Iterable[Snapshot], context: SearchContext) -> None:
        self._request, self._snapshots, self._context = request, snapshots, context
        self.plans: list[SearchPlan] = []
        self.summary = SearchSummary()
        self.hit_count = 0

    def __enter__(self) -> RequestRun:
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> bool:
        if error and not isinstance(error, CancelledError):
            return False
        summary, context = self.summary, self._context
        summary.timed_out = error is not None
        summary.backend, summary.skipped_count = context.backend, len(context.skipped)
        if self._request.regex_error:
            summary.regex_error = self._request.regex_error
        if notes := [*self._request.parsed.notes, *context.notes, *self._list_notes()]:
            summary.notes = list(dict.fromkeys(map(replace_surrogates, notes)))
        return True

    def iter_plans(self) -> Iterator[RootPlan]:
        for root_plan in build_plans(self._request, self._snapshots, self._context):
            self.plans.append(root_plan.plan)
            yield root_plan

    def execute_in_path_order[Output](self, sink: Sink[Output]) -> Iterator[tuple[Snapshot, Output]]:
        for plan, _ in self.iter_plans():
            remaining_hits = max(self._request.max_hits - self.hit_count, 0)
            if not remaining_hits and self.summary.truncated:
                continue
            execution = Execution(replace(plan, max_hits=remaining_hits), sink, self._context)
            try:
                for output in execution:
                    yield plan.scope.snapshot, output
            finally:
                self.hit_count += execution.hit_count
                self.summary.truncated |= execution.truncated

    def _list_notes(self) -> Iterator[str]:
        # The deadline may have passed, and a note must not turn the result into an error.
        with contextlib.suppress(CancelledError):
            for plan in self.plans:
                yield from plan.scope.notes
            yield from self._list_text_notes()

    def _list_text_notes(self) -> Iterator[str]:
        if _has_non_ascii(self._request) and (path := self._find_undecodable_path()):
            yield (
                f"{path} did not decode as {self.plans[0].scope.snapshot.settings.encoding}, "
                "so non-ASCII text in it may not match: check the `encoding` setting."
            )
        if unclassified := self._context.unclassified:
            others = f" and {len(unclassified) - 1:,} more" if len(unclassified) > 1 else ""
            yield f"The syntax of {min(unclassified)[1]}{others} is unknown, so all of it counts as code."
        if not self.hit_count and not self.summary.timed_out and self._has_hits_as_regex():
            yield "The text has no hit, but it has as a regular expression: use `re:`, `regex` or `--regex`."

    def _find_undecodable_path(self) -> str | None:
        if self._context.undecodable:
            return min(self._context.undecodable)[1]
        for plan in self.plans:
            scope, coverage = plan.scope, plan.scope.snapshot.text
            file_ids = np.flatnonzero(coverage.table.flags.take(coverage.entries) & UNDECODABLE)
            for path in scope.snapshot.listing.paths.take(
                scope.apply_filters(scope.select_reachable(file_ids))
            ):
                if path not in scope.snapshot.documents:
                    return str(path)
        return None

    def _has_hits_as_regex(self) -> bool:
        request, params = self._request, self._request.params
        terms = [term for clause in request.parsed.clauses for term in clause]
        if params.keywords is not None or params.invert or any(term.kind != "text" for term in terms):
            return False
        if not any(_REGEX_SYNTAX.search(term.text) for term in terms):
            return False
        probe = resolve_request(replace(params, regex=True, replacement=None))
        # A regex with no literal, such as `a||b`, matches nearly anything, and is surely not what was meant.
        if probe.regex_error or not find_required_literals(build_plan(probe.query.list_required_nodes())):
            return False
        token = CancellationToken(PROBE_SECONDS, self._context.token)
        context = dataclasses.replace(self._context, token=token, skipped=set())
        with contextlib.suppress(CancelledError):
            for plan in self.plans:
                plan = replace(
                    plan, query=probe.query, max_hits=1, max_per_file=1, max_cost_bytes=PROBE_COST_BYTES
                )
                if any(Execution(plan, CountSink(counts_all_matches=False), context)):
                    return True
        return False


def _has_non_ascii(request: SearchRequest) -> bool:
    terms = [term for clause in request.parsed.clauses for term in clause]
    if not all(term.text.isascii() for term in terms):
        return True
    # A regex can spell such a character as an escape.
    return any(term.kind == "regex" for term in terms) and any(
        not (node.text if isinstance(node, Text) else node.members or "").isascii()
        for required in request.query.list_required_nodes()
        for node in iter_nodes(required)
        if isinstance(node, Text | CharSet)
    )
