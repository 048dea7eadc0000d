"""An independent plain scan to compare with. It shares no code with the server."""

import os
import re
import subprocess
import tempfile


def list_git_files(root):
    with tempfile.TemporaryDirectory() as repository:
        subprocess.run(["git", "init", "--quiet", "--bare", repository], check=True)
        command = [
            "git",
            "--git-dir",
            repository,
            "--work-tree",
            ".",
            "ls-files",
            "-zo",
            "--exclude-standard",
        ]
        output = subprocess.run(command, cwd=root, check=True, capture_output=True).stdout
    return sorted(
        path for path in os.fsdecode(output).split("\0") if path and not path.startswith(".janito/")
    )


def find_matching_lines(texts, pattern):
    """(path, line, the columns of its non-empty matches) for a dict of texts and a pattern from `re`."""
    found = []
    for path, text in sorted(texts.items()):
        lines = re.split(r"\r\n|\r|\n", text)
        for number, line in enumerate(lines if lines[-1] else lines[:-1], 1):
            if spans := [list(match.span()) for match in pattern.finditer(line)]:
                found.append((path, number, [span for span in spans if span[0] < span[1]]))
    return found
