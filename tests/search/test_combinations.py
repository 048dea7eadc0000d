"""Seeded random searches that combine features, against a plain scan that shares no code with the server."""

import re
from random import Random

from tests.search.test_replace import apply_edits
from tests.trees import run_git, write_files

WORDS = ["red", "Red", "reddish", "green", "é", "blue_1"]
PATHS = [f"{directory}{name}" for directory in ("", "src/", "tests/") for name in ("a.py", "b.py", "c.txt")]


def generate_text(random):
    """Lines of Python whose syntax classes a regex can tell."""

    def join_words():
        return " ".join(random.choices(WORDS, k=random.randint(0, 3)))

    forms = ["{}", "{}", "{} # {}", '{} "{}"']
    lines = [
        random.choice(forms).format(join_words(), join_words()).strip() for _ in range(random.randint(1, 8))
    ]
    return random.choice(["\n", "\r\n"]).join(lines) + "\n" * random.randint(0, 1)


def classify_offset(path, text, offset):
    before = text[:offset].rpartition("\n")[2]
    if not path.endswith(".py"):
        return "code"
    return "comment" if "#" in before else "string" if before.count('"') % 2 else "code"


def generate_filters(random, texts, documents, changed):
    """Filters as typed, and the paths that pass them."""
    options = {
        "path:src": lambda path: path.startswith("src"),
        "-path:test": lambda path: not path.startswith("tests"),
        "lang:python": lambda path: path.endswith(".py"),
        "has:green": lambda path: "green" in texts[path],
        "-has:blue": lambda path: "blue" not in texts[path],
        "open:yes": lambda path: path in documents,
        "changed:yes": lambda path: path in changed,
    }
    chosen = random.sample(sorted(options), random.randint(0, 2))
    return chosen, [path for path in sorted(texts) if all(options[name](path) for name in chosen)]


def test_filters_documents_multiline_and_replace(using, root):
    random = Random(17)
    committed = {path: generate_text(random) for path in PATHS}
    for command in (["init"], ["add", "."], ["commit", "-m", "first"]):
        run_git(write_files(root, committed) if command == ["init"] else root, *command)
    client = using(root)
    on_disk, documents = dict(committed), {}
    hit_count = 0
    for _ in range(120):
        path = random.choice(PATHS)
        if path in documents:
            client.close(root / path)
            del documents[path]
        elif random.random() < 0.5:
            documents[path] = generate_text(random)
            client.open(root / path, documents[path])
        else:
            on_disk[path] = random.choice([committed[path], generate_text(random)])
            write_files(root, {path: on_disk[path]})
            client.save(root / path)
        texts = on_disk | documents
        changed = {
            path for path in PATHS if committed[path] != on_disk[path] or committed[path] != texts[path]
        }
        filters, paths = generate_filters(random, texts, documents, changed)
        syntax_class = random.choice([None, None, "code", "comment", "string"])
        pattern = random.choice(["red", r"\bred\b", r"é\x20\w+", r"\w+\n\w+", r"green[^\n]*\n[^\n]*red"])
        query = " ".join(
            [f"re:{pattern}", "case:yes", *filters, *[f"in:{syntax_class}"] * bool(syntax_class)]
        )

        expected_lines, expected_texts = set(), {}
        for path in paths:
            text = texts[path].replace("\r\n", "\n")
            for match in reversed(list(re.finditer(pattern, text))):
                if syntax_class in (None, classify_offset(path, text, match.start())):
                    first = text.count("\n", 0, match.start()) + 1
                    expected_lines |= {(path, first + step) for step in range(match[0].count("\n") + 1)}
                    result = expected_texts.get(path, text)
                    expected_texts[path] = result[: match.start()] + "X" + result[match.end() :]

        for order in ("path", "relevance"):
            hits = client.search(query=query, exhaustive=True, order=order)["hits"]
            assert sorted((hit["file"], hit["line"]) for hit in hits) == sorted(expected_lines), (
                query,
                order,
            )
        changes = client.request("codesearch/replace", {"query": query, "replacement": "X"})["edit"][
            "documentChanges"
        ]
        edits = {
            change["textDocument"]["uri"].removeprefix(root.as_uri() + "/"): change["edits"]
            for change in changes
        }
        replaced = {path: apply_edits(texts[path], edits[path]).replace("\r\n", "\n") for path in edits}
        assert replaced == expected_texts, query
        hit_count += len(expected_lines)
    for path in documents:
        client.close(root / path)
    assert hit_count > 100
