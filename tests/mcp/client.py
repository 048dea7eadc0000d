"""A synchronous MCP client that drives a real server process, speaking as janito does."""

import itertools
import json
import re
import subprocess

from lsp_server.protocol.limits import MAX_ANSWER_BYTES
from tests.client import COMMAND


class McpClient:
    def __init__(self, root, *flags):
        self.process = subprocess.Popen(
            [*COMMAND, "mcp", *flags],
            cwd=root,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        self._ids = itertools.count(1)
        client_info = {"name": "janito", "version": "1"}
        params = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": client_info}
        self.initialize_result = self.request("initialize", params)["result"]
        self._send_message(method="initialized")

    def request(self, method, params=None):
        self._send_message(id=next(self._ids), method=method, params=params or {})
        return json.loads(self.process.stdout.readline())

    def list_tools(self):
        return self.request("tools/list")["result"]["tools"]

    def call(self, tool_name, **arguments):
        """Return the answer, prefixed with "error: " if the tool failed."""
        result = self.request("tools/call", {"name": tool_name, "arguments": arguments})["result"]
        [content] = result["content"]
        assert len(content["text"].encode()) <= MAX_ANSWER_BYTES
        return "error: " * result.get("isError", False) + content["text"]

    def read_all_pages(self, tool_name, **arguments):
        pages = [self.call(tool_name, **arguments)]
        while next_offset := re.search(r"Next: offset=(\d+)\]$", pages[-1]):
            pages.append(self.call(tool_name, **arguments, offset=int(next_offset[1])))
        return pages

    def close(self):
        self.process.communicate(timeout=60)

    def _send_message(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)


def parse_grouped_hits(answer):
    """Return the (path, line number) of each hit in an answer of TextSearch."""
    hits, path = [], None
    for line in answer.split("\n"):
        if hit := re.match(r"(\d+): ", line):
            hits.append((path, int(hit[1])))
        elif not re.match(r"$|\d+- |@ |\[|Suggested ", line):
            path = line
    return hits
