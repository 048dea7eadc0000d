"""Matches paths against an ordered list of gitignore-style globs."""

import contextlib
import functools
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain

from lsp_server.files.glob_syntax import list_literals, split_segments, tokenize_glob, translate_segments

# Longer literals would only slow down the compilation of the name prefilters.
_MAX_PREFILTER_LITERAL = 16
# With more literals, scanning for each costs more than it can save.
_MAX_SCANNED_LITERALS = 16


class Rule:
    """One glob. It tests an entry by the entry's own path, and not by the directories above it."""

    def __init__(self, line: str, glob: str, source: str, position: int) -> None:
        """`glob` is `line` as its list normalizes it. Raises ValueError if it is malformed."""
        self._line, self._source, self.position = line, source, position
        self.is_negated = glob.startswith("!")
        tokens = tokenize_glob(glob.removeprefix("!"))
        while tokens[-1:] == [" "]:
            tokens.pop()
        self.is_directory_only = tokens[-1:] == ["/"]
        segments = split_segments(tokens[:-1] if self.is_directory_only else tokens)
        # Git also counts a slash inside a bracket expression.
        self._is_anchored = len(segments) > 1 or "/" in "".join(segments[0])
        self._segments = segments[1:] if tokens[:1] == ["/"] else segments
        if not self._segments or not all(self._segments):
            raise ValueError("empty path segment")
        # For each segment, the literals that a matching name holds in this order.
        self.literals = [list_literals(segment) for segment in self._segments]

    def describe(self) -> str:
        return f"`{self._line}` in {self._source}"

    def compile(self, ignore_case: bool) -> re.Pattern[str]:
        """A regex for `fullmatch` on the path."""
        source = translate_segments(self._segments)
        flags = re.DOTALL | (re.IGNORECASE if ignore_case else 0)
        return re.compile(source if self._is_anchored else f"(?:.*/)?+{source}", flags)


class RuleList:
    """The globs of one file or one param. The last one that matches decides.

    Rules are indexed by a literal path segment where they have one, so a path meets only a few of them.
    """

    def __init__(
        self, lines: Iterable[str], source: str, *, ignore_case: bool = False, match_bytes: bool = True
    ) -> None:
        """With `match_bytes`, `?` and `[...]` match one byte, as in git. A malformed line matches nothing."""
        self._ignore_case, self._match_bytes = ignore_case, match_bytes
        self._by_name: dict[str, list[_Entry]] = {}
        self._by_directory: dict[str, list[_Entry]] = {}
        self._unindexed: list[_Entry] = []
        # The longest literal of each rule.
        self._literals: set[str] = set()
        self._patterns: dict[int, re.Pattern[str]] = {}
        for position, line in enumerate(lines):
            if line and line[0] != "#":
                with contextlib.suppress(ValueError):
                    self._add(Rule(line, self._normalize(line), source, position))

    def __bool__(self) -> bool:
        return bool(self._literals)

    def find_rule(self, path: str, is_directory: bool) -> Rule | None:
        """The last rule that matches `path`."""
        path = self._normalize(path)
        directory, _, name = self._fold(path).rpartition("/")
        buckets = [self._by_name.get(name, ()), self._unindexed]
        if self._by_directory:
            buckets += [self._by_directory.get(segment, ()) for segment in set(directory.split("/"))]
        best = None
        for bucket in buckets:
            for literal, rule in reversed(bucket):
                if literal not in name or (rule.is_directory_only and not is_directory):
                    continue
                if best and best.position > rule.position:
                    break
                if self._get_pattern(rule).fullmatch(path):
                    best = rule
                    break
        return best

    def may_match(self, paths: Sequence[str]) -> bool:
        """False only if no rule matches any of `paths` or a directory above one. It is one scan per rule."""
        if len(self._literals) > _MAX_SCANNED_LITERALS:
            return True
        joined = "/".join(paths)
        return not joined.isascii() or any(map(self._fold(joined).__contains__, self._literals))

    def select_candidates(self, directory: str, names: Sequence[str]) -> Iterable[str]:
        """Those `names` in `directory` that some rule might match. It costs far less than `find_rule`."""
        if self._by_directory and not self._by_directory.keys().isdisjoint(
            self._fold(self._normalize(directory)).split("/")
        ):
            return names
        joined = "/".join(names)
        if not joined.isascii():
            return names
        if self._ignore_case:
            joined = joined.lower()
        keys = joined.split("/") if self._ignore_case else names
        matched = self._by_name.keys() & keys
        if self._unindexed:
            prefixes, reversed_suffixes, infixes = self._prefilters
            if prefixes:
                matched.update(prefixes.findall("/" + joined))
            if reversed_suffixes:
                matched.update(key[::-1] for key in reversed_suffixes.findall("/" + joined[::-1]))
            if infixes and infixes.search(joined):
                matched.update(filter(infixes.search, keys))
        return [name for name in names if name.lower() in matched] if self._ignore_case else matched

    @functools.cached_property
    def _prefilters(self) -> list[re.Pattern[str] | None]:
        prefixes, reversed_suffixes, infixes = set(), set(), set()
        for longest, rule in self._unindexed:
            literals = rule.literals[-1]
            if literals[-1] and len(literals[-1]) >= len(literals[0]):
                reversed_suffixes.add(self._fold(literals[-1])[::-1])
            elif literals[0]:
                prefixes.add(self._fold(literals[0]))
            else:
                infixes.add(longest)
        return [
            _compile_alternation(prefixes, "/((?:{})[^/]*)"),
            _compile_alternation(reversed_suffixes, "/((?:{})[^/]*)"),
            _compile_alternation(infixes, "{}"),
        ]

    def _add(self, rule: Rule) -> None:
        self._literals.add(self._fold(max(chain(*rule.literals), key=len)))
        *directories, name = rule.literals
        longest = self._fold(max(name, key=len))
        if len(name) == 1:
            bucket = self._by_name.setdefault(longest, [])
        elif keys := [self._fold(literals[0]) for literals in directories if len(literals) == 1]:
            key = min(reversed(keys), key=lambda key: len(self._by_directory.get(key, ())))
            bucket = self._by_directory.setdefault(key, [])
        else:
            bucket = self._unindexed
        bucket.append((longest, rule))

    def _get_pattern(self, rule: Rule) -> re.Pattern[str]:
        """Compiled on first use, because most rules never meet a name that holds their literals."""
        if not (pattern := self._patterns.get(rule.position)):
            pattern = self._patterns[rule.position] = rule.compile(self._ignore_case)
        return pattern

    def _normalize(self, text: str) -> str:
        if text.isascii():
            return text
        text = unicodedata.normalize("NFC", text)
        if not self._match_bytes:
            return text
        # UTF-8 whatever the locale. Bytes above 127 become lone surrogates, which have no case.
        return text.encode("utf-8", sys.getfilesystemencodeerrors()).decode("ascii", "surrogateescape")

    def _fold(self, text: str) -> str:
        return text.casefold() if self._ignore_case else text


# A rule, after the longest literal that a matching name holds.
type _Entry = tuple[str, Rule]


def _compile_alternation(literals: set[str], template: str) -> re.Pattern[str] | None:
    alternatives = sorted({re.escape(literal[:_MAX_PREFILTER_LITERAL]) for literal in literals})
    return re.compile(template.format("|".join(alternatives))) if literals else None
