"""The location of a root's index, and the guards against a directory that came with a cloned repository."""

import contextlib
import os
import stat
lazy import hashlib

lazy import platformdirs

from lsp_server.files.stamps import NO_STAMP, compute_stamp
from lsp_server.files.text import read_text

DIRECTORY_NAME = ".janito"
DATABASE_NAME = "codesearch.db"
SIDE_FILE_SUFFIXES = ("-wal", "-shm", "-journal")

_SEAL_NAME = "codesearch.id"
_IGNORE_RULES = b"/codesearch.*\n/.gitignore\n"
# Ends a journal that names a super-journal, which SQLite would delete.
_SUPER_JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")


def get_database_path(root: str, *, in_cache: bool, suffix: str = "") -> str:
    """`suffix` distinguishes several indexes of one root in the cache."""
    directory = os.path.join(root, DIRECTORY_NAME)
    if in_cache or not _is_safe_to_write(root, directory):
        name = hashlib.sha256(os.fsencode(root)).hexdigest()[:24] + suffix
        cache_directory = platformdirs.user_cache_dir("codesearch-lsp", appauthor=False)
        directory = os.path.join(cache_directory, name, DIRECTORY_NAME)
    return os.path.join(directory, DATABASE_NAME)


def prepare_directory(root: str, database_path: str) -> None:
    """Create the database's directory, hidden from `git status`, and its seal. Never creates `root`."""
    directory = os.path.dirname(database_path)
    if directory == os.path.join(root, DIRECTORY_NAME):
        with contextlib.suppress(FileExistsError):
            os.mkdir(directory, 0o700)
    else:
        os.makedirs(directory, 0o700, exist_ok=True)
    ignore_path = os.path.join(directory, ".gitignore")
    rules = read_text(ignore_path)
    if _IGNORE_RULES not in rules and b"*" not in rules.split(b"\n"):
        with open(ignore_path, "ab") as file:
            file.write(b"\n" * bool(rules) + _IGNORE_RULES)
    create_private_file(os.path.join(directory, _SEAL_NAME))


def read_seal(database_path: str) -> int:
    """The stamp of an empty file beside the database, which the database records.

    No copy or clone preserves a stamp, so a database with another seal was not created at this location.
    """
    try:
        return compute_stamp(_SEAL_NAME, os.lstat(os.path.join(os.path.dirname(database_path), _SEAL_NAME)))
    except OSError:
        return NO_STAMP


def create_private_file(path: str) -> None:
    """Create an empty file for the owner alone. Opening an existing one would drop SQLite's locks."""
    try:
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except FileExistsError:
        if os.name != "nt" and os.stat(path).st_mode & 0o077:
            os.chmod(path, 0o600)


def _is_safe_to_write(root: str, directory: str) -> bool:
    """Whether `directory` is writable, and each of our files in it is a regular file."""
    try:
        if not os.path.lexists(directory):
            # The index of a deleted root stays in the root, where writing fails until the root exists again.
            return not os.path.lexists(root) or _is_writable_directory(root)
        if os.path.realpath(directory) != directory or not _is_writable_directory(directory):
            return False
        return all(
            _is_safe_file(os.path.join(directory, name))
            for name in os.listdir(directory)
            if name.lower().startswith(("codesearch.", ".gitignore"))
        )
    except OSError:
        return False


def _is_safe_file(path: str) -> bool:
    try:
        status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode) or not os.access(path, os.W_OK):
            return not os.path.lexists(path)
        if path.lower().endswith("-journal"):
            with open(path, "rb") as journal:
                journal.seek(max(status.st_size - len(_SUPER_JOURNAL_MAGIC), 0))
                return journal.read() != _SUPER_JOURNAL_MAGIC
    except FileNotFoundError:
        pass
    return True


def _is_writable_directory(directory: str) -> bool:
    # The mode counts too, so that the superuser respects a directory that was made read-only.
    return os.access(directory, os.W_OK) and bool(os.stat(directory).st_mode & 0o222)
