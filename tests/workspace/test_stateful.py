"""A real server under a random mix of edits, saves, renames, ignore changes, updates and restarts."""

import re
import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.client import Client, wait_until
from tests.naive import find_matching_lines, list_git_files
from tests.trees import write_files

# Starting a server costs more than all the other steps of an example.
MAX_RESTARTS = 2

directories = st.sampled_from(["", "d/", "e/", "d/e/"])
paths = st.builds("{}{}".format, directories, st.sampled_from(["a.txt", "b.txt", "c.log"]))
texts = st.lists(st.sampled_from(["red", "rod", "green", "red green"]), max_size=4).map("\n".join)


class EditingMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp()).resolve()
        self.documents = {}
        self.restart_count = 0
        self.client = Client(self.root)

    def teardown(self):
        self.client.kill()
        shutil.rmtree(self.root)

    @rule(path=paths, text=texts)
    def write_from_outside(self, path, text):
        write_files(self.root, {path: text})

    @rule(path=paths, text=texts)
    def edit_document(self, path, text):
        if (self.root / path).exists():
            (self.client.edit if path in self.documents else self.client.open)(self.root / path, text)
            self.documents[path] = text

    @precondition(lambda self: self.documents)
    @rule(saving=st.booleans())
    def close_document(self, saving):
        path, text = self.documents.popitem()
        if saving:
            write_files(self.root, {path: text})
            self.client.save(self.root / path)
        self.client.close(self.root / path)

    @precondition(lambda self: not self.documents)
    @rule(old=paths | directories, new=paths, into=directories)
    def rename_entry(self, old, new, into):
        source = self.root / old
        target = self.root / (new if source.is_file() else into)
        if old and source.exists() and not target.is_dir() and not target.is_relative_to(source):
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)

    @precondition(lambda self: not self.documents)
    @rule(path=paths | directories.filter(bool))
    def delete_entry(self, path):
        if (self.root / path).is_dir():
            shutil.rmtree(self.root / path)
        else:
            (self.root / path).unlink(missing_ok=True)

    @rule(
        directory=directories,
        lines=st.lists(st.sampled_from(["*.log", "e/", "/d", "a.*", "!a.txt"]), max_size=3),
    )
    def write_ignore_file(self, directory, lines):
        write_files(self.root, {f"{directory}.gitignore": "\n".join(lines)})

    @rule(recreate=st.booleans())
    def update_index(self, recreate):
        assert self.client.update(recreate=recreate)["files"] == len(list_git_files(self.root))

    @precondition(lambda self: self.restart_count < MAX_RESTARTS)
    @rule()
    def restart_server(self):
        self.restart_count += 1
        self.client.kill()
        self.documents.clear()
        self.client = Client(self.root)

    @invariant()
    def check_searches(self):
        files = {
            path: self.documents.get(path, (self.root / path).read_text())
            for path in list_git_files(self.root)
        }
        for word in ("red", "green"):
            expected = [f"{path}:{line}" for path, line, _ in find_matching_lines(files, re.compile(word))]
            wait_until(lambda word=word, expected=expected: self.client.find(word) == expected, seconds=5)


def test_any_mix_of_changes(own_home):
    examples = max(settings().max_examples // 30, 8)
    run_state_machine_as_test(
        EditingMachine, settings=settings(max_examples=examples, stateful_step_count=40)
    )
