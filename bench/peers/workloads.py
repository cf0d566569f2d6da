"""The size of each workload. All but ask and tell are in workloads.cpp too, by the same name."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from .equations import NUMPY, CartPole, DiffDrive, Floats, Learned, Library, Navigator, Task

ASK_AND_TELL_START = 100.0
MPPI_TEMPERATURE = 10.0
VALIDATION_EPISODES = 1024
VALIDATION_INTERVAL = 10


@dataclass(frozen=True)
class Rollouts:
    """A search that prices its candidates on a task, from a mean of zero."""

    task: Callable[[Library], Task]
    samples: int
    iterations: int = 1
    elite_fraction: float = 0.1
    noise: float = 0
    method: str = "cem"
    judge: Callable[[Library], Task] | None = None
    """What prices the solution, if not the task."""

    @property
    def elites(self) -> int:
        return int(self.elite_fraction * self.samples)

    def is_heavy(self, task: Task) -> bool:
        """Whether a call is so long that only the forms that can win are worth a trial."""
        return self.iterations * self.samples * task.breadth > 1 << 16

    def finalists(self, means: Floats, leaders: Floats) -> Floats:
        """What cemkit chooses its result from, given each iteration's mean and best candidate."""
        if self.judge:
            # After one iteration the mean is no better than chance, so both sides give the leader.
            return means[::-VALIDATION_INTERVAL] if self.iterations > 1 else leaders
        return np.concatenate([means[-1:], leaders])

    def costs(self, solutions: Floats) -> Floats:
        """Of each row."""
        return np.asarray((self.judge or self.task)(NUMPY).costs(solutions.T))

    def starting_cost(self) -> float:
        return float(self.costs(np.zeros((1, self.task(NUMPY).dimension), np.float32))[0])


@dataclass(frozen=True)
class AskAndTell:
    """Minimises a vector's length, from ASK_AND_TELL_START with a standard deviation of 1."""

    dimension: int
    samples: int
    iterations: int
    elite_fraction: float = 0.1
    method: str = "ask-tell"

    def costs(self, solutions: Floats) -> Floats:
        return np.asarray(np.linalg.norm(solutions.astype(float), axis=1))

    def starting_cost(self) -> float:
        return ASK_AND_TELL_START * math.sqrt(self.dimension)


Workload = Rollouts | AskAndTell


def training(hidden: int, samples: int, elites: float, scenarios: int, iterations: int) -> Rollouts:
    task = partial(Navigator, hidden=hidden, scenarios=scenarios, iterations=iterations, seed=0)
    judge = partial(Navigator, hidden=hidden, scenarios=VALIDATION_EPISODES, iterations=1, seed=1)
    return Rollouts(task, samples, iterations, elites, noise=0.3, judge=judge)


def learned(steps: int, depth: int, width: int, members: int = 1) -> Rollouts:
    return Rollouts(partial(Learned, steps=steps, depth=depth, width=width, members=members), 2048)


WORKLOADS: dict[str, Workload] = {
    "train-small": training(5, 800, 0.3, 6, 100),
    "train-large": training(16, 16_384, 0.05, 32, 1),
    "cartpole": Rollouts(CartPole, 4096, iterations=4),
    "diffdrive-256": Rollouts(DiffDrive, 256),
    "diffdrive-2k": Rollouts(DiffDrive, 2048),
    "diffdrive-16k": Rollouts(DiffDrive, 16_384),
    "diffdrive-1m": Rollouts(DiffDrive, 1 << 20),
    "learned": learned(100, 2, 32),
    "learned-2x64": learned(25, 2, 64),
    "learned-2x128": learned(25, 2, 128),
    "learned-2x256": learned(25, 2, 256),
    "learned-4x200": learned(25, 4, 200),
    "learned-2x512": learned(25, 2, 512),
    "learned-5x4x200": learned(25, 4, 200, members=5),
    "mppi-cartpole": Rollouts(CartPole, 4096, method="mppi"),
    "mppi-diffdrive": Rollouts(DiffDrive, 2048, method="mppi"),
    "ask-tell-10": AskAndTell(10, 512, 5),
    "ask-tell-1k": AskAndTell(1000, 512, 5),
    "ask-tell-100k": AskAndTell(100_000, 256, 2),
}
