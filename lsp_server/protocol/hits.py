"""Hits and results, in the form that goes over the wire.

Hits travel as ready JSON from the process that found them, so the server never handles them one by one.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import msgspec


class Hit(msgspec.Struct, omit_defaults=True, gc=False, rename="camel"):
    file: str
    uri: str
    line: int
    text: str
    ranges: Sequence[tuple[int, int]]
    root: str | None = None
    text_start: int | None = None
    before: list[str] | None = None
    after: list[str] | None = None
    # A match on this line parts into the next one.
    continues: bool = False
    replacements: list[str] | None = None
    container: str | None = None
    # With `explain`: the ranking factors, by name.
    factors: dict[str, int] | None = None
    # For a suggestion.
    kind: Literal["definition", "file"] | None = None


class FileCount(msgspec.Struct, gc=False):
    file: str
    uri: str
    line_count: int
    # Exact in long lines only with `fullLines`.
    match_count: int


class HitBatch(NamedTuple):
    """Some hits in order, as the members of a JSON array; likewise their `matches`, if asked for."""

    size: int
    hits_json: bytes
    matches_json: bytes

    @classmethod
    def encode(cls, hits: list[Hit], with_matches: bool) -> HitBatch:
        matches = [f"{hit.file}:{hit.line}: {hit.text}" for hit in hits] if with_matches else []
        return cls(len(hits), msgspec.json.encode(hits)[1:-1], msgspec.json.encode(matches)[1:-1])

    def decode_hits(self) -> list[Hit]:
        return _DECODER.decode(b"[" + self.hits_json + b"]")


class SearchSummary(msgspec.Struct, rename="camel"):
    """All that a result says besides its hits."""

    backend: str = "index"
    truncated: bool = False
    timed_out: bool = False
    skipped_count: int = 0
    regex_error: str | msgspec.UnsetType = msgspec.UNSET
    notes: list[str] | msgspec.UnsetType = msgspec.UNSET
    suggestions: list[Hit] | msgspec.UnsetType = msgspec.UNSET


def encode_result(summary: SearchSummary, batches: list[HitBatch], with_matches: bool) -> list[bytes]:
    """The pieces of a whole result."""
    pieces = [b'{"hits":[', *_join_members([batch.hits_json for batch in batches])]
    if with_matches:
        pieces += [b'],"matches":[', *_join_members([batch.matches_json for batch in batches])]
    return [*pieces, b"],", msgspec.json.encode(summary)[1:]]


def _join_members(parts: list[bytes]) -> list[bytes]:
    return [piece for part in parts if part for piece in (b",", part)][1:]


_DECODER = msgspec.json.Decoder(list[Hit])
