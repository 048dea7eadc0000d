"""The `codesearch` command. A warm run imports nothing but `daemon.client`."""

import gc
import os
import sys

lazy from lsp_server.daemon.client import forward_command
lazy from lsp_server.daemon.interpreter import configure_interpreter
lazy from lsp_server.daemon.local import run_in_process
lazy from lsp_server.lsp.start import serve

_INTERRUPTED_STATUS = 130


def main() -> None:
    # Imports make no garbage, and a command is over before it has made much. Servers enable it again.
    gc.disable()
    arguments = sys.argv[1:]
    try:
        if arguments in (["serve"], ["serve", "--stdio"]):
            # An editor's first walk starts sooner if it does not wait for the import of the command line.
            configure_interpreter()
            serve()
        exit_status = forward_command(arguments)
        if exit_status is None:
            configure_interpreter()
            exit_status = run_in_process(arguments)
    except KeyboardInterrupt:
        exit_status = _INTERRUPTED_STATUS
    # All output is flushed as it is written, and finalizing the interpreter takes longer than a search.
    os._exit(exit_status)


if __name__ == "__main__":
    main()
