"""CEM in JAX, with the whole solve as one jitted call."""

import copy
from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from .equations import Floats, Learned, Library, Navigator, Planning, State, Task
from .timing import Solve, Unavailable, Variant
from .workloads import Rollouts

Pair = tuple[Array, Array]


def with_layers(task: Navigator) -> Task:
    """Each layer as a batched product, which XLA runs faster once the network is wide."""

    def layer(weights: Array, inputs: Array) -> Array:
        """`weights` is [bias and inputs, unit, candidate]."""
        return jnp.einsum("iuc,isc->usc", weights[1:], inputs) + weights[0, :, None]

    def network(weights: Array, inputs: list[Array]) -> Pair:
        first = weights[: 6 * task.hidden].reshape(6, task.hidden, -1)
        second = weights[6 * task.hidden :].reshape(2, task.hidden + 1, -1).swapaxes(0, 1)
        units = task.leaky(layer(first, jnp.stack(jnp.broadcast_arrays(*inputs))))
        speed, turn = layer(second, units)
        return speed, turn

    changed = copy.copy(task)
    changed.network = network  # type: ignore[method-assign]
    return changed


def costs_of(task: Task, candidates: Array, iteration: Array, unroll: int, packed: bool) -> Array:
    state, given = task.begin(candidates, iteration)

    def pack(state: State) -> State:
        return (jnp.stack(state[:-1]), state[-1]) if packed else state

    def unpack(carry: State) -> State:
        return (*carry[0], carry[1]) if packed else carry

    def advance(carry: State, control: Array | None) -> tuple[State, None]:
        return pack(task.advance(unpack(carry), given if control is None else control)), None

    controls = given if isinstance(task, Planning) else None
    last, _ = lax.scan(advance, pack(state), controls, task.steps, unroll=unroll)
    costs: Array = task.finish(unpack(last), given)
    return costs


def search(workload: Rollouts, task: Task, unroll: int, packed: bool, key: Array) -> Array:
    """Returns each iteration's mean and best candidate."""

    def iterate(gaussian: Pair, iteration: Array) -> tuple[Pair, Array]:
        mean, stddev = gaussian
        shape = task.dimension, workload.samples
        normals = jax.random.normal(jax.random.fold_in(key, iteration), shape)
        candidates = jnp.clip(mean[:, None] + stddev[:, None] * normals, -task.limit, task.limit)
        costs = costs_of(task, candidates, iteration, unroll, packed)
        elites = candidates[:, lax.top_k(-costs, workload.elites)[1]]
        mean, stddev = elites.mean(1), elites.std(1) + workload.noise / (iteration + 1)
        return (mean, stddev), jnp.stack([mean, elites[:, 0]])

    mean = jnp.zeros(task.dimension)
    return lax.scan(iterate, (mean, mean + task.spread), jnp.arange(workload.iterations))[1]


def variants(workload: Rollouts, target: str) -> dict[str, Variant]:
    try:
        device = jax.devices("gpu" if target == "cuda" else "cpu")[0]
    except RuntimeError as error:
        raise Unavailable("finds no GPU") from error
    jax.config.update("jax_default_device", device)  # type: ignore[no-untyped-call]
    task = workload.task(Library(jnp, jnp.asarray))

    def variant(task: Task, packed: bool, unroll: int, options: dict[str, int]) -> Variant:
        function = partial(search, workload, task, unroll, packed)
        jitted = jax.jit(function, compiler_options=options)

        def set_up(seed: int) -> Solve:
            key = jax.random.key(seed).block_until_ready()

            def solve() -> Callable[[], Floats]:
                history = np.asarray(jitted(key))
                return lambda: workload.finalists(history[:, 0], history[:, 1])

            return solve

        return set_up

    # On a CPU, unrolling and packing save overhead at best, and slow training by 30 to 80%.
    plain = target != "cuda" and workload.is_heavy(task)
    layouts = {"": (task, False)}
    if isinstance(task, Navigator):
        by_layer = {", by layer": (with_layers(task), False)}
        if not plain:
            layouts |= by_layer
        elif task.hidden > 8:  # a third quicker with 16 units, and several times slower with 5
            layouts = by_layer
    elif not plain and not isinstance(task, Learned):
        layouts[", state in one array"] = task, True
    widths: dict[str, dict[str, int]] = {"": {}}
    if target == "cpu":  # XLA keeps to 256 bits unless it is told otherwise
        widths[", 512 bits"] = {"xla_cpu_prefer_vector_width": 512}
    return {
        f"unroll {unroll}{layout}{width}": variant(*how, unroll, options)
        for unroll in ([1] if plain else [1, 4])
        for layout, how in layouts.items()
        for width, options in widths.items()
    }
