"""Runs code-server, with the packaged extension installed, and the Chromium that shows it."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

REPOSITORY = Path(__file__).parents[3]
TOOLS = REPOSITORY / ".tools"
VSIX = REPOSITORY / "dist" / "codesearch-lsp.vsix"
PATH_WITH_SERVER = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
TIMEOUT_S = 60
STARTUP_TIMEOUT_S = 180

# Disables pop-ups, focus changes and automatic saves.
BASE_SETTINGS = {
    "chat.disableAIFeatures": True,
    "files.autoSave": "off",
    "editor.quickSuggestions": {"other": "off"},
    "editor.minimap.enabled": False,
    "git.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
}

# Shortcuts for `Window.reset`, which are faster than the command palette.
RESET_COMMANDS = [
    "codesearch.clearResults",
    "notifications.clearAll",
    "workbench.action.closePanel",
    "workbench.files.action.focusFilesExplorer",
    "workbench.action.showCommands",
]
KEYBINDINGS = [
    {"key": "f6", "command": "runCommands", "args": {"commands": RESET_COMMANDS}},
    {"key": "f7", "command": "workbench.action.revertAndCloseActiveEditor"},
]


def wait_until(condition, description, timeout_s=TIMEOUT_S):
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {description}"
        time.sleep(0.05)
    return value


@contextlib.contextmanager
def launch_chromium():
    program = shutil.which("chromium")
    assert program, "chromium is not on PATH: run `make test-vscode`"
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        with contextlib.closing(playwright.chromium.launch(executable_path=program, args=flags)) as browser:
            yield browser


def install_extension(home):
    """Returns an extensions directory that any number of editors can share."""
    assert VSIX.exists(), "the extension is not built: run `make vsix`"
    extensions = home / "extensions"
    command = [*_build_command(home, extensions), "--install-extension", VSIX]
    subprocess.run(command, env=_build_environment(home, os.defpath), check=True, capture_output=True)
    return extensions


class CodeServer:
    """An editor on loopback that keeps all its state under `home` and finds programs on `path`."""

    def __init__(self, home, extensions, *, path=PATH_WITH_SERVER, settings=None, trusted=True):
        self.home = home
        user = home / "data" / "User"
        user.mkdir(parents=True, exist_ok=True)
        (user / "settings.json").write_text(json.dumps(BASE_SETTINGS | (settings or {})))
        (user / "keybindings.json").write_text(json.dumps(KEYBINDINGS))
        self.storage = user / "globalStorage" / "codesearch-lsp.codesearch-lsp"
        flags = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy"]
        flags += ["--disable-workspace-trust"] if trusted else []
        self._log = home / "code-server.log"
        with self._log.open("wb") as log:
            self._process = psutil.Popen(
                [*_build_command(home, extensions), *flags],
                env=_build_environment(home, path),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def wait_for_url(self):
        pattern = re.compile(r"listening on (http://127\.0\.0\.1:\d+)/")
        match = wait_until(
            lambda: pattern.search(self._log.read_text()), "code-server to listen", STARTUP_TIMEOUT_S
        )
        return match[1]

    def list_language_servers(self):
        servers = []
        for process in self._process.children(recursive=True):
            with contextlib.suppress(psutil.Error):
                if process.cmdline()[-1:] == ["serve"]:
                    servers.append(process)
        return servers

    def close(self):
        for process in [self._process, *self._process.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self._process.wait()


def _build_command(home, extensions):
    prefix = TOOLS / "code-server"
    assert prefix.exists(), "code-server is not installed: run `make test-vscode`"
    return [
        prefix / "bin" / "node",
        prefix / "share" / "code-server" / "out" / "node" / "entry.js",
        *("--user-data-dir", home / "data", "--extensions-dir", extensions),
        *("--disable-telemetry", "--disable-update-check"),
    ]


def _build_environment(home, path):
    variables = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    # VSCODE_CLI stops the editor from asking a login shell for another PATH.
    return variables | {"HOME": str(home), "PATH": path, "EXTENSIONS_GALLERY": "{}", "VSCODE_CLI": "1"}
