"""The manual lists exactly the settings and params that exist."""

import json
import re
from pathlib import Path

import msgspec

from lsp_server.protocol.params import SearchParams
from lsp_server.protocol.settings import Settings

REPOSITORY = Path(__file__).parents[1]


def read_rows(page, heading):
    """The cells of the tables under a heading."""
    section = re.split(r"\n#+ ", (REPOSITORY / page).read_text(encoding="utf-8").split(f"# {heading}\n")[1])[
        0
    ]
    return [line.strip("| ").split(" | ") for line in section.splitlines() if line.startswith("| `")]


def read_names(page, heading):
    return {name for row in read_rows(page, heading) for name in re.findall(r"`([\w-]+)", row[0])}


def test_settings_and_their_defaults():
    rows = read_rows("docs/protocol.md", "Settings")
    documented = {name.strip("`"): json.loads(default.strip("`")) for name, default, _ in rows}
    assert documented == msgspec.json.decode(msgspec.json.encode(Settings()))


def test_search_params():
    assert read_names("docs/protocol.md", "Params") == set(SearchParams.__struct_encode_fields__)


def test_every_link_has_a_target():
    pages = [*REPOSITORY.glob("*.md"), *(REPOSITORY / "docs").rglob("*.md")]
    links = [
        (page, link)
        for page in pages
        for link in re.findall(r"\]\(([^):#]+)[)#]", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []
