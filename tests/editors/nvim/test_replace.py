"""Replace: its arguments, its preview, and the application of the edit to buffers."""

import random
import re

import pytest

from tests.trees import write_files


def run_replace(editor, arguments):
    """Runs :CodeSearchReplace! and returns its message."""
    editor.run_lua("_G.messages = {}")
    editor.nvim.command(f"CodeSearchReplace! {arguments}")
    return editor.wait_for_message("replace").removeprefix("codesearch: ")


def wait_for_preview(editor):
    editor.wait_until(lambda: editor.nvim.current.buffer.options["filetype"] == "codesearch-replace")
    return [" ".join(line.split()) for line in editor.nvim.current.buffer]


def list_modified_buffers(editor):
    return editor.nvim.funcs.getbufinfo({"bufmodified": 1})


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("old new", ["old", "new"]),
        ("old  word:yes   new ", ["old  word:yes", "new"]),
        ('old ""', ["old", ""]),
        ('"a b" "c d"', ['"a b"', "c d"]),
        (r'old "say \"a\" b"', ["old", 'say "a" b']),
        ('old "f("a", b)"', ["old", 'f("a", b)']),
        ('re:"a +(b)" $1', ['re:"a +(b)"', "$1"]),
        ('old "C:\\a b\\"', ["old", "C:\\a b\\"]),
        ('old "a b', ["old", "a b"]),
        ('f("a new")', ['f("a', 'new")']),
        ('"a b"', ["", "a b"]),
        ('-path:"a b"', ["", '-path:"a b"']),
    ],
)
def test_the_last_argument_is_quoted_as_in_the_query_language(editor, arguments, expected):
    assert (
        editor.run_lua("return { require('codesearch.query').split_last_argument(...) }", arguments)
        == expected
    )


def test_a_single_argument_shows_the_usage(editor):
    editor.run_command("CodeSearchReplace! greet_user")
    editor.wait_for_message("usage: :CodeSearchReplace")


def test_a_bang_edits_buffers_and_writes_no_file(project, editor):
    before = (project / "src/main.py").read_text()
    assert run_replace(editor, "greet_user hail") == "4 replacements in 3 files; :wall saves"
    assert editor.get_buffer_lines("src/main.py") == ["from greet import hail", "", 'hail("world")']
    assert (project / "src/main.py").read_text() == before
    editor.nvim.command("wall")
    assert (project / "src/main.py").read_text() == before.replace("greet_user", "hail")


def test_each_replace_is_one_undo_step_in_a_hidden_buffer(editor):
    run_replace(editor, "greet_user hail")
    run_replace(editor, "hail wave")
    editor.press_keys(":edit src/main.py<CR>u")
    assert editor.get_buffer_lines("%") == ["from greet import hail", "", 'hail("world")']
    editor.press_keys("u")
    assert editor.get_buffer_lines("%") == ["from greet import greet_user", "", 'greet_user("world")']


def test_a_replaced_buffer_opens_its_swap_file_only_once_it_is_displayed(editor):
    editor.nvim.options["updatecount"] = 200
    run_replace(editor, "greet_user hail")
    editor.nvim.command("edit src/main.py")
    assert [bool(editor.nvim.funcs.swapname(name)) for name in ("src/main.py", "src/greet.py")] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("arguments", "expected_line"),
    [
        ('héllo ""', '    print("😀 ", name)'),
        (r're:h(é)llo "$1 \"x\""', '    print("😀 é "x"", name)'),
        ('héllo "$1 | %"', '    print("😀 $1 | %", name)'),
    ],
)
def test_replaces_after_an_astral_character(editor, arguments, expected_line):
    run_replace(editor, arguments)
    assert editor.get_buffer_lines("src/greet.py")[1] == expected_line


def test_the_preview_shows_each_change_and_y_applies_it(editor):
    editor.run_command("CodeSearchReplace greet_user path:src/ hail")
    assert wait_for_preview(editor) == [
        "src/greet.py",
        "1 - def greet_user(name):",
        "+ def hail(name):",
        "src/main.py",
        "1 - from greet import greet_user",
        "+ from greet import hail",
        '3 - greet_user("world")',
        '+ hail("world")',
    ]
    assert "3 replacements in 2 files" in editor.get_screen()
    assert not editor.nvim.funcs.bufexists("src/main.py")
    editor.press_keys("y")
    editor.wait_for_message("3 replacements in 2 files")
    assert editor.get_buffer_lines("src/greet.py")[0] == "def hail(name):"
    assert editor.get_panes() == {}


