"""`codesearch replace`. Its faults and its seeded properties are in tests/rewrite."""

import os
import shlex
import stat
import sys

import pytest

from tests.cli.runner import run_bytes, run_lines, run_on_terminal
from tests.client import COMMAND
from tests.trees import run_git, write_files


def read_files(root, names):
    return {name: (root / name).read_bytes() for name in names}


def apply_diff(directory, diff):
    assert run_bytes(directory, "apply", command=["git"], stdin=diff)[0] == 0


# The arguments, and the file's content before and after.
REPLACEMENTS = [
    ("old new", "\ufeffold\r\nkeep\nold\rOld", "\ufeffnew\r\nkeep\nnew\rOld"),
    ("old new", b"caf\xe9 old\n", b"caf\xe9 new\n"),
    ("old new", "a\0 old\n", "a\0 new\n"),
    ("old new", "😀é old 😀 old\n", "😀é new 😀 new\n"),
    ("-E latin-1 é è", b"caf\xe9\n", b"caf\xe8\n"),
    ("-E shift_jis old 新", b"\xed\x40 old\n", b"\xed\x40 \x90V\n"),
    ("-E iso-2022-jp old new", "表 old 表\n".encode("iso-2022-jp"), "表 new 表\n".encode("iso-2022-jp")),
    (r"--regex 'get(\w+)(?=\()' 'read$1Async'", "getName(1); getName\r\n", "readNameAsync(1); getName\r\n"),
    (r"--regex '(\w+)$' '<$1>'", "a b\r\nc\r\n", "a <b>\r\n<c>\r\n"),
    (r"--regex , ',\n'", "a,b\r\n", "a,\r\nb\r\n"),
    (r"old '$1\n'", "old\n", "$1\\n\n"),
    ("'a\nb' c", "a\r\nb\r\n", "c\r\n"),
    ("-i old new", "Old OLD\n", "new new\n"),
    ("--preserve-case cat dog", "cat Cat CAT\n", "dog Dog DOG\n"),
    ("-w old new", "old older\n", "new older\n"),
    ("-x old new", "old\nold old\n", "new\nold old\n"),
    ("-e one -e two n", "one two\n", "n n\n"),
    ("--query 'old word:yes' new", "old older\n", "new older\n"),
    ("-- -old -new", "-old\n", "-new\n"),
    ("old ''", "old", ""),
    pytest.param("old new", "old\n" * 5000, "new\n" * 5000, id="past the default caps"),
    pytest.param("old new", "old " * 50_000, "new " * 50_000, id="a long line"),
]


@pytest.mark.parametrize(("arguments", "before", "after"), REPLACEMENTS)
def test_the_diff_and_the_write_give_the_expected_bytes(root, arguments, before, after):
    expected = read_files(write_files(root, {"a": after}), ["a"])
    apply_diff(root, run_bytes(write_files(root, {"a": before}), "replace", *shlex.split(arguments))[1])
    assert read_files(root, ["a"]) == expected
    assert run_bytes(write_files(root, {"a": before}), "replace", "--write", *shlex.split(arguments))[0] == 0
    assert read_files(root, ["a"]) == expected


def test_the_format_of_the_diff(root):
    lines = [f"{number}\n" for number in range(1, 21)]
    lines[1] = lines[2] = lines[17] = "old\n"
    write_files(root, {"a b": "".join(lines), "same": "new\n"})
    assert run_lines(root, "replace", "--regex", "old|new", "new") == (
        0,
        [
            *("--- a/a b\t", "+++ b/a b\t"),
            *("@@ -1,6 +1,6 @@", " 1", "-old", "-old", "+new", "+new", " 4", " 5", " 6"),
            *("@@ -15,6 +15,6 @@", " 15", " 16", " 17", "-old", "+new", " 19", " 20"),
        ],
        [],
    )


def test_a_diff_applies_in_a_subdirectory_and_with_unusual_names(root):
    names = [
        f"d/{name}" for name in ("a b", 'q"\\', "line\nbreak", "tab\t", "é", os.fsdecode(b"\xe9"), "e/f")
    ]
    run_git(write_files(root, dict.fromkeys([*names, "outside"], "old\n")), "init")
    apply_diff(root / "d", run_bytes(root / "d", "replace", "old", "new")[1])
    assert read_files(root, [*names, "outside"]) == dict.fromkeys(names, b"new\n") | {"outside": b"old\n"}
    exit_status, output, (error,) = run_lines(root / "d", "replace", "old", "new", "../outside")
    assert (exit_status, output, "--write" in error) == (2, [], True)


def test_a_diff_of_another_root_applies_in_the_working_directory(root):
    apply_diff(
        root, run_bytes(write_files(root, {"d/a": "old\n"}), "replace", "old", "new", "--root", "d")[1]
    )
    assert (root / "d/a").read_text() == "new\n"


def test_a_terminal_gets_an_escaped_diff(root):
    write_files(root, {"a": "\x1b[2J old\r\n"})
    assert "\x1b[31m-\\x1b[2J old\x1b[0m\n" in run_on_terminal(
        root, "replace", "old", "new", env={"NO_COLOR": ""}
    )
    assert b"-\x1b[2J old\r\n" in run_bytes(root, "replace", "old", "new")[1]


