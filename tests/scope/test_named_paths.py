"""A named path is searched although it is ignored, except for a restricted client."""

import pytest

from lsp_server.files.listing import create_path_attribute
from tests.files.test_links import create_links
from tests.trees import write_files
from tests.workspace.driver import MARK, create_marked_files

FILES = {
    ".gitignore": "deps/\n*.log\ngenerated/\n",
    ".ignore": "!generated/\n",
    ".janitoignore": "private\n",
    ".venv/.gitignore": "*\n",
    "image.png": b"\0\0mark",
    **create_marked_files("a", "a.log", "deps/pad/b", "deps/pad/b.log", "deps/pad/deps/c", "deps/private"),
    **create_marked_files("generated/d", ".git/config", ".venv/e"),
}
is_secret = create_path_attribute(lambda path: path.endswith("secret"))


@pytest.fixture
def driver(start_service, root):
    return start_service(write_files(root, FILES))


def restrict_client(driver):
    driver.client.secret_filter = lambda *_: is_secret
    return driver


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["a.log"], ["a.log"]),
        (["deps"], ["deps/pad/b"]),
        (["deps/pad", "a"], ["a", "deps/pad/b"]),
        (["deps", "deps/pad", "deps/pad/b", "deps/pad/b.log"], ["deps/pad/b", "deps/pad/b.log"]),
        ([".", "a.log"], ["a", "a.log", "generated/d"]),
    ],
    ids=str,
)
def test_a_named_path_is_searched(driver, paths, expected):
    result = driver.search(paths)
    assert (result["files"], result["notes"]) == (expected, [])
    assert driver.list_files() == ["a", "generated/d"]


@pytest.mark.parametrize(
    ("path", "note"),
    [
        ("missing", "`missing` does not exist."),
        ("image.png", "`image.png` is binary"),
        ("deps/private", "`deps/private` is hidden by `private` in"),
        (".git/config", "`.git` is never searched"),
        (".venv", "`.venv` holds only files that are hidden by `*` in"),
        ("../elsewhere", "elsewhere` is outside the workspace."),
    ],
)
def test_a_named_path_that_gives_nothing_is_explained(driver, path, note):
    result = driver.search([path, "a"])
    (actual,) = result["notes"]
    assert (result["files"], note in actual) == (["a"], True)


@pytest.mark.parametrize("setting", ["exclude", "ignoreGlobs"])
@pytest.mark.parametrize("glob", ["**/modules", "**/modules/**"])
def test_a_named_path_lifts_the_settings(start_service, root, setting, glob):
    write_files(root, create_marked_files("a", "modules/x/b", "modules/x/b.min", "modules/x/modules/c"))
    driver = start_service(root, **{setting: [glob, "*.min"]})
    assert driver.list_files() == ["a"]
    assert driver.list_files(["modules"]) == driver.list_files(["modules/x"]) == ["modules/x/b"]
    assert driver.list_files(["modules/x/b.min"]) == ["modules/x/b.min"]
    assert len(driver.list_files(noIgnore=True)) == (1 if setting == "exclude" else 4)


def test_open_selects_documents_even_if_they_are_ignored(start_service, root):
    driver = start_service(write_files(root, FILES), exclude=["generated"])
    for path in ("a.log", "deps/new", "deps/private", "generated/d", "untitled:Untitled-1"):
        driver.open_document(path, MARK)
    assert driver.list_files(query="mark open:yes") == ["a.log", "deps/new", "generated/d", "Untitled-1"]
    assert driver.list_files(query="mark") == ["a", "Untitled-1"]


def test_a_restricted_client_lifts_nothing(driver):
    restrict_client(driver)
    assert driver.list_files() == driver.list_files(noIgnore=True) == ["a"]
    for path in ("a.log", "deps", "deps/pad/b", "generated", "generated/d"):
        result = driver.search([path])
        assert (result["files"], result["notes"]) == ([], [f"`{path}` is hidden by an ignore rule."])


def test_a_restricted_client_sees_a_link_only_if_it_sees_the_target(start_service, root):
    write_files(root, FILES | create_marked_files("keys/secret", "keys/public", "../outside"))
    targets = ["a", "a.log", "generated", "keys", "keys/secret", "../outside"]
    create_links(root, {f"link{number}": target for number, target in enumerate(targets)})
    driver = restrict_client(start_service(root, followSymlinks=True))
    assert driver.list_files() == ["a", "keys/public", "link0", "link3/public"]
    assert driver.list_files(["link1", "link2", "link4", "link5"]) == []


def test_a_note_reveals_nothing_about_a_withheld_file(start_service, root):
    driver = restrict_client(
        start_service(write_files(root, {"text-secret": MARK, "binary-secret": b"\0\0"}))
    )
    assert driver.search(["text-secret"]) == driver.search(["binary-secret"])
