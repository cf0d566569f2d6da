"""pytorch_mppi's MPPI.

One iteration from a plan of zeros makes its own control cost vanish, so that it has cemkit's
objective. The state carries each step's cost, which lets one function do all of a step's work.
"""

from collections.abc import Callable

import numpy as np
import torch
from pytorch_mppi import MPPI
from torch import Tensor

from .equations import Floats, Planning
from .timing import Solve, Variant
from .torch_setup import as_cuda_graph, compiled, library_for, thread_counts
from .workloads import MPPI_TEMPERATURE, Rollouts


def variants(workload: Rollouts, target: str) -> dict[str, Variant]:
    task = workload.task(library_for(target))
    assert isinstance(task, Planning)
    start = torch.tensor([*task.start, 0.0])
    zeros = torch.zeros(task.steps, task.controls)

    def dynamics(state: Tensor, control: Tensor) -> Tensor:
        """The state's last column is the step's cost. Columns stay contiguous."""
        *parts, _ = state.unbind(1)
        return torch.stack(task.advance((*parts, 0), control.T)).T

    def variant(step: Callable[..., Tensor], threads: int) -> Variant:
        planner = MPPI(
            step,
            lambda state, _control: state[:, -1],
            nx=len(start),
            noise_sigma=task.spread**2 * torch.eye(task.controls),
            num_samples=workload.samples,
            horizon=task.steps,
            device=start.device,
            lambda_=MPPI_TEMPERATURE,
            u_max=torch.full((task.controls,), task.limit),
            U_init=zeros,
        )

        def command() -> Tensor:
            planner.U = zeros
            planner.command(start, shift_nominal_trajectory=False)
            return torch.as_tensor(planner.U)

        run = as_cuda_graph(command) if target == "cuda" else command

        def finalists(mean: Floats) -> Floats:
            leader = planner.perturbed_action[planner.cost_total.argmin()].cpu().numpy()
            return workload.finalists(mean.reshape(1, -1), np.reshape(leader, (1, -1)))

        def solve() -> Callable[[], Floats]:
            with torch.inference_mode():
                mean = run().cpu().numpy()
            return lambda: finalists(mean)

        def set_up(seed: int) -> Solve:
            torch.set_num_threads(threads)
            torch.manual_seed(seed)
            return solve

        return set_up

    # MPPI.compile would also wrap the running cost, which is only a slice.
    forms = {"eager": dynamics, "compiled": compiled(dynamics)}
    return {
        f"{form}, {on}": variant(step, threads)
        for form, step in forms.items()
        for on, threads in thread_counts(target, workload.samples).items()
    }
