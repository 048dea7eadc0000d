"""`codesearch search`, as a real process."""

import json
import os
import re
import sqlite3
import subprocess
import time

import pytest

from tests.cli.runner import run_bytes, run_lines, run_on_terminal
from tests.client import COMMAND
from tests.trees import run_git, write_files, write_large_tree

FILES = {
    "a.py": "def open_file():\n    Open(é, file)\n",
    "d/b.txt": "1\n2 open\n3\n4 open\n5\n6\n7\n8 a.b\n",
    "out/c": "open\n",
    ".gitignore": "out\n",
}
A1, A2, B2, B4 = (
    "a.py:1: def open_file():",
    "a.py:2:     Open(é, file)",
    "d/b.txt:2: 2 open",
    "d/b.txt:4: 4 open",
)


OUTPUTS = {
    "open": [A1, A2, B2, B4],
    "open d": [B2, B4],
    "-s Open": [A2],
    "-S Open": [A2],
    "-s -i OPEN_": [A1],
    "-w open a.py": [A2],
    "--regex ^[24]": [B2, B4],
    "--regex -F a.b": ["d/b.txt:8: 8 a.b"],
    "-e def -e 4 a.py d": [A1, B4],
    r"--regex -e (x)\1 -e (e).*\1\(": [A1],
    "-k Open -k file": [A2],
    "-k def -k 4 --match or": [A1, B4],
    "--query file": [A2, A1],
    "open -g *.py": [A1, A2],
    "open -g !*.py": [B2, B4],
    "open -l": ["a.py", "d/b.txt"],
    "open -c": ["a.py:2", "d/b.txt:2"],
    "open -m1": [A1, B2],
    "open -u -l": ["a.py", "d/b.txt", "out/c"],
    "--vimgrep file)": ["a.py:2:14:    Open(é, file)"],
    "-C1 -e open -e a.b d": [
        "d/b.txt-1- 1",
        B2,
        "d/b.txt-3- 3",
        B4,
        "d/b.txt-5- 5",
        "--",
        "d/b.txt-7- 7",
        "d/b.txt:8: 8 a.b",
    ],
    "-N a.b": ["d/b.txt: 8 a.b"],
    "-I a.b": ["8: 8 a.b"],
    "-IN a.b": ["8 a.b"],
    "-o a.b": ["d/b.txt:8:a.b"],
    "--column a.b": ["d/b.txt:8:3:8 a.b"],
    "--heading -e def -e a.b": ["a.py", "1: def open_file():", "", "d/b.txt", "8: 8 a.b"],
    "--timeout 0 a.b": ["d/b.txt:8: 8 a.b"],
    "-M 8 -s open a.py": ["a.py:1: … open_fi…"],
    "--containers -s Open": [f"{A2}  [in open_file]"],
    "--root d 4": ["b.txt:4: 4 open"],
    "open --exclude d --no-index": [A1, A2],
}


@pytest.mark.parametrize(("arguments", "expected"), OUTPUTS.items())
def test_search(root, arguments, expected):
    assert run_lines(write_files(root, FILES), "search", *arguments.split()) == (0, expected, [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("search", "PATTERN"),
        ("search x nowhere", "nowhere"),
        ("search x ..", "outside the root"),
        ("search x --bogus", "--bogus"),
        ("search x --encoding klingon", "encoding"),
        ("search x -C 5000", "context"),
        ("search -k x --query y", "only one"),
        ("update --root nowhere", "nowhere"),
        (r"search --timeout 0.5 --regex ^(a*)*(a*)*(a*)*\1\2\3(?=b)", "timed out"),
    ],
)
def test_an_error_is_one_line(root, arguments, cause):
    exit_status, output, (line,) = run_lines(write_files(root, {"a": "a" * 5000}), *arguments.split())
    assert (exit_status, output) == (2, [])
    assert cause in line


def test_an_ascii_locale(root, monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}.items():
        monkeypatch.setenv(name, value)
    write_files(root, {"é.py": "größe = 1"})
    assert run_lines(root, "search", "GRÖ")[1] == ["é.py:1: größe = 1"]
    assert run_lines(root, "symbols", "grö")[1] == ["é.py:1: variable größe"]


def test_no_match(root):
    assert run_lines(write_files(root, FILES), "search", "absent") == (1, [], [])


def test_json_has_columns_in_code_points(root):
    result = json.loads(run_lines(write_files(root, {"a": "😀 mark"}), "search", "--json", "mark")[1][0])
    assert (result["hits"][0]["ranges"], result["backend"]) == ([[2, 6]], "index")


