"""Collects from pages the definitions that fit a query, and ranks them."""

from collections import Counter
from collections.abc import Iterable
from itertools import batched

import numpy as np

from lsp_server.definitions.symbol import PageReader, Symbol
from lsp_server.execution.context import SearchContext
from lsp_server.files.listing import Listing
from lsp_server.scope.priority import ROLE_WEIGHT, Priority
from lsp_server.symbols.kinds import MAJOR_KINDS, Kind
from lsp_server.symbols.matching import Fit, NameQuery
from lsp_server.symbols.pages import Page, unpack_page
from lsp_server.system.arrays import compute_offsets

type FilePage = tuple[int, bytes]
"""A file id and one of its packed pages."""

PAGE_BATCH_SIZE = 32
# One or two letters fit most names somehow, so a read that may stop early ends after this many fits.
MAX_FITTING_NAMES = 1_500
# Generated code can define one name a million times, so any read ends at this multiple of the target count.
MAX_SURPLUS_FACTOR = 20


class SymbolCollector:
    def __init__(
        self,
        query: NameQuery,
        target_count: int,
        listing: Listing,
        priority: Priority,
        context: SearchContext,
    ) -> None:
        self.symbols: set[Symbol] = set()
        self._query, self._target_count, self._listing = query, target_count, listing
        self._priority, self._context = priority, context
        self._counts_by_fit: Counter[Fit] = Counter()

    def count_symbols(self, loosest: Fit) -> int:
        return sum(count for fit, count in self._counts_by_fit.items() if fit <= loosest)

    def read_pages(self, pages: Iterable[FilePage], loosest: Fit, *, can_stop_early: bool = False) -> None:
        """With `can_stop_early`, stop once there are `target_count` names that fit well."""
        fitting_count = 0
        for batch in batched(pages, PAGE_BATCH_SIZE, strict=False):
            self._context.token.check()
            unpacked = [unpack_page(data) for _, data in batch]
            if loosest <= Fit.SAME_WORDS:
                rows_by_page = [self._query.find_exact_rows(page.names) for page in unpacked]
            else:
                rows_by_page, count = self._find_best_rows(unpacked, loosest)
                fitting_count += count
            if indices := [index for index, rows in enumerate(rows_by_page) if rows]:
                file_ids = [batch[index][0] for index in indices]
                priorities = self._priority.get_priorities(np.array(file_ids)).tolist()
                for index, file_id, priority in zip(indices, file_ids, priorities, strict=True):
                    rows = [(row, fit) for row, fit in rows_by_page[index] if fit <= loosest]
                    self._add_rows(self._listing.paths[file_id], unpacked[index], rows, priority)
            if len(self.symbols) > MAX_SURPLUS_FACTOR * self._target_count:
                return
            is_full = self.count_symbols(Fit.INITIALS) >= self._target_count
            if can_stop_early and (is_full or fitting_count > MAX_FITTING_NAMES):
                return

    def _find_best_rows(self, pages: list[Page], loosest: Fit) -> tuple[list[list[tuple[int, Fit]]], int]:
        """Return the best rows of each page with their fits, and how many rows fit at all."""
        fits = self._query.compute_fits(b"\n" + b"".join(page.names[1:] for page in pages), loosest)
        rows = np.flatnonzero(fits != Fit.NONE)
        fitting_count = len(rows)
        if not self._query.container:
            kept_count = max(self._target_count, int(np.count_nonzero(fits <= Fit.SAME_WORDS)))
            rows = rows[np.argsort(fits[rows], kind="stable")[:kept_count]]
        rows_by_page: list[list[tuple[int, Fit]]] = [[] for _ in pages]
        if len(rows):
            edges = compute_offsets([page.names.count(b"\n") - 1 for page in pages])
            indices = np.searchsorted(edges, rows, "right") - 1
            for index, row, fit in zip(
                indices.tolist(), (rows - edges[indices]).tolist(), fits[rows].tolist(), strict=True
            ):
                rows_by_page[index].append((row, Fit(fit)))
        return rows_by_page, fitting_count

    def _add_rows(self, path: str, page: Page, rows: list[tuple[int, Fit]], priority: int) -> None:
        query, reader = self._query, PageReader(path, page, self._context.position_encoding)
        for row, fit in rows:
            container_fit = query.fit_container(reader.details.containers[row].decode(errors="replace"), path)
            if container_fit is None:
                continue
            name, kind = reader.names[row].decode(errors="replace"), reader.details.kinds[row]
            is_declaration, is_minor = kind < 0, abs(kind) not in MAJOR_KINDS
            rank: tuple[int, ...] = (container_fit, priority, is_declaration, is_minor)
            if query.name:
                is_other_case = fit <= Fit.PREFIX and not name.startswith(query.name)
                importance = (is_declaration, kind == Kind.HEADING, priority // ROLE_WEIGHT, is_minor)
                rank = (container_fit, is_other_case, *importance, len(name), priority)
            if (symbol := reader.read_symbol(row, fit, rank, container_fit)) not in self.symbols:
                self.symbols.add(symbol)
                self._counts_by_fit[fit] += 1
