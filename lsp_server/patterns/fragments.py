"""Extracts from a tree the fixed-width fragments of which every match must contain one.

A fragment is a string of byte sets: a literal, generalized to case variants and ASCII classes. It has no
alternation, gap or anchor. Hyperscan misses matches of richer patterns and can take exponential memory to
compile them, so fragments are the only shape that it is ever given.
"""

import functools
import math
from collections.abc import Iterator
from itertools import chain, groupby
from typing import NamedTuple

from lsp_server.patterns.characters import is_word_character, list_case_variants
from lsp_server.patterns.exact import list_ascii_members
from lsp_server.patterns.nodes import (
    LINE_END,
    Anchor,
    CharSet,
    Choice,
    Group,
    Look,
    Node,
    Repeat,
    Sequence,
    Text,
    iter_nodes,
    unwrap_whole_word,
)

# Longer fragments are no rarer, and more or longer ones are slow to compile.
MAX_LITERAL_BYTES = 32
MAX_RUN_BYTES = 256
MAX_FRAGMENTS = 2_000
# Small choices are multiplied out with the text around them, up to this many fragments.
MAX_SPELLINGS = 8
# Below this probability, every fragment is as good as absent.
MIN_PROBABILITY = 1e-12
# A word up to this length is often part of others, so the byte after it is worth the slower compilation.
MAX_SHORT_WORD = 6
ASCII_WORD_BYTES = frozenset(byte for byte in range(128) if is_word_character(chr(byte)))
_NOT_WORD_BYTES = bytes(byte for byte in range(256) if byte not in ASCII_WORD_BYTES)
_ASCII_CASE_SETS = [bytes(sorted({*bytes([byte]).upper(), *bytes([byte]).lower()})) for byte in range(256)]
_CONTINUATION_BYTES, _LEAD_BYTES = bytes(range(0x80, 0xC0)), bytes(range(0xC2, 0xF5))
# No valid UTF-8 holds this byte.
_IMPOSSIBLE = b"\xff"

# The approximate share of each byte in source code. It only chooses among correct fragments.
_SHARES = {b" ": 0.15, b"\t\n_etaoinsr": 0.04, b"cdlpumf0": 0.02, b"(),;*.-=/hgbvx1": 0.01}
_BYTE_SHARES = [
    next((share for group, share in _SHARES.items() if byte in group), 0.003) for byte in range(256)
]
# Text in another script consists of its lead bytes.
_BYTE_SHARES[0xC0:] = [0.3] * 0x40
_BYTE_SHARES[0x80:0xC0] = [0.03] * 0x40

# For each byte of the text, the values that it may have.
type Fragment = tuple[bytes, ...]
# Some bytes, and whether they ignore ASCII case. If so, they are in lower case.
type Literal = tuple[bytes, bool]


class FragmentSet(NamedTuple):
    fragments: tuple[Fragment, ...]
    # The estimated probability that one of them starts at a given byte.
    probability: float
    # At most this many bytes lie between the start of a match and the end of its fragment.
    reach: float


def extract_fragments(node: Node, *, ascii_text: bool) -> FragmentSet | None:
    """The rarest set found, or None if there is none.

    It is valid only for text that holds none of `list_wide_variants`, and with `ascii_text` only for ASCII.
    """
    options: list[FragmentSet] = []
    # The alternative spellings of the current run of fixed-width items.
    runs: list[Fragment] = [()]
    width = 0.0
    for item in (*_flatten(node, ascii_text), _Gap(0)):
        if not isinstance(item, _Gap):
            runs = [run + item for run in runs]
            continue
        # `copy_(to|from)_user` is much rarer than any of its three parts.
        limit = MAX_SPELLINGS // len(runs)
        if item.choice and (branches := _list_fixed_branches(item.choice, ascii_text, limit)):
            runs = [run + branch for run in runs for branch in branches]
            continue
        if all(runs):
            options.append(_convert_runs(runs, width))
        width, runs = width + max(map(len, runs)), [()]
        if item.choice and (union := _extract_union(item.choice, ascii_text)):
            options.append(union._replace(reach=width + union.reach))
        width += item.max_bytes
    return min(options, key=lambda option: option.probability, default=None)


def list_wide_variants(node: Node) -> list[str]:
    """The case variants that take more bytes than their shortest sibling, as the Kelvin sign does."""
    texts = [item.text for item in iter_nodes(node) if isinstance(item, Text) and item.ignore_case]
    variants = {variant for letter in set("".join(texts)) for variant in _group_variants(letter)[1]}
    return sorted(map(bytes.decode, variants))


def convert_to_fragment(text: str) -> Fragment:
    return tuple(chain.from_iterable(map(_split_bytes, text)))


def convert_to_literal(fragment: Fragment) -> Literal | None:
    """The one literal that `fragment` matches."""
    if len(literal := b"".join(fragment)) == len(fragment):
        return literal, False
    literal = bytes(map(max, fragment))
    return (literal, True) if fragment == tuple(map(_ASCII_CASE_SETS.__getitem__, literal)) else None


def write_fragment(fragment: Fragment) -> bytes:
    """The Hyperscan source. A literal in one case mode compiles several times faster than sets do."""
    if literal := convert_to_literal(fragment):
        return b"(?i)" * literal[1] + _escape(literal[0])
    parts = []
    for values, repeats in groupby(fragment):
        parts.append(b"[%b]{%d}" % (_escape(values), len(list(repeats))))
    return b"".join(parts)


def _escape(values: bytes) -> bytes:
    return b"".join(b"\\x%02x" % value for value in values)


