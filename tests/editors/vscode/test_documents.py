from playwright.sync_api import expect


def test_edits_are_searched_before_and_after_a_save(editor):
    window = editor({"edited.txt": "stale\n"})
    window.open_file("edited.txt")
    window.press("Control+a")
    window.type("fresh")
    window.search("fresh")
    assert window.read_hits() == [("edited.txt:1", "fresh")]
    window.search("stale")
    assert window.read_hits() == []
    window.close_box()
    window.press("Control+s")
    window.expect_saved("edited.txt", "fresh")
    window.run_command("View: Close All Editor Groups")
    expect(window.tabs).to_have_count(0)
    window.search("fresh")
    assert window.read_hits() == [("edited.txt:1", "fresh")]


def test_deleted_and_renamed_files_leave_the_results(editor):
    names = ["previewed.txt", "closed.txt", "in_tab.txt", "unsaved.txt"]
    window = editor(dict.fromkeys(names, "needle\n"))
    window.search("needle path:previewed")
    expect(window.active_tab).to_have_text("previewed.txt")
    window.search("needle path:closed")
    window.press("Enter")
    window.expect_focused_tab("closed.txt")
    window.press("F7")
    expect(window.tabs).to_have_count(0)
    window.open_file("unsaved.txt")
    window.type("my ")
    window.open_file("in_tab.txt")

    (window.workspace / "previewed.txt").rename(window.workspace / "renamed.txt")
    for name in names[1:]:
        (window.workspace / name).unlink()
    window.search("needle")
    assert sorted(window.read_hits()) == [("renamed.txt:1", "needle"), ("unsaved.txt:1", "my needle")]


def test_untitled_editors_are_searched(editor):
    window = editor({"titled.txt": "other\n"})
    window.press("Control+n")
    window.expect_focused_tab("Untitled-1")
    window.type("scratch\nthe needle")
    window.open_file("titled.txt")
    window.search("needle")
    assert window.read_hits() == [("Untitled-1:2", "the needle")]
    expect(window.text).to_contain_text("scratch")
    window.press("Enter")
    window.expect_focused_tab("scratch")
    expect(window.cursor).to_have_text("Ln 2, Col 11 (6 selected)")
    window.press("F7")
    expect(window.tabs).to_have_text(["titled.txt"])
    window.search("needle")
    assert window.read_hits() == []
