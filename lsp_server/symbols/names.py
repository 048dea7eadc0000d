"""Splits names into words, and computes the keys under which a page of names is indexed.

A name list is one byte string, with a line break before each name and after the last.
"""

import re
import zlib
from collections.abc import Iterable
from itertools import product

import numpy as np

from lsp_server.index.trigrams import KEYS
from lsp_server.patterns.characters import fold_case
from lsp_server.system.arrays import Ints, Mask

_PUNCTUATION, _LOWER, _UPPER, _DIGIT, _NON_ASCII, _LINE_BREAK = range(6)


def _classify_byte(byte: int) -> int:
    if byte > 127:
        return _NON_ASCII
    tests = {_LOWER: str.islower, _UPPER: str.isupper, _DIGIT: str.isdigit, _LINE_BREAK: "\n".__eq__}
    return next((byte_class for byte_class, test in tests.items() if test(chr(byte))), _PUNCTUATION)


def _is_word_start(previous: int, current: int, following: int) -> bool:
    if current in (_LOWER, _UPPER, _DIGIT) and previous in (_PUNCTUATION, _LINE_BREAK):
        return True
    return current == _UPPER and (previous in (_LOWER, _NON_ASCII) or following == _LOWER)


_BYTE_CLASSES = bytes(map(_classify_byte, range(256)))
_TO_LOWER = bytes(range(256)).lower()
_PUNCTUATION_BYTES = bytes(byte for byte in range(256) if _BYTE_CLASSES[byte] == _PUNCTUATION)
_TO_LETTER_OR_NUL = bytes(0 if byte in _PUNCTUATION_BYTES else byte for byte in _TO_LOWER)
_SHIFTS = bytes(32 * _is_word_start(*classes) for classes in product(range(6), repeat=3)).ljust(256, b"\0")
# In a spelling: all bytes but line breaks and the starts of words that are letters.
_NON_INITIALS = bytes(byte for byte in range(256) if not (byte == 10 or 65 <= byte <= 90))
_NON_ASCII_RUN = re.compile(rb"[\x80-\xff]+")


def join_names(names: Iterable[bytes]) -> bytes:
    return b"\n".join([b"", *names, b""])


def fold_names(names: bytes) -> bytes:
    return _fold_non_ascii(names).lower()


def extract_letters(names: bytes) -> bytes:
    """Remove case and punctuation, so that `max_size`, `MaxSize` and `max size` are equal."""
    return _fold_non_ascii(names).translate(_TO_LOWER, _PUNCTUATION_BYTES)


def spell_names(names: bytes) -> Ints:
    """Return the spelling: the letters, with bit 5 cleared where a word starts. `get_id` gives `GetId`."""
    names = b"\n" + _fold_non_ascii(names) + b"\n"
    classes = np.frombuffer(names.translate(_BYTE_CLASSES), np.uint8)
    contexts = classes[:-2] * 36 + classes[1:-1] * 6 + classes[2:]
    shifts = np.frombuffer(contexts.tobytes().translate(_SHIFTS), np.uint8)
    letters = np.frombuffer(names.translate(_TO_LETTER_OR_NUL), np.uint8)[1:-1] - shifts
    return np.frombuffer(letters.tobytes().translate(None, b"\0"), np.uint8)


def extract_initials(spelling: Ints) -> bytes:
    """Reduce each name to the first letters of its words. Numbers have none: `set_32_bits` gives `sb`."""
    return spelling.tobytes().translate(_TO_LOWER, _NON_INITIALS)


def mark_word_starts(spelling: Ints) -> Mask:
    """The line break before a name counts as a word of its own."""
    starts: Mask = spelling & 0b1010_0000 == 0
    return starts


def compute_page_keys(names: bytes, containers: Iterable[bytes]) -> Ints:
    """Compute keys for whole names, initials, containers, and each three letters that a user could type.

    After a letter comes either the next letter (a step) or the start of the next word (a jump), as in
    clangd's Dex.
    """
    spelling = spell_names(names + b"\n\n")
    letters = (spelling | 32).astype(np.uint16)
    starts = np.flatnonzero(mark_word_starts(spelling))
    lengths = np.diff(starts[:-1])
    jump = np.repeat(letters[starts[1:-1]], lengths)
    jump_step = np.repeat(letters[starts[1:-1] + 1], lengths)
    jump_jump = np.repeat(letters[starts[2:]], lengths)
    current, step = letters[: len(jump)], letters[1 : len(jump) + 1]
    hashed_keys = [
        *(key for name in extract_letters(names).split(b"\n")[1:-1] for key in compute_name_keys(name)),
        *map(compute_initials_key, set(extract_initials(spelling).split(b"\n"))),
        *map(compute_container_key, set(containers)),
    ]
    return np.concatenate(
        (
            _hash_trigram(current, step, letters[2 : len(jump) + 2]),
            _hash_trigram(current[:-1], step[:-1], jump[1:]),
            _hash_trigram(current, jump, jump_step),
            _hash_trigram(current, jump, jump_jump),
            np.array(hashed_keys, np.uint16),
        )
    )


def compute_trigram_keys(letters: bytes) -> list[int]:
    """Compute the keys of every page with a name that `letters` abbreviate. A line break anchors them."""
    letters = bytes(letter | 32 for letter in letters)
    return [key % KEYS for key in map(_hash_trigram, letters, letters[1:], letters[2:], strict=False)]


def compute_name_keys(letters: bytes) -> tuple[int, ...]:
    """A short name gets two keys, since it has few trigrams to tell its pages from those of a collision."""
    checksum = zlib.crc32(letters)
    return (checksum % KEYS,) if len(letters) > 5 else divmod(checksum, KEYS)


def compute_initials_key(initials: bytes) -> int:
    return zlib.crc32(initials, 1) % KEYS


def compute_container_key(container: bytes) -> int:
    return zlib.crc32(fold_names(container.rpartition(b".")[2]), 2) % KEYS


def _hash_trigram[Value: (int, Ints)](first: Value, second: Value, third: Value) -> Value:
    """With these factors, trigrams of letters never collide in 16 bits."""
    key: Value = (first * 1531 + second) * 39 + third
    return key


def _fold_non_ascii(names: bytes) -> bytes:
    if names.isascii():
        return names
    return _NON_ASCII_RUN.sub(lambda run: fold_case(run[0].decode(errors="replace")).encode(), names)
