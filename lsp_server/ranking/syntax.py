"""Fast guesses at where a hit lies: in a comment, or in a test module inside a source file.

They only order hits. The exact classes of `in:` need each file lexed from its start, which takes longer
than the whole search.
"""

import functools
import re
from collections.abc import Callable

from lsp_server.files.text import normalize_line_endings, read_text
from lsp_server.scope.snapshot import Snapshot
from lsp_server.symbols.languages import detect_language

# Takes a line and the offset of its first match.
type CommentTest = Callable[[str, int], object]

# Six words and no operator: the inside of a docstring or of a block comment.
_PROSE = r"""(?:[^\s=;{}()\[\]"]++ ){6}[^=;{}]*+$"""
_BLOCK_COMMENT = r"/\*(?!.*\*/)"
# For each syntax: what starts a comment line, and what starts a comment after code.
_SLASH_SYNTAX = r"//|\*++(?:\s|$)", rf"(?<![:\"'\\])//|{_BLOCK_COMMENT}"
_HASH_SYNTAX = r"#|\"\"\"|'''|>>>", r"\s#\s"
_DASH_SYNTAX = "--", r"\s--\s"
_SYNTAX_BY_LANGUAGE = {
    **dict.fromkeys(
        (
            *("python", "cython", "ruby", "shell", "fish", "perl", "r", "julia", "elixir", "nim", "nix"),
            *("powershell", "yaml", "toml", "conf", "make", "cmake", "meson", "bazel", "docker", "kconfig"),
        ),
        _HASH_SYNTAX,
    ),
    **dict.fromkeys(("lua", "sql", "haskell", "elm", "ada", "vhdl"), _DASH_SYNTAX),
    **dict.fromkeys(("lisp", "elisp", "clojure", "racket", "fennel", "ini"), (";", r"\s;+\s")),
    # All but a heading is prose.
    "markdown": ("(?!#)", "(?!)"),
}

# A test attribute, any further attributes, and the line that opens the item's body.
_RUST_TEST_ITEM = re.compile(
    rb"#\[(?:cfg\((?:all\()?|\w+::)?test\b[^\]\n]{0,200}+\]\s*+"
    rb"(?:#\[[^\n]{0,200}+\s*+){0,8}+[^\n;]{0,200}+(?<=\{)\n"
)


def get_comment_test(path: str) -> CommentTest:
    language = detect_language(path)
    return _compile_comment_test(*_SYNTAX_BY_LANGUAGE.get(language.name if language else "", _SLASH_SYNTAX))


def list_inline_tests(snapshot: Snapshot, path: str) -> list[range]:
    """The line numbers, from 1, of each Rust item in `path` that is compiled only for tests."""
    if not path.endswith(".rs"):
        return []
    if (text := snapshot.documents.get(path)) is not None:
        return find_rust_tests(normalize_line_endings(text))
    listing, settings = snapshot.listing, snapshot.settings
    stamp = int(listing.stamps[listing.find_id(path)])
    return _read_rust_tests(f"{snapshot.root}/{path}", stamp, settings.encoding, settings.follow_symlinks)


@functools.cache
def _compile_comment_test(line_start: str, after_code: str) -> CommentTest:
    match_line_start = re.compile(rf"\s*+(?:{line_start}|{_PROSE})").match
    search_after_code = re.compile(after_code).search
    return lambda text, offset: match_line_start(text) or search_after_code(text, 0, offset)


@functools.lru_cache(maxsize=1024)
def _read_rust_tests(path: str, _stamp: int, encoding: str, follow_links: bool) -> list[range]:
    try:
        return find_rust_tests(read_text(path, encoding, follow_links))
    except OSError:
        return []


def find_rust_tests(text: bytes) -> list[range]:
    """An item ends at the first `}` that is indented as its attribute is."""
    ranges = []
    offset, line = 0, 1
    while item := _RUST_TEST_ITEM.search(text, offset):
        indentation = text[text.rfind(b"\n", 0, item.start()) + 1 : item.start()]
        end = item.end() - 1 if indentation.strip() else text.find(b"\n%b}" % indentation, item.end() - 1)
        end = len(text) if end < 0 else end
        first_line = line + text.count(b"\n", offset, item.start())
        offset, line = end, first_line + text.count(b"\n", item.start(), end)
        # Otherwise the attribute is quoted in a comment or a string.
        if not indentation.strip():
            ranges.append(range(first_line, line + 2))
    return ranges
