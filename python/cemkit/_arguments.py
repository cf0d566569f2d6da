"""Checks the types and shapes of arguments. The engine checks their values."""

import operator
import os
import reprlib
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._core import InputError

Floats: TypeAlias = NDArray[np.float32]
File: TypeAlias = str | os.PathLike[str]
# None stands for any length.
Shape: TypeAlias = tuple[int | None, ...]

NOTHING = np.empty(0, np.float32)


def refuse(name: str, value: object, rule: object) -> NoReturn:
    raise InputError(f"{name} is {value}, but must be {rule}")


def refuse_type(name: str, value: object, rule: str) -> NoReturn:
    raise TypeError(f"{name} is {reprlib.repr(value)}, but must be {rule}")


def whole(name: str, value: Any, least: int = 0) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        refuse_type(name, value, "an int")
    if not least <= number < 2**31:
        refuse(name, number, f"between {least} and {2**31 - 1}")
    return number


def numbers(name: str, value: object, dtype: type = np.float32) -> NDArray[Any]:
    """A contiguous copy, which no other thread can change while the engine reads it."""
    try:
        array = np.asarray(value)
    except ValueError:
        refuse(name, reprlib.repr(value), "an array whose rows have one length")
    if array.dtype.kind not in "fiub":
        refuse_type(name, value, "made of real numbers")
    return array.astype(dtype, order="C")


def floats(name: str, value: object, shape: Shape, dtype: type = np.float32) -> NDArray[Any]:
    """The same, of that shape. A last axis of length 1 may be left out."""
    array = numbers(name, value, dtype)
    if array.shape == shape:
        return array
    shaped = array[..., None] if shape[-1:] == (1,) and array.ndim == len(shape) - 1 else array
    if shaped.ndim != len(shape) or any(
        wanted not in (None, length) for wanted, length in zip(shape, shaped.shape, strict=True)
    ):
        refuse(f"the shape of {name}", array.shape, str(shape).replace("None", "any"))
    return shaped


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """For an array that the engine has copied, where a write would be lost."""
    array.flags.writeable = False
    return array
