"""Encodes the edits of a replace as an LSP `WorkspaceEdit`."""

import msgspec

from lsp_server.protocol.edits import EditSet, FileEdits
from lsp_server.protocol.errors import RequestFailedError
from lsp_server.protocol.text import replace_surrogates

_EDIT = b'{"range":{"start":{"line":%d,"character":%d},"end":{"line":%d,"character":%d}},"newText":%b}'


def encode_replace_result(edit_set: EditSet) -> list[bytes]:
    """The pieces of the result's JSON. Raises RequestFailedError."""
    pieces = [b'{"edit":{"documentChanges":[']
    for index, file in enumerate(edit_set.files):
        if file.has_undecodable_bytes:
            raise RequestFailedError(
                f"{replace_surrogates(file.path)} has bytes that do not decode, so its columns are unsafe: "
                "open it, or set `encoding`"
            )
        pieces += [b"," * bool(index), _encode_document_edit(file)]
    counts: dict[str, object] = {
        "fileCount": len(edit_set.files),
        "replacementCount": sum(file.edit_count for file in edit_set.files),
        "skippedCount": edit_set.skipped_count,
    }
    if edit_set.notes:
        counts["notes"] = edit_set.notes
    return [*pieces, b"]},", msgspec.json.encode(counts)[1:]]


def _encode_document_edit(file: FileEdits) -> bytes:
    encode = msgspec.json.encode
    edits = b",".join([_EDIT % (*edit[:4], encode(edit[4])) for edit in file.iter_edits()])
    return b'{"textDocument":%b,"edits":[%b]}' % (encode({"uri": file.uri, "version": file.version}), edits)
