"""Completes the conditions of `sym:` and `ref:` terms from one root's definitions."""

import dataclasses

from msgspec.structs import replace

from lsp_server.definitions.limits import ALL_EXACT, ALL_SUBSTRINGS, PICKER_LIMITS
from lsp_server.definitions.lookup import find_definitions, find_matching_definitions
from lsp_server.definitions.symbol import Symbol
from lsp_server.execution.context import SearchContext
from lsp_server.execution.plan import SearchPlan
from lsp_server.patterns.characters import fold_case
from lsp_server.patterns.nodes import Text, build_choice
from lsp_server.protocol.limits import DEFAULT_HITS
from lsp_server.query.query import Condition, group_lines_by_path
from lsp_server.query.request import SearchRequest
from lsp_server.ranking.ranking import RootPlan
from lsp_server.scope.priority import Priority, build_priority
from lsp_server.scope.scope import Scope
from lsp_server.symbols.matching import Fit, NameQuery

_SYMBOLS_OFF_NOTE = "The `symbols` setting is off, so `sym:` finds nothing and `ref:` includes definitions."


def resolve_symbol_terms(request: SearchRequest, plan: SearchPlan, context: SearchContext) -> RootPlan:
    scope = plan.scope
    if not scope.snapshot.settings.symbols:
        context.notes.append(_SYMBOLS_OFF_NOTE)
    priority = build_priority(scope.snapshot, request.params.active_uri)
    clauses = [list(clause) for clause in plan.query.clauses]
    symbols_by_clause: dict[int, list[Symbol]] = {}
    for term, clause_index, condition_index in request.symbol_terms:
        condition = clauses[clause_index][condition_index]
        if term.kind == "reference":
            condition = _exclude_definitions(condition, term.text, scope, priority, context)
        else:
            condition, symbols = _restrict_to_definitions(
                condition, term.text, request, scope, priority, context
            )
            symbols_by_clause.setdefault(clause_index, []).extend(symbols)
        clauses[clause_index][condition_index] = condition
    plan = replace(plan, query=replace(plan.query, clauses=tuple(map(tuple, clauses))))
    definitions = None
    for clause_index, symbols in symbols_by_clause.items():
        if not plan.query.invert and all(each.allowed_lines is not None for each in clauses[clause_index]):
            plan = plan.restrict_to_paths({symbol.path for symbol in symbols})
            definitions = definitions or sorted(symbols)
    return RootPlan(plan, definitions)


def _exclude_definitions(
    condition: Condition, name: str, scope: Scope, priority: Priority, context: SearchContext
) -> Condition:
    # The matcher counts columns in code points.
    context = dataclasses.replace(context, position_encoding="utf-32")
    starts: dict[str, set[tuple[int, int]]] = {}
    for symbol in find_definitions(NameQuery(name), ALL_EXACT, scope, priority, context):
        if symbol.name == name:
            starts.setdefault(symbol.path, set()).add((symbol.line + 1, symbol.column))
    return replace(condition, excluded_starts=starts)


def _restrict_to_definitions(
    condition: Condition,
    text: str,
    request: SearchRequest,
    scope: Scope,
    priority: Priority,
    context: SearchContext,
) -> tuple[Condition, list[Symbol]]:
    """Allow every definition whose name contains `text`, and those that `workspace/symbol` gives for it."""

    def contains_text(symbol: Symbol) -> bool:
        return fold_case(text) in fold_case(symbol.name) if request.ignore_case else text in symbol.name

    symbols = list(
        filter(contains_text, find_definitions(NameQuery(text), ALL_SUBSTRINGS, scope, priority, context))
    )
    limits = PICKER_LIMITS._replace(loosest=Fit.EXACT) if request.whole_word else PICKER_LIMITS
    others = find_matching_definitions(text, limits, scope, priority, context)[:DEFAULT_HITS]
    others = [symbol for symbol in others if not contains_text(symbol)]
    if request.parsed.switches.get("case:", request.params.case == "sensitive"):
        # A name that holds `text` in another case is not an abbreviation of it.
        others = [symbol for symbol in others if fold_case(text) not in fold_case(symbol.name)]
    names = sorted({symbol.name for symbol in others}, key=lambda name: (-len(name), name))
    node = build_choice([condition.node, *(Text(name, False) for name in names)])
    symbols += others
    return replace(
        condition, node=node, allowed_lines=group_lines_by_path(each.location for each in symbols)
    ), symbols
