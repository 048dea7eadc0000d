"""Makes the directories that tests search."""

import subprocess


def write_files(root, files):
    """Text is written as UTF-8, with its line ends as they are."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def create_hook_environment(root, source):
    """An environment in which every Python process first runs `source`."""
    write_files(root.parent, {"hooks/sitecustomize.py": source})
    return {"PYTHONPATH": str(root.parent / "hooks")}


def run_git(directory, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.run(
        ["git", *identity, *arguments], cwd=directory, check=True, capture_output=True
    ).stdout


def write_large_tree(root, files=400):
    """Enough to be built and searched by workers. Each file holds `needle_N` once, on line 1."""
    filler = "".join(f"static int filler_{line} = {line * 7919};\n" for line in range(1500))
    return write_files(
        root, {f"d{number % 7}/f{number}.txt": f"needle_{number}\n{filler}" for number in range(files)}
    )
