"""Runs the benchmark: `python -m benchmarks [SUITE...]`.

We are always measured as a real process. Elapsed time runs until the last byte of a response has been read,
for us and for each peer, and excludes parsing it. Hits that differ from those of ripgrep fail the run.
A missed target does not: it shows in the table.
"""

import gc
import importlib
import random
import signal
import sys
import time
import traceback
from pathlib import Path

import click

from benchmarks import report
from benchmarks.context import BenchmarkContext
from benchmarks.results import SuiteResult, save_result
from benchmarks.suites import SUITES


@click.command(epilog=f"Suites: {', '.join(SUITES)}.")
@click.argument("names", nargs=-1, type=click.Choice(SUITES), metavar="[SUITE]...")
@click.option("--quick", is_flag=True, help="A smoke test: a small part of the kernel and few queries.")
@click.option("--prepare", is_flag=True, help="Only install the corpora and peers, and index for the peers.")
@click.option("--seed", type=int, help="Repeat the random samples of an earlier run.")
@click.option("--json", "json_file", type=Path, metavar="FILE", help="Add each suite's results to FILE.")
@click.option(
    "--timeout", default=900, metavar="SECONDS", show_default=True, help="The limit for each suite."
)
def main(
    names: tuple[str, ...], quick: bool, prepare: bool, seed: int | None, json_file: Path | None, timeout: int
) -> None:
    """Measure codesearch against its peers, in all suites or those named."""
    suite_names = [name for name in SUITES if name in names or not names]
    context = BenchmarkContext(quick)
    if prepare:
        for name in suite_names:
            if prepare_suite := getattr(
                importlib.import_module(f"benchmarks.suites.{name}"), "prepare", None
            ):
                prepare_suite(context)
        return

    seed = random.randrange(1_000_000) if seed is None else seed
    print(f"Seed {seed}." + " A quick run: its figures say nothing about the targets." * quick, flush=True)
    for name in suite_names:
        result = _run_suite(name, context, seed, timeout)
        print(f"\n## {name} ({result.elapsed_seconds:.0f} s)\n\n{report.format_table(result.metrics)}\n")
        print(report.format_slowest(result.metrics), flush=True)
        if json_file:
            save_result(json_file, name, result)
    if context.failures:
        print("\nFailures:\n", *(f"- {failure}" for failure in context.failures), sep="\n")
        sys.exit(1)


def _run_suite(name: str, context: BenchmarkContext, seed: int, timeout_seconds: int) -> SuiteResult:
    """An exception or a timeout is recorded as a failure, and the metrics yielded before it are kept."""

    def raise_timeout(*_: object) -> None:
        raise TimeoutError(f"exceeded --timeout {timeout_seconds}")

    result = SuiteResult(seed, context.quick)
    # A suite samples the same words alone as in a whole run.
    context.rng.seed(f"{seed} {name}")
    previous_failure_count = len(context.failures)
    start = time.perf_counter()
    signal.signal(signal.SIGALRM, raise_timeout)
    signal.alarm(timeout_seconds)
    # A garbage collection in this process would be added to the time of whichever request is pending.
    gc.disable()
    try:
        for metric in importlib.import_module(f"benchmarks.suites.{name}").run_suite(context):
            result.metrics.append(metric)
    except Exception as error:
        traceback.print_exc()
        context.check(False, f"suite {name} stopped: {error!r}")
    signal.alarm(0)
    gc.collect()
    result.elapsed_seconds = time.perf_counter() - start
    result.failures = context.failures[previous_failure_count:]
    return result


if __name__ == "__main__":
    main()
