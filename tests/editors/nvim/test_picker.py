import pytest

from tests.trees import write_files


def test_an_empty_prompt_shows_the_query_language(editor):
    editor.search_in_picker("")
    screen = editor.get_screen()
    for syntax in ("sym:", "ref:", "changed:yes", "open:yes", "-has:", "in:code", "word:yes"):
        assert syntax in screen


def test_rows_follow_typing_in_the_servers_order(editor):
    editor.wait_for_index()
    rows = editor.search_in_picker("greet_user")
    ranked = editor.call_api("search", {"query": "greet_user", "containers": True})["items"]
    assert rows == [
        f"{item['file']}:{item['lnum']} {item['text']} {item.get('container', '')}".strip() for item in ranked
    ]
    assert rows[0] == "src/greet.py:1 def greet_user(name): greet_user"
    assert "4 hits" in editor.get_screen()
    editor.type_text(" world")
    assert editor.wait_for_rows("greet_user world") == ['src/main.py:3 greet_user("world")']
    assert editor.get_panes()["list"]["matches"] == ["greet_user", "world"]


def test_matches_are_drawn_highlighted_and_the_last_slash_pattern_is_not(start_editor):
    editor = start_editor("src/main.py")
    editor.press_keys(r"/print\|world<CR>")
    editor.search_in_picker("héllo")
    row, text = next(row for row in enumerate(editor.get_screen().splitlines(), 1) if "greet.py:2" in row[1])

    def get_attribute(word):
        return editor.nvim.funcs.screenattr(row, text.index(word) + 3)

    assert get_attribute("print") == get_attribute("name") != get_attribute("héllo")


def test_enter_jumps_to_the_match_after_an_emoji(editor):
    editor.search_in_picker("héllo")
    editor.press_keys("<CR>")
    assert editor.get_cursor() == ("greet.py", 2, 'héllo", name)')
    assert editor.nvim.api.get_mode()["mode"] == "n"
    assert editor.get_panes() == {}


def test_keys_typed_ahead_act_on_the_whole_query(editor):
    editor.press_keys(":CodeSearch<CR>world<CR>x")
    editor.wait_until(lambda: editor.get_cursor() == ("main.py", 3, 'orld")'))


def test_enter_without_a_hit_stays_in_insert_mode(editor):
    assert editor.search_in_picker("worlds") == []
    assert "no hits" in editor.get_screen()
    editor.press_keys("<CR><BS>")
    assert len(editor.wait_for_rows("world")) == 1


