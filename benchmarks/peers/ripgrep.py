"""ripgrep: the peer for whole searches, and the oracle for every hit.

Its elapsed time runs from starting the process until the last byte of its output has been read from a pipe.
"""

import itertools
import os
import re
import subprocess
import time
from functools import cache
from pathlib import Path

from benchmarks import index_directory
from benchmarks.packages import install_conda_package
from benchmarks.processes import get_elapsed_ms, time_command
from benchmarks.searches import PAGE_HITS, PAGE_HITS_PER_FILE, Hit, Search, SearchResult, make_literal_search

_FILE_SELECTION_FLAGS = [
    "--no-config",
    "--hidden",
    "--no-require-git",
    "--glob=!.git",
    f"--glob=!{index_directory.DIRECTORY_NAME}",
]
# We truncate long lines, so ripgrep does too.
_OUTPUT_FLAGS = ["--line-number", "--null", "--max-columns=1000", "--max-columns-preview"]


@cache
def find_executable() -> Path:
    return install_conda_package("ripgrep") / "rg"


@cache
def list_files(root: Path) -> list[str]:
    _, output = time_command([find_executable(), *_FILE_SELECTION_FLAGS, "--files"], root)
    return sorted(os.fsdecode(output).splitlines())


@cache
def get_text_size_mb(root: Path) -> float:
    return sum((root / file).stat().st_size for file in list_files(root)) / 1e6


def warm_page_cache(root: Path) -> None:
    """Read every file under `root`, so that no timed search reads from a cold page cache."""
    search_all_hits(root, make_literal_search("text that occurs in no file"))


def get_per_file_flag(search: Search) -> str:
    return f"--max-count={search.params.get('maxPerFile', PAGE_HITS_PER_FILE)}"


def search_all_hits(root: Path, search: Search, *flags: str) -> SearchResult:
    elapsed_ms, output = time_command(_build_command(search, *flags), root)
    return SearchResult(elapsed_ms, _parse_hits(output))


def search_first_page(root: Path, search: Search) -> SearchResult:
    """As `rg | head`: timing stops after `PAGE_HITS` lines, in any file order."""
    start = time.perf_counter()
    command = _build_command(search, get_per_file_flag(search))
    with subprocess.Popen(command, cwd=root, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        output = b"".join(itertools.islice(process.stdout, PAGE_HITS))
        elapsed_ms = get_elapsed_ms(start)
        process.kill()
    return SearchResult(elapsed_ms, _parse_hits(output))


def _build_command(search: Search, *flags: str) -> list[str | Path]:
    return [find_executable(), *_FILE_SELECTION_FLAGS, *_OUTPUT_FLAGS, *flags, *search.ripgrep]


def _parse_hits(output: bytes) -> list[Hit]:
    # Context lines have a dash after their number, so they do not match.
    found = re.findall(r"^([^\0\n]+)\0(\d+):", os.fsdecode(output), re.MULTILINE)
    return [(file, int(line)) for file, line in found]
