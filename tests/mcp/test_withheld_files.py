"""What a model never sees: secrets, ignored files, and everything outside the root."""

import os
import random
import re

import pytest

from tests.keys import format_header, generate_pem_lines
from tests.mcp.client import McpClient, parse_grouped_hits
from tests.trees import write_files

HEADER = format_header("OPENSSH PRIVATE KEY")
SECRET_NAMES = [
    *[".env", "d/.env.local", "prod.env", "id_rsa", "tls.key", ".npmrc", "d/.npmrc~", ".netrc", "_netrc"],
    *[".pypirc", ".git-credentials", ".aws/credentials", "d/.docker/config.json", ".kube/config", ".pgpass"],
]
ORDINARY_NAMES = ["credentials", "config.json", "environment.py", "id_rsa.pub", "keys.py", "npmrc.md"]


def format_skipped_note(count):
    return f"[Files skipped: {count} (secrets, too large or unreadable).]"


def test_files_are_withheld_by_name(start_mcp):
    client = start_mcp(dict.fromkeys(SECRET_NAMES + ORDINARY_NAMES, "mark"))
    expected = [*sorted(ORDINARY_NAMES), format_skipped_note(len(SECRET_NAMES))]
    assert client.call("TextSearch", pattern="mark", output="files").split("\n") == expected
    assert sorted(client.call("FileSearch", query="", maxHits=100).split("\n")) == sorted(ORDINARY_NAMES)


def test_a_name_that_is_secret_in_its_directory_is_withheld_when_that_is_the_root(root):
    client = McpClient(write_files(root / ".aws", {"credentials": "mark"}))
    assert client.call("TextSearch", pattern="mark") == f"No matches.\n{format_skipped_note(1)}"
    client.close()


@pytest.mark.parametrize("flags", [[], ["--no-index"]])
def test_files_are_withheld_by_content(start_mcp, root, flags):
    pem_lines = generate_pem_lines(random.Random(1), "RSA PRIVATE KEY", 600)
    echo_script = "".join(f'echo "{line}" >> key # mark\n' for line in pem_lines)
    secrets = {
        "deploy": f"{HEADER}\nmark",
        "sa.json": f'{{"key": "{HEADER}\\nmark"}}',
        "k.py": f'mark = """{HEADER}\nAAAA"""',
        "write.sh": echo_script,
        "write.ps1": echo_script.encode("utf-16"),
        "latin1.sh": b"# \xe9\n" + echo_script.encode(),
        "padded.sh": "true\n" * 50_000 + echo_script,
    }
    client = start_mcp(secrets | {"ok.py": f'see("{HEADER}") # mark'}, *flags)
    note = format_skipped_note(len(secrets))
    assert client.call("TextSearch", pattern="mark") == f'ok.py\n1: see("{HEADER}") # mark\n{note}'
    assert client.call("TextSearch", pattern="é") == f"No matches.\n{note}"
    assert client.call("SymbolSearch", query="mark") == "No definitions."
    assert client.call("Outline", path="k.py").startswith("error: ")
    write_files(root, {"ok.py": f"{HEADER}\nmark"})
    assert client.call("TextSearch", pattern="mark").startswith("No matches.")
    write_files(root, {"deploy": "mark"})
    assert parse_grouped_hits(client.call("TextSearch", pattern="mark")) == [("deploy", 1)]


def test_ignored_files_stay_hidden(start_mcp):
    source = "def mark(): pass\n"
    rules = {".gitignore": "out/\ngenerated/\n", ".ignore": "!generated/\n", ".janitoignore": "private/\n"}
    client = start_mcp(rules | dict.fromkeys(["out/a.py", "generated/a.py", "private/a.py", ".env"], source))
    assert client.call("TextSearch", pattern="mark").startswith("No matches.")
    assert client.call("SymbolSearch", query="mark") == "No definitions."
    assert client.call("FileSearch", query="a.py") == "No files."
    for directory in ("out", "generated", "private"):
        for path in (directory, f"{directory}/a.py"):
            no_matches, note = client.call("TextSearch", pattern="mark", paths=[path]).split("\n")
            assert (no_matches, path in note) == ("No matches.", True)
        assert client.call("Outline", path=f"{directory}/a.py").startswith("error: ")
    assert (
        client.call("TextSearch", pattern="mark", paths=[".env"]) == f"No matches.\n{format_skipped_note(1)}"
    )


@pytest.mark.parametrize("flags", [[], ["-L"]])
def test_nothing_outside_the_root_is_shown(start_mcp, root, flags):
    write_files(root.parent, {"outside/a.py": "def mark(): pass\n"})
    (root / "link").symlink_to(root.parent / "outside")
    client = start_mcp({"b": "other"}, *flags)
    assert client.call("TextSearch", pattern="mark").startswith("No matches.")
    assert client.call("SymbolSearch", query="mark") == "No definitions."
    for path in ("../outside", str(root.parent), "link/a.py"):
        assert "outside the root" in client.call("TextSearch", pattern="mark", paths=[path])
        assert "outside the root" in client.call("Outline", path=path)


def test_a_link_is_tested_under_both_of_its_paths(start_mcp, root):
    for link, target in {"alias.txt": ".env", "tls.key": "plain.txt", "other.txt": "plain.txt"}.items():
        (root / link).symlink_to(target)
    client = start_mcp({".env": "mark", "plain.txt": "mark"}, "-L")
    answer = client.call("TextSearch", pattern="mark", output="files")
    assert answer == f"other.txt\nplain.txt\n{format_skipped_note(3)}"
    for path in ("alias.txt", "tls.key"):
        answer = client.call("TextSearch", pattern="mark", paths=[path])
        assert answer.startswith(f"error: the link '{path}' is withheld")


