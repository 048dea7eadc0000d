"""Chooses which files to parse for a query, among those that the symbol table does not cover."""

import re
import weakref
from collections.abc import Iterable, Iterator

import numpy as np

from lsp_server.definitions.limits import LookupLimits
from lsp_server.definitions.parse_cache import is_cached
from lsp_server.execution.context import SearchContext
from lsp_server.execution.execution import find_hits
from lsp_server.execution.plan import SearchPlan
from lsp_server.index.table import Coverage
from lsp_server.patterns.nodes import CharSet, Node, Repeat, Sequence, Text, wrap_whole_word
from lsp_server.patterns.parse import parse_regex
from lsp_server.query.query import Query
from lsp_server.query.request import UNLIMITED
from lsp_server.scope.priority import Priority
from lsp_server.scope.scope import Scope
from lsp_server.scope.snapshot import Snapshot
from lsp_server.symbols.attributes import is_parsable
from lsp_server.symbols.matching import Fit, NameQuery
from lsp_server.symbols.names import extract_letters
from lsp_server.system.arrays import Ints

# The hits of one search that chooses files.
MAX_SAMPLE_HITS = 3_000
# Up to this size, files are scanned for a separator between any two letters, which no index can select.
MAX_FULL_SCAN_BYTES = 4 * 2**20

_MAX_CHANGED_FILES = 32
_MAX_PATTERN_WORDS = 8
_QUERY_WORD = re.compile(r"[A-Z]?[^\W_A-Z]+|[A-Z]+(?![a-z])")
_SEPARATORS = Repeat(CharSet(r"_$ \-"), 0, 3)
# What a line that defines NAME looks like in most languages, the most reliable first.
_DEFINITION_PATTERNS = (
    # After a defining keyword, and not as the type of something else.
    r"\b(?:def|class|fn|func|fun|function|struct|union|enum|type|interface|trait|protocol|record|object"
    r"|module|namespace|define|const|let|var|val)\s+(?:\([^()]*\)\s*|\w+[.:])?NAME\b"
    r"(?!\s*[;*)])(?!\s+\**\w+\s*[;,=)(\[])",
    # A method with no keyword, and the start of its body.
    r"^\s*(?:(?:async|static|get|set)\s+)*[*#]?NAME\s*(?:<[^()]*>)?\([^;]*\{\s*\}?\s*$",
    # After a type or at the margin, with parameters or a value, and not as a statement.
    r"^(?:\s*(?!return|else|await|new)\w[\w<>\[\],.?*&: ]*[ *&:])?NAME\s*(?:[(<][^;]*$|[:=][^=])",
)

# A coverage is immutable, and serves many lookups.
_uncovered_ids: weakref.WeakKeyDictionary[Coverage, Ints] = weakref.WeakKeyDictionary()


def list_unparsed_files(snapshot: Snapshot, damaged_ids: list[int]) -> Ints:
    """Return the sorted ids of the parsable files that are uncovered, open or damaged."""
    coverage, listing = snapshot.symbols, snapshot.listing
    if (file_ids := _uncovered_ids.get(coverage)) is None:
        file_ids = coverage.uncovered[listing.get_attribute(is_parsable, coverage.uncovered) != 0]
        _uncovered_ids[coverage] = file_ids
    if snapshot.documents or damaged_ids:
        others = np.array(sorted({*snapshot.get_document_ids().tolist(), *damaged_ids}), np.intp)
        others = others[(coverage.entries[others] >= 0) & (listing.get_attribute(is_parsable, others) != 0)]
        file_ids = np.sort(np.append(file_ids, others))
    return file_ids


