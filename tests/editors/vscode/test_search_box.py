import json
import os
import subprocess
import sys

from playwright.sync_api import expect


def test_rows_keep_the_server_order(editor):
    # VS Code's own sorting would put first the rows whose text or path starts with the query.
    files = {
        "tests/parse_test.py": "parse\n",
        "parse.txt": "parsed and reparsed\n",
        "src/reader.py": "import os\n\ndef parse(text):\n    return text\n",
    }
    window = editor(files)
    window.search("parse")
    command = [sys.executable, "-m", "lsp_server", "search", "--no-index", "--json", "--query", "parse"]
    ranked_hits = json.loads(subprocess.check_output([*command, "--root", "."], cwd=window.workspace))["hits"]
    rows = [row for row in window.read_hits() if "suggested" not in row[0]]
    assert [row[0].split(" · ")[0] for row in rows] == [f"{hit['file']}:{hit['line']}" for hit in ranked_hits]
    assert rows[0][1] == "def parse(text):"


def test_enter_selects_the_match_after_an_emoji(editor):
    window = editor({"emoji.txt": "first\n😀😀 é needle here\n", "prefix.txt": "nee\n"})
    window.open_search()
    # Without a pause: Enter must wait for the results of the whole query.
    window.type("needle\n")
    window.expect_focused_tab("emoji.txt")
    expect(window.cursor).to_contain_text("(6 selected)")
    window.type("pin")
    window.press("Control+s")
    window.expect_saved("emoji.txt", "first\n😀😀 é pin here\n")


def test_every_row_marks_its_matches(editor):
    window = editor({"marks.txt": "open the file_12, then file_3\n"})
    window.search("file_1")
    expect(window.rows.locator(".highlight")).to_have_text(["file_1"])
    assert window.read_hits() == [("marks.txt:1", "open the file_12, then file_3")]
    for query, expected_text in [
        (r"re:file_\d+", "open the «file_12», then «file_3»"),
        ("then open", "«open» the file_12, «then» file_3"),
        ("open path:marks", "«open» the file_12, then file_3"),
    ]:
        window.search(query)
        assert window.read_hits() == [("marks.txt:1", expected_text)]
        expect(window.rows.locator(".highlight")).to_have_count(0)


def test_resume_and_open_to_the_side(editor):
    window = editor({"left.txt": "needle\n", "right.txt": "needle\n", "notes.txt": "mine\n"})
    window.open_file("notes.txt")
    window.search("needle")
    second_location = window.read_locations()[1]
    second_file = second_location.split(":")[0]
    window.press("ArrowDown")
    expect(window.active_tab).to_have_text(second_file)
    window.close_box()
    window.run_command("Code Search: Resume Last Search")
    expect(window.input).to_have_value("needle")
    expect(window.focused_row).to_contain_text(second_location)
    window.press("Control+Enter")
    expect(window.page.locator(".editor-group-container")).to_have_count(2)
    expect(window.tabs).to_have_text(["notes.txt", second_file])


def test_history(editor):
    window = editor({"history.txt": "older newer\n"})
    for query in ("older", "newer"):
        window.search(query)
        window.close_box()
    window.open_search()
    expect(window.focused_row).to_contain_text("newer")
    window.type("draft")
    for key, expected_query in [("Up", "newer"), ("Up", "older"), ("Down", "newer"), ("Down", "draft")]:
        window.press(f"Alt+Arrow{key}")
        expect(window.input).to_have_value(expected_query)
        expect(window.title).to_contain_text(f": {expected_query}")
    window.close_box()
    window.open_search()
    window.box.get_by_text("older", exact=True).click()
    expect(window.title).to_have_text("1 result: older")


def test_help_rows_insert_their_syntax(editor):
    window = editor({"help.txt": "needle\n"})
    window.open_search()
    window.box.get_by_text("lang:python").click()
    expect(window.input).to_have_value("lang:")
    window.type("c")
    expect(window.input).to_have_value("lang:c")
    window.press("Control+a")
    window.press("Delete")
    expect(window.box).to_contain_text("lang:python")
    # The last row, reached by wrapping around.
    window.press("ArrowUp")
    for syntax in ("ref:open_file", "in:code", "has:import", "changed:yes", "open:yes"):
        expect(window.box).to_contain_text(syntax)
    window.press("Enter")
    expect(window.input).to_have_value("open:yes ")


