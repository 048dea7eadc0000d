"""Synchronization of buffers with the server."""

import pytest

from tests.editors.nvim.driver import PLUGIN
from tests.trees import write_files


def find_matching_files(editor, query):
    return [item["file"] for item in editor.call_api("search", query)["items"]]


def test_an_unsaved_edit_shows_at_once_in_a_file_with_no_filetype(project, start_editor):
    editor = start_editor("a_notes")
    assert editor.wait_until(editor.list_attached_roots) == [project]
    assert editor.nvim.current.buffer.options["filetype"] == ""
    editor.press_keys("cc😀 unsaved<Esc>")
    assert editor.search_to_quickfix("unsaved") == [("a_notes", 1, 6, "😀 unsaved")]
    assert find_matching_files(editor, "remember") == []


def test_the_edit_of_a_hidden_buffer_shows_in_list_and_preview(start_editor):
    editor = start_editor("a_notes")
    editor.wait_until(editor.list_attached_roots)
    editor.press_keys("ounsaved<CR>too<Esc>:edit src/main.py<CR>")
    assert editor.search_in_picker("unsaved") == ["a_notes:2 unsaved"]
    editor.wait_until(lambda: editor.get_panes()["preview"]["lines"][-1] == "too")


def test_only_saved_edits_are_found_after_the_buffer_is_wiped(start_editor):
    editor = start_editor("a_notes")
    editor.wait_for_index()
    editor.press_keys("osaved_line<Esc>:write<CR>odiscarded_line<Esc>:bwipeout!<CR>")
    assert find_matching_files(editor, "saved_line") == ["a_notes"]
    assert find_matching_files(editor, "discarded_line") == []


def test_a_renamed_buffer_closes_its_old_document(start_editor):
    editor = start_editor("a_notes")
    editor.wait_until(editor.list_attached_roots)
    editor.press_keys("ccrewritten<Esc>:saveas b_notes<CR>")
    assert find_matching_files(editor, "rewritten") == ["b_notes"]
    assert find_matching_files(editor, "remember") == ["a_notes"]


def test_the_empty_first_buffer_can_become_a_file(editor):
    editor.wait_for_index()
    editor.press_keys("ifirst_draft<Esc>:write draft<CR>osecond_draft<Esc>")
    assert find_matching_files(editor, "_draft") == ["draft", "draft"]


def test_a_reloaded_file_stays_synchronized(start_editor):
    editor = start_editor("a_notes")
    editor.wait_until(editor.list_attached_roots)
    editor.press_keys(":edit<CR>")
    editor.wait_until(editor.list_attached_roots)
    editor.press_keys("ounsaved<Esc>")
    assert find_matching_files(editor, "unsaved") == ["a_notes"]


def test_update_indexes_an_external_change(project, editor):
    editor.wait_for_index()
    write_files(project, {"new.txt": "from_outside\n"})
    editor.run_command("CodeSearchUpdate")
    editor.wait_for_message("4 files: ")
    assert find_matching_files(editor, "from_outside") == ["new.txt"]


def test_update_with_a_bang_adds_every_file_again(editor):
    editor.wait_for_index()
    editor.run_command("CodeSearchUpdate!")
    assert "3 files: 3 added" in editor.wait_for_message(" added")


def test_an_edit_after_a_lone_cr_keeps_the_servers_copy_intact(project, start_editor):
    write_files(project, {"cr.txt": "first\rsecond\nthird\nfourth\n"})
    editor = start_editor("cr.txt")
    editor.wait_until(editor.list_attached_roots)
    editor.press_keys("jA edited<Esc>")
    items = editor.call_api("search", {"query": "re:. path:cr.txt", "order": "path"})["items"]
    assert [item["text"] for item in items] == ["first", "second", "third edited", "fourth"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [("second", (1, "second")), ("edited", (2, "edited\r")), ("fourth", (3, "fourth"))],
)
def test_a_jump_after_a_lone_cr_reaches_the_match(project, start_editor, query, expected):
    write_files(project, {"cr.txt": "first\rthe second\nthird edited\r\nfourth\n"})
    editor = start_editor()
    editor.search_in_picker(query)
    editor.press_keys("<CR>")
    assert editor.get_cursor() == ("cr.txt", *expected)
    editor.wait_until(editor.list_attached_roots)
    editor.press_keys("gg0")
    editor.search_to_quickfix(query)
    editor.run_command("cfirst")
    assert editor.get_cursor() == ("cr.txt", *expected)


