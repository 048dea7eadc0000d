"""The output of a suite: a measured value, the peer's value, and the target."""

import math
from dataclasses import dataclass, field
from statistics import geometric_mean
from typing import Any, Literal

type Sample = dict[str, Any]
"""One timed query: its text under "query", and milliseconds under "ours" and under each peer's name."""


@dataclass(frozen=True)
class Target:
    kind: Literal["faster", "within", "at most", "at least"]
    """The first two bound the ratio to `Metric.peer_value`; the others bound `Metric.value`."""
    bound: float


# The commit of the previous release, which is also its name as a peer, and its default target.
BASELINE = "ef5c1f6"
NO_REGRESSION = Target("within", 1.1)


@dataclass(frozen=True)
class Metric:
    name: str
    value: float
    unit: str
    target: Target | None = None
    peer_name: str = ""
    peer_value: float | None = None
    chart_label: str = ""
    """Non-empty for the metrics that the chart shows."""
    samples: list[Sample] = field(default_factory=list)

    @property
    def is_target_met(self) -> bool | None:
        match self.target:
            case Target("faster", bound):
                return self.value * bound <= self.peer_value
            case Target("within", bound):
                return self.value <= self.peer_value * bound
            case Target("at most", bound):
                return self.value <= bound
            case Target("at least", bound):
                return self.value >= bound
        return None


def compute_p50(values: list[float]) -> float:
    return _compute_percentile(values, 0.5)


def compute_p95(values: list[float]) -> float:
    return _compute_percentile(values, 0.95)


STATISTICS = {"p50": compute_p50, "p95": compute_p95, "geometric mean": geometric_mean, "worst": max}


def summarize_latency(
    name: str,
    statistic: str,
    samples: list[Sample],
    peer: str = "",
    target: Target | None = None,
    chart_label: str = "",
) -> Metric:
    """Apply `statistic`, a key of `STATISTICS`, to our latencies in `samples` and to those of `peer`.

    With a `peer`, only the samples in which it was timed count.
    """
    samples = [sample for sample in samples if not peer or peer in sample]

    def compute_statistic(tool_name: str) -> float:
        return STATISTICS[statistic]([sample[tool_name] for sample in samples])

    value, peer_value = compute_statistic("ours"), compute_statistic(peer) if peer else None
    return Metric(f"{name}, {statistic}", value, "ms", target, peer, peer_value, chart_label, samples)


def summarize_by_peer(
    name: str, statistic: str, samples: list[Sample], targets: dict[str, Target | None], chart_label: str = ""
) -> list[Metric]:
    """Return a `summarize_latency` for each peer in `targets` that was timed in `samples`.

    The chart shows the peers that are other products and have a target.
    """
    return [
        summarize_latency(
            name, statistic, samples, peer, target, chart_label if target and peer != BASELINE else ""
        )
        for peer, target in targets.items()
        if any(peer in sample for sample in samples)
    ]


def find_worst_ratio(name: str, samples: list[Sample], peer: str, target: Target) -> Metric:
    """Return the sample with the highest ratio of our latency to that of `peer`."""
    worst = max(
        (sample for sample in samples if peer in sample), key=lambda sample: sample["ours"] / sample[peer]
    )
    return Metric(f"{name}: `{worst['query']}`", worst["ours"], "ms", target, peer, worst[peer])


def _compute_percentile(values: list[float], quantile: float) -> float:
    """Use the nearest-rank method, so the result is one of `values`."""
    return sorted(values)[math.ceil(quantile * len(values)) - 1]
