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


def swing_up(samples: int, iterations: int) -> Workload:
    return Workload(cartpole_costs, 50, samples, 0.1, iterations, spread=5, limit=10)


WORKLOADS = {
    "train-small": training(5, 800, 0.3, 6, 100),
    "train-large": training(16, 16_384, 0.05, 32, 1),
    "cartpole": swing_up(4096, 4),
    "cartpole-256": swing_up(256, 1),
    "cartpole-16k": swing_up(16_384, 1),
    "cartpole-1m": swing_up(1 << 20, 1),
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
