"""Line numbers from checkpoints equal those from counting, in every segment and after a merge."""

from random import Random

import pytest

from tests.trees import write_files


def generate_lines(random):
    """Runs of empty, short and very long lines, of which a few hold the word."""
    lines = []
    for _ in range(random.randint(1, 30)):
        length = random.choice([0, 0, 1, 7, 40, 63, 511, 1023, 30_000])
        lines += [random.choice("xé") * length] * random.randint(1, 4000 // (length + 1) + 1)
        lines += [random.choice(["mark", "a mark b", "y" * 1500 + " mark"])] * random.choice([0, 1, 1, 3])
    return lines


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_line_numbers(serve, root, ending):
    random, files = Random(1), {}
    client = serve(root, settings={"symbols": False}).wait_until_ready()
    # The second round replaces some files, so the merged segment has lost blocks.
    for names in (range(12), range(3, 12, 2)):
        changed = {f"{name:02}": generate_lines(random) for name in names}
        write_files(
            root, {name: ending.join(lines) + random.choice(["", ending]) for name, lines in changed.items()}
        )
        files |= changed
        client.update()
        expected = [
            f"{name}:{number}"
            for name in sorted(files)
            for number, line in enumerate(files[name], 1)
            if "mark" in line
        ]
        assert len(expected) > 100
        assert client.find("mark") == expected
