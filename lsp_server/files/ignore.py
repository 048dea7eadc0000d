"""The ignore rules that apply in a directory, and how the next directory inherits them.

Paths here are absolute and have forward slashes. A directory's path ends with one.
"""

import errno
import os
from collections.abc import Collection, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from lsp_server.files import git
from lsp_server.files.globs import expand_globs
from lsp_server.files.options import WalkOptions
from lsp_server.files.paths import convert_to_system_path
from lsp_server.files.rules import Rule, RuleList
from lsp_server.files.stamps import read_stamp
from lsp_server.files.text import detect_encoding, is_binary, open_file

JANITOIGNORE = ".janitoignore"
NEVER_SEARCHED_NAMES = frozenset({".git", ".hg", ".svn", ".jj", ".janito", JANITOIGNORE})


class SourceKind(IntEnum):
    """In order of precedence. No `!` rule in another source undoes one of the first two kinds."""

    JANITOIGNORE = 0
    SETTING = 1
    RGIGNORE = 2
    IGNORE = 3
    GIT = 4


IGNORE_FILE_KINDS = {
    JANITOIGNORE: SourceKind.JANITOIGNORE,
    ".rgignore": SourceKind.RGIGNORE,
    ".ignore": SourceKind.IGNORE,
    ".gitignore": SourceKind.GIT,
}
# A change to an entry with one of these names can change the listing of its whole directory.
RULE_NAMES = frozenset({*IGNORE_FILE_KINDS, ".git"})


class UnreadableRulesError(Exception):
    """A `.janitoignore` cannot be read, so its directory must be skipped. The message gives the reason."""


class _Source(NamedTuple):
    kind: SourceKind
    rules: RuleList
    # The rules see `prefix + path[start:]`. The prefix is the real path's, for entries behind a link.
    start: int
    prefix: str = ""


class IgnoreMatch(NamedTuple):
    rule: Rule
    kind: SourceKind
    # A git rule ignores the entry, but `.ignore` or `.rgignore` includes it again.
    is_overridden: bool


class IgnoreRules(NamedTuple):
    # By kind, and within a kind the deepest directory first.
    sources: tuple[_Source, ...] = ()
    ignore_case: bool = False

    def select_candidates(self, directory: str, names: Sequence[str]) -> set[str]:
        """Those `names` in `directory` for which `find_match` might return a match."""
        candidates: set[str] = set()
        for _, rules, start, prefix in self.sources:
            candidates.update(rules.select_candidates(prefix + directory[start:], names))
        return candidates

    def find_match(self, path: str, is_directory: bool) -> IgnoreMatch | None:
        """The rule that ignores `path`."""
        is_overridden = False
        for kind, rules, start, prefix in self.sources:
            if is_overridden and kind != SourceKind.GIT:
                continue
            if rule := rules.find_rule(prefix + path[start:], is_directory):
                if not rule.is_negated:
                    return IgnoreMatch(rule, kind, is_overridden)
                if kind == SourceKind.GIT:
                    break
                is_overridden = kind > SourceKind.SETTING
        return None

    def add_source(self, source: _Source) -> IgnoreRules:
        if not source.rules:
            return self
        return self._replace(sources=tuple(sorted((source, *self.sources), key=lambda each: each.kind)))

    def select_kinds(self, kinds: Collection[SourceKind]) -> IgnoreRules:
        return self._replace(sources=tuple(source for source in self.sources if source.kind in kinds))


