"""One workspace folder: its tree, its index, and the snapshots that requests take of them."""

import math
import os
import time
from functools import partial
from typing import NamedTuple

from lsp_server.files.listing import Listing
from lsp_server.files.options import WalkOptions
from lsp_server.files.paths import remove_nested
from lsp_server.files.walk import Walker
from lsp_server.files.walk_result import WalkResult
from lsp_server.index.store import LAYERS, Layer, Store, Stored
from lsp_server.index.table import EMPTY, Coverage
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.settings import Settings
from lsp_server.protocol.status import Reporter, RootStatus, UpdateResult
from lsp_server.protocol.uris import WorkspaceFolder
from lsp_server.scope.binary import find_indexed_binary_ids
from lsp_server.scope.named_paths import WHOLE_ROOT, NamedPaths
from lsp_server.scope.snapshot import NO_FILE_IDS, Snapshot
from lsp_server.system.arrays import Ints
from lsp_server.workspace.background import BackgroundIndexer, start_listing_thread
from lsp_server.workspace.indexer import Indexer
from lsp_server.workspace.initial_walk import InitialWalk, is_unindexable_root
from lsp_server.workspace.overlay import (
    DocumentOverlay,
    Documents,
    add_named_paths,
    locate_documents,
    overlay_documents,
)
from lsp_server.workspace.tree import Tree
lazy from lsp_server.workspace.status import build_status


class SnapshotRequest(NamedTuple):
    """What one request of one client asks of every root."""

    settings: Settings
    token: CancellationToken
    documents: Documents = frozendict()
    no_ignore: bool = False
    allow_binary: bool = False
    # Whether named paths, and open documents, are searched although an ignore rule hides them.
    lifts_named_paths: bool = False
    lifts_documents: bool = False
    # As in `ClientContext`.
    thorough: bool = False
    force_refresh: bool = False


class _IndexView(NamedTuple):
    text: Coverage
    symbols: Coverage
    binary_ids: Ints


class _CachedOverlay(NamedTuple):
    documents: Documents
    listing: Listing
    walk_count: int
    allow_binary: bool
    overlay: DocumentOverlay