def test_explain(root):
    assert run_lines(write_files(root, FILES), "search", "--explain", "--regex", "open_.*file")[2] == [
        "codesearch: plan: 'open_' AND 'file'",
        "codesearch: candidates: 1 of 3 files, 1 of 3 blocks",
    ]


def test_omissions_are_reported(root):
    _, _, messages = run_lines(
        write_files(root, {"a": "f(x", "b": "f(x" * 9}), "search", "--regex", "f(x", "--max-file-size", "9"
    )
    assert ["plain text" in messages[0], "skipped: 1" in messages[1]] == [True, True]
    assert "`*` in " in run_lines(write_files(root, {".gitignore": "*"}), "search", "x")[2][0]


def test_refresh(root):
    def find_files(*options):
        return run_lines(root, "search", "-l", "mark", *options)[1]

    write_files(root, {"a": "mark", "big": "mark" * 9})
    assert find_files("--no-refresh", "--max-file-size", "9") == ["a"]
    write_files(root, {"b": "mark"})
    assert find_files("--no-refresh") == ["a", "big"]
    assert find_files() == find_files("--no-refresh") == ["a", "b", "big"]
    write_files(root, {"c": "mark"})
    with sqlite3.connect(root / ".janito/codesearch.db") as database:
        database.execute("UPDATE codesearch_meta SET value = value - 90000 WHERE key = 'updated'")
    assert find_files("--no-refresh") == ["a", "b", "big", "c"]


