"""Project roots, and the start, crash and restart of their servers."""

import sys
from pathlib import Path

import pytest

from tests.trees import write_files

OTHER_SERVER_CONFIG = """
vim.lsp.config('other', { cmd = { 'codesearch', 'serve' }, filetypes = { 'python' },
  root_markers = { '.git' }, init_options = { index = false },
  capabilities = { general = { positionEncodings = { 'utf-16' } } } })
vim.lsp.enable({ 'other', 'codesearch' })
"""


def kill_server(editor):
    (server,) = editor.list_servers()
    server.kill()
    return server


def test_one_server_per_project(project, start_editor):
    other = project.parent / "other"
    write_files(other, {".git/HEAD": "", "o.txt": "héllo\n"})
    write_files(project, {"nested/.git": "", "nested/n.txt": ""})
    write_files(project.parent, {"loose.txt": ""})
    editor = start_editor("src/main.py")
    for file, root in [("nested/n.txt", project), ("../loose.txt", project), ("../other/o.txt", other)]:
        editor.run_command(f"edit {file}")
        assert editor.wait_until(editor.list_attached_roots) == [root]
    assert len(editor.list_servers()) == 2
    assert [entry[0] for entry in editor.search_to_quickfix("héllo")] == ["o.txt"]
    assert editor.nvim.current.buffer.options["buftype"] == "quickfix"
    assert editor.search_in_picker("héllo") == ["o.txt:1 héllo"]


def test_a_dollar_in_the_projects_name_is_not_expanded(project, start_editor):
    root = project.rename(project.with_name("my $PATH"))
    editor = start_editor("main.py", cwd=root / "src")
    assert editor.wait_until(editor.list_attached_roots) == [root]
    assert len(editor.search_to_quickfix("remember")) == 1


def test_works_beside_another_server_and_with_lsp_enable(start_editor):
    editor = start_editor("src/greet.py", config=OTHER_SERVER_CONFIG)
    editor.wait_until(lambda: editor.run_lua("return #vim.lsp.get_clients({ bufnr = 0 })") == 2)
    editor.search_in_picker("héllo")
    editor.press_keys("<CR>")
    assert editor.get_cursor() == ("greet.py", 2, 'héllo", name)')
    assert len(editor.list_servers()) == 2


def test_a_repository_starts_its_server_with_no_file_open(editor):
    assert len(editor.wait_until(editor.list_servers)) == 1
    (row,) = editor.search_in_picker("sym:greet_user")
    assert row.startswith("src/greet.py:1 def greet_user(name):")


def test_workspace_symbols_jump_to_the_name(project, start_editor):
    write_files(project, {"empty": ""})
    editor = start_editor("empty")
    editor.wait_for_index()
    editor.run_command("lua vim.lsp.buf.workspace_symbol('greet_user')")
    editor.wait_until(editor.get_quickfix_entries)
    editor.run_command("cfirst")
    assert editor.get_cursor() == ("greet.py", 1, "greet_user(name):")


def test_a_repository_keeps_its_index(project, editor):
    assert Path(editor.wait_for_index()["indexPath"]) == project / ".janito" / "codesearch.db"


@pytest.mark.skipif(sys.platform == "win32", reason="the cache directory cannot be moved by a variable")
def test_a_plain_directory_is_indexed_without_writing_to_it(project, start_editor):
    (project / ".git").rmdir()
    editor = start_editor("src/main.py")
    assert editor.wait_until(editor.list_attached_roots) == [project]
    assert editor.wait_for_index()["index"] == "ready"
    assert not (project / ".janito").exists()


def test_the_home_directory_is_only_scanned(project, start_editor):
    editor = start_editor("a_notes", env={"HOME": str(project), "USERPROFILE": str(project)})
    assert len(editor.search_to_quickfix("héllo")) == 1
    assert editor.wait_for_index()["index"] == "off"
    assert not (project / ".janito").exists()


def test_settings_apply_from_the_start(project, start_editor):
    settings = "{ codesearch = { index = false, exclude = { 'src' } } }"
    editor = start_editor(config=f"vim.lsp.config('codesearch', {{ settings = {settings} }})")
    assert [entry[0] for entry in editor.search_to_quickfix("greet_user")] == ["a_notes"]
    assert not (project / ".janito").exists()


def test_without_autostart_the_first_search_starts_the_server(start_editor):
    editor = start_editor("a_notes", config="vim.g.codesearch_autostart = false")
    editor.press_keys("ounsaved<Esc>")
    assert editor.get_cursor()[1] == 2
    assert editor.list_servers() == []
    assert editor.search_to_quickfix("unsaved") == [("a_notes", 2, 1, "unsaved")]


def test_a_crashed_server_restarts_with_the_unsaved_text(start_editor):
    editor = start_editor("a_notes")
    editor.wait_until(editor.list_attached_roots)
    editor.press_keys("ounsaved<Esc>")
    killed_server = kill_server(editor)
    editor.wait_until(
        lambda: editor.list_servers() not in ([], [killed_server]) and editor.list_attached_roots()
    )
    editor.press_keys("oand unsaved<Esc>")
    assert [entry[:2] for entry in editor.search_to_quickfix("unsaved")] == [("a_notes", 2), ("a_notes", 3)]


def test_a_search_whose_server_exits_ends_in_an_error(editor):
    editor.wait_for_index()
    editor.list_servers()[0].suspend()
    editor.run_command("CodeSearch héllo")
    editor.wait_until(lambda: editor.run_lua("return next(vim.lsp.get_clients()[1].requests)"))
    kill_server(editor)
    editor.wait_for_message("the server exited before it responded")


def test_a_slow_search_is_flagged_and_is_cancelled_by_the_next_key(editor):
    editor.wait_for_index()
    (server,) = editor.list_servers()
    server.suspend()
    editor.press_keys(":CodeSearch<CR>greet")
    editor.wait_until(lambda: "searching…" in editor.get_screen())
    editor.type_text(" world")
    states = (
        "return vim.tbl_map(function(r) return r.type end, vim.tbl_values(vim.lsp.get_clients()[1].requests))"
    )
    editor.wait_until(lambda: "cancel" in editor.run_lua(states))
    server.resume()
    assert len(editor.wait_for_rows("greet world")) == 1


def test_a_crash_loop_suspends_restarts(start_editor):
    editor = start_editor(
        "a_notes", config="vim.lsp.config('codesearch', { cmd = { 'codesearch', 'serve', '--no' } })"
    )
    editor.wait_for_message("crashed 3 times in 60 seconds")
    editor.run_command("edit src/main.py")
    assert editor.get_cursor()[0] == "main.py"
    assert editor.list_servers() == []


def test_a_missing_program_is_named(start_editor):
    editor = start_editor("a_notes", config="vim.lsp.config('codesearch', { cmd = { 'no-such-program' } })")
    editor.run_command("edit src/main.py")
    editor.search_in_picker("héllo")
    expected_error = 'cannot run "no-such-program": see :help codesearch-install'
    assert expected_error in editor.get_screen()
    assert editor.get_messages() == [f"codesearch: {expected_error}"]
