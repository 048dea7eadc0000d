"""The subcommands besides `search` and `replace`, and shell completion."""

import json
import os
import sys

import pytest

from lsp_server import __version__
from tests.cli.runner import run_lines
from tests.cli.test_search import FILES
from tests.trees import write_files


def test_index_maintenance_and_symbols(root):
    write_files(root, FILES)
    assert run_lines(root, "--version")[1] == [f"codesearch {__version__}"]
    assert "index    off" in run_lines(root, "status")[1]
    assert not (root / ".janito").exists()
    assert run_lines(root, "update")[1][0].startswith("3 added, 0 changed, 0 deleted; 3 files")
    assert run_lines(root, "symbols", "of") == (0, ["a.py:1: function open_file"], [])
    assert run_lines(root, "symbols", "absent") == (1, [], [])
    status = json.loads(run_lines(root, "status", "--json")[1][0])["roots"][0]
    assert (status["index"], status["symbols"], status["files"]) == ("ready", "ready", 3)
    assert json.loads(run_lines(root, "recreate", "--json")[1][0])["added"] == 3
    assert json.loads(run_lines(root, "symbols", "--json", "of")[1][0])[0]["line"] == 1


def test_symbols_says_when_it_stops_at_its_limit(root):
    write_files(root, {"a.py": "".join(f"def item_{number}(): pass\n" for number in range(101))})
    _, output, (note,) = run_lines(root, "symbols", "item")
    assert (len(output), "--max-hits" in note) == (100, True)
    assert run_lines(root, "symbols", "item", "-m", "101")[2] == []


def test_files(root):
    write_files(root, dict.fromkeys(["src/walk.rs", "src/wide/talk.rs", "README.md"], "text\n"))
    assert run_lines(root, "files") == (0, ["README.md", "src/walk.rs", "src/wide/talk.rs"], [])
    assert run_lines(root, "files", "walk")[1] == ["src/walk.rs", "src/wide/talk.rs"]
    assert run_lines(root, "files", "wide", "rs")[1] == ["src/wide/talk.rs"]
    assert run_lines(root, "files", "walk.rs:70:5", "--max-hits", "1") == (0, ["src/walk.rs:70:5"], [])
    assert run_lines(root, "files", "-0", "-T", "rust")[1] == ["README.md\0"]
    assert run_lines(root, "files", "absent") == (1, [], [])
    assert json.loads(run_lines(root, "files", "--json", "READ")[1][0])["files"][0]["ranges"] == [[0, 4]]


def test_files_limits_only_a_query(root):
    write_files(root, {f"item{number}": "text\n" for number in range(101)})
    _, output, (note,) = run_lines(root, "files", "item")
    assert (len(output), "--max-hits" in note) == (100, True)
    assert len(run_lines(root, "files")[1]) == 101


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("re", ["recreate", "replace"]),
        ("--ignore-c", ["--ignore-case"]),
        ("mark --vimg", ["--vimgrep"]),
        ("replace --wri", ["--write"]),
        ("mark -t rus", ["rust"]),
        ("mark --color a", ["auto", "always"]),
    ],
)
def test_completion_in_bash(root, words, expected):
    script = f"""
        PATH={os.path.dirname(sys.executable)}:$PATH
        eval "$(_CODESEARCH_COMPLETE=bash_source codesearch)"
        COMP_WORDS=(codesearch {words}); COMP_CWORD={len(words.split())}
        _codesearch_completion codesearch
        printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    assert run_lines(root, "-c", script, command=["bash"])[1] == expected
