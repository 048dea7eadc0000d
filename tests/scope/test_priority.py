"""The role of a file, from its path."""

import pytest

from lsp_server.scope.priority import FileRole, classify_path

PATHS_BY_ROLE = {
    FileRole.SOURCE: [
        "src/latest.c",
        "go/doc/reader.go",
        "CMakeLists.txt",
        "history.py",
        "changes.ts",
        "news.html",
        "Makefile",
        "config/app.yaml",
        "contest/a.c",
    ],
    FileRole.TEST: ["tests/a.py", "a_test.go", "FooTest.java", "a.spec.ts", "conftest.py", "src/tests.rs"],
    FileRole.DOCUMENTATION: [
        "README",
        "GUIDE.md",
        "a/b.rst",
        "Documentation/a.txt",
        "doc/rg.1",
        "LICENSE.txt",
    ],
    FileRole.CHANGELOG: ["CHANGELOG.md", "ChangeLog", "docs/changes.rst", "NEWS", "CHANGELOG-1.2.md"],
    FileRole.EXTERNAL: [
        "node_modules/a/README.md",
        "vendor/tests/a.go",
        "a.min.js",
        "a.js.map",
        "package-lock.json",
        "go.sum",
        "a_pb2.py",
        "a.pb.go",
    ],
}


@pytest.mark.parametrize(("expected", "paths"), PATHS_BY_ROLE.items())
def test_classify_path(expected, paths):
    assert {path: classify_path(path) for path in paths} == dict.fromkeys(paths, expected)
