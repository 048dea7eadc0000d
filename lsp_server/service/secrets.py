"""Finds the files that must not be shown to a model: environment files, credentials and private keys."""

import dataclasses
import os
import re
import threading

import numpy as np

from lsp_server.execution.context import SearchContext
from lsp_server.execution.execution import find_hits
from lsp_server.execution.plan import SearchPlan
from lsp_server.files.listing import FileAttribute, Listing
from lsp_server.files.text import read_text
from lsp_server.patterns.parse import parse_regex
from lsp_server.query.query import Query
from lsp_server.scope.scope import Scope
from lsp_server.scope.snapshot import Snapshot
from lsp_server.service.private_keys import CANDIDATE_PATTERN, contains_private_key
from lsp_server.system.arrays import Ints

# Editors and backups leave copies such as `.npmrc~` and `.netrc.bak`.
_COPY_SUFFIX = r"(?:~|\.(?:bak|backup|old|orig|save))?"
_SECRET_NAME = re.compile(
    rf"""
    \.env(?:rc|[._-].*)? {_COPY_SUFFIX}
    | id_(?:rsa|dsa|ecdsa|ed25519)(?!.*\.pub$).*
    | (?:
        .*\.(?:env|key|pem|p8|p12|pfx|ppk|jks|keystore|kubeconfig)
        | \.(?:npmrc|yarnrc\.yml|pypirc|git-credentials|pgpass|my\.cnf|htpasswd|authinfo|dockercfg|s3cfg|boto)
        | \.(?:vault-token|terraformrc|databrickscfg|credentials\.json)
        | [._]netrc | pgpass\.conf | kubeconfig
        | credentials\.tfrc\.json | application_default_credentials\.json
    ) {_COPY_SUFFIX}
    """,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
# Names that are secret only in one directory, as `directory/name`.
_SECRET_NAME_IN_DIRECTORY = re.compile(
    rf"""(?:
        (?:\.aws|\.cargo|\.gem|gem|git)/credentials(?:\.toml)?
        | \.docker/config\.json | \.kube/config | \.m2/settings\.xml | (?:\.?composer|containers)/auth\.json
        | gh/hosts\.yml | \.azure/(?:accessTokens|msal_token_cache)\.json | \.?huggingface/token
    ) {_COPY_SUFFIX}""",
    re.IGNORECASE | re.VERBOSE,
)


def is_secret_path(path: str) -> bool:
    """Return whether the name of the file at the absolute `path` marks it as secret."""
    directory, _, name = path.replace(os.sep, "/").rpartition("/")
    return bool(
        _SECRET_NAME.fullmatch(name)
        or _SECRET_NAME_IN_DIRECTORY.fullmatch(f"{directory.rpartition('/')[2]}/{name}")
    )


class SecretDetector:
    """A file attribute that is 1 for a secret file.

    It is computed once for each version of every file, whatever a search asks for, so that the count of
    skipped files reveals nothing about their contents.
    """

    def __init__(self) -> None:
        self._candidate_query = Query.from_nodes([parse_regex(CANDIDATE_PATTERN, ignore_case=False).node])
        self._lock = threading.Lock()

    def find_secret_files(self, snapshot: Snapshot, context: SearchContext) -> FileAttribute:
        """A `SecretFilter`. Raises CancelledError."""
        with self._lock:
            self._snapshot = snapshot
            # The request's own sets end up in its notes, which must not name a secret file.
            self._context = dataclasses.replace(context, skipped=set(), undecodable=set())
            snapshot.listing.get_attribute(self)
        return self

    def __call__(self, listing: Listing, file_ids: Ints) -> Ints:
        root = self._snapshot.root
        plan = SearchPlan(Scope(self._snapshot), self._candidate_query, len(file_ids), 1, file_ids=file_ids)
        candidates = {file.path for file in find_hits(plan, self._context)}
        # A file whose read failed now may be readable later, so its text must be checked too.
        candidates.update(path for _, path in self._context.skipped)
        verdicts = [
            is_secret_path(f"{root}/{path}") or (path in candidates and self._may_hold_key(f"{root}/{path}"))
            for path in listing.paths[file_ids]
        ]
        return np.array(verdicts, np.int32)

    def _may_hold_key(self, path: str) -> bool:
        settings = self._snapshot.settings
        try:
            if os.path.getsize(path) > settings.max_file_size:
                return True
            return contains_private_key(read_text(path, settings.encoding, settings.follow_symlinks).decode())
        except OSError:
            return True
