"""Learns from the operating system which paths below a root have changed.

On Linux each walked directory has its own inotify watch, so ignored trees use none. The other systems watch
a whole tree with one handle.
"""

import contextlib
import errno
import os
import select
import sys
import threading
from collections.abc import Callable, Collection

lazy from inotify_simple import INotify, flags
lazy from watchfiles._rust_notify import RustNotify

from lsp_server.files import paths
from lsp_server.protocol.uris import make_relative

# `watchfiles` does not report dropped events, so a batch this large counts as an overflow. The buffer on
# Windows holds only about 200 events.
OVERFLOW_EVENT_COUNT, WINDOWS_OVERFLOW_EVENT_COUNT = 1_000, 50
# Git writes one of these after it has rewritten the work tree, and so after any overflow that this caused.
_CHECKOUT_MARKERS = (".git/HEAD", ".git/ORIG_HEAD")
# `watchfiles` polls its own queue at the first interval, and ends a batch after the second at the latest.
_STEP_MS, _DEBOUNCE_MS = 100, 300


class Watcher:
    """Watches nothing. One thread may call `wait`. The other methods are called under the tree's lock."""

    # Whether `read_changes` includes every write that finished before the call.
    is_synchronous = False

    def __init__(self, root: str) -> None:
        self._root = root
        self._closed = threading.Event()
        self.is_watching = False
        # Why it stopped watching.
        self.failure: str | None = None
        # What a worker process must inherit to add watches on our behalf.
        self.descriptors: list[int] = []
        # The watch descriptor of each directory. Directories reached through links may share one.
        self.watch_ids: dict[str, int] = {}

    def add_directory(self, directory: str) -> None:
        """Called before the walker lists `directory`."""

    def adopt_watches(self, watch_ids: dict[str, int]) -> None:
        """Take over the watches that worker processes added."""

    def remove_stale_watches(self, directories: Collection[str], subtrees: Collection[str]) -> None:
        """Called after a walk of `subtrees` has listed `directories`."""

    def restart(self) -> None:
        """Called when another directory has replaced the root."""

    def wait(self, timeout_seconds: float) -> None:
        """Return once there may be changes, or the watcher is closed."""
        self._closed.wait(timeout_seconds)

    def read_changes(self) -> set[str]:
        """The paths that changed since the last call. It holds "" if events may have been lost."""
        return set()

    def close(self) -> None:
        self._closed.set()

    def _record_failure(self, reason: object) -> None:
        self.is_watching = False
        self.failure = f"Changes are not watched ({reason}), so searches compare with the disk."


class RecursiveWatcher(Watcher):
    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._lock = threading.Lock()
        self._changed_paths: set[str] = set()
        self._has_changes = threading.Event()
        self._stop_listener = threading.Event()
        self.restart()

    def restart(self) -> None:
        if self._closed.is_set():
            return
        self._stop_listener.set()
        self._stop_listener = threading.Event()
        try:
            # Unlike `watchfiles.watch`, this returns with the watch in place, and needs no timeout.
            notifier = RustNotify([self._root], False, False, _STEP_MS, True, True)
        except Exception as error:
            self._record_failure(error)
            return
        self.is_watching, self.failure = True, None
        threading.Thread(target=self._listen, args=(notifier, self._stop_listener), daemon=True).start()

    def wait(self, timeout_seconds: float) -> None:
        self._has_changes.wait(timeout_seconds)
        self._has_changes.clear()

    def read_changes(self) -> set[str]:
        with self._lock:
            changed_paths, self._changed_paths = self._changed_paths, set()
        return changed_paths

    def close(self) -> None:
        super().close()
        self.is_watching = False
        self._stop_listener.set()
        self._has_changes.set()

    def _listen(self, notifier: RustNotify, stop: threading.Event) -> None:
        try:
            with notifier:
                while not isinstance(events := notifier.watch(_DEBOUNCE_MS, _STEP_MS, 0, stop), str):
                    changed_paths = {make_relative(path, self._root) or "" for _, path in events}
                    with self._lock:
                        self._changed_paths |= {""} if may_have_overflowed(changed_paths) else changed_paths
                    self._has_changes.set()
        except Exception as error:
            if not stop.is_set():
                self._record_failure(error)
                self._has_changes.set()


class InotifyWatcher(Watcher):
    is_synchronous = True

    def __init__(self, root: str, inherited_descriptor: int | None = None) -> None:
        super().__init__(root)
        self._mask = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO | flags.ATTRIB
        self._mask |= flags.MODIFY | flags.CLOSE_WRITE | flags.ONLYDIR | flags.EXCL_UNLINK
        self._directories: dict[int, list[str]] = {}
        # The watches that have lost a directory, and may have none left.
        self._unused_ids: list[int] = []
        try:
            self._inotify = INotify(nonblocking=True)
        except OSError as error:
            self._record_failure(error.strerror)
            return
        if inherited_descriptor is not None:
            os.dup2(inherited_descriptor, self._inotify.fileno())
        # Closing the write end makes the read end ready, which ends a `wait`.
        self._close_reader, self._close_writer = os.pipe()
        self._poll_events = create_poller(self._inotify.fileno())
        self.is_watching, self.descriptors = True, [self._inotify.fileno()]

    def add_directory(self, directory: str) -> None:
        if not self.is_watching:
            return
        try:
            self._assign_watch(directory, self._inotify.add_watch(f"{self._root}/{directory}", self._mask))
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.ENOMEM):
                self._release_descriptors()
                self._record_failure("the system has no watches left: raise fs.inotify.max_user_watches")

    def adopt_watches(self, watch_ids: dict[str, int]) -> None:
        for directory, watch_id in watch_ids.items():
            self._assign_watch(directory, watch_id)

    def remove_stale_watches(self, directories: Collection[str], subtrees: Collection[str]) -> None:
        if not self.is_watching:
            return
        if not self.watch_ids.keys().isdisjoint(subtrees):
            for directory in list(self.watch_ids):
                if directory not in directories and paths.is_within(directory, subtrees):
                    self._unassign_watch(directory)
        # Only now, since a renamed directory keeps its watch and may have got its new path in this walk.
        while self._unused_ids:
            if not self._directories.get(watch_id := self._unused_ids.pop(), True):
                del self._directories[watch_id]
                with contextlib.suppress(OSError):
                    self._inotify.rm_watch(watch_id)

    def wait(self, timeout_seconds: float) -> None:
        if not self.is_watching:
            super().wait(timeout_seconds)
            return
        # Another thread may close the descriptors meanwhile.
        with contextlib.suppress(OSError, ValueError):
            create_poller(self._inotify.fileno(), self._close_reader)(timeout_seconds * 1000)

    def read_changes(self) -> set[str]:
        changed_paths: set[str] = set()
        if not self.is_watching or not self._poll_events(0):
            return changed_paths
        for watch_id, mask, _, name in self._inotify.read(timeout=0):
            if mask & flags.Q_OVERFLOW:
                changed_paths.add("")
            for directory in self._directories.get(watch_id, ()):
                changed_paths.add(f"{directory}/{name}".strip("/"))
        return changed_paths

    def close(self) -> None:
        super().close()
        if self.is_watching:
            self._release_descriptors()

    def _assign_watch(self, directory: str, watch_id: int) -> None:
        if self.watch_ids.get(directory) != watch_id:
            self._unassign_watch(directory)
            self.watch_ids[directory] = watch_id
            self._directories.setdefault(watch_id, []).append(directory)

    def _unassign_watch(self, directory: str) -> None:
        if (watch_id := self.watch_ids.pop(directory, None)) is not None:
            self._directories[watch_id].remove(directory)
            self._unused_ids.append(watch_id)

    def _release_descriptors(self) -> None:
        self.is_watching = False
        os.close(self._close_writer)
        os.close(self._close_reader)
        self._inotify.close()


def create_poller(*descriptors: int) -> Callable[[float], object]:
    """A function that waits some milliseconds for any of `descriptors`, and is truthy if one is readable."""
    if sys.platform == "win32":
        raise NotImplementedError
    poller = select.poll()
    for descriptor in descriptors:
        poller.register(descriptor, select.POLLIN)
    return poller.poll


def may_have_overflowed(changed_paths: Collection[str]) -> bool:
    """Whether the system may have dropped events around a batch that reported `changed_paths`."""
    if not paths.IS_WINDOWS:
        return len(changed_paths) > OVERFLOW_EVENT_COUNT
    return len(changed_paths) > WINDOWS_OVERFLOW_EVENT_COUNT or any(
        path.endswith(_CHECKOUT_MARKERS) for path in changed_paths
    )


def start_watcher(root: str, *, live: bool) -> Watcher:
    if not live:
        return Watcher(root)
    return InotifyWatcher(root) if sys.platform == "linux" else RecursiveWatcher(root)
