"""Formats hits as lines of text."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from lsp_server.mcp.pages import count_bytes
from lsp_server.protocol.hits import Hit

_TOP_LEVEL = "(top level)"


def format_flat_hits(hits: Sequence[Hit]) -> list[str]:
    return [f"{hit.file}:{hit.line}: {hit.text}" for hit in hits]


def format_grouped_hits(hits: Sequence[Hit]) -> list[str]:
    """Put each file's hits under its path. Files are in the order of their first hits."""
    hits_by_uri: dict[str, list[Hit]] = {}
    for hit in hits:
        hits_by_uri.setdefault(hit.uri, []).append(hit)
    return [line for group in hits_by_uri.values() for line in ("", group[0].file, *_format_group(group))][1:]


def format_suggestion(suggestion: Hit) -> str:
    if suggestion.kind == "file" and suggestion.line == 1:
        return f"Suggested file: {suggestion.file}"
    return f"Suggested {suggestion.kind}: {suggestion.file}:{suggestion.line}: {suggestion.text.strip()}"


def shorten_context(format_hits: Callable[[Sequence[Hit]], list[str]], hit: Hit, max_bytes: int) -> list[str]:
    """Format `hit` with as many of its nearest context lines as fit in `max_bytes`."""
    before, after = hit.before or [], hit.after or []
    lines = format_hits([hit])
    # No line is under 4 bytes, which bounds the first size worth trying.
    context_size = min(max(len(before), len(after)), max_bytes // 4)
    while context_size and count_bytes(lines) > max_bytes:
        context_size = context_size * 7 // 8
        shortened = replace(
            hit, before=before[-context_size:] if context_size else [], after=after[:context_size]
        )
        lines = [*format_hits([shortened]), f"[The context was cut to {context_size} lines.]"]
    return lines


def _format_group(hits: list[Hit]) -> Iterator[str]:
    """Yield each line of one file once, as `N: text` for a hit and `N- text` for context."""
    hits_by_line = {hit.line: hit for hit in hits}
    texts: dict[int, str] = {}
    for hit in hits:
        before = hit.before or []
        texts.update(enumerate([*before, hit.text, *(hit.after or [])], hit.line - len(before)))
    container = None
    for number, text in texts.items():
        if (line_hit := hits_by_line.get(number)) is None:
            yield f"{number}- {text}"
            continue
        if line_hit.container != container:
            container = line_hit.container
            yield f"@ {container or _TOP_LEVEL}"
        yield f"{number}: {_mark_window(line_hit)}"


def _mark_window(hit: Hit) -> str:
    """A hit has `text_start` only if its text is a part of a longer line."""
    return hit.text if hit.text_start is None else f"{'…' if hit.text_start else ''}{hit.text}…"
