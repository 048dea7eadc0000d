"""The `followSymlinks` setting."""

import pytest

from lsp_server.protocol.limits import MAX_LINKS_PER_DIRECTORY
from lsp_server.workspace import watchers
from tests.client import wait_until
from tests.trees import write_files
from tests.workspace.driver import MARK, create_marked_files


def create_links(root, links):
    for path, target in links.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).symlink_to(target)
    return root


def test_links_are_followed_and_cycles_end(start_service, root):
    write_files(root, create_marked_files("a", "d/b", "../library/c"))
    links = {"file": "a", "library": "../library", "self": ".", "d/up": "..", "loop": "loop", "above": ".."}
    create_links(root, links | {"../library/back": "../project", "dangling": "missing"})
    driver = start_service(root, followSymlinks=True)
    assert driver.list_files() == ["a", "d/b", "file", "library/c"]
    assert driver.get_skipped() == {"above": "a link to a directory that contains it"}
    assert driver.get_status()["files"] == 4


def test_two_directories_that_link_to_each_other(start_service, root):
    create_links(write_files(root, create_marked_files("a/x", "b/y")), {"a/to-b": "../b", "b/to-a": "../a"})
    assert start_service(root, followSymlinks=True).list_files() == ["a/to-b/y", "a/x", "b/to-a/x", "b/y"]


def test_nested_links_cannot_multiply_a_directory_exponentially(start_service, root):
    levels = 30
    write_files(root, {f"../{levels}/a": MARK})
    create_links(root, {f"../{level}/{name}": f"../{level + 1}" for level in range(levels) for name in "xy"})
    result = start_service(create_links(root, {"top": "../0"}), followSymlinks=True).search()
    assert len(result["files"]) == MAX_LINKS_PER_DIRECTORY
    assert result["skippedCount"] > 0


def test_the_real_path_is_tested_too(start_service, root):
    rules = {".janitoignore": "/private\nhidden-name\n/d/inner/x\n", "../other/.janitoignore": "/sub/y\n"}
    files = ["private/a", ".git/config", "d/inner/x", "d/inner/kept", "../other/sub/y", "../other/sub/kept"]
    write_files(root, rules | create_marked_files(*files))
    links = {
        "1": "private",
        "2": "private/a",
        "3": ".git",
        "4": ".git/config",
        "5": "d/inner",
        "6": "../other/sub",
    }
    create_links(root, links | {"7": "../other/sub/y", "hidden-name": "d/inner/kept"})
    driver = start_service(root, followSymlinks=True)
    assert driver.list_files() == driver.list_files(noIgnore=True) == ["5/kept", "6/kept", "d/inner/kept"]
    assert driver.list_files(["1/a", "2", "4", "5/x", "6/y", "7"]) == []


@pytest.mark.parametrize("watcher", ["default", "recursive"])
def test_changes_behind_links_are_seen(start_service, root, monkeypatch, watcher):
    if watcher == "recursive":
        monkeypatch.setattr(watchers, "InotifyWatcher", watchers.RecursiveWatcher)
    write_files(root, dict.fromkeys(["d/a", "../outside/b", "../single"], "old"))
    links = {
        "file": "d/a",
        "inside": "d",
        "outside": "../outside",
        "single": "../single",
        "later": "../later",
    }
    driver = start_service(create_links(root, links), followSymlinks=True)
    assert driver.list_files() == []
    expected = set()
    for path, listed_paths in {
        "d/a": ["d/a", "file", "inside/a"],
        "../outside/new": ["outside/new"],
        "../single": ["single"],
        "../later/c": ["later/c"],
    }.items():
        write_files(root, {path: MARK})
        expected.update(listed_paths)
        wait_until(lambda: driver.list_files() == sorted(expected), seconds=10)
    assert driver.get_status()["watching"]


def test_a_directory_stays_watched_when_a_link_to_it_is_removed(start_service, root):
    driver = start_service(create_links(write_files(root, {"d/a": MARK}), {"link": "d"}), followSymlinks=True)
    (root / "link").unlink()
    wait_until(lambda: driver.list_files() == ["d/a"], seconds=10)
    write_files(root, {"d/b": MARK})
    wait_until(lambda: driver.list_files() == ["d/a", "d/b"], seconds=10)


def test_a_document_is_searched_under_each_of_its_paths(start_service, root):
    write_files(root, {"d/a": "old", "../outside/b": "old"})
    driver = start_service(create_links(root, {"inside": "d", "outside": "../outside"}), followSymlinks=True)
    for path in ("inside/a", "outside/b"):
        driver.open_document(path, MARK)
    assert driver.list_files() == ["d/a", "inside/a", "outside/b"]
    assert driver.list_files(pattern="old") == []


def test_a_named_link(start_service, root):
    write_files(root, create_marked_files("d/a", "../outside/b"))
    create_links(root, {"inside": "d", "outside": "../outside", "../alias": "project"})
    driver = start_service(root, followSymlinks=True)
    assert driver.list_files(["inside", "../alias/outside/b"]) == ["inside/a", "outside/b"]
    result = start_service(root).search(["inside", "outside/b"])
    assert result["files"] == ["d/a"]
    assert result["notes"] == ["`outside/b` is skipped: a link that leads out of the root."]
