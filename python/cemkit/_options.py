"""The options' names and types, for type checkers. docs/reference.md says what they mean."""

from collections.abc import Sequence
from typing import Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from ._arguments import File

Activation: TypeAlias = Literal["leaky_relu", "relu", "linear", "tanh", "silu"]


class ComputeOptions(TypedDict, total=False):
    backend: Literal["auto", "cpu", "cuda"]
    instruction_set: Literal["auto", "baseline", "avx2", "avx512"]
    threads: int
    seed: int
    cuda_stream: int
    kernel_cache: File


class SearchOptions(ComputeOptions, total=False):
    samples: int
    elite_fraction: float
    iterations: int
    tolerance: float
    covariance: Literal["diagonal", "full"]
    smoothing: float
    noise: float
    noise_schedule: Literal["constant", "decreasing"]
    min_spread: float


class OptimizerOptions(SearchOptions, total=False):
    lower: ArrayLike
    upper: ArrayLike


class MpcOptions(SearchOptions, total=False):
    method: Literal["cem", "icem", "mppi"]
    horizon: int
    knots: int
    spread: float
    control_spread: ArrayLike
    warm_start: bool
    discount: float
    rollouts: int
    risk: Literal["mean", "worst", "cvar"]
    cvar_fraction: float
    colour: float
    keep_fraction: float
    population_decay: float
    temperature: float
    deadline_ms: float
    control_period: float
    delay: float
    rate_limit: ArrayLike
    batch: int
    extra_candidates: int


class TrainerOptions(SearchOptions, total=False):
    hidden: int | Sequence[int]
    activation: Activation
    spread: float
    scenarios: int
    searches: int
    exploring_iterations: int
    validation_episodes: int
    time_budget: float
    target_cost: float | None
    target_success: float | None
