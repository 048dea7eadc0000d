import contextlib
import shutil

import pytest

from .host import CodeServer, install_extension, launch_chromium
from .window import Window


@pytest.fixture(scope="session")
def browser():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def extensions(tmp_path_factory):
    return install_extension(tmp_path_factory.mktemp("install"))


def write_files(directory, files):
    directory.mkdir(exist_ok=True)
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)


def open_window(stack, browser, extensions, home, workspace, **options):
    host = stack.enter_context(contextlib.closing(CodeServer(home, extensions, **options)))
    window = Window(browser, host, workspace)
    stack.callback(window.page.close)
    return window


@pytest.fixture
def project(tmp_path):
    return tmp_path / "project"


@pytest.fixture
def new_editor(browser, extensions, project, tmp_path):
    """Writes files into `project` and opens it in a new editor. Leaves a screenshot in `tmp_path`."""
    with contextlib.ExitStack() as stack:

        def start_editor(files, *, workspace=".", ready=True, **options):
            write_files(project, files)
            window = open_window(
                stack, browser, extensions, tmp_path / "home", project / workspace, **options
            )
            stack.callback(window.page.screenshot, path=tmp_path / "last.png")
            if ready:
                window.wait_until_ready()
            else:
                window.wait_for_activation()
            return window

        yield start_editor


class SharedEditor:
    """One editor with default settings, reused by consecutive tests since starting one takes seconds."""

    def __init__(self, browser, extensions, tmp_path_factory):
        self._arguments = (browser, extensions)
        self._tmp_path_factory = tmp_path_factory
        self._stack = contextlib.ExitStack()
        self._used_names = set()
        self.window = None

    def load_files(self, files):
        # VS Code caches a file's text and cursor by name, so a reused name needs a new editor.
        names = {name for name in files if not name.startswith(".")}
        if names & self._used_names:
            self.close()
        self._used_names |= names
        if self.window:
            self.window.reset()
            for path in self.window.workspace.iterdir():
                if path.is_file() or path.is_symlink():
                    path.unlink()
                elif path.name != ".janito":
                    shutil.rmtree(path)
            write_files(self.window.workspace, files)
        else:
            directory = self._tmp_path_factory.mktemp("editor")
            write_files(directory / "project", files)
            self.window = open_window(
                self._stack, *self._arguments, directory / "home", directory / "project"
            )
        self.window.wait_until_ready()
        return self.window

    def close(self):
        self._stack.close()
        self._used_names.clear()
        self.window = None


@pytest.fixture(scope="session")
def shared_editor(browser, extensions, tmp_path_factory):
    with contextlib.closing(SharedEditor(browser, extensions, tmp_path_factory)) as editor:
        yield editor


@pytest.fixture
def editor(shared_editor, request, tmp_path):
    """Replaces the shared editor's files and returns its window. Leaves a screenshot in `tmp_path`."""
    failure_count = request.session.testsfailed
    yield shared_editor.load_files
    if shared_editor.window:
        shared_editor.window.page.screenshot(path=tmp_path / "last.png")
    if request.session.testsfailed > failure_count:
        shared_editor.close()
