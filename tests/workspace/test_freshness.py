"""Searches follow the editor and the disk."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time

import pytest

from tests.client import wait_until
from tests.trees import create_hook_environment, run_git, write_files

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it depends on inotify")

# Each runs the server as it is on another system, or with a fault that a test cannot cause from outside.
WATCHERS = {
    "default": "",
    "recursive": (
        "from lsp_server.workspace import watchers\n"
        "watchers.InotifyWatcher.__new__ = lambda _, root: watchers.RecursiveWatcher(root)"
    ),
    "out of watches": (
        "import errno, inotify_simple\n"
        "def fail_to_watch(*_): raise OSError(errno.ENOSPC, 'full')\n"
        "inotify_simple.INotify.add_watch = fail_to_watch"
    ),
}


def test_open_documents_replace_their_files(using, root):
    client = using(write_files(root, {"a": "old", "hidden": "old", ".gitignore": "hidden\n"}))
    for name in ("a", "hidden", "new/unsaved", "../outside"):
        client.open(root / name, "\nnew")
    assert (client.find("old"), client.find("new")) == ([], ["a:2", "new/unsaved:2"])
    for name in ("a", "hidden", "new/unsaved", "../outside"):
        client.close(root / name)
    assert (client.find("old"), client.find("new")) == (["a:1"], [])


def test_the_very_next_request_sees_a_save(serve, root):
    drop_events = (
        "from lsp_server.workspace import watchers; watchers.InotifyWatcher.read_changes = lambda _: set()"
    )
    client = serve(
        write_files(root, {"a": "v0", ".gitignore": "out\n"}), env=create_hook_environment(root, drop_events)
    ).wait_until_ready()
    for version in range(1, 30):
        for name in ("a", f"new{version}/b", "out/c"):
            write_files(root, {name: f"v{version}."})
            client.save(root / name)
        assert client.find(f"v{version}.") == ["a:1", f"new{version}/b:1"]


@pytest.mark.parametrize("watcher", WATCHERS)
def test_changes_from_outside(serve, root, watcher):
    if watcher == "out of watches" and sys.platform != "linux":
        pytest.skip("it depends on inotify")
    run_git(write_files(root, {"a": "old", "d/b": "old"}), "init")
    client = serve(root, env=create_hook_environment(root, WATCHERS[watcher])).wait_until_ready()

    def wait_for_hits(*files):
        wait_until(lambda: client.find("mark") == [f"{file}:1" for file in files], seconds=10)

    write_files(root, {"a": "mark", "new/deep/c": "mark"})
    wait_for_hits("a", "new/deep/c")
    (root / "new").rename(root / "moved")
    wait_for_hits("a", "moved/deep/c")
    write_files(root, {"moved/deep/c": "gone", "d/.b.tmp": "mark"})
    (root / "d/.b.tmp").replace(root / "d/b")
    wait_for_hits("a", "d/b")
    write_files(root, {".gitignore": "d\n"})
    wait_for_hits("a")
    write_files(root, {"d/later": "mark", ".git/info/exclude": "a\n"})
    wait_for_hits()
    (root / ".gitignore").unlink()
    wait_for_hits("d/b", "d/later")
    shutil.rmtree(root)
    wait_for_hits()
    write_files(root, {"new_root_file": "mark"})
    wait_for_hits("new_root_file")
    write_files(root, {"again": "mark"})
    wait_for_hits("again", "new_root_file")
    status = client.get_status()
    assert (status["watching"], "watches" in status.get("error", "")) == (
        (False, True) if watcher == "out of watches" else (True, False)
    )


@pytest.mark.parametrize("running", [True, False])
def test_an_edit_that_keeps_size_and_time(serve, root, running):
    client = serve(write_files(root, {"a": "before"})).wait_until_ready()
    status = (root / "a").stat()
    if not running:
        client.kill()
    write_files(root, {"a": "after!"})
    os.utime(root / "a", ns=(status.st_atime_ns, status.st_mtime_ns))
    client = client if running else serve(root)
    wait_until(lambda: client.find("after!"), seconds=5 * running)


def test_a_checkout(serve, root):
    run_git(root, "init")
    for branch in ("first", "second"):
        run_git(root, "checkout", "-b", branch)
        write_files(root, {f"d{number % 9}/{number}": branch for number in range(1500)})
        run_git(root, "add", ".")
        run_git(root, "commit", "-m", branch)
    client = serve(root).wait_until_ready()
    run_git(root, "checkout", "first")
    wait_until(lambda: len(client.find("first")) == 1500)
    assert client.find("second") == []


@linux_only
def test_lost_events_cause_a_full_walk(serve, root):
    client = serve(write_files(root, {"a": "", "b": "", "d/c": "old"})).wait_until_ready()
    client.process.send_signal(signal.SIGSTOP)
    with open("/proc/sys/fs/inotify/max_queued_events") as limit:
        for _ in range(int(limit.read())):
            os.utime(root / "a")
            os.utime(root / "b")
    write_files(root, {"d/c": "new"})
    client.process.send_signal(signal.SIGCONT)
    assert client.find("new") == ["d/c:1"]


@linux_only
def test_ignored_trees_use_no_watches(serve, root):
    write_files(
        root,
        {"src/a": "", ".gitignore": "deps\n"}
        | {f"{top}/{n}/a": "" for top in ("deps", "out") for n in range(9)},
    )
    client = serve(root).wait_until_ready()

    def count_watches():
        client.find("mark")
        directory = f"/proc/{client.process.pid}/fdinfo"
        lines = subprocess.run(["grep", "-rhs", "^inotify", directory], capture_output=True, text=True).stdout
        # The mask tells these from the few watches on the directories above the root.
        return lines.count("mask:40003ce ")

    assert count_watches() == 12
    write_files(root, {".gitignore": "deps\nout\n"})
    assert count_watches() == 2


def test_changes_reach_the_stored_index_in_the_background(serve, root):
    client = serve(write_files(root, {"a": "one"})).wait_until_ready()
    write_files(root, {"b": "two"})
    wait_until(lambda: client.get_status()["files"] == 2)


def test_an_index_over_a_day_old_is_refreshed_in_a_running_server(serve, root):
    drop_events = (
        "from lsp_server.workspace import watchers; watchers.InotifyWatcher.read_changes = lambda _: set()"
    )
    client = serve(
        write_files(root, {"a": "old"}), env=create_hook_environment(root, drop_events)
    ).wait_until_ready("symbols")
    write_files(root, {"b": "new"})
    with sqlite3.connect(root / ".janito/codesearch.db", timeout=30) as database:
        database.execute("UPDATE codesearch_meta SET value = value - 90000 WHERE key = 'updated'")
    wait_until(lambda: client.get_status()["lastUpdate"] > time.time() - 3600)
    assert client.find("new") == ["b:1"]


def test_many_updates_leave_few_segments(serve, root):
    client = serve(
        write_files(root, {str(number): "old" for number in range(200)}), settings={"symbols": False}
    )
    for number in range(60):
        write_files(root, {str(number): "new"})
        client.update()
    assert (len(client.find("new")), len(client.find("old"))) == (60, 140)
    with sqlite3.connect(root / ".janito/codesearch.db") as database:
        assert database.execute("SELECT count(*) FROM codesearch_segments").fetchone()[0] <= 3


def test_an_unexpected_failure_of_an_update_is_reported_and_repaired(serve, root):
    marker = root.parent / "repaired"
    hook = f"""
import os
from lsp_server.index.writer import Writer
commit_update = Writer.commit_update
def commit_or_fail(*arguments, **options):
    if not os.path.exists({str(marker)!r}):
        raise IndexError("unexpected")
    return commit_update(*arguments, **options)
Writer.commit_update = commit_or_fail
"""
    client = serve(write_files(root, {"a": "mark"}), env=create_hook_environment(root, hook))
    wait_until(lambda: client.get_status()["index"] == "failed")
    assert client.find("mark") == ["a:1"]
    marker.touch()
    assert client.wait_until_ready().search(pattern="mark")["backend"] == "index"
