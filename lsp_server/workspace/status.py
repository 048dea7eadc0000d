"""Builds the status of one root."""

import msgspec
import numpy as np

from lsp_server.index.store import LAYERS, Layer
from lsp_server.index.update import count_text_files
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.status import RootStatus, Skipped, State
from lsp_server.protocol.text import replace_surrogates
from lsp_server.scope.binary import BINARY_REASON, probe_binary_ids
from lsp_server.scope.filters import filter_by_settings
from lsp_server.scope.named_paths import WHOLE_ROOT, NamedPaths
from lsp_server.scope.notes import describe_size_limit
from lsp_server.scope.scope import Scope
from lsp_server.scope.snapshot import Snapshot
from lsp_server.symbols.attributes import list_oversized_files
from lsp_server.workspace.root import Root, SnapshotRequest


def build_status(root: Root, token: CancellationToken) -> RootStatus:
    """Raises CancelledError."""
    indexer, tree = root.indexer, root.tree
    if not root.is_unindexable:
        tree.get_listing(token)
    # The states come first, so that whatever is read after "ready" describes the complete index.
    text_state, symbol_state = _get_state(root, "text"), _get_state(root, "symbols")
    layers = LAYERS if root.settings.symbols else LAYERS[:1]
    is_merging = bool(root.is_live and indexer and any(map(indexer.has_pending_merge, layers)))
    # No subtree is walked of a root that is too large to track.
    named_paths = NamedPaths((), ()) if root.is_unindexable else WHOLE_ROOT
    snapshot = root.take_snapshot(SnapshotRequest(root.settings, token), named_paths)
    errors = [*(indexer.errors.values() if indexer else ()), tree.all_ignored_warning, tree.watcher.failure]
    stored = indexer.store.load() if indexer else None
    return RootStatus(
        root.folder.uri,
        text_state,
        symbol_state,
        count_text_files(stored.tables["text"]) if stored and stored.updated else len(snapshot.listing),
        replace_surrogates(indexer.store.path) if indexer else None,
        indexer.store.get_size() if indexer else 0,
        stored.updated if stored else None,
        tree.watcher.is_watching,
        _list_skipped(snapshot, has_index=indexer is not None),
        replace_surrogates(" ".join(dict.fromkeys(filter(None, errors)))) or msgspec.UNSET,
        _list_unparsed(snapshot) or msgspec.UNSET,
        is_merging or msgspec.UNSET,
    )


def _get_state(root: Root, layer: Layer) -> State:
    if not (indexer := root.indexer):
        return "off"
    state = indexer.get_state(layer)
    if root.is_live or state != "building":
        return state
    # A command builds nothing in the background, so what is missing now stays missing.
    return "off" if layer == "text" or any(indexer.compute_backlog(layer, root.tree.listing)) else "ready"


def _list_skipped(snapshot: Snapshot, *, has_index: bool) -> list[Skipped]:
    listing, settings = snapshot.listing, snapshot.settings
    if not has_index:
        snapshot = snapshot._replace(binary_ids=probe_binary_ids(snapshot.root, listing, settings.encoding))
    reasons = dict.fromkeys(
        listing.paths[listing.sizes > settings.max_file_size], describe_size_limit(settings.max_file_size)
    )
    reasons |= listing.skipped
    return [
        Skipped(replace_surrogates(path) or ".", replace_surrogates(reasons.get(path, BINARY_REASON)))
        for path in sorted(Scope(snapshot).list_skipped())
    ]


def _list_unparsed(snapshot: Snapshot) -> list[Skipped]:
    reasons = list_oversized_files(snapshot.listing) if snapshot.settings.symbols else {}
    file_ids = filter_by_settings(snapshot.listing, np.array(list(reasons), np.intp), snapshot.settings)
    return [
        Skipped(replace_surrogates(snapshot.listing.paths[each]), reasons[each]) for each in file_ids.tolist()
    ]
