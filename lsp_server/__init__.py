"""Indexed code search, served over LSP, the command line and MCP."""

__version__ = "0.1.0"
