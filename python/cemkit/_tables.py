"""Values for the fields that hold tables. A model copies them: assign a new one to change it."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _torch
from ._arguments import Floats, floats, numbers, read_only, refuse, refuse_type
from ._policy import Layer, network_record


@dataclasses.dataclass(frozen=True, init=False, eq=False)
class Grid:
    """A map of square cells, as `[row, column]`. Row 0 has the lowest y.

    `origin` is the corner where x and y are lowest. `outside` is the value off the grid.
    """

    cells: Floats
    resolution: float
    origin: tuple[float, float]
    outside: float

    def __init__(
        self,
        cells: ArrayLike,
        resolution: float = 1,
        origin: ArrayLike = (0, 0),
        outside: float = 0,
    ):
        vars(self).update(
            cells=read_only(floats("cells", cells, (None, None))),
            resolution=resolution,
            origin=tuple(floats("origin", origin, (2,), float).tolist()),
            outside=outside,
        )

    def _numbers(self) -> dict[str, float]:
        x, y = self.origin
        return dict(origin_x=x, origin_y=y, resolution=self.resolution, outside=self.outside)

    def _assign(self, model: _core.Model, name: str) -> None:
        model.assign_grid(name, self.cells, self.cells.shape[1])

    if TYPE_CHECKING:  # what a model's functions see in its place

        def nearest(self, x: Any, y: Any) -> Any: ...
        def bilinear(self, x: Any, y: Any) -> Any: ...


@dataclasses.dataclass(frozen=True, init=False, eq=False)
class Path:
    """A line through rows of (x, y) or (x, y, time). If `closed`, it leads back to the first."""

    points: Floats
    closed: bool

    def __init__(self, points: ArrayLike, closed: bool = False):
        rows = numbers("points", points)
        if rows.ndim != 2 or rows.shape[1] not in (2, 3):
            refuse("the shape of points", rows.shape, "(any, 2), or (any, 3) with times")
        vars(self).update(points=read_only(rows), closed=bool(closed))

    def _numbers(self) -> dict[str, float]:
        return {"closed": self.closed}

    def _assign(self, model: _core.Model, name: str) -> None:
        rows = np.full((len(self.points), 3), np.nan, np.float32)
        rows[:, : self.points.shape[1]] = self.points
        model.assign_path(name, rows)

    if TYPE_CHECKING:

        def nearest(self, x: Any, y: Any, between: tuple[Any, Any] | None = None) -> Any: ...
        def at(self, progress: Any) -> Any: ...
        def at_time(self, time: Any) -> Any: ...
        def length(self) -> Any: ...


class Mlp:
    """A dense network, or an ensemble of several with the same scaling:

        output_offset + output_scale * layers((x - input_offset) * input_scale)

    Each member is a `torch.nn.Sequential` or a list of `Layer`. Its weights are copied.
    """

    def __init__(
        self,
        *members: Any,
        input_offset: ArrayLike | None = None,
        input_scale: ArrayLike | None = None,
        output_offset: ArrayLike | None = None,
        output_scale: ArrayLike | None = None,
    ):
        if not members:
            refuse("the number of members", 0, "at least 1")
        self._members = [
            network_record(
                _layers_of(member),
                input_offset=input_offset,
                input_scale=input_scale,
                output_offset=output_offset,
                output_scale=output_scale,
            )
            for member in members
        ]

    @property
    def inputs(self) -> int:
        return len(self._members[0]["input_offset"])

    @property
    def outputs(self) -> int:
        return len(self._members[0]["output_offset"])

    @property
    def width(self) -> int:
        """Of the widest layer."""
        return max(len(layer.bias) for member in self._members for layer in member["layers"])

    def _numbers(self) -> dict[str, float]:
        return {}

    def _assign(self, model: _core.Model, name: str) -> None:
        model.assign_mlp(name, self._members)

    if TYPE_CHECKING:

        def __call__(self, *inputs: Any) -> Any: ...


Table: TypeAlias = Grid | Path | Mlp


def as_table(value: object) -> Table | None:
    if _torch.is_module(value):
        return Mlp(value)
    return value if isinstance(value, Table) else None


def _layers_of(member: Any) -> list[Layer]:
    if _torch.is_module(member):
        return _torch.layers_of(member)
    if not isinstance(member, list | tuple):
        refuse_type("a member", member, "a torch.nn.Sequential or a list of cemkit.Layer")
    return list(member)
