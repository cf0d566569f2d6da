"""Traces a model that is written in Python into the header that a user of C++ would write."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Callable, Iterator, Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np

from . import _stand_ins
from ._arguments import numbers, read_only, refuse, refuse_type
from ._bounds import could_be_lows_and_highs, refuse_lows_and_highs
from ._core import InputError
from ._cpp import Member, Struct, listed, named, require_name, statements
from ._tables import Grid, Mlp, Path
from ._traced import Traced, condition, number

STRUCT = "PythonModel"
# The engine finds these by name.
KEPT_NAMES = {"dt": "float", "steps": "int"}
MOST_NUMBERS_IN_A_FIELD = 4096
LEAST_MLP_WIDTH = 256

STATE = "State<T> s"
STATE_AND_CONTROL = "State<T> s, Control<T> u"
WITH_CONTEXT = "State<T> s, Control<T> u, const auto& context"
RANDOM = "cem::Random<T>& random"


def write_header(model: object, fields: Mapping[str, Any]) -> str:
    """The text depends on the fields' names and shapes, but not on their values."""
    text = _Header(model, fields).text()
    if text != _Header(model, fields).text():
        raise InputError(
            f"{type(model).__name__} gives other results each time it is traced, and the engine "
            "would repeat the first. For np.random, use the `random` that start and randomize are "
            "given, or declare `noise`"
        )
    return text


def _field(index: int, name: str, value: Any) -> Member:
    require_name("the name of a field", name)
    identifier = f"f{index}"
    if name in KEPT_NAMES:
        return Member(name, name, type=KEPT_NAMES[name])
    if isinstance(value, Mlp):
        sizes = f"{value.inputs}, {value.outputs}, {max(value.width, LEAST_MLP_WIDTH)}"
        return Member(name, identifier, type=f"cem::Mlp<{sizes}>")
    if isinstance(value, Grid | Path):
        return Member(
            name, identifier, type="cem::Grid" if isinstance(value, Grid) else "cem::Path"
        )
    array = numbers(name, value)
    if not 1 <= array.size <= MOST_NUMBERS_IN_A_FIELD:
        rule = f"between 1 and {MOST_NUMBERS_IN_A_FIELD}; a cemkit.Grid holds more"
        refuse(f"the size of {name}", array.size, rule)
    return Member(
        name, identifier, array.shape, "bool" if np.asarray(value).dtype == bool else "float"
    )


@contextlib.contextmanager
def _replacing(attributes: dict[str, Any], stand_ins: Mapping[str, Any]) -> Iterator[None]:
    """In the model itself, as a closure or a bound method may hold on to it."""
    before = dict(attributes)
    attributes.update(stand_ins)
    try:
        yield
        for name, value in {**before, **stand_ins}.items():
            if attributes.get(name) is not value:
                raise InputError(f"it assigns self.{name}, but only the state lasts between steps")
    finally:
        attributes.clear()
        attributes.update(before)


