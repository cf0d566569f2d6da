"""Stand-ins for numbers, which record what a model's functions do with them as C++."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

from ._arguments import refuse_type
from ._core import InputError

NO_BRANCHES = """\
a model cannot branch on its state, control or fields, as one trace must serve all values. Write
    cemkit.where(x > 0, a, b)             for  a if x > 0 else b
    (x > 0) & (y > 0),  |,  ~             for  and, or, not, 0 < x < 1
    np.maximum(a, b),  np.minimum(a, b)   for  max(a, b), min(a, b)
    cemkit.array([x, y]) > 0              for  np.array([x, y]) > 0"""

NO_VALUE = """\
a model's state, control and fields have no value while it is traced. Write
    np.sin(x)               for  math.sin(x)
    cemkit.array([x, y])    for  filling an array of floats
    self._count = 3         for  a count or an index: a name that begins with _ is a constant"""

LOST_WRITE = """\
an array of floats cannot be changed in place by a traced value, and this one is read afterwards.
Write a = a + x for a += x, and return the result from a helper"""

# A NaN with a payload of its own, which arithmetic keeps.
OVERWRITTEN = np.uint32(0x7FCE3000).view(np.float32)


class Tracing(NDArrayOperatorsMixin):
    """Routes Python's operators and NumPy's functions to the rules below."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **options: Any) -> Any:
        operands = [objects(operand) for operand in inputs]
        (out,) = options.pop("out", (None,))
        options.pop("dtype", None)
        if ufunc is np.matmul:
            result = np.matmul(*operands)
        elif ufunc.__name__ in RULES:
            each = np.frompyfunc(RULES[ufunc.__name__], ufunc.nin, 1, identity=None)
            result = getattr(each, method)(*operands, **options)
        else:
            raise InputError(f"a model cannot use np.{ufunc.__name__}. It has: {', '.join(RULES)}")
        if isinstance(out, np.ndarray) and out.dtype == object:
            out[...] = objects(result)
            result = out
        elif isinstance(out, np.ndarray) and out.dtype.kind == "f":
            # `+=` binds its name to the result. Any other name must not see the old numbers.
            out[...] = OVERWRITTEN
        return traceable(result)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        if function is np.where and len(arguments) == 3:
            return select(*arguments)
        refusal = f"a model cannot use np.{function.__name__} on its state, control or fields"
        if function is np.nan_to_num:  # it would return objects unchanged
            raise TypeError(f"{refusal}. Write cemkit.where(np.isfinite(x), x, 0)")
        plain: Any = np.empty(0)
        try:
            return traceable(plain.__array_function__(function, (), arguments, options))
        except (TypeError, AttributeError) as error:
            raise TypeError(f"{refusal}, or not with these arguments: {error}") from error


class Traced(Tracing):
    """One C++ expression. `code` has a `{}` for each operand."""

    _serials = itertools.count()

    def __init__(self, code: str, *operands: Traced, is_condition: bool = False):
        self.code = code
        self.operands = operands
        self.is_condition = is_condition
        self.serial = next(self._serials)

    def __bool__(self) -> NoReturn:
        raise InputError(NO_BRANCHES)

    def __float__(self) -> NoReturn:
        # NumPy would hide a ValueError behind one of its own.
        raise TypeError(NO_VALUE)

    __int__ = __index__ = __float__

    def __getattr__(self, name: str) -> Callable[..., Any]:
        """On an array of objects, `np.sin` calls each one's `sin`."""
        if name not in RULES:
            raise AttributeError(f"a number has no attribute {name!r}")
        return functools.partial(RULES[name], self)

    def __repr__(self) -> str:
        return "<a traced condition>" if self.is_condition else "<a traced number>"

    def clip(self, low: Any = None, high: Any = None, **_: Any) -> Any:
        value: Any = self
        raised = value if low is None else np.maximum(value, low)
        return raised if high is None else np.minimum(raised, high)


class TracedArray(Tracing, np.ndarray):  # type: ignore[misc]
    """An array of objects whose comparisons stay traced, where NumPy's own would ask for bools."""


def objects(value: Any) -> NDArray[Any]:
    return np.asarray(value, dtype=object)


def traceable(value: Any) -> Any:
    if not isinstance(value, np.ndarray) or value.dtype != object:
        return value
    return value.view(TracedArray) if value.ndim else value.item()


def number(value: Any) -> Traced:
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.item()
    if isinstance(value, Traced):
        return Traced("cem::where({}, 1.0F, 0.0F)", value) if value.is_condition else value
    if not isinstance(value, int | float | np.integer | np.floating | np.bool_):
        refuse_type("a value", value, "one number")
    with np.errstate(over="ignore"):
        single = np.float32(value)
    if abs(single).tobytes() == OVERWRITTEN.tobytes():
        raise InputError(LOST_WRITE)
    digits = {"inf": "INFINITY", "nan": "NAN"}.get(str(abs(single)), f"{abs(single)!s}F")
    return Traced(f"(-{digits})" if np.signbit(single) else digits)


def condition(value: Any) -> Traced:
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.item()
    if isinstance(value, Traced) and value.is_condition:
        return value
    return Traced("{} != 0.0F", number(value), is_condition=True)


def _is_condition(value: Any) -> bool:
    return value.is_condition if isinstance(value, Traced) else isinstance(value, bool | np.bool_)


