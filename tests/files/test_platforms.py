"""The behaviour of Windows and macOS, simulated."""

import os
import sys
import unicodedata
from types import SimpleNamespace

import pytest

from lsp_server.files import git, paths, walk
from lsp_server.files.stamps import compute_stamp
from lsp_server.files.text import read_text
from lsp_server.protocol import uris
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.workspace.watchers import may_have_overflowed
from tests.trees import write_files
from tests.workspace.driver import MARK, create_marked_files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the simulations assume Linux")


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(paths, "IS_WINDOWS", True)
    monkeypatch.setattr(walk, "_HAS_DIR_FD", False)


@pytest.fixture
def folded_names(monkeypatch):
    """System calls find an entry under any case and normalization of its name."""
    listdir = os.listdir

    def fold_name(name):
        return unicodedata.normalize("NFC", name).casefold()

    def translate_path(path):
        if not isinstance(path, str) or not path.startswith("/"):
            return path
        resolved = "/"
        for name in filter(None, path.split("/")):
            try:
                name = next((each for each in listdir(resolved) if fold_name(each) == fold_name(name)), name)
            except OSError:
                return path
            resolved = os.path.join(resolved, name)
        return resolved

    monkeypatch.setattr(uris, "NAMES_ARE_FOLDED", True)
    patch_system_calls(monkeypatch, translate_path)


def patch_system_calls(monkeypatch, translate_path):
    for name in ("open", "stat", "lstat", "listdir"):
        call = getattr(os, name)
        monkeypatch.setattr(
            os, name, lambda path, *rest, call=call, **options: call(translate_path(path), *rest, **options)
        )


def test_windows_stamps_disregard_the_creation_time(monkeypatch):
    first, second = (SimpleNamespace(st_size=1, st_mtime_ns=2, st_ino=3, st_ctime_ns=time) for time in (4, 5))
    assert compute_stamp("a", first) != compute_stamp("a", second)
    monkeypatch.setattr(paths, "IS_WINDOWS", True)
    assert compute_stamp("a", first) == compute_stamp("a", second)


def test_windows_long_path_forms(windows):
    name = "x" * 260
    assert paths.convert_to_system_path("C:/short") == "C:/short"
    assert paths.convert_to_system_path(f"C:\\d/{name}/") == f"\\\\?\\C:\\d\\{name}"
    assert paths.convert_to_system_path(f"//server/share/{name}") == f"\\\\?\\UNC\\server\\share\\{name}"


def test_windows_long_paths_are_walked_and_read(root, windows, monkeypatch):
    directory = "/".join(["x" * 100] * 3)
    write_files(
        root, {f"{directory}/.gitignore": "b\n"} | create_marked_files(f"{directory}/a", f"{directory}/b")
    )

    def translate_path(path):
        if isinstance(path, str) and path.startswith("\\\\?\\"):
            return path[4:].replace("\\", "/")
        if isinstance(path, str) and len(path) >= 260:
            raise FileNotFoundError(2, "The system cannot find the path specified")
        return path

    patch_system_calls(monkeypatch, translate_path)
    result = walk.Walker(str(root)).walk([""], CancellationToken())
    assert sorted(result.paths) == [f"{directory}/.gitignore", f"{directory}/a"]
    assert read_text(f"{root}/{directory}/a") == MARK.encode()


def test_windows_backslashes_in_filters(start_service, root, windows):
    driver = start_service(write_files(root, create_marked_files("win/net/a.c", "win/b.c")), index=False)
    assert driver.list_files(include=["win\\net\\*.c"]) == ["win/net/a.c"]
    assert driver.list_files(query="mark path:win\\net\\") == ["win/net/a.c"]


def test_windows_overflow_causes_a_full_walk(monkeypatch):
    burst, checkout = {str(number) for number in range(150)}, {".git/HEAD"}
    assert not may_have_overflowed(burst | checkout)
    monkeypatch.setattr(paths, "IS_WINDOWS", True)
    assert list(map(may_have_overflowed, (burst, checkout, {"a", ".git/index"}))) == [True, True, False]


def test_macos_paths_in_another_spelling(start_service, root, folded_names):
    listed_path = "Source/Cafe\u0301.txt"
    driver = start_service(write_files(root, {listed_path: MARK, "other": MARK}), index=False)
    typed_uri = (root.with_name("PROJECT") / "source/café.TXT").as_uri()
    assert uris.convert_uri_to_path(typed_uri) == str(root / listed_path)
    assert driver.list_files(["../PROJECT/source/café.TXT"]) == [listed_path]


def test_macos_a_rename_that_changes_only_case(start_service, root, folded_names):
    driver = start_service(write_files(root, create_marked_files("readme")), index=False)
    assert driver.list_files() == ["readme"]
    (root / "readme").rename(root / "README")
    assert driver.list_files() == ["README"]


@pytest.mark.parametrize("has_tools", [True, False])
def test_macos_git_stub_is_not_run(root, monkeypatch, has_tools):
    scripts = {"git": f": > {root}/ran", "xcode-select": f"echo {root}" if has_tools else "exit 2"}
    for name, script in scripts.items():
        write_files(root, {f"bin/{name}": f"#!/bin/sh\n{script}\n"})
        (root / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(root / "bin"))
    monkeypatch.setattr(git, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(git, "_MACOS_GIT_STUB", str(root / "bin/git"))
    monkeypatch.setattr(git, "_has_developer_tools", git._has_developer_tools.__wrapped__)
    assert git.get_config(str(root)).repository_excludes_file == str(root / ".git/info/exclude")
    assert (root / "ran").exists() == has_tools
