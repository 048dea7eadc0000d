import sys

import pytest

from tests.trees import write_files


def test_lists_every_hit_in_path_order_with_no_file_open(editor):
    assert editor.search_to_quickfix("greet_user") == [
        ("a_notes", 1, 18, "remember to call greet_user"),
        ("greet.py", 1, 5, "def greet_user(name):"),
        ("main.py", 1, 19, "from greet import greet_user"),
        ("main.py", 3, 1, 'greet_user("world")'),
    ]
    assert ":CodeSearch greet_user (4 hits)" in editor.get_screen()


def test_jumps_to_the_column_after_an_emoji(editor):
    editor.search_to_quickfix("héllo")
    editor.run_command("cfirst")
    assert editor.get_cursor() == ("greet.py", 2, 'héllo", name)')


def test_jumps_into_a_line_that_the_server_truncated(project, start_editor):
    write_files(project, {"long.txt": "😀" * 3000 + " needle end\n"})
    editor = start_editor()
    editor.search_to_quickfix("needle")
    editor.run_command("cfirst")
    assert editor.get_cursor() == ("long.txt", 1, "needle end")


def test_columns_follow_the_encoding_setting(project, start_editor):
    write_files(project, {"old.txt": "café crème needle\n".encode("latin-1")})
    editor = start_editor(
        config="vim.lsp.config('codesearch', { settings = { codesearch = { encoding = 'latin1' } } })"
    )
    editor.search_to_quickfix("needle")
    editor.run_command("cfirst")
    assert editor.get_cursor() == ("old.txt", 1, "needle")


def test_has_no_caps(project, start_editor):
    write_files(project, {f"many/{n:02}.txt": "needle\n" * 500 for n in range(40)})
    entries = start_editor().search_to_quickfix("needle")
    assert [entry[:2] for entry in entries] == [
        (f"{n:02}.txt", line + 1) for n in range(40) for line in range(500)
    ]


def test_a_search_without_hits_keeps_the_last_list(editor):
    before = editor.search_to_quickfix("héllo")
    assert editor.search_to_quickfix("nowhere") == before
    assert editor.get_messages() == ["codesearch: no hits"]


def test_a_newer_search_cancels_a_pending_one(editor):
    editor.run_lua("vim.cmd('CodeSearch greet_user') vim.cmd('CodeSearch héllo')")
    editor.wait_for_message("1 hit")
    assert [entry[:2] for entry in editor.get_quickfix_entries()] == [("greet.py", 2)]
    assert editor.nvim.funcs.getqflist({"nr": "$"})["nr"] == 1


def test_reports_skipped_files(project, start_editor):
    write_files(project, {"big.txt": "héllo\n" * 1000})
    editor = start_editor(
        config="vim.lsp.config('codesearch', { settings = { codesearch = { maxFileSize = 999 } } })"
    )
    editor.search_to_quickfix("héllo")
    assert editor.get_messages() == ["codesearch: 1 hit, 1 file skipped"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such file name")
def test_queries_and_file_names_stay_text(project, start_editor):
    name, line = "%{1+1} #1 $HOME [a] | x.txt", "a|b %{1+1} <CR> `x`"
    write_files(project, {name: line + "\n"})
    editor = start_editor()
    assert editor.search_to_quickfix(line) == [(name, 1, 1, line)]
    assert f":CodeSearch {line} (1 hit)" in editor.get_screen()
    editor.search_in_picker(line)
    editor.wait_until(lambda: f"─ {name} ─" in editor.get_screen().replace("├", "─"))
    editor.press_keys("<CR>")
    assert editor.get_cursor() == (name, 1, line)