class RandomTree:
    """Visible, withheld, ignored and outside files, with links among them."""

    VISIBLE = ("a.py", "src/b.py", "src/deep/c.txt")
    WITHHELD = (".env.py", "src/.npmrc", ".aws/credentials", "src/holds_key.py")
    HIDDEN = ("out/d.py", "generated/e.py", "private/f.py", "../outside/g.py")
    WORDS = ("alpha", "beta_gamma", "Delta", "naïve")

    def __init__(self, root, rng):
        self._root, self._rng = root, rng
        write_files(
            root,
            {".gitignore": "out/\ngenerated/\n", ".ignore": "!generated/\n", ".janitoignore": "private/\n"},
        )
        write_files(root, {path: self._generate_source("shown") for path in self.VISIBLE})
        self.rewrite_unseen_files()
        files = [*self.VISIBLE, *self.WITHHELD, *self.HIDDEN]
        directories = ["src", ".aws", "out", "generated", "private", "../outside"]
        self.paths = [".", *files, *directories]
        for number, target in enumerate(rng.sample(files, 6) + rng.sample(directories, 3)):
            link = rng.choice(["", "src/"]) + f"link{number}" + (".py" if target in files else "")
            (root / link).symlink_to(os.path.normpath(root / target))
            self.paths += [
                link,
                *(f"{link}/{file[len(target) + 1 :]}" for file in files if file.startswith(f"{target}/")),
            ]

    def rewrite_unseen_files(self):
        files = {
            path: self._generate_source("classified").encode() for path in (*self.WITHHELD, *self.HIDDEN)
        }
        pem_lines = generate_pem_lines(self._rng, "PRIVATE KEY", 200)
        files["src/holds_key.py"] += "".join(f'write("{line}")\n' for line in pem_lines).encode()
        # An undecodable byte or a NUL changes the notes and counts for a file that is searched.
        for path in self._rng.sample(self.WITHHELD[:3], 2):
            files[path] += self._rng.choice([b"# \xff\n", b"\0" * 500])
        write_files(self._root, files)

    def generate_call(self):
        rng = self._rng
        word = rng.choice([*self.WORDS, "classified", "shown", "def", "alp.a"])
        query = rng.choice(["{}", "ref:{}", "sym:{}", "{} in:comment", "def has:{}", "def -has:{}", "Box.{}"])
        scope = rng.choice([{}, {"paths": rng.sample(self.paths, rng.randint(1, 3))}])
        scope["output"] = rng.choice(["lines", "lines", "files", "count"])
        file_query = rng.choice(
            ["", "py", "env", "npmrc", "holds_key.py", "holds_key.py:1", "link0.py", "e.py"]
        )
        return rng.choice(
            [
                (
                    "TextSearch",
                    {"pattern": word, "context": rng.randint(0, 2), "maxHits": rng.randint(0, 3), **scope},
                ),
                ("TextSearch", {"pattern": rf"{word}\W+\n\s+\w", "regex": True, **scope}),
                ("TextSearch", {"query": query.format(word), **scope}),
                ("TextSearch", {"query": file_query, **scope}),
                ("CodeSearch", {"keywords": [word]}),
                ("SymbolSearch", {"query": word, "body": rng.random() < 0.5, "maxHits": rng.randint(1, 3)}),
                ("FileSearch", {"query": file_query, "maxHits": rng.randint(0, 3)}),
                ("Outline", {"path": rng.choice(self.paths)}),
            ]
        )

    def _generate_source(self, marker):
        words = self._rng.sample(self.WORDS, self._rng.randint(1, 4))
        methods = [
            f"    def {word}(self):\n        {self._rng.choice(self.WORDS)}()  # {marker}\n" for word in words
        ]
        return f"class Box:\n{''.join(methods)}def {marker}(): pass\n"


@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_SEED_COUNT", "4"))))
def test_no_answer_depends_on_the_content_of_an_unseen_file(start_mcp, root, seed):
    tree = RandomTree(root, random.Random(seed))
    client = start_mcp({}, *(["-L"] if seed % 4 else []))
    client.call("UpdateIndex")
    calls = [tree.generate_call() for _ in range(120)]
    answers = [client.call(tool_name, **arguments) for tool_name, arguments in calls]
    assert sum("shown" in answer for answer in answers) > 10
    unseen_names = [os.path.basename(path) for path in (*tree.WITHHELD, *tree.HIDDEN)]
    for (tool_name, arguments), answer in zip(calls, answers, strict=True):
        assert "classified" not in answer, (tool_name, arguments)
        # A note may repeat a path that the call itself gave.
        assert [name for name in unseen_names if name in answer and name not in str(arguments)] == [], (
            arguments
        )
    tree.rewrite_unseen_files()
    for (tool_name, arguments), answer in zip(calls, answers, strict=True):
        new_answer = client.call(tool_name, **arguments)
        # Totals are counted under a deadline, so on a slow machine they may differ.
        if "at least" in answer + new_answer:
            answer, new_answer = (re.sub(r"\[Truncated.*", "", text) for text in (answer, new_answer))
        assert new_answer == answer, (tool_name, arguments)
