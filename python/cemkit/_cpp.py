"""Writes traced values as C++.

No name of the user's becomes an identifier, so none can clash with a keyword or a macro. Names
appear only in the string that a field list would hold.
"""

from __future__ import annotations

import collections
import dataclasses
import keyword
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from . import _core
from ._arguments import refuse, refuse_type
from ._stand_ins import flatten
from ._traced import Traced, number, traceable


@dataclasses.dataclass(frozen=True)
class Member:
    name: str
    identifier: str
    shape: tuple[int, ...] = ()
    type: str = "T"

    def declaration(self) -> str:
        return f"{self.type} {self.identifier}{_subscripts(self.shape)}"

    def places(self, prefix: str) -> Iterator[str]:
        return (f"{prefix}{self.identifier}{_subscripts(at)}" for at in np.ndindex(self.shape))

    def traced(self, prefix: str) -> Any:
        items = [Traced(place, is_condition=self.type == "bool") for place in self.places(prefix)]
        return traceable(np.array(items, object).reshape(self.shape))


class Struct:
    """A struct of `T`, such as State."""

    def __init__(self, name: str, shapes: Iterable[tuple[str, tuple[int, ...]]]):
        self.name = name
        self.members = [Member(name, f"m{i}", shape) for i, (name, shape) in enumerate(shapes)]
        self.names = [member.name for member in self.members]
        self.size = sum(math.prod(member.shape) for member in self.members)
        for member in self.members:
            require_name(f"a name in {name}", member.name)
            if self.names.count(member.name) > 1:
                refuse(f"a name in {name}", f"{member.name!r} twice", "unique")
        if not self.members or any(0 in member.shape for member in self.members):
            refuse(f"{name} or one of its arrays", "empty", "at least one number")

    @classmethod
    def declared(cls, name: str, declaration: object) -> Struct:
        """From names such as "x y q[3]", in one string or in several."""
        words = list(flatten(declaration))
        if not all(isinstance(word, str) for word in words):
            refuse_type(name.lower(), declaration, 'its names, as in "angle rate" or "q[3] speed"')
        # Python normalises the identifiers in source code.
        text = unicodedata.normalize("NFKC", " ".join(words)).replace(",", " ")
        shapes = []
        for word in text.split():
            stem, *lengths = re.split(r"\[(\d+)\](?=\[|$)", word)
            shapes.append((stem + "".join(lengths[1::2]), tuple(map(int, lengths[::2]))))
        return cls(name, shapes)

    @classmethod
    def holding(cls, name: str, values: Mapping[str, Any]) -> Struct:
        return cls(name, [(key, np.asarray(value, object).shape) for key, value in values.items()])

    def definition(self) -> str:
        members = "".join(f"{member.declaration()}; " for member in self.members)
        return (
            f"  template <class T> struct {self.name}Members {{\n"
            f"    {members}{listed(self.members)}\n  }};\n"
            f"  template <class T> struct {self.name} : {self.name}Members<T> {{\n"
            f"    {named(self.members)}\n  }};\n"
        )

    def traced(self, variable: str) -> Any:
        kind: Any = collections.namedtuple(self.name, self.names)  # type: ignore[misc]
        return kind(*(member.traced(f"{variable}.") for member in self.members))

    def in_order(self, values: Any) -> Any:
        """Takes a dict by its names."""
        if not isinstance(values, Mapping):
            return values
        for key in values:
            _core.find_name(f"name in {self.name}", str(key), self.names)
        if missing := [name for name in self.names if name not in values]:
            raise _core.InputError(f"the dict lacks {', '.join(missing)}")
        return [values[name] for name in self.names]

    def returning(self, values: Any, bounds: bool = False) -> str:
        """The body of a function that returns this struct."""
        places = [place for member in self.members for place in member.places("result.")]
        if bounds:
            places = [f"{place}.{end}" for place in places for end in ("low", "high")]
        flat = [number(value) for value in flatten(self.in_order(values))]
        if len(flat) != len(places):
            each = "a low and a high for each of" if bounds else "for"
            rule = f"{len(places)}, {each} {', '.join(self.names)}"
            refuse("the number of values returned", len(flat), rule)
        stores = [
            Traced(f"{place} = {{}}", value) for place, value in zip(places, flat, strict=True)
        ]
        opening = f"    {self.name}<{'cem::Range' if bounds else 'T'}> result;\n"
        return f"{opening}{statements(stores)}    return result;\n"


def require_name(what: str, name: object) -> None:
    if not isinstance(name, str) or not name.isidentifier() or keyword.iskeyword(name):
        refuse(what, repr(name), "usable as a Python attribute")
    if name.startswith("_"):
        refuse(what, repr(name), "one that does not begin with _")


def listed(members: Sequence[Member]) -> str:
    return f"CEM_FIELDS({', '.join(member.identifier for member in members)})"


def named(members: Sequence[Member]) -> str:
    """Hides the names that a base's CEM_FIELDS gave."""
    names = ", ".join(member.name for member in members).encode()
    text = "".join(chr(byte) if byte < 128 else f"\\{byte:03o}" for byte in names)
    return f'static constexpr const char* cem_field_names = "{text}";'


def statements(effects: Sequence[Traced]) -> str:
    """Those statements, after what they need: each expression once, in the order of tracing."""
    needed: dict[int, Traced] = {}
    pending = [operand for effect in effects for operand in effect.operands]
    while pending:
        value = pending.pop()
        if value.serial not in needed:
            needed[value.serial] = value
            pending += value.operands

    spelling: dict[int, str] = {}
    variables: dict[str, str] = {}

    def spell(value: Traced) -> str:
        return value.code.format(*(spelling[operand.serial] for operand in value.operands))

    for serial in sorted(needed):
        code = spell(needed[serial])
        is_leaf = not needed[serial].operands
        spelling[serial] = code if is_leaf else variables.setdefault(code, f"v{len(variables)}")
    lines = [f"const auto {name} = {code}" for code, name in variables.items()]
    return "".join(f"    {line};\n" for line in [*lines, *map(spell, effects)])


def _subscripts(indices: Iterable[int]) -> str:
    return "".join(f"[{index}]" for index in indices)
