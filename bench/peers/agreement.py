"""Whether two sides solved the same problem, and as well."""

import math
import statistics
from collections.abc import Sequence

import numpy as np

from .workloads import Workload

ROUNDING = 1e-4
"""Float32 rounding over 100 steps stays under this share of a cost."""

SHARE_OF_GAIN = 0.05
"""For small differences of method, such as EvoTorch's n - 1 in a variance."""

STANDARD_ERRORS = 4


def mispricing(workload: Workload, plan: Sequence[float], cost: float) -> str | None:
    """Says so if the peers' equations give cemkit's plan another cost than cemkit does."""
    theirs = float(workload.costs(np.array([plan], np.float32))[0])
    if math.isclose(theirs, cost, rel_tol=ROUNDING):
        return None
    return f"cemkit's plan costs {cost:.7g}, but {theirs:.7g} by the peers' equations"


def disagreement(workload: Workload, ours: Sequence[float], theirs: Sequence[float]) -> str | None:
    """Says so if the solutions' mean costs differ by more than chance and method explain.

    The scale is the gain over the starting point, as much of a cost may be beyond any search.
    """
    gain = workload.starting_cost() - statistics.mean(ours)
    # Only cemkit's scatter counts, so that an erratic peer cannot widen its own margin.
    error = statistics.stdev(ours) * math.sqrt(1 / len(ours) + 1 / len(theirs))
    margin = SHARE_OF_GAIN * gain + STANDARD_ERRORS * error
    difference = statistics.mean(theirs) - statistics.mean(ours)
    if not margin < gain:
        return f"cemkit gains {gain:.4g}, too little to compare within a margin of {margin:.4g}"
    if abs(difference) <= margin:
        return None
    return f"its mean cost is {difference:+.4g} from cemkit's, and the margin is {margin:.4g}"
