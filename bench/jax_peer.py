"""The benchmark's workloads in JAX, each as one jitted call.

Every state component is its own array, with candidates along the last axis, because XLA fuses
that layout best. The peer is spared cemkit's validation, fresh scenarios and final pricing.
"""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import jax
import jax.numpy as jnp
from jax import Array, lax

Arrays = tuple[Array, ...]

START_LOW = (-150.0, 100.0, 0.0, 100.0, -100.0)
START_HIGH = (-100.0, 150.0, 0.0, 150.0, -50.0)


def navigator_costs(hidden: int, scenarios: int, weights: Array, unroll: int) -> Array:
    low, high = jnp.array(START_LOW)[:, None, None], jnp.array(START_HIGH)[:, None, None]
    with jax.ensure_compile_time_eval():
        shares = jax.random.uniform(jax.random.key(0), (5, scenarios, 1))
    starts = low + (high - low) * shares
    x, y, heading = starts[:3] + jnp.zeros(weights.shape[1])
    goal_x, goal_y = starts[3:]
    first = weights[: 6 * hidden].reshape(hidden, 6, -1)
    second = weights[6 * hidden :].reshape(2, hidden + 1, -1)
    # The scaling is folded into the weights, outside the loop.
    first *= jnp.array([1, 0.01, 0.01, 0.5, 0.07, 0.07])[:, None]
    first = first.at[:, 0].add(75 * first[:, 5] - 125 * first[:, 4])
    second = (second * jnp.array([40, 2 * jnp.pi])[:, None, None]).at[0, 0].add(40)

    def unit(row: Array, inputs: list[Array]) -> Array:
        return sum((row[i + 1] * value for i, value in enumerate(inputs)), start=row[0])

    def advance(carry: Arrays, _: None) -> tuple[Arrays, None]:
        x, y, heading, total, *_rest = carry
        inputs = [x, y, heading, goal_x, goal_y]
        units = [jax.nn.leaky_relu(unit(row, inputs), 0.1) for row in first]
        speed = jnp.clip(unit(second[0], units), 0, 80)
        turn = jnp.clip(unit(second[1], units), -2 * jnp.pi, 2 * jnp.pi)
        x += 0.1 * speed * jnp.cos(heading)
        y += 0.1 * speed * jnp.sin(heading)
        heading += 0.1 * turn
        distance = jnp.sqrt(jnp.square(goal_x - x) + jnp.square(goal_y - y))
        turns = (jnp.arctan2(goal_y - y, goal_x - x) - heading) / (2 * jnp.pi)
        astray = 2 * jnp.pi * jnp.abs(turns - jnp.round(turns))
        total += 2 * distance + 0.3 * (jnp.abs(turn) + (speed + 1) * astray)
        return (x, y, heading, total, distance, speed), None

    zero = jnp.zeros_like(x)
    start: Arrays = (x, y, heading, zero, zero, zero)
    (*_, total, distance, speed), _ = lax.scan(advance, start, length=80, unroll=unroll)
    reward = 1000 * (distance < 20) + 10_000 * ((distance < 10) & (speed < 5))
    return jnp.mean(total - reward, axis=0)


def cartpole_costs(forces: Array, unroll: int) -> Array:
    def advance(carry: Arrays, force: Array) -> tuple[Arrays, None]:
        x, velocity, angle, rate, total = carry
        sine, cosine = jnp.sin(angle), jnp.cos(angle)
        arm = 0.05 / 1.1
        push = force / 1.1 + arm * rate**2 * sine
        spin = (9.8 * sine - cosine * push) / (2 / 3 - arm * cosine**2)
        total += 10 - 10 * cosine + x**2 + 0.1 * (velocity**2 + rate**2) + 0.001 * force**2
        x, velocity = x + 0.02 * velocity, velocity + 0.02 * (push - arm * spin * cosine)
        return (x, velocity, angle + 0.02 * rate, rate + 0.02 * spin, total), None

    zero = jnp.zeros(forces.shape[1])
    start: Arrays = (zero, zero, zero + jnp.pi, zero, zero)
    return lax.scan(advance, start, forces, unroll=unroll)[0][-1]


def scrambled(count: int) -> Array:
    """The numbers in [0, 1) that cem-bench makes its map and its network from."""
    with jax.ensure_compile_time_eval():
        mixed = jnp.arange(1, count + 1, dtype=jnp.uint32) * jnp.uint32(2654435761)
        return jnp.ldexp((mixed ^ mixed >> 15) * jnp.uint32(2246822519) >> 8, -24)


