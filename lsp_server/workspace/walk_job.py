"""The part of an initial walk that runs in a worker process."""

import functools
from typing import NamedTuple

from lsp_server.files.options import WalkOptions
from lsp_server.files.stamps import read_stamp
from lsp_server.files.walk import Walker
from lsp_server.files.walk_result import WalkResult
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.workspace.watchers import InotifyWatcher, Watcher


class WalkJob(NamedTuple):
    root: str
    options: WalkOptions
    # The parent's inotify descriptor, if it has one.
    descriptors: tuple[int, ...]
    subtrees: list[str]
    file_limit: float


class WalkReport(NamedTuple):
    result: WalkResult
    # The state in which the walk left the walker and the watcher.
    external_stamps: dict[str, int]
    watch_ids: dict[str, int]
    root_stamp: int

    def extend(self, other: WalkReport) -> None:
        self.result.extend(other.result)
        self.watch_ids.update(other.watch_ids)
        # The earlier stamp wins, so a change between two jobs is noticed.
        self.external_stamps.update(other.external_stamps | self.external_stamps)


def run_walk_job(job: WalkJob) -> WalkReport | None:
    """None if a directory could not be watched."""
    walker, watcher = _create_walker(job.root, job.options, job.descriptors)
    watcher.watch_ids, root_stamp = {}, read_stamp(job.root)
    result = walker.walk(job.subtrees, CancellationToken(), job.file_limit)
    if watcher.failure:
        return None
    return WalkReport(result, walker.rule_loader.external_stamps, watcher.watch_ids, root_stamp)


@functools.cache
def _create_walker(root: str, options: WalkOptions, descriptors: tuple[int, ...]) -> tuple[Walker, Watcher]:
    """Cached, so that a worker reads the rules above its subtrees once."""
    watcher = InotifyWatcher(root, *descriptors) if descriptors else Watcher(root)
    return Walker(root, options, on_directory=watcher.add_directory), watcher
