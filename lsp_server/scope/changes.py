"""The `changed:` filter: the files that differ from HEAD, or from the merge base with a revision.

Git's verdict is a file attribute. So while HEAD and git's index stay the same, git is asked only about the
files whose stamp has changed since it was last asked.
"""

import contextlib
import functools
import os
import threading
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from lsp_server.files import git_status
from lsp_server.files.git import GitError, find_git_directories, find_work_tree
from lsp_server.files.listing import Listing
from lsp_server.files.paths import get_parent, iterate_ancestors
from lsp_server.files.stamps import NO_STAMP
from lsp_server.files.text import normalize_line_endings, read_text
from lsp_server.protocol.cancellation import POLL_SECONDS, CancellationToken
from lsp_server.protocol.uris import make_relative
from lsp_server.scope.snapshot import Snapshot
from lsp_server.system.arrays import Ints, Mask

HEAD_VALUE = "yes"
# With more unknown files, one `git status` of the whole work tree is cheaper than naming them.
MAX_PATHSPECS = 100


class _Repository(NamedTuple):
    work_tree: str
    # The root-relative directory that it governs, and that directory's path in the work tree. Each is
    # empty or ends with a slash.
    root_prefix: str
    git_prefix: str
    head_stamps: tuple[int, ...]
    # The commit to compare with, or None for HEAD.
    merge_base: str | None = None


class _ChangeAttribute:
    """Nonzero for a file that differs on disk. It runs git under the token of the request that uses it."""

    def __init__(self, repositories: tuple[_Repository, ...]) -> None:
        self._repositories = {repository.root_prefix: repository for repository in repositories}
        self._committed: dict[str, list[str]] = {}
        self._lock = threading.Lock()
        self._token = CancellationToken()

    def get_values(self, listing: Listing, token: CancellationToken) -> Ints:
        """Raises GitError and CancelledError."""
        while not self._lock.acquire(timeout=POLL_SECONDS):
            token.check()
        try:
            self._token = token
            return listing.get_attribute(self)
        finally:
            self._lock.release()

    def __call__(self, listing: Listing, file_ids: Ints) -> Ints:
        paths = listing.paths[file_ids].tolist()
        pathspecs: dict[str, list[str]] = defaultdict(list)
        if len(paths) > MAX_PATHSPECS:
            pathspecs |= {prefix: [each.git_prefix or "."] for prefix, each in self._repositories.items()}
        else:
            for path in paths:
                if owner := self._find_owner(path):
                    pathspecs[owner.root_prefix].append(owner.git_prefix + path[len(owner.root_prefix) :])
        changed: set[str] = set()
        for prefix, names in pathspecs.items():
            changed.update(self._list_changes(self._repositories[prefix], names))
        return np.fromiter(map(changed.__contains__, paths), np.int32, len(paths))

    def _find_owner(self, path: str) -> _Repository | None:
        prefixes = (*(directory + "/" for directory in iterate_ancestors(get_parent(path))), "")
        return next(filter(None, map(self._repositories.get, prefixes)), None)

    def _list_changes(self, repository: _Repository, pathspecs: list[str]) -> list[str]:
        work_tree, root_prefix, git_prefix, _, merge_base = repository
        if merge_base and root_prefix not in self._committed:
            self._committed[root_prefix] = git_status.list_committed_changes(
                work_tree, merge_base, self._token
            )
        paths = git_status.list_uncommitted_changes(work_tree, pathspecs, self._token)
        return [
            root_prefix + path[len(git_prefix) :]
            for path in paths + self._committed.get(root_prefix, [])
            if path.startswith(git_prefix)
        ]


def mark_changed_files(snapshot: Snapshot, value: str) -> Mask:
    """The files that `changed:value` selects. Raises GitError with the reason, and CancelledError."""
    listing = snapshot.listing
    if not snapshot.root:
        # An untitled document is unsaved, so it counts wherever the value is valid.
        for peer in snapshot.peers:
            with contextlib.suppress(GitError):
                _find_repositories(peer, value)
                return np.ones(len(listing), bool)
        raise GitError("there is no such revision or repository")
    attribute = _create_attribute(_find_repositories(snapshot, value))
    is_changed: Mask = attribute.get_values(listing, snapshot.token) != 0
    for file_id, (path, text) in zip(snapshot.get_document_ids(), snapshot.documents.items(), strict=True):
        if not is_changed[file_id]:
            is_changed[file_id] = listing.stamps[file_id] == NO_STAMP or _is_unsaved(snapshot, path, text)
    return is_changed


_create_attribute = functools.lru_cache(maxsize=8)(_ChangeAttribute)


def _find_repositories(snapshot: Snapshot, value: str) -> tuple[_Repository, ...]:
    """The repository that holds the root, and those below it. Raises GitError."""
    locations = {
        directory + "/": (work_tree, "")
        for directory, work_tree in sorted(snapshot.listing.metadata.work_trees.items())
        if directory
    }
    if work_tree := find_work_tree(snapshot.root):
        below = make_relative(snapshot.root, work_tree)
        locations = {"": (work_tree, f"{below}/" if below else "")} | locations
    repositories: list[_Repository] = []
    error = GitError("this is not a git repository")
    for root_prefix, (work_tree, git_prefix) in locations.items():
        if not os.path.exists(os.path.join(find_git_directories(work_tree).private, "HEAD")):
            continue
        repository = _Repository(work_tree, root_prefix, git_prefix, git_status.read_head_stamps(work_tree))
        # A revision names a commit of the outer repository. An inner one is compared with its own HEAD.
        if value != HEAD_VALUE and not any(root_prefix.startswith(each.root_prefix) for each in repositories):
            try:
                merge_base = git_status.find_merge_base(work_tree, value, snapshot.token)
            except GitError as failure:
                error = failure if str(failure) else GitError("it has no common ancestor with HEAD")
                continue
            repository = repository._replace(merge_base=merge_base)
        repositories.append(repository)
    if not repositories:
        raise error
    return tuple(repositories)


def _is_unsaved(snapshot: Snapshot, path: str, text: bytes) -> bool:
    try:
        saved = read_text(os.path.join(snapshot.root, path), snapshot.settings.encoding, follow_links=True)
    except OSError:
        return True
    # Vim sends a final line break that the file may lack.
    return normalize_line_endings(text) not in (saved, saved + b"\n" * (not saved.endswith(b"\n")))
