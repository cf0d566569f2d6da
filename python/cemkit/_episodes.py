"""Runs a controller through whole episodes of a model.

Episodes begin at the rows of `starts`, or else the model draws that many. `record=True` keeps every
step in the result's `recorded`, and `page=True` draws its `page`.
"""

from __future__ import annotations

import dataclasses
import html
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from . import _core
from ._arguments import NOTHING, File, Floats, floats, refuse, whole
from ._model import Model, ModelLike, as_model, named_in_errors
from ._options import ComputeOptions, MpcOptions
from ._origin import model_for, require_tables
from ._policy import Policy, record_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclasses.dataclass(frozen=True)
class Page:
    """A replay with plots, as one HTML file that works offline. A notebook shows it inline."""

    html: str = dataclasses.field(repr=False)

    def save(self, file: File) -> None:
        _core.write_file(file, self.html.encode())

    def _repr_html_(self) -> str:
        # Without allow-same-origin, the page's script cannot reach the notebook.
        return (
            f'<iframe sandbox="allow-scripts" title="cemkit" srcdoc="{html.escape(self.html)}" '
            'style="width: 100%; height: 720px; border: 0"></iframe>'
        )


class ShowsPage:
    page: Page | None

    def _repr_html_(self) -> str | None:
        return None if self.page is None else self.page._repr_html_()


@dataclasses.dataclass(frozen=True, eq=False)
class Episode:
    """`states` has the state before each step, and then the final one."""

    states: Floats
    controls: Floats
    costs: Floats
    terms: dict[str, Floats]
    cost: float
    final_cost: float
    violation: float
    success: bool


@dataclasses.dataclass(frozen=True)
class Score:
    """`cost` is the mean. A rate is None unless the model defines `success` or `violation`."""

    backend: str
    episodes: int
    cost: float
    success_rate: float | None
    violation_rate: float | None


@dataclasses.dataclass(frozen=True)
class Run(Score, ShowsPage):
    recorded: list[Episode] = dataclasses.field(repr=False)
    page: Page | None = dataclasses.field(repr=False)


@dataclasses.dataclass(frozen=True)
class ClosedLoopRun(Run):
    times_ms: Floats = dataclasses.field(repr=False, compare=False)
    median_ms: float
    p99_ms: float
    max_ms: float
    failed_plans: int
    infeasible_plans: int
    mean_iterations: float
    plan_terms: dict[str, float]


def evaluate(
    model: ModelLike,
    policy: Policy,
    *,
    episodes: int = 100,
    starts: ArrayLike | None = None,
    record: bool = False,
    page: bool = False,
    **options: Unpack[ComputeOptions],
) -> Run:
    """Scores a policy. Drawn starts are never those that training used."""
    packed = record_of(policy)
    model = model_for(policy, model)
    run = _prepare(model, episodes, starts, record, page)
    require_tables(policy, model)
    with named_in_errors(model):
        return Run(**_finish(model, run.evaluate(packed, dict(options))))


def run_closed_loop(
    model: ModelLike,
    *,
    episodes: int = 10,
    starts: ArrayLike | None = None,
    plant: Model | None = None,
    initial_plan: ArrayLike | None = None,
    candidates: Sequence[ArrayLike] = (),
    record: bool = False,
    page: bool = False,
    **options: Unpack[MpcOptions],
) -> ClosedLoopRun:
    """Simulates the model under MPC, or `plant`: the same model with other fields."""
    model = as_model(model)
    plant = as_model(model if plant is None else plant)
    with named_in_errors(plant, model):
        result = _prepare(model, episodes, starts, record, page).closed_loop(
            {**model.plan_defaults, **options},
            plant._fields.native,
            NOTHING if initial_plan is None else _controls("initial_plan", initial_plan, model),
            [_controls("a candidate", candidate, model) for candidate in candidates],
        )
    return ClosedLoopRun(**_finish(model, result))


def run_open_loop(
    model: ModelLike,
    controls: ArrayLike,
    *,
    episodes: int = 1,
    starts: ArrayLike | None = None,
    record: bool = False,
    page: bool = False,
    seed: int = 0,
) -> Run:
    """Applies the same rows of controls, clipped to the bounds, in each episode."""
    model = as_model(model)
    run = _prepare(model, episodes, starts, record, page)
    with named_in_errors(model):
        result = run.open_loop(_controls("controls", controls, model), {"seed": seed})
    return Run(**_finish(model, result))


def _controls(name: str, controls: ArrayLike, model: Model) -> Floats:
    return floats(name, controls, (None, len(model.control_names)))


def _prepare(
    model: Model, episodes: int, starts: ArrayLike | None, record: bool, page: bool
) -> _core.Run:
    rows = NOTHING
    if starts is not None:
        rows = floats("starts", starts, (None, len(model.state_names)))
        if len(rows) == 0:
            refuse("the number of starts", 0, "at least 1")
    count = whole("episodes", episodes, least=1)
    return _core.Run(model._fields.native, count, rows, bool(record), bool(page))


def _finish(model: Model, result: dict[str, Any]) -> dict[str, Any]:
    terms = model._fields.native.term_names()
    for episode in result["recorded"]:
        steps = len(episode["costs"])
        episode["states"] = episode["states"].reshape(steps + 1, -1)
        episode["controls"] = episode["controls"].reshape(steps, len(model.control_names))
        columns = episode["terms"].reshape(steps, len(terms)).T
        episode["terms"] = dict(zip(terms, columns, strict=True))
    recorded = [Episode(**episode) for episode in result["recorded"]]
    return {**result, "recorded": recorded, "page": result["page"] and Page(result["page"])}
