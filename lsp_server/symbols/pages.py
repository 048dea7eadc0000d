"""A page holds consecutive definitions of one file, compressed. It is the symbol layer's block."""

import zlib

import msgspec


class PageDetails(msgspec.Struct, array_like=True, gc=False):
    """All lists but the last are parallel to the page's names."""

    containers: list[bytes]
    # LSP's SymbolKind, negated for a declaration.
    kinds: list[int]
    # The line of each name, from 0, minus that of the previous name.
    line_deltas: list[int]
    # How many lines of the definition lie before and after the line of its name.
    leading_line_counts: list[int]
    trailing_line_counts: list[int]
    # By position encoding. A page of ASCII lines has only "utf-8".
    columns: dict[str, list[int]]
    # The definitions of earlier pages that enclose the start of this one: the qualified name and last line.
    enclosing: list[tuple[bytes, int]]


class Page(msgspec.Struct, array_like=True, gc=False):
    # A name list, as `symbols.names` defines it.
    names: bytes
    # Decoded on demand, because most pages that are read hold no match.
    encoded_details: msgspec.Raw

    def decode_details(self) -> PageDetails:
        return _DETAILS_DECODER.decode(self.encoded_details)


def pack_page(names: bytes, details: PageDetails) -> bytes:
    return zlib.compress(msgspec.msgpack.encode((names, details)), wbits=_RAW_DEFLATE)


def unpack_page(packed: bytes) -> Page:
    return _PAGE_DECODER.decode(zlib.decompress(packed, _RAW_DEFLATE))


# The index has checksums of its own.
_RAW_DEFLATE = -zlib.MAX_WBITS
_PAGE_DECODER = msgspec.msgpack.Decoder(Page)
_DETAILS_DECODER = msgspec.msgpack.Decoder(PageDetails)
