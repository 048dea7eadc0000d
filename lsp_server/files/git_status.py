"""Asks git which files differ from a commit, without running any program that a repository names."""

import os
from collections.abc import Sequence

from lsp_server.files.git import GitError, find_git_directories, read_first_line, run_git
from lsp_server.files.stamps import read_stamp
from lsp_server.protocol.cancellation import CancellationToken

_EMPTY_VARIABLE = "CODESEARCH_EMPTY"
_SAFE_VARIABLES = {
    _EMPTY_VARIABLE: "",
    # A partial clone would fetch missing objects through the transport that its config names.
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_NO_LAZY_FETCH": "1",
    # The index is not refreshed, so nothing is written.
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
}
# A submodule has its own config, so it is queried as a repository of its own.
_DIFF_OPTIONS = ["-z", "--no-renames", "--ignore-submodules=all"]


def read_head_stamps(work_tree: str) -> tuple[int, ...]:
    """Stamps that change whenever the commit at HEAD or the index does."""
    private, common = find_git_directories(work_tree)
    branch = read_first_line(os.path.join(private, "HEAD")).removeprefix("ref: ")
    private_files = [os.path.join(private, name) for name in ("HEAD", "index", "reftable/tables.list")]
    common_files = [os.path.join(common, name) for name in (branch, "packed-refs", "reftable/tables.list")]
    return tuple(map(read_stamp, private_files + common_files))


def find_merge_base(work_tree: str, revision: str, token: CancellationToken) -> str:
    """The id of the best common ancestor of `revision` and HEAD. Raises GitError."""
    if revision.startswith("-"):
        raise GitError("a revision cannot start with `-`")
    return _run_safely(work_tree, ["merge-base", "--end-of-options", "HEAD", revision], token).strip()


def list_committed_changes(work_tree: str, commit_id: str, token: CancellationToken) -> list[str]:
    """The paths, relative to `work_tree`, that differ between `commit_id` and HEAD. Raises GitError."""
    arguments = ["diff-tree", "-r", "--name-only", *_DIFF_OPTIONS, commit_id, "HEAD", "--"]
    return _run_safely(work_tree, arguments, token).split("\0")[:-1]


def list_uncommitted_changes(work_tree: str, paths: Sequence[str], token: CancellationToken) -> list[str]:
    """The modified, staged and untracked files within `paths`, or anywhere if it is empty.

    All paths are relative to `work_tree`. Raises GitError.
    """
    keys = _run_safely(work_tree, ["config", "--null", "--name-only", "--list"], token).split("\0")
    drivers = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
    filter_keys = [f"{driver}.{name}" for driver in drivers for name in ("clean", "process", "required")]
    arguments = ["status", "--porcelain", "--untracked-files=all", *_DIFF_OPTIONS, "--", *paths]
    # Each entry is two status letters, a space and the path.
    return [entry[3:] for entry in _run_safely(work_tree, arguments, token, filter_keys).split("\0")[:-1]]


def _run_safely(
    work_tree: str, arguments: list[str], token: CancellationToken, cleared_keys: Sequence[str] = ()
) -> str:
    """`cleared_keys` are set to the empty string, which git also reads as false."""
    # Unlike `-c`, `--config-env` accepts a key that holds `=`.
    overrides = [f"--config-env={key}={_EMPTY_VARIABLE}" for key in ("core.fsmonitor", *cleared_keys)]
    options = [*overrides, "-c", f"core.hooksPath={os.devnull}", "--work-tree=."]
    return run_git(work_tree, options + arguments, token, _SAFE_VARIABLES)
