"""The files of a root at one moment, in path order. A file's index in that order is its id."""

import os
import threading
import time
import weakref
from bisect import bisect_left
from collections.abc import Callable, Collection, Hashable, Iterator
from typing import Any

import numpy as np

from lsp_server.files.paths import iterate_ancestors, replace_subtrees
from lsp_server.files.walk_result import PathMetadata, WalkResult
from lsp_server.protocol.cancellation import POLL_SECONDS, CancellationToken
from lsp_server.system.arrays import Ints, Strings, find_indices

# Computes a small integer for each of some file ids. It depends only on the file's path and version.
type FileAttribute = Callable[[Listing, Ints], Ints]
type _Column = np.ndarray[Any, Any]

_UNKNOWN = -(2**31)
# Between two checks of a cancellation token, an attribute is computed for this many files at first. The count
# grows up to the maximum while a batch takes less than `POLL_SECONDS`.
_FIRST_BATCH_SIZE, _MAX_BATCH_SIZE = 8, 512
_MAX_DERIVED_VALUES = 16


class Listing:
    """Immutable apart from its caches, so any thread may read it. `patch` returns its successor."""

    def __init__(
        self,
        paths: Strings,
        stamps: Ints,
        sizes: Ints,
        skipped: dict[str, str],
        metadata: PathMetadata | None = None,
    ) -> None:
        self.paths, self.stamps, self.sizes, self.skipped = paths, stamps, sizes, skipped
        self.metadata = metadata or PathMetadata.create_empty()
        self._attributes: weakref.WeakKeyDictionary[FileAttribute, Ints] = weakref.WeakKeyDictionary()
        self._complete_attributes: weakref.WeakSet[FileAttribute] = weakref.WeakSet()
        self._attributes_lock = threading.Lock()
        self._derived_values: dict[Hashable, Any] = {}

    @classmethod
    def from_walk(cls, result: WalkResult) -> Listing:
        order = np.array(sorted(range(len(result.paths)), key=result.paths.__getitem__), np.intp)
        paths = np.fromiter(result.paths, object, len(order))
        stamps, sizes = np.array(result.stamps, np.int64), np.array(result.sizes, np.int64)
        return cls(paths[order], stamps[order], sizes[order], result.skipped, result.metadata)

    def __len__(self) -> int:
        return len(self.paths)

    def find_id(self, path: str) -> int | None:
        index = bisect_left(self.paths, path)
        return index if index < len(self.paths) and self.paths[index] == path else None

    def find_span(self, subtree: str) -> slice:
        """The ids of the file `subtree`, or of all files below the directory `subtree`."""
        if not subtree:
            return slice(0, len(self.paths))
        if (file_id := self.find_id(subtree)) is not None:
            return slice(file_id, file_id + 1)
        # "0" is the character after "/".
        return slice(bisect_left(self.paths, subtree + "/"), bisect_left(self.paths, subtree + "0"))

    def find_real_path(self, path: str) -> str | None:
        """The absolute real path, if `path` is reached through a followed symbolic link."""
        if links := self.metadata.links:
            for ancestor in iterate_ancestors(path):
                if ancestor in links:
                    return os.path.normpath(links[ancestor] + path[len(ancestor) :])
        return None

    def get_attribute(
        self, attribute: FileAttribute, file_ids: Ints | None = None, token: CancellationToken | None = None
    ) -> Ints:
        """The values for `file_ids` or for all files, computed once per file version while `attribute` lives.

        With a `token`, they are computed in small batches. Raises CancelledError.
        """
        with self._attributes_lock:
            if (values := self._attributes.get(attribute)) is None:
                values = self._attributes[attribute] = np.full(len(self), _UNKNOWN, np.int32)
            is_complete = attribute in self._complete_attributes
        if not is_complete:
            is_missing = (values if file_ids is None else values[file_ids]) == _UNKNOWN
            missing = np.flatnonzero(is_missing) if file_ids is None else file_ids[is_missing]
            for batch in _split_into_timed_batches(missing, token):
                values[batch] = attribute(self, batch)
            if file_ids is None:
                with self._attributes_lock:
                    self._complete_attributes.add(attribute)
        return values if file_ids is None else values[file_ids]

    def get_derived[Value](self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """The result of `compute`, cached under `key` for this listing alone. It must not be None."""
        value: Value | None = self._derived_values.get(key)
        if value is None:
            value = compute()
            if len(self._derived_values) >= _MAX_DERIVED_VALUES:
                self._derived_values = {}
            self._derived_values[key] = value
        return value

    def patch(self, subtrees: Collection[str], result: WalkResult) -> Listing:
        """The listing in which `result` replaces `subtrees`. It is `self` if that changes nothing."""
        fresh = Listing.from_walk(result)
        skipped = replace_subtrees(self.skipped, subtrees, result.skipped)
        metadata = self.metadata.patch(subtrees, result.metadata)
        is_removed = np.zeros(len(self), bool)
        for subtree in subtrees:
            is_removed[self.find_span(subtree)] = True
        old_ids = np.flatnonzero(is_removed)
        old_ids = old_ids[np.argsort(self.stamps[old_ids])]
        old_indices = find_indices(self.stamps[old_ids], fresh.stamps)
        is_unchanged = old_indices >= 0
        if (
            len(old_ids) == len(fresh)
            and is_unchanged.all()
            and (skipped, metadata) == (self.skipped, self.metadata)
        ):
            return self
        is_removed[old_ids[old_indices[is_unchanged]]] = False
        added_ids, removed_ids = np.flatnonzero(~is_unchanged), np.flatnonzero(is_removed)
        # A save changes no path, and then copying is far cheaper than inserting.
        has_same_paths = np.array_equal(self.paths[removed_ids], fresh.paths[added_ids])
        positions = np.searchsorted(self.paths, fresh.paths[added_ids])

        def splice_column(column: _Column, values: Any) -> _Column:
            if not has_same_paths:
                return np.insert(
                    column[~is_removed], positions - np.searchsorted(removed_ids, positions), values
                )
            column = column.copy()
            column[removed_ids] = values
            return column

        successor = Listing(
            self.paths if has_same_paths else splice_column(self.paths, fresh.paths[added_ids]),
            splice_column(self.stamps, fresh.stamps[added_ids]),
            splice_column(self.sizes, fresh.sizes[added_ids]),
            skipped,
            metadata,
        )
        with self._attributes_lock:
            for attribute, values in self._attributes.items():
                successor._attributes[attribute] = splice_column(values, _UNKNOWN)
        return successor


def _split_into_timed_batches(file_ids: Ints, token: CancellationToken | None) -> Iterator[Ints]:
    batch_size = _FIRST_BATCH_SIZE if token else len(file_ids)
    while len(file_ids):
        if token:
            token.check()
        start_time = time.monotonic()
        yield file_ids[:batch_size]
        file_ids = file_ids[batch_size:]
        if time.monotonic() < start_time + POLL_SECONDS:
            batch_size = min(8 * batch_size, _MAX_BATCH_SIZE)


def create_path_attribute(compute: Callable[[str], int]) -> FileAttribute:
    """An attribute that depends on a file's path alone."""
    return lambda listing, file_ids: np.fromiter(
        map(compute, listing.paths[file_ids]), np.int32, len(file_ids)
    )
