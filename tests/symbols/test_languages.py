import subprocess
import sys
from collections import Counter

import pytest

from lsp_server.service.languages import is_known_file_type, list_file_types
from lsp_server.symbols.languages import (
    LANGUAGES,
    can_have_grammar,
    detect_language,
    detect_source_language,
    find_languages,
)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("a.py", "python"),
        ("src/v1.2/App.test.TSX", "tsx"),
        ("include/list.h", "c-header"),
        ("lib/CMakeLists.txt", "cmake"),
        ("notes.txt", "text"),
        ("home/.bashrc", "shell"),
        ("Makefile", "make"),
        ("Makefile.am", "make"),
        ("Dockerfile.dev", "docker"),
        ("Makefile.py", "python"),
        ("a.py/README", None),
        ("c", None),
        ("a.", None),
        ("", None),
    ],
)
def test_detect_language(path, expected):
    language = detect_language(path)
    assert (language and language.name) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Python", ["python"]),
        ("py", ["python"]),
        (".rs", ["rust"]),
        ("C#", ["csharp"]),
        ("bash", ["shell", "zsh"]),
        ("yml", ["yaml"]),
        ("typescript", ["typescript", "tsx"]),
        ("tsx", ["tsx"]),
        ("c", ["c", "c-header"]),
        ("c++", ["c-header", "cpp", "cpp-header", "cuda"]),
        ("h", ["c-header", "cpp-header"]),
        ("klingon", []),
        ("", []),
    ],
)
def test_find_languages(name, expected):
    assert [language.name for language in find_languages(name)] == expected


def test_names_suffixes_and_filenames_are_unique():
    counts = Counter(key for row in LANGUAGES for key in (row.name, *row.suffixes, *row.filenames))
    assert [key for key, count in counts.items() if count > 1] == []


def test_the_table_loads_no_heavy_library():
    code = (
        "import sys, lsp_server.service.languages; print(bool({'tree_sitter', 'numpy'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("path", "first_line", "expected"),
    [
        ("bin/deploy", "#!/usr/bin/env python3", "python"),
        ("v1.2/deploy", "#! /usr/bin/python3.15 -u", "python"),
        ("deploy", "#!/usr/bin/env -S LANG=C uv run --script", "python"),
        (".envrc", "#!/bin/bash\r", "shell"),
        ("deploy", "#!/usr/bin/env node", "javascript"),
        ("deploy", "#!/usr/bin/env ts-node", "typescript"),
        ("deploy.rb", "#!/bin/sh", "ruby"),
        ("deploy.orig", "#!/bin/sh", None),
        ("deploy", "#!/usr/bin/env", None),
        ("deploy", "#!/bin/shelf", None),
        ("deploy", "# python", None),
    ],
)
def test_detect_source_language(path, first_line, expected):
    language = detect_source_language(path, first_line.encode() + b"\nsh\n")
    assert (language and language.name) == expected
    assert can_have_grammar(path) == (path != "deploy.orig")


def test_file_types_include_the_common_ripgrep_names():
    names = (
        "c cpp h cs css sass html js ts json md py rust sh zsh sql yaml toml make docker config tf txt proto"
    )
    file_types = list_file_types()
    assert set(names.split()) <= file_types.keys()
    assert file_types["ts"] == ["*.cts", "*.mts", "*.ts", "*.tsx"]
    assert file_types["kconfig"] == ["Kconfig", "Kconfig.*"]
    assert (is_known_file_type("yml"), is_known_file_type("rsut")) == (True, False)
