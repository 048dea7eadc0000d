"""Milliseconds from a keystroke in VS Code's search box to the rendered list.

    make vsix chromium .tools/code-server/bin
    .venv/bin/python -m benchmarks.keystroke_vscode ROOT WORD...

The editor is code-server in headless Chromium, so times include a loopback socket and software rendering.
"""

import argparse
import contextlib
import statistics
import tempfile
from pathlib import Path

from tests.editors.vscode.host import CodeServer, install_extension, launch_chromium
from tests.editors.vscode.window import Window

INDEXING_TIMEOUT_S = 3600

# The title includes the query and is updated together with the rows. The timer starts at the key event
# and stops in the first task after the frame that contains that title.
START_TIMER_SCRIPT = """query => {
    const title = document.querySelector(".quick-input-title");
    let keyTime;
    addEventListener("keydown", event => { keyTime = event.timeStamp; }, {capture: true, once: true});
    window.keystrokeMs = new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error(`no response to ${query}`)), 60_000);
        const observer = new MutationObserver(() => {
            if (!title.textContent.endsWith(`: ${query}`)) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - keyTime)));
        });
        observer.observe(title, {childList: true, characterData: true, subtree: true});
    });
}"""


def measure_keystrokes(root: Path, words: list[str]) -> list[float]:
    """Types each word, of ASCII and at most 40 characters, once the index is ready. Returns ms per key."""
    with tempfile.TemporaryDirectory() as directory, launch_chromium() as browser:
        home = Path(directory)
        with contextlib.closing(CodeServer(home, install_extension(home))) as host:
            window = Window(browser, host, root.resolve())
            window.wait_until_ready(INDEXING_TIMEOUT_S)
            return [time for word in words for time in _measure_word(window, word)]


def _measure_word(window: Window, word: str) -> list[float]:
    window.open_search()
    times = []
    for length, key in enumerate(word, start=1):
        window.page.evaluate(START_TIMER_SCRIPT, word[:length])
        window.type(key)
        times.append(window.page.evaluate("window.keystrokeMs"))
    window.close_box()
    return times


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time keystrokes in VS Code's search box.")
    parser.add_argument("root", type=Path)
    parser.add_argument("words", nargs="+")
    arguments = parser.parse_args()
    times = measure_keystrokes(arguments.root, arguments.words)
    p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(f"{len(times)} keystrokes: median {statistics.median(times):.0f} ms, p95 {p95:.0f} ms")
