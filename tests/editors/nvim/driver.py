"""Drives a headless Neovim with the plug-in, an attached UI and the real server."""

import contextlib
import os
import shutil
import sysconfig
import time
from pathlib import Path
from unittest import mock

import psutil
import pynvim

REPOSITORY = Path(__file__).resolve().parents[3]
PLUGIN = REPOSITORY / "nvim-client"
TIMEOUT_SECONDS = 60

# Messages are recorded, not shown: a long one would block the editor at a hit-enter prompt.
RECORD_EVENTS_LUA = """
_G.messages, _G.last_query = {}, vim.NIL
vim.notify = function(text) table.insert(messages, text) end
vim.api.nvim_create_autocmd('User', {
  pattern = 'CodeSearchResults',
  callback = function(event) _G.last_query = event.data.query end,
})
"""

GET_SCREEN_LUA = """
vim.cmd.redraw()
local rows = {}
for row = 1, vim.o.lines do
  local cells = {}
  for col = 1, vim.o.columns do cells[col] = vim.fn.screenstring(row, col) end
  rows[row] = table.concat(cells)
end
return table.concat(rows, '\\n')
"""

# The picker's windows from top to bottom, each as its lines and its highlighted matches.
GET_PANES_LUA = """
local wins = vim.tbl_filter(function(win)
  return vim.api.nvim_win_get_config(win).relative ~= ''
end, vim.api.nvim_list_wins())
table.sort(wins, function(a, b)
  return vim.api.nvim_win_get_config(a).row < vim.api.nvim_win_get_config(b).row
end)
return vim.tbl_map(function(win)
  local buf, matches = vim.api.nvim_win_get_buf(win), {}
  local lines = vim.api.nvim_buf_get_lines(buf, 0, -1, false)
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(buf, -1, 0, -1, { details = true })) do
    if mark[4].hl_group == 'CodeSearchMatch' then
      table.insert(matches, lines[mark[2] + 1]:sub(mark[3] + 1, mark[4].end_col))
    end
  end
  return { lines = lines, matches = matches, row = vim.api.nvim_win_get_cursor(win)[1] }
end, wins)
"""


def find_nvim():
    program = os.environ.get("NVIM_PROGRAM") or shutil.which("nvim", path=REPOSITORY / ".tools/nvim/bin")
    program = program or shutil.which("nvim")
    if not program:
        raise FileNotFoundError("Neovim is missing: run `make .tools/nvim/bin` or set NVIM_PROGRAM")
    return program


