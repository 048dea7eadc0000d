"""Finds the external programs that we run."""

import os
import shutil


def find_program(name: str) -> str | None:
    """An installed program, never one from the current directory, which may be an untrusted repository."""
    name += ".exe" if os.name == "nt" else ""
    candidates = (
        os.path.join(directory, name) for directory in os.get_exec_path() if os.path.isabs(directory)
    )
    return next(filter(None, map(shutil.which, candidates)), None)