def test_a_closed_pipe_is_quiet(root):
    write_files(root, {"a": "mark\n" * 200_000})
    with subprocess.Popen(
        [*COMMAND, "search", "mark"], cwd=root, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert process.stdout.readline() == b"a:1: mark\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_slow_reader_does_not_use_up_the_deadline(root):
    write_files(root, {f"{number}": "mark\n" * 5_000 for number in range(10)})
    command = [*COMMAND, "search", "--timeout", "3", "mark"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        time.sleep(3.5)
        assert (len(process.stdout.readlines()), process.wait()) == (49_999, 0)


def test_a_terminal_gets_color_and_progress_but_no_control_characters_from_files(root):
    write_files(write_large_tree(root), {"x\x1b[2J": "\x1b]0;title\x07 mark \x9b\tend"})
    shown = run_on_terminal(root, "search", "mark", env={"NO_COLOR": ""})
    assert "\x1b[35mx\\x1b[2J\x1b[0m" in shown
    assert "\\x1b]0;title\\x07 \x1b[31m\x1b[1mmark\x1b[0m \\x9b\tend" in shown
    assert "Indexing" in shown or os.cpu_count() == 1


def test_a_stale_listing_reads_each_file_as_it_is_now(root):
    """Each keeps its size, and the listing that `--no-refresh` trusts still calls it plain ASCII."""
    now = {"cr": "a\rmark\n", "open": "a\nxmark", "nul": "\0\0mark\n", "wide": "MAR\u212a\n"}
    write_files(root, dict.fromkeys(now, "..mark\n"))
    command = [*COMMAND, "search", "--no-refresh", "--root", root, "mark"]
    subprocess.run(command, check=True, capture_output=True)
    write_files(root, now)
    assert {path.stat().st_size for path in root.iterdir() if path.is_file()} == {7}
    lines = subprocess.check_output(command).decode().splitlines()
    assert lines == ["cr:2: mark", "open:2: xmark", "wide:1: MAR\u212a"]


@pytest.mark.parametrize("arguments", ["-i update", "-- update", "search update", "-e update", "upd"])
def test_only_a_first_argument_is_a_subcommand(root, arguments):
    assert run_lines(write_files(root, {"a": "update\n"}), *arguments.split()) == (0, ["a:1: update"], [])


def test_a_missing_path_is_reported_and_the_others_are_searched(root):
    assert run_lines(write_files(root, FILES), "open", "nowhere", "d") == (
        2,
        [B2, B4],
        ["codesearch: nowhere: no such file or directory"],
    )


@pytest.mark.parametrize("mode", ["", "-l", "--json"])
def test_notes_go_to_standard_error(root, mode):
    exit_status, _, (note,) = run_lines(write_files(root, FILES), "--query", "open lang:rsut", *mode.split())
    assert (exit_status, "rsut" in note) == (1, True)


def test_a_pipe_gets_whole_lines_and_a_terminal_a_window(root):
    line = "x" * 3000 + "mark" + "y" * 3000 + "mark"
    write_files(root, {"a": line})
    assert run_lines(root, "mark")[1] == [f"a:1: {line}"]
    assert run_lines(root, "-o", "--column", "mark")[1] == ["a:1:3001:mark", "a:1:6005:mark"]
    assert run_lines(root, "--vimgrep", "mark")[1] == [f"a:1:3001:{line}", f"a:1:6005:{line}"]
    assert run_lines(root, "--count-matches", "mark")[1] == ["a:2"]
    assert run_lines(root, "-M10", "mark")[1] == ["a:1: …xxmarkyyyy…"]
    assert run_on_terminal(root, "mark") == f"a\n1: …{line[2800:3800]}…\n"
    assert run_on_terminal(root, "mark", "-M0", "--no-heading") == f"a:1: {line}\n"


def test_control_characters_are_escaped_in_a_pipe_too(root):
    write_files(root, {"a\nb": "mark \x1b \x85 \u202e \xa0 … \t\n"})
    assert run_bytes(root, "mark")[1].decode() == "a\\nb:1: mark \\x1b \\x85 \\u202e \xa0 … \t\n"
    assert run_bytes(root, "-l0", "mark")[1] == b"a\nb\0"


@pytest.mark.parametrize(
    "arguments", ["mark", "-o mark", "-l mark", "-c mark", "--files", "files", "files caf", "symbols mark"]
)
def test_a_name_that_is_not_utf8_is_piped_as_its_bytes(root, arguments):
    write_files(root, {os.fsdecode(b"caf\xe9.py"): "mark = 1\n"})
    assert run_bytes(root, *arguments.split())[1].startswith(b"caf\xe9.py")
    assert run_on_terminal(root, *arguments.split()).startswith("caf\ufffd.py")


def test_standard_input_is_read_only_if_it_is_named(root):
    write_files(root, {"a": "mark\n"})
    assert run_lines(root, "mark", "-", stdin="x\r\nmark\r\n".encode("utf-16")) == (
        0,
        ["<stdin>:2: mark"],
        [],
    )
    assert not (root / ".janito").exists()
    assert run_lines(root, "mark", stdin=b"mark\n") == (0, ["a:1: mark"], [])
    assert "`-`" in run_on_terminal(root, "mark", stdin=subprocess.PIPE)
    exit_status, _, (error,) = run_lines(root, "mark", "-", "--max-file-size", "4", stdin=b"mark\n")
    assert (exit_status, "--max-file-size" in error) == (2, True)


def test_a_subdirectory_shares_the_index_of_its_repository(root):
    run_git(write_files(root, FILES | {"d/e.py": "def open_door(): pass\n"}), "init")
    directory = root / "d"
    assert run_lines(directory, "-w", "open")[1] == ["b.txt:2: 2 open", "b.txt:4: 4 open"]
    assert run_lines(directory, "-l", "open", "..")[1] == ["../a.py", "b.txt", "e.py"]
    assert run_lines(directory, "-l", "--query", "open path:e.py")[1] == ["e.py"]
    assert run_lines(directory, "symbols", "open")[1] == ["e.py:1: function open_door"]
    assert run_lines(directory, "files", "py")[1] == ["e.py"]
    assert json.loads(run_lines(directory, "--json", "-k", "a")[1][0])["matches"] == ["b.txt:8: 8 a.b"]
    assert list(root.rglob(".janito")) == [root / ".janito"]


def test_an_ignored_directory_is_its_own_root(root):
    run_git(write_files(root, FILES), "init")
    assert run_lines(root / "out", "open") == (0, ["c:1: open"], [])


def test_suggestions_are_shown_on_a_terminal_or_on_request(root):
    write_files(root, {"app.py": "json.loads(text)\n", "json/__init__.py": "def loads(text):\n    pass\n"})
    suggestion, hit = "json/__init__.py:1: def loads(text):  [definition]", "app.py:1: json.loads(text)"
    assert run_lines(root, "--query", "json.loads")[1] == [hit]
    assert run_lines(root, "--query", "json.loads", "--max-suggestions", "1")[1] == [suggestion, hit]
    assert run_on_terminal(root, "--query", "json.loads") == f"{suggestion}\n\napp.py\n1: json.loads(text)\n"


def test_explain_shows_the_ranking_factors(root):
    output = run_lines(write_files(root, FILES), "--explain", "--query", "open_file")[1]
    assert re.fullmatch(rf"{re.escape(A1)}  \[\w+=-?\d+( \w+=-?\d+)+\]", output[0])


def test_a_named_link_does_not_widen_another_directory(root):
    write_files(root, {"d/a": "mark\n", "../outside": "mark\n"})
    (root / "link").symlink_to("../outside")
    exit_status, output, errors = run_lines(root, "-l", "mark", "link", "d")
    assert (exit_status, output, "--follow" in errors[0]) == (2, ["d/a"], True)
    assert run_lines(root, "-lL", "mark", "link", "d") == (0, ["d/a", "link"], [])
