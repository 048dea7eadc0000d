"""Validates the params that a front end passes as plain values."""

from lsp_server.protocol.errors import InvalidParamsError
from lsp_server.protocol.files import FileSearchParams
from lsp_server.protocol.limits import MAX_PATTERN
from lsp_server.protocol.params import ScopeParams, SearchParams, convert_params
from lsp_server.protocol.uris import is_untitled_uri, parse_file_uri
lazy from lsp_server.files.globs import expand_globs


def parse_search_params(values: object) -> SearchParams:
    """Raises InvalidParamsError."""
    params = convert_params(values, SearchParams)
    if [params.keywords, params.pattern, params.query].count(None) != 2:
        raise InvalidParamsError("give exactly one of `keywords`, `pattern` and `query`")
    if params.or_patterns and params.pattern is None:
        raise InvalidParamsError("`orPatterns` goes with `pattern`")
    for field, texts in (("keywords", params.keywords), ("orPatterns", params.or_patterns)):
        if texts and sum(map(len, texts)) > MAX_PATTERN:
            raise InvalidParamsError(f"`{field}` hold more than {MAX_PATTERN:,} characters")
    _validate_scope(params)
    return params


def parse_file_search_params(values: object) -> FileSearchParams:
    """Raises InvalidParamsError."""
    params = convert_params(values, FileSearchParams)
    _validate_scope(params)
    return params


def _validate_scope(params: ScopeParams) -> None:
    if not all(is_untitled_uri(uri) or parse_file_uri(uri) for uri in params.paths):
        raise InvalidParamsError("`paths` must be file URIs or untitled URIs")
    if params.base_uri is not None and not parse_file_uri(params.base_uri):
        raise InvalidParamsError("`baseUri` must be a file URI")
    for field, globs in (
        ("include", params.include),
        ("exclude", params.exclude),
        ("includeAnyCase", params.include_any_case),
        ("excludeAnyCase", params.exclude_any_case),
    ):
        try:
            if globs:
                expand_globs(globs)
        except ValueError as error:
            raise InvalidParamsError(f"`{field}`: {error}") from None
