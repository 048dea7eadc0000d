import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from .host import STARTUP_TIMEOUT_S, TOOLS, wait_until

FILES = {"a.txt": "needle\n"}
INSTALL_TIMEOUT_S = 240


def wait_for_new_server(window, *, after):
    return wait_until(lambda: set(window.host.list_language_servers()) - {after}, "a new server").pop()


def test_crashed_server_restarts_with_unsaved_text(editor):
    window = editor({"crash.txt": "needle\n"})
    window.open_file("crash.txt")
    window.type("unsaved ")
    [server] = window.host.list_language_servers()
    server.kill()
    wait_for_new_server(window, after=server)
    window.search("unsaved")
    assert window.read_hits() == [("crash.txt:1", "unsaved needle")]


def test_crash_loop_stops_the_server(new_editor):
    window = new_editor(FILES)
    server = None
    for _ in range(5):
        server = wait_for_new_server(window, after=server)
        window.expect_locations("needle", ["a.txt:1"])
        server.kill()
    expect(window.status).to_have_text("Code Search: stopped")
    window.open_search()
    window.type("needle")
    expect(window.focused_row).to_contain_text("The server crashed 5 times")
    window.close_box()
    window.run_command("Code Search: Restart Server")
    window.wait_until_ready()
    window.expect_locations("needle", ["a.txt:1"])


def test_frozen_server_is_reported_and_can_be_restarted(editor):
    window = editor({"frozen.txt": "needle\n"})
    [server] = window.host.list_language_servers()
    server.suspend()
    expect(window.status).to_have_text("Code Search: not responding")
    server.resume()
    window.wait_until_ready()

    server.suspend()
    window.open_search()
    window.type("needle")
    expect(window.focused_row).to_contain_text("The server is not responding")
    window.press("Enter")
    expect(window.title).to_have_text("1 result: needle")
    wait_until(lambda: not server.is_running(), "the frozen server to be killed")


def test_index_commands_and_log(editor):
    window = editor({"indexed_1.txt": "needle\n", "indexed_2.txt": "needle\n"})
    window.run_command("Code Search: Update Index")
    expect(window.notifications).to_contain_text("Updated the index of 2 files")
    window.status.click()
    expect(window.title).to_have_text("Code Search")
    window.choose_item("Recreate Index")
    expect(window.notifications).to_contain_text("Recreated the index of 2 files")
    window.expect_locations("needle", ["indexed_1.txt:1", "indexed_2.txt:1"])
    window.run_command("Code Search: Show Log")
    expect(window.panel.locator(".view-lines")).to_contain_text("Using codesearch")


@pytest.mark.timeout(STARTUP_TIMEOUT_S + INSTALL_TIMEOUT_S + 120)
@pytest.mark.parametrize("tool", ["python3", "uv"])
def test_first_run_sets_up_the_bundled_server(new_editor, tmp_path, tool):
    python = Path(sys.executable).resolve()
    programs = tmp_path / "bin"
    programs.mkdir()
    window = new_editor(FILES, path=str(programs), ready=False)
    expect(window.notifications).to_contain_text("Install Python 3.15 or newer, or uv")

    # uv gets a Python too, so that it does not download one.
    (programs / "python3").symlink_to(python)
    if tool == "uv":
        (programs / "uv").symlink_to(TOOLS / "uv" / "bin" / "uv")
    window.notifications.get_by_role("button", name="Try Again").click()
    expect(window.notifications).to_contain_text("Setting up Code Search")
    window.wait_until_ready(INSTALL_TIMEOUT_S)
    window.expect_locations("needle", ["a.txt:1"])
    [environment] = window.host.storage.glob("server-*")
    assert ("\nuv = " in (environment / "pyvenv.cfg").read_text()) == (tool == "uv")

    [first_server] = window.host.list_language_servers()
    window.run_command("Code Search: Restart Server")
    assert Path(wait_for_new_server(window, after=first_server).cmdline()[0]).is_relative_to(environment)
    assert list(window.host.storage.glob("server-*")) == [environment]
