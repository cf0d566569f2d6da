"""Groups a compiled model's numbers, such as `q[0]` and `q[1]`, into attributes."""

import os
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _core
from ._arguments import floats, read_only, refuse_type
from ._bounds import refuse_lows_and_highs
from ._tables import as_table


class Fields:
    def __init__(self, native: _core.Model):
        self.native = native
        # What was assigned to each table. None until then.
        self.tables: dict[str, Any] = {name: None for name, _ in native.tables()}
        # The tables that are not those of the task or the class.
        self.assigned: set[str] = set()
        self.elements: dict[str, list[str]] = {}
        self.shapes: dict[str, tuple[int, ...]] = {}
        for element in native.fields():
            name = re.sub(r"(\[\d+\])+$", "", element)
            self.elements.setdefault(name, []).append(element)
            self.shapes[name] = tuple(int(i) + 1 for i in re.findall(r"\d+", element[len(name) :]))

    def names(self) -> list[str]:
        return [*self.tables, *self.elements]

    def get(self, name: str) -> Any:
        if name in self.tables:
            return self.tables[name]
        numbers = self.native.fields()
        if not self.shapes[name]:
            return numbers[name]
        return read_only(
            np.reshape([numbers[key] for key in self.elements[name]], self.shapes[name])
        )

    def set(self, name: str, value: Any) -> None:
        """Changes nothing if it fails."""
        if self.shapes.get(name) == () and isinstance(value, float):
            self.native.set(name, value)
            return
        if name.endswith("]") and name in self.native.fields():
            self.native.set(name, float(floats(name, value, (), float)))
            return
        _core.find_name("field", name, self.names())
        if name == "bounds":
            refuse_lows_and_highs(value)
        before = self.native.fields()
        try:
            if name in self.tables:
                self._set_table(name, value)
                self.assigned.add(name)
            else:
                array = floats(name, value, self.shapes[name], float)
                self._set_numbers(dict(zip(self.elements[name], array.flat, strict=True)))
        except BaseException:
            now = self.native.fields()
            self._set_numbers({key: old for key, old in before.items() if now[key] != old})
            raise

    def _set_numbers(self, numbers: Mapping[str, float]) -> None:
        for name, value in numbers.items():
            self.native.set(name, value)

    def _set_table(self, name: str, value: Any) -> None:
        if isinstance(value, str | os.PathLike):
            self.native.load(name, value)
            self.tables[name] = os.path.abspath(value)
            return
        table = as_table(value)
        if table is None:
            refuse_type(name, value, "a cemkit.Grid, Path or Mlp, a torch.nn.Sequential or a file")
        # The contents come last, as only the numbers can be put back.
        for key, number in table._numbers().items():
            if f"{name}.{key}" in self.elements:
                self.set(f"{name}.{key}", number)
        table._assign(self.native, name)
        self.tables[name] = table
