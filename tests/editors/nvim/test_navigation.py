"""The `navigation` setting, through Neovim's own LSP commands."""

import pytest

from tests.trees import write_files

CONFIG = "vim.lsp.config('codesearch', { settings = { codesearch = { navigation = { 'python' } } } })"
METHODS = ["definition", "references", "documentSymbol"]


def list_supported_methods(editor):
    """The METHODS that a server offers for the current buffer."""
    find_client = "return vim.lsp.get_clients({ bufnr = 0, method = 'textDocument/' .. ... })[1] ~= nil"
    return [method for method in METHODS if editor.run_lua(find_client, method)]


@pytest.fixture
def editor(project, start_editor):
    """The cursor is on a call of `shout`. Astral characters precede both the call and the definition."""
    write_files(
        project,
        {
            "src/loud.py": 'class Voice:\n    def speak(self):\n        pass\n\nicon = "😀"; shout = print\n',
            "src/use.py": '# shout\nicon = "😀😀"; shout(icon)\nshout("shout")\n',
        },
    )
    editor = start_editor("src/use.py", config=CONFIG)
    editor.wait_for_index()
    editor.wait_until(lambda: list_supported_methods(editor) == METHODS)
    editor.press_keys("jfs")
    return editor


def test_definition_jumps_to_the_name_in_another_file(editor):
    editor.run_command("lua vim.lsp.buf.definition()")
    editor.wait_until(lambda: editor.get_cursor() == ("loud.py", 5, "shout = print"))


def test_ctrl_bracket_jumps_to_the_definition(editor):
    def jump_to_tag():
        editor.nvim.command(r'silent! execute "normal! \<C-]>"')
        return editor.get_cursor()[0] != "use.py"

    # Neovim's 'tagfunc' has a fixed timeout of one second, so the test retries.
    editor.wait_until(jump_to_tag)
    assert editor.get_cursor() == ("loud.py", 5, "shout = print")


def test_definition_finds_an_unsaved_function(editor):
    editor.press_keys("Godef whisper(): pass<CR>whisper()<Esc>0")
    editor.run_command("lua vim.lsp.buf.definition()")
    editor.wait_until(lambda: editor.get_cursor() == ("use.py", 4, "whisper(): pass"))


def test_references_list_the_definition_and_the_uses_in_code(editor):
    editor.run_command("lua vim.lsp.buf.references()")
    entries = editor.wait_until(editor.get_quickfix_entries)
    assert [entry[:3] for entry in entries] == [("loud.py", 5, 16), ("use.py", 2, 20), ("use.py", 3, 1)]


def test_document_symbols_fill_the_location_list(editor):
    editor.nvim.command("edit src/loud.py")
    editor.wait_until(editor.list_attached_roots)
    editor.run_command("lua vim.lsp.buf.document_symbol()")
    entries = editor.wait_until(lambda: editor.nvim.funcs.getloclist(0))
    assert [(entry["text"].split()[1], entry["lnum"], entry["col"]) for entry in entries] == [
        ("Voice", 1, 7),
        ("speak", 2, 9),
        ("icon", 5, 1),
        ("shout", 5, 16),
    ]


def test_without_the_setting_the_server_offers_no_navigation(start_editor):
    editor = start_editor("src/main.py")
    editor.wait_until(editor.list_attached_roots)
    editor.wait_for_index()
    assert list_supported_methods(editor) == []


def test_a_language_outside_the_setting_gets_no_navigation(editor):
    editor.nvim.command("edit src/main.c")
    editor.wait_until(editor.list_attached_roots)
    assert list_supported_methods(editor) == []
