"""CEM in PyTorch: eager or compiled, and on a GPU as one CUDA graph."""

import copy
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import Parameter

from .equations import Array, Floats, Learned, Navigator, Planning, State, Task
from .timing import Solve, Variant
from .torch_setup import as_cuda_graph, compiled, library_for, thread_counts
from .workloads import Rollouts

STRIDE = 5
"""Steps to a compiled call. A whole rollout takes minutes to compile."""

Advance = Callable[[State, Array], State]


def with_onednn(task: Learned) -> Learned:
    """`@` calls MKL, which on AMD cores takes three times as long as oneDNN with tanh fused in."""
    linear = torch.ops.mkldnn._linear_pointwise
    members = [
        [(Parameter(w[i], False), Parameter(b[i].flatten(), False)) for w, b in task.layers]
        for i in range(task.members)
    ]

    def member(layers: list[tuple[Parameter, Parameter]], inputs: Tensor) -> Array:
        rows = inputs.T.contiguous()
        for weight, bias in layers[:-1]:
            rows = linear(rows, weight, bias, "tanh", [], "")
        rows = linear(rows, *layers[-1], "none", [], "")
        return rows.T

    def network(values: Tensor) -> Tensor:
        return torch.stack([member(layers, values[i]) for i, layers in enumerate(members)])

    changed = copy.copy(task)
    changed.network = network  # type: ignore[method-assign]
    return changed


def with_layers(task: Navigator) -> Navigator:
    """A whole layer at a time, which spares eager PyTorch most of its operations."""

    def network(weights: Tensor, inputs: list[Tensor]) -> tuple[Tensor, Tensor]:
        first = weights[: 6 * task.hidden].view(6, task.hidden, 1, -1)
        second = weights[6 * task.hidden :].view(2, task.hidden + 1, 1, -1)
        units = torch.addcmul(first[0], first[1], inputs[0])
        for weight, value in zip(first[2:], inputs[1:], strict=True):
            units.addcmul_(weight, value)
        torch.nn.functional.leaky_relu_(units, 0.1)
        speed, turn = (layer[0] + (layer[1:] * units).sum(0) for layer in second)
        return speed, turn

    changed = copy.copy(task)
    changed.network = network  # type: ignore[method-assign]
    return changed


def several_steps(task: Task, count: int, state: State, given: Array) -> State:
    for step in range(count):
        state = task.advance(state, task.given_at(step, given))
    return state


def search(workload: Rollouts, task: Task, advance: Advance, stride: int) -> Tensor:
    """Returns each iteration's mean and best candidate."""
    mean, stddev = torch.zeros(task.dimension), torch.full((task.dimension,), float(task.spread))
    history = []
    for iteration in range(workload.iterations):
        candidates = torch.randn(task.dimension, workload.samples)
        candidates.mul_(stddev[:, None]).add_(mean[:, None]).clamp_(-task.limit, task.limit)
        state, given = task.begin(candidates, iteration)
        planning = isinstance(task, Planning)
        for part in given.split(stride) if planning else [given] * (task.steps // stride):
            state = advance(state, part)
        ranked = task.finish(state, given).topk(workload.elites, largest=False).indices
        elites = candidates.gather(1, ranked.expand(task.dimension, -1))
        mean = elites.mean(1)
        stddev = (elites - mean[:, None]).square_().mean(1).sqrt_()
        stddev += workload.noise / (iteration + 1)
        history.append(torch.stack([mean, elites[:, 0]]))
    return torch.stack(history)


def forms_of(workload: Rollouts, task: Task, target: str) -> dict[str, tuple[Task, bool]]:
    """Each form of the task, by description, and whether to compile it."""
    eager = with_layers(task) if isinstance(task, Navigator) else task
    if target == "cuda":
        return {"eager": (eager, False), "compiled": (task, True)}
    has_onednn = torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
    if isinstance(task, Learned) and has_onednn:
        forms = {"eager": (eager, False), "eager, oneDNN": (with_onednn(task), False)}
        # A wide network's time is all in products that compiled code would call unchanged.
        return (
            forms if task.breadth > 128 else forms | {"compiled, oneDNN": (with_onednn(task), True)}
        )
    if workload.is_heavy(task):
        # Eager is several times slower, and would take seconds a call to show it.
        return {"compiled": (task, True)}
    return {"eager": (eager, False), "compiled": (task, True)}


def variants(workload: Rollouts, target: str) -> dict[str, Variant]:
    def variant(task: Task, compile_it: bool, threads: int) -> Variant:
        # A step of the navigator is long enough alone.
        stride = STRIDE if isinstance(task, Planning) else 1
        advance: Advance = partial(several_steps, task, stride)
        if compile_it:
            advance = compiled(advance, freeze=isinstance(task, Learned) and target != "cuda")
        run: Callable[[], Tensor] = partial(search, workload, task, advance, stride)
        if target == "cuda":
            run = as_cuda_graph(run)

        def solve() -> Callable[[], Floats]:
            with torch.inference_mode():
                history = run().cpu().numpy()
            return lambda: workload.finalists(history[:, 0], history[:, 1])

        def set_up(seed: int) -> Solve:
            torch.set_num_threads(threads)
            torch.manual_seed(seed)
            return solve

        return set_up

    task = workload.task(library_for(target))
    counts = thread_counts(target, workload.samples * task.breadth)
    return {
        f"{form}, {on}": variant(*how, threads)
        for form, how in forms_of(workload, task, target).items()
        for on, threads in counts.items()
    }