@pytest.mark.parametrize("keys", ["n", "<Esc>", "<C-w>p"])
def test_cancelling_the_preview_changes_nothing(editor, keys):
    editor.run_command("CodeSearchReplace greet_user hail")
    wait_for_preview(editor)
    editor.press_keys(keys)
    editor.wait_until(lambda: editor.get_panes() == {})
    assert list_modified_buffers(editor) == []


def test_a_multi_line_match_is_previewed_as_it_is_applied(project, editor):
    write_files(project, {"a.txt": "x lock();\nwork(); y lock();\nwork();\nz\n"})
    editor.run_command(r"CodeSearchReplace re:lock\(\);\nwork guard\n&")
    preview = wait_for_preview(editor)
    editor.press_keys("y")
    editor.wait_for_message("2 replacements")
    assert editor.get_buffer_lines("a.txt") == ["x guard", "&(); y guard", "&();", "z"]
    assert preview == [
        "a.txt",
        *("1 - x lock();", "2 - work(); y lock();", "3 - work();"),
        *("+ x guard", "+ &(); y guard", "+ &();"),
    ]


def test_every_match_in_a_long_line_is_previewed_and_replaced(project, editor):
    line = ("😀" * 2000 + " needle ") * 3
    write_files(project, {"long.txt": line + "\n"})
    editor.run_command("CodeSearchReplace needle pin")
    new_row = wait_for_preview(editor)[2]
    assert new_row.count("😀 pin") == new_row.count("😀…😀") == 3
    editor.press_keys("y")
    editor.wait_for_message("3 replacements in 1 file")
    assert editor.get_buffer_lines("long.txt") == [line.replace("needle", "pin")]


def test_replaces_in_unsaved_and_unnamed_buffers(editor):
    editor.press_keys("ia needle<Esc>:edit a_notes<CR>O😀 needle<Esc>")
    assert run_replace(editor, "needle pin").startswith("2 replacements in 2 files")
    assert editor.get_buffer_lines(1) == ["a pin"]
    assert editor.get_buffer_lines("a_notes") == ["😀 pin", "remember to call greet_user"]


def test_a_file_changed_during_the_preview_aborts_the_whole_replace(project, editor):
    editor.run_command("CodeSearchReplace greet_user hail")
    wait_for_preview(editor)
    write_files(project, {"src/main.py": "import os\nfrom greet import greet_user\n"})
    editor.press_keys("y")
    editor.wait_for_message("nothing was replaced: src/main.py differs from the searched text at line 1")
    assert list_modified_buffers(editor) == []


def test_a_buffer_edited_during_the_preview_aborts_the_whole_replace(start_editor):
    editor = start_editor("src/main.py")
    editor.run_command("CodeSearchReplace greet_user hail")
    wait_for_preview(editor)
    editor.nvim.funcs.appendbufline("src/main.py", 3, "greet_user()")
    editor.press_keys("y")
    editor.wait_for_message("nothing was replaced: src/main.py was edited after the search")
    assert len(list_modified_buffers(editor)) == 1


def test_a_file_that_neovim_decodes_differently_is_not_edited(project, start_editor):
    write_files(project, {"old.txt": "привет needle\n".encode("cp1251")})
    editor = start_editor(
        config="vim.lsp.config('codesearch', { settings = { codesearch = { encoding = 'cp1251' } } })"
    )
    assert "'fileencoding'" in run_replace(editor, "needle pin")
    assert list_modified_buffers(editor) == []


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [("nowhere x", "no replacements"), ("re:call(x y", "nothing was replaced: ")],
)
def test_no_match_or_an_invalid_regex_changes_nothing(editor, arguments, expected_message):
    assert run_replace(editor, arguments).startswith(expected_message)
    assert list_modified_buffers(editor) == []


