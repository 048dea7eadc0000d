from playwright.sync_api import expect

POOL_SOURCE = """\
class Pool:
    def release(self):
        return drain_queue(self)  # drain_queue blocks


def drain_queue(pool):
    return "drain_queue"
"""


def test_go_to_symbol_before_any_file_is_open(editor):
    source = "import math\n\nclass Circle:\n    def circumference(self): ...\n"
    window = editor({"shapes.py": source + "class Oval:\n    def circumference(self): ...\n"})
    for query, expected_label, expected_cursor in [
        ("Circ", "Circle", "Ln 3, Col 7"),
        ("Oval.circumf", "Oval.circumference", "Ln 6, Col 9"),
        ("shapes.Circle", "shapes.Circle", "Ln 3, Col 7"),
    ]:
        window.press("Control+t")
        expect(window.input).to_be_focused()
        window.press("Control+a")
        window.page.keyboard.insert_text(f"#{query}")
        expect(window.focused_row.locator(".label-name").first).to_have_text(expected_label)
        window.press("Enter")
        window.expect_focused_tab("shapes.py")
        expect(window.cursor).to_contain_text(expected_cursor)


def test_references_and_containers(editor):
    window = editor({"pool.py": POOL_SOURCE})
    window.search("sym:drain_queue")
    window.press("Enter")
    window.expect_focused_tab("pool.py")
    window.run_command("Code Search: Find References")
    expect(window.title).to_have_text("1 result: ref:drain_queue")
    expected_text = "return «drain_queue»(self)  # drain_queue blocks"
    assert window.read_hits() == [("pool.py:3 · Pool.release", expected_text)]
    window.press("Alt+Enter")
    window.expect_tree(["pool.py 1", "return drain_queue(self)  # drain_queue blocks Pool.release"])


def test_suggestions_precede_the_hits(editor):
    window = editor({"src/workers.py": POOL_SOURCE, "guide.txt": "Call Pool.release last.\n"})
    window.search("Pool.release")
    expect(window.title).to_have_text("1 suggestion · 1 result: Pool.release")
    assert window.read_locations() == ["src/workers.py:2", "guide.txt:1"]
    expect(window.focused_row).to_contain_text("suggested definition")
    expect(window.focused_row).to_contain_text("def «release»(self):")
    window.search("workers.py:6")
    expect(window.focused_row).to_contain_text("suggested file")
    window.press("Enter")
    window.expect_focused_tab("workers.py")
    expect(window.cursor).to_contain_text("Ln 6")


def test_go_to_file(editor):
    names = ["src/walk.rs", "walk/docs/readme.txt", "node_modules/walk.rs", "src/main.rs"]
    window = editor(dict.fromkeys(names, "first\nsecond line\n"))
    window.run_command("Code Search: Go to File")
    expect(window.title).to_have_text("Go to File")
    expect(window.rows).to_have_count(3)
    window.type("walk")
    expect(window.title).to_have_text("2 files: walk")
    assert window.read_locations() == ["src/walk.rs", "walk/docs/readme.txt"]
    window.type(".rs:2:8\n")
    window.expect_focused_tab("walk.rs")
    expect(window.cursor).to_have_text("Ln 2, Col 8")


def test_navigation_setting_provides_go_to_definition(new_editor):
    files = {"main.lua": "greet()\n", "library.lua": "\nfunction greet() end\n"}
    window = new_editor(files, settings={"codesearch.navigation": ["lua"]})
    window.open_file("main.lua")
    window.press("F12")
    window.expect_focused_tab("library.lua")
    expect(window.cursor).to_contain_text("Ln 2, Col 10")
