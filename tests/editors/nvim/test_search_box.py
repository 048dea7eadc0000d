"""Suggestions, containers, notes, references and the file picker."""

import re

import pytest

from tests.trees import write_files

POOL_SOURCE = """\
class Pool:
    def close(self):
        self.release_all()  # release_all is idempotent

    def release_all(self):
        pass
"""


@pytest.fixture
def editor(project, start_editor):
    write_files(project, {"src/pool.py": POOL_SOURCE, "docs/usage.txt": "Call Pool.close last.\n"})
    editor = start_editor()
    editor.wait_for_index()
    return editor


def test_a_suggestion_precedes_the_hits_and_opens_its_definition(editor):
    rows = editor.search_in_picker("Pool.close")
    assert rows[0].startswith("→ src/pool.py:2 def close(self):")
    assert rows[1:] == ["docs/usage.txt:1 Call Pool.close last."]
    assert "1 suggestion, 1 hit" in editor.get_screen()
    editor.press_keys("<CR>")
    assert editor.get_cursor() == ("pool.py", 2, "close(self):")


def test_a_file_suggestion_opens_at_its_line(editor):
    assert editor.search_in_picker("pool.py:5") == ["→ src/pool.py:5"]
    editor.wait_until(lambda: editor.get_panes()["preview"]["lines"] == POOL_SOURCE.splitlines())
    editor.press_keys("<CR>")
    assert editor.get_cursor()[:2] == ("pool.py", 5)


def test_a_row_ends_with_its_container(editor):
    (row,) = editor.search_in_picker("idempotent")
    assert row == "src/pool.py:3 self.release_all() # release_all is idempotent Pool.close"


def test_a_long_line_is_truncated_around_its_match_to_keep_the_container_visible(project, editor):
    write_files(project, {"long.py": f"def build_table():\n    return '{'漢' * 80} needle {'漢' * 80}'\n"})
    (row,) = editor.search_in_picker("needle")
    assert re.fullmatch("long.py:2 …漢+ needle 漢+… build_table", row)
    assert "build_table │" in editor.get_screen()


def test_references_of_the_cursor_word_omit_its_definition_and_comments(editor):
    editor.press_keys(":edit src/pool.py<CR>5Gww<Plug>(codesearch-references)")
    assert [row.split()[0] for row in editor.wait_for_rows("ref:release_all")] == ["src/pool.py:3"]
    assert editor.get_panes()["list"]["matches"] == ["release_all"]


def test_notes_show_below_the_query_until_they_no_longer_apply(editor):
    query = "Pool path:missing"
    (note,) = editor.call_api("search", query)["notes"]
    editor.search_in_picker(query)
    assert note in editor.get_screen()
    editor.press_keys("<C-u>Pool")
    editor.wait_for_rows("Pool")
    assert note not in editor.get_screen()


def test_a_quickfix_search_reports_its_notes(editor):
    query = "Pool path:missing"
    (note,) = editor.call_api("search", query)["notes"]
    editor.search_to_quickfix(query)
    assert editor.get_messages() == [f"codesearch: no hits\n{note}"]


def test_the_file_picker_lists_files_in_the_servers_order(editor):
    rows = editor.find_in_picker("py")
    assert rows == [item["file"] for item in editor.call_api("find_files", "py")["items"]]
    assert sorted(rows) == ["src/greet.py", "src/main.py", "src/pool.py"]
    assert "3 files" in editor.get_screen()


def test_the_file_picker_highlights_previews_and_opens(editor):
    assert editor.find_in_picker("pool") == ["src/pool.py"]
    assert editor.get_panes()["list"]["matches"] == ["pool"]
    editor.wait_until(lambda: editor.get_panes()["preview"]["lines"] == POOL_SOURCE.splitlines())
    editor.press_keys("<CR>")
    assert editor.get_cursor() == ("pool.py", 1, "class Pool:")


def test_the_file_picker_lists_every_file_for_an_empty_query(editor):
    assert len(editor.find_in_picker("")) == 5


def test_a_file_query_may_carry_a_position(editor):
    editor.run_command("CodeSearchFiles pool.py:2:9")
    editor.press_keys("<CR>")
    editor.wait_until(lambda: editor.get_cursor() == ("pool.py", 2, "close(self):"))


def test_the_file_picker_sends_its_files_to_quickfix_and_resumes(editor):
    rows = editor.find_in_picker("py")
    editor.press_keys("<C-q>")
    assert [f"src/{entry[0]}" for entry in editor.wait_until(editor.get_quickfix_entries)] == rows
    editor.run_lua("_G.last_query = vim.NIL")
    editor.run_command("CodeSearch!")
    assert editor.wait_for_rows("py") == rows
