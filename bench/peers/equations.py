"""The tasks, written once for NumPy, JAX and PyTorch.

Candidates lie along the last axis of every array, which is the layout that the compilers fuse best.
"""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = Any
State = tuple[Array, ...]
Floats = NDArray[np.float32]

TURN = 2 * math.pi


@dataclass(frozen=True)
class Library:
    functions: Any
    """`numpy`, `jax.numpy` or `torch`, which spell all that is used here alike."""
    constant: Callable[[Floats], Array]


NUMPY = Library(np, np.asarray)


def scrambled(count: int) -> Floats:
    """The numbers in [0, 1) that cem-bench makes its map and its networks from."""
    mixed = np.arange(1, count + 1, dtype=np.uint32) * np.uint32(2654435761)
    return np.asarray(((mixed ^ mixed >> 15) * np.uint32(2246822519) >> 8) / 2**24, np.float32)


class Task(ABC):
    """The last part of a state is the cost so far."""

    steps: int
    dimension: int
    spread: float
    limit = math.inf
    breadth = 1
    """Numbers for each candidate in a step's largest array."""

    def __init__(self, library: Library):
        self.xp = library.functions

    @abstractmethod
    def begin(self, candidates: Array, iteration: Array) -> tuple[State, Array]:
        """The first state, and what `advance` takes: a plan's controls, or a policy's weights."""

    @abstractmethod
    def advance(self, state: State, given: Array) -> State: ...

    def finish(self, state: State, given: Array) -> Array:
        return state[-1]

    def given_at(self, step: int, given: Array) -> Array:
        return given

    def costs(self, candidates: Array, iteration: int = 0) -> Array:
        state, given = self.begin(candidates, iteration)
        for step in range(self.steps):
            state = self.advance(state, self.given_at(step, given))
        return self.finish(state, given)

    def wrapped(self, angle: Array) -> Array:
        return angle - TURN * self.xp.round(angle * (1 / TURN))


class Planning(Task):
    """A candidate is a control for each step."""

    start: tuple[float, ...]
    controls: int

    def __init__(self, library: Library, steps: int, controls: int, limit: float):
        super().__init__(library)
        self.steps, self.controls, self.dimension = steps, controls, steps * controls
        self.limit, self.spread = limit, limit / 2

    def begin(self, candidates: Array, iteration: Array) -> tuple[State, Array]:
        return self.first_state(candidates[0]), candidates.reshape(self.steps, self.controls, -1)

    def first_state(self, like: Array) -> State:
        return tuple(self.xp.full_like(like, value) for value in (*self.start, 0))

    def given_at(self, step: int, given: Array) -> Array:
        return given[step]


class CartPole(Planning):
    start = (0, 0, math.pi, 0)

    def __init__(self, library: Library):
        super().__init__(library, steps=50, controls=1, limit=10)

    def advance(self, state: State, given: Array) -> State:
        (x, velocity, angle, rate, total), force = state, given[0]
        sine, cosine, rate_squared = self.xp.sin(angle), self.xp.cos(angle), rate * rate
        arm = 0.05 / 1.1
        push = (1 / 1.1) * force + arm * rate_squared * sine
        spin = (9.8 * sine - cosine * push) / (2 / 3 - arm * cosine**2)
        cost = 10 - 10 * cosine + x**2 + 0.1 * (velocity**2 + rate_squared) + 0.001 * force**2
        x, velocity = x + 0.02 * velocity, velocity + 0.02 * (push - arm * spin * cosine)
        return x, velocity, angle + 0.02 * rate, rate + 0.02 * spin, total + cost


class DiffDrive(Planning):
    start = (0, 0, 0)

    def __init__(self, library: Library):
        super().__init__(library, steps=100, controls=2, limit=0.5)
        self.cells = library.constant(np.float32(20) * (scrambled(110 * 110) < 0.1))

    def advance(self, state: State, given: Array) -> State:
        xp, (x, y, heading, total), travel = self.xp, state, 0.02 * given[0]
        x, y = x + travel * xp.cos(heading), y + travel * xp.sin(heading)
        heading = heading + 0.02 * given[1]
        column, row = (xp.asarray(xp.clip(10 * at + 55, 0, 109), dtype=xp.int32) for at in (x, y))
        astray = (x - 4) ** 2 + (y - 4) ** 2 + self.wrapped(heading - 1) ** 2
        return x, y, heading, total + 5 * astray + self.cells[110 * row + column]


