"""Decoding, and the rule that tells binary files from text."""

import codecs
import os

import pytest

from lsp_server.files.text import detect_encoding, is_binary, open_file, read_content, read_text

# The bytes, the `encoding` setting, and whether the file is binary.
BINARY_CASES = {
    "empty": (b"", "utf-8", False),
    "undecodable, with no NUL": (b"caf\xe9", "utf-8", False),
    "one NUL": (b"a\0", "utf-8", False),
    "one NUL in 50 bytes": ((b"x" * 49 + b"\0") * 4, "utf-8", False),
    "one NUL in 49 bytes": ((b"x" * 48 + b"\0") * 4, "utf-8", True),
    "a NUL and an undecodable byte": (b"x" * 99 + b"\0\xff", "utf-8", True),
    "the same bytes in their encoding": (b"x" * 99 + b"\0\xff", "latin-1", False),
    "a NUL and a real U+FFFD": ("\0 becomes \ufffd".encode(), "utf-8", False),
    "a character across the end of the window": (b"\0" + "é".encode() * 5000, "utf-8", False),
    "an undecodable byte after the window": (b"\0" + b"x" * 8191 + b"\xff", "utf-8", False),
    "NULs after the window": (b"x" * 8192 + bytes(9000), "utf-8", False),
    "UTF-16 with a mark": ("text".encode("utf-16"), "utf-8", False),
    "UTF-32 with a mark": ("text".encode("utf-32"), "utf-8", False),
    "UTF-16 with no mark": ("text".encode("utf-16-le"), "utf-8", True),
    "UTF-16 named by the setting": ("text".encode("utf-16-le"), "utf-16", False),
}


def read_file(tmp_path, raw, encoding="utf-8", **options):
    (tmp_path / "file").write_bytes(raw)
    descriptor, status = open_file(str(tmp_path / "file"))
    try:
        return read_content(descriptor, status.st_size, encoding, **options)
    finally:
        os.close(descriptor)


@pytest.mark.parametrize(("raw", "encoding", "expected"), BINARY_CASES.values(), ids=BINARY_CASES)
def test_binary_rule(tmp_path, raw, encoding, expected):
    assert is_binary(raw, encoding) == expected
    assert (read_file(tmp_path, raw, encoding) is None) == expected
    assert read_file(tmp_path, raw, encoding, allow_binary=True) is not None


@pytest.mark.parametrize(
    ("raw", "encoding", "expected"),
    [
        ("é".encode(), "utf-8", ("é", 0, False)),
        (codecs.BOM_UTF8 + "é".encode(), "latin-1", ("é", 3, False)),
        (b"caf\xe9", "utf-8", ("caf\ufffd", None, True)),
        (b"caf\xe9", "latin-1", ("café", None, False)),
        (b"plain", "latin-1", ("plain", 0, False)),
        ("\ufffd".encode(), "utf-8", ("\ufffd", 0, False)),
        ("é".encode("utf-16") + b"x", "utf-8", ("é\ufffd", None, True)),
        pytest.param(b"x" + "é".encode() * 2**20, "utf-8", ("x" + "é" * 2**20, 0, False), id="large"),
    ],
)
def test_content(tmp_path, raw, encoding, expected):
    content = read_file(tmp_path, raw, encoding)
    assert (content.text.decode(), content.offset, content.has_decode_errors) == expected


@pytest.mark.parametrize(
    ("raw", "encoding"),
    [
        ("é".encode(), "utf-8"),
        ("é".encode(), "utf-8-sig"),
        ("é".encode("utf-8-sig"), "shift_jis"),
        ("\ufeffé".encode("utf-16-be"), "utf-8"),
        ("é".encode("utf-16-le"), "utf-16"),
        ("é".encode("utf-32-le"), "utf-32"),
        ("é".encode("latin-1"), "latin-1"),
    ],
)
def test_the_detected_encoding_reproduces_the_file(raw, encoding):
    codec, bom = detect_encoding(raw, encoding)
    assert bom + codec.encode("é")[0] == raw


def test_a_symbolic_link_is_followed_only_on_request(tmp_path):
    (tmp_path / "target").write_text("text")
    (tmp_path / "link").symlink_to("target")
    assert read_text(str(tmp_path / "link")) == b""
    assert read_text(str(tmp_path / "link"), follow_links=True) == b"text"
