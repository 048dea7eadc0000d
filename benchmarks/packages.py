"""Installs packages by name into the benchmark's cache directory, once."""

import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

CACHE = user_cache_path("codesearch-bench")
REPOSITORY = Path(__file__).parents[1]


def get_cached_directory(name: str, populate: Callable[[Path], object]) -> Path:
    """Return the cache directory `name`. Unless it is complete, empty it and call `populate` on it."""
    directory = CACHE / name
    if not _get_marker_path(directory).exists():
        print(f"preparing {name}", file=sys.stderr)
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir(parents=True)
        populate(directory)
        _get_marker_path(directory).touch()
    return directory


@contextmanager
def modify_cached_directory(directory: Path, restore: Callable[[], object]) -> Iterator[None]:
    """Mark `directory` incomplete until `restore` has run, so a killed run causes it to be rebuilt."""
    _get_marker_path(directory).unlink()
    try:
        yield
    finally:
        restore()
        _get_marker_path(directory).touch()


def install_conda_package(package: str) -> Path:
    """Install `package` from conda-forge and return its `bin` directory."""

    def install(directory: Path) -> None:
        channel = ["--override-channels", "--channel", "conda-forge"]
        run_command(
            "micromamba", "create", "--quiet", "--yes", "--prefix", directory / "env", *channel, package
        )

    return get_cached_directory(f"conda-{package}", install) / "env/bin"


def unpack_debian_package(package: str) -> Path:
    """The files of a Debian package, unpacked rather than installed so that no privilege is needed."""

    def unpack(directory: Path) -> None:
        if not any(CACHE.glob(f"{package}_*.deb")):
            run_command("apt-get", "download", package, cwd=CACHE)
        run_command("dpkg-deb", "--extract", max(CACHE.glob(f"{package}_*.deb")), directory)

    return get_cached_directory(f"debian-{package}", unpack)


def install_npm_packages(name: str, *packages: str) -> Path:
    """Install `packages` and return their `node_modules` directory."""

    def install(directory: Path) -> None:
        run_command("npm", "install", "--silent", "--ignore-scripts", "--prefix", directory, *packages)

    return get_cached_directory(f"npm-{name}", install) / "node_modules"


def run_command(*command: str | Path, cwd: Path | None = None) -> None:
    # Standard output is kept for the report.
    subprocess.run(command, cwd=cwd, check=True, stdin=subprocess.DEVNULL, stdout=sys.stderr)


def _get_marker_path(directory: Path) -> Path:
    return directory.with_name(f"{directory.name}.ready")
