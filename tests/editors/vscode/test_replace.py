from playwright.sync_api import expect


def type_replacement(window, replacement):
    expect(window.box.get_by_label("Preserve Case")).to_be_visible()
    expect(window.input).to_be_focused()
    window.press("Control+a")
    window.press("Delete")
    window.type(replacement)
    expect(window.title).to_contain_text(f" with: {replacement}" if replacement else " with nothing")


def open_review(window):
    window.press("Enter")
    expect(window.panel.locator(".bulk-edit-panel .monaco-list-row").first).to_be_visible()


def exclude_change(window, text):
    window.panel.locator(".monaco-list-row", has_text=text).locator("input").uncheck()


def apply_changes(window, expected_message):
    window.panel.get_by_role("button", name="Apply").click()
    expect(window.status_bar).to_contain_text(expected_message)


def test_review_exclude_apply_and_undo(editor):
    files = {
        "archive.txt": "cat_4\n",
        "cats.txt": "keep cat_3\r\n😀 cat_1 and cat_2\r\n",
        "draft.txt": "cat_5\n",
    }
    window = editor(files)
    window.open_file("draft.txt")
    window.type("unsaved cat_6 ")
    window.search(r"re:cat_(\d)")
    window.press("Control+h")
    type_replacement(window, "$1dog")
    assert ("cats.txt:2", "😀 «cat_1 → 1dog» and «cat_2 → 2dog»") in window.read_hits()
    open_review(window)
    exclude_change(window, "keep")
    exclude_change(window, "archive.txt")
    assert (window.workspace / "cats.txt").read_bytes() == files["cats.txt"].encode()
    apply_changes(window, "Replaced matches in 2 files")

    window.expect_saved("cats.txt", "keep cat_3\r\n😀 1dog and 2dog\r\n")
    window.expect_focused_tab("draft.txt")
    expect(window.text).to_have_text("unsaved 6dog 5dog")
    expect(window.dirty_tabs).to_have_text(["draft.txt"])
    for name in ("archive.txt", "draft.txt"):
        window.expect_saved(name, files[name])

    window.press("Control+z")
    expect(window.text).to_have_text("unsaved cat_6 cat_5")
    expect(window.dirty_tabs).to_have_text(["draft.txt", "cats.txt"])
    window.expect_locations("cat_", ["draft.txt:1", "cats.txt:1", "cats.txt:2", "archive.txt:1"])


def test_replace_from_the_side_bar_covers_every_match(editor):
    # More matches than the search box lists, and one outside the window of a long line.
    files = {"cases.txt": "cat Cat CAT\n" * 150, "wide.txt": f"cat {'x' * 3000} cat\n"}
    window = editor(files)
    window.show_all_results("cat")
    expect(window.summary).to_contain_text("151 results")
    window.side_bar.get_by_role("button", name="Replace Results").click()
    type_replacement(window, "dog")
    window.press("Alt+p")
    expect(window.focused_row).to_contain_text("«Cat → Dog»")
    open_review(window)
    apply_changes(window, "Replaced matches in 2 files")
    window.expect_saved("cases.txt", "dog Dog DOG\n" * 150)
    window.expect_saved("wide.txt", files["wide.txt"].replace("cat", "dog"))
    expect(window.summary).to_have_text("No results: cat")


def test_undo_restores_files_without_tabs(editor):
    names = [f"bulk/{number}.txt" for number in range(30)]
    window = editor(dict.fromkeys(names, "old\n"))
    window.search("old")
    window.press("Control+h")
    type_replacement(window, "new")
    open_review(window)
    apply_changes(window, "Replaced matches in 30 files")
    for name in names:
        window.expect_saved(name, "new\n")
    expect(window.tabs).to_have_count(1)

    expect(window.focused_editor).to_be_visible()
    window.press("Control+z")
    expect(window.dirty_tabs).to_have_count(len(names))
    window.run_command("File: Save All Files")
    for name in names:
        window.expect_saved(name, "old\n")
    expect(window.dirty_tabs).to_have_count(0)
    window.run_command("View: Close All Editor Groups")
    expect(window.tabs).to_have_count(0)


def test_discard_and_a_concurrent_change_replace_nothing(editor):
    window = editor({"guarded.txt": "old\n"})
    window.run_command("Code Search: Replace in Files")
    window.wait_for_search_box()
    window.type("old\n")
    type_replacement(window, "")
    open_review(window)
    window.panel.get_by_role("button", name="Discard").click()
    expect(window.status_bar).to_contain_text("Nothing was replaced")
    window.expect_saved("guarded.txt", "old\n")

    window.search("old")
    window.press("Control+h")
    type_replacement(window, "new")
    open_review(window)
    window.open_file("guarded.txt")
    window.type("#")
    expect(window.notifications).to_contain_text("guarded.txt changed after the search")
    expect(window.panel.get_by_role("button", name="Apply")).to_be_hidden()
    expect(window.text).to_have_text("#old")
    window.notifications.get_by_role("button", name="Review Again").click()
    apply_changes(window, "Replaced matches in 1 file")
    expect(window.text).to_have_text("#new")


def test_invalid_replacement_is_reported(editor):
    window = editor({"groups.txt": "old\n"})
    window.search("re:o(l)d")
    window.press("Control+h")
    type_replacement(window, "$")
    window.type("2")
    expect(window.focused_row.locator(".codicon-error")).to_be_visible()
    expect(window.focused_row).to_contain_text("group")
    window.box.get_by_label("Back").click()
    expect(window.title).to_have_text("1 result: re:o(l)d")
