"""The corpora that are searched. All are real code or prose, taken from packages."""

import gzip
import shutil
import sys
import sysconfig
from pathlib import Path

from benchmarks.packages import get_cached_directory, install_npm_packages, run_command, unpack_debian_package

COPY_COUNT = 10


def prepare_kernel() -> Path:
    def unpack(directory: Path) -> None:
        archive = unpack_debian_package("linux-source-6.1") / "usr/src/linux-source-6.1.tar.xz"
        run_command(
            "tar", "--extract", "--strip-components=1", "--no-same-owner", "--file", archive, cwd=directory
        )
        # Debian's packaging rules would hide the whole tree.
        ignore = directory / ".gitignore"
        rules = ignore.read_text().splitlines(keepends=True)
        ignore.write_text("".join(rule for rule in rules if rule.strip() not in ("/*", "!/debian/")))

    return get_cached_directory("linux", unpack)


def prepare_kernel_subset() -> Path:
    return _prepare_subset(
        "linux-part", prepare_kernel(), ["kernel", "mm", "fs/ext4", "net/core", "include/net"]
    )


def prepare_15000_files() -> Path:
    directories = [
        "block",
        "crypto",
        "drivers/usb",
        "fs",
        "include",
        "kernel",
        "lib",
        "mm",
        "net",
        "security",
        "sound",
    ]
    return _prepare_subset("project-15000", prepare_kernel(), directories)


def prepare_go() -> Path:
    return _prepare_subset("go", _prepare_go_source(), ["."])


def prepare_python() -> Path:
    def copy(directory: Path) -> None:
        ignore = shutil.ignore_patterns("site-packages", "__pycache__", "lib-dynload", "config-*")
        shutil.copytree(sysconfig.get_path("stdlib"), directory, ignore=ignore, dirs_exist_ok=True)

    return get_cached_directory(f"python-{sys.version_info.major}.{sys.version_info.minor}", copy)


def prepare_200_files() -> Path:
    return _prepare_subset("project-200", _prepare_go_source() / "net", ["."], limit=200)


def prepare_2000_files() -> Path:
    return _prepare_subset("project-2000", prepare_kernel(), ["fs"], limit=2000)


def prepare_javascript() -> Path:
    """Sources beside minified bundles and source maps, whose single lines run to megabytes."""
    modules = install_npm_packages("corpus", "monaco-editor@0.52.2", "lodash@4.17.21", "react-dom@18.3.1")
    return _prepare_subset("javascript", modules, ["monaco-editor", "lodash", "react-dom"])


def prepare_source_maps() -> Path:
    """The source maps of `prepare_javascript`, each a single line of up to several megabytes."""

    def copy_maps(target: Path) -> None:
        source = prepare_javascript()
        copy_files(source, [str(file.relative_to(source)) for file in source.rglob("*.map")], target)

    return get_cached_directory("source-maps", copy_maps)


def prepare_manual_pages(language: str) -> Path:
    def decompress(directory: Path) -> None:
        manuals = unpack_debian_package(f"manpages-{language}") / "usr/share/man"
        for page in _list_regular_files(manuals):
            target = directory / page.relative_to(manuals).with_suffix("")
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(gzip.decompress(page.read_bytes()))

    return get_cached_directory(f"manuals-{language}", decompress)


def prepare_ten_copies(tree: Path) -> Path:
    """Ten directories, `0` to `9`, each with `tree` and Go's tools: with the kernel, 800,000 files in all."""

    def create_copies(directory: Path) -> None:
        # A new hard link changes a file's ctime, which would make the tree's own index stale.
        shutil.copytree(tree, directory / "0", symlinks=True, ignore=shutil.ignore_patterns(".janito"))
        shutil.copytree(_prepare_go_source() / "cmd", directory / "0/go", symlinks=True)
        for copy in range(1, COPY_COUNT):
            run_command("cp", "--archive", "--link", directory / "0", directory / str(copy))

    return get_cached_directory(f"{tree.name}-tenfold", create_copies)


def copy_files(source: Path, names: list[str], target: Path) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source / name, target / name)


def _prepare_subset(name: str, source: Path, directories: list[str], limit: int | None = None) -> Path:
    def copy(target: Path) -> None:
        files = [file for directory in directories for file in _list_regular_files(source / directory)]
        copy_files(source, [str(file.relative_to(source)) for file in files[:limit]], target)

    return get_cached_directory(name, copy)


def _prepare_go_source() -> Path:
    return unpack_debian_package("golang-1.19-src") / "usr/share/go-1.19/src"


def _list_regular_files(directory: Path) -> list[Path]:
    return sorted(path for path in directory.rglob("*") if path.is_file() and not path.is_symlink())
