"""How often the search box puts the right answer first. Nothing is timed, so the machine may be busy."""

import shutil
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks import corpora, relevance_queries
from benchmarks.context import BenchmarkContext
from benchmarks.lsp_client import LspClient, ensure_index
from benchmarks.metrics import Metric, Sample, Target
from benchmarks.packages import get_cached_directory, install_npm_packages, unpack_debian_package
from benchmarks.peers import ripgrep
from benchmarks.relevance_queries import Query

QUERY_COUNT = 100


@dataclass(frozen=True)
class Project:
    language: str
    """As Ctags names it."""
    prepare: Callable[[], Path]
    is_held_out: bool
    """The ranking was not tuned on it."""
    separator: str = "."


@dataclass(frozen=True)
class Measure:
    name: str
    row_count: int
    target: Target | None = None


IDENTIFIERS = Measure("Identifiers, first row", 1, Target("at least", 90))
SPACED_WORDS = Measure("Spaced words, first row", 1, Target("at least", 95))
QUALIFIED_NAMES = Measure("Qualified names, first row", 1, Target("at least", 95))
FILE_NAMES = Measure("File names, first row", 1, Target("at least", 95))
ABBREVIATIONS = Measure("Abbreviations, first five rows", 5, Target("at least", 85))


def _prepare_rust() -> Path:
    def copy(directory: Path) -> None:
        (library,) = unpack_debian_package("rust-src").glob("usr/src/rustc-*/library")
        for crate in ("alloc", "core", "proc_macro", "std", "test"):
            shutil.copytree(library / crate, directory / crate, symlinks=True)

    return get_cached_directory("rust", copy)


def _prepare_java() -> Path:
    def extract(directory: Path) -> None:
        sources = unpack_debian_package("openjdk-17-source") / "usr/lib/jvm/openjdk-17/lib/src.zip"
        with zipfile.ZipFile(sources) as archive:
            prefixes = ("java.base/java/", "java.net.http/")
            archive.extractall(directory, [name for name in archive.namelist() if name.startswith(prefixes)])

    return get_cached_directory("java", extract)


def _prepare_ruby() -> Path:
    def copy(directory: Path) -> None:
        for gem in ("actionpack", "actionview", "activerecord", "activesupport"):
            (source,) = unpack_debian_package(f"ruby-{gem}").glob(f"usr/share/**/gems/{gem}-*")
            shutil.copytree(source, directory / gem, symlinks=True)

    return get_cached_directory("ruby", copy)


def _prepare_typescript() -> Path:
    def copy(directory: Path) -> None:
        modules = install_npm_packages(
            "typescript-corpus", "@apollo/server@4.11.3", "mobx@6.13.5", "rxjs@7.8.1"
        )
        for package in ("@apollo/server", "mobx", "rxjs"):
            shutil.copytree(modules / package / "src", directory / Path(package).name)

    return get_cached_directory("typescript", copy)


PROJECTS = [
    Project("Python", corpora.prepare_python, is_held_out=False),
    Project("Go", corpora.prepare_go, is_held_out=False),
    Project("Rust", _prepare_rust, is_held_out=False, separator="::"),
    Project("Java", _prepare_java, is_held_out=True),
    Project("Ruby", _prepare_ruby, is_held_out=True),
    Project("TypeScript", _prepare_typescript, is_held_out=True),
]


def prepare(context: BenchmarkContext) -> None:
    for project in _select_projects(context):
        ensure_index(project.prepare())


def run_suite(context: BenchmarkContext) -> Iterator[Metric]:
    samples: dict[tuple[bool, Measure], list[Sample]] = {}
    for project in _select_projects(context):
        root = project.prepare()
        with LspClient(root) as server:
            server.wait_for_text_index()
            server.wait_for_symbols()
            for measure, queries in sample_queries(context, project, root).items():
                samples.setdefault((project.is_held_out, measure), []).extend(
                    run_query(server, query, measure.row_count) | {"project": project.language}
                    for query in queries
                )
    for (is_held_out, measure), group in samples.items():
        languages = ", ".join(dict.fromkeys(sample["project"] for sample in group))
        name = f"{measure.name}: {languages}" + " (held out)" * is_held_out
        yield summarize_accuracy(name, group, measure.target)


def sample_queries(context: BenchmarkContext, project: Project, root: Path) -> dict[Measure, list[Query]]:
    definitions = relevance_queries.list_definitions(root, project.language)
    queries = {
        IDENTIFIERS: relevance_queries.build_identifier_queries(definitions),
        SPACED_WORDS: relevance_queries.build_spaced_queries(definitions),
        QUALIFIED_NAMES: relevance_queries.build_qualified_queries(definitions, project.separator),
        FILE_NAMES: relevance_queries.build_file_name_queries(ripgrep.list_files(root)),
        ABBREVIATIONS: relevance_queries.build_abbreviation_queries(definitions, context.rng),
    }
    count = context.scale_count(QUERY_COUNT)
    return {measure: context.rng.sample(group, min(count, len(group))) for measure, group in queries.items()}


def run_query(server: LspClient, query: Query, row_count: int) -> Sample:
    """Rows are the suggestions and then the hits, as the editors list them."""
    response = server.request("codesearch/search", {"query": query.text, "maxSuggestions": 5})
    rows = [*response.result.get("suggestions", ()), *response.result["hits"]][:row_count]
    return {
        "query": query.text,
        "ours": response.elapsed_ms,
        "is_correct": any(row["file"] == query.file and query.line in (None, row["line"]) for row in rows),
        "expected": f"{query.file}:{query.line or 1}",
        "actual": [f"{row['file']}:{row['line']}" for row in rows],
    }


def summarize_accuracy(name: str, samples: list[Sample], target: Target | None) -> Metric:
    percentage = 100 * sum(sample["is_correct"] for sample in samples) / len(samples)
    return Metric(name, percentage, "%", target, samples=samples)


def _select_projects(context: BenchmarkContext) -> list[Project]:
    return PROJECTS[-1:] if context.quick else PROJECTS
