"""An MCP client for `codesearch mcp`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.lsp_client import ensure_index
from benchmarks.rpc import RpcClient
from benchmarks.searches import Hit, Search, SearchResult, make_literal_search


class McpClient(RpcClient):
    def __init__(self, root: Path) -> None:
        super().__init__("mcp", root)

    def call_tool(self, tool_name: str, arguments: dict[str, Any]) -> tuple[float, str]:
        """Return the elapsed milliseconds and the text of the answer."""
        response = self.request("tools/call", {"name": tool_name, "arguments": arguments})
        text = "\n".join(part["text"] for part in response.result["content"])
        if response.result.get("isError"):
            raise RuntimeError(f"{tool_name} {arguments}: {text}")
        return response.elapsed_ms, text

    def search(self, search: Search) -> SearchResult:
        if "keywords" in search.params:
            elapsed_ms, text = self.call_tool("CodeSearch", search.params)
            rows = re.findall(r"^([^\[].*?):(\d+): ", text, re.MULTILINE)
            return SearchResult(elapsed_ms, [(file, int(line)) for file, line in rows])
        elapsed_ms, text = self.call_tool("TextSearch", search.params)
        return SearchResult(elapsed_ms, _parse_grouped_hits(text))

    def _initialize(self) -> None:
        client_info = {"name": "benchmark", "version": "1"}
        self.request(
            "initialize", {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": client_info}
        )
        self.notify("notifications/initialized", {})

    def _frame_message(self, body: bytes) -> bytes:
        return body + b"\n"

    def _read_message(self) -> bytes:
        return self._process.stdout.readline()


@contextmanager
def start_idle_mcp_server(root: Path) -> Iterator[McpClient]:
    ensure_index(root)
    with McpClient(root) as client:
        # The first search blocks until the index has been compared with the disk.
        client.search(make_literal_search("warm up"))
        client.wait_until_idle()
        yield client


def _parse_grouped_hits(text: str) -> list[Hit]:
    groups = [re.sub(r"\A(?:Suggested .*\n)*", "", group) for group in text.split("\n\n")]
    return [
        (group.partition("\n")[0], int(line)) for group in groups for line in re.findall(r"\n(\d+): ", group)
    ]
