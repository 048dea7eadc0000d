"""For random text, encodings and line endings, a replace equals a plain substitution of the bytes."""

import codecs
import random
import re

import pytest

from tests.cli.runner import run_bytes
from tests.trees import write_files

FILE_COUNT = 120
# The byte-order mark, the codec, and the pieces that its files hold besides the ASCII ones.
ENCODINGS = {
    "utf-8": [
        (b"", "utf-8", []),
        (b"", "utf-8", ["é", "😀", "\u2028", "\x85", "\ufffd", "e\u0301"]),
        (codecs.BOM_UTF8, "utf-8", ["é", "😀", "\ufeff"]),
        # These surrogates stand for undecodable bytes. The last two sequences are truncated characters.
        (b"", "utf-8", ["é", "\udce9.", "\udcff\udcfe.", "\udce2\udc82.", "\udcf0\udc9f\udc98."]),
        (codecs.BOM_UTF16_LE, "utf-16-le", ["é", "😀", "\u0a0d"]),
        (codecs.BOM_UTF16_BE, "utf-16-be", ["é", "😀", "\u0a0d"]),
        (codecs.BOM_UTF32_LE, "utf-32-le", ["😀"]),
    ],
    "shift_jis": [(b"", "cp932", ["表", "ソ", "ｱ"]), (codecs.BOM_UTF8, "utf-8", ["😀"])],
    "windows-1251": [(b"", "cp1251", ["ж", "…"])],
}
# The arguments, and the same substitution for `re` over text with its original line endings.
SUBSTITUTIONS = {
    "literal": (["cat", "tiger"], "cat", "tiger"),
    "deletion": (["cat", ""], "cat", ""),
    "groups": (["--regex", "(c)(a+)t", "$2${1}x$1"], "(c)(a+)t", r"\2\1x\1"),
    "look-around": (["--regex", "(?<= )c(a)(?=t)", "[$1]"], "(?<= )c(a)(?=t)", r"[\1]"),
    "joined lines": (["--regex", r"t\n+c", "t-c"], r"t[\r\n]+c", "t-c"),
}


def generate_files(seed, encodings):
    """By name: the byte-order mark, the codec and the text."""
    rng = random.Random(seed)
    files = {}
    for number in range(FILE_COUNT):
        bom, codec, extra_pieces = rng.choice(encodings)
        endings = rng.choice([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", "\r"]])
        pieces = [
            "cat",
            "cat",
            "caat",
            "Cat",
            " ",
            "\t",
            "\f",
            "x" * 40,
            "--",
            "\\",
            *extra_pieces,
            *endings * 3,
        ]
        pieces += ["filler" + endings[0]] * rng.choice([0, 60])
        text = "".join(rng.choices(pieces, k=rng.choice([0, 1, 2, 5, 30, 300])))
        files[f"d{number % 3}/f{number}"] = bom, codec, "." * text.startswith(("\ufeff", "\udcff")) + text
    return files


def encode_files(files, pattern=None, replacement=None):
    return {
        name: bom + (re.sub(pattern, replacement, text) if pattern else text).encode(codec, "surrogateescape")
        for name, (bom, codec, text) in files.items()
    }


def read_files(root, names):
    return {name: (root / name).read_bytes() for name in names}


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("substitution", SUBSTITUTIONS)
def test_write_equals_a_plain_substitution(root, encoding, substitution):
    arguments, pattern, replacement = SUBSTITUTIONS[substitution]
    files = generate_files(f"{encoding} {substitution}", ENCODINGS[encoding])
    write_files(root, encode_files(files))
    exit_status, _, errors = run_bytes(root, "replace", "--write", "-E", encoding, *arguments)
    assert (exit_status, errors) == (0, b"")
    assert read_files(root, files) == encode_files(files, pattern, replacement)


@pytest.mark.parametrize("substitution", SUBSTITUTIONS)
def test_the_applied_diff_equals_a_plain_substitution(root, substitution):
    arguments, pattern, replacement = SUBSTITUTIONS[substitution]
    files = generate_files(substitution, [each for each in ENCODINGS["utf-8"] if each[1] == "utf-8"])
    exit_status, diff, errors = run_bytes(write_files(root, encode_files(files)), "replace", *arguments)
    assert (exit_status, errors, read_files(root, files)) == (0, b"", encode_files(files))
    assert run_bytes(root, "apply", command=["git"], stdin=diff)[0] == 0
    assert read_files(root, files) == encode_files(files, pattern, replacement)


@pytest.mark.parametrize(
    "arguments",
    [
        ("^", "> "),
        ("$", ";"),
        ("cat", r"a\nb"),
        (r"\n", ""),
        (r"cat\n", "x"),
        (r"(?s).+", ""),
        (r"\n", r"\n\n"),
    ],
)
def test_the_applied_diff_equals_the_write(root, arguments):
    files = encode_files(generate_files(repr(arguments), ENCODINGS["utf-8"][:3]))
    written = write_files(root.with_name("written"), files)
    assert run_bytes(written, "replace", "--regex", "-U", "--write", *arguments)[0] == 0
    diff = run_bytes(write_files(root, files), "replace", "--regex", "-U", *arguments)[1]
    assert run_bytes(root, "apply", command=["git"], stdin=diff)[0] == 0
    assert read_files(root, files) == read_files(written, files) != files
