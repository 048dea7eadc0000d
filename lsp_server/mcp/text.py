"""The tools `CodeSearch` and `TextSearch`."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from lsp_server.mcp.hits import format_flat_hits, format_grouped_hits, format_suggestion, shorten_context
from lsp_server.mcp.pages import Page, format_count
from lsp_server.mcp.tool import Arguments, ToolCall
from lsp_server.protocol.errors import InvalidParamsError
from lsp_server.protocol.hits import FileCount, Hit, HitBatch, SearchSummary
from lsp_server.protocol.limits import DEFAULT_HITS, MAX_ANSWER_ROWS, TOTALS_TIMEOUT_MS
from lsp_server.protocol.params import SearchParams
from lsp_server.service.params import parse_search_params

_SUGGESTION_COUNT = 3
_RANKED_PASS_SIZES = [DEFAULT_HITS, 10 * DEFAULT_HITS]


def search_keywords(call: ToolCall, arguments: Arguments) -> str:
    offset = arguments.pop("offset", 0)
    return _list_lines(call, parse_search_params(arguments), offset, MAX_ANSWER_ROWS, format_flat_hits)


def search_text(call: ToolCall, arguments: Arguments) -> str:
    if ("pattern" in arguments) == ("query" in arguments):
        raise InvalidParamsError("give exactly one of `pattern` and `query`")
    offset, output = arguments.pop("offset", 0), arguments.pop("output", "lines")
    params = parse_search_params(arguments | {"paths": [*map(call.resolve_path, arguments.get("paths", ()))]})
    default_row_count = MAX_ANSWER_ROWS if params.exhaustive else DEFAULT_HITS
    row_count = min(params.max_hits, MAX_ANSWER_ROWS) if params.max_hits > 0 else default_row_count
    if output != "lines":
        return _list_files(call, params, offset, row_count, with_counts=output == "count")
    params = replace(params, containers=True, max_suggestions=0 if offset else _SUGGESTION_COUNT)
    return _list_lines(call, params, offset, row_count, format_grouped_hits)


def _list_lines(
    call: ToolCall,
    params: SearchParams,
    offset: int,
    row_count: int,
    format_hits: Callable[[Sequence[Hit]], list[str]],
) -> str:
    end = offset + row_count
    hits, has_more_rows, summary = _find_rows(call, params, offset, end)

    def describe_totals() -> str:
        counts, count_summary = _count_hits(
            call, replace(params, max_per_file=0, timeout_ms=TOTALS_TIMEOUT_MS)
        )
        line_count = max(len(hits), sum(count.line_count for count in counts))
        file_count = max(len(counts), len({hit.uri for hit in hits}))
        return _format_totals(line_count, file_count, is_exact=not count_summary.timed_out)

    notes = _list_notes(call, summary)
    if summary.truncated and not has_more_rows:
        notes.insert(0, f"Truncated by a cap such as maxPerFile: there are {describe_totals()}.")
    return Page(
        hits[offset:end],
        offset,
        has_more_rows,
        format_hits,
        describe_totals,
        "No matches.",
        [format_suggestion(suggestion) for suggestion in summary.suggestions or ()],
        notes,
        partial(shorten_context, format_hits),
    ).format()


def _find_rows(
    call: ToolCall, params: SearchParams, offset: int, end: int
) -> tuple[list[Hit], bool, SearchSummary]:
    """Return the rows from the first on, whether rows follow `end` or the last one, and the summary.

    The rows are the new hits of successive passes. That order is the same for every `offset`, and reaches
    every hit, although a larger `maxHits` reorders ranked hits and the default `maxPerFile` omits some.
    """
    is_ranked = params.order == "relevance" if params.order else params.query is not None
    sizes = _RANKED_PASS_SIZES if is_ranked else [end + 1]
    passes = [replace(params, max_hits=size) for size in sizes]
    if params.max_per_file > 0:
        # Two passes could select different lines of a file, and together exceed the cap.
        del passes[:-1]
    else:
        passes.append(replace(params, order="path", max_hits=end + 1, max_per_file=end + 1))
    rows: dict[tuple[str, int], Hit] = {}
    while True:
        pass_params = passes.pop(0)
        hits, summary = _find_hits(call, pass_params)
        rows |= {(hit.uri, hit.line): hit for hit in hits}
        has_next_pass = bool(passes) and summary.truncated and not summary.timed_out
        # A page also ends where the default `maxPerFile` does, so that one file cannot fill it.
        is_page_complete = len(rows) >= end or (len(rows) > offset and len(hits) < pass_params.max_hits)
        if is_page_complete or not has_next_pass:
            return list(rows.values()), has_next_pass or len(rows) > end, summary


def _list_files(
    call: ToolCall, params: SearchParams, offset: int, row_count: int, *, with_counts: bool
) -> str:
    counts, summary = _count_hits(call, params)
    is_exact = not (summary.timed_out or summary.truncated)
    if with_counts:
        counts.sort(key=lambda count: -count.line_count)
        rows = [f"{count.file}: {count.line_count}" for count in counts]
        totals = _format_totals(sum(count.line_count for count in counts), len(counts), is_exact=is_exact)
        header = [f"Total: {totals}."] if counts else []
    else:
        rows, header = [count.file for count in counts], []
    end = offset + row_count
    return Page(
        rows[offset:end],
        offset,
        len(rows) > end,
        list,
        lambda: format_count(len(rows), "file", is_exact=not summary.timed_out),
        "No matches.",
        header,
        _list_notes(call, summary),
    ).format()


def _find_hits(call: ToolCall, params: SearchParams) -> tuple[list[Hit], SearchSummary]:
    batches: list[HitBatch] = []
    summary = call.service.search_text(call.client, params, call.token, batches.append)
    return [hit for batch in batches for hit in batch.decode_hits()], summary


def _count_hits(call: ToolCall, params: SearchParams) -> tuple[list[FileCount], SearchSummary]:
    params = replace(params, exhaustive=True, max_hits=0, context=0, containers=False, max_suggestions=0)
    return call.service.count_matches(call.client, params, call.token)


def _format_totals(line_count: int, file_count: int, *, is_exact: bool) -> str:
    return f"{format_count(line_count, 'line', is_exact=is_exact)} in {format_count(file_count, 'file')}"


def _list_notes(call: ToolCall, summary: SearchSummary) -> list[str]:
    notes = []
    if summary.regex_error:
        notes.append(f"Searched as plain text, because the regex is invalid: {summary.regex_error}.")
    if summary.timed_out:
        notes.append("The search timed out, so matches may be missing.")
    if summary.skipped_count:
        notes.append(f"Files skipped: {summary.skipped_count} (secrets, too large or unreadable).")
    return [*notes, *(summary.notes or ()), *call.service.workspace.list_warnings()]
