import pytest

from tests.editors.nvim.driver import Editor
from tests.trees import write_files

FILES = {
    "src/greet.py": 'def greet_user(name):\n    print("😀 héllo", name)\n    return name\n',
    "src/main.py": 'from greet import greet_user\n\ngreet_user("world")\n',
    "a_notes": "remember to call greet_user\n",
}


@pytest.fixture
def project(tmp_path):
    root = tmp_path.resolve() / "project"
    write_files(root, FILES)
    (root / ".git").mkdir()
    return root


@pytest.fixture
def start_editor(project, tmp_path):
    """Starts an editor, in the project unless told otherwise. Any Lua error fails the test."""
    editors = []

    def create_editor(*files, cwd=project, env=None, **options):
        env = {"XDG_CACHE_HOME": str(tmp_path / "cache"), **(env or {})}
        editors.append(Editor(cwd, tmp_path / "state", *files, env=env, **options))
        return editors[-1]

    yield create_editor
    for editor in editors:
        try:
            editor.press_keys("<Esc>")
            history = editor.nvim.command_output("messages")
        finally:
            editor.close()
        assert "stack traceback" not in history
        assert "Error" not in history


@pytest.fixture
def editor(start_editor):
    return start_editor()
