"""The start and the end of the background server, with real processes."""

import json
import os
import shutil
import signal
import stat
import subprocess
from pathlib import Path

import pytest

import lsp_server
from lsp_server.index.writer import hold_lock
from lsp_server.protocol.cancellation import CancellationToken
from tests.cli.runner import delete_tree
from tests.client import COMMAND, has_exited, wait_until
from tests.index.layers import get_database_path
from tests.trees import create_hook_environment, run_git, write_files

FILES = {"a.txt": "mark\n", "d/b.txt": "mark\n"}
# 5,000 of these fill every buffer between the server and a reader that waits.
LONG_LINE = "mark" + "." * 1000 + "\n"
RESULT = (0, ["a.txt:1: mark", "d/b.txt:1: mark"], [])


@pytest.fixture
def project(root):
    return write_files(root, FILES)


def test_the_first_search_starts_a_server_and_the_next_uses_it(project, daemon):
    assert daemon.get_server_status(project) is None
    assert "server   none" in daemon.run_lines(project, "status")[1]
    assert daemon.run_lines(project, "mark") == RESULT
    (server,) = daemon.list_servers()
    assert daemon.run_lines(project, "mark") == RESULT
    status = daemon.get_server_status(project)
    assert (status["pid"], status["servedCommands"]) == (server.pid, 1)
    assert f"server   pid {server.pid}, since " in "\n".join(daemon.run_lines(project, "status")[1])


def test_stop(project, daemon):
    server = daemon.start_server(project)
    assert daemon.run_lines(project, "stop") == (0, [f"stopped the background server (pid {server.pid})"], [])
    wait_until(lambda: has_exited(server))
    assert [name for name in os.listdir(daemon.runtime_directory) if not name.endswith(".lock")] == []
    assert daemon.run_lines(project, "stop") == (0, ["no background server is running"], [])


@pytest.mark.parametrize("method", ["stop", "terminate"])
def test_a_stopping_server_finishes_accepted_commands(root, daemon, method):
    server = daemon.start_server(write_files(root, {"a": LONG_LINE * 5000}))
    with daemon.start_command(root, "mark") as command:
        assert command.stdout.readline() == f"a:1: {LONG_LINE}".encode()
        if method == "stop":
            assert "after its active commands" in daemon.run_lines(root, "stop")[1][0]
        else:
            server.terminate()
        wait_until(lambda: daemon.get_server_status(root) is None)
        assert not has_exited(server)
        assert (len(command.stdout.readlines()), command.wait()) == (4999, 0)
    wait_until(lambda: has_exited(server))


def test_twenty_commands_at_once_leave_one_server(project, daemon):
    commands = [daemon.start_command(project, "mark") for _ in range(20)]
    outputs = {(*command.communicate(), command.returncode) for command in commands}
    assert outputs == {(b"a.txt:1: mark\nd/b.txt:1: mark\n", b"", 0)}
    (server,) = daemon.list_servers()
    assert daemon.get_server_status(project)["pid"] == server.pid


def test_a_killed_server_and_its_stale_socket_are_replaced(project, daemon):
    server = daemon.start_server(project)
    server.kill()
    wait_until(lambda: has_exited(server))
    assert any(path.is_socket() for path in Path(daemon.runtime_directory).iterdir())
    assert daemon.run_lines(project, "mark") == RESULT
    assert daemon.get_server_status(project)["pid"] != server.pid


def test_a_lost_connection_is_an_error(root, daemon):
    server = daemon.start_server(write_files(root, {"a": LONG_LINE * 5000}))
    with daemon.start_command(root, "mark") as command:
        assert command.stdout.readline() == f"a:1: {LONG_LINE}".encode()
        server.kill()
        assert b"connection to the background server was lost" in command.communicate()[1]
    assert command.returncode == 2


def test_a_server_that_hangs_is_bypassed(project, daemon):
    daemon.start_server(project).send_signal(signal.SIGSTOP)
    hook = "from lsp_server.daemon import wire\nwire.REPLY_TIMEOUT_SECONDS = 0.2"
    assert daemon.run_lines(project, "mark", env=create_hook_environment(project, hook)) == RESULT


@pytest.mark.parametrize("version", ["99.0", lsp_server.__version__])
def test_an_upgrade_replaces_the_server(project, daemon, version):
    package = shutil.copytree(Path(lsp_server.__file__).parent, project.parent / "site/lsp_server")
    env = {"PYTHONPATH": str(package.parent)}
    old_server = daemon.start_server(project, env=env)
    assert daemon.get_server_status(project, env=env)["pid"] == old_server.pid
    (package / "__init__.py").write_text(f"__version__ = {version!r}\n")
    assert daemon.run_lines(project, "mark", env=env) == RESULT
    wait_until(lambda: has_exited(old_server))
    assert daemon.get_server_status(project, env=env)["version"] == version


@pytest.mark.parametrize("remove", [delete_tree, lambda path: path.rename(path.with_name("moved"))])
def test_a_root_that_disappears_ends_the_server(project, daemon, remove):
    server = daemon.start_server(project)
    assert daemon.run_lines(project, "mark") == RESULT
    remove(project)
    wait_until(lambda: has_exited(server))
    assert not project.exists()


def test_a_recreated_root_is_searched_as_it_is_now(project, daemon):
    daemon.start_server(project)
    assert daemon.run_lines(project, "mark") == RESULT
    delete_tree(project)
    write_files(project, {"new.txt": "mark\n"})
    assert daemon.run_lines(project, "mark") == (0, ["new.txt:1: mark"], [])


