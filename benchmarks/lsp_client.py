"""An LSP client for `codesearch serve`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks import index_directory
from benchmarks.peers import ripgrep
from benchmarks.processes import CODESEARCH, get_elapsed_ms, wait_until
from benchmarks.rpc import Response, RpcClient
from benchmarks.searches import Search, SearchResult

# The default deadline would report a slow search as a wrong result.
ALL_HITS = {"exhaustive": True, "timeoutMs": 300_000}


class LspClient(RpcClient):
    def __init__(
        self,
        root: Path,
        *,
        executable: Path = CODESEARCH,
        environment: dict[str, str] | None = None,
        **settings: Any,
    ) -> None:
        """`environment` overrides variables of the server. By default, its PATH includes ripgrep."""
        search_path = f"{ripgrep.find_executable().parent}{os.pathsep}{os.environ['PATH']}"
        super().__init__("serve", root, os.environ | {"PATH": search_path} | (environment or {}), executable)
        self._settings = settings
        self.backend: str | None = None
        """The backend of the latest search."""

    def search_first_page(self, search: Search) -> SearchResult:
        return self._search(search.params)

    def search_all_hits(self, search: Search) -> SearchResult:
        return self._search(search.params | ALL_HITS)

    def search_symbols(self, query: str) -> Response:
        return self.request("workspace/symbol", {"query": query})

    def notify_saved(self, file: Path) -> None:
        self.notify("textDocument/didSave", {"textDocument": {"uri": file.as_uri()}})

    def get_status(self) -> dict[str, Any]:
        return self.request("codesearch/status", {}).result["roots"][0]

    def wait_for_text_index(self) -> float:
        """Milliseconds from the start of the process until the text index is stored."""
        self.request("codesearch/update", {})
        return get_elapsed_ms(self.started)

    def wait_for_symbols(self) -> float:
        """Milliseconds from the start of the process until the symbol table is full."""
        wait_until(
            lambda: self.get_status()["symbols"] != "building",
            "the symbols",
            interval_seconds=0.2,
            timeout_seconds=900,
        )
        if (status := self.get_status())["symbols"] != "ready":
            raise RuntimeError(f"the symbol table is {status['symbols']}: {status.get('error')}")
        return get_elapsed_ms(self.started)

    def wait_until_indexed(self) -> None:
        """Wait for the text index, the symbol table, and the background merge that follows them."""
        self.wait_for_text_index()
        self.wait_for_symbols()
        self.wait_for_merge()

    def wait_for_merge(self) -> None:
        """Wait until the server is idle and has merged the segments of its index."""
        self.wait_until_idle()
        wait_until(
            lambda: not self.get_status().get("merging"),
            "the merge",
            interval_seconds=0.2,
            timeout_seconds=900,
        )

    def _search(self, params: dict[str, Any]) -> SearchResult:
        response = self.request("codesearch/search", params)
        if response.result["timedOut"]:
            raise TimeoutError(f"the search timed out: {params}")
        self.backend = response.result["backend"]
        return SearchResult(
            response.elapsed_ms, [(hit["file"], hit["line"]) for hit in response.result["hits"]]
        )

    def _initialize(self) -> None:
        params = {
            "processId": os.getpid(),
            "rootUri": self.root.as_uri(),
            "workspaceFolders": [{"uri": self.root.as_uri(), "name": self.root.name}],
            "capabilities": {"window": {"workDoneProgress": True}},
            "initializationOptions": self._settings,
        }
        self.request("initialize", params)
        self.notify("initialized", {})

    def _frame_message(self, body: bytes) -> bytes:
        return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)

    def _read_message(self) -> bytes:
        length = 0
        while header := self._process.stdout.readline().strip():
            name, _, value = header.partition(b":")
            if name.lower() == b"content-length":
                length = int(value)
        return self._process.stdout.read(length)


@contextmanager
def start_idle_server(root: Path) -> Iterator[LspClient]:
    """Yield an idle server with every feature on. It reuses the stored index, or completes it."""
    with LspClient(root) as server:
        server.wait_until_indexed()
        index_directory.warm_page_cache(root / index_directory.DIRECTORY_NAME)
        yield server


def ensure_index(root: Path) -> None:
    with start_idle_server(root):
        pass
