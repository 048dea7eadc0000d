"""The extension's manifest agrees with its manual page and with the server's settings."""

import json
import re
from pathlib import Path

import msgspec

from lsp_server.protocol.settings import Settings

REPOSITORY = Path(__file__).parents[1]
CLIENT = REPOSITORY / "vscode-client"
CONTRIBUTIONS = json.loads((CLIENT / "package.json").read_text(encoding="utf-8"))["contributes"]
MANIFEST_DEFAULTS = {
    name.removeprefix("codesearch."): schema["default"]
    for name, schema in CONTRIBUTIONS["configuration"]["properties"].items()
}
SERVER_DEFAULTS = msgspec.json.decode(msgspec.json.encode(Settings()))
PAGE = (REPOSITORY / "docs/editors/vscode.md").read_text(encoding="utf-8")


def read_section(heading):
    return PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]


def test_page_lists_every_setting():
    assert set(re.findall(r"^\| `(\w+)` ", read_section("Settings"), re.MULTILINE)) == set(MANIFEST_DEFAULTS)


def test_manifest_has_every_server_setting_with_its_default():
    assert set(SERVER_DEFAULTS) <= set(MANIFEST_DEFAULTS)
    # None and "" defer to one of the editor's own settings.
    own_defaults = {
        name: MANIFEST_DEFAULTS[name] for name in SERVER_DEFAULTS if MANIFEST_DEFAULTS[name] not in (None, "")
    }
    assert own_defaults.items() <= SERVER_DEFAULTS.items()


def test_client_sends_every_server_setting():
    source = (CLIENT / "src/server/settings.ts").read_text(encoding="utf-8")
    assert set(SERVER_DEFAULTS) <= set(re.findall(r'"(\w+)"', source))


def test_page_lists_every_command():
    titles = [command["title"].removesuffix("...") for command in CONTRIBUTIONS["commands"]]
    assert [title for title in titles if title not in read_section("Commands")] == []
