"""The memory of a process that stays."""

import platform
import subprocess
import sys

import psutil
import pytest

from lsp_server.system.runtime import trim_heap
from tests.client import wait_until
from tests.trees import write_files

needs_glibc = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="Other allocators need no asking")


@needs_glibc
def test_memory_that_is_freed_around_live_objects_goes_back_to_the_system():
    pieces = [b"x" * (4000 + index % 2) for index in range(25_000)]
    pieces = pieces[::500]
    before = psutil.Process().memory_info().rss
    trim_heap()
    assert before - psutil.Process().memory_info().rss > 80e6


@needs_glibc
def test_the_memory_of_a_large_result_goes_back_to_the_system(serve, root):
    files = {f"{index}.txt": f"mark {'x' * 900}\n" * 500 for index in range(100)}
    client = serve(write_files(root, files), settings={"symbols": False}).wait_until_ready()
    server = psutil.Process(client.process.pid)
    assert len(client.find("mark", maxHits=100)) == 100
    before = server.memory_info().rss
    assert len(client.find("mark")) == 50_000
    wait_until(lambda: server.memory_info().rss < before + 25e6)


def test_a_search_worker_starts_without_numpy():
    modules = "lsp_server.workers.child, lsp_server.searcher.searcher, lsp_server.searcher.hits"
    code = f"import sys, {modules}; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_the_language_server_loads_no_openssl(serve, root):
    directory = root / "a b?c#d%41"
    directory.mkdir()
    client = serve(write_files(directory, {"a": "mark"}), settings={"symbols": False}).wait_until_ready()
    assert client.search(pattern="mark")["backend"] == "index"
    if psutil.LINUX:
        assert not [
            each for each in psutil.Process(client.process.pid).memory_maps() if "libcrypto" in each.path
        ]
