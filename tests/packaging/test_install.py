"""The package as users install it. These tests download its dependencies, so `make test` leaves them out."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.trees import write_files

CHECKOUT = Path(__file__).parents[2]

pytestmark = pytest.mark.timeout(900)


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.mark.parametrize("source", ["wheel", "git URL"])
def test_an_installed_copy_works(tmp_path, source):
    requirement = f"git+{CHECKOUT.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", CHECKOUT, cwd=tmp_path)
        (requirement,) = (tmp_path / "dist").glob("*.whl")
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    run(tmp_path / "env/bin/pip", "install", "--quiet", requirement, cwd=tmp_path)
    program = tmp_path / "env/bin/codesearch"
    root = write_files(tmp_path / "project", {"a.go": "package a\n\nfunc ReadConfig() {}\n"})
    assert run(program, "search", "readconfig", cwd=root) == "a.go:3: func ReadConfig() {}\n"
    assert run(program, "symbols", "rc", cwd=root) == "a.go:3: function ReadConfig\n"
    without_the_extra = subprocess.run([program, "mcp"], cwd=root, capture_output=True, text=True)
    assert (without_the_extra.returncode, "extra `mcp`" in without_the_extra.stderr) == (2, True)


@pytest.mark.parametrize(
    "platform",
    ["x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"],
)
def test_every_dependency_has_a_wheel(platform, monkeypatch):
    # The oldest macOS that the README names.
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "15.0")
    options = [
        "--python-platform",
        platform,
        "--python-version",
        "3.15",
        "--only-binary",
        ":all:",
        "--extra",
        "mcp",
    ]
    assert "hyperscan==" in run("uv", "pip", "compile", "--quiet", *options, "pyproject.toml", cwd=CHECKOUT)
