"""Ignore files: their precedence, their reach, and the settings that switch them off."""

import os
import shutil
import subprocess

import pytest

from lsp_server.files.walk import Walker
from lsp_server.protocol.cancellation import CancellationToken
from tests.trees import run_git, write_files
from tests.workspace.driver import MARK, create_marked_files

# Ignore files, the other files, and those of the latter that are searched. The root is "top/root".
RIPGREP_CASES = {
    ".ignore includes a directory again": (
        {"top/root/.gitignore": "generated/\n*.log\n", "top/root/.ignore": "!generated/\n"},
        ["generated/a", "generated/b.log"],
        ["generated/a"],
    ),
    "a shallow .ignore beats a deep .gitignore": (
        {"top/root/d/.gitignore": "a\n!b\n", "top/root/.ignore": "!a\nb\n"},
        ["d/a", "d/b"],
        ["d/a"],
    ),
    ".rgignore beats .ignore": (
        {"top/root/.rgignore": "!a\nb\n", "top/root/d/.ignore": "a\n!b\n"},
        ["d/a", "d/b"],
        ["d/a"],
    ),
    "ignore files above the repository": (
        {".ignore": "a\n", ".rgignore": "b\n", ".gitignore": "c\n"},
        ["a", "b", "c"],
        ["c"],
    ),
    "a parent .ignore includes again": ({".ignore": "!a\n", "top/.gitignore": "a\nb\n"}, ["a", "b"], ["a"]),
    ".ignore reaches into an inner repository": (
        {"top/root/.ignore": "a\n", "top/root/.gitignore": "b\n", "top/root/inner/.git/HEAD": ""},
        ["inner/a", "inner/b"],
        ["inner/b"],
    ),
}


def walk_root(root):
    return sorted(Walker(str(root)).walk([""], CancellationToken()).paths)


@pytest.mark.parametrize(("rules", "paths", "expected"), RIPGREP_CASES.values(), ids=RIPGREP_CASES)
def test_precedence_is_that_of_ripgrep(start_service, root, rules, paths, expected):
    project = write_files(write_files(root, rules) / "top/root", create_marked_files(*paths))
    run_git(root / "top", "init")
    assert start_service(project).list_files() == expected
    output = subprocess.check_output([shutil.which("rg"), "--files-with-matches", "mark", "."], cwd=project)
    assert sorted(line[2:] for line in output.decode().split()) == expected


def test_a_parent_ignore_file_that_hides_the_root_is_disregarded(start_service, root):
    write_files(root, {".ignore": "*\n", "app/.ignore": "b\n", "app/a": MARK, "app/b": MARK})
    assert start_service(root / "app").list_files() == ["a"]


def test_a_root_that_is_included_again_keeps_the_git_rules(start_service, root):
    run_git(write_files(root, {".gitignore": "out\n*.o\n", ".ignore": "!out\n"}), "init")
    write_files(root, create_marked_files("out/a", "out/a.o"))
    assert start_service(root / "out").list_files() == ["a"]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (b"Icon\r\r\n", ["Icon/a", "b", os.fsdecode(b"caf\xe9")]),
        (b"Icon\rb\r", ["Icon\r", os.fsdecode(b"caf\xe9")]),
        (b"caf\xe9\nb", ["Icon\r", "Icon/a"]),
    ],
)
def test_line_endings_and_undecodable_bytes(root, rules, expected):
    write_files(
        root, {".gitignore": rules} | create_marked_files("Icon/a", "Icon\r", "b", os.fsdecode(b"caf\xe9"))
    )
    assert walk_root(root) == [".gitignore", *expected]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, ["kept"]),
        ({"useIgnoreFiles": False}, ["global", "kept", "own", "parent"]),
        ({"useGlobalIgnoreFiles": False}, ["global", "kept"]),
        ({"useParentIgnoreFiles": False}, ["kept", "parent"]),
        ({"ignoreGlobs": ["k*"], "useGlobalIgnoreFiles": False}, ["global"]),
    ],
)
def test_settings(start_service, root, monkeypatch, settings, expected):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(root / "config"))
    rules = {"config/git/ignore": "global", ".gitignore": "parent", "app/.ignore": "own"}
    run_git(write_files(root, rules | {".janitoignore": "private"}), "init")
    write_files(root / "app", create_marked_files("global", "parent", "own", "private", "kept"))
    driver = start_service(root / "app", **settings)
    assert driver.list_files() == expected
    assert driver.search()["backend"] == "index"
    assert driver.list_files(noIgnore=True) == ["global", "kept", "own", "parent"]


