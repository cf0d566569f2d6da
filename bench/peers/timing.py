"""Finds a library's quickest way to solve a workload, and times that."""

import importlib
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from .equations import Floats
from .workloads import WORKLOADS

Solve = Callable[[], Callable[[], Floats]]
"""The timed call. It leaves its result on the host, and returns what lists the finalists."""

Variant = Callable[[int], Solve]
"""Sets up for a seed, outside the timing."""

TRIAL_SECONDS = 0.15
FINAL_SECONDS = 0.75
FEWEST_CALLS = 3
MOST_PRICED = 256


class Unavailable(Exception):
    """The library is installed, but cannot run on this target."""


@dataclass(frozen=True)
class Measurement:
    ms: float
    costs: list[float]
    variant: str = ""
    trials: dict[str, float] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)


class Runs:
    def __init__(self, variant: Variant):
        self.variant = variant
        self.seconds: list[float] = []
        self.finalists: list[Floats] = []
        variant(0)()  # compiles

    def extend(self, calls: int, seconds: float) -> float:
        """Runs until it has both that many calls and seconds. Returns their median, in ms."""
        while len(self.seconds) < calls or sum(self.seconds) < seconds:
            solve = self.variant(1 + len(self.seconds))
            start = time.perf_counter()
            finalists = solve()
            self.seconds.append(time.perf_counter() - start)
            if len(self.finalists) < MOST_PRICED:
                self.finalists.append(finalists())
        return 1000 * statistics.median(self.seconds)


def summary(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".splitlines()[0]


def measure(module: str, name: str, target: str) -> Measurement:
    """`module` has `variants(workload, target)`, which gives a Variant for each description."""
    workload = WORKLOADS[name]
    variants = importlib.import_module(f".{module}", __package__).variants(workload, target)
    runs, trials, failures = {}, {}, {}
    for description, variant in variants.items():
        try:
            runs[description] = Runs(variant)
        except Exception as error:  # such as a missing compiler, which leaves the eager forms
            failures[description] = summary(error)
            continue
        trials[description] = runs[description].extend(1, TRIAL_SECONDS)
    if not trials:
        raise RuntimeError(f"no form ran: {failures}")
    best = min(trials, key=trials.__getitem__)
    ms = runs[best].extend(FEWEST_CALLS, FINAL_SECONDS)
    finalists = runs[best].finalists
    costs = workload.costs(np.concatenate(finalists)).reshape(len(finalists), -1).min(axis=1)
    return Measurement(ms, costs.tolist(), best, trials, failures)
