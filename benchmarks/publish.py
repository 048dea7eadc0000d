"""Writes saved results into the docs: `python -m benchmarks.publish RESULTS.json`."""

import re
from pathlib import Path

import click

from benchmarks.chart import render_chart
from benchmarks.metrics import Metric
from benchmarks.packages import REPOSITORY
from benchmarks.report import format_table
from benchmarks.results import load_results

# A heading that names suites, as in "## Text search (`search`, `regex`)", and the first table below it.
_SECTION = re.compile(r"^(?P<head>#+ .*\((?P<suites>`.+`)\)\n(?:(?![#|]).*\n)*)(?:\|.*\n)*", re.MULTILINE)


@click.command()
@click.argument("results_file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--docs", "docs_directory", type=Path, default=REPOSITORY / "docs", help="The output directory."
)
def main(results_file: Path, docs_directory: Path) -> None:
    """Regenerate the tables of performance.md and images/speed.svg from RESULTS_FILE.

    A section whose heading names suites gets their table. It is left unchanged if any of them has no result.
    """
    results = load_results(results_file)
    unpublished = set(results)

    def replace_table(section: re.Match[str]) -> str:
        names = re.findall(r"`(\w+)`", section["suites"])
        if missing := [name for name in names if name not in results]:
            click.echo(f"No result for {missing}: the table of {names} is unchanged.", err=True)
            return section[0]
        unpublished.difference_update(names)
        return section["head"] + format_table([m for name in names for m in results[name].metrics]) + "\n"

    page = docs_directory / "performance.md"
    page.write_text(_SECTION.sub(replace_table, page.read_text("utf-8")), "utf-8")
    for name, result in results.items():
        if name in unpublished:
            click.echo(f"No table shows the suite {name}.", err=True)
        if result.quick or result.failures:
            click.echo(f"The suite {name} was a quick run or had failures.", err=True)
    if charted := [m for result in results.values() for m in result.metrics if m.chart_label]:
        (docs_directory / "images/speed.svg").write_text(render_chart(_list_bars(charted)), "utf-8")


def _list_bars(metrics: list[Metric]) -> list[tuple[str, str, float]]:
    bars = [(metric.chart_label, metric.peer_name, metric.peer_value / metric.value) for metric in metrics]
    return sorted(bars, key=lambda bar: -bar[2])


if __name__ == "__main__":
    main()
