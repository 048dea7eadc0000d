"""What every command derives from its flags: the root, the settings, and how paths are read and printed."""

import contextlib
import os
import posixpath
from collections.abc import Iterable, Iterator
from typing import Any

import click

from lsp_server.cli.flags import collect_settings
from lsp_server.cli.host import Host
from lsp_server.cli.terminal import decode_surrogates, escape_control_characters
from lsp_server.protocol.uris import convert_path_to_uri, extract_relative_path, make_relative
from lsp_server.service.settings import parse_settings
from lsp_server.service.startup import discover_root
lazy from lsp_server.service.context import ClientContext
lazy from lsp_server.service.service import SearchService


class CommandContext:
    def __init__(self, host: Host, options: dict[str, Any]) -> None:
        """Raises click.ClickException."""
        self.host, self.terminal, self.token, self.options = host, host.terminal, host.token, options
        self.settings, problems = parse_settings(collect_settings(options))
        if problems:
            raise click.ClickException(problems[0])
        self.directory = os.path.realpath(host.directory)
        # The search is limited to `base`, and globs and printed paths are relative to it.
        if (root := options["root"]) is None:
            self.root, self.base = discover_root(self.directory), self.directory
        else:
            self.root = self.base = os.path.realpath(self.resolve_argument(root))
            if not os.path.isdir(self.root):
                raise click.ClickException(f"--root: {root} is not a directory")
        self.root_uri = convert_path_to_uri(self.root)
        self._base_prefix = posixpath.join(make_relative(self.base, self.root) or "", "")
        # Set when an error has been reported and the command has continued. It then exits with 2.
        self.has_failed = False

    def resolve_argument(self, path: str) -> str:
        """The absolute form of a path on the command line."""
        absolute = os.path.join(self.directory, path)
        # Below these directories, such names as /dev/stdin and /proc/self mean another file in each process.
        if path == "-" or os.path.normpath(absolute).startswith(("/dev/fd/", "/dev/std", "/proc/")):
            self.host.require_own_process()
        return absolute

    @contextlib.contextmanager
    def open_service(self, *, will_walk: bool = True, use_daemon: bool = False) -> Iterator[SearchService]:
        use_daemon = use_daemon and self.settings.index and not self.options["no_daemon"]
        with self.host.open_service(
            self.root, self.settings, will_walk=will_walk, use_daemon=use_daemon
        ) as service:
            try:
                yield service
            finally:
                self.print_notes(service.workspace.list_warnings())

    @contextlib.contextmanager
    def open_search(
        self, *, use_index: bool = True, use_daemon: bool = True
    ) -> Iterator[tuple[SearchService, ClientContext]]:
        """The service with its index prepared, and a client that sees every write that has finished."""
        refresh = self.options["refresh"]
        will_walk = use_index and refresh is not False
        with self.open_service(will_walk=will_walk, use_daemon=use_daemon) as service:
            if use_index:
                service.workspace.prepare_index(self.token, refresh=refresh is not False)
            yield (
                service,
                ClientContext(self.settings, thorough=refresh is not False, force_refresh=bool(refresh)),
            )
            if will_walk:
                service.workspace.store_changes("text")

    def should_use_color(self) -> bool:
        state, choice = self.terminal.state, self.options["color"]
        return bool(
            choice == "always" or (choice == "auto" and state.stdout_is_terminal and state.allows_color)
        )

    def print_notes(self, notes: Iterable[str]) -> None:
        for note in notes:
            self.terminal.print_error(note)

    def report_failure(self, message: str) -> None:
        self.has_failed = True
        self.terminal.print_error(message)

    def rebase_path(self, path: str) -> str:
        """A root-relative path, made relative to `base`."""
        if path.startswith(self._base_prefix):
            return path[len(self._base_prefix) :]
        return posixpath.relpath(f"/{path}", f"/{self._base_prefix}")

    def rebase_file(self, file: str, uri: str) -> str:
        """The path of a result's file relative to `base`, with any undecodable bytes as surrogates."""
        if not uri.startswith("file:"):
            return file
        # `file` has U+FFFD for those bytes, and only `uri` keeps them.
        return self.rebase_path(extract_relative_path(self.root_uri, uri) if "\ufffd" in file else file)

    def format_path(self, path: str) -> str:
        """A terminal gets valid, escaped text. A pipe gets the name's bytes, and with --null all of them."""
        if self.terminal.state.stdout_is_terminal:
            return escape_control_characters(decode_surrogates(path))
        return path if self.options.get("null") else escape_control_characters(path)

    def write_paths(self, paths: Iterable[str]) -> None:
        self.terminal.write_lines(paths, "\0" if self.options["null"] else "\n")