@pytest.mark.parametrize(
    ("keys", "expected_lines"),
    [
        ("<Down><Tab>", ["needle", "pin pin", "needle"]),
        ("", ["pin", "pin pin", "pin"]),
    ],
)
def test_the_picker_replaces_its_marked_hits_or_else_all(project, editor, keys, expected_lines):
    write_files(project, {"a.txt": "needle\nneedle NEEDLE\nneedle\n"})
    assert editor.search_in_picker("needle")[1] == "a.txt:2 needle NEEDLE"
    editor.press_keys(keys + "<C-e>pin<CR>")
    wait_for_preview(editor)
    editor.press_keys("y")
    editor.wait_for_message(" in 1 file")
    assert editor.get_buffer_lines("a.txt") == expected_lines
    assert editor.nvim.api.get_mode()["mode"] == "n"


def generate_texts(seed, line_endings):
    """30 texts of astral, combining and two-byte characters, each with one choice of `line_endings`."""
    generator = random.Random(seed)
    texts = {}
    for index in range(30):
        endings = generator.choice(line_endings)
        tokens = ["old", "old", "ol", "😀", "𝒳", "é", "e\u0301", "漢", " ", "\t", *endings]
        body = "".join(generator.choices(tokens, k=generator.randint(1, 40)))
        texts[f"random/{index}.txt"] = f"😀 old{endings[0]}{body}.{generator.choice([endings[0], ''])}"
    return texts


@pytest.mark.parametrize("seed", range(3))
def test_replacing_random_text_equals_a_plain_substitution(project, editor, seed):
    texts = generate_texts(seed, [["\n"], ["\r\n"], ["\n", "\r\n", "\r"]])
    encodings = dict(zip(texts, ["utf-8", "utf-8-sig", "utf-16"] * 10, strict=True))
    write_files(project, {name: text.encode(encodings[name]) for name, text in texts.items()})
    run_replace(editor, "re:o(l)d path:random/ 🎉$1")
    editor.nvim.command("wall")
    assert {name: (project / name).read_bytes() for name in texts} == {
        name: re.sub("o(l)d", r"🎉\1", text).encode(encodings[name]) for name, text in texts.items()
    }


@pytest.mark.parametrize("replacement", ["", "🎉", r"🎉\n", r"\n\n"])
@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
def test_replacing_across_random_lines_equals_a_plain_substitution(project, editor, line_ending, replacement):
    texts = generate_texts(replacement, [[line_ending]])
    write_files(project, texts)
    run_replace(editor, rf're:\w?\n+[^.\n]|d\n path:random/ "{replacement}"')
    editor.nvim.command("wall")
    assert {name: (project / name).read_bytes().decode() for name in texts} == {
        name: re.sub(r"[\w\u0301]?\n+[^.\n]|d\n", replacement, text.replace(line_ending, "\n")).replace(
            "\n", line_ending
        )
        for name, text in texts.items()
    }


@pytest.mark.parametrize("position_encoding", ["utf-8", "utf-16", "utf-32"])
def test_neovim_applies_the_workspace_edit_in_each_position_encoding(
    project, start_editor, position_encoding
):
    texts = generate_texts(position_encoding, [["\n"], ["\r\n"]])
    write_files(project, texts)
    capabilities = f"{{ general = {{ positionEncodings = {{ '{position_encoding}' }} }} }}"
    config = f"vim.o.fixendofline = false vim.lsp.config('codesearch', {{ capabilities = {capabilities} }})"
    editor = start_editor("random/0.txt", config=config)
    editor.wait_until(editor.list_attached_roots)
    negotiated_encoding = editor.run_lua("""
        local client = vim.lsp.get_clients()[1]
        local params = { pattern = 'old', replacement = '🎉', include = { 'random/*' } }
        local response = client:request_sync('codesearch/replace', params, 60000)
        vim.lsp.util.apply_workspace_edit(response.result.edit, client.offset_encoding)
        vim.cmd.wall()
        return client.offset_encoding
    """)
    assert negotiated_encoding == position_encoding
    assert {name: (project / name).read_bytes().decode() for name in texts} == {
        name: text.replace("old", "🎉") for name, text in texts.items()
    }
