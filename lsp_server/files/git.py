"""Runs git, and finds the files from which git reads the ignore rules of a whole work tree."""

import functools
import os
import sys
from collections.abc import Mapping
from typing import NamedTuple
lazy import subprocess

from lsp_server.files.stamps import read_stamp
from lsp_server.files.text import read_text
from lsp_server.protocol.cancellation import CancellationToken, CancelledError
lazy from lsp_server.system.programs import find_program

_CONFIG_TIMEOUT_SECONDS = 5
_CANCELLATION_POLL_SECONDS = 0.05
# On macOS this opens an installation dialog, unless the developer tools are installed.
_MACOS_GIT_STUB = "/usr/bin/git"
# A git hook that starts the server passes these on, and they would select the hook's repository.
_REPOSITORY_VARIABLES = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_CONFIG"}


class GitError(Exception):
    """Git is not installed, or it failed. The message gives the reason."""


class GitDirectories(NamedTuple):
    # Holds HEAD and the index.
    private: str
    # Holds the config and the refs. It differs from `private` in a linked work tree.
    common: str


class GitConfig(NamedTuple):
    global_excludes_file: str
    repository_excludes_file: str
    ignore_case: bool
    # The stamp of each file whose change could alter this configuration, whether or not it exists.
    stamps: dict[str, int]


# By work tree and the user's config files. Any thread may replace an entry.
_config_cache: dict[tuple[str, ...], GitConfig] = {}


def find_work_tree(directory: str) -> str | None:
    """The top of the work tree that holds `directory`."""
    while not os.path.lexists(os.path.join(directory, ".git")):
        if (parent := os.path.dirname(directory)) == directory:
            return None
        directory = parent
    return directory


def find_git_directories(work_tree: str) -> GitDirectories:
    private = os.path.join(work_tree, ".git")
    if not (link := read_first_line(private).removeprefix("gitdir: ")):
        return GitDirectories(private, private)
    private = os.path.join(work_tree, link)
    return GitDirectories(private, os.path.join(private, read_first_line(os.path.join(private, "commondir"))))


def get_config(work_tree: str) -> GitConfig:
    """Git's configuration for `work_tree`, which need not be a repository."""
    directories = find_git_directories(work_tree)
    home = os.path.expanduser("~")
    user_directory = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.join(home, ".config"), "git")
    config_files = (
        os.environ.get("GIT_CONFIG_GLOBAL") or os.path.join(home, ".gitconfig"),
        os.path.join(user_directory, "config"),
        os.path.join(directories.common, "config"),
    )
    config = _config_cache.get((work_tree, *config_files))
    if config and all(read_stamp(path) == stamp for path, stamp in config.stamps.items()):
        return config
    stamps = {path: read_stamp(path) for path in config_files}
    values = {}
    for origin, key, value in _list_config_entries(work_tree):
        values[key] = value
        dependencies = [origin] if origin else []
        if key.startswith(("include.", "includeif.")):
            dependencies.append(os.path.join(os.path.dirname(origin), os.path.expanduser(value)))
        if key.startswith("includeif.onbranch:"):
            dependencies.append(os.path.join(directories.private, "HEAD"))
        stamps |= {path: read_stamp(path) for path in dependencies if path not in stamps}
    excludes_file = values.get("core.excludesfile", os.path.join(user_directory, "ignore"))
    config = _config_cache[work_tree, *config_files] = GitConfig(
        os.path.join(work_tree, os.path.expanduser(excludes_file)),
        os.path.join(directories.common, "info", "exclude"),
        values.get("core.ignorecase", "false").lower() in ("true", "yes", "on", "1"),
        stamps,
    )
    return config


def run_git(
    directory: str,
    arguments: list[str],
    token: CancellationToken,
    variables: Mapping[str, str] = frozendict(),
) -> str:
    """The standard output of git, run in `directory`. Raises GitError and CancelledError."""
    if not (git := find_git()):
        raise GitError("git is not installed")
    environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    try:
        process = subprocess.Popen(
            [git, "--no-pager", "-C", directory, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment | dict(variables),
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, ValueError) as error:
        raise GitError(str(error)) from None
    with process:
        while True:
            try:
                output, errors = process.communicate(timeout=_CANCELLATION_POLL_SECONDS)
                break
            except subprocess.TimeoutExpired:
                if token.is_cancelled:
                    process.kill()
                    raise CancelledError from None
    if process.returncode:
        raise GitError(errors.decode(errors="replace").partition("\n")[0].removeprefix("fatal: "))
    return os.fsdecode(output)


def find_git() -> str | None:
    git = find_program("git")
    is_stub = sys.platform == "darwin" and git == _MACOS_GIT_STUB and not _has_developer_tools()
    return None if is_stub else git


def read_first_line(path: str) -> str:
    """Empty if `path` is no readable file."""
    try:
        return read_text(path, follow_links=True).partition(b"\n")[0].decode()
    except OSError:
        return ""


@functools.cache
def _has_developer_tools() -> bool:
    if not (program := find_program("xcode-select")):
        return False
    result = subprocess.run([program, "--print-path"], stdin=subprocess.DEVNULL, capture_output=True)
    return os.path.isdir(result.stdout.strip())


def _list_config_entries(work_tree: str) -> list[tuple[str, str, str]]:
    """The file ("" if there is none), the key and the value of each entry, with includes expanded."""
    arguments = ["config", "--null", "--show-origin", "--list"]
    try:
        fields = run_git(work_tree, arguments, CancellationToken(_CONFIG_TIMEOUT_SECONDS)).split("\0")
    except GitError, CancelledError:
        return []
    entries = []
    for origin, entry in zip(fields[::2], fields[1::2], strict=False):
        key, has_value, value = entry.partition("\n")
        kind, _, path = origin.partition(":")
        path = os.path.join(work_tree, path) if kind == "file" else ""
        entries.append((path, key, value if has_value else "true"))
    return entries