class _Gap(NamedTuple):
    """A part of a match that has no fixed width."""

    max_bytes: float
    # If the part is this choice, its branches may have fragments of their own.
    choice: Choice | None = None


def _flatten(node: Node, ascii_text: bool) -> Iterator[Fragment | _Gap]:
    """Every match of `node` reads as these fragments and gaps, in order."""
    match node:
        case Text():
            split_letter = _split_shortest_variants if node.ignore_case else _split_bytes
            yield tuple(chain.from_iterable(map(split_letter, node.text[:MAX_RUN_BYTES])))
            if len(node.text) > MAX_RUN_BYTES:
                yield _Gap(4 * len(node.text))
        case CharSet() if ascii_text:
            yield (list_ascii_members(node) or _IMPOSSIBLE,)
        case CharSet():
            # Its first byte adjoins what precedes it, and its last, which may be the same, what follows.
            members = list_ascii_members(node)
            yield from ((members + _LEAD_BYTES,), _Gap(2), (members + _CONTINUATION_BYTES,))
        case Sequence() if (
            isinstance(word := unwrap_whole_word(node), Text) and len(word.text) <= MAX_SHORT_WORD
        ):
            # As for `$`, the byte after the word is not consumed.
            yield from (*_flatten(word, ascii_text), (_NOT_WORD_BYTES,), _Gap(0))
        case Sequence():
            for item in node.items:
                yield from _flatten(item, ascii_text)
        case Group():
            yield from _flatten(node.item, ascii_text)
        case Repeat(min_count=0):
            yield _Gap(_measure_max_bytes(node))
        case Repeat():
            once = list(_flatten(node.item, ascii_text))
            length = sum(1 if isinstance(item, _Gap) else len(item) for item in once)
            count = min(node.min_count, max(MAX_RUN_BYTES // max(length, 1), 1))
            yield from once * count
            if count != node.max_count:
                yield _Gap(_measure_max_bytes(node))
                # The last repetition adjoins what follows. It may also be the first, so only a gap precedes
                # it.
                if length <= MAX_LITERAL_BYTES:
                    yield from (_Gap(item.max_bytes) if isinstance(item, _Gap) else item for item in once)
        case Choice():
            yield _Gap(_measure_max_bytes(node), node)
        case Anchor() if node == LINE_END:
            # The line break is not consumed, so nothing may be appended to it.
            yield (b"\n",)
            yield _Gap(0)
        case Anchor() | Look():
            pass
        case _:
            yield _Gap(math.inf)


def _convert_runs(runs: list[Fragment], start: float) -> FragmentSet:
    """Each run begins at most `start` bytes into a match."""
    fragments = {run[: MAX_RUN_BYTES if len(set(run)) == 1 else MAX_LITERAL_BYTES]: None for run in runs}
    probabilities = [max(math.prod(map(_estimate_share, each)), MIN_PROBABILITY) for each in fragments]
    return FragmentSet(tuple(fragments), sum(probabilities), start + max(map(len, fragments)))


def _list_fixed_branches(choice: Choice, ascii_text: bool, limit: int) -> list[Fragment]:
    """Empty unless `choice` has at most `limit` branches, and none has a gap."""
    branches: list[Fragment] = []
    for branch in choice.items if len(choice.items) <= limit else ():
        fragment: Fragment = ()
        for item in _flatten(branch, ascii_text):
            if isinstance(item, _Gap):
                return []
            fragment += item
        branches.append(fragment)
    return branches


def _extract_union(choice: Choice, ascii_text: bool) -> FragmentSet | None:
    branches = []
    for item in choice.items:
        if not (branch := extract_fragments(item, ascii_text=ascii_text)):
            return None
        branches.append(branch)
    fragments = tuple(dict.fromkeys(fragment for branch in branches for fragment in branch.fragments))
    if len(fragments) > MAX_FRAGMENTS:
        return None
    return FragmentSet(
        fragments, sum(each.probability for each in branches), max(each.reach for each in branches)
    )


def _measure_max_bytes(node: Node) -> float:
    match node:
        case Text():
            return 4 * len(node.text)
        case CharSet():
            return 4
        case Sequence():
            return sum(map(_measure_max_bytes, node.items))
        case Choice():
            return max(map(_measure_max_bytes, node.items))
        case Group():
            return _measure_max_bytes(node.item)
        case Repeat(max_count=int(count)):
            return count and count * _measure_max_bytes(node.item)
        case Anchor() | Look():
            return 0
    return math.inf


@functools.lru_cache(maxsize=4096)
def _estimate_share(values: bytes) -> float:
    if len(values) < 96:
        return min(sum(_BYTE_SHARES[value] for value in values), 0.95)
    return 1.0 if 10 in values else 0.96


@functools.lru_cache(maxsize=4096)
def _split_bytes(letter: str) -> Fragment:
    return tuple(bytes([byte]) for byte in letter.encode("utf-8", "surrogatepass"))


@functools.lru_cache(maxsize=4096)
def _split_shortest_variants(letter: str) -> Fragment:
    """A fragment that matches the shortest case variants of `letter`."""
    columns = zip(*_group_variants(letter)[0], strict=True)
    return tuple(bytes(sorted(set(column))) for column in columns)


@functools.lru_cache(maxsize=4096)
def _group_variants(letter: str) -> tuple[list[bytes], list[bytes]]:
    """The encodings of the shortest case variants of `letter`, and those of the others."""
    encodings = [variant.encode("utf-8", "surrogatepass") for variant in list_case_variants(letter)]
    length = min(map(len, encodings))
    return [each for each in encodings if len(each) == length], [
        each for each in encodings if len(each) > length
    ]
