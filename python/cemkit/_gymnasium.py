"""Trains a policy on a Gymnasium environment, by the trainer's method, through `Optimizer`."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._arguments import Floats, floats, refuse, whole
from ._environment import Environment, pricer
from ._optimizer import Optimizer
from ._options import Activation, SearchOptions
from ._policy import Layer, Policy

if TYPE_CHECKING:
    from typing_extensions import Unpack

# An episode costs a thousand times what a compiled one does, so these are far below the trainer's.
SEARCH_DEFAULTS = {"samples": 64, "iterations": 100, "noise": 0.7, "threads": 1, "seed": 0}
PILOT_EPISODES = 16
VALIDATION_INTERVAL = 5


@dataclasses.dataclass(frozen=True)
class EnvironmentProgress:
    """The best policy so far, and its mean cost on the validation episodes."""

    iteration: int
    cost: float
    policy: Policy


def train(
    env: Any,
    *,
    hidden: int | Sequence[int] = (16,),
    activation: Activation = "tanh",
    spread: float = 1,
    scenarios: int = 2,
    searches: int = 4,
    exploring_iterations: int = 30,
    validation_episodes: int = 32,
    steps: int | None = None,
    time_budget: float = 0,
    target_cost: float | None = None,
    workers: int = 1,
    report: Callable[[EnvironmentProgress], object] | None = None,
    **options: Unpack[SearchOptions],
) -> Policy:
    """Trains on an environment, given as an instance, an id or a function that makes one.

    A cost is a negated return. Training stops early once the policy is clearly below `target_cost`,
    by default the environment's negated `reward_threshold`. `steps` cuts episodes short. `workers`
    processes share the episodes, with the same result for any number. `report` is called after each
    validation.
    """
    began = time.monotonic()
    if unknown := options.keys() - SearchOptions.__optional_keys__:
        known = [*train.__kwdefaults__, *SearchOptions.__optional_keys__]  # type: ignore[misc]
        _core.find_name("option", unknown.pop(), known)
    counts = {
        "scenarios": scenarios,
        "searches": searches,
        "exploring_iterations": exploring_iterations,
        "validation_episodes": validation_episodes,
        "workers": workers,
    }
    for name, count in counts.items():
        whole(name, count, least=1)
    if not floats("time_budget", time_budget, ()) >= 0:
        refuse("time_budget", time_budget, "at least 0")
    budget = time_budget or np.inf
    keywords: Any = {**SEARCH_DEFAULTS, **options}

    with contextlib.ExitStack() as cleanup:
        environment = Environment(env, steps, cleanup)
        network = _Network(environment, hidden, activation)
        # The first is made apart, so that it checks the options before anything uses them.
        rivals = [Optimizer(np.zeros(network.size), spread, **keywords)]
        random = np.random.default_rng(keywords["seed"])

        def draw_seeds(count: int) -> list[int]:
            return [int(seed) for seed in random.integers(2**31, size=count)]

        for seed in draw_seeds(searches - 1):
            rivals.append(Optimizer(rivals[0].mean, spread, **{**keywords, "seed": seed}))
        if target_cost is None and environment.reward_threshold is not None:
            target_cost = -environment.reward_threshold
        target = -np.inf if target_cost is None else floats("target_cost", target_cost, (), float)
        network.scaling |= environment.input_scaling(draw_seeds(PILOT_EPISODES))
        validation_seeds = draw_seeds(validation_episodes)
        price = cleanup.enter_context(pricer(environment, workers))

        best: EnvironmentProgress | None = None
        for iteration in itertools.count(1):
            seeds = draw_seeds(scenarios)
            for rival in rivals:
                rival.tell(price([network.policy(x) for x in rival.ask()], seeds).mean(axis=1))
            spent = (time.monotonic() - began) / budget
            over = spent >= 1 or all(rival.done for rival in rivals)
            choosing = len(rivals) > 1 and (iteration >= exploring_iterations or spent >= 0.5)
            if iteration % VALIDATION_INTERVAL and not over and not choosing:
                continue

            policies = [network.policy(rival.mean) for rival in rivals]
            costs = price(policies, validation_seeds)
            means = np.where(np.isfinite(costs).all(axis=1), costs.mean(axis=1), np.inf)
            leader = int(means.argmin())
            if choosing:
                rivals = [rivals[leader]]
            if means[leader] < (best.cost if best else np.inf):
                best = EnvironmentProgress(iteration, float(means[leader]), policies[leader])
                # Two standard errors keep a lucky draw of episodes from ending the run.
                over |= bool(best.cost + 2 * costs[leader].std() / costs.shape[1] ** 0.5 <= target)
            if best and report:
                report(dataclasses.replace(best, iteration=iteration))
            if over:
                break
    if best is None:
        raise _core.Error("no policy had a finite return in every validation episode")
    return best.policy


class _Network:
    """Makes policies of one shape from vectors of weights."""

    def __init__(
        self, environment: Environment, hidden: int | Sequence[int], activation: Activation
    ):
        widths = [whole("a width in hidden", width, least=1) for width in np.ravel(hidden)]
        self._shapes = list(itertools.pairwise([environment.inputs, *widths, environment.outputs]))
        self._activations: list[Activation] = [*[activation] * len(widths), "linear"]
        self._task = environment.name
        self.size = sum((inputs + 1) * outputs for inputs, outputs in self._shapes)
        self.scaling = environment.output_scaling()

    def policy(self, weights: Floats) -> Policy:
        layers = []
        for (inputs, outputs), activation in zip(self._shapes, self._activations, strict=True):
            mine, weights = np.split(weights, [(inputs + 1) * outputs])
            units = mine.reshape(outputs, inputs + 1)
            layers.append(Layer(units[:, 1:], units[:, 0], activation))
        return Policy(layers, task=self._task, **self.scaling)
