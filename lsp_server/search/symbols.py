"""The `workspace/symbol` operation."""

from collections.abc import Iterable

from lsp_server.definitions.limits import PICKER_LIMITS
from lsp_server.definitions.lookup import find_matching_definitions
from lsp_server.definitions.source import SourceReader, convert_symbol
from lsp_server.definitions.symbol import Symbol
from lsp_server.execution.context import SearchContext
from lsp_server.protocol.limits import DEFAULT_HITS
from lsp_server.protocol.params import SearchParams
from lsp_server.protocol.symbols import SymbolParams, SymbolResult
from lsp_server.scope.priority import Priority
from lsp_server.scope.request import build_scope
from lsp_server.scope.scope import Scope
from lsp_server.scope.snapshot import Snapshot

# Each further round of lookups multiplies the limits by this.
_GROWTH_FACTOR = 8


def find_symbols(params: SymbolParams, snapshots: Iterable[Snapshot], context: SearchContext) -> SymbolResult:
    """Find the best definitions for `params.query`. Raises CancelledError."""
    max_hits = params.max_hits if params.max_hits > 0 else DEFAULT_HITS
    scopes = [
        build_scope(snapshot, SearchParams(paths=params.paths), _build_language_filter(snapshot))
        for snapshot in snapshots
        if snapshot.settings.symbols
    ]
    matches = _find_best_symbols(params.query, scopes, max_hits + 1, context)
    readers = [SourceReader(scope.snapshot, context.position_encoding) for scope in scopes]
    definitions = []
    for index, (symbol, scope_index) in enumerate(matches[:max_hits]):
        context.token.check()
        if params.signatures or index < params.source_count:
            definitions.append(
                readers[scope_index].describe_symbol(symbol, with_source=index < params.source_count)
            )
        else:
            definitions.append(
                convert_symbol(symbol, scopes[scope_index].snapshot, context.position_encoding)
            )
    return SymbolResult(definitions, len(matches) > max_hits)


def _build_language_filter(snapshot: Snapshot) -> dict[str, list[str]]:
    return {"-lang:": list(excluded)} if (excluded := snapshot.settings.symbols_exclude) else {}


def _find_best_symbols(
    query: str, scopes: list[Scope], count: int, context: SearchContext
) -> list[tuple[Symbol, int]]:
    """Return symbols with the index of their scope. The result for a smaller `count` is a prefix of it."""
    matches: dict[tuple[int, str, int, int], tuple[Symbol, int]] = {}
    limits = PICKER_LIMITS
    while True:
        found = sorted(
            (symbol, index)
            for index, scope in enumerate(scopes)
            for symbol in find_matching_definitions(query, limits, scope, Priority(scope.snapshot), context)
        )
        for symbol, index in found[: limits.target_count]:
            matches.setdefault((index, symbol.path, symbol.line, symbol.column), (symbol, index))
        if len(matches) >= count or len(found) < limits.target_count:
            return list(matches.values())
        limits = limits._replace(
            **{
                field: getattr(limits, field) * _GROWTH_FACTOR
                for field in limits._fields
                if field != "loosest"
            }
        )
