"""Google Code Search: `cindex` builds a trigram index and `csearch` searches it.

It skips files with very long lines or very many trigrams, so its hits are not validated.
"""

import os
import re
import subprocess
import time
from pathlib import Path

from benchmarks.packages import unpack_debian_package
from benchmarks.processes import get_elapsed_ms, time_command
from benchmarks.searches import Search, SearchResult


def get_index_path(root: Path) -> Path:
    return root.with_name(f"{root.name}.csearchindex")


def measure_build_ms(root: Path) -> float:
    command = [_find_executable("cindex"), "-reset", root]
    start = time.perf_counter()
    subprocess.run(command, env=_build_environment(root), stderr=subprocess.DEVNULL, check=True)
    return get_elapsed_ms(start)


def prepare_index(root: Path) -> None:
    if not get_index_path(root).exists():
        measure_build_ms(root)


def search_all_hits(root: Path, search: Search) -> SearchResult:
    prepare_index(root)
    command = [_find_executable("csearch"), "-i", "-n", re.escape(search.text)]
    elapsed_ms, output = time_command(command, root, _build_environment(root))
    matches = re.findall(rf"^{re.escape(str(root))}/(.+?):(\d+):", os.fsdecode(output), re.MULTILINE)
    return SearchResult(elapsed_ms, [(file, int(line)) for file, line in matches])


def _find_executable(name: str) -> Path:
    return unpack_debian_package("codesearch") / "usr/bin" / name


def _build_environment(root: Path) -> dict[str, str]:
    return os.environ | {"CSEARCHINDEX": str(get_index_path(root))}
