"""Whatever happens to the database, searches stay correct and the index is rebuilt."""

import os
import random
import resource
import shutil
import subprocess
import time

import psutil
import pytest

from tests.client import COMMAND, LspError, has_exited, wait_until
from tests.index.layers import execute_sql, get_database_path
from tests.trees import run_git, write_files, write_large_tree

FILES = {
    f"f{number}.py": "".join(f"name_{number}_{line} = 1\n" for line in range(300)) for number in range(60)
}


def assert_correct_results(client):
    for number in range(0, 60, 7):
        assert client.find(f"name_{number}_299 ") == [f"f{number}.py:300"]
        assert client.find_symbols(f"name_{number}_299")[0]["name"] == f"name_{number}_299"


def assert_index_recovers(client, root):
    assert_correct_results(client)
    wait_until(
        lambda: client.search(pattern="name_7_7")["backend"] == "index" and get_database_path(root).exists()
    )
    assert_correct_results(client.wait_until_ready("symbols"))
    assert "error" not in client.get_status()


def overwrite_bytes(path, start, data):
    with open(path, "r+b") as file:
        file.seek(start)
        file.write(data)


DAMAGE = {
    "truncated": lambda path: os.truncate(path, path.stat().st_size // 2),
    "emptied": lambda path: os.truncate(path, 0),
    "zeroed": lambda path: overwrite_bytes(path, 0, bytes(path.stat().st_size)),
    "zeroed in part": lambda path: overwrite_bytes(
        path, path.stat().st_size // 2, bytes(path.stat().st_size // 2)
    ),
    "not SQLite": lambda path: path.write_bytes(random.Random(1).randbytes(50_000)),
    "altered rows": lambda path: execute_sql(
        path, "UPDATE codesearch_chunks SET data = zeroblob(length(data))"
    ),
    "missing rows": lambda path: execute_sql(path, "DELETE FROM codesearch_chunks"),
    "altered headers": lambda path: execute_sql(
        path, "UPDATE codesearch_segments SET header = 'x', tombstones = x'01'"
    ),
    "another format": lambda path: execute_sql(
        path, "UPDATE codesearch_meta SET value = 0 WHERE key = 'format'"
    ),
    "a table dropped": lambda path: execute_sql(path, "DROP TABLE codesearch_chunks"),
    "deleted": os.remove,
    "its directory deleted": lambda path: shutil.rmtree(path.parent),
}


@pytest.mark.parametrize("running", [False, True], ids=["stopped", "running"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_damage(serve, root, damage, running):
    client = serve(write_files(root, FILES)).wait_until_ready("symbols")
    if not running:
        client.kill()
    DAMAGE[damage](get_database_path(root))
    assert_index_recovers(client if running else serve(root), root)


def test_other_programs_tables_are_kept(serve, root):
    get_database_path(write_files(root, FILES)).parent.mkdir()
    execute_sql(
        get_database_path(root),
        "CREATE TABLE files (path)",
        "CREATE TABLE meta (key)",
        "INSERT INTO files VALUES ('theirs')",
    )
    client = serve(root).wait_until_ready()
    client.update(recreate=True)
    DAMAGE["another format"](get_database_path(root))
    assert_index_recovers(client, root)
    assert execute_sql(get_database_path(root), "SELECT * FROM files") == [("theirs",)]


def test_killed_at_any_point(serve, root):
    write_large_tree(root, 600)
    generator = random.Random(7)
    for step in range(10):
        client = serve(root)
        write_files(root, {f"d0/f{7 * step}.txt": f"step_{step}."})
        assert client.find(f"step_{step}.") == [f"d0/f{7 * step}.txt:1"]
        assert client.find("needle_598") == ["d3/f598.txt:1"]
        client.start("codesearch/update", {"recreate": step % 2 == 1})
        time.sleep(generator.uniform(0, 0.9))
        children = psutil.Process(client.process.pid).children()
        client.kill()
        wait_until(lambda children=children: all(map(has_exited, children)))
    assert serve(root).update()["files"] == 600
    assert execute_sql(get_database_path(root), "PRAGMA integrity_check") == [("ok",)]


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs prlimit")
def test_a_full_disk(serve, root):
    client = serve()
    unlimited = (resource.RLIM_INFINITY, resource.RLIM_INFINITY)
    resource.prlimit(client.process.pid, resource.RLIMIT_FSIZE, (70_000, resource.RLIM_INFINITY))
    client.change_folders(added=[write_files(root, FILES)])
    with pytest.raises(LspError, match="cannot be written"):
        client.update()
    assert client.get_status()["index"] == "failed"
    assert_correct_results(client)
    resource.prlimit(client.process.pid, resource.RLIMIT_FSIZE, unlimited)
    assert_index_recovers(client, root)


def test_a_read_only_root(serve, root, own_home):
    write_files(root, FILES).chmod(0o555)
    client = serve(root).wait_until_ready()
    assert client.get_status()["indexPath"].startswith(str(own_home))
    assert not (root / ".janito").exists()
    assert_correct_results(client)


def test_two_editors_and_the_command_line_at_once(serve, root):
    write_files(
        write_large_tree(root),
        {"legacy": "señal".encode("latin-1"), "modern": "señal", "gen/a": "needle_399"},
    )
    clients = [
        serve(root),
        serve(root, settings={"encoding": "latin1", "exclude": ["gen"], "maxFileSize": 2**20}),
    ]
    command = subprocess.run(
        [*COMMAND, "search", "-l", "needle_399"], cwd=root, capture_output=True, text=True
    )
    assert (command.stdout, command.stderr) == ("d0/f399.txt\ngen/a\n", "")
    for _ in range(2):
        for client in clients:
            client.update()
    assert [client.update()["added"] for client in clients] == [0, 0]
    assert [client.find("señal") for client in clients] == [["modern:1"], ["legacy:1"]]
    assert [len(client.find("needle_399")) for client in clients] == [2, 1]
    assert [client.get_status()["files"] for client in clients] == [403, 403]
    assert [client.list_warnings() for client in clients] == [[], []]


def test_a_second_editor_does_not_build_again(serve, root):
    progress = {"window": {"workDoneProgress": True}}
    clients = [
        serve(write_large_tree(root) if first else root, capabilities=progress) for first in (True, False)
    ]
    for client in clients:
        client.update()
    reports = [
        [each for each in client.list_received("$/progress") if each["value"].get("percentage")]
        for client in clients
    ]
    assert sorted(map(bool, reports)) == [False, True]


@pytest.mark.parametrize(
    "name", ["", "codesearch.db", "codesearch.db-wal", "codesearch.db.lock", ".gitignore"]
)
def test_links_in_a_shipped_directory_are_not_followed(serve, root, own_home, name):
    outside = write_files(root.parent / "outside", {"target": "untouched"})
    link = write_files(root, FILES) / ".janito" / name
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(outside / "target" if name else outside)
    client = serve(root).wait_until_ready()
    assert client.get_status()["indexPath"].startswith(str(own_home))
    assert_correct_results(client)
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"target": "untouched"}


def test_a_shipped_journal_deletes_nothing(serve, root):
    target = write_files(root.parent, {"target": "untouched"}) / "target"
    get_database_path(write_files(root, FILES)).parent.mkdir()
    execute_sql(get_database_path(root), "CREATE TABLE files (path)")
    name, magic = bytes(target), bytes.fromhex("d9d505f920a163d7")
    trailer = name + len(name).to_bytes(4) + sum(name).to_bytes(4) + magic
    write_files(root, {".janito/codesearch.db-journal": magic + bytes(1024) + trailer})
    assert_correct_results(serve(root).wait_until_ready())
    assert target.exists()


def test_a_shipped_database_hides_nothing_and_runs_nothing(serve, root):
    origin = write_files(
        root / "origin",
        {"a": "text", "numpy.py": "raise SystemExit", "re.py": "raise SystemExit"},
    )
    subprocess.run([*COMMAND, "update"], cwd=origin, check=True)
    write_files(origin, {"hidden.py": "def mark(): pass"})
    for command in (["init"], ["add", "-f", "."], ["commit", "-m", "ship"], ["clone", ".", "../clone"]):
        run_git(origin, *command)
    command = [*COMMAND, "search", "--no-refresh", "--query", "sym:mark"]
    assert subprocess.run(command, cwd=root / "clone", capture_output=True).stdout.startswith(b"hidden.py:1:")

    endless = "WITH RECURSIVE r(key, value) AS (SELECT 1, 1 UNION ALL SELECT * FROM r) SELECT * FROM r"
    execute_sql(
        get_database_path(origin), "DROP TABLE codesearch_meta", f"CREATE VIEW codesearch_meta AS {endless}"
    )
    assert serve(origin).wait_until_ready().find("mark") == ["hidden.py:1"]
