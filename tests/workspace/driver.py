"""Drives a search service in the test's own process, as a front end does."""

from types import SimpleNamespace

import msgspec

from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.uris import WorkspaceFolder
from lsp_server.service.context import ClientContext
from lsp_server.service.documents import Document
from lsp_server.service.params import parse_search_params
from lsp_server.service.service import SearchService
from lsp_server.service.settings import parse_settings

MARK = "mark\n"


def build_settings(**values):
    settings, errors = parse_settings({"symbols": False, **values})
    assert errors == []
    return settings


def create_marked_files(*paths):
    return dict.fromkeys(paths, MARK)


class ServiceDriver:
    """A live service with a built index, and one client."""

    def __init__(self, *roots, **settings):
        self.root, self.warnings = roots[0] if roots else None, []
        self.client = ClientContext(build_settings(**settings))
        reporter = SimpleNamespace(report_progress=lambda *_: None, warn=self.warnings.append)
        self.service = SearchService(self.client.settings, reporter, live=True)
        self.service.workspace.set_folders([WorkspaceFolder.from_path(str(root)) for root in roots])
        self.service.workspace.prepare_index(CancellationToken(), refresh=True)

    def search(self, paths=(), **values):
        """The summary as a dict, with `hits` and their `files`. `paths` are relative to the first root."""
        if "query" not in values:
            values.setdefault("pattern", "mark")
        uris = [path if path.startswith("untitled:") else (self.root / path).as_uri() for path in paths]
        params = parse_search_params({"exhaustive": True, "order": "path", "paths": uris, **values})
        batches = []
        summary = self.service.search_text(self.client, params, CancellationToken(), batches.append)
        hits = [hit for batch in batches for hit in batch.decode_hits()]
        return {
            "notes": [],
            **msgspec.to_builtins(summary),
            "hits": hits,
            "files": [hit.file for hit in hits],
        }

    def list_files(self, paths=(), **values):
        return self.search(paths, **values)["files"]

    def open_document(self, path, text, version=1):
        key = path if path.startswith("untitled:") else str((self.root / path).resolve())
        self.client.set_document(key, Document(text, version))

    def get_status(self):
        return msgspec.to_builtins(self.service.get_status(CancellationToken()).roots[0])

    def get_skipped(self):
        return {entry["file"]: entry["reason"] for entry in self.get_status()["skipped"]}
