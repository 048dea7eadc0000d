"""Tells when a few paths outside the watched tree may have changed, so that a request need not stat them.

These are the root itself, git's config files, and the ignore files above the root.
"""

import contextlib
import math
import os
import time
from collections.abc import Iterable

lazy from inotify_simple import INotify, flags

from lsp_server.workspace.watchers import create_poller

# Whatever is not watched is compared with the disk at most this often, unless the client is thorough.
POLL_INTERVAL_SECONDS = 0.5


class PathMonitor:
    """It uses inotify where it can, and an interval elsewhere. It is used under the tree's lock."""

    def __init__(self, *, use_inotify: bool) -> None:
        self._inotify: INotify | None = None
        # By watch descriptor: the entries of that directory which lead to a monitored path.
        self._names: dict[int, set[str]] = {}
        self._is_complete = False
        self._last_poll_time = -math.inf
        if use_inotify:
            with contextlib.suppress(OSError):
                self._inotify = INotify(nonblocking=True)
                self._poll_events = create_poller(self._inotify.fileno())

    def may_have_changed(self) -> bool:
        """If so, the caller must call `watch_paths` and then compare the paths with the disk."""
        if not self._is_complete or not self._inotify:
            return time.monotonic() > self._last_poll_time + POLL_INTERVAL_SECONDS
        # An event with no name is about a watched file, or reports an overflow.
        return bool(self._poll_events(0)) and any(
            not name or name in self._names.get(watch_id, ())
            for watch_id, _, _, name in self._inotify.read(timeout=0)
        )

    def watch_paths(self, paths: Iterable[str]) -> None:
        """Watch each of the absolute `paths`, which need not exist, and every directory on the way to it."""
        self._last_poll_time = time.monotonic()
        if not self._inotify:
            return
        self._names, self._is_complete = {}, True
        names_by_directory: dict[str, set[str]] = {}
        files = set(paths)
        for path in files | {os.path.realpath(path) for path in files if os.path.islink(path)}:
            while (parts := os.path.split(path))[1]:
                path = parts[0]
                names_by_directory.setdefault(path, set()).add(parts[1])
        # From the outside in, so that an entry created meanwhile is either watched or reported.
        directory_mask = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO | flags.ONLYDIR
        for directory in sorted(names_by_directory):
            if (watch_id := self._add_watch(directory, directory_mask)) is not None:
                self._names.setdefault(watch_id, set()).update(names_by_directory[directory])
        for path in filter(os.path.isfile, files):
            self._add_watch(path, flags.MODIFY | flags.ATTRIB | flags.MOVE_SELF)

    def close(self) -> None:
        if self._inotify:
            self._inotify.close()
        self._inotify = None

    def _add_watch(self, path: str, mask: int) -> int | None:
        assert self._inotify
        try:
            return int(self._inotify.add_watch(path, mask))
        except FileNotFoundError, NotADirectoryError:
            return None
        except OSError:
            self._is_complete = False
            return None
