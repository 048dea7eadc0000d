"""Text as clients count and receive it."""

import os
from typing import Literal

PositionEncoding = Literal["utf-8", "utf-16", "utf-32"]


def count_columns(text: str, encoding: PositionEncoding) -> int:
    """How many columns `text` takes."""
    if encoding == "utf-32" or text.isascii():
        return len(text)
    if encoding == "utf-8":
        return len(text.encode("utf-8", "surrogatepass"))
    # This codec writes a byte-order mark, but unlike `utf-16-le` it needs no lookup.
    return len(text.encode("utf-16", "surrogatepass")) // 2 - 1


def replace_surrogates(path: str) -> str:
    """A path that JSON can carry: bytes of a name that are not UTF-8 show as U+FFFD."""
    return path if path.isascii() else os.fsencode(path).decode(errors="replace")