def test_a_deleted_socket_ends_the_server(project, daemon):
    server = daemon.start_server(project)
    shutil.rmtree(daemon.runtime_directory)
    wait_until(lambda: has_exited(server))


def test_an_idle_server_exits(project, daemon):
    hook = "from lsp_server.protocol import daemon\ndaemon.IDLE_TIMEOUT_SECONDS = 2"
    server = daemon.start_server(project, env=create_hook_environment(project, hook))
    wait_until(lambda: has_exited(server))


def test_a_very_long_root_path(root, daemon):
    project = write_files(root.joinpath(*["d" * 100] * 3), FILES)
    daemon.start_server(project)
    assert daemon.run_lines(project, "mark") == RESULT
    assert daemon.get_server_status(project)["servedCommands"] == 1


def test_each_root_has_its_own_server(project, daemon):
    run_git(write_files(project, {"e/c.txt": "mark\n"}), "init")
    outer_server = daemon.start_server(project)
    for _ in range(2):
        assert daemon.run_lines(project, "mark", "--root=d") == (0, ["b.txt:1: mark"], [])
    assert daemon.run_lines(project / "e", "mark") == (0, ["c.txt:1: mark"], [])
    outer, inner = daemon.get_server_status(project), daemon.get_server_status(project, "--root", "d")
    assert (outer["pid"], outer["servedCommands"], inner["servedCommands"]) == (outer_server.pid, 1, 1)
    assert len(daemon.list_servers()) == 2


def test_the_server_holds_nothing_of_its_caller(project, daemon):
    reader, writer = os.pipe()
    with daemon.start_command(project, "mark", stdin=subprocess.PIPE, pass_fds=[writer]) as command:
        os.close(writer)
        command.communicate()
    # Each of these reads would block while the server held the pipe.
    with open(reader, "rb") as pipe:
        assert pipe.read() == b""
    (server,) = daemon.list_servers()
    assert (server.cwd(), os.getsid(server.pid)) == ("/", server.pid)


@pytest.mark.parametrize(
    ("arguments", "env"),
    [
        ("mark --no-daemon", {}),
        ("mark --no-index", {}),
        ("mark", {"CODESEARCH_NO_DAEMON": "1"}),
        ("mark", {"CI": "true"}),
        ("mark -", {}),
        ("mark /dev/stdin", {}),
        ("update", {}),
    ],
)
def test_work_that_stays_in_the_command(project, daemon, arguments, env):
    assert daemon.run_lines(project, *arguments.split(), env=env, stdin=b"mark\n")[0] == 0
    assert daemon.list_servers() == []
    daemon.start_server(project)
    assert daemon.run_lines(project, *arguments.split(), env=env, stdin=b"mark\n")[0] == 0
    assert daemon.get_server_status(project)["servedCommands"] == 0


def test_only_the_user_can_connect(project, daemon):
    server = daemon.start_server(project)
    assert stat.S_IMODE(os.stat(daemon.runtime_directory).st_mode) == 0o700
    assert server.net_connections("inet") == []


@pytest.mark.parametrize("fault", ["shared", "link", "foreign", "too long"])
def test_an_unusable_runtime_directory_is_not_used(project, daemon, fault):
    directory, env = Path(daemon.runtime_directory), {}
    if fault == "link":
        directory.with_name("target").mkdir(0o700)
        directory.symlink_to("target")
    elif fault == "too long":
        env = {"XDG_RUNTIME_DIR": str(directory / ("d" * 120))}
    else:
        directory.mkdir(0o700)
        if fault == "shared":
            directory.chmod(0o777)
        elif os.geteuid() == 0:
            os.chown(directory, 12345, 12345)
        else:
            pytest.skip("only the superuser can create a directory of another user")
    for _ in range(2):
        assert daemon.run_lines(project, "mark", env=env) == RESULT
    assert not any(path.is_socket() for path in directory.parent.rglob("*"))


def test_a_warm_command_imports_next_to_nothing(project, daemon):
    def list_imports(*command):
        environment = os.environ | daemon.env | {"PYTHONPROFILEIMPORTTIME": "1"}
        report = subprocess.run(
            command, cwd=project, env=environment, capture_output=True, text=True, check=True
        )
        return {line.rpartition("|")[2].strip() for line in report.stderr.splitlines()}

    daemon.start_server(project)
    entry_point = "from lsp_server.__main__ import main; main()"
    imports = list_imports(COMMAND[0], "-c", entry_point, "mark") - list_imports(COMMAND[0], "-c", "")
    assert {name for name in imports if not name.startswith("lsp_server")} <= {
        "gc",
        "_socket",
        "zlib",
        "_typing",
    }
    assert len(imports) <= 10


def test_status_shows_the_symbol_table_that_the_server_is_building(root, daemon):
    def get_symbol_state(*flags):
        return json.loads(daemon.run_lines(root, "status", "--json", *flags)[1][0])["roots"][0]["symbols"]

    daemon.run_lines(write_files(root, {"a.py": "def mark(): pass"}), "update")
    assert get_symbol_state() == "off"
    with hold_lock(f"{get_database_path(root)}.symbols.lock", CancellationToken()):
        daemon.start_server(root)
        assert (get_symbol_state(), get_symbol_state("--no-symbols")) == ("building", "off")
    wait_until(lambda: get_symbol_state() == "ready")
