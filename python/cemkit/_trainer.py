from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from . import _core
from ._arguments import refuse, refuse_type
from ._core import Checkpoint
from ._episodes import Page, Score, ShowsPage
from ._model import ModelLike, as_model, named_in_errors
from ._options import TrainerOptions
from ._origin import model_for, require_tables
from ._policy import Policy, policy_from, record_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Validation(NamedTuple):
    """How a policy does on the episodes that choose among policies."""

    cost: float
    success_rate: float | None
    violation: float | None


@dataclasses.dataclass(frozen=True)
class TrainingProgress:
    """`cost` is the latest iteration's lowest. `validation` is of the best policy so far."""

    iteration: int
    cost: float
    spread: float
    validation: Validation | None


@dataclasses.dataclass(frozen=True)
class TrainingResult(ShowsPage):
    """`score` is on episodes that played no part in training or in choosing the policy."""

    policy: Policy
    score: Score
    iterations: int
    converged: bool
    validation: Validation
    stopped: Literal["target", "converged", "iteration_limit", "time_budget", "interrupted"] | None
    page: Page | None = dataclasses.field(default=None, repr=False)


class Trainer:
    """Evolves the weights of a small network that controls a model with `start` and `steps`.

    It copies the model. It searches around `policy`, or goes on from `checkpoint`, if one is given.
    """

    def __init__(
        self,
        model: ModelLike,
        *,
        policy: Policy | None = None,
        checkpoint: Checkpoint | None = None,
        **options: Unpack[TrainerOptions],
    ):
        if policy is not None and checkpoint is not None:
            refuse("policy", "given", "left out with a checkpoint")
        start = None if policy is None else record_of(policy)
        model = as_model(model) if policy is None else model_for(policy, model)
        native, keywords = model._fields.native, {**model.train_defaults, **options}
        if policy is not None and native.is_task(policy.task):
            require_tables(policy, model)
        if not isinstance(checkpoint, Checkpoint | None):
            refuse_type("checkpoint", checkpoint, "a cemkit.Checkpoint, as from Checkpoint.load")
        with named_in_errors(model):
            if checkpoint is not None:
                self._training = _core.Training(native, dict(options), checkpoint)
            elif start is not None:
                self._training = _core.Training(native, keywords, start)
            else:
                self._training = _core.Training(native, keywords)
        self._given_tables = {
            name for name, table in model._fields.tables.items() if table is not None
        }

    @property
    def options(self) -> dict[str, Any]:
        return self._training.options()

    @property
    def done(self) -> bool:
        return self._training.done()

    def step(self) -> TrainingProgress:
        """Runs one iteration, unless done."""
        return _progress(self._training.step())

    def result(self) -> TrainingResult:
        """The result so far."""
        return _result(self._training.result(), self._given_tables)

    def run(
        self, report: Callable[[TrainingProgress], object] | None = None, *, page: bool = False
    ) -> TrainingResult:
        """Steps until done, and reports each iteration.

        After Ctrl-C, `result` has the best policy so far, and `run` goes on as if unbroken.
        """
        tell = report or (lambda _: None)
        if page:
            record = self._training.run_with_page(lambda step: tell(_progress(step)))
            return _result(record, self._given_tables)
        while not self.done:
            tell(self.step())
        return self.result()

    def interrupt(self) -> None:
        """Makes the trainer done. Any thread may call it."""
        self._training.interrupt()

    def checkpoint(self) -> Checkpoint:
        return self._training.checkpoint()


def _progress(record: dict[str, Any]) -> TrainingProgress:
    record["validation"] = record["validation"] and Validation(*record["validation"])
    return TrainingProgress(**record)


def _result(record: dict[str, Any], given_tables: set[str]) -> TrainingResult:
    # A task's own tables may round differently on another machine.
    checksums = record["policy"]["tables"]
    record["policy"]["tables"] = {name: checksums[name] for name in sorted(given_tables)}
    record["policy"] = policy_from(record["policy"])
    record["score"] = Score(**record["score"])
    record["validation"] = Validation(*record["validation"])
    if "page" in record:
        record["page"] = Page(record["page"])
    return TrainingResult(**record)
