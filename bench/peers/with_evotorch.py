"""EvoTorch's CEM, through its ask and tell functions and through its class."""

import logging
from collections.abc import Callable

import torch
from torch import Tensor

from .equations import Floats
from .timing import Solve, Variant
from .torch_setup import library_for, thread_counts
from .workloads import ASK_AND_TELL_START, AskAndTell

# EvoTorch 0.6 puts this decorator, which PyTorch 2.16 lacks, on two helpers that CEM does not use.
vars(torch.jit).setdefault("script", lambda function: function)

from evotorch import Problem  # noqa: E402
from evotorch.algorithms import CEM  # noqa: E402
from evotorch.algorithms.functional import cem, cem_ask, cem_tell  # noqa: E402

Search = Callable[[], Tensor]


def lengths(candidates: Tensor) -> Tensor:
    return torch.norm(candidates, dim=1)  # type: ignore[no-any-return]


def with_functions(workload: AskAndTell, start: Tensor) -> Search:
    first = cem(
        center_init=start,
        stdev_init=1.0,
        parenthood_ratio=workload.elite_fraction,
        objective_sense="min",
    )

    def search() -> Tensor:
        state = first
        for _ in range(workload.iterations):
            candidates = cem_ask(state, popsize=workload.samples)
            state = cem_tell(state, candidates, lengths(candidates))
        return torch.as_tensor(state.center)

    return search


def with_class(workload: AskAndTell, start: Tensor) -> Search:
    problem = Problem(
        "min",
        lengths,
        solution_length=workload.dimension,
        initial_bounds=(-1, 1),
        vectorized=True,
        device=start.device,
        store_solution_stats=False,
    )
    searcher = CEM(
        problem,
        popsize=workload.samples,
        parenthood_ratio=workload.elite_fraction,
        center_init=start,
        stdev_init=1.0,
    )
    # Its first step only samples. Each later one refits and then samples.
    searcher.step()

    def search() -> Tensor:
        searcher.run(workload.iterations)
        return torch.as_tensor(searcher.status["center"])

    return search


def variants(workload: AskAndTell, target: str) -> dict[str, Variant]:
    logging.getLogger("evotorch").setLevel(logging.WARNING)
    library_for(target)
    start = torch.full((workload.dimension,), ASK_AND_TELL_START)

    def variant(form: Callable[[AskAndTell, Tensor], Search], threads: int) -> Variant:
        def set_up(seed: int) -> Solve:
            torch.set_num_threads(threads)
            torch.manual_seed(seed)
            search = form(workload, start.clone())

            def solve() -> Callable[[], Floats]:
                mean = search().cpu().numpy()
                return lambda: mean[None]

            return solve

        return set_up

    return {
        f"{name}, {on}": variant(form, threads)
        for name, form in {"functions": with_functions, "class": with_class}.items()
        for on, threads in thread_counts(target, workload.samples * workload.dimension).items()
    }