def select(test: Any, yes: Any, no: Any) -> Any:
    def one(test: Any, yes: Any, no: Any) -> Any:
        if not isinstance(test, Traced):
            return yes if test else no
        if _is_condition(yes) and _is_condition(no):
            return _OR(_AND(test, yes), _AND(_NOT(test), no))
        return Traced("cem::where({}, {}, {})", condition(test), number(yes), number(no))

    return traceable(np.frompyfunc(one, 3, 1)(objects(test), objects(yes), objects(no)))


def arithmetic(code: str) -> Callable[..., Any]:
    return lambda *operands: Traced(code, *map(number, operands))


def _comparison(code: str) -> Callable[..., Any]:
    return lambda *operands: Traced(code, *map(number, operands), is_condition=True)


def _logic(code: str) -> Callable[..., Any]:
    return lambda *operands: Traced(code, *map(condition, operands), is_condition=True)


def _bitwise(logic: Callable[..., Any]) -> Callable[..., Any]:
    def rule(*operands: Any) -> Any:
        if not all(map(_is_condition, operands)):
            raise InputError("&, |, ^ and ~ take conditions, not numbers: write (x > 0) & (y != 0)")
        return logic(*operands)

    return rule


def _power(base: Any, exponent: Any) -> Any:
    """`pow` costs many times what the usual powers do."""
    base = number(base)
    if isinstance(exponent, Traced) or exponent not in (0.5, *range(-8, 9)):
        return Traced("cem::pow({}, {})", base, number(exponent))
    if exponent == 0.5:
        return np.sqrt(base)
    if exponent < 0:
        return 1 / _power(base, -exponent)
    return math.prod([base] * int(exponent - 1), start=base) if exponent else number(1)


def _of_numbers(rule: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: rule(*map(number, operands))


_SAME_NAME = ("floor", "sqrt", "exp", "log", "sin", "cos", "tan", "tanh", "square")
_AND, _OR, _NOT = _logic("{} && {}"), _logic("{} || {}"), _logic("!{}")
_XOR = _logic("({0} || {1}) && !({0} && {1})")

# By the name of NumPy's ufunc.
RULES: dict[str, Callable[..., Any]] = {
    **{name: arithmetic(f"cem::{name}({{}})") for name in _SAME_NAME},
    "add": arithmetic("{} + {}"),
    "subtract": arithmetic("{} - {}"),
    "multiply": arithmetic("{} * {}"),
    "divide": arithmetic("{} / {}"),
    "floor_divide": arithmetic("cem::floor({} / {})"),
    "remainder": arithmetic("{0} - cem::floor({0} / {1}) * {1}"),
    "power": _power,
    "negative": arithmetic("-{}"),
    "positive": number,
    "conjugate": number,
    "reciprocal": arithmetic("1.0F / {}"),
    "absolute": arithmetic("cem::abs({})"),
    "fabs": arithmetic("cem::abs({})"),
    "sign": _of_numbers(lambda x: select(x > 0, 1, select(x < 0, -1, x))),
    "ceil": arithmetic("-cem::floor(-{})"),
    # The engine's pass on a NaN in the first operand only.
    "minimum": arithmetic("cem::where({1} != {1}, {1}, cem::min({0}, {1}))"),
    "maximum": arithmetic("cem::where({1} != {1}, {1}, cem::max({0}, {1}))"),
    "clip": arithmetic("cem::clamp({}, {}, {})"),
    "hypot": arithmetic("cem::sqrt({0} * {0} + {1} * {1})"),
    "arcsin": arithmetic("cem::asin({})"),
    "arccos": arithmetic("cem::acos({})"),
    "arctan": arithmetic("cem::atan({})"),
    "arctan2": arithmetic("cem::atan2({}, {})"),
    "sinh": _of_numbers(lambda x: np.tanh(x) * np.cosh(x)),
    "cosh": _of_numbers(lambda x: (np.exp(x) + np.exp(-x)) / 2),
    "exp2": _of_numbers(lambda x: np.exp(x * math.log(2))),
    "log2": _of_numbers(lambda x: np.log(x) / math.log(2)),
    "log10": _of_numbers(lambda x: np.log(x) / math.log(10)),
    **dict.fromkeys(("radians", "deg2rad"), _of_numbers(lambda x: x * math.radians(1))),
    **dict.fromkeys(("degrees", "rad2deg"), _of_numbers(lambda x: x * math.degrees(1))),
    "less": _comparison("{} < {}"),
    "less_equal": _comparison("{} <= {}"),
    "greater": _comparison("{} > {}"),
    "greater_equal": _comparison("{} >= {}"),
    "equal": _comparison("{} == {}"),
    "not_equal": _comparison("{} != {}"),
    "isnan": _comparison("{0} != {0}"),
    "isfinite": _comparison("cem::abs({}) < INFINITY"),
    "logical_and": _AND,
    "logical_or": _OR,
    "logical_xor": _XOR,
    "logical_not": _NOT,
    "bitwise_and": _bitwise(_AND),
    "bitwise_or": _bitwise(_OR),
    "bitwise_xor": _bitwise(_XOR),
    "invert": _bitwise(_NOT),
}
# NumPy 1's name.
RULES["true_divide"] = RULES["divide"]
