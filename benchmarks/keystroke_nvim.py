"""Milliseconds from a keystroke in Neovim's picker to the drawn list of its hits.

    python -m benchmarks.keystroke_nvim ROOT WORD...

Requires `make .tools/nvim/bin`. The clock starts before a key is sent to the editor, and stops when the
editor has sent its UI the redrawn list for that key. Each key is sent after the previous key's list.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from tests.editors.nvim.driver import Editor

# ROOT is the project root and stores the index, even if it is not a repository.
CONFIG = """
vim.lsp.config('codesearch', {
  root_dir = vim.fn.getcwd(),
  settings = { codesearch = { index = true, indexLocation = 'workspace' } },
})
"""

NOTIFY_ON_DRAW_LUA = """
local channel = ...
vim.api.nvim_create_autocmd('User', {
  pattern = 'CodeSearchResults',
  callback = function(event)
    vim.cmd.redraw()
    vim.rpcnotify(channel, 'drawn', event.data.query, event.data.error)
  end,
})
"""


def measure_keystrokes(root: Path, words: list[str]) -> list[float]:
    """Type each of `words` into a new picker once the index is built; return each key's latency in ms."""
    with tempfile.TemporaryDirectory() as state_directory:
        editor = Editor(root.resolve(), Path(state_directory), config=CONFIG)
        try:
            editor.wait_for_index(timeout=3600)
            editor.run_lua(NOTIFY_ON_DRAW_LUA, editor.nvim.channel_id)
            return [latency for word in words for latency in _type_word(editor, word)]
        finally:
            editor.close()


def _type_word(editor: Editor, word: str) -> list[float]:
    editor.run_command("CodeSearch")
    _wait_for_draw(editor, "")
    latencies_ms = []
    for length, key in enumerate(word, 1):
        start_time = time.perf_counter()
        editor.type_text(key)
        _wait_for_draw(editor, word[:length])
        latencies_ms.append((time.perf_counter() - start_time) * 1000)
    editor.press_keys("<Esc>")
    return latencies_ms


def _wait_for_draw(editor: Editor, query: str) -> None:
    while True:
        _, name, args = editor.nvim.next_message()
        if name == "drawn" and args[0] == query:
            if args[1]:
                raise RuntimeError(f"searching for {query!r} failed: {args[1]}")
            return


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("root", type=Path)
    parser.add_argument("words", nargs="+")
    arguments = parser.parse_args()
    latencies_ms = measure_keystrokes(arguments.root, arguments.words)
    p95 = statistics.quantiles(latencies_ms, n=20, method="inclusive")[-1]
    median = statistics.median(latencies_ms)
    print(f"{len(latencies_ms)} keys: median {median:.0f} ms, p95 {p95:.0f} ms")
