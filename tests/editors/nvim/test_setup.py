"""Installing, the help page, the health check and the API."""

import re
import shutil
import subprocess

import pytest

from tests.editors.nvim.driver import PLUGIN, REPOSITORY
from tests.trees import write_files


def run_health_check(editor):
    editor.nvim.command("checkhealth codesearch")
    return editor.wait_until(
        lambda: "Installation" in (text := "\n".join(editor.nvim.current.buffer)) and text
    )


@pytest.mark.parametrize("snippet_prefix", ["vim.opt.runtimepath", "vim.pack.add"])
def test_the_documented_install_works_from_a_clone(start_editor, tmp_path, snippet_prefix):
    if snippet_prefix == "vim.pack.add" and not start_editor(load_plugin=False).run_lua(
        "return vim.pack ~= nil"
    ):
        pytest.skip("vim.pack came with Neovim 0.12")
    home = tmp_path / "home"
    clone = home / "src" / "codesearch-lsp"
    shutil.copytree(PLUGIN, clone / PLUGIN.name)
    git = ["git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "--message", "Add the plug-in"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    manual = (REPOSITORY / "docs" / "editors" / "neovim.md").read_text(encoding="utf-8")
    snippet = re.search(rf"```lua\n({re.escape(snippet_prefix)}.*?)```", manual, re.DOTALL)[1]
    confirm_stub = "vim.fn.confirm = function() return 1 end\n"
    env = {"HOME": str(home), "USERPROFILE": str(home)}
    editor = start_editor(config=confirm_stub + snippet, env=env, load_plugin=False)
    assert len(editor.search_to_quickfix("héllo")) == 1


def test_health_reports_the_program_the_index_and_skipped_files(project, start_editor):
    write_files(project, {"big.txt": "x" * 2000})
    editor = start_editor(
        config="vim.lsp.config('codesearch', { settings = { codesearch = { maxFileSize = 999 } } })"
    )
    editor.wait_for_index()
    report = run_health_check(editor)
    assert "OK codesearch " in report
    assert "index ready, symbols ready" in report
    assert "big.txt: " in report
    assert "ERROR" not in report


def test_health_reports_a_missing_program(start_editor):
    editor = start_editor(config="vim.lsp.config('codesearch', { cmd = { 'no-such-program' } })")
    assert 'ERROR cannot run "no-such-program"' in run_health_check(editor)


def test_the_help_tags_are_current(editor, tmp_path):
    doc = tmp_path / "doc"
    doc.mkdir()
    shutil.copy(PLUGIN / "doc" / "codesearch.txt", doc)
    editor.run_lua("vim.cmd.helptags(vim.fn.fnameescape(...))", str(doc))
    assert (doc / "tags").read_text() == (PLUGIN / "doc" / "tags").read_text()
    editor.run_command("help :CodeSearch")
    assert editor.get_cursor()[0] == "codesearch.txt"


def test_loading_after_start_up_attaches_the_open_files(project, start_editor):
    editor = start_editor("a_notes", load_plugin=False)
    editor.run_lua("vim.opt.runtimepath:append(...) vim.cmd.runtime('plugin/codesearch.lua')", str(PLUGIN))
    assert editor.wait_until(editor.list_attached_roots) == [project]


def test_the_api_takes_the_servers_parameters(project, editor):
    result = editor.call_api("search", {"pattern": "h.llo", "regex": True, "context": 1})
    assert result["truncated"] is False
    assert result["items"] == [
        {
            "filename": str(project / "src" / "greet.py"),
            "file": "src/greet.py",
            "lnum": 2,
            "col": 17,
            "end_col": 23,
            "text": '    print("😀 héllo", name)',
            "matches": [[16, 22]],
            "before": ["def greet_user(name):"],
            "after": ["    return name"],
        }
    ]


def test_the_api_propagates_the_servers_error(editor):
    with pytest.raises(RuntimeError, match="maxHits"):
        editor.call_api("search", {"query": "greet", "maxHits": "many"})


def test_a_cancelled_search_never_calls_back(editor):
    editor.wait_for_index()
    editor.run_lua("require('codesearch').search('greet', function() _G.called = true end)()")
    editor.wait_until(lambda: editor.run_lua("return next(vim.lsp.get_clients()[1].requests) == nil"))
    assert editor.run_lua("return called") is None
