"""Runs the command as a real process, and tracks the background servers that a test starts."""

import contextlib
import json
import os
import pty
import shutil
import subprocess
import tempfile
import tty

import psutil

from tests.client import COMMAND, has_exited, wait_until


def run_bytes(directory, *arguments, env=None, stdin=b"", command=COMMAND):
    """The exit status, standard output and standard error."""
    result = subprocess.run(
        [*command, *arguments], cwd=directory, capture_output=True, input=stdin, env=os.environ | (env or {})
    )
    return result.returncode, result.stdout, result.stderr


def run_lines(directory, *arguments, **options):
    exit_status, stdout, stderr = run_bytes(directory, *arguments, **options)
    return exit_status, stdout.decode().splitlines(), stderr.decode().splitlines()


def run_on_terminal(directory, *arguments, env=None, stdin=subprocess.DEVNULL):
    """What a terminal receives from standard output and standard error."""
    controller, device = pty.openpty()
    tty.setraw(device)
    environment = os.environ | {"NO_COLOR": "1", "TERM": "xterm"} | (env or {})
    with subprocess.Popen(
        [*COMMAND, *arguments], cwd=directory, stdin=stdin, stdout=device, stderr=device, env=environment
    ):
        os.close(device)
        chunks = []
        # Linux reports the end of the output as EIO.
        with contextlib.suppress(OSError):
            while chunk := os.read(controller, 2**16):
                chunks.append(chunk)
    os.close(controller)
    return b"".join(chunks).decode()


def delete_tree(path):
    """One attempt can fail, since a server may be adding a file to its index directory."""
    wait_until(lambda: shutil.rmtree(path, ignore_errors=True) or not path.exists())


class DaemonSandbox:
    """A private runtime directory. Commands run with `env` use background servers, which `close` kills."""

    def __init__(self):
        # The path of pytest's temporary directory can be too long for a socket.
        self._directory = tempfile.TemporaryDirectory(prefix="run-")
        self.env = {"XDG_RUNTIME_DIR": self._directory.name, "CODESEARCH_NO_DAEMON": "", "CI": ""}
        self.runtime_directory = os.path.join(self._directory.name, f"codesearch-{os.geteuid()}")

    def run_lines(self, directory, *arguments, env=None, **options):
        return run_lines(directory, *arguments, env=self.env | (env or {}), **options)

    def start_command(self, directory, *arguments, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        environment = os.environ | self.env | (env or {})
        return subprocess.Popen([*COMMAND, *arguments], cwd=directory, env=environment, **options)

    def start_server(self, directory, *arguments, **options):
        """The server's process, once a first search has started it."""
        assert self.run_lines(directory, "-q", "first search", *arguments, **options)[0] == 1
        (server,) = self.list_servers()
        return server

    def get_server_status(self, directory, *arguments, **options):
        return json.loads(self.run_lines(directory, "status", "--json", *arguments, **options)[1][0])[
            "server"
        ]

    def list_servers(self):
        servers = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                is_server = "lsp_server.daemon.start" in process.cmdline()
                if is_server and process.environ().get("XDG_RUNTIME_DIR") == self._directory.name:
                    servers.append(process)
        return servers

    def close(self):
        processes = []
        for server in self.list_servers():
            with contextlib.suppress(psutil.NoSuchProcess):
                processes += server.children()
                processes.append(server)
                server.kill()
        # A worker exits when its parent's pipe closes.
        wait_until(lambda: all(map(has_exited, processes)))
        self._directory.cleanup()
