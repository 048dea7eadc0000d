"""Formats metrics as Markdown."""

from benchmarks.metrics import Metric, Sample, Target

SLOWEST_COUNT = 4


def format_table(metrics: list[Metric]) -> str:
    rows = [["Measure", "Ours", "Peer", "Ratio", "Target", "Met"], ["---"] * 6, *map(_format_cells, metrics)]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows)


def format_slowest(metrics: list[Metric]) -> str:
    """List our slowest samples, once for each comparison, however many metrics summarize it."""
    lines, seen_sample_ids = [], set()
    for metric in metrics:
        if len(metric.samples) > SLOWEST_COUNT and id(metric.samples[0]) not in seen_sample_ids:
            seen_sample_ids.add(id(metric.samples[0]))
            slowest = sorted(metric.samples, key=lambda sample: -sample["ours"])[:SLOWEST_COUNT]
            lines.append(
                f"- {metric.name}: " + "; ".join(_format_sample(sample, metric) for sample in slowest)
            )
    return "\n".join(lines)


def format_number(value: float) -> str:
    """Keep about three significant digits, which exceeds the precision of a measurement."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _format_cells(metric: Metric) -> list[str]:
    peer = (
        ""
        if metric.peer_value is None
        else f"{metric.peer_name}: {_format_quantity(metric.peer_value, metric.unit)}"
    )
    met = {True: "yes", False: "**no**", None: ""}[metric.is_target_met]
    return [
        metric.name,
        _format_quantity(metric.value, metric.unit),
        peer,
        _format_ratio(metric),
        _format_target(metric),
        met,
    ]


def _format_ratio(metric: Metric) -> str:
    if metric.peer_value is None:
        return ""
    ratio = metric.value / metric.peer_value
    if metric.unit != "ms" or (metric.target and metric.target.kind == "within"):
        return f"{format_number(ratio)}x"
    return f"{format_number(1 / ratio)}x faster" if ratio <= 1 else f"{format_number(ratio)}x slower"


def _format_target(metric: Metric) -> str:
    match metric.target:
        case Target("faster", bound) if bound <= 1:
            return f"{bound:g}x its speed"
        case Target("faster", bound):
            return f"{bound:g}x faster"
        case Target("within", bound):
            return f"at most {bound:g}x"
        case Target(kind, bound):
            return f"{kind} {_format_quantity(bound, metric.unit)}"
    return ""


def _format_quantity(value: float, unit: str) -> str:
    if unit == "ms" and value >= 1000:
        return f"{format_number(value / 1000)} s"
    return f"{format_number(value)}%" if unit == "%" else f"{format_number(value)} {unit}"


def _format_sample(sample: Sample, metric: Metric) -> str:
    notes = []
    if metric.peer_name in sample:
        notes.append(f"{metric.peer_name} {_format_quantity(sample[metric.peer_name], 'ms')}")
    if "hits" in sample:
        notes.append(f"{sample['hits']['ours']:,} hits")
    if sample.get("is_correct") is False:
        notes.append("missed")
    return f"`{sample['query']}` {_format_quantity(sample['ours'], 'ms')}" + (
        f" ({', '.join(notes)})" if notes else ""
    )
