from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NoReturn

from numpy.typing import ArrayLike

from . import _core, _simulator
from ._arguments import Floats, floats, numbers, refuse, refuse_type, whole
from ._bounds import refuse_lows_and_highs
from ._model import Model, ModelLike, as_model
from ._options import MpcOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclasses.dataclass(slots=True, eq=False)
class Plan:
    """`states` has the state in which the plan takes effect, then the one after each control."""

    controls: Floats
    states: Floats
    cost: float
    status: Literal["iteration_limit", "converged", "failed", "deadline"]
    iterations: int
    invalid: int
    feasible: bool
    violation: float
    terms: dict[str, float]

    @property
    def control(self) -> Floats:
        """The control to send now."""
        first: Floats = self.controls[0]
        return first


class Mpc:
    """Receding-horizon control, with a model or with a function that prices plans.

    A function takes controls as `[samples, horizon, controls]` and returns a cost for each sample.
    It knows the state itself, and needs `bounds`: a (low, high) for each control. `dt` is the
    length of its steps. `problem` picks one of a `batch`.
    """

    def __init__(
        self,
        model: ModelLike | Callable[[Any], Any],
        *,
        bounds: ArrayLike | None = None,
        dt: float | None = None,
        **options: Unpack[MpcOptions],
    ):
        self._model: Model | None = None
        if callable(model) and not isinstance(model, Model | type):
            ranges = _ranges(bounds)
            self._price = functools.partial(_simulator.price, model)
            self._control_size = len(ranges)
            # A function that is written for NumPy must not be handed a GPU's memory unasked.
            seconds = 1 if dt is None else float(floats("dt", dt, (), float))
            self._planner = _core.Planner(ranges, seconds, {"backend": "cpu", **options})
            return
        if bounds is not None or dt is not None:
            refuse("bounds or dt", "given", "left out for a model, which has its own")
        self._model = as_model(model)
        self._native = self._model._fields.native
        self._state_shape = (len(self._model.state_names),)
        self._control_size = len(self._model.control_names)
        self._planner = _core.Planner(self._native, {**self._model.plan_defaults, **options})

    @property
    def model(self) -> Model:
        """Its fields may change between calls, and the warm start stays."""
        return self._needed_model("model")

    @property
    def options(self) -> dict[str, Any]:
        """A copy. `set_options` changes them."""
        return self._planner.options()

    @property
    def backend(self) -> str:
        return self._planner.backend()

    def plan(self, state: ArrayLike | None = None) -> Plan:
        """Assumes that the last call's control was sent, and that a control period has passed."""
        if self._model is not None:
            return Plan(
                *self._planner.plan(self._native, floats("state", state, self._state_shape))
            )
        if state is not None:
            refuse_type("state", state, "left out, as the function knows it")
        return Plan(*self._planner.plan_by(self._price))

    def plan_batch(self, states: ArrayLike) -> list[Plan]:
        """The same for each problem of the `batch`."""
        self._needed_model("plan_batch")
        rows = floats("states", states, (None, *self._state_shape))
        return [Plan(*fields) for fields in self._planner.plan_batch(self._native, rows)]

    def set_elapsed(self, seconds: float) -> None:
        """For the next call: the time since the last, if it is not the control period."""
        self._planner.set_elapsed(float(floats("seconds", seconds, (), float)))

    def set_applied_control(self, control: ArrayLike, problem: int = 0) -> None:
        """For the next call: what was really sent last."""
        row = floats("control", control, (self._control_size,))
        self._planner.set_applied_control(row, whole("problem", problem))

    def set_initial_plan(self, controls: ArrayLike, problem: int = 0) -> None:
        """For the next call: where the search starts, in place of the warm start."""
        self._planner.set_initial_plan(self._rows(controls), whole("problem", problem))

    def add_candidate(self, controls: ArrayLike, problem: int = 0) -> None:
        """For the next call: a plan that competes with the sampled ones."""
        self._planner.add_candidate(self._rows(controls), whole("problem", problem))

    def roll_out(self, state: ArrayLike, controls: ArrayLike, problem: int = 0) -> Plan:
        """Prices the controls as the last call priced its plan, and changes nothing."""
        self._needed_model("roll_out")
        start, rows = floats("state", state, self._state_shape), self._rows(controls)
        return Plan(*self._planner.roll_out(self._native, start, rows, whole("problem", problem)))

    def elite_states(self, most: int, problem: int = 0) -> list[Floats]:
        """The predicted states of evenly spaced elites of the last call, best first."""
        return self._planner.elite_states(whole("most", most), whole("problem", problem))

    def reset(self, problem: int | None = None) -> None:
        """Forgets all but the options."""
        if problem is None:
            self._planner.reset()
        else:
            self._planner.reset_problem(whole("problem", problem))

    def set_options(self, **options: Unpack[MpcOptions]) -> None:
        """Changes those that are named, and keeps the warm start."""
        self._planner.set_options(dict(options))

    def set_bounds(self, bounds: ArrayLike) -> None:
        """For a function. A model's bounds follow its fields."""
        if self._model is not None:
            raise _core.InputError("set_bounds is for a function; set the model's fields instead")
        self._planner.set_bounds(_ranges(bounds))

    def __reduce__(self) -> NoReturn:
        raise TypeError("an Mpc cannot be copied or pickled: make a new one from its model")

    def _rows(self, controls: ArrayLike) -> Floats:
        return floats("controls", controls, (None, self._control_size))

    def _needed_model(self, call: str) -> Model:
        if self._model is None:
            raise _core.InputError(f"{call} needs a model, but this planner has a function")
        return self._model


def _ranges(bounds: ArrayLike | None) -> Floats:
    if bounds is None:
        refuse("bounds", "missing", "given with a function: a (low, high) for each control")
    ranges = numbers("bounds", bounds)
    refuse_lows_and_highs(bounds)
    return floats("bounds", ranges[None] if ranges.shape == (2,) else ranges, (None, 2))
