"""Queries that have one right answer, derived from Universal Ctags and from a project's file list."""

import random
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from benchmarks.packages import install_conda_package
from benchmarks.peers import ripgrep
from benchmarks.peers.ctags import Definition
from benchmarks.processes import time_command

_TYPE_KINDS = {"class", "struct", "interface", "enum", "trait", "implementation"}
_FUNCTION_KINDS = {"function", "func", "method", "singletonMethod"}
# Ctags calls Python's methods members, and the fields of other languages too.
_PYTHON_METHOD_KIND = "member"


@dataclass(frozen=True)
class Query:
    text: str
    file: str
    line: int | None = None
    """None accepts any line of `file`."""


def list_definitions(root: Path, language: str) -> list[Definition]:
    """Every tag of `language`. `kind` is `function` or `type` for those that are no locals or values."""
    program = install_conda_package("universal-ctags") / "ctags"
    options = [f"--languages={language}", "--excmd=number", "--fields=KsZ", "--extras=-p", "--sort=no"]
    _, output = time_command([program, "--quiet", "--options=NONE", *options, "-R", "-f", "-"], root)
    searched_files = set(ripgrep.list_files(root))
    function_kinds = _FUNCTION_KINDS | ({_PYTHON_METHOD_KIND} if language == "Python" else set())
    definitions = []
    local_scopes: set[tuple[str, str]] = set()
    for row in output.decode(errors="replace").splitlines():
        name, file, address, kind, *fields = row.split("\t")
        scope = re.sub(r"::|\\\\", ".", "".join(fields).removeprefix("scope:").partition(":")[2])
        if kind == "implementation" or file not in searched_files:
            continue
        is_local = (file, scope) in local_scopes
        if is_local or kind in function_kinds:
            local_scopes.add((file, f"{scope}.{name}".lstrip(".")))
        category = "function" if kind in function_kinds else "type" if kind in _TYPE_KINDS else "value"
        line = int(address.rstrip(';"'))
        if is_local or (language == "TypeScript" and _is_overloaded(root / file, line, name)):
            category = "value"
        definitions.append(Definition(name, file, line, category, scope))
    return definitions


def build_identifier_queries(definitions: list[Definition]) -> list[Query]:
    """`tcp_send_ack`."""
    return _build_unique_queries(definitions, lambda each: each.name, lambda each: each.name)


def build_spaced_queries(definitions: list[Definition]) -> list[Query]:
    """`tcp send ack`."""

    def format_query(definition: Definition) -> str | None:
        words = _split_words(definition.name)
        return " ".join(words) if 2 <= len(words) <= 5 else None

    return _build_unique_queries(definitions, lambda each: "".join(_split_words(each.name)), format_query)


def build_qualified_queries(definitions: list[Definition], separator: str) -> list[Query]:
    """`Pool.close` for a member, and `json.loads` for a top-level name of a file or package."""

    def format_query(definition: Definition) -> str:
        path = PurePosixPath(definition.file)
        module = path.parent.name if path.stem in ("__init__", "mod", "lib", "index") else path.stem
        return f"{definition.scope.rpartition('.')[2] or module}{separator}{definition.name}"

    queries = _build_unique_queries(definitions, format_query, format_query)
    return [query for query in queries if re.fullmatch(r"\w+(?:\.|::)\w+[?!]?", query.text)]


def build_abbreviation_queries(definitions: list[Definition], rng: random.Random) -> list[Query]:
    """`gubi` or `get_use_by_id`, where no other name has that abbreviation."""
    queries = []
    for length, separator in ((1, ""), (3, "_")):

        def abbreviate_name(definition: Definition, length: int = length, separator: str = separator) -> str:
            return separator.join(word[:length] for word in _split_words(definition.name))

        def format_query(definition: Definition) -> str | None:
            return abbreviate_name(definition) if len(_split_words(definition.name)) >= 3 else None

        queries.append(_build_unique_queries(definitions, abbreviate_name, format_query))
    count = min(map(len, queries))
    return [query for group in queries for query in rng.sample(group, count)]


def build_file_name_queries(files: list[str]) -> list[Query]:
    """`walk.rs`, for each name with an extension that only one file has."""
    names = [PurePosixPath(file).name for file in files]
    counts = Counter(name.lower() for name in names)
    return [
        Query(name, file)
        for name, file in zip(names, files, strict=True)
        if counts[name.lower()] == 1 and PurePosixPath(name).suffix and " " not in name
    ]


def build_fuzzy_file_queries(files: list[str], rng: random.Random) -> list[Query]:
    """For each file, one of the ways to type it in a file picker, if that is unique to the file."""
    paths = [PurePosixPath(file.lower()) for file in files]
    styles: list[Callable[[PurePosixPath], str]] = [
        lambda path: path.name,
        lambda path: path.stem,
        lambda path: f"{path.parent.name} {path.stem}",
        lambda path: f"{path.parent.name}/{path.name}",
        lambda path: " ".join(_split_words(path.name)),
        lambda path: "".join(_split_words(path.parent.name + "/" + path.stem)),
        lambda path: "".join(word[:4] for word in _split_words(path.stem)) + path.suffix,
    ]
    texts = [[style(path) for path in paths] for style in styles]
    counts = [Counter(group) for group in texts]
    queries = []
    for index, file in enumerate(files):
        style = rng.randrange(len(styles))
        if counts[style][text := texts[style][index]] == 1 and text.strip():
            queries.append(Query(text, file))
    return queries


def _is_overloaded(path: Path, line: int, name: str) -> bool:
    """Ctags tags only the first signature of an overloaded TypeScript function, which has no unique line."""
    lines = path.read_text(errors="replace").split("\n")
    head = re.escape(lines[line - 1].partition(name)[0] + name)
    return sum(map(bool, map(re.compile(rf"{head}[(<]").match, lines))) > 1


def _build_unique_queries(
    definitions: list[Definition],
    get_key: Callable[[Definition], str],
    format_query: Callable[[Definition], str | None],
) -> list[Query]:
    """A query for each function and type that shares its key, ignoring case, with no other tag."""
    keys = [get_key(definition).lower() for definition in definitions]
    counts = Counter(keys)
    return [
        Query(text, definition.file, definition.line)
        for definition, key in zip(definitions, keys, strict=True)
        if counts[key] == 1 and definition.kind != "value" and (text := format_query(definition))
    ]


def _split_words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+[0-9]*(?![a-z])|[A-Z]?[a-z][a-z0-9]*|[0-9]+", name)]
