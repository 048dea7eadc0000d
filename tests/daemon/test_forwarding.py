"""A forwarded command behaves as one in its own process."""

import marshal
import os
import shutil
import signal
from multiprocessing.connection import Client
from pathlib import Path

import pytest

from tests.cli.runner import delete_tree, run_bytes, run_lines, run_on_terminal
from tests.client import COMMAND, has_exited, wait_until
from tests.trees import run_git, write_files, write_large_tree

FILES = {
    "a.py": "def open_file():\n    return 'mark'\n",
    "big.txt": "mark\n" * 100,
    "d/b.txt": "mark\n",
    "latin.txt": "mark crème\n".encode("latin-1"),
    os.fsdecode(b"caf\xe9.txt"): "mark\n",
}
ENDLESS_SEARCH = ["--timeout", "600", "--regex", r"^(a*)*(a*)*(a*)*\1\2\3(?=b)"]


@pytest.mark.parametrize("first_flags", ["", "--exclude d --max-file-size 50 --no-symbols"])
def test_commands_with_different_settings(root, daemon, first_flags):
    server = daemon.start_server(write_files(root, FILES), *first_flags.split())
    forwarded = [
        "mark -l --exclude *.py",
        "mark -l --max-file-size 300",
        "symbols open --no-symbols",
        "mark -l",
        "symbols open",
        "files bt",
        "mark --json d",
        "--query open_file",
        "--regex ( missing d",
        "replace mark sign d",
    ]
    # An index has one location and one encoding, and errors in flags are found before a command is accepted.
    declined = ["crème -E latin-1", "mark -l --index-location cache", "--bogus", "search --help", "--version"]
    for arguments in map(str.split, forwarded + declined):
        assert run_bytes(root, *arguments, env=daemon.env) == run_bytes(root, *arguments), arguments
    status = daemon.get_server_status(root)
    assert (status["pid"], status["servedCommands"]) == (server.pid, len(forwarded))


def test_default_settings_replace_a_server_that_cannot_serve_them(root, daemon):
    first_server = daemon.start_server(write_files(root, FILES), "--index-location", "cache")
    assert daemon.run_lines(root, "mark", "d", "--index-location", "cache")[1] == ["d/b.txt:1: mark"]
    assert not (root / ".janito").exists()
    assert daemon.run_lines(root, "mark", "d")[1] == ["d/b.txt:1: mark"]
    assert daemon.get_server_status(root)["pid"] != first_server.pid


def test_another_environment_gives_its_own_result(root, daemon):
    write_files(root, {"a": "mark", "b": "mark", "../config/git/ignore": "b\n"})
    run_git(root, "init")
    daemon.start_server(root)
    for _ in range(2):
        assert daemon.run_lines(root, "-l", "mark", env={"XDG_CONFIG_HOME": str(root.parent / "config")})[
            1
        ] == ["a"]
    assert daemon.run_lines(root, "-l", "mark")[1] == ["a", "b"]


def test_a_write_just_before_a_search_is_seen(root, daemon):
    daemon.start_server(write_files(root, {"a": "mark_xx\n"}))
    for number in range(10, 30):
        write_files(root, {"a": f"mark_{number}\n", f"d{number}/e/b": f"mark_{number}\n"})
        assert daemon.run_lines(root, "-l", f"mark_{number}") == (0, ["a", f"d{number}/e/b"], [])
        shutil.rmtree(root / f"d{number}")
    assert daemon.get_server_status(root)["servedCommands"] == 20


def test_a_write_through_a_hard_link_outside_the_root_is_seen(root, daemon):
    write_files(root, {"a": "old\n"})
    (root.parent / "link").hardlink_to(root / "a")
    daemon.start_server(root)
    assert daemon.run_lines(root, "old")[0] == 0
    write_files(root.parent, {"link": "mark\n"})
    assert daemon.run_lines(root, "mark") == (0, ["a:1: mark"], [])


