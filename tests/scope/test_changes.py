"""The `changed:` filter."""

import os
import subprocess

import pytest

from lsp_server.files import git_status
from lsp_server.scope.changes import MAX_PATHSPECS
from tests.trees import run_git, write_files
from tests.workspace.driver import MARK, create_marked_files

EDITED = "mark, edited\n"


def commit_files(directory, files):
    write_files(directory, files)
    for command in (["init", "--initial-branch=main"], ["add", "."], ["commit", "--message=commit"]):
        run_git(directory, *command)
    return directory


def list_changed(driver, value="yes"):
    return driver.list_files(query=f"mark changed:{value}")


def test_every_kind_of_change(start_service, root):
    names = ["modified", "opened", "renamed", "same", "staged", "touched", "unsaved"]
    commit_files(root, create_marked_files(*names))
    driver = start_service(root)
    assert list_changed(driver) == []
    write_files(root, {"modified": EDITED, "staged": EDITED, "d/[un]tracked*": MARK, "touched": MARK})
    assert list_changed(driver) == ["d/[un]tracked*", "modified", "staged"]
    run_git(root, "add", "staged")
    run_git(root, "mv", "renamed", "moved")
    for path, text in {"opened": "mark\r\n", "unsaved": EDITED, "new": MARK, "untitled:1": MARK}.items():
        driver.open_document(path, text)
    assert list_changed(driver) == ["d/[un]tracked*", "modified", "moved", "new", "staged", "unsaved", "1"]
    run_git(root, "commit", "--all", "--message=second")
    assert list_changed(driver) == ["d/[un]tracked*", "new", "unsaved", "1"]
    run_git(root, "reset", "--soft", "HEAD~")
    assert "staged" in list_changed(driver)


def test_a_revision_means_its_merge_base(start_service, root):
    commit_files(root, create_marked_files("app/a", "app/b", "app/c", "other"))
    run_git(root, "branch", "topic")
    commit_files(root, {"app/a": EDITED})
    run_git(root, "checkout", "topic")
    commit_files(root, {"app/b": EDITED, "other": EDITED})
    write_files(root, {"app/c": EDITED})
    driver = start_service(root / "app")
    assert (list_changed(driver), list_changed(driver, "main")) == (["c"], ["b", "c"])


def test_inner_repositories(start_service, root):
    for name in ("one", "two"):
        commit_files(root / name, create_marked_files("a", "b"))
    write_files(root, {"one/a": EDITED, "two/c": MARK, "outside": MARK})
    driver = start_service(root)
    assert list_changed(driver) == list_changed(driver, "main") == ["one/a", "two/c"]


def test_a_repository_with_no_commit(start_service, root):
    run_git(write_files(root, {"a": MARK}), "init")
    assert list_changed(start_service(root)) == ["a"]


@pytest.mark.parametrize("value", ["nowhere", "--all", "--octopus", "-h", "a\0b"])
def test_an_unknown_revision_is_named(start_service, root, value):
    driver = start_service(write_files(commit_files(root, {"a": MARK}), {"b": MARK}))
    result = driver.search(query=f"mark changed:{value}")
    (note,) = result["notes"]
    assert (result["files"], f"`changed:{value}` finds nothing" in note) == ([], True)


def test_no_repository_is_named(start_service, root):
    result = start_service(write_files(root, {"a": MARK})).search(query="mark changed:yes")
    assert result["files"] == []
    assert result["notes"] == ["`changed:yes` finds nothing: this is not a git repository."]


@pytest.mark.skipif(os.name == "nt", reason="the programs are shell scripts")
def test_no_program_named_by_the_repository_runs(start_service, root):
    attributes = "a filter=one diff=one\nb filter=x=y\n"
    commit_files(root / "inner", {".gitattributes": attributes} | create_marked_files("a", "b"))
    commit_files(root, {".gitattributes": attributes} | create_marked_files("a", "b"))
    program, log = root.parent / "program", root.parent / "ran"
    program.write_text(f"#!/bin/sh\n: > {log}\nexit 1\n")
    program.chmod(0o755)
    keys = ["core.fsmonitor", "core.pager", "diff.external", "diff.one.textconv", "filter.one.clean"]
    for repository in (root, root / "inner"):
        for key in [*keys, "filter.x=y.process"]:
            run_git(repository, "config", key, str(program))
        run_git(repository, "config", "filter.one.required", "true")
        (repository / ".git/hooks/post-index-change").symlink_to(program)
        # The same size, so git must read the files to compare them.
        write_files(repository, {"a": "MARK\n", "b": MARK})
    index_bytes = (root / ".git/index").read_bytes()
    driver = start_service(root)
    assert list_changed(driver) == list_changed(driver, "main") == ["a", "inner/a"]
    assert (log.exists(), (root / ".git/index").read_bytes()) == (False, index_bytes)
    # Git itself would have run it.
    subprocess.run(["git", "status"], cwd=root, capture_output=True)
    assert log.exists()


def test_git_is_asked_only_about_files_that_changed_since(start_service, root, monkeypatch):
    commit_files(root, {str(number): MARK for number in range(MAX_PATHSPECS + 1)})
    queries = []
    list_changes = git_status.list_uncommitted_changes
    monkeypatch.setattr(
        git_status,
        "list_uncommitted_changes",
        lambda *arguments: queries.append(arguments[1]) or list_changes(*arguments),
    )
    driver = start_service(root)
    assert list_changed(driver) == list_changed(driver) == []
    write_files(root, {"7": EDITED})
    driver.service.workspace.invalidate_path(str(root / "7"))
    assert list_changed(driver) == list_changed(driver) == ["7"]
    assert queries == [["."], ["7"]]
