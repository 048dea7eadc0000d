"""Validates our hits against those of ripgrep."""

from pathlib import Path

from benchmarks.context import BenchmarkContext
from benchmarks.peers import ripgrep
from benchmarks.searches import PAGE_HITS, Hit, Search


def check_same_hits(
    context: BenchmarkContext, search: Search, actual: list[Hit], expected: list[Hit]
) -> None:
    if sorted(actual) != sorted(expected):
        missing, extra = sorted(set(expected) - set(actual)), sorted(set(actual) - set(expected))
        counts = f"{len(actual)} hits where ripgrep has {len(expected)}"
        context.check(False, f"{search.params}: {counts}; missing {missing[:3]}, extra {extra[:3]}")


def check_first_page(context: BenchmarkContext, root: Path, search: Search, actual: list[Hit]) -> None:
    """A page in path order must be a prefix of all hits; a ranked page, a subset of the same size."""
    if "query" in search.params:
        size = len(ripgrep.search_first_page(root, search).hits)
        context.check(len(actual) == size, f"{search.params}: a page of {len(actual)} hits, not {size}")
        _check_hits_exist(context, root, search, actual)
    else:
        capped = ripgrep.search_all_hits(root, search, ripgrep.get_per_file_flag(search)).hits
        check_same_hits(context, search, actual, sorted(capped)[:PAGE_HITS])


def check_partial_page(context: BenchmarkContext, root: Path, search: Search, actual: list[Hit]) -> None:
    """`actual` must be a subset of all hits, and non-empty if any hit exists."""
    context.check(
        actual or not ripgrep.search_first_page(root, search).hits,
        f"{search.params}: only ripgrep found hits",
    )
    _check_hits_exist(context, root, search, actual)


def _check_hits_exist(context: BenchmarkContext, root: Path, search: Search, actual: list[Hit]) -> None:
    # Only the files named are scanned, since a single letter matches tens of millions of lines.
    files = {file for file, _ in actual}.intersection(ripgrep.list_files(root))
    expected = ripgrep.search_all_hits(root, search, "--with-filename", *files).hits if files else []
    check_same_hits(context, search, actual, list(set(actual).intersection(expected)))
