"""A small LSP client that drives a real server process over stdio."""

import itertools
import json
import os
import queue
import subprocess
import sys
import threading
import time
from collections import defaultdict

import psutil

COMMAND = [sys.executable, "-P", "-m", "lsp_server"]
TIMEOUT_SECONDS = 60


class LspError(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


def wait_until(condition, seconds=TIMEOUT_SECONDS):
    """The first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


def has_exited(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def list_locations(result):
    return [f"{hit['file']}:{hit['line']}" for hit in result["hits"]]


def build_workspace_folder(path):
    return {"uri": path.as_uri(), "name": path.name}


class Client:
    def __init__(self, *roots, settings=None, capabilities=None, env=None, params=None, command=None):
        self.process = subprocess.Popen(
            command or [*COMMAND, "serve", "--stdio"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | (env or {}),
        )
        self.roots = roots
        self.notifications = []
        # What the client answers to `workspace/configuration`.
        self.configuration = None
        self._answers = defaultdict(queue.SimpleQueue)
        self._ids = itertools.count(1)
        self._lock = threading.Lock()
        threading.Thread(target=self._read, daemon=True).start()
        self.initialized = self.request(
            "initialize",
            {
                "processId": os.getpid(),
                "rootUri": None,
                "workspaceFolders": [build_workspace_folder(root) for root in roots],
                "capabilities": capabilities or {},
                "initializationOptions": settings,
                **(params or {}),
            },
        )
        self.notify("initialized", {})

    def send(self, message):
        self.send_bytes(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def send_bytes(self, body):
        with self._lock:
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            self.process.stdin.flush()

    def notify(self, method, params):
        self.send({"method": method, "params": params})

    def start(self, method, params=None):
        number = next(self._ids)
        self._answers[number] = queue.SimpleQueue()
        self.send({"id": number, "method": method, **({} if params is None else {"params": params})})
        return number

    def finish(self, number):
        answer = self._answers[number].get(timeout=TIMEOUT_SECONDS)
        if "error" in answer:
            raise LspError(answer["error"])
        return answer["result"]

    def has_response(self, number):
        return not self._answers[number].empty()

    def request(self, method, params=None):
        return self.finish(self.start(method, params))

    def search(self, **params):
        return self.request("codesearch/search", params)

    def find(self, pattern, **params):
        return list_locations(self.search(pattern=pattern, exhaustive=True, **params))

    def find_symbols(self, query):
        return self.request("workspace/symbol", {"query": query})

    def update(self, **params):
        return self.request("codesearch/update", params)

    def get_status(self):
        return self.request("codesearch/status")["roots"][0]

    def wait_until_ready(self, layer="index"):
        wait_until(lambda: all(root[layer] == "ready" for root in self.request("codesearch/status")["roots"]))
        return self

    def open(self, path, text):
        document = {"uri": path.as_uri(), "languageId": "plaintext", "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})

    def edit(self, path, text, start=None, end=None):
        change = {"text": text}
        if start:
            ends = (dict(zip(("line", "character"), at, strict=True)) for at in (start, end or start))
            change["range"] = dict(zip(("start", "end"), ends, strict=True))
        document = {"uri": path.as_uri(), "version": 2}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})

    def save(self, path):
        self.notify("textDocument/didSave", {"textDocument": {"uri": path.as_uri()}})

    def close(self, path):
        self.notify("textDocument/didClose", {"textDocument": {"uri": path.as_uri()}})

    def change_folders(self, added=(), removed=()):
        event = {
            "added": list(map(build_workspace_folder, added)),
            "removed": list(map(build_workspace_folder, removed)),
        }
        self.notify("workspace/didChangeWorkspaceFolders", {"event": event})

    def list_received(self, method):
        return [message["params"] for message in self.notifications if message["method"] == method]

    def list_warnings(self):
        return [params["message"] for params in self.list_received("window/showMessage")]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _read(self):
        stream = self.process.stdout
        while line := stream.readline():
            length = int(line.removeprefix(b"Content-Length:"))
            while stream.readline().strip():
                pass
            message = json.loads(stream.read(length))
            if "method" not in message:
                self._answers[message["id"]].put(message)
                continue
            self.notifications.append(message)
            if "id" in message:
                asks_settings = message["method"] == "workspace/configuration"
                self.send({"id": message["id"], "result": [self.configuration] if asks_settings else None})
