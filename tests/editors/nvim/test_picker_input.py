"""The picker's marks, history and sources of query text."""

from tests.trees import write_files


def test_marked_hits_go_to_quickfix_in_list_order(editor):
    editor.wait_for_index()
    rows = editor.search_in_picker("greet_user")
    editor.press_keys("<Down><Down><Tab><Up><Up><Up><Tab><Tab><Up><S-Tab>")
    assert [row.startswith("●") for row in editor.wait_for_rows("greet_user")] == [True, False, True, False]
    assert "2 marked · 4 hits" in editor.get_screen()
    editor.press_keys("<C-q>")
    entries = editor.wait_until(editor.get_quickfix_entries)
    locations = [f"{name}:{line}" for name, line, *_ in entries]
    assert locations == [rows[index].split()[0].removeprefix("src/") for index in (0, 2)]
    assert editor.nvim.current.buffer.options["buftype"] == "quickfix"


def test_a_new_query_clears_the_marks(editor):
    editor.search_in_picker("greet_user")
    editor.press_keys("<Tab>")
    editor.type_text(" world")
    assert editor.wait_for_rows("greet_user world") == ['src/main.py:3 greet_user("world")']


def test_the_list_scrolls_to_the_selection_and_wraps(project, start_editor):
    write_files(project, {"many.txt": "needle\n" * 20})
    editor = start_editor()
    editor.search_in_picker("needle")
    editor.press_keys("<Up>")
    assert editor.wait_for_rows("needle")[-1] == "many.txt:20 needle"
    editor.press_keys("<Up><CR>")
    assert editor.get_cursor() == ("many.txt", 19, "needle")


def test_ctrl_r_ctrl_w_inserts_the_word_under_the_cursor_of_the_origin_window(start_editor):
    editor = start_editor("src/main.py")
    editor.press_keys("jj")
    editor.search_in_picker("def ")
    editor.press_keys("<C-r><C-w>(")
    (row,) = editor.wait_for_rows("def greet_user(")
    assert row.startswith("src/greet.py:1 def greet_user(name):")


def test_history_recalls_distinct_queries_and_returns_to_the_typed_one(editor):
    for query in ("world", "remember", "world"):
        editor.search_in_picker(query)
        editor.press_keys("<Esc>")
    editor.search_to_quickfix("import")
    editor.search_in_picker("draft")
    for key, expected_query in [
        ("<S-Up>", "import"),
        ("<S-Up>", "world"),
        ("<S-Up><S-Up>", "remember"),
        ("<S-Down>", "world"),
        ("<S-Down><S-Down><S-Down>", "draft"),
    ]:
        editor.press_keys(key)
        editor.wait_for_rows(expected_query)
        assert editor.get_panes()["prompt"]["lines"] == [expected_query]


def test_history_persists_through_shada(start_editor, tmp_path):
    first, second = start_editor(), start_editor()
    first.search_in_picker("world")
    first.press_keys("<Esc>")
    first.run_lua("vim.o.shadafile = ... vim.cmd.wshada()", str(tmp_path / "shada"))
    second.run_lua("vim.o.shadafile = ... vim.cmd.rshada()", str(tmp_path / "shada"))
    second.search_in_picker("")
    second.press_keys("<S-Up>")
    assert len(second.wait_for_rows("world")) == 1


def test_a_multi_line_selection_finds_those_lines_whatever_the_line_ending(project, start_editor):
    write_files(
        project,
        {
            "a.txt": 'x lock("a");\n\twork(); y\n',
            "b.txt": 'lock("a");\r\n\twork();\r\n',
            "c.txt": 'lock("a");\nrest();\n\twork();\n',
        },
    )
    editor = start_editor("a.txt")
    editor.press_keys("wvjf;<Plug>(codesearch)")
    rows = editor.wait_for_rows('"lock(\\"a\\");\n\twork();"')
    assert [row.split()[0] for row in rows] == ["a.txt:1", "a.txt:2", "b.txt:1", "b.txt:2"]


def test_lines_pasted_between_quotes_keep_the_cursor_after_them(project, start_editor):
    write_files(project, {"a.txt": "lock();\nwork();\n"})
    editor = start_editor()
    editor.search_in_picker('""')
    editor.press_keys("<Left>")
    editor.nvim.api.paste("lock();\nwork", False, -1)
    editor.wait_for_rows('"lock();\nwork"')
    editor.type_text("()")
    assert editor.wait_for_rows('"lock();\nwork()"') == ["a.txt:1 lock();", "a.txt:2 work();"]
