"""Finds the changes for which a watcher gives no event, or gives one under another path."""

import math
import os
import time
from collections.abc import Collection, Iterator

from lsp_server.files.mounts import MountTable
from lsp_server.files.paths import is_within, iterate_ancestors, replace_subtrees
from lsp_server.files.stamps import read_stamp
from lsp_server.files.walk_result import WalkResult
from lsp_server.protocol.uris import make_relative
from lsp_server.workspace.path_monitor import POLL_INTERVAL_SECONDS


class UnwatchedEntries:
    """The symbolic links, hard links and remote mounts of one root. It is used under the tree's lock."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._prefix = os.path.join(root, "").replace(os.sep, "/")
        self._symlink_stamps: dict[str, int] = {}
        self._hard_link_stamps: dict[str, int] = {}
        self._last_poll_time = -math.inf

    def has_new_hard_link(self, result: WalkResult) -> bool:
        """If so, the file's other name has had no event, and may still be listed as its only one."""
        return not result.hard_link_stamps.keys() <= self._hard_link_stamps.keys()

    def record_walk(self, subtrees: Collection[str], result: WalkResult) -> None:
        self._symlink_stamps = replace_subtrees(self._symlink_stamps, subtrees, result.symlink_stamps)
        self._hard_link_stamps = replace_subtrees(self._hard_link_stamps, subtrees, result.hard_link_stamps)

    def find_changes(
        self, reported: set[str], links: dict[str, str], *, thorough: bool, watches_link_targets: bool
    ) -> set[str]:
        """The paths to walk besides those `reported`. `links` has the real path of each followed link."""
        changed_paths: set[str] = set()
        if self._symlink_stamps:
            now = time.monotonic()
            is_due = thorough or now > self._last_poll_time + POLL_INTERVAL_SECONDS
            if is_due:
                self._last_poll_time = now
            if is_due or reported:
                changed_paths.update(self._compare_stamps(self._symlink_stamps))
            if not watches_link_targets and (is_due or reported):
                changed_paths.update(self._list_link_paths(reported, links, is_due))
        if self._hard_link_stamps and (thorough or not self._hard_link_stamps.keys().isdisjoint(reported)):
            changed_paths.update(self._compare_stamps(self._hard_link_stamps))
        if thorough:
            changed_paths.update(self._list_remote_subtrees(links))
        return changed_paths

    def _compare_stamps(self, stamps: dict[str, int]) -> Iterator[str]:
        return (path for path, stamp in stamps.items() if read_stamp(self._prefix + path) != stamp)

    def _list_link_paths(self, reported: set[str], links: dict[str, str], is_due: bool) -> Iterator[str]:
        """Each reported path as the links reach it, and if `is_due` each link that leads out of the root."""
        targets = {link: make_relative(target, self._root) for link, target in links.items()}
        # A watcher that follows links itself may report a path under either name.
        real_paths = reported.union(
            target + path[len(link) :]
            for path in reported
            for link in iterate_ancestors(path)
            if (target := targets.get(link))
        )
        yield from real_paths
        for link, target in targets.items():
            if target is not None:
                yield from (link + path[len(target) :] for path in real_paths if is_within(path, (target,)))
            elif is_due:
                yield link

    def _list_remote_subtrees(self, links: dict[str, str]) -> Iterator[str]:
        tops = {"": self._root} | {
            link: target for link, target in links.items() if make_relative(target, self._root) is None
        }
        mounts = MountTable()
        for subtree, directory in tops.items():
            for path in mounts.list_remote_paths(directory):
                yield f"{subtree}/{make_relative(path, directory)}".strip("/")
