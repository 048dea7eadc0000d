"""The glob lists that users give in params and settings: gitignore syntax, plus `{a,b}` and `a,b`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby

from lsp_server.files import paths
from lsp_server.files.glob_syntax import Token, check_ranges, tokenize_glob
from lsp_server.files.rules import RuleList
from lsp_server.protocol.limits import MAX_GLOB_CHARACTERS, MAX_GLOBS

_MAX_QUOTED_CHARACTERS = 60


class Globs:
    """A glob that matches a directory covers everything below it. Raises ValueError, as `expand_globs`."""

    def __init__(self, globs: Iterable[str], *, ignore_case: bool = False) -> None:
        self._rules = RuleList(expand_globs(globs), "", ignore_case=ignore_case, match_bytes=False)
        self._is_directory_covered = {"": False}

    def covers(self, path: str, is_directory: bool = False) -> bool:
        rule = self._rules.find_rule(path, is_directory)
        return not rule.is_negated if rule else self._covers_directory(paths.get_parent(path))

    def mark_covered(self, file_paths: Sequence[str]) -> list[bool]:
        """`covers` for each of `file_paths`, at a fraction of the cost."""
        if not self._rules.may_match(file_paths):
            return [False] * len(file_paths)
        parts = [path.rpartition("/") for path in file_paths]
        directories = {directory: False for directory, _, _ in parts}
        for directory in directories:
            directories[directory] = self._covers_directory(directory)
        candidates = set(self._rules.select_candidates("/".join(directories), [part[2] for part in parts]))
        return [
            self.covers(directory + slash + name) if name in candidates else directories[directory]
            for directory, slash, name in parts
        ]

    def covers_last_segments(self, path: str, segment_count: int) -> bool:
        """As `covers`, but only the file and the `segment_count - 1` directories above it are tested."""
        for depth, entry in zip(range(segment_count), paths.iterate_ancestors(path), strict=False):
            if rule := self._rules.find_rule(entry, depth > 0):
                return not rule.is_negated
        return False

    def _covers_directory(self, directory: str) -> bool:
        uncached = []
        while directory not in self._is_directory_covered:
            uncached.append(directory)
            directory = paths.get_parent(directory)
        is_covered = self._is_directory_covered[directory]
        for directory in reversed(uncached):
            if directory.rpartition("/")[2] != ".." and (rule := self._rules.find_rule(directory, True)):
                is_covered = not rule.is_negated
            self._is_directory_covered[directory] = is_covered
        return is_covered


def expand_globs(globs: Iterable[str]) -> list[str]:
    """Rewrite `globs` as lines of an ignore file. Raises ValueError if one is malformed or over a limit."""
    lines: list[str] = []
    expander = _Expander()
    for glob in globs:
        negation = "!" * glob.startswith("!")
        body = glob.removeprefix("!")
        try:
            if len(glob) > MAX_GLOB_CHARACTERS:
                raise ValueError(f"it has more than {MAX_GLOB_CHARACTERS:,} characters")
            tokens = tokenize_glob(body.replace("\\", "/") if paths.IS_WINDOWS else body)
            check_ranges(tokens)
            alternatives = expander.expand(tokens)
        except ValueError as error:
            shown = glob if len(glob) <= _MAX_QUOTED_CHARACTERS else glob[:_MAX_QUOTED_CHARACTERS] + "…"
            raise ValueError(f"the glob `{shown}` is invalid: {error}") from None
        lines += [negation + _escape_start(alternative) for alternative in alternatives]
        _check_glob_count(len(lines))
    if any(line.startswith("!") for line in lines):
        return lines
    # `x/**` covers what `/x/` covers. The latter prunes a walk, and a named path lifts it.
    return [re.sub(r"\A/?(.+)/\*\*\Z", r"/\1/", line) for line in lines]


class _Expander:
    """Expands braces and commas. Every intermediate string counts against a budget, which bounds the time."""

    def __init__(self) -> None:
        self._remaining_characters = MAX_GLOB_CHARACTERS

    def expand(self, tokens: list[Token]) -> list[str]:
        """A comma outside braces means each of the parts, or the whole with its commas."""
        # For each open brace: the finished options around it, and the expansions of the text before it.
        stack: list[tuple[list[list[str]], list[str]]] = []
        options: list[list[str]] = []
        current = [""]
        for token in _merge_literal_tokens(tokens):
            if token == "{":
                stack.append((options, current))
                options, current = [], [""]
            elif token == ",":
                options.append(current)
                current = [""]
            elif token == "}" and stack:
                choices = list(chain(*options, current))
                # `{name}` is also literal text, as in the file names of a project template.
                choices += [] if options else [f"{{{choice}}}" for choice in choices]
                options, prefixes = stack.pop()
                current = self._concatenate_globs(prefixes, choices)
            else:
                current = self._concatenate_globs(current, [token])
        if stack:
            raise ValueError("unclosed `{`")
        if not options:
            return current
        options.append(current)
        parts = [choice.lstrip(" ") for choice in chain(*options)]
        # The whole is for a name that holds commas. With braces in two parts, it is a list and no name.
        varying = max(options, key=len)
        if len(parts) - len(varying) >= len(options):
            return parts
        index = options.index(varying)
        before = "".join(option[0] + "," for option in options[:index])
        after = "".join("," + option[0] for option in options[index + 1 :])
        return self._concatenate_globs(self._concatenate_globs([before], varying), [after]) + parts

    def _concatenate_globs(self, prefixes: list[str], suffixes: list[str]) -> list[str]:
        glob_count = len(prefixes) * len(suffixes)
        _check_glob_count(glob_count)
        self._remaining_characters -= (
            glob_count + sum(map(len, prefixes)) * len(suffixes) + sum(map(len, suffixes)) * len(prefixes)
        )
        if self._remaining_characters < 0:
            raise ValueError(f"expanding the globs takes more than {MAX_GLOB_CHARACTERS:,} characters")
        return [prefix + suffix for prefix in prefixes for suffix in suffixes]


def _merge_literal_tokens(tokens: list[Token]) -> Iterator[str]:
    for is_syntax, run in groupby(tokens, ("{", ",", "}").__contains__):
        members = list(run)
        yield from members if is_syntax else ["".join(members)]


def _check_glob_count(glob_count: int) -> None:
    if glob_count > MAX_GLOBS:
        raise ValueError(f"more than {MAX_GLOBS:,} globs once braces are expanded")


def _escape_start(glob: str) -> str:
    if glob.startswith("./"):
        return glob[1:]
    return "\\" + glob if glob.startswith(("#", "!")) else glob
