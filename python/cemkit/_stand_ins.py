"""What a model's functions are handed, while traced, for the objects of the C++ interface."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np

from . import _core
from ._arguments import refuse, refuse_type
from ._tables import Mlp
from ._traced import Traced, arithmetic, number, traceable

TONES = ("body", "accent", "goal", "obstacle", "guide")


def flatten(value: Any) -> Iterator[Any]:
    if isinstance(value, np.ndarray):
        yield from value.flat
    elif isinstance(value, Iterable) and not isinstance(value, str | Mapping):
        for item in value:
            yield from flatten(item)
    else:
        yield value


def slots(count: int) -> str:
    return ", ".join(["{}"] * count)


def _members(struct: Traced, *names: str) -> SimpleNamespace:
    return SimpleNamespace(**{name: Traced(f"{{}}.{name}", struct) for name in names})


class Random:
    """Each draw has its number in its code, so that no two are taken for the same expression."""

    def __init__(self) -> None:
        self._draws = itertools.count()

    def uniform(self, low: Any = 0, high: Any = 1, size: Any = None) -> Any:
        return self._draw("random.uniform({}, {})", low, high, size)

    def normal(self, loc: Any = 0, scale: Any = 1, size: Any = None) -> Any:
        return self._draw("{} + {} * random.normal()", loc, scale, size)

    def _draw(self, code: str, first: Any, second: Any, size: Any) -> Any:
        def one(first: Any, second: Any) -> Any:
            return arithmetic(f"{code} /* draw {next(self._draws)} */")(first, second)

        firsts = np.asarray(first, object)
        spread = firsts if size is None else np.broadcast_to(firsts, size)
        return traceable(np.frompyfunc(one, 2, 1)(spread, np.asarray(second, object)))


class Canvas:
    def __init__(self) -> None:
        self.calls: list[Traced] = []

    def line(self, x1: Any, y1: Any, x2: Any, y2: Any, tone: str = "body") -> None:
        self._shape(f"line({slots(4)}", (x1, y1, x2, y2), tone)

    def circle(self, x: Any, y: Any, radius: Any, tone: str = "body") -> None:
        self._shape(f"circle({slots(3)}", (x, y, radius), tone)

    def box(self, x: Any, y: Any, length: Any, width: Any, angle: Any, tone: str = "body") -> None:
        self._shape(f"box({slots(5)}", (x, y, length, width, angle), tone)

    def polygon(self, corners: Any, tone: str = "body") -> None:
        flat = list(flatten(corners))
        if not flat or len(flat) % 2:
            refuse("the number of coordinates", len(flat), "an x and a y for each corner")
        self._shape(f"polygon({{{{{slots(len(flat))}}}}}", flat, tone)

    def grid(self, grid: GridField, tone: str = "obstacle") -> None:
        self._shape(f"grid({_member_of(grid, GridField)}", (), tone)

    def path(self, path: PathField, width: Any = 0, tone: str = "guide") -> None:
        self._shape(f"path({_member_of(path, PathField)}, {{}}", (width,), tone)

    def view(self, x: tuple[Any, Any], y: tuple[Any, Any]) -> None:
        (left, right), (bottom, top) = x, y
        self._call("view({{{}, {}}}, {{{}, {}}})", (left, right, bottom, top))

    def marker(self, x: Any, y: Any) -> None:
        self._call("marker({}, {})", (x, y))

    def goal(self, x: Any, y: Any) -> None:
        self._call("goal({}, {})", (x, y))

    def _shape(self, opening: str, operands: Iterable[Any], tone: str) -> None:
        known = TONES[_core.find_name("tone", tone, TONES)]
        self._call(f"{opening}, cem::Tone::{known})", operands)

    def _call(self, code: str, operands: Iterable[Any]) -> None:
        self.calls.append(Traced(f"canvas.{code}", *map(number, operands)))


class GridField:
    def __init__(self, member: str):
        self._member = member
        self.nearest = arithmetic(f"{member}.nearest({{}}, {{}})")
        self.bilinear = arithmetic(f"{member}.bilinear({{}}, {{}})")
        self.origin = Traced(f"{member}.origin_x"), Traced(f"{member}.origin_y")
        self.resolution = Traced(f"{member}.resolution")
        self.outside = Traced(f"{member}.outside")


class PathField:
    def __init__(self, member: str):
        self._member = member
        self.closed = Traced(f"{member}.closed", is_condition=True)

    def nearest(self, x: Any, y: Any, between: tuple[Any, Any] | None = None) -> SimpleNamespace:
        start, end = (0, self.length()) if between is None else between
        found = self._call("nearest", x, y, start, end)
        return _members(found, "progress", "heading", "distance", "offset")

    def at(self, progress: Any) -> SimpleNamespace:
        return _members(self._call("at", progress), "x", "y", "heading")

    def at_time(self, time: Any) -> SimpleNamespace:
        return _members(self._call("at_time", time), "x", "y", "heading")

    def length(self) -> Traced:
        return self._call("length")

    def _call(self, method: str, *operands: Any) -> Traced:
        return Traced(f"{self._member}.{method}({slots(len(operands))})", *map(number, operands))


def _member_of(table: Any, kind: type[GridField | PathField]) -> str:
    if not isinstance(table, kind):
        refuse_type(
            "the table", table, f"a field that holds a {kind.__name__.removesuffix('Field')}"
        )
    return table._member


def mlp_field(member: str, mlp: Mlp, has_context: bool) -> Callable[..., Any]:
    """With a context, each rollout keeps to one member of an ensemble."""

    def evaluate(*inputs: Any) -> Any:
        flat = [number(value) for value in flatten(inputs)]
        if len(flat) != mlp.inputs:
            refuse("the number of inputs", len(flat), f"the network's, {mlp.inputs}")
        row = f"std::array<T, {len(flat)}>{{{{{slots(len(flat))}}}}}"
        outputs = Traced(f"{member}({row}{', context' if has_context else ''})", *flat)
        items = [Traced(f"{{}}[{index}]", outputs) for index in range(mlp.outputs)]
        return traceable(np.array(items, object))

    return evaluate
