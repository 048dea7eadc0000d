"""Which files are searched, under every backend."""

import os

import pytest

from tests.trees import run_git, write_files

MARK = "mark\n"

# Files, and those of them in which the mark is found.
CASES = {
    "dot-files, and nested ignore files": (
        {".ci/run": MARK, "sub/.gitignore": "*.tmp\n", "sub/a.tmp": MARK, "b.tmp": MARK},
        [".ci/run", "b.tmp"],
    ),
    "no rule includes a file of an ignored directory": (
        {".gitignore": "build\n!keep\n", "build/keep": MARK, "keep": MARK},
        ["keep"],
    ),
    "a deeper rule undoes a higher one": (
        {".gitignore": "*.log\n", "a/.gitignore": "!x.log\n", "a/x.log": MARK, "x.log": MARK},
        ["a/x.log"],
    ),
    "including a directory again does not include its ignored files": (
        {".gitignore": "*.log\n!a\n", "a/x.log": MARK, "a/y": MARK},
        ["a/y"],
    ),
    "an ignore file saved on Windows": (
        {".gitignore": "\ufeffprivate\r\nout/\r\n", "private": MARK, "out/a": MARK, "a": MARK},
        ["a"],
    ),
    "an ignore file in UTF-16": (
        {".gitignore": "private\r\n".encode("utf-16"), "private": MARK, "a": MARK},
        ["a"],
    ),
    ".ignore takes precedence over .gitignore": (
        {".gitignore": "a\n", ".ignore": "!a\nb\n", "a": MARK, "b": MARK, "c": MARK},
        ["a", "c"],
    ),
    ".janitoignore always wins, and is no result": (
        {
            ".janitoignore": "mark\n",
            ".gitignore": "!*\n",
            "d/.janitoignore": "!mark\n",
            "d/mark": MARK,
            "a": MARK,
        },
        ["a"],
    ),
    "directories of version control": (
        {f"{name}/a": MARK for name in (".git", ".hg", ".svn", "deep/.jj", "deep/.janito", ".github")},
        [".github/a"],
    ),
    "binary files": ({"a": b"mark\n\0\0", "b": b"\0\xff" + b"x" * 100_000 + b"\nmark\n", "c": MARK}, ["c"]),
    "names with special characters": (
        dict.fromkeys(["-", "-e: #1%.txt", "a\nb", "a\\b"], MARK),
        ["-", "-e: #1%.txt", "a\nb", "a\\b"],
    ),
}


def list_marked_files(client, **params):
    return [hit["file"] for hit in client.search(pattern="mark", **params)["hits"]]


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_files(using, root, files, expected):
    assert list_marked_files(using(write_files(root, files))) == expected


def test_a_root_under_a_dot_directory(using, root):
    write_files(root, {".config/my tool/a #1%": "mark"})
    (hit,) = using(root / ".config/my tool").search(pattern="mark")["hits"]
    assert (hit["file"], hit["uri"]) == ("a #1%", (root / ".config/my tool/a #1%").as_uri())


def test_rules_from_above_the_root(using, root):
    run_git(root, "init")
    write_files(root, {".gitignore": "/web/*.txt\n", ".git/info/exclude": "*.own\n"})
    write_files(root, dict.fromkeys(["web/a.txt", "web/a.own", "web/sub/b.txt"], MARK))
    assert list_marked_files(using(root / "web")) == ["sub/b.txt"]


def test_rules_that_ignore_the_root_itself_are_disregarded(using, root):
    run_git(root, "init")
    write_files(
        root, {".gitignore": "*\n", "src/web/a": MARK, "src/web/.gitignore": "b\n", "src/web/b": MARK}
    )
    assert list_marked_files(using(root / "src/web")) == ["a"]


def test_rules_above_a_root_in_no_repository_do_not_apply(using, root):
    assert list_marked_files(using(write_files(root, {".gitignore": "a\n", "web/a": MARK}) / "web")) == ["a"]


def test_tracked_files_and_worktrees(using, root):
    main = write_files(root / "main", {"a.log": MARK, "b.own": MARK, "c": MARK})
    for command in (["init"], ["add", "."], ["commit", "-m", "first"], ["worktree", "add", "../other"]):
        run_git(main, *command)
    write_files(root, {"main/.git/info/exclude": "*.own\n", "other/.gitignore": "*.log\n"})
    assert list_marked_files(using(root / "other")) == ["c"]


def test_the_global_excludes_file(using, root):
    write_files(root, {"rules": "*.swp\n", "repo/a.swp": MARK, "repo/a": MARK})
    run_git(root / "repo", "init")
    run_git(root / "repo", "config", "core.excludesFile", str(root / "rules"))
    assert list_marked_files(using(root / "repo")) == ["a"]


def test_an_inner_repository_has_its_own_rules(using, root):
    write_files(root, {".gitignore": "*.gen\n", "a.gen": MARK, "inner/a.gen": MARK, "inner/b": MARK})
    run_git(root / "inner", "init")
    write_files(root, {"inner/.git/info/exclude": "b\n"})
    assert list_marked_files(using(root)) == ["inner/a.gen"]


def test_no_ignore(using, root):
    write_files(root, {".gitignore": "a\n", ".ignore": "b\n", ".janitoignore": "c\n", ".hg/d": MARK})
    client = using(write_files(root, dict.fromkeys(["a/x", "b", "c", "e"], MARK)))
    assert list_marked_files(client, noIgnore=True) == ["a/x", "b", "e"]
    assert list_marked_files(client, noIgnore=True, paths=[(root / "a").as_uri()]) == ["a/x"]
    assert client.search(pattern="mark", noIgnore=True)["backend"] != "index"
    assert list_marked_files(client, paths=[(root / "a").as_uri()]) == ["a/x"]


def test_links_and_pipes(using, root):
    write_files(root, {"a": MARK, "../outside": MARK, "d/b": MARK})
    for name, target in {
        "to-file": "a",
        "to-directory": "d",
        "loop": "loop",
        "d/up": "..",
        "out": "../outside",
    }.items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe")
    client = using(root)
    assert list_marked_files(client) == ["a", "d/b"]
    assert client.search(pattern="mark")["skippedCount"] == 1
    assert client.search(pattern="mark", paths=[(root / "d").as_uri()])["skippedCount"] == 0
    assert client.get_status()["skipped"] == [{"file": "out", "reason": "a link that leads out of the root"}]


def test_a_name_that_is_not_utf8(using, root):
    client = using(write_files(root, {os.fsdecode(b"caf\xe9.py"): "def mark(): pass\n"}))
    for params in ({"pattern": "mark"}, {"query": "mark"}, {"query": "sym:mark"}):
        (hit,) = client.search(**params)["hits"]
        assert (hit["file"], hit["uri"]) == ("caf\ufffd.py", f"{root.as_uri()}/caf%E9.py")


def test_directories_nested_500_deep(using, root):
    directory = root
    for _ in range(500):
        directory /= "d"
        directory.mkdir()
    (directory / "a").write_text(MARK)
    assert list_marked_files(using(root), exclude=["other"]) == ["d/" * 500 + "a"]
