from playwright.sync_api import expect

from .host import wait_until


def test_escape_restores_tabs_scroll_position_and_focus(editor):
    filler = "".join(f"filler {number}\n" for number in range(200))
    window = editor({"long.txt": f"top\n{filler}needle\n", "one.txt": "needle\n", "two.txt": "needle\n"})
    # A single click opens the group's only preview-mode tab, which the preview must not replace.
    window.side_bar.get_by_text("long.txt").click()
    window.text.get_by_text("top").click()
    window.expect_focused_tab("long.txt")
    window.press("Home")
    window.page.mouse.wheel(0, 1000)
    expect(window.text).not_to_contain_text("top")
    first_line = window.text.locator(".view-line").first
    line_text, line_box = first_line.text_content(), first_line.bounding_box()

    window.search("needle")
    for location in window.read_locations():
        expect(window.active_tab).to_have_text(location.split(":")[0])
        expect(window.text).to_contain_text("needle")
        window.press("ArrowDown")
    window.close_box()
    expect(window.tabs).to_have_text(["long.txt"])
    window.expect_focused_tab("long.txt")
    expect(window.cursor).to_have_text("Ln 1, Col 1")
    restored_line = window.text.get_by_text(line_text, exact=True).locator("xpath=ancestor::div[1]")
    wait_until(lambda: restored_line.bounding_box() == line_box, "the scroll position to be restored")


def test_escape_returns_the_focus_to_the_side_bar(editor):
    window = editor({"focus.txt": "other\n", "target.txt": "needle\n"})
    window.side_bar.get_by_text("focus.txt").click()
    expect(window.active_tab).to_have_text("focus.txt")
    explorer = window.side_bar.get_by_role("tree", name="Files Explorer")
    expect(explorer).to_be_focused()
    window.search("needle")
    expect(window.active_tab).to_have_text("target.txt")
    window.close_box()
    expect(window.tabs).to_have_text(["focus.txt"])
    expect(explorer).to_be_focused()


def test_click_in_the_preview_opens_the_file(editor):
    text = "needle\n" + "\n" * 25 + "clicked\n"
    window = editor({"clicked.txt": text})
    window.search("needle")
    window.text.get_by_text("clicked").click()
    window.expect_focused_tab("clicked.txt")
    expect(
        window.page.locator('.editor-group-container .monaco-editor[data-uri^="codesearch"]')
    ).to_be_hidden()
    expect(window.tabs).to_have_text(["clicked.txt"])
    window.press("End")
    window.type("!")
    window.press("Control+s")
    window.expect_saved("clicked.txt", text.replace("clicked", "clicked!"))
