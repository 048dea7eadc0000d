"""docs/command-line.md lists exactly the commands and flags that exist, and its examples work."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from lsp_server.cli.commands import codesearch
from tests.cli.runner import run_lines
from tests.trees import write_files

REPOSITORY = Path(__file__).parents[2]
PAGE = (REPOSITORY / "docs/command-line.md").read_text(encoding="utf-8")


def list_documented_names(heading):
    """The code spans in the first column of the tables under a level 2 heading."""
    section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    cells = re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
    return {name for cell in cells for name in re.findall(r"`([\w-]+)[^`]*`", cell)}


def list_flags(command):
    parameters = codesearch.commands[command].params
    return {flag for each in parameters for flag in each.opts + each.secondary_opts if flag.startswith("-")}


def test_commands():
    assert list_documented_names("Commands") == set(codesearch.commands)


def test_search_flags():
    assert list_documented_names("Search flags") == list_flags("search")


def test_replace_flags():
    assert list_documented_names("Replace") == list_flags("replace") - list_flags("search")


def test_the_examples_are_valid(root):
    write_files(root, {"lsp_server/a.py": "old_name\n", "src/a.py": "old_name\n"})
    examples = re.findall(r"^codesearch (.*)", PAGE, re.MULTILINE)
    statuses = {example: run_lines(root, *shlex.split(example, comments=True))[0] for example in examples}
    assert len(statuses) > 5
    assert {example for example, exit_status in statuses.items() if exit_status not in (0, 1)} == set()


@pytest.mark.skipif(not shutil.which("vim"), reason="needs Vim")
def test_the_vim_settings_fill_the_quickfix_list(root):
    settings = PAGE.split("```vim\n")[1].split("```")[0]
    script = "silent grep update\n"
    script += "call writefile(map(getqflist(), 'bufname(v:val.bufnr) .. v:val.col'), 'out')\nqa!"
    write_files(root, {"a": "é update update\n", "../script.vim": settings + script})
    env = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    run_lines(root, "--clean", "-es", "-S", "../script.vim", command=["vim"], env=env)
    assert (root / "out").read_text().split() == ["a4", "a11"]
