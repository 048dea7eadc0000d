"""Finds the definitions that a query names, with the matcher of `workspace/symbol`."""

import re
from collections.abc import Iterator

from lsp_server.definitions.limits import RANKING_LIMITS
from lsp_server.definitions.lookup import find_definitions
from lsp_server.definitions.symbol import Symbol
from lsp_server.execution.context import SearchContext
from lsp_server.execution.plan import SearchPlan
from lsp_server.ranking.score import DefinitionMatch
from lsp_server.ranking.terms import PlainTerms
from lsp_server.scope.priority import Priority
from lsp_server.symbols.kinds import Kind
from lsp_server.symbols.matching import Fit, NameQuery, parse_name_queries

# Definitions are looked up for at most this many of the typed names.
MAX_NAMES = 3

_NAME = re.compile(r"[\w$]+(?:(?:\.|::)[\w$]+)*[?!]?")


def iter_named_definitions(
    terms: PlainTerms, plan: SearchPlan, priority: Priority, context: SearchContext
) -> Iterator[tuple[DefinitionMatch, Symbol]]:
    """The best match first. Symbols outside `plan.file_ids` may be included. Raises CancelledError."""

    def find_symbols(query: NameQuery) -> list[Symbol]:
        symbols = find_definitions(query, RANKING_LIMITS, plan.scope, priority, context, plan.file_ids)
        return [symbol for symbol in symbols if symbol.kind != Kind.HEADING]

    if terms.joined_name:
        for symbol in find_symbols(NameQuery(terms.joined_name)):
            yield DefinitionMatch.SAME_WORDS, symbol
    names = [name for clause in terms.clauses for term in clause for name in _NAME.findall(term.text)[-1:]]
    for index, name in enumerate(reversed(names[-MAX_NAMES:])):
        query = parse_name_queries(name)[0]
        for symbol in find_symbols(query):
            if terms.joined_name or len(terms.clauses) > 1:
                yield DefinitionMatch.PARTIAL if index else DefinitionMatch.LAST_TERM, symbol
            else:
                yield (
                    DefinitionMatch.EXACT if symbol.name == query.name else DefinitionMatch.SAME_WORDS,
                    symbol,
                )


def match_symbol_terms(terms: PlainTerms, symbol: Symbol) -> DefinitionMatch:
    """How well the query names a definition that `sym:` found."""
    if symbol.fit > Fit.SAME_WORDS:
        return DefinitionMatch.PARTIAL
    is_as_typed = any(term.text.endswith(symbol.name) for clause in terms.clauses for term in clause)
    return DefinitionMatch.EXACT if is_as_typed else DefinitionMatch.SAME_WORDS
