import contextlib

from playwright.sync_api import expect

from .host import STARTUP_TIMEOUT_S, wait_until


def test_navigation_visits_every_match_and_follows_edits(editor):
    files = {"a.txt": "  😀 needle $(pwd)\nhay\nneedle, needle\n", "src/b.txt": "x" * 2000 + " needle\n"}
    window = editor(files)
    window.show_all_results("needle")
    expect(window.summary).to_have_text("3 results in 2 files: needle")
    long_line_rows = ["b.txt 1 · src", "…xxxxxxxxx needle"]
    window.expect_tree(["a.txt 2", "😀 needle $(pwd)", "needle, needle", *long_line_rows])
    expect(window.side_bar.locator(".customview-tree .highlight")).to_have_text(["needle"] * 4)

    for key, expected_file, expected_cursor in [
        ("F4", "a.txt", "Ln 1, Col 11"),
        ("Shift+F4", "b.txt", "Ln 1, Col 2008"),
        ("Shift+F4", "a.txt", "Ln 3, Col 15"),
        ("Shift+F4", "a.txt", "Ln 3, Col 7"),
        ("F4", "a.txt", "Ln 3, Col 15"),
        ("Shift+F4", "a.txt", "Ln 3, Col 7"),
        ("Shift+F4", "a.txt", "Ln 1, Col 11"),
    ]:
        window.press(key)
        expect(window.active_tab).to_have_text(expected_file)
        expect(window.cursor).to_have_text(f"{expected_cursor} (6 selected)")

    window.type("pin\n")
    window.press("F4")
    expect(window.cursor).to_have_text("Ln 4, Col 7 (6 selected)")
    window.expect_tree(["a.txt 1", "needle, needle", *long_line_rows])

    window.side_bar.get_by_text("xxxxx").click()
    expect(window.cursor).to_have_text("Ln 1, Col 2008 (6 selected)")
    window.run_command("Code Search: Clear Results")
    expect(window.side_bar).to_contain_text("list every match here")


def test_navigation_continues_from_a_click_and_counts_every_key_repeat(editor):
    window = editor({"repeat.txt": "".join(f"needle {number} needle\n" for number in range(1, 10))})
    window.show_all_results("needle")
    window.side_bar.get_by_text("needle 3 needle").click()
    expect(window.cursor).to_have_text("Ln 3, Col 7 (6 selected)")
    for _ in range(9):
        window.press("F4")
    expect(window.cursor).to_have_text("Ln 7, Col 16 (6 selected)")


def test_changes_on_disk_update_the_results(editor):
    names = ["changed.txt", "deleted.txt", "directory/moved.txt", "kept.txt"]
    window = editor(dict.fromkeys(names, "needle\n") | {".gitignore": "*.log\n"})
    window.show_all_results("needle")
    expect(window.summary).to_have_text("4 results in 4 files: needle")
    for expected_file in names[:2]:
        window.press("F4")
        window.expect_focused_tab(expected_file)

    (window.workspace / "ignored.log").write_text("needle\n")
    (window.workspace / "changed.txt").write_text("\nnew needle\n")
    (window.workspace / "deleted.txt").unlink()
    (window.workspace / "directory").rename(window.workspace / "elsewhere")
    window.expect_tree(
        ["changed.txt 1", "new needle", "moved.txt 1 · elsewhere", "needle", "kept.txt 1", "needle"]
    )
    for expected_file in ("moved.txt", "kept.txt", "changed.txt"):
        window.press("F4")
        window.expect_focused_tab(expected_file)
    expect(window.cursor).to_have_text("Ln 2, Col 11 (6 selected)")


def test_hidden_results_update_when_shown(editor):
    window = editor({"listed.txt": "needle\n", "unlisted.txt": ""})
    window.show_all_results("needle")
    expect(window.summary).to_have_text("1 result in 1 file: needle")
    window.run_command("View: Show Explorer")
    window.open_file("unlisted.txt")
    window.type("a needle")
    window.page.locator(".activitybar .codicon-search-fuzzy").click()
    window.expect_tree(["listed.txt 1", "needle", "unlisted.txt 1", "a needle"])


def test_navigation_selects_whole_multi_line_matches(editor):
    window = editor({"blocks.txt": "begin\nend begin\nend\n"})
    window.show_all_results(r"re:begin\nend")
    window.expect_tree(["blocks.txt 3", "begin", "end begin", "end"])
    for expected_cursor in ("Ln 2, Col 4", "Ln 3, Col 4", "Ln 2, Col 4"):
        window.press("F4")
        expect(window.cursor).to_have_text(f"{expected_cursor} (9 selected)")


def test_twenty_thousand_hits(new_editor):
    lines = "".join(f"needle {number}\n" for number in range(10))
    window = new_editor({f"f{number:04}.txt": lines for number in range(2000)} | {"z.txt": "needle last\n"})
    window.show_all_results("needle")
    expect(window.summary).to_contain_text("20,000 results in 2,000 files: needle")
    expect(window.summary).to_contain_text("More lines match.")

    def try_reveal_last_row():
        for key, expected_file in [("F4", "f0000.txt"), ("Shift+F4", "f1999.txt")]:
            window.press(key)
            expect(window.active_tab).to_have_text(expected_file)
        with contextlib.suppress(AssertionError):
            expect(window.side_bar.locator(".monaco-list-row.selected")).to_have_text(
                "needle 9", timeout=10_000
            )
            return True
        return False

    # VS Code drops a reveal that overlaps a refresh of the tree, which may still be in progress.
    wait_until(try_reveal_last_row, "the last row to be selected", STARTUP_TIMEOUT_S)
    expect(window.side_bar).to_contain_text("f1999.txt")
    window.show_all_results("needle 5 path:f00")
    expect(window.summary).to_contain_text("100 results in 100 files")
    wait_until(
        lambda: window.read_tree()[:2] == ["f0000.txt 1", "needle 5"], "the new list to start at its top"
    )
