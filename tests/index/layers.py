"""Builds and inspects an index in the test's own process."""

import contextlib
import sqlite3

from lsp_server.files.listing import Listing
from lsp_server.files.walk import Walker
from lsp_server.index.build import add_text_blocks
from lsp_server.index.merge import merge_layer
from lsp_server.index.update import LayerSpec, update_layer
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.workers.pool import Pool


def get_database_path(root):
    return root / ".janito/codesearch.db"


def execute_sql(path, *statements):
    """The rows of the last statement."""
    with contextlib.closing(sqlite3.connect(path, timeout=30)) as connection, connection:
        return [connection.execute(statement).fetchall() for statement in statements][-1]


def list_files(store):
    return Listing.from_walk(Walker(store.root).walk([""], CancellationToken()))


def update_store(store, layer="text", add_blocks=add_text_blocks, recreate=False):
    with contextlib.closing(Pool("lsp_server.index.build")) as pool:
        return update_layer(
            store,
            LayerSpec(layer, add_blocks, lambda _listing, file_ids: file_ids),
            lambda: list_files(store),
            recreate=recreate,
            pool=pool,
            token=CancellationToken(),
            report_progress=lambda _fraction: None,
        )


def merge_store(store, layer="text", token=None):
    with contextlib.closing(Pool("lsp_server.index.build")) as pool:
        merge_layer(store, layer, pool, token or CancellationToken())
