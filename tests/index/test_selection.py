"""Selection never drops a block with a matching line, whatever sequence of updates and merges preceded it."""

import random
import re

import pytest

from lsp_server.index import build, merge, segment, selection, update
from lsp_server.index.flags import BINARY
from lsp_server.index.table import Coverage
from lsp_server.index.trigrams import build_key_query
from lsp_server.patterns.characters import fold_case
from lsp_server.patterns.plan import AllOf, AnyOf, Word
from lsp_server.protocol.cancellation import CancellationToken
from tests.index.layers import list_files, merge_store, update_store
from tests.trees import write_files

SYLLABLES = ["get", "set", "Buf", "fer", "_", "x1", "ЯЗ", "ык", "的", "\u212a", "q", "lock", "ſ", "<=", "zap"]


def generate_word(generator):
    return "".join(generator.choices(SYLLABLES, k=generator.randint(1, 5)))


def generate_text(generator):
    """Some lines are long enough to have many slices, and some files are empty or binary."""
    word_counts = generator.choices([0, 1, 4, 500], [2, 5, 20, 1], k=generator.choice([0, 1, 5, 30]))
    lines = (" ".join(generate_word(generator) for _ in range(count)) + "\n" for count in word_counts)
    return "\0" * 500 * (generator.random() < 0.05) + "".join(lines)


def generate_plan(generator, line, depth=2):
    """A plan that `line` satisfies."""
    kind = generator.choice(["substring", "substring", "word", *["all", "any"] * bool(depth)])
    if kind == "all":
        return AllOf(tuple(generate_plan(generator, line, depth - 1) for _ in range(generator.randint(2, 3))))
    if kind == "any":
        return AnyOf((generate_word(generator), generate_plan(generator, line, depth - 1)))
    if kind == "word":
        return Word(generator.choice(re.findall(r"\w+", line)))
    start = generator.randrange(len(line))
    return fold_case(line[start : start + generator.choice([2, 3, 4, 6, 10, 30, 300])])


def is_satisfied(plan, folded_line):
    match plan:
        case AllOf(parts):
            return all(is_satisfied(part, folded_line) for part in parts)
        case AnyOf(parts):
            return any(is_satisfied(part, folded_line) for part in parts)
        case Word(text):
            return fold_case(text) in folded_line and fold_case(text) in re.findall(r"\w+", folded_line)
    return fold_case(plan) in folded_line


def read_live_blocks(store, root):
    """The lines of each block of a current file, by block id. Checks that the blocks cover their files."""
    table, listing = store.load().tables["text"], list_files(store)
    lines_by_block = {}
    for path, entry_id in zip(listing.paths, Coverage(table, listing).entries.tolist(), strict=True):
        assert entry_id >= 0, path
        content, end = (root / path).read_bytes(), 0
        first_block = table.first_block[entry_id]
        for block_id in range(first_block, first_block + table.block_count[entry_id]):
            assert (table.offsets[block_id], table.lines[block_id]) == (end, content.count(10, 0, end) + 1)
            start, end = end, end + int(table.lengths[block_id])
            lines_by_block[block_id] = content[start:end].decode().split("\n")
        assert end == (0 if table.flags[entry_id] & BINARY else len(content))
    return lines_by_block


def select_blocks(store, plan):
    return store.load().tables["text"].select_blocks(build_key_query(plan), CancellationToken()).tolist()


@pytest.mark.parametrize("seed", range(4))
def test_selection_contains_every_matching_block(store, root, monkeypatch, seed):
    generator = random.Random(seed)
    monkeypatch.setattr(build, "BLOCK_SIZE", 128)
    monkeypatch.setattr(segment, "MAX_BLOCKS", 150)
    monkeypatch.setattr(merge, "MIN_WEIGHT", 4)
    monkeypatch.setattr(update, "MAX_INLINE_WEIGHT", 60)
    if seed % 2:
        monkeypatch.setattr(selection, "FIRST_ROUND_SIZE", 300)
        monkeypatch.setattr(selection, "MAX_KEYS", 300)
        monkeypatch.setattr(selection, "FEW_BLOCKS", 0)
        monkeypatch.setattr(selection, "FEW_KEYS", 300)
    segment_counts, selected_count, block_count = set(), 0, 0
    for step in range(9):
        existing = sorted(root.glob("*.txt"))
        for path in generator.sample(existing, len(existing) // generator.choice([3, 20])):
            path.unlink()
        file_count = generator.choice([1, 3, 12]) if step else 40
        write_files(
            root, {f"{generator.randrange(60)}.txt": generate_text(generator) for _ in range(file_count)}
        )
        update_store(store)
        if step % 3 == 1:
            merge_store(store)
        segment_counts.add(len(store.load().tables["text"].segments))

        lines_by_block = read_live_blocks(store, root)
        lines = [line for block in lines_by_block.values() for line in block if re.search(r"\w", line)]
        folded_blocks = {block_id: list(map(fold_case, block)) for block_id, block in lines_by_block.items()}
        for line in generator.choices(lines, [len(line) ** 0.5 for line in lines], k=60):
            plan = generate_plan(generator, line)
            expected = {
                block_id
                for block_id, block in folded_blocks.items()
                if any(is_satisfied(plan, each) for each in block)
            }
            selected = select_blocks(store, plan)
            assert selected == sorted(set(selected))
            assert expected and expected <= set(selected), plan
            selected_count += len(lines_by_block.keys() & selected)
            block_count += len(lines_by_block)
    assert len(segment_counts) > 1
    assert selected_count < block_count / 2
    assert store.damaged_generation is None


def test_a_line_of_megabytes_is_seldom_selected_for_other_words(store, root):
    generator = random.Random(1)
    words = ["".join(generator.choices("abcdefghijklmnopqrstuvwxyz", k=10)) for _ in range(200_100)]
    present, absent = words[:200_000], words[200_000:]
    write_files(root, {"bundle.js.map": ",".join(present)})
    update_store(store)
    # Random letters are the worst case: each slice contains a third of all keys.
    assert sum(len(select_blocks(store, word)) for word in absent) < 10
    assert select_blocks(store, AllOf((present[0], Word(present[-1])))) == [0]
    assert select_blocks(store, AllOf((present[0], absent[0]))) == []
