"""A server outlives changes to its settings and to its root, and a command finds its root."""

import shutil
import sys
import time

import psutil
import pytest

from lsp_server.service.startup import discover_root
from lsp_server.workspace.background import QUIET_SECONDS
from tests.client import Client, wait_until
from tests.trees import run_git, write_files

PULLS_SETTINGS = {"workspace": {"configuration": True}}


def push_settings(client, **settings):
    client.notify("workspace/didChangeConfiguration", {"settings": {"codesearch": settings}})


def test_no_index_is_written_before_the_pulled_settings_arrive(serve, root, monkeypatch):
    held_responses = []
    send = Client.send
    monkeypatch.setattr(
        Client,
        "send",
        lambda self, message: held_responses.append(message) if "result" in message else send(self, message),
    )
    client = serve(write_files(root, {"a": "mark"}), capabilities=PULLS_SETTINGS)
    assert client.find("mark") == ["a:1"]
    # A server that needs no answer has built its index by the time that a second one has.
    serve(write_files(root.parent / "other", {"a": "mark"})).wait_until_ready()
    send(client, wait_until(lambda: held_responses)[0] | {"result": [{"index": False}]})
    wait_until(lambda: client.get_status()["index"] == "off")
    assert [path.name for path in root.iterdir()] == ["a"]


def test_indexing_starts_if_the_client_refuses_to_give_settings(serve, root, monkeypatch):
    send = Client.send
    refusal = {"error": {"code": -32603, "message": "no settings"}}
    monkeypatch.setattr(
        Client,
        "send",
        lambda self, message: send(self, {"id": message["id"]} | refusal if "result" in message else message),
    )
    assert (
        serve(write_files(root, {"a": "mark"}), capabilities=PULLS_SETTINGS)
        .wait_until_ready()
        .get_status()["files"]
        == 1
    )


@pytest.mark.skipif(sys.platform == "win32", reason="it counts descriptors")
def test_settings_changes_leak_nothing(serve, root):
    client = serve(write_files(root, {"a": "mark"}), settings={"symbols": False}).wait_until_ready()
    process = psutil.Process(client.process.pid)

    def change_settings(count):
        for number in range(count):
            push_settings(client, maxFileSize=1000 + number, followSymlinks=number % 4 < 2)
            assert client.wait_until_ready().find("mark") == ["a:1"]

    change_settings(4)
    descriptor_count, thread_count, memory = (
        process.num_fds(),
        process.num_threads(),
        process.memory_info().rss,
    )
    change_settings(40)
    wait_until(
        lambda: process.num_fds() <= descriptor_count + 2 and process.num_threads() <= thread_count + 2,
        seconds=20,
    )
    assert process.memory_info().rss < memory + 20 * 2**20


def test_a_deleted_root_stays_deleted_and_recovers(serve, root):
    client = serve(write_files(root, {f"d/{number}": "old" for number in range(200)})).wait_until_ready(
        "symbols"
    )
    shutil.rmtree(root)
    # Past the time at which the deletions would be indexed.
    deadline = time.monotonic() + 1.5 * QUIET_SECONDS
    wait_until(lambda: client.get_status()["files"] == 0 and time.monotonic() > deadline)
    assert (client.update()["files"], root.exists()) == (0, False)
    write_files(root, {"a": "mark"})
    wait_until(lambda: client.find("mark") == ["a:1"], seconds=10)
    status = client.wait_until_ready().get_status()
    assert (status["files"], status["indexPath"]) == (1, str(root / ".janito/codesearch.db"))
    write_files(root, {"b": "mark"})
    wait_until(lambda: client.get_status()["files"] == 2)


@pytest.mark.skipif(sys.platform != "linux", reason="it depends on inotify")
def test_the_next_request_sees_a_change_outside_the_watched_tree(start_service, root, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(root / "config"))
    driver = start_service(write_files(root / "outer/app", dict.fromkeys("abcd", "mark")))
    for path, rules, expected in (
        (".janitoignore", "a", ["b", "c", "d"]),
        (".janitoignore", "a\nb", ["c", "d"]),
        ("config/git/other", "", ["c", "d"]),
        ("config/git/ignore", "c", ["d"]),
    ):
        write_files(root, {path: rules})
        assert driver.list_files() == expected
    (root / "outer").rename(root / "moved")
    write_files(root, {"outer/app/new": "mark"})
    assert driver.list_files() == ["new"]


@pytest.mark.parametrize(
    ("directory", "expected"),
    [
        ("repository", "repository"),
        ("repository/src/deep", "repository"),
        ("repository/ignored/deep", "repository/ignored/deep"),
        ("repository/.git/hooks", "repository/.git/hooks"),
        ("repository/indexed/deep", "repository/indexed"),
        ("plain/deep", "plain/deep"),
        ("dotfiles/home/deep", "dotfiles/home/deep"),
    ],
)
def test_root_discovery(root, monkeypatch, directory, expected):
    write_files(root, {"repository/.gitignore": "ignored\n", "repository/indexed/.janito/codesearch.db": ""})
    for name in ("repository", "dotfiles"):
        run_git(root, "init", name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(root / "dotfiles/home"))
    (root / directory).mkdir(parents=True, exist_ok=True)
    assert discover_root(str(root / directory)) == str(root / expected)