class _Header:
    def __init__(self, model: Any, fields: Mapping[str, Any]):
        self.model = model
        self.values = fields
        self.fields = [_field(index, *item) for index, item in enumerate(fields.items())]
        for part in (
            "state",
            "control",
            "step",
            "cost",
            *(() if self.has("choices") else ("bounds",)),
        ):
            if not self.has(part):
                raise InputError(f"{type(model).__name__} needs `{part}`, as every model does")
        for name in KEPT_NAMES:
            if self.has(name) and name not in fields:
                refuse_type(
                    name, getattr(type(model), name, getattr(model, name)), "a plain number"
                )
        self.state = Struct.declared("State", model.state)
        self.control = Struct.declared("Control", model.control)
        self.structs = {"State": self.state, "Control": self.control}
        if self.has("noise"):
            self.structs["Noise"] = Struct.declared("Noise", model.noise)

    def has(self, part: str) -> bool:
        return getattr(self.model, part, None) is not None

    def text(self) -> str:
        # `randomize` comes first, because it gives the context its parameters.
        parts: dict[str, Callable[[], str]] = {
            "randomize": self.randomize,
            "choices": self.choices,
            "bounds": self.bounds,
            "start": self.start,
            "observe": self.observe,
            "step": self.step,
            "cost": self.cost,
            "violation": lambda: self.scalar("violation", WITH_CONTEXT),
            "final_cost": lambda: self.scalar("final_cost", STATE_AND_CONTROL),
            "success": lambda: self.test("success", STATE_AND_CONTROL),
            "done": lambda: self.test("done", STATE),
            "draw": self.draw,
        }
        functions = [self.in_part(name, write) for name, write in parts.items() if self.has(name)]
        structs = [struct.definition() for struct in self.structs.values()]
        return f"#include <cem/model.hpp>\n\n{self.opening()}{''.join(structs + functions)}}};\n"

    def in_part(self, part: str, write: Callable[[], str]) -> str:
        try:
            return write()
        except InputError as error:
            error.args = (f"{type(self.model).__name__}.{part}: {error}",)
            raise

    def opening(self) -> str:
        if not self.fields:
            return f"struct {STRUCT} {{\n"
        members = "".join(f"  {field.declaration()}{{}};\n" for field in self.fields)
        return (
            f"struct PythonFields {{\n{members}  {listed(self.fields)}\n}};\n\n"
            f"struct {STRUCT} : PythonFields {{\n  {named(self.fields)}\n"
        )

    def stand_in(self, field: Member, has_context: bool) -> Any:
        value = self.values[field.name]
        if isinstance(value, Grid):
            return _stand_ins.GridField(field.identifier)
        if isinstance(value, Path):
            return _stand_ins.PathField(field.identifier)
        if isinstance(value, Mlp):
            return _stand_ins.mlp_field(field.identifier, value, has_context)
        if field.shape:
            return read_only(field.traced(""))
        return Traced("static_cast<float>(steps)") if field.type == "int" else field.traced("")

    def context(self, part: str) -> SimpleNamespace:
        context = SimpleNamespace(
            step=Traced("static_cast<float>(context.step)"),
            time=Traced("static_cast<float>(context.time)"),
            previous=self.control.traced("context.previous"),
        )
        if part != "step":
            context.next = self.state.traced("context.next")
        for name in ("noise", "parameters"):
            if struct := self.structs.get(name.title()):
                setattr(context, name, struct.traced(f"context.{name}"))
        return context

    def call(self, part: str, parameters: str, *extra: Any) -> Any:
        stand_ins = {
            field.name: self.stand_in(field, parameters == WITH_CONTEXT) for field in self.fields
        }
        if part in stand_ins and part in ("bounds", "choices"):
            return stand_ins[part]
        function = getattr(self.model, part)
        if not callable(function) or part in self.values:
            refuse_type(part, function, "a method, as that name is a model's part")
        arguments = [self.state.traced("s")] if STATE in parameters else []
        if STATE_AND_CONTROL in parameters:
            arguments.append(self.control.traced("u"))
        if parameters == WITH_CONTEXT and len(inspect.signature(function).parameters) > 2:
            arguments.append(self.context(part))
        with _replacing(vars(self.model), stand_ins):
            result = function(*arguments, *extra)
        if result is None and part != "draw":
            raise InputError("it returns nothing")
        return result

    def new_struct(self, name: str, values: Any) -> Struct:
        if hasattr(values, "_asdict"):
            values = values._asdict()
        if not isinstance(values, Mapping):
            values = {name.lower(): list(_stand_ins.flatten(values))}
        self.structs[name] = Struct.holding(name, values)
        return self.structs[name]

    def randomize(self) -> str:
        values = self.call("randomize", RANDOM, _stand_ins.Random())
        if not isinstance(values, Mapping):
            refuse_type("what randomize returns", values, "a dict of named values")
        body = self.new_struct("Parameters", values).returning(values)
        return _template("Parameters<T> randomize", RANDOM, body)

    def choices(self) -> str:
        if self.control.size != 1:
            refuse("the number of controls", self.control.size, "1 for a model with choices")
        values = [number(value) for value in _stand_ins.flatten(self.call("choices", ""))]
        body = statements([Traced(f"return {{{{{_stand_ins.slots(len(values))}}}}}", *values)])
        return _plain(f"std::array<float, {len(values)}> choices()", body)

    def bounds(self) -> str:
        given = self.call("bounds", "")
        # Only their values can tell, which a trace does not have.
        if callable(self.model.bounds) and could_be_lows_and_highs(given):
            refuse_lows_and_highs(self.model.bounds())
        elif "bounds" in self.values:
            refuse_lows_and_highs(self.values["bounds"])
        values = list(_stand_ins.flatten(self.control.in_order(given)))
        if len(values) == 2:
            values *= self.control.size
        return _plain("Control<cem::Range> bounds()", self.control.returning(values, bounds=True))

    def start(self) -> str:
        values = self.call("start", RANDOM, _stand_ins.Random())
        return _template("State<T> start", RANDOM, self.state.returning(values))

    def observe(self) -> str:
        values = self.call("observe", STATE)
        body = self.new_struct("Observation", values).returning(values)
        return _template("Observation<T> observe", STATE, body)

    def step(self) -> str:
        body = self.state.returning(self.call("step", WITH_CONTEXT))
        return _template("State<T> step", WITH_CONTEXT, body)

    def cost(self) -> str:
        value = self.call("cost", WITH_CONTEXT)
        if not isinstance(value, Mapping):
            return _template("T cost", WITH_CONTEXT, _returning(number(value)))
        body = self.new_struct("Cost", value).returning(value)
        return _template("Cost<T> cost", WITH_CONTEXT, body)

    def scalar(self, part: str, parameters: str) -> str:
        return _template(f"T {part}", parameters, _returning(number(self.call(part, parameters))))

    def test(self, part: str, parameters: str) -> str:
        body = _returning(condition(self.call(part, parameters)))
        return _template(f"decltype(T() < T()) {part}", parameters, body)

    def draw(self) -> str:
        canvas = _stand_ins.Canvas()
        self.call("draw", STATE, canvas)
        return _plain("void draw(State<float> s, cem::Canvas& canvas)", statements(canvas.calls))


def _returning(value: Traced) -> str:
    return statements([Traced("return {}", value)])


def _template(head: str, parameters: str, body: str) -> str:
    return f"\n  template <class T> {head}({parameters}) const {{\n{body}  }}\n"


def _plain(head: str, body: str) -> str:
    return f"\n  {head} const {{\n    using T [[maybe_unused]] = float;\n{body}  }}\n"