@pytest.mark.parametrize("config", ["", "vim.o.autoread = false"])
def test_a_hidden_unmodified_buffer_does_not_shadow_its_changed_file(project, start_editor, config):
    editor = start_editor("a_notes", config=config)
    editor.wait_for_index()
    editor.run_command("edit src/main.py")
    assert find_matching_files(editor, "remember") == ["a_notes"]
    write_files(project, {"a_notes": "first line\nfrom_outside\n"})
    assert editor.search_in_picker("from_outside") == ["a_notes:2 from_outside"]
    editor.wait_until(lambda: editor.get_panes()["preview"]["lines"] == ["first line", "from_outside"])
    assert find_matching_files(editor, "remember") == []


def test_a_buffer_loaded_before_the_plugin_does_not_shadow_its_changed_file(project, start_editor):
    editor = start_editor("a_notes", load_plugin=False)
    editor.nvim.command("edit src/main.py")
    write_files(project, {"a_notes": "from_outside\n"})
    editor.run_lua("vim.opt.runtimepath:append(...) vim.cmd.runtime('plugin/codesearch.lua')", str(PLUGIN))
    assert find_matching_files(editor, "from_outside") == ["a_notes"]


def test_a_hidden_buffer_of_a_deleted_file_is_searched_only_once_modified(project, start_editor):
    editor = start_editor("a_notes")
    editor.wait_for_index()
    editor.nvim.command("edit src/main.py")
    (project / "a_notes").unlink()
    assert find_matching_files(editor, "remember") == []
    editor.nvim.funcs.appendbufline("a_notes", 1, "unsaved")
    assert find_matching_files(editor, "remember") == ["a_notes"]


def test_an_empty_buffer_does_not_shadow_a_file_created_under_its_name(project, start_editor):
    editor = start_editor("new.txt")
    editor.wait_for_index()
    editor.nvim.command("edit src/main.py")
    write_files(project, {"new.txt": "from_outside\n"})
    assert find_matching_files(editor, "from_outside") == ["new.txt"]


def test_a_modified_buffer_takes_precedence_over_its_changed_file(project, start_editor):
    editor = start_editor("a_notes")
    editor.wait_for_index()
    editor.press_keys("ounsaved<Esc>:edit src/main.py<CR>")
    editor.wait_until(lambda: editor.get_cursor()[0] == "main.py")
    write_files(project, {"a_notes": "from_outside\n"})
    assert find_matching_files(editor, "unsaved") == ["a_notes"]
    assert find_matching_files(editor, "from_outside") == []


def test_a_standard_request_sees_the_changed_file_of_a_hidden_buffer(project, start_editor):
    editor = start_editor("src/greet.py")
    editor.wait_for_index()
    editor.nvim.command("edit src/main.py")
    editor.wait_until(editor.list_attached_roots)
    write_files(project, {"src/greet.py": "\n\ndef from_outside():\n    pass\n"})
    editor.run_command("lua vim.lsp.buf.workspace_symbol('from_outside')")
    assert editor.wait_until(editor.get_quickfix_entries)[0][:3] == ("greet.py", 3, 5)


def test_an_unnamed_buffer_is_searched_until_it_is_wiped(editor):
    editor.press_keys("ifirst<CR>😀 scratch_text<Esc>:edit a_notes<CR>")
    assert editor.search_in_picker("scratch_text") == ["Untitled-1:2 😀 scratch_text"]
    editor.wait_until(lambda: editor.get_panes()["preview"]["lines"] == ["first", "😀 scratch_text"])
    editor.press_keys("<CR>")
    assert editor.get_cursor() == ("", 2, "scratch_text")
    editor.press_keys("Oscratch_text again<Esc>")
    assert editor.search_to_quickfix("scratch_text") == [
        ("", 2, 1, "scratch_text again"),
        ("", 3, 6, "😀 scratch_text"),
    ]
    editor.nvim.command("cclose | bwipeout! 1")
    assert find_matching_files(editor, "scratch_text") == []


def test_an_unnamed_buffer_is_listed_once_after_it_is_saved(editor):
    editor.press_keys("iscratch_text<Esc>")
    assert find_matching_files(editor, "scratch_text") == ["Untitled-1"]
    editor.run_command("write draft")
    assert find_matching_files(editor, "scratch_text") == ["draft"]
