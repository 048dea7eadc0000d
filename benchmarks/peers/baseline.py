"""The previous release, installed from this repository's history and driven through LSP as we are."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks import index_directory
from benchmarks.lsp_client import LspClient
from benchmarks.metrics import BASELINE
from benchmarks.packages import CACHE, REPOSITORY, get_cached_directory, run_command


def install() -> Path:
    """Install the commit `BASELINE` in a virtual environment and return its executable."""

    def create_environment(directory: Path) -> None:
        run_command(sys.executable, "-m", "venv", directory)
        run_command(directory / "bin/pip", "install", "--quiet", f"git+{REPOSITORY.as_uri()}@{BASELINE}")

    return get_cached_directory(f"codesearch-{BASELINE}", create_environment) / "bin/codesearch"


def get_cache_directory(root: Path) -> Path:
    """Return the directory for its index of `root`. Our own index is inside `root`."""
    return CACHE / f"{BASELINE}-{root.name}"


def create_client(root: Path, cache_directory: Path | None = None) -> LspClient:
    environment = {"XDG_CACHE_HOME": str(cache_directory or get_cache_directory(root))}
    return LspClient(root, executable=install(), environment=environment, indexLocation="cache")


def prepare_index(root: Path) -> None:
    with start_server(root):
        pass


@contextmanager
def start_server(root: Path) -> Iterator[LspClient]:
    with create_client(root) as server:
        server.wait_until_indexed()
        index_directory.warm_page_cache(get_cache_directory(root))
        yield server
