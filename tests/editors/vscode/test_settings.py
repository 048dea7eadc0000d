import json
import subprocess

from playwright.sync_api import expect

from .host import wait_until


def test_editor_settings_apply_without_a_reload(new_editor, project):
    names = ["out/a.txt", "src/out/b.txt", "src/c.log", "src/d.tmp", "node_modules/e.txt"]
    files = dict.fromkeys(names, "needle\n") | {"old.txt": "привет\n".encode("cp1251")}
    old_settings = {"search.exclude": {"out": True}, "files.exclude": {"**/*.{log,tmp}": True}}
    window = new_editor(files | {".vscode/settings.json": json.dumps(old_settings)})
    window.search("needle")
    assert window.read_locations() == ["src/out/b.txt:1"]
    window.search("привет")
    assert window.read_locations() == []
    window.close_box()
    servers = window.host.list_language_servers()

    new_settings = {
        "search.exclude": {"**/node_modules": False},
        "codesearch.exclude": ["out/"],
        "files.encoding": "windows1251",
    }
    (project / ".vscode/settings.json").write_text(json.dumps(new_settings))
    window.expect_locations("needle", ["src/c.log:1", "src/d.tmp:1", "node_modules/e.txt:1"])
    window.expect_locations("привет", ["old.txt:1"])
    assert window.host.list_language_servers() == servers


def test_built_in_search_settings_are_followed(new_editor, project):
    names = ["app/plain.txt", "app/local.log", "app/parent.tmp", "app/global.bak", "outside/linked.txt"]
    ignore_files = {
        ".gitignore": "*.tmp\n",
        "app/.gitignore": "*.log\n",
        "../home/.config/git/ignore": "*.bak\n",
    }
    (project / "app").mkdir(parents=True)
    (project / "app/link").symlink_to(project / "outside")
    subprocess.run(["git", "init", "--quiet", project], check=True)
    files = dict.fromkeys(names, "needle\n") | ignore_files | {"app/.vscode/settings.json": "{}"}
    window = new_editor(files, workspace="app")
    window.expect_locations("Needle", ["plain.txt:1", "parent.tmp:1", "global.bak:1", "link/linked.txt:1"])

    settings_path = project / "app/.vscode/settings.json"
    settings = {
        "search.followSymlinks": False,
        "search.useGlobalIgnoreFiles": True,
        "search.useParentIgnoreFiles": True,
        "search.smartCase": True,
    }
    settings_path.write_text(json.dumps(settings))
    window.expect_locations("needle", ["plain.txt:1"])
    window.expect_locations("Needle", [])

    settings_path.write_text(
        json.dumps(settings | {"search.useIgnoreFiles": False, "codesearch.smartCase": False})
    )
    window.expect_locations("Needle", ["plain.txt:1", "local.log:1", "parent.tmp:1", "global.bak:1"])


def test_ignored_and_excluded_directories_are_searched_on_request(editor):
    names = ["node_modules/excluded.js", "node_modules/readme/index.js", "build/ignored.js", "included.js"]
    window = editor(dict.fromkeys(names, "needle\n") | {".gitignore": "build/\n"})
    for directory, expected_names in [("node_modules", names[:2]), ("build", names[2:3])]:
        window.search_in_directory(directory)
        window.search("needle")
        assert sorted(window.read_locations()) == [f"{name}:1" for name in expected_names]
        window.close_box()
    window.search("needle")
    for expected_title in ("4 results: needle", "1 result: needle"):
        window.press("Alt+i")
        expect(window.title).to_have_text(expected_title)


def test_each_workspace_folder_keeps_its_own_excludes(new_editor):
    names = ["api/a.txt", "api/gen/b.txt", "web/gen/c.txt"]
    files = dict.fromkeys(names, "needle\n") | {
        "api/.vscode/settings.json": json.dumps({"search.exclude": {"gen": True}}),
        "both.code-workspace": json.dumps({"folders": [{"path": "api"}, {"path": "web"}]}),
    }
    window = new_editor(files, workspace="both.code-workspace")
    window.search("needle")
    assert window.read_locations() == ["api/a.txt:1", "web/gen/c.txt:1"]
    window.press("Alt+Enter")
    window.expect_tree(["a.txt 1 · api", "needle", "c.txt 1 · web/gen", "needle"])


def test_only_a_trusted_workspace_chooses_the_program(new_editor, project):
    project.mkdir()
    marker = project / "marker"
    program = project / "chosen"
    program.write_text(f'#!/bin/sh\ntouch "{marker}"\nexec codesearch "$@"\n')
    program.chmod(0o755)
    settings = json.dumps({"codesearch.path": str(program)})
    window = new_editor({"a.txt": "needle\n", ".vscode/settings.json": settings}, trusted=False)
    window.expect_locations("needle", ["a.txt:1"])
    assert not marker.exists()

    window.run_command("Workspaces: Manage Workspace Trust")
    window.page.get_by_text("Trust", exact=True).click()
    wait_until(marker.exists, "the workspace's program to run")


def test_invalid_path_is_reported_until_corrected(new_editor, project):
    settings = json.dumps({"codesearch.path": "${workspaceFolder}/missing"})
    window = new_editor({"a.txt": "needle\n", ".vscode/settings.json": settings}, ready=False)
    expect(window.notifications).to_contain_text(f"codesearch.path names {project / 'missing'}")
    expect(window.status).to_have_text("Code Search: stopped")
    (project / ".vscode/settings.json").write_text("{}")
    window.wait_until_ready()
    expect(window.notifications).to_be_hidden()
    window.expect_locations("needle", ["a.txt:1"])

    (project / ".vscode/settings.json").write_text(settings)
    window.notifications.get_by_role("button", name="Open Settings").click()
    expect(window.page.locator(".settings-editor")).to_contain_text("The codesearch program to run")
