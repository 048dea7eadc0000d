"""An editor window, operated with the keyboard and read from the DOM."""

import re
from urllib.parse import urlencode

from playwright.sync_api import expect

from .host import STARTUP_TIMEOUT_S, TIMEOUT_S, wait_until

expect.set_options(timeout=TIMEOUT_S * 1000)

# Lists recycle their elements, so the DOM order is not the display order.
_READ_ROWS_SCRIPT = """(rows, selectors) => rows
    .sort((a, b) => a.dataset.index - b.dataset.index)
    .map(row => selectors.map(selector => row.querySelector(selector)?.textContent ?? ""))"""


class Window:
    def __init__(self, browser, host, workspace):
        self.host = host
        self.workspace = workspace
        self.page = page = browser.new_page(viewport={"width": 1280, "height": 760})
        page.set_default_timeout(TIMEOUT_S * 1000)
        self.type = page.keyboard.type
        self.box = page.locator(".quick-input-widget")
        self.input = self.box.locator(".quick-input-box input")
        self.title = self.box.locator(".quick-input-title")
        self.prompt = self.box.locator(".quick-input-message")
        self.rows = self.box.locator(".monaco-list-row")
        self.focused_row = self.box.locator(".monaco-list-row.focused")
        self.tabs = page.locator(".tab .label-name")
        self.dirty_tabs = page.locator(".tab.dirty .label-name")
        self.active_tab = page.locator(".editor-group-container.active .tab.active .label-name")
        self.focused_editor = page.locator(".editor-group-container.active .monaco-editor.focused")
        self.text = page.locator(".editor-group-container.active .view-lines")
        self.cursor = page.locator('[id="status.editor.selection"]')
        self.status = page.locator('[id="codesearch-lsp.codesearch-lsp.status"]')
        self.status_bar = page.locator(".part.statusbar")
        self.notifications = page.locator(".notifications-toasts")
        self.panel = page.locator(".part.panel")
        self.side_bar = page.locator(".part.sidebar")
        self.summary = self.side_bar.locator(".tree-explorer-viewlet-tree-view .message")
        kind = "folder" if workspace.is_dir() else "workspace"
        page.goto(f"{host.wait_for_url()}/?{urlencode({kind: workspace})}", timeout=STARTUP_TIMEOUT_S * 1000)

    def press(self, key):
        # VS Code detects a lost focus in a timer, and until then keeps that widget's key bindings.
        # Browsers prioritize input over timers, so the key press waits for the timers that are due.
        self.page.evaluate("new Promise(resolve => setTimeout(resolve))")
        self.page.keyboard.press(key)

    def wait_for_activation(self):
        expect(self.status).to_be_visible(timeout=STARTUP_TIMEOUT_S * 1000)

    def wait_until_ready(self, timeout_s=STARTUP_TIMEOUT_S):
        expect(self.status.locator(".codicon-search-fuzzy")).to_be_visible(timeout=timeout_s * 1000)

    def reset(self):
        """Closes the search box, the results and every tab, discarding unsaved changes."""
        if self.box.is_visible():
            self.close_box()
        while tab_count := self.tabs.count():
            self.press("F7")
            expect(self.tabs).to_have_count(tab_count - 1)
        self.press("F6")
        # The last command opens the palette, which shows that the others have finished.
        expect(self.input).to_be_focused()
        self.close_box()

    def run_command(self, command):
        self.press("F1")
        self.choose_item(command)

    def choose_item(self, text):
        expect(self.input).to_be_focused()
        self.type(text)
        expect(self.focused_row.locator(".label-name").first).to_contain_text(text)
        self.press("Enter")

    def open_file(self, name):
        self.side_bar.get_by_text(name, exact=True).dblclick()
        self.expect_focused_tab(name)

    def expect_focused_tab(self, name):
        expect(self.box).to_be_hidden()
        expect(self.active_tab).to_have_text(name)
        expect(self.focused_editor).to_be_visible()

    def search_in_directory(self, name):
        self.side_bar.get_by_text(name, exact=True).click(button="right")
        self.page.get_by_role("menuitem", name="Code Search in Folder...").hover()
        self.press("Enter")
        self.wait_for_search_box()

    def expect_saved(self, name, text):
        path = self.workspace / name
        wait_until(lambda: path.read_bytes() == text.encode(), f"{name} to contain {text!r}")

    def open_search(self):
        self.press("Control+Alt+f")
        self.wait_for_search_box()

    def wait_for_search_box(self):
        expect(self.box.get_by_label("Match Case")).to_be_visible()
        expect(self.input).to_be_focused()

    def search(self, query):
        """Types `query`, in a new search box unless one is open, and waits for its results."""
        if not self.box.is_visible():
            self.open_search()
        self.press("Control+a")
        self.page.keyboard.insert_text(query)
        expect(self.title).to_have_text(re.compile(f"(result|suggestion)s?( in .*)?: {re.escape(query)}$"))

    def show_all_results(self, query):
        self.search(query)
        self.press("Alt+Enter")
        expect(self.box).to_be_hidden()

    def close_box(self):
        self.press("Escape")
        expect(self.box).to_be_hidden()

    def read_hits(self):
        """Returns the search box's visible rows as (description, text)."""
        selectors = [".label-description", ".quick-input-list-label-meta .label-name"]
        return [tuple(row) for row in self.rows.evaluate_all(_READ_ROWS_SCRIPT, selectors)]

    def read_locations(self):
        """Returns the `file:line` of each visible row."""
        return [description.split(" · ")[0] for description, _ in self.read_hits()]

    def expect_locations(self, query, expected_locations):
        """Repeats the search until it gives `expected_locations`, since settings apply asynchronously."""

        def has_expected_locations():
            self.search(query)
            locations = self.read_locations()
            self.close_box()
            return sorted(locations) == sorted(expected_locations)

        wait_until(has_expected_locations, f"{query} to match at {expected_locations}")

    def read_tree(self):
        """Returns the text of the side bar's visible rows."""
        rows = self.side_bar.locator(".customview-tree .monaco-list-row")
        selectors = [".label-name", ".label-description"]
        return [" ".join(row).strip() for row in rows.evaluate_all(_READ_ROWS_SCRIPT, selectors)]

    def expect_tree(self, expected_rows):
        wait_until(lambda: self.read_tree() == expected_rows, f"the side bar to show {expected_rows}")
