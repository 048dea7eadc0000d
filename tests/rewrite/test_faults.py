"""After any fault during `replace --write`, every file is wholly old or wholly new."""

import os
import signal

import pytest

from tests.cli.runner import run_lines
from tests.trees import create_hook_environment, write_files

OLD, NEW = "old\n" * 1000, "new\n" * 1000
FILES = dict.fromkeys(["a", "b", "c"], OLD)
COMMAND = ["replace", "old", "new", "--write", "--no-index"]

# Runs `action` once, at an audit event for the file `b`.
HOOK = """
import os, signal, sys
pending = [True]
def run_action(event, arguments):
    if pending and {condition}:
        pending.clear()
        {action}
sys.addaudithook(run_action)
"""
BEFORE_RENAME = "event == 'os.rename' and arguments[1].endswith('/b')"
AFTER_FIRST_RENAME = "event == 'os.rename' and arguments[1].endswith('/a')"
AFTER_SEARCH = "event == 'exec' and arguments[0].co_filename.endswith('rewrite/atomic.py')"
WHILE_WRITING = "event == 'os.chmod'"


def run_with_hook(root, condition, action):
    hook = HOOK.format(condition=condition, action=action)
    return run_lines(write_files(root, FILES), *COMMAND, env=create_hook_environment(root, hook))


def read_directory(root):
    return {path.name: path.read_text() for path in root.iterdir()}


def test_a_kill_leaves_whole_files(root):
    assert run_with_hook(root, BEFORE_RENAME, "os.kill(os.getpid(), signal.SIGKILL)")[0] == -signal.SIGKILL
    contents = read_directory(root)
    assert [contents.pop(name) for name in FILES] == [NEW, OLD, OLD]
    assert [name.startswith(".codesearch-") for name in contents] == [True]


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_stops_between_files_and_says_which(root, name):
    action = f"os.kill(os.getpid(), signal.{name})"
    assert run_with_hook(root, BEFORE_RENAME, action) == (
        2,
        ["a: 1,000 replacements", "b: 1,000 replacements"],
        ["codesearch: c is unchanged: the command was interrupted", "codesearch: 2 of 3 files written"],
    )
    assert read_directory(root) == {"a": NEW, "b": NEW, "c": OLD}


def test_a_write_that_runs_out_of_space(root):
    """The limit on file size makes the kernel cut a write short and then fail it, as a full disk does."""
    hook = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))"
    env = create_hook_environment(root, hook) | {"PYTHONDONTWRITEBYTECODE": "1"}
    assert run_lines(write_files(root, FILES | {"b": OLD * 2}), *COMMAND, env=env) == (
        2,
        ["a: 1,000 replacements", "c: 1,000 replacements"],
        ["codesearch: b is unchanged: File too large", "codesearch: 2 of 3 files written"],
    )
    assert read_directory(root) == {"a": NEW, "b": OLD * 2, "c": NEW}


def test_a_failed_rename(root):
    exit_status, _, errors = run_with_hook(root, BEFORE_RENAME, "raise OSError(28, os.strerror(28))")
    assert (exit_status, errors[0]) == (2, "codesearch: b is unchanged: No space left on device")
    assert read_directory(root) == {"a": NEW, "b": OLD, "c": NEW}


@pytest.mark.parametrize(
    ("condition", "expected"),
    [(AFTER_SEARCH, OLD), (WHILE_WRITING, NEW), (AFTER_FIRST_RENAME, NEW)],
    ids=["after the search", "while writing", "after the first file"],
)
def test_a_file_that_changed_meanwhile_is_not_overwritten(root, condition, expected):
    exit_status, _, errors = run_with_hook(root, condition, "open('b', 'r+', buffering=1).write('own\\n')")
    assert (exit_status, errors[0]) == (2, "codesearch: b is unchanged: it changed after it was searched")
    assert read_directory(root) == {"a": expected, "b": "own\n" + OLD[4:], "c": expected}


def test_a_file_that_was_deleted_meanwhile_stays_deleted(root):
    assert run_with_hook(root, AFTER_FIRST_RENAME, "os.unlink('b')")[0] == 2
    assert read_directory(root) == {"a": NEW, "c": NEW}


@pytest.mark.parametrize(
    ("prepare", "reason"),
    [
        (lambda path: path.chmod(0o444), "it is read-only"),
        (lambda path: path.parent.chmod(0o555), "its directory is read-only"),
        (lambda path: os.link(path, path.parents[2] / "link"), "2 hard links"),
    ],
)
def test_one_file_that_cannot_be_replaced_prevents_every_write(root, prepare, reason):
    prepare(write_files(root, {"a": OLD, "d/b": OLD}) / "d/b")
    exit_status, output, errors = run_lines(root, *COMMAND)
    (root / "d").chmod(0o755)
    assert (exit_status, output, errors[1:]) == (2, [], ["codesearch: 0 of 2 files written"])
    assert errors[0].startswith("codesearch: d/b is unchanged: ")
    assert reason in errors[0]
    assert ((root / "a").read_text(), read_directory(root / "d")) == (OLD, {"b": OLD})


def test_a_file_of_another_user_prevents_every_write(root):
    env = create_hook_environment(root, "import os\nos.geteuid = lambda: 12345")
    exit_status, _, errors = run_lines(write_files(root, FILES), *COMMAND, env=env)
    assert (exit_status, read_directory(root)) == (2, FILES)
    assert "would change its owner" in errors[0]


def test_files_beyond_the_memory_budget_are_written_too(root):
    hook = "from lsp_server.service import rewrite\nrewrite.MAX_RETAINED_BYTES = 5000"
    assert run_lines(write_files(root, FILES), *COMMAND, env=create_hook_environment(root, hook))[0] == 0
    assert read_directory(root) == dict.fromkeys(FILES, NEW)
