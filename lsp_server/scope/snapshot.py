"""Everything that one request knows about one root. It is immutable, so a search takes no lock."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from lsp_server.files.listing import FileAttribute, Listing
from lsp_server.index.table import Coverage
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.settings import Settings
from lsp_server.scope.named_paths import WHOLE_ROOT, NamedPaths
from lsp_server.system.arrays import Ints

NO_FILE_IDS: Ints = np.zeros(0, np.intp)


class Snapshot(NamedTuple):
    # "" for the snapshot of the untitled documents, which has no file on disk.
    root: str
    uri: str
    # The workspace folder's name, if the workspace has several.
    name: str | None
    settings: Settings
    listing: Listing
    text: Coverage
    symbols: Coverage
    # False while an external scanner must substitute for the text index.
    indexed: bool
    # By path: the editor's text of each open file in the listing.
    documents: dict[str, bytes]
    # By path: the client's version of each open document.
    document_versions: Mapping[str, int] = frozendict()
    # The files that should be text, but that the index found to be binary.
    binary_ids: Ints = NO_FILE_IDS
    named_paths: NamedPaths = WHOLE_ROOT
    # Sentences about named paths that cannot be searched.
    notes: tuple[str, ...] = ()
    # The request's token, which filters check.
    token: CancellationToken = CancellationToken()
    # The directories that belong to another root of the workspace.
    inner_roots: tuple[str, ...] = ()
    # The outermost root that contains this one, if there is one. Filters are relative to it.
    outer_root: str | None = None
    # The other snapshots of the same request.
    peers: tuple[Snapshot, ...] = ()
    # For a restricted client: files with this attribute are never read, and count as skipped.
    withheld: FileAttribute | None = None
    # By path: the URI that a hit must carry in place of the one built from `uri`.
    document_uris: Mapping[str, str] = frozendict()

    def get_document_ids(self) -> Ints:
        if not self.documents:
            return NO_FILE_IDS
        return np.array([self.listing.find_id(path) for path in self.documents], np.intp)