def diffdrive_costs(controls: Array, unroll: int) -> Array:
    with jax.ensure_compile_time_eval():
        cells = 20.0 * (scrambled(110 * 110) < 0.1)

    def advance(carry: Arrays, control: Array) -> tuple[Arrays, None]:
        x, y, heading, total = carry
        x += 0.02 * control[0] * jnp.cos(heading)
        y += 0.02 * control[0] * jnp.sin(heading)
        heading += 0.02 * control[1]
        turns = (heading - 1) / (2 * jnp.pi)
        astray = 2 * jnp.pi * (turns - jnp.round(turns))
        column, row = (jnp.clip(10 * at + 55, 0, 109).astype(int) for at in (x, y))
        total += 5 * ((x - 4) ** 2 + (y - 4) ** 2 + astray**2) + cells[110 * row + column]
        return (x, y, heading, total), None

    start: Arrays = (jnp.zeros(controls.shape[1]),) * 4
    return lax.scan(advance, start, controls.reshape(100, 2, -1), unroll=unroll)[0][-1]


def learned_costs(controls: Array, unroll: int) -> Array:
    with jax.ensure_compile_time_eval():
        first, second, last = jnp.split(scrambled(32 * 42) - 0.5, [32 * 6, 32 * 38])
        first, second, last = first.reshape(32, 6), second.reshape(32, 32), last.reshape(4, 32)

    def layer(weights: Array, inputs: Array) -> Array:
        return weights @ inputs + 0.1 * weights[:, :1]

    def advance(carry: Arrays, control: Array) -> tuple[Arrays, None]:
        state, total = carry
        hidden = jnp.tanh(layer(second, jnp.tanh(layer(first, jnp.concatenate([state, control])))))
        state += 0.02 * layer(last, hidden)
        return (state, total + jnp.square(state - 1).sum(0)), None

    start: Arrays = (jnp.zeros((4, controls.shape[1])), jnp.zeros(controls.shape[1]))
    return lax.scan(advance, start, controls.reshape(100, 2, -1), unroll=unroll)[0][-1]


@dataclass(frozen=True)
class Workload:
    costs: Callable[[Array, int], Array]
    dimension: int
    samples: int
    elite_fraction: float
    iterations: int
    spread: float = 1
    limit: float = float("inf")
    noise: float = 0

    def solve(self, unroll: int, key: Array) -> Array:
        def iterate(index: Array, gaussian: Arrays) -> Arrays:
            mean, stddev = gaussian
            shape = (self.dimension, self.samples)
            normals = jax.random.normal(jax.random.fold_in(key, index), shape)
            candidates = jnp.clip(mean + stddev * normals, -self.limit, self.limit)
            count = int(self.elite_fraction * self.samples)
            elites = candidates[:, lax.top_k(-self.costs(candidates, unroll), count)[1]]
            added = self.noise / (index + 1)
            return elites.mean(1, keepdims=True), elites.std(1, keepdims=True) + added

        mean = jnp.zeros((self.dimension, 1))
        result: Arrays = lax.fori_loop(0, self.iterations, iterate, (mean, mean + self.spread))
        return result[0]


def training(hidden: int, samples: int, elites: float, scenarios: int, iterations: int) -> Workload:
    costs = partial(navigator_costs, hidden, scenarios)
    return Workload(costs, 8 * hidden + 2, samples, elites, iterations, noise=0.3)


def crossing(samples: int) -> Workload:
    return Workload(diffdrive_costs, 200, samples, 0.1, 1, spread=0.25, limit=0.5)


WORKLOADS = {
    "train-small": training(5, 800, 0.3, 6, 100),
    "train-large": training(16, 16_384, 0.05, 32, 1),
    "cartpole": Workload(cartpole_costs, 50, 4096, 0.1, 4, spread=5, limit=10),
    "diffdrive-256": crossing(256),
    "diffdrive-2k": crossing(2048),
    "diffdrive-16k": crossing(16_384),
    "diffdrive-1m": crossing(1 << 20),
    "learned": Workload(learned_costs, 200, 2048, 0.1, 1, spread=0.5, limit=1),
}


def measure(name: str, on_gpu: bool) -> tuple[float, float]:
    """Returns the median milliseconds of the best unrolling, and the solutions' median cost."""
    workload = WORKLOADS[name]
    medians = []
    solutions = []
    with jax.default_device(jax.devices("gpu" if on_gpu else "cpu")[0]):
        for unroll in (1, 4):
            solve = jax.jit(partial(workload.solve, unroll))
            jax.device_get(solve(jax.random.key(0)))
            times: list[float] = []
            while len(times) < 3 or sum(times) < 1:
                key = jax.random.key(len(times)).block_until_ready()
                start = time.perf_counter()
                solutions.append(jax.device_get(solve(key)))
                times.append(time.perf_counter() - start)
            medians.append(1000 * statistics.median(times))
        cost = jnp.median(workload.costs(jnp.hstack(solutions[:16]), 1))
    return min(medians), float(cost)
