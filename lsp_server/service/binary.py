"""The binary rule, for a front end that lists files."""

from lsp_server.files.text import is_binary_file

__all__ = ["is_binary_file"]
