"""Interleaves the same searches between our server and its peers, so system noise affects all equally."""

from collections.abc import Callable
from pathlib import Path
from statistics import mean

from benchmarks import validation
from benchmarks.context import BenchmarkContext
from benchmarks.metrics import Metric, Sample, Target
from benchmarks.peers import ripgrep
from benchmarks.searches import Hit, Search, SearchFunction, SearchResult

# Validating a page costs a full ripgrep scan, about 100 times the page itself, so a sample is validated.
VALIDATED_PAGE_COUNT = 6


def compare_all_hits(
    context: BenchmarkContext,
    root: Path,
    searches: list[Search],
    ours: SearchFunction,
    *,
    ripgrep_count: int | None = None,
    **peers: SearchFunction,
) -> list[Sample]:
    """Time `ours` and `peers` on each search, and ripgrep on the first `ripgrep_count` (default: all).

    Our hits must equal those of ripgrep. It runs after the others, since its scan evicts the CPU caches.
    """
    samples, our_hits = [], []
    for search in searches:
        results = _run_in_random_order(context, search, {"ours": ours, **peers})
        sample = _make_sample(search, results)
        sample["overlap"] = {
            name: _compute_overlap(results["ours"].hits, results[name].hits) for name in peers
        }
        samples.append(sample)
        our_hits.append(results["ours"].hits)
    for search, sample, hits in zip(searches[:ripgrep_count], samples, our_hits, strict=False):
        expected = ripgrep.search_all_hits(root, search)
        validation.check_same_hits(context, search, hits, expected.hits)
        sample["ripgrep"], sample["hits"]["ripgrep"] = expected.elapsed_ms, len(expected.hits)
    return samples


def compare_first_pages(
    context: BenchmarkContext,
    root: Path,
    searches: list[Search],
    ours: SearchFunction,
    check: Callable[[BenchmarkContext, Path, Search, list[Hit]], None] = validation.check_first_page,
    **peers: SearchFunction,
) -> list[Sample]:
    """Time `ours` and `peers` on each search. `check` runs afterwards, so it does not affect the timings."""
    rounds = [(search, _run_in_random_order(context, search, {"ours": ours, **peers})) for search in searches]
    for search, results in rounds:
        has_hits = any(result.hits for result in results.values())
        context.check(results["ours"].hits or not has_hits, f"{search.params}: only the peer found hits")
    for search, results in context.rng.sample(rounds, min(VALIDATED_PAGE_COUNT, len(rounds))):
        check(context, root, search, results["ours"].hits)
    return [_make_sample(search, results) for search, results in rounds]


def summarize_overlap(context: BenchmarkContext, name: str, samples: list[Sample]) -> list[Metric]:
    """Report how far each peer's hits equal ours. Below 90%, it did a different job and the run fails."""
    metrics = []
    for peer in samples[0]["overlap"]:
        percentage = 100 * mean(sample["overlap"][peer] for sample in samples)
        metric = Metric(f"{name}: hits in common with {peer}", percentage, "%", Target("at least", 90))
        context.check(metric.is_target_met, f"{metric.name}: only {percentage:.0f}%")
        metrics.append(metric)
    return metrics


def _run_in_random_order(
    context: BenchmarkContext, search: Search, functions: dict[str, SearchFunction]
) -> dict[str, SearchResult]:
    # Each search changes the CPU caches for the next, so no tool may always follow the same one.
    return {name: functions[name](search) for name in context.rng.sample(list(functions), len(functions))}


def _compute_overlap(left: list[Hit], right: list[Hit]) -> float:
    """Return the Jaccard index of two lists of hits."""
    union = {*left, *right}
    return len(set(left).intersection(right)) / len(union) if union else 1


def _make_sample(search: Search, results: dict[str, SearchResult]) -> Sample:
    times = {name: result.elapsed_ms for name, result in results.items()}
    hits = {name: len(result.hits) for name, result in results.items()}
    return {"query": search.text, **times, "hits": hits}
