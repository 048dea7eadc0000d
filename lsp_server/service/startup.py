"""What a front end calls before it imports the service, so that the walk overlaps the import."""

from lsp_server.workspace.initial_walk import InitialWalk, is_unindexable_root, start_initial_walks
lazy from lsp_server.workspace.discovery import discover_root

__all__ = ["InitialWalk", "discover_root", "is_unindexable_root", "start_initial_walks"]
