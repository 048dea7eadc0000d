"""The threads that keep one root current in a server. Searches are correct without them, only slower."""

import logging
import math
import os
import threading
import time
from collections.abc import Callable
from functools import partial

from lsp_server.files.listing import Listing
from lsp_server.index.store import Layer
from lsp_server.protocol.cancellation import CancellationToken, CancelledError
from lsp_server.protocol.errors import IndexWriteError
from lsp_server.protocol.status import Reporter
from lsp_server.scope.priority import compute_role_weights
from lsp_server.system.runtime import trim_heap
from lsp_server.workspace.indexer import Indexer
from lsp_server.workspace.tree import Tree

# Events and requests wake the threads. This interval only catches what neither reports, such as expiry.
IDLE_SECONDS = 60.0
# The events of a burst are applied together.
DEBOUNCE_SECONDS = 0.05
# Changed files are indexed once nothing has changed for the first time, or at the latest after the second.
QUIET_SECONDS, MAX_DELAY_SECONDS = 2.0, 20.0
# Every search scans the files that the text index lacks, so with more of them it is updated at once.
MAX_UNINDEXED_FILES = 80
# The delay after a failure doubles from the first value up to the second.
MIN_RETRY_SECONDS, MAX_RETRY_SECONDS = 1.0, 60.0

_log = logging.getLogger(__name__)


def start_listing_thread(tree: Tree, reporter: Reporter, token: CancellationToken) -> None:
    """Apply the watcher's events as they arrive, so that a request rarely has to."""
    reported: set[str | None] = {None}

    def apply_events() -> None:
        if tree.watcher.is_watching:
            tree.get_listing(token)
        for message in {tree.all_ignored_warning, tree.watcher.failure} - reported:
            reported.add(message)
            reporter.warn(str(message))
        tree.watcher.wait(IDLE_SECONDS)
        time.sleep(DEBOUNCE_SECONDS)

    _start_loop(apply_events, token)


class BackgroundIndexer:
    """Decides when one layer is updated. Other threads may only call `wake` and `request_rebuild`."""

    def __init__(
        self, layer: Layer, tree: Tree, indexer: Indexer, reporter: Reporter, token: CancellationToken
    ) -> None:
        self._layer, self._tree, self._indexer = layer, tree, indexer
        self._reporter, self._token = reporter, token
        self._last_listing: Listing | None = None
        # When the first and the last of the changes that are not yet indexed were noticed.
        self._first_change_time = self._last_change_time = math.inf
        self._generation: bytes | None = None
        self._retry_seconds, self._retry_time = 0.0, -math.inf
        self._must_rebuild = self._has_trimmed_heap = False
        self._wake_event = threading.Event()
        # Woken after each update of this layer.
        self.successor: BackgroundIndexer | None = None

    def start(self) -> None:
        # An update that outlives its root or its settings opens the database again.
        _start_loop(self._run_step, self._token, self._indexer.store.close)

    def wake(self) -> None:
        self._wake_event.set()

    def request_rebuild(self) -> None:
        self._must_rebuild = True
        self._indexer.indexed_listings[self._layer] = None

    def _run_step(self) -> None:
        self._wake_event.clear()
        if self._token.is_cancelled:
            return
        if (delay := self._compute_delay()) <= 0:
            self._update_layer()
            return
        if self._layer == "text":
            # So that the first ranked search does not have to.
            self._tree.listing.get_attribute(compute_role_weights)
        if not self._has_trimmed_heap and delay == math.inf:
            # The first walk and the loading of the index leave much free memory.
            self._has_trimmed_heap = True
            trim_heap()
        self._wake_event.wait(min(delay, IDLE_SECONDS))

    def _compute_delay(self) -> float:
        """The seconds until the next update is due, unless something changes."""
        indexer, layer, now = self._indexer, self._layer, time.monotonic()
        if not os.path.isdir(indexer.store.root):
            return math.inf
        # Two sets of workers at once would double the memory of a build.
        if layer == "symbols" and (
            indexer.indexed_listings["text"] is None
            or indexer.get_state("text") != "ready"
            or indexer.has_pending_merge("text")
        ):
            return math.inf
        if self._retry_seconds:
            return self._retry_time - now
        if self._must_rebuild or indexer.indexed_listings[layer] is None:
            return 0
        listing = self._tree.listing
        is_replaced = self._generation != indexer.store.load().generation
        if not is_replaced and (
            indexer.has_pending_merge(layer) or (layer == "text" and indexer.is_expired())
        ):
            return 0
        if not is_replaced and listing is indexer.indexed_listings[layer]:
            self._first_change_time = math.inf
            return math.inf
        if listing is not self._last_listing or self._first_change_time == math.inf:
            self._last_listing, self._last_change_time = listing, now
            self._first_change_time = min(self._first_change_time, now)
        # A deleted database waits too: writing it again at once would make `rm -r` of the root fail.
        is_urgent = not is_replaced and layer == "text"
        if is_urgent and indexer.compute_backlog(layer, listing).added_count > MAX_UNINDEXED_FILES:
            return 0
        return min(self._last_change_time + QUIET_SECONDS, self._first_change_time + MAX_DELAY_SECONDS) - now

    def _update_layer(self) -> None:
        indexer, layer, token = self._indexer, self._layer, self._token
        recreate, self._must_rebuild = self._must_rebuild, False
        is_expired = layer == "text" and indexer.is_expired()
        must_compare = is_expired and indexer.indexed_listings[layer] is not None
        compared_after = time.monotonic() if must_compare else -math.inf
        get_listing = partial(self._tree.get_listing, token, compared_after=compared_after)
        self._first_change_time = math.inf
        try:
            if recreate or is_expired or any(indexer.compute_backlog(layer, listing := get_listing())):
                indexer.update_layer(layer, get_listing, token, recreate=recreate)
            else:
                indexer.mark_current(layer, listing)
            self._generation = indexer.store.load().generation
            indexer.merge_segments(layer, token)
        except IndexWriteError as failure:
            # The next attempt repairs a damaged or deleted database, so only a second failure is reported.
            if self._retry_seconds == MIN_RETRY_SECONDS:
                self._reporter.warn(f"{failure}. Searches still work, but more slowly.")
            self._retry_seconds = min(max(2 * self._retry_seconds, MIN_RETRY_SECONDS), MAX_RETRY_SECONDS)
            self._retry_time = time.monotonic() + self._retry_seconds
            return
        self._retry_seconds = 0.0
        if self.successor:
            self.successor.wake()


def _start_loop(
    run_step: Callable[[], None], token: CancellationToken, on_exit: Callable[[], None] = lambda: None
) -> None:
    def run_loop() -> None:
        while not token.is_cancelled:
            try:
                run_step()
            except CancelledError:
                break
            except Exception:
                _log.exception("Background work failed")
                time.sleep(MIN_RETRY_SECONDS)
        on_exit()

    threading.Thread(target=run_loop, daemon=True).start()
