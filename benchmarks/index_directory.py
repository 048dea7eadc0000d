"""The index directory of a corpus."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DIRECTORY_NAME = ".janito"


def get_size_mb(root: Path) -> float:
    """Return the size of the index directory, including the write-ahead log."""
    return sum(file.stat().st_size for file in (root / DIRECTORY_NAME).iterdir()) / 1e6


def remove_index(root: Path) -> None:
    shutil.rmtree(root / DIRECTORY_NAME, ignore_errors=True)


@contextmanager
def disable_index(root: Path) -> Iterator[None]:
    """Run the block without an index, then restore the previous one for later suites."""
    index, backup = root / DIRECTORY_NAME, root.with_name(f"{root.name}.index")
    shutil.rmtree(backup, ignore_errors=True)
    if index.exists():
        index.rename(backup)
    try:
        yield
    finally:
        remove_index(root)
        if backup.exists():
            backup.rename(index)


def warm_page_cache(directory: Path) -> None:
    """Read an index, ours or a peer's. A virtual machine may have evicted it since it was built."""
    for file in directory.rglob("*"):
        if file.is_file():
            with file.open("rb", buffering=0) as stream:
                while stream.read(2**22):
                    pass
