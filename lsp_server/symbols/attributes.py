"""File attributes that tell, from a listing alone, which files are parsed for symbols."""

import numpy as np

from lsp_server.files.listing import Listing, create_path_attribute
from lsp_server.protocol.limits import MAX_C_SYMBOL_FILE_BYTES, MAX_SYMBOL_FILE_BYTES
from lsp_server.symbols.languages import Language, can_have_grammar, detect_language
from lsp_server.system.arrays import Ints


def get_size_limit(language: Language | None) -> int:
    """Return the size in bytes of the largest file in `language` that has symbols."""
    is_c_family = language and language.grammar and language.grammar.is_preprocessed
    return MAX_C_SYMBOL_FILE_BYTES if is_c_family else MAX_SYMBOL_FILE_BYTES


def is_parsable(listing: Listing, file_ids: Ints) -> Ints:
    """Nonzero for a file within the size limit that has a grammar, or may have one by its shebang line."""
    flags = _can_have_grammar(listing, file_ids)
    for index in np.flatnonzero(listing.sizes[file_ids] > MAX_SYMBOL_FILE_BYTES):
        file_id = file_ids[index]
        flags[index] &= listing.sizes[file_id] <= get_size_limit(detect_language(listing.paths[file_id]))
    return flags


def list_oversized_files(listing: Listing) -> dict[int, str]:
    """Map the id of each source file that is too large to parse to a reason that names the limit."""
    reasons = {}
    for file_id in np.flatnonzero(listing.sizes > MAX_SYMBOL_FILE_BYTES).tolist():
        language = detect_language(listing.paths[file_id])
        if language and language.grammar and listing.sizes[file_id] > (limit := get_size_limit(language)):
            reasons[file_id] = f"larger than {limit >> 20} MiB, so it has no symbols; its text is searched"
    return reasons


_can_have_grammar = create_path_attribute(can_have_grammar)
