"""Which files of a snapshot one search may read."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from lsp_server.files.listing import FileAttribute, Listing
from lsp_server.files.paths import is_within
from lsp_server.files.walk_result import WalkResult
from lsp_server.protocol.uris import make_relative
from lsp_server.scope.filters import Filter, PathBase, create_glob_attribute
from lsp_server.scope.snapshot import Snapshot
from lsp_server.system.arrays import Ints, Mask


class _Reach(NamedTuple):
    """The result of the tests that are made for all files at once. It is cached per listing."""

    # None if every file passes.
    is_reachable: Mask | None
    # The ids of all files that pass lie in this range.
    span: range
    # The files that would pass, but are too large or are withheld.
    barred_ids: Ints
    # The entries of `listing.skipped` in the subtrees, or None if there are none.
    skipped_entries: Listing | None
    # The entries of `listing.skipped` that are, or contain, one of the subtrees.
    skipped_ancestors: frozenset[str]


class Scope:
    """Filters are evaluated only for the files that a search gets to, so a first page pays for no more."""

    def __init__(
        self,
        snapshot: Snapshot,
        subtrees: tuple[str, ...] = ("",),
        filters: Iterable[Filter] = (),
        *,
        selection: Mask | None = None,
        exclusion: FileAttribute | None = None,
        allow_binary: bool = False,
        list_notes: Callable[[Scope], list[str]] | None = None,
    ) -> None:
        """`selection` marks the only files in scope. `exclusion` stands for the `exclude` setting."""
        self.snapshot, self.subtrees = snapshot, subtrees
        self._filters, self._allow_binary, self._list_notes = list(filters), allow_binary, list_notes
        # True once `apply_filters` has returned a file.
        self.has_matched = False
        settings, listing = snapshot.settings, snapshot.listing
        if settings.exclude:
            base = PathBase.from_directory(snapshot.outer_root, snapshot.root)
            self._filters.append((exclusion or create_glob_attribute(settings.exclude, (), base), False))
        limit = settings.max_file_size
        document_fits = tuple([(path, len(text) <= limit) for path, text in snapshot.documents.items()])
        key = (subtrees, snapshot.inner_roots, limit, document_fits, snapshot.withheld)
        reach = listing.get_derived(key, partial(_compute_reach, snapshot, subtrees, document_fits))
        if selection is not None:
            is_reachable = selection if reach.is_reachable is None else selection & reach.is_reachable
            barred_ids = reach.barred_ids[selection[reach.barred_ids]]
            reach = _Reach(is_reachable, reach.span, barred_ids, None, frozenset())
        self._reach, self.span = reach, reach.span

    @property
    def notes(self) -> list[str]:
        """Sentences for the result. Read it after the search, which usually saves a scan of the paths."""
        return [*self.snapshot.notes, *(self._list_notes(self) if self._list_notes else ())]

    def select_reachable(self, file_ids: Ints) -> Ints:
        """Those of `file_ids` that pass the cheap tests. `apply_filters` must follow."""
        is_reachable = self._reach.is_reachable
        return file_ids if is_reachable is None else file_ids[is_reachable.take(file_ids)]

    def apply_filters(self, file_ids: Ints) -> Ints:
        """Raises CancelledError."""
        file_ids = apply_filters(self.snapshot, self._filters, file_ids)
        self.has_matched |= len(file_ids) > 0
        return file_ids

    def is_named(self, path: str) -> bool:
        """Whether `path`, or a symbolic link above it, is itself one of the request's `paths`."""
        links = self.snapshot.listing.metadata.links
        return path in self.subtrees or any(
            subtree and is_within(path, (subtree,)) and is_within(subtree, links) for subtree in self.subtrees
        )

    def list_skipped(self) -> set[str]:
        """The paths that are in scope but cannot be searched. Raises CancelledError."""
        snapshot, reach = self.snapshot, self._reach
        skipped = set(reach.skipped_ancestors)
        if len(reach.barred_ids):
            skipped.update(snapshot.listing.paths[self.apply_filters(reach.barred_ids)])
        if len(snapshot.binary_ids) and not self._allow_binary:
            binary_paths = snapshot.listing.paths[
                self.apply_filters(self.select_reachable(snapshot.binary_ids))
            ]
            skipped.update(path for path in binary_paths if path not in snapshot.documents)
        if (entries := reach.skipped_entries) is not None:
            # An unreadable directory may hold any file, so only the filters that exclude it count.
            exclusions = [each for each in self._filters if not each[1]]
            entry_ids = apply_filters(snapshot._replace(listing=entries), exclusions, np.arange(len(entries)))
            skipped.update(entries.paths[entry_ids])
        return skipped


def apply_filters(snapshot: Snapshot, filters: Sequence[Filter], file_ids: Ints) -> Ints:
    for attribute, is_required in filters:
        if not len(file_ids):
            break
        values = snapshot.listing.get_attribute(attribute, file_ids, snapshot.token)
        file_ids = file_ids[values != 0 if is_required else values == 0]
    return file_ids


def _compute_reach(
    snapshot: Snapshot, subtrees: tuple[str, ...], document_fits: tuple[tuple[str, bool], ...]
) -> _Reach:
    listing = snapshot.listing
    hidden = snapshot.inner_roots + (tuple(listing.metadata.reincluded) if snapshot.withheld else ())
    is_barred = listing.sizes > snapshot.settings.max_file_size
    for path, fits in document_fits:
        is_barred[listing.find_id(path)] = not fits
    if snapshot.withheld:
        is_barred |= _mark_withheld(snapshot, snapshot.withheld)
    is_inside = _mark_subtrees(listing, subtrees, hidden)
    is_reachable = is_inside & ~is_barred
    spans = [listing.find_span(path) for path in subtrees] or [slice(0, 0)]
    entries = [path for path in listing.skipped if is_within(path, subtrees) and not is_within(path, hidden)]
    return _Reach(
        None if is_reachable.all() else is_reachable,
        range(min(span.start for span in spans), max(span.stop for span in spans)),
        np.flatnonzero(is_inside & is_barred),
        Listing.from_walk(WalkResult.from_unsaved_paths(entries)) if entries else None,
        frozenset(path for path in listing.skipped if any(is_within(each, (path,)) for each in subtrees)),
    )


def _mark_subtrees(listing: Listing, subtrees: Iterable[str], hidden: Iterable[str] = ()) -> Mask:
    is_inside = np.zeros(len(listing), bool)
    for path in subtrees:
        is_inside[listing.find_span(path)] = True
    for path in hidden:
        is_inside[listing.find_span(path)] = False
    return is_inside


def _mark_withheld(snapshot: Snapshot, attribute: FileAttribute) -> Mask:
    """A linked file is withheld too, unless its real path is a file of the root that the client may see."""
    listing, exclude = snapshot.listing, snapshot.settings.exclude
    is_withheld: Mask = listing.get_attribute(attribute) != 0
    if not listing.metadata.links:
        return is_withheld
    is_hidden = is_withheld | _mark_subtrees(listing, listing.metadata.reincluded)
    if exclude:
        is_hidden |= listing.get_attribute(create_glob_attribute(exclude), token=snapshot.token) != 0
    for file_id in np.flatnonzero(_mark_subtrees(listing, listing.metadata.links)).tolist():
        real_path = make_relative(listing.find_real_path(listing.paths[file_id]) or "", snapshot.root)
        real_id = listing.find_id(real_path) if real_path else None
        is_withheld[file_id] |= real_id is None or is_hidden[real_id]
    return is_withheld