class Editor:
    """`state_directory` holds the editor's own files; `config` is Lua, as in a user's init.lua."""

    def __init__(self, cwd, state_directory, *files, config="", env=None, load_plugin=True):
        environment = {
            "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
            **{
                f"XDG_{kind}_HOME": str(state_directory / kind.lower())
                for kind in ("CONFIG", "DATA", "STATE")
            },
            **(env or {}),
        }
        state_directory.mkdir(parents=True, exist_ok=True)
        (state_directory / "init.lua").write_text(config, encoding="utf-8")
        argv = [
            find_nvim(),
            "--embed",
            "-n",
            "-i",
            "NONE",
            "-u",
            str(state_directory / "init.lua"),
            *map(str, files),
        ]
        # pynvim's child process inherits the working directory and environment, with no option for either.
        with contextlib.chdir(cwd), mock.patch.dict(os.environ, environment):
            self.nvim = pynvim.attach("child", argv=argv)
        # An embedded Neovim defers its start-up until a UI attaches.
        self.process = psutil.Process(self.nvim.funcs.getpid())
        self.run_lua(RECORD_EVENTS_LUA)
        if load_plugin:
            self.run_lua("vim.opt.runtimepath:prepend(...)", str(PLUGIN))
        self.nvim.ui_attach(120, 36, ext_linegrid=True)
        self.wait_until(lambda: self.nvim.vvars["vim_did_enter"])

    def close(self):
        processes = [self.process, *self.list_servers()]
        with contextlib.suppress(OSError, EOFError):
            self.nvim.input("<C-c><C-\\><C-n>")
            self.nvim.command("qall!")
        self.nvim.close()
        for process in psutil.wait_procs(processes, timeout=5)[1]:
            process.kill()

    def run_lua(self, code, *args):
        return self.nvim.exec_lua(code, *args)

    def press_keys(self, keys):
        """Presses keys given in Vim's notation."""
        self.nvim.input(keys)

    def type_text(self, text):
        self.press_keys(text.replace("<", "<lt>"))

    def run_command(self, command):
        """Types an Ex command."""
        self.type_text(f":{command}")
        self.press_keys("<CR>")

    def wait_until(self, condition, timeout=TIMEOUT_SECONDS, interval=0.01):
        """Returns the condition's first true value."""
        deadline = time.monotonic() + timeout
        while time.monotonic() < deadline:
            # At a blocking prompt, Neovim responds only to `get_mode`.
            if not self.nvim.api.get_mode()["blocking"] and (value := condition()):
                return value
            time.sleep(interval)
        self.press_keys("<Esc>")
        raise TimeoutError(
            f"{self.get_screen()}\n{self.get_messages()}\n{self.nvim.command_output('messages')}"
        )

    def get_screen(self):
        return self.run_lua(GET_SCREEN_LUA)

    def get_messages(self):
        return self.run_lua("return messages")

    def wait_for_message(self, text):
        return self.wait_until(
            lambda: next((message for message in self.get_messages() if text in message), None)
        )

    def call_api(self, function, *args):
        """Calls an API function that takes a callback last, and returns the callback's result."""
        self.run_lua(
            """
            local name, args = ...
            _G.response = nil
            table.insert(args, function(err, result) _G.response = { err = err, result = result } end)
            require('codesearch')[name](unpack(args))
            """,
            function,
            args,
        )
        response = self.wait_until(lambda: self.run_lua("return response"))
        if "err" in response:
            raise RuntimeError(response["err"])
        return response["result"]

    def wait_for_index(self, timeout=TIMEOUT_SECONDS):
        """Returns the root's status once nothing is being built."""

        def get_idle_status():
            root = self.call_api("status")["roots"][0]
            return "building" not in (root["index"], root["symbols"]) and root

        return self.wait_until(get_idle_status, timeout, interval=0.2)

    def list_servers(self):
        with contextlib.suppress(psutil.NoSuchProcess):
            return self.process.children()
        return []

    def list_attached_roots(self):
        """The roots of the servers that have the current buffer."""
        clients = "vim.lsp.get_clients({ name = 'codesearch', bufnr = 0 })"
        return [
            Path(root)
            for root in self.run_lua(f"return vim.tbl_map(function(c) return c.root_dir end, {clients})")
        ]

    def get_cursor(self):
        """The current file's name, the line, and the text from the cursor on."""
        return tuple(self.nvim.eval("[expand('%:t'), line('.'), strpart(getline('.'), col('.') - 1)]"))

    def get_panes(self):
        return dict(zip(("prompt", "list", "preview"), self.run_lua(GET_PANES_LUA), strict=False))

    def search_in_picker(self, query, command="CodeSearch"):
        """Types a query into the picker and returns the visible rows, with whitespace collapsed."""
        self.run_lua("_G.last_query = vim.NIL")
        self.run_command(command)
        self.type_text(query)
        return self.wait_for_rows(query)

    def wait_for_rows(self, query):
        self.wait_until(lambda: self.run_lua("return last_query") == query)
        return [" ".join(line.split()) for line in self.get_panes()["list"]["lines"] if line]

    def search_to_quickfix(self, query):
        """Runs :CodeSearch to its end and returns the list as (file name, line, column, text)."""
        self.run_lua("_G.messages = {}")
        self.run_command(f"CodeSearch {query}")
        self.wait_for_message(" hit")
        return self.get_quickfix_entries()

    def find_in_picker(self, query):
        """As `search_in_picker`, in the file picker."""
        return self.search_in_picker(query, command="CodeSearchFiles")

    def get_buffer_lines(self, name):
        return self.nvim.funcs.getbufline(name, 1, "$")

    def get_quickfix_entries(self):
        entries = self.run_lua("""
            return vim.tbl_map(function(entry)
              return { vim.fs.basename(vim.fn.bufname(entry.bufnr)), entry.lnum, entry.col, entry.text }
            end, vim.fn.getqflist())
        """)
        return [tuple(entry) for entry in entries]
