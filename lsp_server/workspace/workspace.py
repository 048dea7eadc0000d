"""The roots that all clients of one service share."""

import contextlib
import time
from collections.abc import Sequence
from functools import partial

import msgspec

from lsp_server.files.options import WalkOptions
from lsp_server.index.store import Layer
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.errors import IndexWriteError
from lsp_server.protocol.settings import Settings
from lsp_server.protocol.status import Reporter, UpdateResult
from lsp_server.protocol.uris import WorkspaceFolder, make_relative
from lsp_server.workspace.initial_walk import InitialWalk
from lsp_server.workspace.root import Root
lazy from lsp_server.index.unindexed import load_stored_listing


class Workspace:
    """One thread changes the roots and the settings, by replacing each as a whole. Any thread may read."""

    def __init__(
        self, settings: Settings, reporter: Reporter, *, live: bool, initial_walks: dict[str, InitialWalk]
    ) -> None:
        self.settings = settings
        self.roots: tuple[Root, ...] = ()
        self._reporter, self._is_live, self._initial_walks = reporter, live, initial_walks
        self._is_indexing_deferred = False

    def set_folders(self, folders: Sequence[WorkspaceFolder]) -> None:
        # One directory may be given twice, under two spellings. The first counts.
        first_by_path = {folder.path: folder for folder in reversed(folders)}
        options = WalkOptions.from_settings(self.settings)
        previous_roots = self.roots
        reusable = {root.folder: root for root in previous_roots if root.tree.options == options}
        self.roots = tuple(
            reusable.get(folder) or self._open_root(folder, options)
            for folder in dict.fromkeys(folders)
            if first_by_path[folder.path] == folder
        )
        for root in previous_roots:
            if root not in self.roots:
                root.close()
        while self._initial_walks:
            self._initial_walks.popitem()[1].close()
        for root in self.roots:
            root.configure(self.settings)
            if not self._is_indexing_deferred:
                root.start_indexing()

    def configure(self, settings: Settings) -> None:
        """Apply `settings`, and end any deferral of indexing."""
        self.settings, self._is_indexing_deferred = settings, False
        if self.roots:
            self.set_folders([root.folder for root in self.roots])

    def defer_indexing(self) -> None:
        """Write no index for new roots until the next `configure`, whose settings may forbid one."""
        self._is_indexing_deferred = True

    def can_serve(self, settings: Settings) -> bool:
        """Whether a client with `settings` would use the same index as this workspace does."""
        own = self.settings
        return (settings.index, settings.index_location, settings.encoding) == (
            own.index,
            own.index_location,
            own.encoding,
        )

    def invalidate_path(self, path: str) -> None:
        """Make the next request see the file or directory at the real `path` as it is on disk."""
        for root in self.roots:
            if (relative_path := make_relative(path, root.folder.path)) is not None:
                root.tree.invalidate_path(relative_path)

    def update(self, token: CancellationToken, *, recreate: bool = False) -> UpdateResult:
        """Raises IndexWriteError."""
        start_time = time.monotonic()
        results = [
            msgspec.structs.astuple(root.update_index(token, recreate=recreate)) for root in self.roots
        ]
        total = UpdateResult(*map(sum, zip(*results, strict=True)))
        total.elapsed_ms = round((time.monotonic() - start_time) * 1000)
        return total

    def prepare_index(self, token: CancellationToken, *, refresh: bool) -> None:
        """Build a missing index before a command's request. Raises CancelledError.

        A workspace that is not live also freezes its listing, which without `refresh` is the stored one.
        """
        for root in self.roots:
            indexer, tree = root.indexer, root.tree
            is_expired = indexer is not None and indexer.is_expired()
            if not self._is_live and not root.is_unindexable:
                stored = (
                    load_stored_listing(indexer.store.load())
                    if indexer and not (refresh or is_expired)
                    else None
                )
                is_usable = stored is not None and stored.metadata.walk_options == {"": repr(tree.options)}
                tree.freeze_listing(stored if stored is not None and is_usable else tree.get_listing(token))
            if indexer and is_expired and not (self._is_live and indexer.is_built()):
                try:
                    indexer.update_layer("text", partial(tree.get_listing, token), token)
                except IndexWriteError as error:
                    self._reporter.warn(f"{error}; scanning instead")

    def store_changes(self, layer: Layer) -> None:
        """Write a single command's comparison with the disk to `layer`. A failure only costs speed."""
        token = CancellationToken()
        for root in self.roots:
            if self._is_live or not (indexer := root.indexer) or indexer.errors:
                continue
            with contextlib.suppress(IndexWriteError):
                if any(indexer.compute_backlog(layer, root.tree.get_listing(token))):
                    indexer.update_layer(layer, partial(root.tree.get_listing, token), token)

    def list_warnings(self) -> list[str]:
        """One message for each root whose ignore rules leave no file."""
        return [root.tree.all_ignored_warning for root in self.roots if root.tree.all_ignored_warning]

    def has_index(self) -> bool:
        """Whether any root is indexed at all."""
        return any(root.indexer for root in self.roots)

    def has_usable_index(self) -> bool:
        """Whether an index exists or is being built."""
        indexers = [root.indexer for root in self.roots if root.indexer]
        return any(indexer.get_state("text") != "failed" or indexer.is_built() for indexer in indexers)

    def _open_root(self, folder: WorkspaceFolder, options: WalkOptions) -> Root:
        # An initial walk under other options is left for `set_folders` to close.
        initial_walk = self._initial_walks.get(folder.path)
        initial_walk = (
            self._initial_walks.pop(folder.path) if initial_walk and initial_walk.options == options else None
        )
        return Root(folder, self.settings, self._reporter, initial_walk, live=self._is_live)