class RuleLoader:
    """Reads the ignore files that concern one root. One thread at a time may use it."""

    def __init__(self, root: str, options: WalkOptions) -> None:
        self._root, self._options = root, options
        # The stamp of each file that affects the rules, and whose change no watch below the root reports.
        self.external_stamps: dict[str, int] = {}

    def load_inherited_rules(self) -> tuple[IgnoreRules, Rule | None]:
        """The rules that reach the root from outside, and the `.janitoignore` rule that hides it, if any.

        Raises UnreadableRulesError.
        """
        options = self._options
        use_parents = options.use_ignore_files and options.use_parent_ignore_files
        work_tree = git.find_work_tree(os.path.normpath(self._root)) if use_parents else None
        top = _format_directory(work_tree) if work_tree else self._root
        rules = IgnoreRules()
        applicable_kinds = set(SourceKind)
        for directory, child in _list_ancestors(self._root):
            if directory == top:
                rules = self._enter_repository(rules, directory)
            names = set(IGNORE_FILE_KINDS) if use_parents else {JANITOIGNORE}
            if len(directory) < len(top):
                names.discard(".gitignore")
            for name in names | {".git"}:
                self._record_stamp(directory + name)
            rules = self._read_ignore_files(rules, directory, names)
            while (match := rules.select_kinds(applicable_kinds).find_match(child, True)) and (
                not match.is_overridden
            ):
                if match.kind == SourceKind.JANITOIGNORE:
                    return rules, match.rule
                # The user chose this root, so a kind of file that ignores it is disregarded.
                applicable_kinds.remove(match.kind)
        rules = rules.select_kinds(applicable_kinds)
        if top == self._root and not os.path.lexists(top + ".git"):
            rules = self._enter_repository(rules, top)
        globs = RuleList(expand_globs(options.ignore_globs), "the setting ignoreGlobs", match_bytes=False)
        return rules.add_source(_Source(SourceKind.SETTING, globs, len(self._root))), None

    def enter_directory(self, rules: IgnoreRules, directory: str, names: Collection[str]) -> IgnoreRules:
        """The rules in `directory`, which holds these of `RULE_NAMES`. Raises UnreadableRulesError."""
        if ".git" in names:
            rules = self._enter_repository(rules, directory)
        if not self._options.use_ignore_files:
            names = {JANITOIGNORE}.intersection(names)
        for name in names:
            if os.path.islink(directory + name):
                self._record_stamp(directory + name)
        return self._read_ignore_files(rules, directory, names)

    def enter_link(
        self, rules: IgnoreRules, link: str, target: str, is_directory: bool
    ) -> IgnoreRules | None:
        """Add the `.janitoignore` files above the real path `target`, for the entries below `link`.

        None if one of them, or a never-searched name, hides `target`. Raises UnreadableRulesError.
        """
        target_rules = IgnoreRules(ignore_case=rules.ignore_case)
        for directory, child in _list_ancestors(target + "/"):
            if child[len(directory) :] in NEVER_SEARCHED_NAMES and not self._root.startswith(child + "/"):
                return None
            self._record_stamp(directory + JANITOIGNORE)
            target_rules = self._read_ignore_files(target_rules, directory, [JANITOIGNORE])
            if target_rules.find_match(child, is_directory or child != target):
                return None
        for source in target_rules.sources:
            rules = rules.add_source(source._replace(start=len(link), prefix=target[source.start :]))
        return rules

    def _enter_repository(self, rules: IgnoreRules, work_tree: str) -> IgnoreRules:
        config = git.get_config(work_tree)
        self.external_stamps = config.stamps | self.external_stamps
        # As in git, the rules of an outer repository end where an inner one begins.
        rules = rules.select_kinds(set(SourceKind) - {SourceKind.GIT})._replace(
            ignore_case=config.ignore_case
        )
        if self._options.use_ignore_files:
            global_files = [config.global_excludes_file] * self._options.use_global_ignore_files
            for path in (*global_files, config.repository_excludes_file):
                self._record_stamp(path)
                rules = _add_file(rules, SourceKind.GIT, path, work_tree, follow_links=True)
        return rules

    def _read_ignore_files(self, rules: IgnoreRules, directory: str, names: Collection[str]) -> IgnoreRules:
        for name, kind in IGNORE_FILE_KINDS.items():
            if name in names:
                # Git does not follow a `.gitignore` that is a symbolic link.
                rules = _add_file(rules, kind, directory + name, directory, kind != SourceKind.GIT)
        return rules

    def _record_stamp(self, path: str) -> None:
        if path not in self.external_stamps:
            self.external_stamps[path] = read_stamp(path)


def _add_file(
    rules: IgnoreRules, kind: SourceKind, path: str, directory: str, follow_links: bool
) -> IgnoreRules:
    try:
        lines = _read_lines(path, follow_links)
    except OSError as error:
        if kind == SourceKind.JANITOIGNORE and os.path.lexists(convert_to_system_path(path)):
            raise UnreadableRulesError(f"{path} cannot be read: {error.strerror}") from None
        return rules
    return rules.add_source(
        _Source(kind, RuleList(lines, path, ignore_case=rules.ignore_case), len(directory))
    )


def _read_lines(path: str, follow_links: bool) -> list[str]:
    """The lines of an ignore file. Raises OSError, also if it does not exist."""
    if not (opened := open_file(path, follow_links)):
        raise OSError(errno.EINVAL, "it is not a regular file")
    with open(opened[0], "rb") as file:
        raw = file.read()
    if is_binary(raw):
        raise OSError(errno.EINVAL, "it is binary, or UTF-16 with no byte-order mark")
    codec, bom = detect_encoding(raw, "utf-8")
    # Undecodable bytes must match the same bytes in a file name.
    text = codec.decode(raw[len(bom) :], "surrogateescape" if codec.name == "utf-8" else "replace")[0]
    # As in git, only one CR before the line feed is dropped: `Icon\r\r\n` names the file `Icon\r`.
    return text.replace("\r\n", "\n").split("\n" if "\n" in text else "\r")


def _format_directory(path: str) -> str:
    return os.path.join(path, "").replace(os.sep, "/")


def _list_ancestors(directory: str) -> list[tuple[str, str]]:
    """Each directory above `directory`, outermost first, with its child on the way down (no final slash)."""
    start = len(os.path.splitdrive(directory)[0])
    ends = [index for index in range(start, len(directory)) if directory[index] == "/"]
    return [(directory[: end + 1], directory[:child_end]) for end, child_end in pairwise(ends)]