def test_a_non_ascii_rule_applies_in_an_ascii_locale(serve, root):
    write_files(root, {".janitoignore": "privé\n"} | create_marked_files("privé/a", "b"))
    client = serve(root, env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    assert client.find("mark") == ["b:1"]


def test_a_linked_janitoignore_applies_and_follows_its_target(start_service, root):
    write_files(root, {"../rules": "a\n"} | create_marked_files("a", "b"))
    (root / ".janitoignore").symlink_to("../rules")
    driver = start_service(root)
    driver.client.thorough = True
    assert driver.list_files() == ["b"]
    write_files(root, {"../rules": "b\n\n"})
    assert driver.list_files() == ["a"]


def test_an_outer_janitoignore_applies_to_inner_repositories(start_service, root):
    write_files(root, {".janitoignore": "*.secret\n/app/private\n", "app/.ignore": "!*\n"})
    write_files(root / "app", create_marked_files("a", "a.secret", "private/b", "inner/c.secret"))
    for repository in ("app", "app/inner"):
        run_git(root / repository, "init")
    driver = start_service(root / "app")
    assert driver.list_files() == driver.list_files(noIgnore=True) == ["a"]


def test_an_outer_janitoignore_can_hide_the_root(start_service, root):
    write_files(root, {".janitoignore": "private\n", "private/app/a": MARK})
    driver = start_service(root / "private/app")
    assert driver.list_files() == driver.list_files(["a"], noIgnore=True) == []
    assert "`private` in" in driver.get_status()["error"]


@pytest.mark.parametrize(
    "create_rules",
    [
        lambda path: path.symlink_to("missing"),
        lambda path: path.mkdir(),
        lambda path: path.write_bytes("private\n".encode("utf-16-le")),
    ],
    ids=["dangling link", "directory", "UTF-16 with no mark"],
)
def test_an_unreadable_janitoignore_fails_closed(start_service, root, create_rules):
    write_files(root, create_marked_files("a", "d/b", "d/inner/c"))
    create_rules(root / "d/.janitoignore")
    driver = start_service(root)
    for params, expected in (({}, ["a"]), ({"noIgnore": True}, ["a"]), ({"paths": ["d/inner/c"]}, [])):
        result = driver.search(**params)
        assert (result["files"], result["skippedCount"]) == (expected, 1)
    assert ".janitoignore cannot be read" in driver.get_skipped()["d"]
    inner = start_service(root / "d/inner")
    assert (inner.list_files(), list(inner.get_skipped())) == ([], ["."])


@pytest.mark.parametrize("condition", ["include", 'includeIf "gitdir:**"'])
def test_a_change_to_an_included_git_config_is_seen(start_service, root, condition):
    write_files(root, {"hide-a": "a\n", "hide-only-b": "b\n"} | create_marked_files("app/a", "app/b"))
    run_git(root / "app", "init")
    with open(root / "app/.git/config", "a") as config:
        config.write(f"[{condition}]\npath = ../../later/included\n")
    driver = start_service(root / "app")
    driver.client.thorough = True
    assert driver.list_files() == ["a", "b"]
    for name, expected in (("hide-a", ["b"]), ("hide-only-b", ["a"])):
        write_files(root, {"later/included": f"[core]\nexcludesFile = {root / name}\n"})
        assert driver.list_files() == expected