class FileChooser:
    def __init__(
        self, query: NameQuery, limits: LookupLimits, scope: Scope, priority: Priority, context: SearchContext
    ) -> None:
        self._query, self._limits, self._scope = query, limits, scope
        self._priority, self._context, self._snapshot = priority, context, scope.snapshot

    def iter_stages(self, file_ids: Ints) -> Iterator[list[int]]:
        """Yield disjoint lists of `file_ids` to parse, each within the limits, the likeliest first."""
        chosen: set[int] = set()
        for stage in self._iter_candidates(file_ids):
            stage = self._truncate([file_id for file_id in stage if file_id not in chosen])
            chosen.update(stage)
            yield stage

    def _iter_candidates(self, file_ids: Ints) -> Iterator[list[int]]:
        query, limits = self._query, self._limits
        is_exact, is_unlimited = limits.loosest <= Fit.SAME_WORDS, limits.max_parse_files == UNLIMITED
        if not is_exact and is_unlimited:
            yield self._find_files(Text(query.name, True), file_ids)
        elif not is_exact and self._is_within_limits(file_ids):
            yield file_ids.tolist()
        elif not query.name:
            owner = query.container.rpartition(".")[2]
            yield self._find_files(Text(owner, True), file_ids) if owner else self._sort_files(file_ids)
        elif is_exact:
            yield self._find_exact_candidates(file_ids)
        else:
            open_ids = [each for each in self._snapshot.get_document_ids().tolist() if each in file_ids]
            for stage in self._iter_likely_definers(
                self._find_files(self._build_name_node(file_ids), file_ids)
            ):
                yield open_ids + stage
            # If no file has the words of the query, they may be initials.
            yield self._find_files(_build_abbreviation_node(query.name), file_ids) or self._sort_files(
                file_ids
            )

    def _find_exact_candidates(self, file_ids: Ints) -> list[int]:
        snapshot = self._snapshot
        candidates: list[int] = []
        if len(file_ids) <= min(self._limits.max_parse_files, len(snapshot.documents) + _MAX_CHANGED_FILES):
            # While the user edits, there are only a few files, and this decides them without a search.
            letters, undecided = b"".join(self._query.words), []
            for file_id in file_ids.tolist():
                text = snapshot.documents.get(snapshot.listing.paths[file_id])
                if is_cached(snapshot, file_id) or (text is not None and letters in extract_letters(text)):
                    candidates.append(file_id)
                elif text is None:
                    undecided.append(file_id)
            file_ids = np.array(undecided, np.intp)
        if len(file_ids):
            matching = self._find_files(self._build_name_node(file_ids), file_ids)
            candidates += dict.fromkeys(
                each for stage in self._iter_likely_definers(matching) for each in stage
            )
        return candidates

    def _iter_likely_definers(self, file_ids: list[int]) -> Iterator[list[int]]:
        """If `file_ids` exceed the limits, first yield those in which the name looks like a definition."""
        sorted_ids = np.array(sorted(file_ids), np.intp)
        if len(file_ids) > 1 and not self._is_within_limits(sorted_ids):
            name = self._build_name_node(None)
            for pattern in _DEFINITION_PATTERNS:
                words = r"[_$-]*".join(map(re.escape, _split_words(self._query.name)))
                node = parse_regex(pattern.replace("NAME", f"_*(?i:{words})_*"), ignore_case=False).node
                plan = SearchPlan(
                    self._scope, Query.from_nodes([name], [node]), MAX_SAMPLE_HITS, 3, file_ids=sorted_ids
                )
                files = sorted(
                    find_hits(plan, self._context),
                    key=lambda file: all(hit.text[:1].isspace() for hit in file.hits),
                )
                yield self._get_file_ids(file.path for file in files)
        yield self._sort_files(sorted_ids)

    def _build_name_node(self, file_ids: Ints | None) -> Node:
        """Build a pattern for the name in any case style. `file_ids` are the files that it will scan."""
        words = _split_words(self._query.name)
        if not self._query.words or self._limits.loosest == Fit.EXACT:
            return wrap_whole_word(Text(self._query.name, True))
        if file_ids is not None and self._snapshot.listing.sizes[file_ids].sum() <= MAX_FULL_SCAN_BYTES:
            words = list("".join(words))
        items = [item for word in words for item in (_SEPARATORS, Text(word, True))]
        underscores = Repeat(Text("_", False), 0, 3)
        return wrap_whole_word(Sequence((underscores, *items[1:], underscores)))

    def _find_files(self, node: Node, file_ids: Ints) -> list[int]:
        max_hits = UNLIMITED if self._limits.max_parse_files == UNLIMITED else MAX_SAMPLE_HITS
        plan = SearchPlan(self._scope, Query.from_nodes([node]), max_hits, 1, file_ids=file_ids)
        return self._get_file_ids(file.path for file in find_hits(plan, self._context))

    def _get_file_ids(self, paths: Iterable[str]) -> list[int]:
        file_ids = map(self._snapshot.listing.find_id, dict.fromkeys(paths))
        return [file_id for file_id in file_ids if file_id is not None]

    def _sort_files(self, file_ids: Ints) -> list[int]:
        sorted_ids: list[int] = self._priority.sort_files(file_ids).tolist()
        return sorted_ids

    def _is_within_limits(self, file_ids: Ints) -> bool:
        size_bytes = int(self._snapshot.listing.sizes[file_ids].sum())
        return len(file_ids) <= self._limits.max_parse_files and size_bytes <= self._limits.max_parse_bytes

    def _truncate(self, file_ids: list[int]) -> list[int]:
        """Keep the first file, and the following ones while they are within the limits."""
        sizes = self._snapshot.listing.sizes[file_ids[: self._limits.max_parse_files]]
        return file_ids[
            : max(int(np.searchsorted(np.cumsum(sizes), self._limits.max_parse_bytes, "right")), 1)
        ]


def _split_words(name: str) -> list[str]:
    return _QUERY_WORD.findall(name) or [name]


def _build_abbreviation_node(name: str) -> Node:
    gap = Repeat(CharSet(r"\w"), 0, 40, "?")
    words = _split_words(name)[:_MAX_PATTERN_WORDS]
    return Sequence(tuple(item for word in words for item in (gap, Text(word, True)))[1:])
