"""Runs policies through the episodes of a Gymnasium environment."""

from __future__ import annotations

import contextlib
import itertools
import multiprocessing
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import Floats, refuse, refuse_type, whole
from ._core import InputError
from ._policy import Policy

STEPS_IF_UNLIMITED = 1000

# Gives a cost for each policy and seed, as [policy, seed].
Pricer: TypeAlias = Callable[[Sequence[Policy], Sequence[int]], NDArray[np.float64]]


class Environment:
    def __init__(self, source: Any, steps: int | None, cleanup: contextlib.ExitStack):
        try:
            import gymnasium
        except ImportError as error:
            raise ImportError("cemkit.train needs Gymnasium: pip install gymnasium") from error

        env = source
        if isinstance(source, str):
            env = gymnasium.make(source)
        elif callable(source):
            env = source()
        if not isinstance(env, gymnasium.Env):
            refuse_type("env", env, "a Gymnasium environment, its id, or a function that makes one")
        if env is not source:
            cleanup.callback(env.close)

        sees = env.observation_space
        self._actions: Any = env.action_space
        if not isinstance(sees, gymnasium.spaces.Box) or len(sees.shape) != 1:
            refuse("the observation space", sees, "a Box of one axis, as FlattenObservation gives")
        self._discrete = isinstance(self._actions, gymnasium.spaces.Discrete)
        is_box = isinstance(self._actions, gymnasium.spaces.Box)
        if not (self._discrete or (is_box and np.issubdtype(self._actions.dtype, np.floating))):
            refuse("the action space", self._actions, "Discrete, or a Box of floats")

        self._env: Any = env
        spec = env.spec
        self.name: str = spec.id if spec else type(env.unwrapped).__name__
        limit = (spec.max_episode_steps if spec else None) or STEPS_IF_UNLIMITED
        self._steps = whole("steps", limit if steps is None else steps, least=1)
        # It is a return of whole episodes.
        is_whole = spec and (steps is None or self._steps >= limit)
        self.reward_threshold: float | None = spec.reward_threshold if is_whole else None
        self.inputs: int = sees.shape[0]
        self.outputs = int(self._actions.n if self._discrete else self._actions.low.size)

    def output_scaling(self) -> dict[str, Any]:
        """Makes outputs from -1 to 1 span the bounds, or gives each choice an output."""
        if self._discrete:
            return {"choices": self._actions.start + np.arange(self.outputs)}
        largest = float(np.finfo(np.float32).max)
        ends = np.array([self._actions.low.ravel(), self._actions.high.ravel()], float)
        # A policy clips in float32, which must not round a limit outwards.
        rounded = np.clip(ends, -largest, largest).astype(np.float32)
        outwards = [rounded[0] < ends[0], rounded[1] > ends[1]]
        low, high = np.where(outwards, np.nextafter(rounded, rounded[::-1]), rounded).astype(float)
        bounded = (low > -largest) & (high < largest)
        offset = np.where(bounded, (low + high) / 2, np.clip(0, low, high))
        scale = np.where(bounded, (high - low) / 2, 1)
        return {"output_offset": offset, "output_scale": scale, "low": low, "high": high}

    def input_scaling(self, seeds: Sequence[int]) -> dict[str, Any]:
        """By the trainer's rule, from episodes under random actions."""
        seen = []

        def wander(observation: Any) -> Any:
            seen.append(np.array(observation, np.float32))
            return self._actions.sample()

        for seed in seeds:
            self._actions.seed(seed)
            self._episode(wander, seed)
        if wrong := {row.shape for row in seen} - {(self.inputs,)}:
            refuse("the shape of an observation", wrong.pop(), f"its space's, ({self.inputs},)")
        offset, scale = _core.input_scaling(np.array(seen), self.inputs)
        return {"input_offset": offset, "input_scale": scale}

    def costs(self, policy: Policy, seeds: Sequence[int]) -> list[float]:
        def act(observation: Any) -> Any:
            try:
                return self._action(policy.act(observation))
            except InputError as error:
                raise _Diverged from error

        return [self._episode(act, seed) for seed in seeds]

    def _action(self, control: Floats) -> Any:
        if self._discrete:
            return int(control[0])
        return control.reshape(self._actions.shape).astype(self._actions.dtype, copy=False)

    def _episode(self, act: Callable[[Any], Any], seed: int) -> float:
        observation, _ = self._env.reset(seed=seed)
        cost = 0.0
        try:
            for _ in range(self._steps):
                observation, reward, terminated, truncated, _ = self._env.step(act(observation))
                cost -= float(reward)
                if terminated or truncated:
                    break
        except _Diverged:
            return np.nan
        return cost


class _Diverged(Exception):
    """A policy refused an observation that is not finite."""


@contextlib.contextmanager
def pricer(environment: Environment, workers: int) -> Iterator[Pricer]:
    if workers == 1:
        yield lambda policies, seeds: np.array([environment.costs(one, seeds) for one in policies])
        return
    # Forking copies any environment, where pickling would not.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _adopt, (environment,))

    def price(policies: Sequence[Policy], seeds: Sequence[int]) -> NDArray[np.float64]:
        share = max(len(policies) // (4 * workers), 1)
        return np.array(list(pool.map(_costs, policies, itertools.repeat(seeds), chunksize=share)))

    try:
        yield price
    finally:
        pool.shutdown(cancel_futures=True)


_workers_environment: Environment


def _adopt(environment: Environment) -> None:
    global _workers_environment
    _workers_environment = environment
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers


def _costs(policy: Policy, seeds: Sequence[int]) -> list[float]:
    return _workers_environment.costs(policy, seeds)
