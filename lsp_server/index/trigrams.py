"""Turns text into keys of 16 bits: a hash of each trigram, then three bits of the character that follows.

Characters are first mapped to classes, which fold case and most punctuation. That halves the index, and the
space goes to the three bits, with which a search for an identifier reads a third as many false candidates.

A trigram around an underscore also hashes the two characters before it. The parts of `last_index` occur
together in most blocks, but few of them hold `ast_i`.
"""

import functools
import zlib
from collections.abc import Collection, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from lsp_server.patterns.characters import fold_case
from lsp_server.patterns.plan import AllOf, AnyOf, Plan, Word
from lsp_server.system.arrays import Ints

KEYS = 2**16
# Only this many folded bytes of a literal are looked up. More would exclude almost nothing.
MAX_LITERAL = 200
# Folding shortens a character to a third at most, so every literal lies entirely in one slice of its block.
_SLICE_OVERLAP = 3 * MAX_LITERAL + 8

# The number of values of the three bits. They are 0 exactly for the ASCII characters that end a word.
_FOLLOWER_COUNT = 8
# In order of frequency, which distributes them evenly over the values of the three bits.
_WORD_BYTES = b"etaoins_rcdlpumfhgbvxwkyqzj0123456789" + bytes(range(128, 256))
# Punctuation that is rare enough to be selective. The rest is class 0, with whitespace.
_PUNCTUATION_GROUPS = (b"<", b"=", b"!?", b"%^~", b"@$", b"|`", b"+\\")
# Their classes are multiples of this. The factors below turn such a class into 0 at the start of a trigram,
# so a word has the same keys whichever punctuation surrounds it.
_PUNCTUATION_STEP = 32
# NumPy takes arrays faster than Python integers.
_FIRST_FACTOR, _SECOND_FACTOR, _THIRD_FACTOR, _FOLLOWER_MASK = (
    np.array(value, np.uint16) for value in (256, 181, _FOLLOWER_COUNT, _FOLLOWER_COUNT - 1)
)

_CLASS_BY_BYTE = {byte: 1 + index + index // (_FOLLOWER_COUNT - 1) for index, byte in enumerate(_WORD_BYTES)}
_CLASS_BY_BYTE |= {
    byte: index * _PUNCTUATION_STEP for index, group in enumerate(_PUNCTUATION_GROUPS, 1) for byte in group
}
_CLASS_TABLE = bytes(_CLASS_BY_BYTE.get(byte, 0) for byte in bytes(range(256)).lower())
_UNDERSCORE = ord("_")
_UNDERSCORE_CLASS = _CLASS_TABLE[_UNDERSCORE]
# A trigram around an underscore adds a multiple of the one that starts this many characters earlier.
_CONTEXT = 2
_UNDERSCORE_ARRAY, _CONTEXT_FACTOR = np.array(_UNDERSCORE_CLASS, np.uint16), np.array(5063, np.uint16)
# Greek and Cyrillic letters take two bytes. Without the lead byte, a trigram covers three letters.
_TWO_BYTE_LEADS = bytes(range(0xC2, 0xE0))
_NON_ASCII_TO_SPACE = bytes(range(128)).ljust(256, b" ")


class KeyQuery(NamedTuple):
    """A condition on a block: either one literal, or a combination of other queries. `KeyQuery()` is true."""

    # One slice of the block contains all of `keys`, which are best given in the order of the text, and one
    # of `last_keys` unless that is empty.
    keys: Collection[int] = ()
    last_keys: range = range(0)
    all_of: tuple[KeyQuery, ...] = ()
    any_of: tuple[KeyQuery, ...] = ()


def iter_slices(text: bytes, start: int, end: int, slice_size: int) -> Iterator[bytes]:
    """The slices of the UTF-8 block `text[start:end]`, as `compute_keys` takes them.

    A line of megabytes contains nearly every key, but each of its slices has no more than an ordinary block.
    """
    slice_count = max((end - start) // slice_size, 1)
    step = -(-(end - start) // slice_count) or 1
    for offset in range(start, end, step):
        part = text[offset : min(offset + step + _SLICE_OVERLAP, end)]
        if not part.isascii():
            # A character that a slice boundary splits is complete in the neighbouring slice.
            part = _fold_text(part.decode(errors="ignore"))
            # Any non-ASCII character may end a word.
            part += b" " + part.translate(_NON_ASCII_TO_SPACE)
        yield part


def compute_keys(slices: list[bytes]) -> list[Ints]:
    """The keys of each slice. They satisfy the query for any substring of its text, in any case.

    The slices are hashed together, since each NumPy call costs as much as a short one.
    """
    keys = _hash_classes(b"  ".join([b"", *slices, b""]).translate(_CLASS_TABLE))
    # A slice's keys begin at the space before it, and the last one ends with the space after it.
    edges = accumulate([len(part) + 2 for part in slices], initial=1)
    return [keys[start : end - 3] for start, end in pairwise(edges)]


def build_key_query(plan: Plan) -> KeyQuery:
    """The query that every block with a line that satisfies `plan` satisfies."""
    if isinstance(plan, AllOf):
        parts = tuple(filter(any, map(build_key_query, plan.parts)))
        return parts[0] if len(parts) == 1 else KeyQuery(all_of=parts)
    if isinstance(plan, AnyOf):
        options = tuple(map(build_key_query, plan.parts))
        return KeyQuery(any_of=options if all(map(any, options)) else ())
    text = _fold_text(plan.text if isinstance(plan, Word) else plan)
    is_whole_word = isinstance(plan, Word) and text.isascii()
    text = (b" %b " % text if is_whole_word else text)[:MAX_LITERAL]
    keys = _hash_classes((text + b" ").translate(_CLASS_TABLE)).tolist()
    # The first keys may lack the context of an underscore.
    unknown = [index for index in range(min(len(keys), _CONTEXT)) if text[index + 1] == _UNDERSCORE]
    last_keys = range(0)
    if keys and not is_whole_word and len(keys) - 1 not in unknown:
        # Any character may follow the last trigram.
        last_keys = range(keys[-1], keys[-1] + _FOLLOWER_COUNT)
    return KeyQuery(tuple([key for index, key in enumerate(keys[:-1]) if index not in unknown]), last_keys)


@functools.cache
def compute_folding_fingerprint() -> int:
    """A checksum of `fold_case` over Unicode planes 0 and 1, which contain every cased character."""
    characters = np.arange(0x20000, dtype="<u4").tobytes().decode("utf-32-le", "ignore")
    return zlib.crc32(fold_case(characters).encode("utf-32-le"))


def _fold_text(text: str) -> bytes:
    return fold_case(text).encode(errors="replace").translate(None, _TWO_BYTE_LEADS)


def _hash_classes(classes: bytes) -> Ints:
    wide = np.frombuffer(classes, np.uint8).astype(np.uint16)
    keys = wide[:-3] * _FIRST_FACTOR
    keys += wide[1:-2]
    keys *= _SECOND_FACTOR
    keys += wide[2:-1]
    if _UNDERSCORE_CLASS in classes:
        context = (wide[_CONTEXT + 1 : -2] == _UNDERSCORE_ARRAY).astype(np.uint16)
        context *= keys[:-_CONTEXT]
        context *= _CONTEXT_FACTOR
        keys[_CONTEXT:] += context
    keys *= _THIRD_FACTOR
    wide &= _FOLLOWER_MASK
    keys += wide[3:]
    return keys
