"""Git repositories for the corpora. Their git directories are outside the work trees."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.packages import get_cached_directory
from benchmarks.peers import ripgrep

UNTRACKED_FILE_COUNT = 50


def run_git(git_directory: Path, work_tree: Path, *arguments: str) -> None:
    settings = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@invalid", "-c", "gc.auto=0"]
    command = ["git", *settings, f"--git-dir={git_directory}", f"--work-tree={work_tree}", *arguments]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(command, cwd=work_tree, env=environment, check=True, capture_output=True)


def list_untracked_files(root: Path) -> list[str]:
    """Return the C files, spread evenly over `root`, that the commit of `prepare_repository` omits."""
    files = [file for file in ripgrep.list_files(root) if file.endswith(".c")]
    return files[:: len(files) // UNTRACKED_FILE_COUNT]


def prepare_repository(root: Path) -> Path:
    def commit_files(git_directory: Path) -> None:
        run_git(git_directory, root, "init", "--initial-branch=main")
        run_git(git_directory, root, "add", "--all", ":!.janito")
        run_git(git_directory, root, "rm", "--cached", "--", *list_untracked_files(root))
        run_git(git_directory, root, "commit", "--quiet", "--message=original")

    return get_cached_directory(f"git-{root.name}", commit_files)


@contextmanager
def attach_repository(root: Path) -> Iterator[None]:
    """Make `root` a work tree for the duration of the block, through a `.git` file."""
    git_directory = prepare_repository(root)
    # This refreshes the timestamps in git's index, which are stale after a suite has edited files.
    run_git(git_directory, root, "status")
    (root / ".git").write_text(f"gitdir: {git_directory}\n")
    try:
        yield
    finally:
        (root / ".git").unlink()