def test_utf16_needs_write(root):
    write_files(root, {"a": "old\n", "b": "old\r\n".encode("utf-16")})
    exit_status, output, (error,) = run_lines(root, "replace", "old", "new")
    assert (exit_status, output, "--write" in error) == (2, [], True)
    assert run_lines(root, "replace", "old", "new", "--write") == (
        0,
        ["a: 1 replacement", "b: 1 replacement"],
        [],
    )
    assert (root / "b").read_bytes() == "new\r\n".encode("utf-16")


@pytest.mark.parametrize(
    ("arguments", "content", "cause"),
    [
        ("--regex old( new(", "old(\n", "invalid"),
        ("--regex (old) $2", "old\n", "2"),
        ("old new --max-hits 1", "old\n", "--max-hits"),
        ("old new -m1", "old\nold\n", "--max-count"),
        (r"--timeout 0.3 --regex old|^(a*)*(a*)*(a*)*\1\2\3(?=b) new", "a" * 5000, "--timeout"),
        ("old new a missing", "old\n", "missing"),
        ("old new a -", "old\n", "regular file"),
        ("old", "old\n", "REPLACEMENT"),
        ("old \udce9", "old\n", "UTF-8"),
        ("old 😀 -E latin-1", "old\n", "cannot encode '😀'"),
        ("old né", b"\xe9 old\n", "must be ASCII"),
        ("--regex old.* new", b"old \xe9\n", "must be ASCII"),
        ("old new", b"\x83old\n", "directly follows"),
        ("-E iso-2022-jp --regex old|新 new", "表新表\n".encode("iso-2022-jp"), "decodes"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_refusal_writes_nothing(root, arguments, content, cause):
    before = read_files(write_files(root, {"a": "old\n", "b": content}), "ab")
    exit_status, output, errors = run_lines(root, "replace", "--write", *arguments.split())
    assert (exit_status, output, read_files(root, "ab")) == (2, [], before)
    assert cause in errors[0]


def test_no_match(root):
    assert run_lines(write_files(root, {"a": "Old\n"}), "replace", "old", "new", "--write") == (1, [], [])


def test_a_skipped_file_is_named(root):
    write_files(root, {"a": "old\n", "large": "old\n" * 9})
    _, output, (note,) = run_lines(root, "replace", "old", "new", "--write", "--max-file-size", "9")
    assert (output, "large" in note) == (["a: 1 replacement"], True)


def test_a_stale_listing_leaves_no_match_behind(root):
    assert run_lines(write_files(root, {"a": "old\n"}), "update")[0] == 0
    assert (
        len(
            run_lines(write_files(root, {"b": "old\n"}), "replace", "old", "new", "--write", "--no-refresh")[
                1
            ]
        )
        == 2
    )


def test_the_mode_the_owner_and_extended_attributes_stay(root):
    path = write_files(root, {"a": "old\n"}) / "a"
    if os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    path.chmod(0o4751)
    if sys.platform == "linux":
        os.setxattr(path, "user.origin", b"test")
    before = path.stat()
    assert run_lines(root, "replace", "old", "new", "--write")[0] == 0
    after = path.stat()
    assert (stat.S_IMODE(after.st_mode), after.st_uid, after.st_gid) == (0o4751, before.st_uid, before.st_gid)
    assert sys.platform != "linux" or os.getxattr(path, "user.origin") == b"test"


def test_a_file_that_would_not_change_is_not_written(root):
    before = (write_files(root, {"a": "old\n"}) / "a").stat()
    assert run_lines(root, "replace", "old", "old", "--write")[0] == 0
    assert (root / "a").stat().st_ctime_ns == before.st_ctime_ns


def test_links_stay_and_each_file_is_edited_once(root):
    write_files(root, {"a": "x\n", "../outside": "x\n"})
    (root / "inner").symlink_to("a")
    (root / "outer").symlink_to("../outside")
    _, output, (note,) = run_lines(root, "replace", "-L", "x", "xx", "--write")
    assert (output, "outer" in note) == (["a: 1 replacement"], True)
    assert read_files(root, ["a", "../outside"]) == {"a": b"xx\n", "../outside": b"x\n"}
    assert run_lines(root, "replace", "x", "y", "inner", "outer", "--write")[0] == 0
    assert read_files(root, ["a", "../outside"]) == {"a": b"yy\n", "../outside": b"y\n"}
    assert [(root / name).is_symlink() for name in ("inner", "outer")] == [True, True]


def test_a_forwarded_replace_writes_in_the_command(root, daemon):
    daemon.start_server(write_files(root, {"a": "old\n"}))
    # Only the command has this limit, so a write by the server would succeed.
    limited = ["sh", "-c", 'ulimit -f 0; "$@"', "sh", *COMMAND]
    assert daemon.run_lines(root, "replace", "old", "new", "--write", command=limited)[0] == 2
    assert daemon.run_lines(root, "replace", "old", "new", "--write") == (0, ["a: 1 replacement"], [])
    assert daemon.run_lines(root, "new") == (0, ["a:1: new"], [])
    assert daemon.get_server_status(root)["servedCommands"] == 3
