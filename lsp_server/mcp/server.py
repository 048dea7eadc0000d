"""Serves the tools over MCP on standard input and output."""

import asyncio
import logging
import os
from typing import Any, NoReturn

from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from lsp_server import __version__
from lsp_server.mcp.pages import truncate_text
from lsp_server.mcp.tool import Tool, ToolCall
from lsp_server.mcp.tools import INSTRUCTIONS, TOOLS
from lsp_server.protocol.cancellation import CancellationToken, CancelledError
from lsp_server.protocol.errors import InvalidParamsError, RequestFailedError
from lsp_server.protocol.settings import Settings
from lsp_server.protocol.uris import WorkspaceFolder
from lsp_server.service.context import ClientContext
from lsp_server.service.secrets import SecretDetector
from lsp_server.service.service import SearchService
from lsp_server.service.startup import InitialWalk
from lsp_server.system.runtime import configure_gc_for_server

_MAX_ERROR_BYTES = 1_000

_log = logging.getLogger(__name__)


class _LogReporter:
    def report_progress(self, title: str, share: float | None) -> None:
        """An MCP client does not display indexing progress."""

    def warn(self, message: str) -> None:
        _log.warning("%s", message)


def serve(root: str, settings: Settings, initial_walks: dict[str, InitialWalk]) -> NoReturn:
    configure_gc_for_server()
    service = SearchService(settings, _LogReporter(), live=True, initial_walks=initial_walks)
    service.workspace.set_folders([WorkspaceFolder.from_path(root)])
    server = create_server(
        service, ClientContext(settings, thorough=True, secret_filter=SecretDetector().find_secret_files)
    )

    async def run_server() -> NoReturn:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())
        # This does not join threads: index writes are atomic, and workers exit when their input closes.
        os._exit(0)

    asyncio.run(run_server())


def create_server(service: SearchService, client: ClientContext) -> Server[Any]:
    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[_describe_tool(tool) for tool in TOOLS if tool.is_available(service)]
        )

    async def call_tool(_context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        tool = next((tool for tool in TOOLS if tool.name == params.name and tool.is_available(service)), None)
        if tool is None:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool: {params.name[:100]!r}")
        call = ToolCall(service, client, CancellationToken())
        try:
            return _make_result(await asyncio.to_thread(tool.run, call, params.arguments))
        except (InvalidParamsError, RequestFailedError) as error:
            return _make_result(truncate_text(str(error), _MAX_ERROR_BYTES), is_error=True)
        except CancelledError:
            return _make_result("The search timed out.", is_error=True)
        finally:
            # This stops the thread when the client cancels the request.
            call.token.cancel()

    return Server(
        "codesearch",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _describe_tool(tool: Tool) -> types.Tool:
    annotations = types.ToolAnnotations(read_only_hint=tool.is_read_only, destructive_hint=False)
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.build_schema(),
        annotations=annotations,
    )


def _make_result(text: str, *, is_error: bool = False) -> types.CallToolResult:
    content = types.TextContent(type="text", text=text.encode(errors="replace").decode())
    return types.CallToolResult(content=[content], is_error=is_error)
