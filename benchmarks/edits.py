"""Modifies files of a cached corpus, and restores them.

A repository outside the tree holds the chosen files on two branches, `original` and `changed`. It serves
both to switch branches under a running server and to undo everything afterwards.
"""

import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks import corpora, index_directory
from benchmarks.packages import modify_cached_directory
from benchmarks.peers import baseline
from benchmarks.repositories import run_git

_NEW_DIRECTORY = "added-by-benchmark"


class CorpusEditor:
    """Each change inserts a unique word, and returns it."""

    def __init__(self, root: Path, files: list[str], backup: Path) -> None:
        self.files = files
        self._root = root
        self._backup = backup
        self.branch_word = _make_unique_word()
        corpora.copy_files(root, files, backup)
        self._run_git(backup, "init", "--initial-branch=original")
        self._run_git(backup, "add", "--force", ".")
        self._run_git(backup, "commit", "--message=original")
        self._run_git(backup, "checkout", "-b", "changed")
        for file in files:
            self._rewrite(file, backup / file, self.branch_word)
        self._run_git(backup, "commit", "--all", "--message=changed")
        self._run_git(backup, "checkout", "original")

    def write(self, file: str) -> str:
        return self._rewrite(file, self._root / file, _make_unique_word())

    def replace(self, file: str) -> str:
        """Save `file` atomically: write a temporary file, then rename it."""
        temporary_file = self._root / f"{file}~"
        word = self._rewrite(file, temporary_file, _make_unique_word())
        temporary_file.replace(self._root / file)
        return word

    def copy_to_new_directory(self, file: str) -> str:
        directory = self._root / _NEW_DIRECTORY / _make_unique_word()
        directory.mkdir(parents=True)
        return self._rewrite(file, directory / "copy.c", _make_unique_word())

    def check_out(self, branch: str) -> None:
        self._run_git(self._root, "checkout", "--force", branch)

    def restore_files(self) -> None:
        self.check_out("original")
        shutil.rmtree(self._root / _NEW_DIRECTORY, ignore_errors=True)
        # The other suites measure newly built indexes, and restoring the files has made these stale.
        index_directory.remove_index(self._root)
        shutil.rmtree(baseline.get_cache_directory(self._root), ignore_errors=True)

    def _rewrite(self, file: str, target: Path, word: str) -> str:
        # Inserting at line 1 invalidates every offset that the index stores for the file.
        target.write_bytes(f"int {word};\n".encode() + (self._backup / file).read_bytes())
        return word

    def _run_git(self, tree: Path, *arguments: str) -> None:
        run_git(self._backup / ".git", tree, *arguments)


@contextmanager
def edit_corpus(root: Path, files: list[str]) -> Iterator[CorpusEditor]:
    with tempfile.TemporaryDirectory() as backup:
        edits = CorpusEditor(root, files, Path(backup))
        with modify_cached_directory(root, edits.restore_files):
            yield edits


def _make_unique_word() -> str:
    return f"edit_{uuid.uuid4().hex[:12]}"
