"""CEM in JAX, with the whole solve as one jitted call."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from .equations import Floats, Learned, Library, Planning, State, Task
from .timing import Solve, Unavailable, Variant
from .workloads import Rollouts

Pair = tuple[Array, Array]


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

    def variant(unroll: int, packed: bool) -> Variant:
        jitted = jax.jit(partial(search, workload, task, unroll, packed))

        def set_up(seed: int) -> Solve:
            key = jax.random.key(seed).block_until_ready()

            def solve() -> Callable[[], Floats]:
                history = np.asarray(jitted(key))
                return lambda: workload.finalists(history[:, 0], history[:, 1])

            return solve

        return set_up

    # On a CPU, the other forms save overhead at best, and they slow training by 30 to 80%.
    plain = target != "cuda" and workload.is_heavy(task)
    return {
        f"unroll {unroll}{', state in one array' * packed}": variant(unroll, packed)
        for unroll in ([1] if plain else [1, 4])
        for packed in ([False] if plain or isinstance(task, Learned) else [False, True])
    }