def test_refresh_sees_a_write_that_raises_no_event(root, daemon):
    daemon.start_server(write_files(root, {"a": "old\n"}))
    assert daemon.run_lines(root, "old")[0] == 0
    (root.parent / "link").hardlink_to(root / "a")
    write_files(root.parent, {"link": "mark\n"})
    assert daemon.run_lines(root, "mark", "--refresh") == (0, ["a:1: mark"], [])


def test_a_deleted_index_is_built_again(root, daemon):
    daemon.start_server(write_files(root, FILES))
    assert daemon.run_lines(root, "mark", "d")[0] == 0
    delete_tree(root / ".janito")
    assert daemon.run_lines(root, "mark", "d", "--json") == run_lines(root, "mark", "d", "--json")


def test_the_terminal_state_is_forwarded(root, daemon):
    daemon.start_server(write_files(root, FILES))
    for env in ({"NO_COLOR": ""}, {"NO_COLOR": "1"}):
        shown = run_on_terminal(root, "mark", "d", env=daemon.env | env)
        assert shown == run_on_terminal(root, "mark", "d", env=env)
        assert ("\x1b[" in shown) == (not env["NO_COLOR"])
    assert daemon.get_server_status(root)["servedCommands"] == 2


def test_pipes_are_read_by_the_command(root, daemon):
    daemon.start_server(write_files(root, FILES))
    script = '"$@" mark <(echo mark) -I; "$@" -f <(echo open_file) -l; "$@" -l -f /dev/stdin d < d/b.txt'
    result = daemon.run_lines(root, *COMMAND, command=["bash", "-c", script, "bash"])
    assert result == (0, ["1: mark", "a.py", "d/b.txt"], [])


def test_an_interrupt_stops_the_work(root, daemon):
    server = daemon.start_server(write_files(root, {"a": "a" * 5000}), "--no-symbols")
    with daemon.start_command(root, *ENDLESS_SEARCH, "--no-symbols") as command:
        wait_until(lambda: any(sum(worker.cpu_times()[:2]) > 1 for worker in server.children()))
        (busy_worker,) = [worker for worker in server.children() if sum(worker.cpu_times()[:2]) > 1]
        # The server stays responsive meanwhile.
        assert daemon.run_lines(root, "-c", "a", "--no-symbols")[1] == ["a:1"]
        command.send_signal(signal.SIGINT)
        assert (*command.communicate(), command.returncode) == (b"", b"", 130)
    wait_until(lambda: has_exited(busy_worker))
    assert daemon.get_server_status(root)["activeCommands"] == 0


def test_a_closed_pipe_stops_the_work(root, daemon):
    # The search of the last file would never end.
    write_files(write_large_tree(root, 40), {"z": "a" * 5000})
    daemon.start_server(root)
    with daemon.start_command(root, *ENDLESS_SEARCH[:-1], f"filler|{ENDLESS_SEARCH[-1]}") as command:
        assert command.stdout.readline().startswith(b"d0/f0.txt:2: ")
        command.stdout.close()
        assert (command.stderr.read(), command.wait()) == (b"", 0)
    wait_until(lambda: daemon.get_server_status(root)["activeCommands"] == 0)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_failed_write_of_the_output_is_an_error(root, daemon):
    write_files(root, FILES)
    for _ in ("own process", "forwarded"):
        with open("/dev/full", "wb") as full, daemon.start_command(root, "mark", stdout=full) as command:
            assert (b"No space left" in command.stderr.read(), command.wait()) == (True, 2)


def test_a_malformed_request_ends_only_its_connection(root, daemon):
    server = daemon.start_server(write_files(root, FILES))
    (endpoint,) = [path for path in Path(daemon.runtime_directory).iterdir() if path.is_socket()]
    for request in (b"", b"nonsense", marshal.dumps([1]), marshal.dumps({})):
        with Client(str(endpoint)) as connection, pytest.raises(EOFError):
            connection.send_bytes(request)
            connection.recv_bytes()
    assert daemon.get_server_status(root)["pid"] == server.pid
