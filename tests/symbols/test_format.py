"""Stored pages and keys that were computed in another way give wrong symbols, so `FORMAT` must differ."""

import zlib
from importlib import resources

import numpy as np

from lsp_server.index import schema
from lsp_server.symbols.names import compute_page_keys, join_names
from lsp_server.symbols.pages import unpack_page
from lsp_server.symbols.parsing import ParseJob, parse_file

# When this test fails, raise FORMAT, then record the new pair.
FINGERPRINT = (7, 1395375468)


def test_the_format_changes_with_the_symbol_layer():
    (packed,) = parse_file(ParseJob("", "a.py", "utf-8", False, "class A:\n  ö = 1; size = 2\n".encode()))
    page = unpack_page(packed.data)
    keys = compute_page_keys(join_names([b"getUserById", b"MAX_32_size", "größe".encode()]), [b"Shop.Cart"])
    queries = sorted(resources.files("lsp_server.symbols").joinpath("queries").iterdir(), key=str)
    parts = [
        page.names,
        bytes(page.encoded_details),
        np.sort(keys).astype("<u2").tobytes(),
        *(query.read_text("utf-8").encode() for query in queries),
    ]
    assert (schema.FORMAT, zlib.crc32(b"".join(parts))) == FINGERPRINT