class Root:
    """The thread that owns the workspace configures and closes it. Any thread may do the rest."""

    def __init__(
        self,
        folder: WorkspaceFolder,
        settings: Settings,
        reporter: Reporter,
        initial_walk: InitialWalk | None,
        *,
        live: bool,
    ) -> None:
        """A `live` root is watched, and `start_indexing` keeps its index current in the background."""
        self.folder, self.settings, self._reporter = folder, settings, reporter
        # Such a root is walked again for each request.
        self.is_unindexable = is_unindexable_root(folder.path)
        self.is_live = live and not self.is_unindexable
        self._token = CancellationToken()
        self._indexing_token = CancellationToken(parent=self._token)
        self.tree = Tree(folder.path, WalkOptions.from_settings(settings), initial_walk, live=self.is_live)
        self.tree.on_change = self.wake_indexers
        self.indexer = self._create_indexer()
        self._background_indexers: dict[Layer, BackgroundIndexer] = {}
        # Caches of the last request. Any thread may replace one.
        self._last_stored: Stored | None = None
        self._view: _IndexView | None = None
        self._overlay: _CachedOverlay | None = None
        if self.is_live:
            start_listing_thread(self.tree, reporter, self._token)

    def configure(self, settings: Settings) -> None:
        """`settings` must give the same `WalkOptions`. `start_indexing` must follow."""
        previous, self.settings = self.settings, settings
        if _select_index_settings(previous) != _select_index_settings(settings):
            self._stop_indexing()
            self._indexing_token = CancellationToken(parent=self._token)
            self.indexer = self._create_indexer()

    def start_indexing(self) -> None:
        if not self.is_live or not self.indexer or self._background_indexers:
            return
        indexers = {
            layer: BackgroundIndexer(layer, self.tree, self.indexer, self._reporter, self._indexing_token)
            for layer in (LAYERS if self.settings.symbols else LAYERS[:1])
        }
        indexers["text"].successor = indexers.get("symbols")
        self._background_indexers = indexers
        for indexer in indexers.values():
            indexer.start()

    def wake_indexers(self) -> None:
        for indexer in self._background_indexers.values():
            indexer.wake()

    def close(self) -> None:
        self._token.cancel()
        self._stop_indexing()
        self.tree.close()
        # This breaks the reference cycle, so the listing is freed at once.
        self.tree.on_change = lambda: None

    def take_snapshot(self, request: SnapshotRequest, named_paths: NamedPaths = WHOLE_ROOT) -> Snapshot:
        """The snapshot may hold files outside `named_paths`. Raises CancelledError."""
        settings, token, root = request.settings, request.token, self.folder.path
        options = self.tree.options if settings is self.settings else WalkOptions.from_settings(settings)
        if request.no_ignore:
            options = options.lift_ignore_rules()
        if options == self.tree.options and not self.is_unindexable:
            compared_after = time.monotonic() if request.force_refresh else -math.inf
            listing = self.tree.get_listing(token, thorough=request.thorough, compared_after=compared_after)
            walker = None
        else:
            walker = Walker(root, options)
            listing = Listing.from_walk(walker.walk(remove_nested(named_paths.subtrees), token))
        if lifted_paths := self._list_lifted_paths(request, named_paths, listing):
            walker = walker or Walker(root, options)
            named_walker = Walker(root, options, walks_named_paths=True)
            listing = add_named_paths(listing, lifted_paths, named_walker, token)
            overlay = overlay_documents(
                root,
                listing,
                request.documents,
                lambda path: (named_walker if path in lifted_paths else walker).is_ignored(path),
                request.allow_binary,
            )
        elif walker:
            overlay = overlay_documents(
                root, listing, request.documents, walker.is_ignored, request.allow_binary
            )
        else:
            overlay = self._get_tree_overlay(request, listing)
        can_use_index = (
            settings.index and settings.encoding == self.settings.encoding and not request.no_ignore
        )
        stored = self._load_index() if can_use_index else None
        view = self._get_index_view(overlay.listing, stored, should_cache=not walker)
        return Snapshot(
            root,
            self.folder.uri,
            None,
            settings,
            overlay.listing,
            view.text,
            view.symbols,
            stored is not None,
            overlay.texts,
            overlay.versions,
            view.binary_ids,
            named_paths,
            token=token,
        )

    def get_status(self, token: CancellationToken) -> RootStatus:
        """Raises CancelledError."""
        return build_status(self, token)

    def update_index(self, token: CancellationToken, *, recreate: bool = False) -> UpdateResult:
        """Compare with the disk, and return once the text index is current. Raises IndexWriteError."""
        get_listing = partial(self.tree.get_listing, token, compared_after=time.monotonic())
        if not (indexer := self.indexer) or not os.path.isdir(self.folder.path):
            return UpdateResult(files=0 if self.is_unindexable else len(get_listing()))
        result = indexer.update_layer("text", get_listing, token, recreate=recreate)
        if not self.is_live:
            indexer.merge_segments("text", token)
        if symbol_indexer := self._background_indexers.get("symbols"):
            if recreate:
                symbol_indexer.request_rebuild()
        elif recreate and indexer.store.load().tables["symbols"].segments:
            # An empty listing removes every entry. The next symbol search fills the table again.
            indexer.update_layer("symbols", lambda: Listing.from_walk(WalkResult()), token)
            indexer.indexed_listings["symbols"] = None
        self.wake_indexers()
        return result

    def _list_lifted_paths(
        self, request: SnapshotRequest, named_paths: NamedPaths, listing: Listing
    ) -> set[str]:
        """The paths that `listing` lacks, and that the request searches even if they are ignored."""
        paths = list(named_paths.subtrees) if request.lifts_named_paths and named_paths.uris else []
        if request.lifts_documents:
            paths += locate_documents(self.folder.path, listing, request.documents)
        return {path for path in paths if path and (span := listing.find_span(path)).start == span.stop}

    def _get_tree_overlay(self, request: SnapshotRequest, listing: Listing) -> DocumentOverlay:
        documents, cached, walk_count = request.documents, self._overlay, self.tree.walk_count
        if not documents:
            return DocumentOverlay(listing, {}, {})
        if (
            cached
            and cached.documents is documents
            and (cached.listing, cached.walk_count, cached.allow_binary)
            == (listing, walk_count, request.allow_binary)
        ):
            return cached.overlay
        is_ignored = partial(self.tree.is_ignored, token=request.token)
        overlay = overlay_documents(self.folder.path, listing, documents, is_ignored, request.allow_binary)
        self._overlay = _CachedOverlay(documents, listing, walk_count, request.allow_binary, overlay)
        return overlay

    def _load_index(self) -> Stored | None:
        """None unless a build of the text layer is complete."""
        if not (indexer := self.indexer):
            return None
        if (stored := indexer.store.load()) is not self._last_stored:
            # Another process may have deleted, damaged or rebuilt the database.
            self._last_stored = stored
            self.wake_indexers()
        return stored if stored.updated is not None else None

    def _get_index_view(self, listing: Listing, stored: Stored | None, *, should_cache: bool) -> _IndexView:
        text_table, symbol_table = (
            (stored.tables["text"], stored.tables["symbols"]) if stored else (EMPTY, EMPTY)
        )
        view = self._view
        if not view or view.text.table is not text_table or view.text.listing is not listing:
            text = Coverage(text_table, listing)
            binary_ids = find_indexed_binary_ids(text) if stored else NO_FILE_IDS
            view = _IndexView(text, Coverage(symbol_table, listing), binary_ids)
        elif view.symbols.table is not symbol_table:
            view = view._replace(symbols=Coverage(symbol_table, listing))
        if should_cache:
            self._view = view
        return view

    def _create_indexer(self) -> Indexer | None:
        if self.is_unindexable or not self.settings.index:
            return None
        return Indexer(Store(self.folder.path, self.settings), self._reporter, is_background=self.is_live)

    def _stop_indexing(self) -> None:
        self._indexing_token.cancel()
        self.wake_indexers()
        self._background_indexers, self._last_stored, self._view = {}, None, None
        if self.indexer:
            self.indexer.store.close()


def _select_index_settings(settings: Settings) -> tuple[object, ...]:
    """The settings that decide what the index holds and where it is stored."""
    return (
        settings.index,
        settings.index_location,
        settings.symbols,
        settings.exclude,
        settings.max_file_size,
        settings.encoding,
    )
