from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import Floats, floats, numbers
from ._options import OptimizerOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Optimizer:
    """Minimises any function of a vector. The caller prices the candidates:

        while not optimizer.done:
            optimizer.tell([cost(x) for x in optimizer.ask()])

    `std`, `lower` and `upper` are each a vector like `mean`, or one number for all. A pickled
    optimiser goes on exactly as the original would.
    """

    def __init__(self, mean: ArrayLike, std: ArrayLike, **options: Unpack[OptimizerOptions]):
        centre = floats("mean", mean, (None,))

        def like_mean(name: str, value: object) -> Floats:
            given = numbers(name, value)
            return floats(name, given if given.ndim else np.full(len(centre), given), centre.shape)

        keywords: dict[str, Any] = dict(options)
        for name in keywords.keys() & {"lower", "upper"}:
            if np.size(keywords[name]):
                keywords[name] = like_mean(name, keywords[name]).tolist()
        self._arguments = centre, like_mean("std", std), keywords
        self._search = _core.Search(*self._arguments)

    def ask(self) -> Floats:
        """The candidates, as `[samples, dimension]`. They stay the same until `tell`."""
        return self._search.ask()

    def tell(self, costs: ArrayLike) -> bool:
        """Refits. NaN and infinite costs rank last. If all are, it returns False and does not."""
        return self._search.tell(floats("costs", costs, (None,), float))

    @property
    def mean(self) -> Floats:
        return self._search.mean()

    @property
    def std(self) -> Floats:
        return self._search.stddev()

    @property
    def covariance(self) -> NDArray[np.float64]:
        return np.reshape(self._search.covariance(), (len(self.mean), -1))

    @property
    def best(self) -> Floats:
        """The candidate with the lowest cost so far."""
        return self._search.best()

    @property
    def best_cost(self) -> float:
        return self._search.best_cost()

    @property
    def invalid(self) -> int:
        """How many costs so far were NaN or infinite."""
        return self._search.invalid()

    @property
    def iterations(self) -> int:
        return self._search.iterations()

    @property
    def converged(self) -> bool:
        return self._search.converged()

    @property
    def done(self) -> bool:
        """Whether it has converged or reached the limit of iterations. It may go on regardless."""
        return self._search.done()

    @property
    def options(self) -> dict[str, Any]:
        return self._search.options()

    @property
    def backend(self) -> str:
        return self._search.backend()

    def __getstate__(self) -> tuple[Any, ...]:
        mean, std, keywords = self._arguments
        # A stream's address means nothing in another process.
        return (mean, std, {**keywords, "cuda_stream": 0}), self._search.snapshot()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._arguments, snapshot = state
        self._search = _core.Search(*self._arguments)
        self._search.restore(snapshot)


@dataclasses.dataclass(frozen=True, eq=False)
class Minimum:
    """`x` is the best candidate. For a noisy function, the final `mean` is the better estimate."""

    x: Floats
    cost: float
    mean: Floats
    std: Floats
    iterations: int
    converged: bool


def minimize(
    function: Callable[[Floats], Any],
    mean: ArrayLike,
    std: ArrayLike = 1,
    *,
    vectorized: bool = False,
    **options: Unpack[OptimizerOptions],
) -> Minimum:
    """Runs an `Optimizer` until done. A `vectorized` function takes all candidates, as rows."""
    search = Optimizer(mean, std, **options)
    while not search.done:
        candidates = search.ask()
        search.tell(function(candidates) if vectorized else [function(x) for x in candidates])
    if not np.isfinite(search.best_cost):
        raise _core.Error("the function's value was NaN or infinite for every candidate")
    return Minimum(
        search.best, search.best_cost, search.mean, search.std, search.iterations, search.converged
    )
