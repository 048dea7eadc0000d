"""Keeps the listing of one root equal to the disk."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable

from lsp_server.files.ignore import IGNORE_FILE_KINDS
from lsp_server.files.listing import Listing
from lsp_server.files.options import WalkOptions
from lsp_server.files.stamps import NO_STAMP, read_stamp
from lsp_server.files.walk import Walker, compute_subtrees
from lsp_server.files.walk_result import WalkResult
from lsp_server.protocol.cancellation import POLL_SECONDS, CancellationToken
from lsp_server.workspace.initial_walk import InitialWalk
from lsp_server.workspace.path_monitor import POLL_INTERVAL_SECONDS, PathMonitor
from lsp_server.workspace.unwatched import UnwatchedEntries
from lsp_server.workspace.watchers import start_watcher

# The whole root is compared with the disk at least this often, whatever the watcher reports.
MAX_AGE_SECONDS = 24 * 60 * 60


class Tree:
    """Any thread may use it. One lock guards the walker, the watchers and the step to the next listing."""

    def __init__(
        self, root: str, options: WalkOptions, initial_walk: InitialWalk | None, *, live: bool
    ) -> None:
        self.options = options
        self.watcher = initial_walk.watcher if initial_walk else start_watcher(root, live=live)
        self.listing = Listing.from_walk(WalkResult())
        # Counts the walks, each of which may have changed the ignore rules.
        self.walk_count = 0
        # Called under the lock when `listing` has been replaced.
        self.on_change: Callable[[], None] = lambda: None
        # Set if ignore rules leave no file to search.
        self.all_ignored_warning: str | None = None
        self._root, self._initial_walk = root, initial_walk
        self._walker = Walker(root, options, on_directory=self.watcher.add_directory)
        self._monitor = PathMonitor(use_inotify=self.watcher.is_synchronous)
        self._unwatched = UnwatchedEntries(root)
        self._lock = threading.Lock()
        self._invalidated_paths: deque[str] = deque()
        self._changed_paths = {""}
        # Of the last walk of the whole root: its monotonic start and end, and its wall-clock time.
        self._walk_start = self._walk_end = self._walk_date = -math.inf
        self._root_stamp = NO_STAMP
        # The number of external files that the monitor was given. Only a full walk removes any.
        self._monitored_count = -1
        self._is_frozen = False

    def invalidate_path(self, path: str) -> None:
        """Make the next `get_listing` examine `path`. This never blocks."""
        self._invalidated_paths.append(path)

    def freeze_listing(self, listing: Listing) -> None:
        """Keep `listing` from now on. It is for a single command, which makes one request."""
        self.listing, self._is_frozen = listing, True

    def get_listing(
        self, token: CancellationToken, *, thorough: bool = False, compared_after: float = -math.inf
    ) -> Listing:
        """With `thorough`, the listing includes every finished write, at any cost. Raises CancelledError.

        With `compared_after`, a `time.monotonic` value, the watcher is not trusted for earlier changes.
        """
        request_time = time.monotonic()
        self._acquire_lock(token)
        try:
            if not self._is_frozen:
                self._update_listing(token, request_time, thorough, compared_after)
            return self.listing
        finally:
            self._lock.release()

    def is_ignored(self, path: str, token: CancellationToken) -> bool:
        self._acquire_lock(token)
        try:
            return self._walker.is_ignored(path)
        finally:
            self._lock.release()

    def close(self) -> None:
        """A request that is still running may call `get_listing` afterwards. It then walks the disk."""
        with self._lock:
            (self._initial_walk or self.watcher).close()
            self._monitor.close()

    def _acquire_lock(self, token: CancellationToken) -> None:
        while not self._lock.acquire(timeout=POLL_SECONDS):
            token.check()

    def _update_listing(
        self, token: CancellationToken, request_time: float, thorough: bool, compared_after: float
    ) -> None:
        if self._initial_walk:
            self._adopt_initial_walk(self._initial_walk, token)
        # The set outlives a cancelled walk, so the next request repeats it.
        changed_paths = self._changed_paths
        changed_paths |= self.watcher.read_changes()
        while self._invalidated_paths:
            changed_paths.add(self._invalidated_paths.popleft())
        if self._is_outdated(request_time, thorough, compared_after) or self._has_external_change(thorough):
            changed_paths.add("")
        if "" not in changed_paths and self.watcher.is_watching:
            changed_paths |= self._unwatched.find_changes(
                changed_paths,
                self.listing.metadata.links,
                thorough=thorough and self.watcher.is_synchronous,
                watches_link_targets=self.watcher.is_synchronous,
            )
        while changed_paths:
            self._walk_changed_paths(token)

    def _is_outdated(self, request_time: float, thorough: bool, compared_after: float) -> bool:
        """Whether the whole root must be walked, because events cannot vouch for it."""
        if abs(time.time() - self._walk_date) > MAX_AGE_SECONDS:
            return True
        if self.watcher.is_watching and self.watcher.is_synchronous:
            # Each directory was watched before it was listed, so the walk is valid as of its end.
            return self._walk_end < compared_after
        if thorough:
            return self._walk_start < request_time
        oldest = -math.inf if self.watcher.is_watching else request_time - POLL_INTERVAL_SECONDS
        return self._walk_start < max(compared_after, oldest)

    def _has_external_change(self, thorough: bool) -> bool:
        """Whether the root was replaced, or a file of rules outside the watched directories has changed."""
        stamps = self._walker.rule_loader.external_stamps
        if self._monitor.may_have_changed() or len(stamps) != self._monitored_count:
            self._monitor.watch_paths([self._root, *stamps])
            self._monitored_count = len(stamps)
        elif not thorough:
            return False
        return read_stamp(self._root) != self._root_stamp or any(
            read_stamp(path) != stamp for path, stamp in stamps.items()
        )

    def _adopt_initial_walk(self, initial_walk: InitialWalk, token: CancellationToken) -> None:
        if report := initial_walk.wait_for_report(token):
            self._walker.rule_loader.external_stamps = report.external_stamps
            self.watcher.adopt_watches(report.watch_ids)
            self._record_full_walk(
                initial_walk.start_time, initial_walk.end_time, report.root_stamp, report.result
            )
            self._changed_paths.clear()
            self._publish(Listing.from_walk(report.result), {""}, report.result)
        self._initial_walk = None

    def _walk_changed_paths(self, token: CancellationToken) -> None:
        subtrees = compute_subtrees(self._changed_paths)
        start_time, root_stamp = time.monotonic(), read_stamp(self._root)
        if "" in subtrees and self.walk_count and root_stamp not in (NO_STAMP, self._root_stamp):
            self.watcher.restart()
        result = self._walker.walk(subtrees, token)
        self.watcher.remove_stale_watches(result.directories, subtrees)
        self._changed_paths.clear()
        if "" in subtrees:
            self._record_full_walk(start_time, time.monotonic(), root_stamp, result)
        elif self._unwatched.has_new_hard_link(result):
            self._changed_paths.add("")
        self._publish(self.listing.patch(subtrees, result), subtrees, result)

    def _record_full_walk(
        self, start_time: float, end_time: float, root_stamp: int, result: WalkResult
    ) -> None:
        self._walk_start, self._walk_end, self._walk_date = start_time, end_time, time.time()
        # A new root can reuse the inode of one that vanished during the walk.
        self._root_stamp = NO_STAMP if "" in result.skipped else root_stamp
        self._monitored_count = -1

    def _publish(self, listing: Listing, subtrees: set[str], result: WalkResult) -> None:
        self._unwatched.record_walk(subtrees, result)
        self.walk_count += 1
        if len(listing) > len(IGNORE_FILE_KINDS) or not IGNORE_FILE_KINDS.keys() >= set(listing.paths):
            self.all_ignored_warning = None
        elif result.ignored_counts:
            rule = result.ignored_counts.most_common(1)[0][0]
            self.all_ignored_warning = (
                f"Nothing in {self._root} is searched: its files are ignored by {rule}."
            )
        if listing is not self.listing:
            self.listing = listing
            self.on_change()
