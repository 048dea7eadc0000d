"""Outlines, signatures and the source of definitions."""

import codecs

from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.symbols import SymbolParams

# By path: the text, and each definition as its line range and signature.
CASES = {
    "a.py": (
        'LIMIT = {"a": 1}\n@cache\ndef load(\n    path="(",  # a ) comment\n'
        "    options={},\n) -> int:\n    pass\n",
        ['1-1 LIMIT = {"a": 1}', '2-7 def load(path="(", options={}) -> int'],
    ),
    "a.c": (
        "static int\nprobe(int a,\n      int b)\n{\n}\nint remove(void); /* text */\n",
        ["1-5 static int probe(int a, int b)", "6-6 int remove(void)"],
    ),
    "a.cpp": ("template <class T>\nclass List : public Base {\n};\n", ["1-3 class List : public Base"]),
    "a.rs": (
        "#[derive(Debug)]\nstruct A;\nimpl A {\n    pub fn new(size: [u8; 2]) -> Self { A }\n}\n",
        ["1-2 struct A", "4-4 pub fn new(size: [u8; 2]) -> Self"],
    ),
    "a.md": ("# One {x}\ntext\n\n# Two\n", ["1-2 # One {x}", "4-4 # Two"]),
    "a.txt": ("text\n", []),
}


def test_outlines(open_service, root):
    service, client = open_service({path: text for path, (text, _) in CASES.items()})
    for path, (_, expected) in CASES.items():
        outline = service.navigation.get_outline(client, (root / path).as_uri(), CancellationToken())
        assert [
            f"{each.first_line + 1}-{each.last_line + 1} {each.signature}" for each in outline
        ] == expected


def test_a_file_that_is_not_searched_has_no_outline(open_service, root):
    service, client = open_service({".janitoignore": "secret.py\n", "secret.py": "a = 1", "d/a.py": "a = 1"})
    for path in ("secret.py", "missing.py", "d", "../outside.py"):
        assert service.navigation.get_outline(client, (root / path).as_uri(), CancellationToken()) is None


def test_only_the_best_definitions_get_their_source(open_service, root):
    text = "# größe\r\ndef run():\r\n    return 1\r\n\r\ndef run_all():\r\n    pass\r\n"
    (root / "a.py").write_bytes(codecs.BOM_UTF16_LE + text.encode("utf-16-le"))
    service, client = open_service({})
    result = service.navigation.find_symbols(client, SymbolParams("run", source_count=1), CancellationToken())
    assert [definition.source for definition in result.definitions] == ["def run():\n    return 1", ""]
