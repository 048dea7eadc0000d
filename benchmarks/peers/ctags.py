"""Universal Ctags: the oracle for where names are defined, and the peer for building a symbol table."""

import itertools
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.packages import install_conda_package
from benchmarks.peers import ripgrep
from benchmarks.processes import time_command

# Ctags skips the languages that we do not parse, such as Kconfig and device trees.
_LANGUAGES = "C,C++,C#,Go,Java,JavaScript,Kotlin,Lua,Markdown,PHP,Python,Ruby,Rust,Sh,TypeScript"

_C_KINDS = {"function", "struct", "union", "enum", "typedef"}
# Ctags' names for functions, methods and types, by file suffix.
_KINDS = {
    ".c": _C_KINDS,
    ".h": _C_KINDS,
    ".go": {"func", "struct", "interface", "type", "talias"},
    ".py": {"function", "member", "class"},
}


@dataclass(frozen=True)
class Definition:
    name: str
    file: str
    line: int
    kind: str
    scope: str
    """The dotted name of the enclosing scope."""


def find_executable() -> Path:
    return install_conda_package("universal-ctags") / "ctags"


def list_unique_definitions(root: Path, suffixes: tuple[str, ...]) -> tuple[float, list[Definition]]:
    """Run Ctags. Return its milliseconds, and the functions, methods and types whose name is unique."""
    with tempfile.TemporaryDirectory() as directory:
        listing, tags = Path(directory, "files"), Path(directory, "tags")
        listing.write_text("\n".join(ripgrep.list_files(root)))
        options = [f"--languages={_LANGUAGES}", "--excmd=number", "--fields=Ks", "--extras=-p"]
        elapsed_ms, _ = time_command(
            [find_executable(), "--quiet", "--options=NONE", *options, "-L", listing, "-f", tags], root
        )
        return elapsed_ms, _parse_unique_definitions(tags, suffixes)


def _parse_unique_definitions(tags: Path, suffixes: tuple[str, ...]) -> list[Definition]:
    unique = []
    python_functions = set()
    with tags.open(errors="replace", newline="\n") as lines:
        # The file is sorted by name.
        for _, group in itertools.groupby(lines, key=lambda line: line.partition("\t")[0]):
            same_name_lines = list(group)
            for definition in _parse_definitions(same_name_lines, suffixes):
                if definition.file.endswith(".py") and definition.kind != "class":
                    python_functions.add(
                        (definition.file, f"{definition.scope}.{definition.name}".lstrip("."))
                    )
                if len(same_name_lines) == 1:
                    unique.append(definition)
    # What a function defines is local, and no workspace symbol.
    return [
        definition for definition in unique if python_functions.isdisjoint(_iter_enclosing_scopes(definition))
    ]


def _parse_definitions(lines: list[str], suffixes: tuple[str, ...]) -> Iterator[Definition]:
    for line in lines:
        name, file, address, kind, *scope = line.rstrip("\n").split("\t")
        # Ctags generates names for anonymous types.
        if file.endswith(suffixes) and kind in _KINDS[file[file.rindex(".") :]] and "__anon" not in name:
            yield Definition(name, file, int(address.rstrip(';"')), kind, "".join(scope).partition(":")[2])


def _iter_enclosing_scopes(definition: Definition) -> Iterator[tuple[str, str]]:
    for scope in itertools.accumulate(definition.scope.split("."), lambda outer, inner: f"{outer}.{inner}"):
        yield definition.file, scope
