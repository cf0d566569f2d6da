"""cemkit's own ask and tell, through Python. cem-bench runs its other workloads."""

from collections.abc import Callable

import numpy as np

import cemkit

from .equations import Floats
from .timing import Solve, Variant
from .workloads import ASK_AND_TELL_START, AskAndTell


def variants(workload: AskAndTell, target: str) -> dict[str, Variant]:
    def set_up(seed: int) -> Solve:
        optimizer = cemkit.Optimizer(
            np.full(workload.dimension, ASK_AND_TELL_START),
            1,
            samples=workload.samples,
            elite_fraction=workload.elite_fraction,
            seed=seed,
            backend="cuda" if target == "cuda" else "cpu",
            instruction_set="avx2" if target == "avx2" else "auto",
        )

        def solve() -> Callable[[], Floats]:
            for _ in range(workload.iterations):
                candidates = optimizer.ask()
                optimizer.tell(np.sqrt(np.einsum("ij,ij->i", candidates, candidates)))
            mean = optimizer.mean
            return lambda: mean[None]

        return solve

    return {"default": set_up}
