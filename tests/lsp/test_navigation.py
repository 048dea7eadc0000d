"""The `navigation` setting: definition, references and document symbols."""

import pytest

from tests.client import LspError, wait_until
from tests.trees import write_files

FILES = {
    "pool.py": "class Pool:\n    def close(self):\n        self.drain()\n    def drain(self): pass\n",
    "json/__init__.py": "def loads(): pass\ndef drain(): pass\n",
    "pickle.py": "def loads(): pass\n",
    "main.py": "json.loads()  # loads\nprint('😀', loads, loads)\nmake().drain()\n",
    "other.go": "package other\nfunc loads() { loads() }\n",
    "io.h": "int flush(void);\n",
    "io.c": "int flush(void) { return 0; }\n",
    "main.c": "int main(void) { return flush(); }\n",
    "bin/run": "#!/usr/bin/env python3\ndef start(): pass\nstart()\n",
}
PROVIDERS = {"definitionProvider", "referencesProvider", "documentSymbolProvider"}


def request_locations(client, method, path, line, character, **params):
    position = {"line": line, "character": character}
    params |= {"textDocument": {"uri": path.as_uri()}, "position": position}
    return [
        "{}:{line}:{character}".format(each["uri"].rpartition("/")[2], **each["range"]["start"])
        for each in client.request(f"textDocument/{method}", params)
    ]


@pytest.fixture
def client(serve, root):
    return serve(write_files(root, FILES), settings={"navigation": ["python", "c"]})


def test_definition(client, root):
    expected = {
        ("main.py", 0, 5): ["__init__.py:0:4"],
        ("main.py", 1, 17): ["__init__.py:0:4", "pickle.py:0:4"],
        ("main.py", 2, 8): ["pool.py:3:8", "__init__.py:1:4"],
        ("pool.py", 2, 14): ["pool.py:3:8"],
        ("main.c", 0, 25): ["io.c:0:4"],
        ("bin/run", 2, 0): ["run:1:4"],
        ("main.py", 0, 13): [],
        ("main.py", 99, 0): [],
        ("other.go", 1, 16): [],
        ("missing.py", 0, 0): [],
    }
    for (path, *position), locations in expected.items():
        assert sorted(request_locations(client, "definition", root / path, *position)) == sorted(locations)


def test_definition_reads_unsaved_text(client, root):
    client.open(root / "main.py", "\n\ndef unsaved(): pass\nunsaved()\n")
    assert request_locations(client, "definition", root / "main.py", 3, 0) == ["main.py:2:4"]


def test_references(client, root):
    uses = ["main.py:0:5", "main.py:1:12", "main.py:1:19"]
    assert request_locations(client, "references", root / "pickle.py", 0, 4) == uses
    context = {"includeDeclaration": True}
    locations = request_locations(client, "references", root / "main.c", 0, 25, context=context)
    assert locations == ["io.c:0:4", "io.h:0:4", "main.c:0:24"]
    assert request_locations(client, "references", root / "bin/run", 1, 4) == ["run:2:0"]


def test_a_negative_position_is_invalid(client, root):
    with pytest.raises(LspError, match="line") as error:
        request_locations(client, "definition", root / "main.py", -1, 0)
    assert error.value.code == -32602


def test_document_symbols_are_flat_or_nested_as_the_client_asks(client, serve, root):
    params = {"textDocument": {"uri": (root / "pool.py").as_uri()}}
    flat = client.request("textDocument/documentSymbol", params)
    assert [(each["name"], each.get("containerName")) for each in flat] == [
        *(("Pool", None), ("close", "Pool"), ("drain", "Pool"))
    ]
    capabilities = {"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}}}
    nested_client = serve(root, settings={"navigation": ["*"]}, capabilities=capabilities)
    (pool,) = nested_client.request("textDocument/documentSymbol", params)
    assert [child["detail"] for child in pool["children"]] == ["def close(self)", "def drain(self): pass"]
    assert pool["children"][0]["range"] == {
        "start": {"line": 1, "character": 0},
        "end": {"line": 2, "character": 20},
    }


def test_only_a_configured_server_advertises_navigation(client, serve, root):
    assert client.initialized["capabilities"].keys() >= PROVIDERS
    assert not PROVIDERS & serve(root).initialized["capabilities"].keys()


def test_a_late_setting_is_registered_and_unregistered(serve, root):
    client = serve(root, capabilities={"textDocument": {"definition": {"dynamicRegistration": True}}})
    client.notify("workspace/didChangeConfiguration", {"settings": {"codesearch": {"navigation": ["lua"]}}})
    (params,) = wait_until(lambda: client.list_received("client/registerCapability"))
    selector = [{"language": "lua"}, {"pattern": "**/*.lua"}]
    assert [(each["method"], each["registerOptions"]) for each in params["registrations"]] == [
        ("textDocument/definition", {"documentSelector": selector})
    ]
    client.notify("workspace/didChangeConfiguration", {"settings": {"codesearch": {"navigation": []}}})
    (params,) = wait_until(lambda: client.list_received("client/unregisterCapability"))
    assert [each["method"] for each in params["unregisterations"]] == ["textDocument/definition"]