class Learned(Planning):
    """Dynamics that are a tanh network, or an ensemble. Arrays are [member, unit, candidate]."""

    def __init__(self, library: Library, steps: int, depth: int, width: int, members: int):
        super().__init__(library, steps, controls=2, limit=1)
        shapes = list(itertools.pairwise([6, *[width] * depth, 4]))
        ends = np.cumsum([inputs * outputs for inputs, outputs in shapes])
        numbers = np.split(scrambled(members * ends[-1]).reshape(members, -1) - 0.5, ends, axis=1)
        self.members, self.breadth = members, width
        self.layers = []
        for (inputs, outputs), flat in zip(shapes, numbers, strict=False):
            weight = flat.reshape(members, outputs, inputs) * min(1, math.sqrt(32 / inputs))
            self.layers.append((library.constant(weight), library.constant(0.1 * weight[..., :1])))

    def network(self, values: Array) -> Array:
        *hidden, (last_weight, last_bias) = self.layers
        for weight, bias in hidden:
            values = self.xp.tanh(weight @ values + bias)
        return last_weight @ values + last_bias

    def first_state(self, like: Array) -> State:
        zero = self.xp.zeros_like(like)
        return self.xp.tile(zero, (self.members, 4, 1)), self.xp.tile(zero, (self.members, 1))

    def advance(self, state: State, given: Array) -> State:
        xp, (values, total) = self.xp, state
        inputs = xp.concatenate([values, xp.broadcast_to(given, (self.members, *given.shape))], 1)
        return values + 0.02 * self.network(inputs), total + ((values - 1) ** 2).sum(1)

    def finish(self, state: State, given: Array) -> Array:
        return state[-1].mean(0)


class Navigator(Task):
    """A candidate is a network that drives the car. Arrays are [scenario, candidate]."""

    steps = 80
    spread = 1

    def __init__(self, library: Library, hidden: int, scenarios: int, iterations: int, seed: int):
        super().__init__(library)
        self.hidden, self.dimension, self.breadth = hidden, 8 * hidden + 2, hidden * scenarios
        low, high = (-150, 100, 0, 100, -100), (-100, 150, 0, 150, -50)
        drawn = np.random.default_rng(seed).uniform(low, high, (iterations, 1, scenarios, 5))
        self.starts = library.constant(drawn.transpose(0, 3, 2, 1).astype(np.float32, order="C"))
        # About what cemkit's trainer finds from its pilot episodes.
        self.input_scale = 0.009, 0.0066, 0.44, 0.07, 0.07
        self.goal_offset = 125, -75

    def begin(self, candidates: Array, iteration: Array) -> tuple[State, Array]:
        xp, hidden, starts = self.xp, self.hidden, self.starts[iteration]
        # The scaling of inputs and outputs goes into the weights, outside the loop.
        bias, *weights = candidates[: 6 * hidden].reshape(6, hidden, -1)
        weights = [scale * weight for scale, weight in zip(self.input_scale, weights, strict=True)]
        bias = bias - self.goal_offset[0] * weights[3] - self.goal_offset[1] * weights[4]
        speed, turn = candidates[6 * hidden :].reshape(2, hidden + 1, -1)
        scaled = xp.concatenate([bias, *weights, 40 * speed[:1] + 40, 40 * speed[1:], TURN * turn])
        x, y, heading = (starts[i] + xp.zeros_like(candidates[0]) for i in range(3))
        given = scaled, starts[3], starts[4]
        control = self.steer(x, y, heading, given)
        return (x, y, heading, *control, xp.zeros_like(x), xp.zeros_like(x)), given

    def network(self, weights: Array, inputs: list[Array]) -> tuple[Array, Array]:
        """Unit by unit, so that a compiler can keep the hidden layer in registers."""
        hidden = self.hidden

        def unit(first: int, stride: int, values: list[Array]) -> Array:
            terms = (weights[first + stride * i] * value for i, value in enumerate(values, 1))
            return sum(terms, weights[first])

        units = [self.leaky(unit(i, hidden, inputs)) for i in range(hidden)]
        return unit(6 * hidden, 1, units), unit(7 * hidden + 1, 1, units)

    def leaky(self, value: Array) -> Array:
        return self.xp.where(value > 0, value, 0.1 * value)

    def steer(self, x: Array, y: Array, heading: Array, given: Array) -> tuple[Array, Array]:
        weights, *goal = given
        speed, turn = self.network(weights, [x, y, heading, *goal])
        return self.xp.clip(speed, 0, 80), self.xp.clip(turn, -TURN, TURN)

    def advance(self, state: State, given: Array) -> State:
        """The state holds the next control, or XLA would repeat the network for each use of it."""
        xp, (x, y, heading, speed, turn, _, total), (_, goal_x, goal_y) = self.xp, state, given
        x, y = x + 0.1 * speed * xp.cos(heading), y + 0.1 * speed * xp.sin(heading)
        heading = heading + 0.1 * turn
        ahead, aside = goal_x - x, goal_y - y
        distance = xp.sqrt(ahead**2 + aside**2)
        astray = xp.abs(self.wrapped(xp.arctan2(aside, ahead) - heading))
        total = total + 2 * distance + 0.3 * (xp.abs(turn) + (speed + 1) * astray)
        return x, y, heading, *self.steer(x, y, heading, given), speed, total

    def finish(self, state: State, given: Array) -> Array:
        (x, y, *_, last_speed, total), (_, goal_x, goal_y) = state, given
        distance = self.xp.sqrt((goal_x - x) ** 2 + (goal_y - y) ** 2)
        reward = 1000 * (distance < 20) + 10_000 * ((distance < 10) & (last_speed < 5))
        return (total - reward).mean(0)