def test_selection_word_and_directory_initialize_the_search(editor):
    line = 'echo $(pwd) "x\\" OR path:y \\'
    window = editor({"run.sh": f"{line}\nechoes\n", "sub/other.sh": "echo\n"})
    window.open_file("run.sh")
    window.press("Shift+End")
    expect(window.cursor).to_contain_text(f"({len(line)} selected)")
    window.open_search()
    expect(window.title).to_contain_text("1 result: ")
    assert window.read_hits() == [("run.sh:1", f"«{line}»")]
    window.close_box()

    window.press("Control+Home")
    expect(window.cursor).to_have_text("Ln 1, Col 1")
    window.run_command("Code Search: Search Word Under Cursor")
    expect(window.title).to_have_text("2 results: echo")
    window.close_box()

    window.search_in_directory("sub")
    window.search("echo")
    expect(window.title).to_have_text("1 result in sub: echo")
    assert window.read_locations() == ["sub/other.sh:1"]


def test_multi_line_selection_is_the_query(editor):
    snippet = 'if (a[0]) {\n  say("\\n");\n}'
    files = {
        "source.txt": f"{snippet}\n",
        "copy_crlf.txt": f"top\n{snippet}\n".replace("\n", "\r\n"),
        "first_line.txt": "if (a[0]) {\n}\n",
    }
    window = editor(files)
    window.open_file("source.txt")
    window.press("Control+a")
    expect(window.cursor).to_contain_text("selected")
    window.open_search()
    expect(window.title).to_contain_text("2 results: re:")
    assert window.read_hits() == [("source.txt:1", "«if (a[0]) {⏎…»"), ("copy_crlf.txt:2", "«if (a[0]) {⏎…»")]
    window.box.get_by_text("copy_crlf.txt").click()
    window.expect_focused_tab("copy_crlf.txt")
    expect(window.cursor).to_have_text(f"Ln 4, Col 2 ({len(snippet) + 2} selected)")


def test_notes_are_shown(editor):
    window = editor({"noted.txt": "needle_1\n"})
    window.search(r"needle_\d")
    expect(window.prompt).to_contain_text("re:")
    window.show_all_results("needle path:nowhere")
    expect(window.summary).to_contain_text("No results: needle path:nowhere — ")


def test_toggles(editor):
    files = {"words.txt": "Word\nword\nwords\nw.rd\n", "hidden.txt": "w.rd\n", ".gitignore": "hidden.txt\n"}
    window = editor(files)
    window.search("Word")
    expect(window.title).to_have_text("3 results: Word")
    window.search("word")
    expect(window.title).to_have_text("3 results: word")
    window.press("Alt+c")
    expect(window.title).to_have_text("2 results: word")
    window.box.get_by_label("Match Whole Word").click()
    expect(window.title).to_have_text("1 result: word")
    window.close_box()
    window.search("w.rd")
    assert window.read_locations() == ["words.txt:4"]
    expect(window.box.get_by_label("Match Case")).to_be_checked()
    window.press("Alt+r")
    expect(window.title).to_have_text("2 results: w.rd")
    window.press("Alt+i")
    expect(window.title).to_have_text("3 results: w.rd")
    for key in "cwri":
        window.press(f"Alt+{key}")
    expect(window.box.get_by_role("checkbox", checked=True)).to_have_count(0)
    expect(window.title).to_have_text("1 result: w.rd")


def test_incomplete_results_are_reported(editor):
    window = editor({"many.txt": "needle(\n" * 30, "big.txt": "needle\n" * 2000})
    # One byte over the default `maxFileSize`.
    os.truncate(window.workspace / "big.txt", 128 * 2**20 + 1)
    window.search("needle")
    expect(window.title).to_have_text("Best 20 results: needle")
    expect(window.prompt).to_have_text("More lines match. Alt+Enter shows all results. 1 file skipped.")
    window.search("re:needle(")
    expect(window.prompt).to_contain_text("Searched as plain text")
    window.close_box()
    window.run_command("Code Search: Show Skipped Files")
    expect(window.focused_row).to_contain_text("big.txt")
