"""The one case-folding table and the one definition of a word character, both from the `regex` package.

That package can have a newer Unicode version than `str`, so nothing that must agree with the matcher may use
`str.casefold` or `str.isalnum`.
"""

import functools

import regex
from regex import _regex

# Letters, digits, combining marks and `_`.
WORD_CHARACTER = r"\w"
# The package pairs these with I and i. Unicode's simple folding gives them no partner.
TURKIC = "İı"
# Changes whenever the table can have changed.
FOLDING_VERSION = f"regex {regex.__version__}"

_SIMPLE_FOLDING = int(regex.IGNORECASE | regex.UNICODE)
_match_word_character = regex.compile(WORD_CHARACTER).match


def fold_case(text: str) -> str:
    """Map each character to one representative of its case variants. The length is preserved."""
    if text.isascii():
        return text.lower()
    folded: str = _regex.fold_case(_SIMPLE_FOLDING, text)  # type: ignore[attr-defined]
    return folded.replace("I", "i")


def list_case_variants(character: str) -> list[str]:
    """Every character that `character` matches when case is ignored, itself included."""
    if character in TURKIC:
        return [character]
    variants = map(chr, _regex.get_all_cases(_SIMPLE_FOLDING, ord(character)))  # type: ignore[attr-defined]
    return sorted(variant for variant in variants if variant not in TURKIC)


@functools.lru_cache(maxsize=1024)
def is_word_character(character: str) -> bool:
    """False for the empty string."""
    return _match_word_character(character) is not None
