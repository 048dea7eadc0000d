"""The `codesearch` command group, and the exit status of each kind of failure."""

from typing import Any, override

import click
from click.shell_completion import CompletionItem

from lsp_server import __version__
from lsp_server.cli.context import CommandContext
from lsp_server.cli.flags import WORKSPACE_FLAGS, translate_param_names
from lsp_server.cli.host import Host, OwnProcessRequiredError
from lsp_server.cli.lookup import run_files, run_symbols
from lsp_server.cli.maintenance import run_recreate, run_status, run_stop, run_update
from lsp_server.cli.replace import run_replace
from lsp_server.cli.search import run_search
from lsp_server.cli.terminal import OutputClosedError
from lsp_server.protocol.cancellation import CancelledError
from lsp_server.protocol.errors import InvalidParamsError, RequestFailedError
from lsp_server.service.startup import start_initial_walks
lazy from lsp_server.lsp.start import serve as serve_lsp
lazy from lsp_server.mcp.server import serve as serve_mcp

_SEARCHING_COMMANDS = (run_search, run_replace, run_symbols, run_files)


def run_command(arguments: list[str], host: Host) -> int:
    """Returns the exit status, with any failure reported."""
    try:
        options: dict[str, Any] = {"standalone_mode": False, "windows_expand_args": False, "obj": host}
        return codesearch.main(arguments, "codesearch", **options) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except click.ClickException as error:
        host.terminal.print_error(error.format_message())
    except click.Abort:
        return 130
    except OutputClosedError, SystemExit:
        # Click raises SystemExit after shell completion, and when the reader of the help has left.
        return 0
    except OwnProcessRequiredError:
        pass
    except CancelledError:
        host.terminal.print_error("the search timed out")
    except (InvalidParamsError, RequestFailedError) as error:
        host.terminal.print_error(translate_param_names(str(error)))
    except OSError as error:
        host.terminal.print_error(str(error))
    except Exception as error:
        host.terminal.print_error(f"internal error: {error!r}")
    return 2


class _DefaultToSearchGroup(click.Group):
    """Runs `search` unless the first argument is a subcommand or one of the group's own flags."""

    @override
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        own_flags = [flag for parameter in self.get_params(ctx) for flag in parameter.opts]
        if args and args[0] not in self.commands and args[0] not in own_flags:
            args = ["search", *args]
        return super().parse_args(ctx, args)

    @override
    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        if incomplete.startswith("-"):
            return run_search.shell_complete(click.Context(run_search, ctx), incomplete)
        return super().shell_complete(ctx, incomplete)


@click.group(
    cls=_DefaultToSearchGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    subcommand_metavar="PATTERN [PATH]... | COMMAND [ARGS]...",
)
@click.version_option(__version__, "--version", "-V", message="%(prog)s %(version)s")
@click.pass_context
def codesearch(context: click.Context) -> None:
    """Indexed text, regex and symbol search. The index is built and refreshed as needed.

    With no command, it runs `search`, whose flags `codesearch search --help` lists.
    """
    if context.invoked_subcommand not in [command.name for command in _SEARCHING_COMMANDS]:
        context.obj.require_own_process()


@codesearch.command("serve")
@click.option("--stdio", is_flag=True, expose_value=False, help="Accepted for clients that always pass it.")
@click.option("--clientProcessId", hidden=True, expose_value=False)
def run_lsp_server() -> None:
    """Run the language server on standard input and output."""
    serve_lsp()


@codesearch.command("mcp", params=list(WORKSPACE_FLAGS))
@click.pass_obj
def run_mcp_server(host: Host, /, **options: Any) -> None:
    """Run the MCP server for coding agents on standard input and output."""
    # An agent is confined to the directory that it was given, never to an enclosing project.
    context = CommandContext(host, options | {"root": options["root"] or host.directory})
    initial_walks = start_initial_walks([context.root], live=True, settings=context.settings)
    try:
        serve = serve_mcp
    except ModuleNotFoundError as error:
        raise click.ClickException(f"{error}: install codesearch-lsp with its extra `mcp`") from None
    serve(context.root, context.settings, initial_walks)


for _command in (*_SEARCHING_COMMANDS, run_update, run_recreate, run_status, run_stop):
    codesearch.add_command(_command)
