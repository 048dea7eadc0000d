"""Symbols, with Universal Ctags as the oracle, on the kernel, Go and Python's standard library."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import corpora, index_directory
from benchmarks.context import BenchmarkContext
from benchmarks.lsp_client import LspClient, start_idle_server
from benchmarks.metrics import BASELINE, NO_REGRESSION, Metric, Sample, Target, summarize_latency
from benchmarks.peers import baseline, ctags, ripgrep
from benchmarks.peers.ctags import Definition
from benchmarks.processes import get_elapsed_ms, sample_memory, wait_until
from benchmarks.searches import make_query_search

DEFINITION_COUNT = 300
TOP_ROW_COUNT = 5


class _Build(NamedTuple):
    first_symbol_ms: float
    all_symbols_ms: float
    peak_memory_mb: float


def prepare(context: BenchmarkContext) -> None:
    ctags.find_executable()
    corpora.prepare_go()
    corpora.prepare_python()
    baseline.prepare_index(context.kernel)


def run_suite(context: BenchmarkContext) -> Iterator[Metric]:
    root = context.kernel
    ctags_ms, definitions = _sample_definitions(context, root, ".c", ".h")
    yield from _measure_builds(root, definitions, ctags_ms)
    with start_idle_server(root) as server, baseline.start_server(root) as peer:
        exact_queries = [(definition.name, definition) for definition in definitions]
        abbreviations = [
            (text, each) for each in definitions if (text := _abbreviate_name(context, each.name))
        ]
        for kind, queries in {"exact names": exact_queries, "abbreviated": abbreviations}.items():
            samples = [
                _look_up_symbol(server, query, expected) | {BASELINE: peer.search_symbols(query).elapsed_ms}
                for query, expected in queries
            ]
            name = f"`workspace/symbol`, {kind}"
            yield summarize_latency(name, "p50", samples, BASELINE, NO_REGRESSION)
            yield summarize_latency(name, "p95", samples, target=Target("at most", 30))
        yield _summarize_accuracy("Kernel: definition in the top 5 for its abbreviation", samples)
        yield from _measure_accuracy("Kernel", server, definitions)

    for language, tree, suffix in [
        ("Go", corpora.prepare_go(), ".go"),
        ("Python", corpora.prepare_python(), ".py"),
    ]:
        _, definitions = _sample_definitions(context, tree, suffix)
        # A stored table may have been built with older tree-sitter queries.
        index_directory.remove_index(tree)
        with start_idle_server(tree) as server:
            yield from _measure_accuracy(language, server, definitions)


def _sample_definitions(
    context: BenchmarkContext, root: Path, *suffixes: str
) -> tuple[float, list[Definition]]:
    elapsed_ms, definitions = ctags.list_unique_definitions(root, suffixes)
    return elapsed_ms, context.rng.sample(definitions, context.scale_count(DEFINITION_COUNT))


def _measure_builds(root: Path, definitions: list[Definition], ctags_ms: float) -> Iterator[Metric]:
    memory_name, memory_target = "Peak memory while building index and symbols", Target("at most", 600)
    build = _build_index(root, definitions, {"PYTHON_CPU_COUNT": "4"})
    yield Metric(f"{memory_name}, four workers", build.peak_memory_mb, "MB", memory_target)

    build = _build_index(root, definitions, {})
    yield Metric(f"{memory_name}, a worker for each core", build.peak_memory_mb, "MB", memory_target)
    name = "Server start to a correct symbol, with no index yet"
    yield Metric(name, build.first_symbol_ms, "ms", Target("at most", 3000))
    name = "Server start to the whole symbol table"
    yield Metric(name, build.all_symbols_ms, "ms", Target("within", 2), "Ctags", ctags_ms)
    size_mb = index_directory.get_size_mb(root)
    name = f"Database with symbols ({size_mb:,.0f} MB), of the text"
    yield Metric(name, 100 * size_mb / ripgrep.get_text_size_mb(root), "%", Target("at most", 25))


def _build_index(root: Path, definitions: list[Definition], environment: dict[str, str]) -> _Build:
    index_directory.remove_index(root)
    # Polling for a single name would never end if it is among the few that we miss.
    remaining_definitions = itertools.cycle(definitions)
    with LspClient(root, environment=environment) as server, sample_memory(server.pid, 0.2) as memory_samples:

        def is_next_lookup_correct() -> bool:
            definition = next(remaining_definitions)
            return _look_up_symbol(server, definition.name, definition)["is_correct"]

        wait_until(is_next_lookup_correct, "a correct symbol", interval_seconds=0.05, timeout_seconds=300)
        first_symbol_ms = get_elapsed_ms(server.started)
        server.wait_for_text_index()
        all_symbols_ms = server.wait_for_symbols()
        server.wait_for_merge()
    return _Build(first_symbol_ms, all_symbols_ms, max(memory_samples))


def _measure_accuracy(corpus_name: str, server: LspClient, definitions: list[Definition]) -> Iterator[Metric]:
    samples = [_look_up_symbol(server, definition.name, definition) for definition in definitions]
    name = f"{corpus_name}: definition in the top 5 for its name"
    yield _summarize_accuracy(name, samples, Target("at least", 97))
    samples = []
    for definition in definitions:
        page = server.search_first_page(make_query_search(definition.name))
        is_correct = page.hits[:1] == [(definition.file, definition.line)]
        samples.append(_make_sample(definition.name, definition, page.elapsed_ms, is_correct))
    name = f"{corpus_name}: definition is the first hit of a `query`"
    yield _summarize_accuracy(name, samples, Target("at least", 90))


def _look_up_symbol(server: LspClient, query: str, expected: Definition) -> Sample:
    response = server.search_symbols(query)
    locations = [symbol["location"] for symbol in (response.result or [])[:TOP_ROW_COUNT]]
    positions = [(location["uri"], location["range"]["start"]["line"] + 1) for location in locations]
    is_correct = ((server.root / expected.file).as_uri(), expected.line) in positions
    return _make_sample(query, expected, response.elapsed_ms, is_correct)


def _make_sample(query: str, expected: Definition, elapsed_ms: float, is_correct: bool) -> Sample:
    location = f"{expected.file}:{expected.line}"
    return {"query": query, "ours": elapsed_ms, "is_correct": is_correct, "definition": location}


def _summarize_accuracy(name: str, samples: list[Sample], target: Target | None = None) -> Metric:
    percentage = 100 * sum(sample["is_correct"] for sample in samples) / len(samples)
    return Metric(name, percentage, "%", target, samples=samples)


def _abbreviate_name(context: BenchmarkContext, name: str) -> str | None:
    """Shorten `alloc_chrdev_region` to `acr` or `all_chr_reg`. Return None for fewer than three words."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z][a-z0-9]*", name)
    if len(words) < 3:
        return None
    initials, prefixes = "".join(word[0] for word in words), "_".join(word[:3] for word in words)
    return context.rng.choice([initials, prefixes]).lower()
