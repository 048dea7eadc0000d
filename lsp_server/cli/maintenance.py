"""The commands that update or describe the index and the background server."""

import time
from typing import Any

import click
import msgspec

from lsp_server.cli.context import CommandContext
from lsp_server.cli.flags import JSON_FLAG, ROOT_FLAG, WORKSPACE_FLAGS
from lsp_server.cli.host import Host
from lsp_server.cli.terminal import decode_surrogates, escape_control_characters
from lsp_server.protocol.daemon import ServerStatus


@click.command("update", params=[JSON_FLAG, *WORKSPACE_FLAGS])
@click.pass_obj
def run_update(host: Host, /, **options: Any) -> None:
    """Bring the text index up to date with the disk."""
    _update_index(CommandContext(host, options), recreate=False)


@click.command("recreate", params=[JSON_FLAG, *WORKSPACE_FLAGS])
@click.pass_obj
def run_recreate(host: Host, /, **options: Any) -> None:
    """Rebuild the index."""
    _update_index(CommandContext(host, options), recreate=True)


@click.command("status", params=[JSON_FLAG, *WORKSPACE_FLAGS])
@click.pass_obj
def run_status(host: Host, /, **options: Any) -> None:
    """Describe the index and the background server, and name the skipped files. Writes nothing."""
    context = CommandContext(host, options)
    server = host.query_server(context.root)
    with context.open_service() as service:
        status = service.get_status(context.token)
    (root,) = status.roots
    # This process builds nothing, so it reports an incomplete table as off.
    if (
        server
        and server.builds_symbols
        and context.settings.symbols
        and (root.index, root.symbols) == ("ready", "off")
    ):
        root.symbols = "building"
    if options["as_json"]:
        context.terminal.write_bytes(
            msgspec.json.encode(msgspec.to_builtins(status) | {"server": server}) + b"\n"
        )
        return
    rows = [
        ("root", decode_surrogates(context.root)),
        ("index", root.index),
        ("symbols", root.symbols),
        ("files", f"{root.files:,}"),
        ("database", f"{root.index_path} ({root.index_bytes:,} bytes)" if root.index_bytes else "none"),
        ("updated", _format_time(root.last_update) if root.last_update else "never"),
        ("scanner", status.scanner),
        ("server", _describe_server(server) if server else "none"),
        *(("skipped", f"{each.file}: {each.reason}") for each in root.skipped),
    ]
    context.terminal.write_lines(f"{label:9}{escape_control_characters(value)}" for label, value in rows)


@click.command("stop", params=[ROOT_FLAG])
@click.pass_obj
def run_stop(host: Host, /, **options: Any) -> None:
    """Stop the background server of the root."""
    context = CommandContext(host, options)
    if not (server := host.query_server(context.root, stop=True)):
        message = "no background server is running"
    elif server.active_commands:
        message = f"the background server (pid {server.pid}) exits after its active commands"
    else:
        message = f"stopped the background server (pid {server.pid})"
    context.terminal.write_lines([message])


def _update_index(context: CommandContext, *, recreate: bool) -> None:
    with context.open_service() as service:
        if not service.workspace.has_index():
            raise click.ClickException("there is no index with --no-index, or of a home directory or a drive")
        result = service.update_index(context.token, recreate=recreate)
    as_json = context.options["as_json"]
    context.terminal.write_lines(
        [msgspec.json.encode(result).decode() if as_json else result.format_summary()]
    )


def _describe_server(server: ServerStatus) -> str:
    return (
        f"pid {server.pid}, since {_format_time(server.started)}, commands served: {server.served_commands:,}"
    )


def _format_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(seconds))
