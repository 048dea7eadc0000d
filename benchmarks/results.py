"""The JSON file of results. Each suite has one entry, which a later run of that suite replaces."""

import os
import platform
from pathlib import Path

import msgspec
import psutil

from benchmarks.metrics import Metric


def describe_machine() -> str:
    memory_gb = psutil.virtual_memory().total / 2**30
    hardware = f"{os.cpu_count()} cores, {memory_gb:.0f} GB"
    return f"{platform.platform()}, Python {platform.python_version()}, {hardware}"


class SuiteResult(msgspec.Struct):
    seed: int
    quick: bool
    machine: str = msgspec.field(default_factory=describe_machine)
    elapsed_seconds: float = 0
    failures: list[str] = []
    metrics: list[Metric] = []


def load_results(file: Path) -> dict[str, SuiteResult]:
    return msgspec.json.decode(file.read_bytes(), type=dict[str, SuiteResult])


def save_result(file: Path, suite_name: str, result: SuiteResult) -> None:
    results = load_results(file) if file.exists() else {}
    temporary_file = file.with_name(f"{file.name}.tmp")
    temporary_file.write_bytes(msgspec.json.encode(results | {suite_name: result}))
    temporary_file.replace(file)
