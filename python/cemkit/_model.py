from __future__ import annotations

import abc
import contextlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

from . import _core
from ._arguments import File, refuse_type, whole
from ._bounds import Range, could_be_lows_and_highs
from ._fields import Fields
from ._header import STRUCT, write_header
from ._tables import as_table

# The constants, the fields, and the names of the tables that were assigned.
_Pickled: TypeAlias = tuple[dict[str, Any], dict[str, Any], set[str]]


class _Compiling(abc.ABCMeta):
    """Compiles a model once its `__init__`, which may be a dataclass's, has set the fields."""

    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
        model = super().__call__(*arguments, **keywords)
        model._compile()
        return model


class Model(metaclass=_Compiling):
    """Dynamics and a cost. Derive from it, or get one from `load_model`.

        class Rocket(cemkit.Model):
            state, control = "height speed", "thrust"
            target, dt = 10, 0.05
            bounds = 0, 20

            def step(self, s, u):
                return s.height + s.speed * self.dt, s.speed + (u.thrust - 9.8) * self.dt

            def cost(self, s, u):
                return (s.height - self.target) ** 2

    Making one traces its methods and compiles them, unless the cache has the result. Numbers,
    arrays and tables among its attributes are fields, which may change at any time. Other
    attributes, and those that begin with `_`, are constants.
    """

    state: ClassVar[str | Sequence[str]]
    control: ClassVar[str | Sequence[str]]
    plan_defaults: ClassVar[Mapping[str, Any]] = {}
    train_defaults: ClassVar[Mapping[str, Any]] = {}

    _fields: Fields

    def __init__(self, **fields: Any):
        known = list(self._declared_fields(fields))
        for name, value in fields.items():
            _core.find_name("field", name, known)
            setattr(self, name, value)

    @property
    def state_names(self) -> list[str]:
        return self._fields.native.state_names()

    @property
    def control_names(self) -> list[str]:
        return self._fields.native.control_names()

    @property
    def observation_names(self) -> list[str]:
        return self._fields.native.observation_names()

    @property
    def fields(self) -> dict[str, float]:
        """Every number among the fields, by the names that files and `cem --set` use."""
        return self._fields.native.fields()

    def _declared_fields(self, given: Mapping[str, Any]) -> dict[str, Any]:
        attributes: dict[str, Any] = {}
        for owner in (*reversed(type(self).__mro__), self):
            attributes.update(vars(owner))
        fields = {}
        for name, value in attributes.items():
            if name.startswith("_") or name in ("state", "control", "noise"):
                continue
            if table := as_table(value):
                # A copy or a pickle then needs no PyTorch.
                vars(self)[name] = fields[name] = table
            # None holds the place of a field that comes with the instance.
            elif _is_numeric(value) or (value is None and name in given):
                fields[name] = value
        return fields

    def _compile(self) -> None:
        values = self._declared_fields({})
        name = f"python:{type(self).__name__}"
        self._adopt(_core.load_source(write_header(self, values), STRUCT, name), values)
        own = {name for name, value in values.items() if value is getattr(type(self), name, None)}
        self._fields.assigned -= own

    def _adopt(self, native: _core.Model, values: Mapping[str, Any]) -> None:
        vars(self)["_fields"] = fields = Fields(native)
        for name, value in values.items():
            fields.set(name, value)

    def __getattribute__(self, name: str) -> Any:
        """Fields live in the engine alone. The attributes hold only their first values."""
        fields = None if name[:1] == "_" else vars(self).get("_fields")
        if fields is not None:
            if name in fields.elements or fields.tables.get(name) is not None:
                return fields.get(name)
            if any(known.startswith(f"{name}.") for known in fields.elements):
                return _Members(self, name)
        return super().__getattribute__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if "_fields" in vars(self):
            self._fields.set(name, value)
        else:
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *filter(str.isidentifier, self._fields.names())})

    def __getstate__(self) -> _Pickled:
        constants = {name: value for name, value in vars(self).items() if name != "_fields"}
        values = {name: self._fields.get(name) for name in self._fields.names()}
        if could_be_lows_and_highs(values.get("bounds")):
            values["bounds"] = [Range(*row) for row in values["bounds"]]
        values = {name: value for name, value in values.items() if value is not None}
        return constants, values, set(self._fields.assigned)

    def __setstate__(self, state: _Pickled) -> None:
        constants, values, assigned = state
        vars(self).update(constants)
        self._compile()
        for name, value in values.items():
            setattr(self, name, value)
        self._fields.assigned = assigned

    def __repr__(self) -> str:
        if "_fields" not in vars(self):
            return super().__repr__()
        return f"<Model {self._fields.native.name()} {self.fields}>"


class LoadedModel(Model):
    """A built-in task, or the model in a header."""

    def __init__(self, source: str, include_folders: Sequence[File]):
        self._include_folders = [os.path.abspath(folder) for folder in include_folders]
        self._task, self._header, self._type = source, "", ""
        if found := re.fullmatch(r"(.*\.(?:h|hh|hpp|hxx))(?::([^/]*))?", source, re.DOTALL):
            self._header, self._type = os.path.abspath(found[1]), found[2] or ""

    def _compile(self) -> None:
        if self._header:
            self._adopt(_core.load_header(self._header, self._type, self._include_folders), {})
        else:
            self._adopt(_core.built_in(self._task), {})


class _Members:
    """A struct among the fields, as in `model.goal.x = 1`."""

    def __init__(self, model: Model, name: str):
        vars(self).update(_model=model, _name=name)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, f"{self._name}.{name}")

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._model, f"{self._name}.{name}", value)

    def __repr__(self) -> str:
        fields = self._model.fields.items()
        return repr({name: value for name, value in fields if name.startswith(f"{self._name}.")})


ModelLike: TypeAlias = Model | type[Model] | File


def load_model(source: File, /, *, include_folders: Sequence[File] = (), **fields: Any) -> Model:
    """A built-in task by name, or the model in "robot.hpp" or "robot.hpp:Struct"."""
    if not isinstance(source, str | os.PathLike):
        refuse_type("the model", source, "a cemkit.Model, the name of a task, or a header's path")
    model = LoadedModel(os.fspath(source), include_folders)
    for name, value in fields.items():
        setattr(model, name, value)
    return model


def as_model(model: ModelLike) -> Model:
    if isinstance(model, type) and issubclass(model, Model):
        return model()
    return model if isinstance(model, Model) else load_model(model)


@contextlib.contextmanager
def named_in_errors(*models: Model) -> Iterator[None]:
    """Traced models share a C++ name, so that classes which trace alike share their code too."""
    try:
        yield
    except _core.InputError as error:
        for model in models:
            if not isinstance(model, LoadedModel):
                error.args = (str(error).replace(STRUCT, type(model).__name__, 1),)
        raise


def tasks() -> dict[str, str]:
    """The name and the summary of each built-in task."""
    return dict(_core.tasks())


class Finding(NamedTuple):
    kind: str
    message: str


def check(model: ModelLike) -> list[Finding]:
    """Looks for the usual mistakes, by running the model from its starts under random controls."""
    return [Finding(*found) for found in as_model(model)._fields.native.check()]


def compile_ahead(model: ModelLike, architecture: int, folder: File) -> None:
    """Compiles planning for a GPU architecture, such as 87, into a folder for `kernel_cache`."""
    as_model(model)._fields.native.compile_ahead(whole("architecture", architecture), folder)


def _is_numeric(value: object) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and all(map(_is_numeric, value))
    return isinstance(value, int | float | np.number | np.bool_ | np.ndarray)
