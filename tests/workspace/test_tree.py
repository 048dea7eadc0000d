"""A listing that follows events equals the listing of a fresh walk."""

import contextlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lsp_server.files.listing import Listing
from lsp_server.files.options import WalkOptions
from lsp_server.files.walk import Walker
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.workspace.tree import Tree
from tests.trees import write_files

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="only inotify reports a change at once"),
    pytest.mark.usefixtures("own_home"),
]

directories = st.sampled_from(["root", "root/a", "root/b", "root/a/b", "outside", "outside/a"])
paths = st.builds("{}/{}".format, directories, st.sampled_from("abc"))
rule_files = st.builds(
    "{}/{}".format, directories | st.just("."), st.sampled_from([".gitignore", ".ignore", ".janitoignore"])
)
changes = st.one_of(
    st.tuples(st.just("write"), paths, st.just("text")),
    st.tuples(st.just("write"), rule_files, st.sampled_from(["", "a", "!a", "b/", "/c", "a/*"])),
    st.tuples(st.just("delete"), paths | rule_files, st.none()),
    st.tuples(st.sampled_from(["rename", "symlink"]), paths, paths | directories),
)


def apply_change(top, kind, path, argument, serial_number):
    with contextlib.suppress(OSError):
        match kind:
            case "write":
                # A new size gives a new stamp, however coarse the clock.
                write_files(top, {path: argument + "\n" * serial_number})
            case "delete":
                (shutil.rmtree if (top / path).is_dir(follow_symlinks=False) else os.unlink)(top / path)
            case "rename":
                (top / path).rename(top / argument)
            case "symlink":
                (top / path).symlink_to(top / argument)


@pytest.mark.parametrize("follow_symlinks", [False, True])
@settings(max_examples=max(settings().max_examples // 2, 50))
@given(batches=st.lists(st.lists(changes, min_size=1, max_size=4), max_size=10))
def test_any_sequence_of_changes(follow_symlinks, batches):
    options, token = WalkOptions(follow_symlinks), CancellationToken()
    with tempfile.TemporaryDirectory() as directory:
        top = write_files(Path(directory).resolve(), {"root/a/c": "", "outside/a/c": ""})
        with contextlib.closing(Tree(str(top / "root"), options, None, live=True)) as tree:
            tree.get_listing(token)
            for number, batch in enumerate(batches):
                for offset, change in enumerate(batch, 1):
                    apply_change(top, *change, 20 * (4 * number + offset))
                actual = tree.get_listing(token, thorough=True)
                expected = Listing.from_walk(Walker(str(top / "root"), options).walk([""], token))
                assert list(actual.paths) == list(expected.paths)
                assert (list(actual.stamps), actual.metadata) == (list(expected.stamps), expected.metadata)
