"""Updates the layers of one root's index, and tracks the state of each."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from lsp_server.files.listing import Listing
from lsp_server.index.store import LAYERS, Layer, Store
from lsp_server.protocol.cancellation import CancellationToken, CancelledError
from lsp_server.protocol.errors import IndexWriteError
from lsp_server.protocol.status import Reporter, State, UpdateResult
from lsp_server.protocol.text import replace_surrogates
from lsp_server.scope.filters import filter_by_settings
from lsp_server.symbols.attributes import is_parsable
from lsp_server.system.arrays import Ints
from lsp_server.system.runtime import trim_heap
from lsp_server.workers.pool import WORKER_COUNT, Pool
from lsp_server.workspace.tree import MAX_AGE_SECONDS
lazy from lsp_server.index.build import add_text_blocks
lazy from lsp_server.index.merge import merge_layer, needs_merge
lazy from lsp_server.index.update import FAILURES, LayerSpec, update_layer
lazy from lsp_server.symbols.parsing import add_symbol_pages

# In a server, builds yield the processor to searches.
BACKGROUND_NICENESS = 12
# Parsers take more memory than the text index does, and run while search workers parse on demand.
MAX_SYMBOL_WORKERS = 3

_WORKER_MODULE = "lsp_server.index.build"


class Backlog(NamedTuple):
    """The number of entries that an update would add and remove."""

    added_count: int
    removed_count: int


class Indexer:
    """Any thread may use it. The index's writer lock serializes the updates of a layer."""

    def __init__(self, store: Store, reporter: Reporter, *, is_background: bool) -> None:
        self.store, self._reporter, self._is_background = store, reporter, is_background
        self.errors: dict[Layer, str] = {}
        # By layer: the listing with which this process last updated it.
        self.indexed_listings: dict[Layer, Listing | None] = dict.fromkeys(LAYERS)
        name = replace_surrogates(os.path.basename(store.root))
        self._titles = {"text": f"Indexing {name}", "symbols": f"Finding symbols in {name}"}
        self._building_layers: set[Layer] = set()
        self._merging_layers: set[Layer] = set()

    def update_layer(
        self,
        layer: Layer,
        get_listing: Callable[[], Listing],
        token: CancellationToken,
        *,
        recreate: bool = False,
    ) -> UpdateResult:
        """`get_listing` is called once the writer lock is held. Raises IndexWriteError."""
        listings: list[Listing] = []
        add_blocks = add_text_blocks if layer == "text" else add_symbol_pages
        spec = LayerSpec(layer, add_blocks, partial(self._filter_files, layer), layer == "symbols")
        report_progress = partial(self._report_progress, layer)
        with self._open_pool(layer) as pool:

            def record_listing() -> Listing:
                # The workers of a first build start while the disk is walked.
                if not self.is_built():
                    pool.start_workers()
                listings.append(get_listing())
                return listings[-1]

            if recreate or (layer == "text" and not self.is_built()):
                report_progress(0)
            result = update_layer(
                self.store,
                spec,
                record_listing,
                recreate=recreate,
                pool=pool,
                token=token,
                report_progress=report_progress,
            )
            self.mark_current(layer, listings[-1])
        return result

    def merge_segments(self, layer: Layer, token: CancellationToken) -> None:
        """Run the merges that are too slow to be part of an update. Raises IndexWriteError."""
        if needs_merge(self.store, layer):
            self._merging_layers.add(layer)
            try:
                with self._open_pool(layer) as pool:
                    merge_layer(self.store, layer, pool, token)
            finally:
                self._merging_layers.discard(layer)

    def has_pending_merge(self, layer: Layer) -> bool:
        """Whether `merge_segments` is running, or has work to do."""
        return layer in self._merging_layers or needs_merge(self.store, layer)

    def mark_current(self, layer: Layer, listing: Listing) -> None:
        self.errors.pop(layer, None)
        self.indexed_listings[layer] = listing

    def get_state(self, layer: Layer) -> State:
        if layer == "symbols" and not self.store.settings.symbols:
            return "off"
        is_built = self.is_built()
        if layer in self.errors or (not is_built and "text" in self.errors):
            return "failed"
        is_pending = not is_built or (layer == "symbols" and self.indexed_listings[layer] is None)
        return "building" if is_pending or layer in self._building_layers else "ready"

    def is_built(self) -> bool:
        """Whether a build of the text layer has ever completed."""
        return self.store.load().updated is not None

    def is_expired(self) -> bool:
        """Whether the text layer is missing, or was last updated over `MAX_AGE_SECONDS` ago."""
        updated = self.store.load().updated
        return updated is None or abs(time.time() - updated) > MAX_AGE_SECONDS

    def compute_backlog(self, layer: Layer, listing: Listing) -> Backlog:
        table = self.store.load().tables[layer]
        is_missing = listing.get_attribute(table) < 0
        return Backlog(
            len(self._filter_files(layer, listing, np.flatnonzero(is_missing))),
            int(np.count_nonzero(table.stamps) - np.count_nonzero(~is_missing)),
        )

    def _filter_files(self, layer: Layer, listing: Listing, file_ids: Ints) -> Ints:
        if layer == "symbols":
            file_ids = file_ids[listing.get_attribute(is_parsable, file_ids) != 0]
        return filter_by_settings(listing, file_ids, self.store.settings)

    def _report_progress(self, layer: Layer, share: float) -> None:
        self._building_layers.add(layer)
        self._reporter.report_progress(self._titles[layer], share)

    @contextlib.contextmanager
    def _open_pool(self, layer: Layer) -> Iterator[Pool]:
        """Workers for one write to `layer`, whose failure is recorded and raised as IndexWriteError."""
        worker_count = WORKER_COUNT if layer == "text" else min(WORKER_COUNT, MAX_SYMBOL_WORKERS)
        niceness = BACKGROUND_NICENESS * self._is_background
        pool = Pool(_WORKER_MODULE, niceness=niceness, build_worker_count=worker_count)
        try:
            yield pool
        except CancelledError:
            raise
        except Exception as error:
            if not isinstance(error, FAILURES):
                # Stored data that passes its checksums but cannot be processed would fail every retry.
                self.store.damaged_generation = self.store.load().generation
            message = self.errors[layer] = f"The index {self.store.path} cannot be written: {error}"
            raise IndexWriteError(message) from error
        finally:
            pool.close()
            trim_heap()
            if layer in self._building_layers:
                self._building_layers.discard(layer)
                self._reporter.report_progress(self._titles[layer], None)
