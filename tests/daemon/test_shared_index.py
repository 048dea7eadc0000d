"""A background server and two editors share one index while files change, against a plain scan."""

import os
import re
from random import Random

from tests.client import list_locations
from tests.naive import find_matching_lines
from tests.trees import write_files

STEP_COUNT = int(os.environ.get("SHARED_INDEX_STEPS", "40"))
WORDS = ["alpha_one", "alpha_two", "beta", "naïve", "x" * 900]
PATHS = [f"{directory}{name}.txt" for directory in ("", "d/", "d/e/") for name in "abc"]


def generate_text(random):
    """Up to several blocks, with the searched words in few lines."""
    lines = [
        " ".join(random.choices(WORDS, [1, 1, 40, 1, 3], k=2)) for _ in range(random.choice([2, 30, 900]))
    ]
    return random.choice(["\n", "\r\n"]).join(lines)


def list_expected(texts, word):
    return [f"{path}:{line}" for path, line, _ in find_matching_lines(texts, re.compile(word))]


def test_every_client_sees_every_change(root, serve, daemon):
    random = Random(17)
    on_disk = {path: generate_text(random) for path in PATHS}
    daemon.start_server(write_files(root, on_disk))
    editors = [serve(root), serve(root)]
    documents = [{}, {}]
    hit_count = 0
    for _ in range(STEP_COUNT):
        path, index = random.choice(PATHS), random.randrange(2)
        match random.choice(["write", "write", "delete", "type", "save", "update", "recreate", "restart"]):
            case "write":
                on_disk[path] = generate_text(random)
                write_files(root, {path: on_disk[path]})
            case "delete" if path in on_disk and not any(path in each for each in documents):
                (root / path).unlink()
                del on_disk[path]
            case "type" if path in on_disk:
                send_text = editors[index].edit if path in documents[index] else editors[index].open
                documents[index][path] = generate_text(random)
                send_text(root / path, documents[index][path])
            case "save" if documents[index]:
                path, on_disk[path] = documents[index].popitem()
                write_files(root, {path: on_disk[path]})
                editors[index].save(root / path)
                editors[index].close(root / path)
            case "update" | "recreate" as command:
                # The searches below run while this writes.
                editors[index].start("codesearch/update", {"recreate": command == "recreate"})
            case "restart":
                editors[index].kill()
                editors[index], documents[index] = serve(root), {}
        word = random.choice(["alpha_one", "alpha_t", "naïve"])
        for editor, texts in zip(editors, documents, strict=True):
            result = editor.search(pattern=word, exhaustive=True)
            assert list_locations(result) == list_expected(on_disk | texts, word)
        _, lines, errors = daemon.run_lines(root, word)
        assert ([line.partition(": ")[0] for line in lines], errors) == (list_expected(on_disk, word), [])
        hit_count += len(lines)
    assert hit_count > STEP_COUNT
    assert daemon.get_server_status(root)["servedCommands"] == STEP_COUNT
    assert [editor.list_warnings() for editor in editors] == [[], []]
