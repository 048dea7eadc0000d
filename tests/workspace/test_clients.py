"""Clients that share one workspace, each with its own settings, documents and need for freshness."""

import os
import sys
from types import SimpleNamespace

import psutil
import pytest

from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.service.documents import Document
from lsp_server.service.snapshots import take_snapshots
from lsp_server.workspace import tree, watchers
from lsp_server.workspace.root import SnapshotRequest
from tests.trees import write_files
from tests.workspace.driver import MARK, build_settings, create_marked_files

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it depends on inotify")


@pytest.fixture
def no_events(monkeypatch):
    read_changes = watchers.InotifyWatcher.read_changes
    monkeypatch.setattr(watchers.InotifyWatcher, "read_changes", lambda self: read_changes(self) & set())


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"exclude": ["a"]},
        {"maxFileSize": 6},
        {"followSymlinks": True},
        {"useIgnoreFiles": False},
        {"encoding": "latin-1"},
        {"index": False},
    ],
    ids=str,
)
@pytest.mark.parametrize("shared_settings", [{}, {"exclude": ["b"], "followSymlinks": True}], ids=str)
def test_a_client_gets_the_result_of_its_own_settings(start_service, root, settings, shared_settings):
    files = {
        "a": "é mark",
        "b": "mark",
        "latin": "é".encode("latin-1"),
        "ignored": MARK,
        ".gitignore": "ignored",
    }
    (write_files(root, files) / "link").symlink_to("a")
    shared = start_service(root, **shared_settings)
    shared.client.settings = build_settings(**settings)
    reference = start_service(root, **settings | {"index": False})
    for pattern in ("mark", "é"):
        actual, expected = shared.search(pattern=pattern), reference.search(pattern=pattern)
        assert (actual["hits"], actual["skippedCount"]) == (expected["hits"], expected["skippedCount"])


def test_a_request_that_outlives_its_root_still_sees_the_files(start_service, root):
    driver = start_service(write_files(root, {"a": MARK}), index=False)
    (closed_root,) = driver.service.workspace.roots
    driver.service.workspace.configure(build_settings(followSymlinks=True, index=False))
    write_files(root, {"b": MARK})
    request = SnapshotRequest(driver.client.settings, CancellationToken(), thorough=True)
    assert list(closed_root.take_snapshot(request).listing.paths) == ["a", "b"]


def test_untitled_documents(serve, root):
    client = serve(write_files(root, {"Untitled-1": MARK}))
    document = {"uri": "untitled:Untitled-1", "languageId": "plaintext", "version": 1, "text": "\nmark"}
    client.notify("textDocument/didOpen", {"textDocument": document})
    hits = client.search(pattern="mark")["hits"]
    assert [(hit["file"], hit["uri"], hit["line"]) for hit in hits] == [
        ("Untitled-1", (root / "Untitled-1").as_uri(), 1),
        ("Untitled-1", "untitled:Untitled-1", 2),
    ]
    assert client.find("mark", paths=[root.as_uri()]) == ["Untitled-1:1"]
    client.notify("textDocument/didClose", {"textDocument": {"uri": document["uri"]}})
    assert client.find("mark") == ["Untitled-1:1"]


def test_a_document_from_bytes_needs_no_root(start_service):
    driver = start_service()
    driver.client.set_document("untitled:%3Cstdin%3E", Document.from_bytes(MARK.encode("utf-16"), "utf-8"))
    driver.client.set_document("untitled:binary", Document.from_bytes(b"mark\0\0", "utf-8"))
    assert driver.list_files(["untitled:%3Cstdin%3E", "untitled:binary"]) == ["<stdin>"]
    assert driver.list_files(["untitled:binary"], binary=True) == ["binary"]


def test_snapshots_carry_document_versions(start_service, root):
    driver = start_service(write_files(root, {"a": MARK}))
    driver.open_document("a", MARK, version=7)
    driver.open_document("untitled:b", MARK, version=8)
    context = driver.service.create_context(driver.client, CancellationToken())
    snapshots = take_snapshots(driver.service.workspace, driver.client, context)
    assert [snapshot.document_versions for snapshot in snapshots] == [{"a": 7}, {"b": 8}]


@linux_only
def test_a_thorough_client_sees_a_write_through_a_hard_link(start_service, root):
    os.link(write_files(root, {"a": "old"}) / "a", root.parent / "alias")
    driver = start_service(root)
    (root.parent / "alias").write_text(MARK)
    driver.client.thorough = True
    assert driver.list_files() == ["a"]


@linux_only
def test_a_write_through_a_new_hard_link_shows_under_both_names(start_service, root):
    driver = start_service(write_files(root, {"a": "old", "d/other": ""}))
    os.link(root / "a", root / "d/b")
    for text, expected in ((MARK, ["a", "d/b"]), ("old again", []), ("a mark again", ["a", "d/b"])):
        (root / "d/b").write_text(text)
        assert driver.list_files() == expected


@linux_only
@pytest.mark.parametrize(
    ("file_system", "mount_point", "expected"),
    [("nfs4", ".", ["a", "d/b"]), ("fuse.sshfs", "d", ["d/b"]), ("tmpfs", "d", [])],
)
def test_a_thorough_client_compares_remote_mounts(
    start_service, root, monkeypatch, no_events, file_system, mount_point, expected
):
    mounts = {"/": "ext4", str((root / mount_point).resolve()): file_system}
    partitions = [SimpleNamespace(mountpoint=point, fstype=kind) for point, kind in mounts.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: partitions)
    driver = start_service(write_files(root, {"d/other": ""}))
    write_files(root, create_marked_files("a", "d/b"))
    assert driver.list_files() == []
    driver.client.thorough = True
    assert driver.list_files() == expected
    driver.client.force_refresh = True
    assert driver.list_files() == ["a", "d/b"]


def test_a_thorough_client_does_not_wait_for_an_asynchronous_watcher(start_service, root, monkeypatch):
    monkeypatch.setattr(watchers, "InotifyWatcher", watchers.RecursiveWatcher)
    driver = start_service(root)
    driver.client.thorough = True
    for number in range(10):
        write_files(root, {"a": f"version {number}" + " " * number})
        assert driver.list_files(pattern=f"version {number}") == ["a"]


@linux_only
def test_the_daily_comparison_happens_while_the_user_keeps_saving(
    start_service, root, monkeypatch, no_events
):
    clock = SimpleNamespace(monotonic=tree.time.monotonic, time=lambda: now)
    now = 0
    monkeypatch.setattr(tree, "time", clock)
    driver = start_service(root)
    write_files(root, {"unreported": MARK})
    for hour, expected in ((10, []), (20, []), (30, ["unreported"])):
        now = hour * 3600
        write_files(root, {"saved": str(hour) * hour})
        driver.service.workspace.invalidate_path(str(root / "saved"))
        assert driver.list_files() == expected
