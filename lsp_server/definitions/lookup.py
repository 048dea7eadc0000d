"""Finds the definitions of a name in one root: in the symbol table, and by parsing what that lacks."""

from collections.abc import Iterator

import numpy as np

from lsp_server.definitions.collector import PAGE_BATCH_SIZE, FilePage, SymbolCollector
from lsp_server.definitions.limits import LookupLimits
from lsp_server.definitions.on_demand import FileChooser, list_unparsed_files
from lsp_server.definitions.parse_cache import iter_parsed_files
from lsp_server.definitions.symbol import Symbol
from lsp_server.execution.context import SearchContext
from lsp_server.index.trigrams import KeyQuery
from lsp_server.protocol.limits import MAX_NAME_BYTES
from lsp_server.query.request import UNLIMITED
from lsp_server.scope.priority import Priority
from lsp_server.scope.scope import Scope
from lsp_server.symbols.matching import Fit, NameQuery, parse_name_queries
from lsp_server.system.arrays import Ints, find_indices


def find_definitions(
    query: NameQuery,
    limits: LookupLimits,
    scope: Scope,
    priority: Priority,
    context: SearchContext,
    file_ids: Ints | None = None,
) -> list[Symbol]:
    """Return the definitions that fit `query`, best first. With `symbols` off, nothing is read or parsed.

    Only `file_ids`, which are sorted, are parsed on demand. Stored definitions of other files are found too.
    """
    if not scope.snapshot.settings.symbols or len(query.name) > MAX_NAME_BYTES:
        return []
    lookup = _Lookup(query, limits, scope, priority, context)
    lookup.read_symbol_table()
    lookup.parse_uncovered_files(file_ids)
    return sorted(lookup.collector.symbols)


def find_matching_definitions(
    text: str, limits: LookupLimits, scope: Scope, priority: Priority, context: SearchContext
) -> list[Symbol]:
    """Return the definitions for `text`, read as a qualified name and as a whole, best first."""
    query, *whole_text_queries = parse_name_queries(text)
    symbols = find_definitions(query, limits, scope, priority, context)
    for query in whole_text_queries:
        # The whole of `a.b` is a name only where it starts one, punctuation included.
        literal_limits = limits._replace(loosest=min(limits.loosest, Fit.PREFIX))
        literal_symbols = find_definitions(query, literal_limits, scope, priority, context)
        symbols += [symbol for symbol in literal_symbols if symbol.fit != Fit.SAME_WORDS]
    unique: dict[tuple[str, int, int], Symbol] = {}
    for symbol in sorted(symbols):
        unique.setdefault((symbol.path, symbol.line, symbol.column), symbol)
    return list(unique.values())


class _Lookup:
    def __init__(
        self, query: NameQuery, limits: LookupLimits, scope: Scope, priority: Priority, context: SearchContext
    ) -> None:
        self._query, self._limits, self._scope = query, limits, scope
        self._priority, self._context, self._snapshot = priority, context, scope.snapshot
        self.collector = SymbolCollector(
            query, limits.target_count, scope.snapshot.listing, priority, context
        )
        self._damaged_ids: list[int] = []

    def read_symbol_table(self) -> None:
        limits, collector = self._limits, self.collector
        if not self._snapshot.symbols.table.segments:
            return
        exact_block_ids: set[int] = set()
        loose_block_ids: set[int] = set()
        for key_query, is_exact, complete_fit in self._query.iter_steps():
            if is_exact:
                pages = self._iter_stored_pages(key_query, limits.max_exact_pages, exact_block_ids)
                collector.read_pages(pages, min(limits.loosest, Fit.SAME_WORDS))
            elif not (collector.symbols and complete_fit == Fit.WORDS_SKIPPED):
                # The better the names already found, the less the rest of the list matters.
                divisor = (
                    4
                    if collector.count_symbols(Fit.EXACT)
                    else 2
                    if collector.count_symbols(Fit.INITIALS)
                    else 1
                )
                pages = self._iter_stored_pages(key_query, limits.max_loose_pages // divisor, loose_block_ids)
                collector.read_pages(pages, limits.loosest, can_stop_early=limits.target_count != UNLIMITED)
            if complete_fit is not None and complete_fit >= limits.loosest:
                return
            good_count = collector.count_symbols(max(complete_fit or Fit.EXACT, Fit.INITIALS))
            if good_count >= limits.target_count:
                return

    def parse_uncovered_files(self, allowed_ids: Ints | None) -> None:
        file_ids = list_unparsed_files(self._snapshot, self._damaged_ids)
        if allowed_ids is not None and len(file_ids):
            file_ids = allowed_ids[find_indices(file_ids, allowed_ids) >= 0]
        if not len(file_ids) or not len(file_ids := self._filter_files(file_ids)):
            return
        chooser = FileChooser(self._query, self._limits, self._scope, self._priority, self._context)
        for stage in chooser.iter_stages(file_ids):
            known = set(self.collector.symbols)
            files = iter_parsed_files(self._snapshot, stage, self._context)
            self.collector.read_pages(
                ((file_id, page.data) for file_id, pages in files for page in pages), self._limits.loosest
            )
            if any(
                each.fit == Fit.EXACT and not each.is_declaration for each in self.collector.symbols - known
            ):
                return

    def _iter_stored_pages(self, key_query: KeyQuery, limit: int, read_ids: set[int]) -> Iterator[FilePage]:
        """Yield up to `limit` pages that are not in `read_ids`, in order of priority, and add them to it."""
        coverage = self._snapshot.symbols
        block_ids = coverage.table.select_blocks(key_query, self._context.token)
        if not len(block_ids):
            return
        file_ids = coverage.get_file_ids(block_ids)
        allowed_ids = self._filter_files(file_ids[file_ids >= 0])
        is_allowed = np.ones(len(block_ids), bool)
        if len(allowed_ids) < len(file_ids):
            is_allowed = find_indices(np.sort(allowed_ids), file_ids) >= 0
        if self._snapshot.documents:
            is_allowed &= find_indices(np.sort(self._snapshot.get_document_ids()), file_ids) < 0
        if read_ids:
            is_allowed &= find_indices(np.array(sorted(read_ids)), block_ids) < 0
        block_ids, file_ids = block_ids[is_allowed], file_ids[is_allowed]
        if len(block_ids) > min(limit, PAGE_BATCH_SIZE):
            order = np.lexsort((file_ids, self._priority.get_priorities(file_ids)))[:limit]
            block_ids, file_ids = block_ids[order], file_ids[order]
        for start in range(0, len(block_ids), PAGE_BATCH_SIZE):
            batch = slice(start, start + PAGE_BATCH_SIZE)
            read_ids.update(block_ids[batch].tolist())
            for file_id, page in zip(
                file_ids[batch].tolist(), coverage.table.read_pages(block_ids[batch]), strict=True
            ):
                if page is None:
                    self._damaged_ids.append(file_id)
                else:
                    yield file_id, page

    def _filter_files(self, file_ids: Ints) -> Ints:
        return self._scope.apply_filters(self._scope.select_reachable(file_ids))
