"""Engines and workers that fail, patterns that never end, extreme files, and editors that vanish."""

import contextlib
import os
import shutil
import subprocess
import sys
import threading

import psutil
import pytest

from tests.client import COMMAND, LspError, has_exited, list_locations, wait_until
from tests.trees import create_hook_environment, write_files, write_large_tree

ENDLESS = {"pattern": r"^(a*)*(a*)*(a*)*\1\2\3(?=b)", "regex": True}
ENDLESS_FILES = {"1": "aaab\n", "2": "a" * 5000 + "c b\n"}


def list_workers(client):
    return [child for child in psutil.Process(client.process.pid).children() if not has_exited(child)]


def list_busy_workers(client):
    found = []
    for worker in list_workers(client):
        with contextlib.suppress(psutil.NoSuchProcess):
            found += [worker] * (worker.cpu_times().user > 1)
    return found


@pytest.mark.parametrize("script", ["exit 2", "kill -9 $$", "exit 0", "printf './no-such\\0'", None])
def test_a_failing_scanner_falls_back(serve, root, script):
    program = write_files(root.parent, {"bin/rg": f"#!/bin/sh\n{script}\n"}) / "bin/rg"
    program.chmod(0o755)
    client = serve(
        write_files(root, {"a": "mark"}), settings={"index": False}, env={"PATH": str(program.parent)}
    )
    assert client.request("codesearch/status")["scanner"] == "rg"
    if script is None:
        program.unlink()
    result = client.search(pattern="mark")
    assert (list_locations(result), result["backend"]) == (["a:1"], "native")


def test_a_hanging_scanner_ends_at_the_deadline(serve, root):
    program = (
        write_files(root.parent, {"bin/rg": f"#!/bin/sh\nexec {shutil.which('sleep')} 600\n"}) / "bin/rg"
    )
    program.chmod(0o755)
    client = serve(
        write_files(root, {"a": "mark"}), settings={"index": False}, env={"PATH": str(program.parent)}
    )
    client.get_status()
    assert client.search(pattern="mark", timeoutMs=300)["timedOut"]
    wait_until(lambda: not list_workers(client), seconds=10)


def test_a_ripgrep_config_changes_nothing(serve, root):
    config = write_files(root.parent, {"rgrc": "--invert-match\n--max-filesize=1\n"}) / "rgrc"
    client = serve(
        write_files(root, {"a": "mark"}), settings={"index": False}, env={"RIPGREP_CONFIG_PATH": str(config)}
    )
    result = client.search(pattern="mark")
    assert (list_locations(result), result["backend"]) == (["a:1"], "rg")


def test_the_deadline_holds_for_an_endless_regex(serve, root):
    client = serve(write_files(root, ENDLESS_FILES)).wait_until_ready("symbols")
    slow = client.start("codesearch/search", ENDLESS | {"timeoutMs": 6000})
    wait_until(lambda: list_busy_workers(client))
    assert client.find("aaab") == ["1:1"]
    assert not client.has_response(slow)
    result = client.finish(slow)
    assert (list_locations(result), result["timedOut"]) == (["1:1"], True)
    wait_until(lambda: not list_busy_workers(client))


def test_cancelling_stops_the_work(serve, root):
    client = serve(write_files(root, ENDLESS_FILES))
    slow = client.start("codesearch/search", ENDLESS | {"timeoutMs": 10**6})
    wait_until(lambda: list_busy_workers(client))
    client.notify("$/cancelRequest", {"id": slow})
    with pytest.raises(LspError) as error:
        client.finish(slow)
    assert error.value.code == -32800
    wait_until(lambda: not list_busy_workers(client))


@pytest.mark.parametrize("layer", ["index", "scan"])
def test_workers_that_die(serve, root, layer):
    """Each of the first three workers that open a certain file is killed there."""
    hook = f"""
import os, sys
if "lsp_server.workers.child" in sys.orig_argv:
    real_open = os.open
    def open_or_die(path, *arguments, **options):
        if str(path).endswith(("f100.txt", "f500.txt", "f900.txt")):
            marker = {str(root.parent)!r} + "/killed-" + os.path.basename(path)
            if not os.path.exists(marker):
                open(marker, "w").close()
                os.kill(os.getpid(), 9)
        return real_open(path, *arguments, **options)
    os.open = open_or_die
"""
    settings = {"index": layer == "index", "symbols": False}
    client = serve(write_large_tree(root, 1000), settings=settings, env=create_hook_environment(root, hook))
    assert client.update()["files"] == 1000
    # A syntax filter runs every job in a worker.
    result = client.search(query="filler_7 word:yes in:code", order="path", exhaustive=True, timeoutMs=50_000)
    assert (len(result["hits"]), result["skippedCount"]) == (1000, 0)
    assert len(list(root.parent.glob("killed-*"))) == 3


def test_files_that_change_and_vanish_mid_read(serve, root):
    client = serve(write_files(root, {"stable": "mark one\n"}))
    done = threading.Event()

    def rewrite_files():
        while not done.is_set():
            for lines in (20_000, 1, 5_000):
                write_files(root, {"d/busy": "filler\n" * lines + "mark two\n"})
            shutil.rmtree(root / "d")

    thread = threading.Thread(target=rewrite_files)
    thread.start()
    try:
        for _ in range(25):
            client.update()
            result = client.search(pattern="mark one")
            assert (list_locations(result), result["skippedCount"]) == (["stable:1"], 0)
    finally:
        done.set()
        thread.join()
    write_files(root, {"d/busy": "\nmark two\n"})
    wait_until(lambda: client.find("mark") == ["d/busy:2", "stable:1"])


def test_unreadable_files_and_directories_are_reported(serve, root):
    command = [*COMMAND, "serve"]
    if os.geteuid() == 0:
        command = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", *command]
    write_files(root, {"a": "mark", "locked": "mark", "shut/b": "mark"})
    for name in ("locked", "shut"):
        (root / name).chmod(0)
    client = serve(root, command=command).wait_until_ready()
    result = client.search(pattern="mark")
    assert (list_locations(result), result["skippedCount"]) == (["a:1"], 2)
    assert [each["file"] for each in client.get_status()["skipped"]] == ["locked", "shut"]
    for name in ("locked", "shut"):
        (root / name).chmod(0o700)
    wait_until(lambda: len(client.find("mark")) == 3)


def test_huge_lines(serve, root):
    client = serve(
        write_files(root, {"one": "x" * 100_000_000 + "mark", "many": "dense " * 1_000_000})
    ).wait_until_ready()
    for params in ({"pattern": "mark"}, {"pattern": "ma+rk$", "regex": True}):
        (hit,) = client.search(**params, timeoutMs=50_000)["hits"]
        assert (hit["ranges"], len(hit["text"])) == ([[100_000_000, 100_000_004]], 1000)
    (hit,) = client.search(keywords=["dense"])["hits"]
    assert len(hit["ranges"]) == 166
    assert list_locations(client.search(pattern="xxxx", timeoutMs=50_000)) == ["one:1"]


@pytest.mark.parametrize("way", ["input closed", "killed", "editor died"])
def test_no_process_outlives_the_editor(serve, root, way):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as editor:
        client = serve(write_files(root, ENDLESS_FILES), params={"processId": editor.pid})
        client.start("codesearch/search", ENDLESS | {"timeoutMs": 10**6})
        wait_until(lambda: list_busy_workers(client))
        family = [psutil.Process(client.process.pid), *list_workers(client)]
        {"input closed": client.process.stdin.close, "killed": client.kill, "editor died": editor.kill}[way]()
        wait_until(lambda: all(map(has_exited, family)))
        editor.kill()