def test_the_preview_follows_the_selection_and_loads_no_buffer(project, start_editor):
    write_files(
        project, {"far.txt": "".join(f"line {n}\n" for n in range(1, 500)) + "a needle\nafter\nneedle b\n"}
    )
    editor = start_editor()
    rows = editor.search_in_picker("needle")
    editor.wait_until(lambda: " 499 line 499" in editor.get_screen())
    editor.press_keys("<Down>")

    def get_previewed_line():
        preview = editor.get_panes()["preview"]
        return preview["lines"][preview["row"] - 1]

    editor.wait_until(lambda: rows[1].endswith(get_previewed_line()))
    assert editor.get_panes()["preview"]["matches"] == ["needle"]
    assert not editor.nvim.funcs.bufexists(str(project / "far.txt"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_preview_decodes_files_with_a_byte_order_mark(project, start_editor, encoding):
    write_files(project, {"marked.txt": "über\r\nneedle\r\n".encode(encoding)})
    editor = start_editor()
    editor.search_in_picker("needle")
    editor.wait_until(lambda: editor.get_panes()["preview"]["lines"] == ["über", "needle"])


def test_a_match_late_in_a_long_line_is_visible(project, start_editor):
    write_files(project, {"long.txt": "é" * 3000 + " needle end\n"})
    editor = start_editor()
    editor.search_in_picker("needle")
    assert editor.get_panes()["list"]["matches"] == ["needle"]
    editor.wait_until(lambda: editor.get_screen().count("é needle end") == 2)


def test_escape_preserves_the_cursor_buffers_and_jump_list(start_editor):
    editor = start_editor("src/main.py")
    editor.press_keys("wl")
    before = editor.get_cursor(), len(editor.nvim.buffers), editor.nvim.funcs.getjumplist()
    editor.search_in_picker("héllo")
    editor.press_keys("<Esc>")
    assert (editor.get_cursor(), len(editor.nvim.buffers), editor.nvim.funcs.getjumplist()) == before
    assert editor.get_panes() == {}


def test_ctrl_o_returns_from_a_hit(start_editor):
    editor = start_editor("src/main.py")
    editor.press_keys("jj")
    editor.search_in_picker("héllo")
    editor.press_keys("<CR><C-o>")
    assert editor.get_cursor()[:2] == ("main.py", 3)


@pytest.mark.parametrize(
    ("key", "tabs", "layout"), [("<C-v>", 1, "row"), ("<C-s>", 1, "col"), ("<C-t>", 2, "leaf")]
)
def test_opens_in_a_split_or_a_tab(start_editor, key, tabs, layout):
    editor = start_editor("src/main.py")
    editor.search_in_picker("héllo")
    editor.press_keys(key)
    assert editor.get_cursor() == ("greet.py", 2, 'héllo", name)')
    assert (len(editor.nvim.tabpages), editor.nvim.funcs.winlayout()[0]) == (tabs, layout)


def test_a_hit_does_not_replace_the_quickfix_window(editor):
    editor.search_to_quickfix("world")
    editor.search_in_picker("héllo")
    editor.press_keys("<CR>")
    assert [window.buffer.options["buftype"] for window in editor.nvim.windows] == ["", "quickfix"]
    assert editor.get_cursor()[0] == "greet.py"


def test_a_truncated_list_is_flagged_and_sends_all_hits_to_quickfix(project, start_editor):
    write_files(project, {"many.txt": "needle\n" * 300})
    editor = start_editor()
    editor.search_in_picker("needle")
    assert "20 hits, more not shown" in editor.get_screen()
    editor.press_keys("<C-q>")
    editor.wait_for_message("300 hits")
    assert len(editor.get_quickfix_entries()) == 300


def test_resumes_the_query_and_the_selection(editor):
    editor.wait_for_index()
    rows = editor.search_in_picker("greet_user")
    editor.press_keys("<Down><Down><Esc>")
    editor.run_lua("_G.last_query = vim.NIL")
    editor.run_command("CodeSearch!")
    assert editor.wait_for_rows("greet_user") == rows
    assert editor.get_panes()["list"]["row"] == 3


@pytest.mark.parametrize("text", ['say("a OR b")', r"path:x \"y\" z", "C:\\dir\\"])
def test_a_selection_finds_itself(project, start_editor, text):
    write_files(project, {"syntax.txt": f"> {text} <\n"})
    editor = start_editor("syntax.txt")
    editor.press_keys("wv$hhh<Plug>(codesearch)")
    editor.wait_until(lambda: editor.run_lua("return last_query"))
    assert editor.get_panes()["list"]["matches"] == [text]


def test_searches_the_whole_word_under_the_cursor(start_editor):
    editor = start_editor("src/main.py")
    editor.press_keys("w<Plug>(codesearch-word)")
    assert editor.wait_for_rows('word:yes "greet"') == ["src/main.py:1 from greet import greet_user"]


def test_a_paste_of_several_lines_stays_on_one_row(editor):
    editor.search_in_picker("")
    editor.nvim.api.paste("greet_user\nworld", False, -1)
    assert len(editor.wait_for_rows("greet_user\nworld")) == 1
    assert "greet_user↵world" in editor.get_screen()


def test_fits_a_small_screen(editor):
    editor.search_in_picker("héllo")
    editor.nvim.ui_try_resize(50, 10)
    editor.wait_until(lambda: editor.get_screen().count("héllo") == 2 and "╯" in editor.get_screen())


def test_closes_when_another_window_is_entered(editor):
    editor.search_in_picker("héllo")
    editor.nvim.command("wincmd p")
    editor.wait_until(lambda: editor.get_panes() == {} and editor.nvim.api.get_mode()["mode"] == "n")


def test_does_not_open_from_the_command_line_window(editor):
    editor.press_keys("q:")
    editor.run_command("CodeSearch")
    editor.wait_for_message("command-line window")
    assert editor.get_panes() == {}
    editor.run_command("quit")


def test_a_click_selects_a_row(editor):
    editor.search_in_picker("greet_user")
    rows = editor.get_screen().splitlines()
    first = next(number for number, row in enumerate(rows) if "4 hits" in row) + 1
    editor.nvim.api.input_mouse("left", "press", "", 0, first + 2, 20)
    editor.wait_until(lambda: editor.get_panes()["list"]["row"] == 3)


def test_keys_can_be_remapped(start_editor):
    editor = start_editor(
        config="""vim.api.nvim_create_autocmd('FileType', { pattern = 'codesearch', callback = function()
          vim.keymap.set('i', '<C-l>', '<Plug>(codesearch-open)', { buffer = true })
        end })"""
    )
    editor.search_in_picker("world")
    editor.press_keys("<C-l>")
    assert editor.get_cursor() == ("main.py", 3, 'world")')
