"""Timing, and the table that the benchmark prints."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

# The machine's speed drifts, so the two sides alternate this often, and the median of their ratios counts.
RUNS = 5


@dataclass(frozen=True)
class Figure:
    what: str
    measured: str
    beside: str = ""
    target: str = ""
    met: bool | None = None

    def row(self) -> str:
        verdict = {None: "", True: " (met)", False: " (**missed**)"}[self.met]
        return f"| {self.what} | {self.measured} | {self.beside} | {self.target}{verdict} |"


HEADER = "| | Holdfast | beside it, in the same run | target |\n|---|---|---|---|"


def milliseconds(call: Callable[..., object], *arguments: Any) -> float:
    started = time.perf_counter()
    call(*arguments)
    return 1000 * (time.perf_counter() - started)


def median(times: Sequence[float]) -> float:
    return float(np.median(times))


def p99(times: Sequence[float]) -> float:
    return float(np.percentile(times, 99))
