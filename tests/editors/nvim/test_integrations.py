"""The sources for third-party pickers, against the real plug-ins.

NVIM_PLUGINS_DIRECTORY must name a directory that holds telescope.nvim, plenary.nvim, fzf-lua and
snacks.nvim. Without it, the tests that need them are skipped.
"""

import os
import re
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.trees import write_files


class Integration(NamedTuple):
    plugins: list[str]
    # Options that list the rows from the top, at the full width of the screen.
    config: str
    command: str


INTEGRATIONS = {
    "telescope": Integration(
        ["telescope.nvim", "plenary.nvim"],
        """require('telescope').setup({ defaults = { sorting_strategy = 'ascending',
          layout_strategy = 'vertical', layout_config = { preview_cutoff = 1 } } })""",
        "Telescope codesearch {source}",
    ),
    "fzf-lua": Integration(
        ["fzf-lua"],
        "require('fzf-lua').setup({ winopts = { preview = { layout = 'vertical' } } })",
        "lua require('codesearch.integrations.fzf_lua').open_picker('{source}')",
    ),
    "snacks": Integration(
        ["snacks.nvim"],
        "require('snacks').setup({ picker = { layout = { preset = 'vertical' } } })",
        "lua require('codesearch.integrations.snacks').open_picker('{source}')",
    ),
}


@pytest.fixture(params=INTEGRATIONS)
def integration(request):
    if "NVIM_PLUGINS_DIRECTORY" not in os.environ:
        pytest.skip("NVIM_PLUGINS_DIRECTORY is not set")
    return INTEGRATIONS[request.param]


@pytest.fixture
def indexed_editor(integration, project, start_editor):
    write_files(
        project, {"src/my pool.py": "class Pool:\n    def close(self):\n        return 'preview_only'\n"}
    )
    directories = [Path(os.environ["NVIM_PLUGINS_DIRECTORY"], name) for name in integration.plugins]
    config = "".join(f"vim.opt.runtimepath:append([[{directory}]])\n" for directory in directories)
    editor = start_editor(cwd=project / "src", config=config + integration.config)
    editor.wait_for_index()
    return editor


@pytest.fixture
def search(integration, indexed_editor):
    def type_query(source, query):
        indexed_editor.run_command(integration.command.format(source=source))
        indexed_editor.wait_until(lambda: indexed_editor.nvim.api.get_mode()["mode"] in ("i", "t"))
        indexed_editor.type_text(query)

    return type_query


def wait_for_locations(editor, expected):
    editor.wait_until(lambda: re.findall(r"([\w-]+(?:\.py)?:\d+):\d+:", editor.get_screen()) == expected)


def wait_for_cursor(editor, expected):
    editor.wait_until(lambda: editor.get_cursor() == expected and editor.get_panes() == {})


def test_no_integration_loads_until_it_is_used(editor):
    editor.search_in_picker("world")
    modules = editor.run_lua("return vim.tbl_keys(package.loaded)")
    assert "codesearch.picker" in modules
    assert [name for name in modules if re.search("integrations|telescope|fzf|snacks", name)] == []


def test_text_rows_keep_the_servers_order(indexed_editor, search):
    items = indexed_editor.call_api("search", "greet_user")["items"]
    locations = [f"{Path(item['file']).name}:{item['lnum']}" for item in items]
    assert locations != sorted(locations)
    search("text", "greet_user")
    wait_for_locations(indexed_editor, locations)


def test_enter_jumps_to_the_match_after_an_emoji(indexed_editor, search):
    search("text", "héllo")
    wait_for_locations(indexed_editor, ["greet.py:2"])
    indexed_editor.press_keys("<CR>")
    wait_for_cursor(indexed_editor, ("greet.py", 2, 'héllo", name)'))


def test_a_symbol_is_previewed_and_opened(indexed_editor, search):
    search("symbols", "Pool.close")
    wait_for_locations(indexed_editor, ["pool.py:2"])
    indexed_editor.wait_until(lambda: "preview_only" in indexed_editor.get_screen())
    indexed_editor.press_keys("<CR>")
    wait_for_cursor(indexed_editor, ("my pool.py", 2, "close(self):"))


def test_a_file_is_previewed_and_opened(indexed_editor, search):
    search("files", "mypool")
    indexed_editor.wait_until(
        lambda: "preview_only" in (screen := indexed_editor.get_screen()) and "greet.py" not in screen
    )
    indexed_editor.press_keys("<CR>")
    wait_for_cursor(indexed_editor, ("my pool.py", 1, "class Pool:"))


def test_a_hit_in_an_unnamed_buffer_is_opened(indexed_editor, search):
    indexed_editor.press_keys("ifirst<CR>a scratch_text<Esc>:edit main.py<CR>")
    search("text", "scratch_text")
    wait_for_locations(indexed_editor, ["Untitled-1:2"])
    indexed_editor.press_keys("<CR>")
    wait_for_cursor(indexed_editor, ("", 2, "scratch_text"))


def test_notes_show_until_the_picker_closes(indexed_editor, search):
    (note,) = indexed_editor.call_api("search", "Pool path:missing")["notes"]
    search("text", "Pool path:missing")
    indexed_editor.wait_until(lambda: note in indexed_editor.get_screen())
    indexed_editor.press_keys("<Esc><Esc>")
    indexed_editor.wait_until(lambda: indexed_editor.get_panes() == {})
