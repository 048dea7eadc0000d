"""Translates one gitignore-style glob to a regex that never backtracks exponentially."""

import re
from itertools import groupby

_BRACKET = r"\[[!^]?+(?:\[:\w*:\]|\\.|[^\\])(?:\[:\w*:\]|\\.|[^\]\\])*+\]"
_TOKEN = re.compile(rf"{_BRACKET}|\\.|.", re.DOTALL)
_BRACKET_MEMBER = re.compile(r"\[:(\w*):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_POSIX_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}

# A token is one character, an escape such as `\*`, or a whole bracket expression.
type Token = str
# The tokens between two slashes.
type Segment = list[Token]


def tokenize_glob(glob: str) -> list[Token]:
    """Raises ValueError if `glob` is malformed."""
    if "[" not in glob and "\\" not in glob:
        return list(glob)
    tokens = []
    # Stopping at the first unclosed bracket keeps this linear.
    for match in _TOKEN.finditer(glob):
        token = match[0]
        if token in ("[", "\\"):
            raise ValueError("unclosed `[`" if token == "[" else "trailing backslash")
        for class_name, _, _ in _list_members(token):
            if class_name and class_name not in _POSIX_CLASSES:
                raise ValueError(f"unknown character class `[:{class_name}:]`")
        tokens.append(token)
    return tokens


def check_ranges(tokens: list[Token]) -> None:
    """Raises ValueError for a range such as `[z-a]`, which git reads as its first character."""
    for token in tokens:
        for _, low, high in _list_members(token):
            if high and high < low:
                raise ValueError(f"reversed range `{low}-{high}`")


def split_segments(tokens: list[Token]) -> list[Segment]:
    segments: list[Segment] = [[]]
    for token in tokens:
        if token in ("/", "\\/"):
            segments.append([])
        else:
            segments[-1].append(token)
    return segments


def list_literals(segment: Segment) -> list[str]:
    """The text before, between and after the wildcards of `segment`. It has one item if there are none."""
    literals: list[list[str]] = [[]]
    for token in segment:
        if token[0] in "*?[":
            literals.append([])
        else:
            literals[-1].append(token[-1])
    return ["".join(characters) for characters in literals]


def translate_segments(segments: list[Segment]) -> str:
    """A regex for `fullmatch` on a path. Each run between two `**` commits to its earliest match."""
    if _is_globstar(segments[-1]):
        segments = [*segments, ["*"]]
    runs = [] if not _is_globstar(segments[0]) else [""]
    for is_globstar, run in groupby(segments, _is_globstar):
        if not is_globstar:
            runs.append("".join(_translate_segment(segment) + "/" for segment in run))
    return _join_runs(runs, "(?:[^/]++/)*").removesuffix("/")


def _translate_segment(segment: Segment) -> str:
    runs = [""]
    for token in segment:
        if token == "*":
            runs.append("")
        else:
            runs[-1] += _translate_token(token)
    return _join_runs(runs, "[^/]*")


def _join_runs(runs: list[str], gap: str) -> str:
    """Join fixed-length `runs` with the regex `gap`, which ends in `*`."""
    if len(runs) == 1:
        return runs[0]
    return runs[0] + "".join(f"(?>{gap}?{run})" for run in runs[1:-1] if run) + gap + runs[-1]


def _translate_token(token: Token) -> str:
    if token == "?":
        return "[^/]"
    if token[0] != "[":
        return re.escape(token[-1])
    members = "".join(
        _POSIX_CLASSES[class_name] if class_name else f"\\U{ord(low):08x}-\\U{ord(max(low, high)):08x}"
        for class_name, low, high in _list_members(token)
        if class_name or low
    )
    return f"(?!/)[{'^' * (token[1] in '!^')}{members}]" if members else "(?!)"


def _list_members(token: Token) -> list[tuple[str, str, str]]:
    """The class name, or the ends of the range, of each member of a bracket expression."""
    return _BRACKET_MEMBER.findall(token[1 + (token[1] in "!^") : -1]) if token[0] == "[" else []


def _is_globstar(segment: Segment) -> bool:
    return len(segment) > 1 and all(token == "*" for token in segment)
