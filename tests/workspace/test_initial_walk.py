"""The first walk of a root, which another process makes while the server or a command loads."""

import json
import subprocess
import sys
import time

import psutil
import pytest

from lsp_server.workers.pool import WORKER_COUNT
from tests.client import COMMAND, wait_until
from tests.naive import list_git_files
from tests.trees import create_hook_environment, run_git, write_files

pytestmark = pytest.mark.skipif(WORKER_COUNT < 2, reason="one core does its own walk")

WORKER_HOOK = """
import os, sys
if "lsp_server.workspace.walk_job" in sys.orig_argv:
    from lsp_server.files.walk import Walker
    walk = Walker.walk
    def walk_then_act(self, *arguments):
        result = walk(self, *arguments)
        open({marker_path!r}, "w").close()
        {action}
        return result
    Walker.walk = walk_then_act
"""


def create_post_walk_hook(root, action):
    return create_hook_environment(
        root, WORKER_HOOK.format(marker_path=str(root.parent / "walked"), action=action)
    )


def test_edits_made_during_and_after_the_initial_walk(serve, root):
    run_git(write_files(root, {"a": "old", "d/b": "old", "d/c": "mark"}), "init")
    env = create_post_walk_hook(root, f"open({str(root / 'd/b')!r}, 'w').write('mark')")
    client = serve(root, env=env).wait_until_ready()
    assert (root.parent / "walked").exists()
    wait_until(lambda: client.find("mark") == ["d/b:1", "d/c:1"], seconds=5)
    write_files(root, {"d/new": "mark"})
    wait_until(lambda: client.find("mark") == ["d/b:1", "d/c:1", "d/new:1"], seconds=5)
    write_files(root, {".git/info/exclude": "c\n"})
    wait_until(lambda: client.find("mark") == ["d/b:1", "d/new:1"], seconds=5)


def test_a_large_tree_is_shared_among_workers(serve, root):
    files = {f"{top}/{below}/{name}": "mark" for top in "abc" for below in "xyz" for name in ("f", "f.o")}
    rules = {".gitignore": "*.o\n", "b/.gitignore": "y\n!f.o\n", "top": "mark"}
    run_git(write_files(root, files | rules), "init")
    (root / "c/z/link").symlink_to(root.parent)
    client = serve(
        root,
        env=create_hook_environment(
            root, "from lsp_server.workspace import initial_walk; initial_walk.MAX_SEQUENTIAL_FILES = 1"
        ),
    )

    def has_same_files_as_git():
        listed = [path for path in list_git_files(root) if not path.endswith((".gitignore", "link"))]
        return client.find("mark") == [f"{path}:1" for path in listed]

    assert has_same_files_as_git()
    assert [each["file"] for each in client.get_status()["skipped"]] == ["c/z/link"]
    write_files(root, {f"{top}/z/new": "mark" for top in "abc"})
    wait_until(has_same_files_as_git, seconds=5)


@pytest.mark.parametrize("fault", ["os._exit(1)", "raise MemoryError"])
def test_a_failed_initial_walk_is_repeated(serve, root, fault):
    env = create_post_walk_hook(write_files(root, {"d/a": "mark"}), fault)
    assert serve(root, env=env).find("mark") == ["d/a:1"]
    assert (root.parent / "walked").exists()


def test_removing_the_root_stops_its_initial_walk(serve, root):
    client = serve(root, env=create_post_walk_hook(root, "import time; time.sleep(600)"))
    wait_until((root.parent / "walked").exists)
    client.change_folders(removed=[root])
    wait_until(lambda: not psutil.Process(client.process.pid).children(), seconds=10)


def test_initialize_may_arrive_in_parts(root):
    body = json.dumps(
        {
            "jsonrpc": "2.0",
            "id": 1,
            "method": "initialize",
            "params": {"rootUri": root.as_uri(), "capabilities": {}},
        }
    ).encode()
    with subprocess.Popen([*COMMAND, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        for part in (b"Content-Length: %d\r\n\r\n%b" % (len(body), body[:30]), body[30:]):
            server.stdin.write(part)
            server.stdin.flush()
            time.sleep(1)
        assert b'"capabilities"' in server.communicate()[0]


def test_the_walk_starts_before_the_slow_imports():
    code = "import sys, lsp_server.cli.commands, lsp_server.lsp.start; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "lsp_server.workspace.initial_walk" in loaded
    assert not {"numpy", "pygls", "lsprotocol"}.intersection(loaded)
