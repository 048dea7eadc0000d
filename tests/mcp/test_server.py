"""The MCP protocol: the handshake, the list of tools, and errors."""

import asyncio
import json
import os
import re
from pathlib import Path

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from lsp_server.mcp.tools import TOOLS
from lsp_server.protocol.options import list_options
from lsp_server.protocol.params import SearchParams
from tests.client import COMMAND
from tests.trees import write_files

TOOL_NAMES = ["CodeSearch", "TextSearch", "SymbolSearch", "FileSearch", "Outline", "UpdateIndex"]
INVALID_PARAMS = -32602


def test_the_sdk_client_gets_instructions_tools_and_answers(root):
    async def run_session():
        server = StdioServerParameters(
            command=COMMAND[0], args=[*COMMAND[1:], "mcp"], cwd=root, env=dict(os.environ)
        )
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            instructions = (await session.initialize()).instructions
            assert all(
                name in instructions for name in ("TextSearch", "SymbolSearch", "FileSearch", "Outline")
            )
            assert [tool.name for tool in (await session.list_tools()).tools] == TOOL_NAMES
            result = await session.call_tool("CodeSearch", {"keywords": ["mark"]})
            assert (result.is_error, result.content[0].text) == (False, "a:1: mark")

    write_files(root, {"a": "mark"})
    asyncio.run(run_session())


def test_janitos_handshake(start_mcp):
    client = start_mcp({"a": "mark"})
    assert client.initialize_result["protocolVersion"] == "2024-11-05"
    tools = client.list_tools()
    assert "$ref" not in json.dumps(tools)
    assert len(json.dumps(tools)) < 7000
    assert tools[0]["inputSchema"]["required"] == ["keywords"]
    for tool in tools:
        assert all(
            schema["type"] and schema["description"] for schema in tool["inputSchema"]["properties"].values()
        )
    response = client.request("tools/call", {"name": "CodeSearch", "arguments": {"keywords": ["mark"]}})
    assert response["result"]["content"] == [{"type": "text", "text": "a:1: mark"}]
    client.process.stdin.close()
    assert client.process.wait(30) == 0
    client.process.stdin = None


def test_schemas_derive_from_the_search_params():
    schema = next(tool for tool in TOOLS if tool.name == "TextSearch").build_schema()
    description = list_options(SearchParams)["whole_word"].description
    assert schema["properties"]["wholeWord"] == {"type": "boolean", "description": description}


def test_an_unknown_or_unlisted_tool_is_a_protocol_error(start_mcp):
    client = start_mcp({"a": "mark"}, "--no-index", "--no-symbols")
    assert [tool["name"] for tool in client.list_tools()] == ["TextSearch", "FileSearch"]
    for name in ("Absent", "SymbolSearch"):
        error = client.request("tools/call", {"name": name, "arguments": {"query": "a"}})["error"]
        assert (error["code"], name in error["message"]) == (INVALID_PARAMS, True)
    assert client.call("TextSearch", pattern="mark") == "a\n1: mark"


def test_invalid_arguments_are_tool_errors_that_name_the_argument(start_mcp):
    client = start_mcp({"a": "mark"})
    for tool_name, arguments, expected_name in [
        ("TextSearch", {"pattern": 1}, "pattern"),
        ("TextSearch", {}, "pattern"),
        ("TextSearch", {"pattern": "a", "query": "a"}, "query"),
        ("TextSearch", {"pattern": "a", "noIgnore": True}, "noIgnore"),
        ("TextSearch", {"pattern": "a", "offset": -1}, "offset"),
        ("TextSearch", {"pattern": "a", "output": "all"}, "output"),
        ("TextSearch", {"pattern": "a", "paths": ["absent"]}, "absent"),
        ("TextSearch", {"pattern": "a", "é" * 9000: 1}, "é"),
        ("CodeSearch", {}, "keywords"),
        ("Outline", {"path": "."}, "path"),
        ("Outline", {"path": "a\0"}, "path"),
    ]:
        answer = client.call(tool_name, **arguments)
        assert answer.startswith("error: ")
        assert expected_name in answer
    assert client.call("TextSearch", pattern="mark", query=None, paths=[]) == "a\n1: mark"


def test_a_call_sees_every_earlier_write(start_mcp, root):
    client = start_mcp({"a.py": "pass\n"})
    assert client.call("UpdateIndex", recreate=True).startswith("1 added")
    for number in range(20):
        write_files(root, {f"d{number}/b": f"fresh{number}"})
        assert client.call("CodeSearch", keywords=[f"fresh{number}"]) == f"d{number}/b:1: fresh{number}"


def test_the_manual_lists_every_tool_and_argument():
    page = (Path(__file__).parents[2] / "docs/agents.md").read_text(encoding="utf-8")
    table = page.split("## Tools\n\n")[1].split("\n\n")[0]
    rows = [line.split("|")[1:] for line in table.splitlines() if line.startswith("| `")]
    documented = {row[0].strip(" `"): set(re.findall(r"`(\w+)`", row[1])) for row in rows}
    assert documented == {tool.name: set(tool.build_schema()["properties"]) for tool in TOOLS}
