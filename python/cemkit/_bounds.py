"""Bounds have a row for each control. The lows and then the highs must not pass for such rows."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ._arguments import numbers
from ._core import InputError


class Range(NamedTuple):
    """One control's bounds."""

    low: Any
    high: Any


def could_be_lows_and_highs(bounds: Any) -> bool:
    """By their form alone."""
    if isinstance(bounds, Mapping):
        return any(map(could_be_lows_and_highs, bounds.values()))
    shape = np.asarray(bounds, object).shape
    has_two_rows = len(shape) == 2 and shape[0] == 2 and shape[1] >= 2
    return has_two_rows and not all(isinstance(row, Range) for row in bounds)


def refuse_lows_and_highs(bounds: Any) -> None:
    if isinstance(bounds, Mapping):
        for ranges in bounds.values():
            refuse_lows_and_highs(ranges)
    elif could_be_lows_and_highs(bounds) and not _is_plainly_rows(bounds):
        raise InputError(
            f"bounds is {numbers('bounds', bounds).tolist()}, which may be the lows and then the "
            "highs, but must be a range for each control. Write a cemkit.Range(low, high) for "
            "each, or list(map(cemkit.Range, lows, highs))"
        )


def _is_plainly_rows(bounds: Any) -> bool:
    array = numbers("bounds", bounds)
    if array.shape != (2, 2):
        return False
    (a, b), (c, d) = array
    if b < c:  # every "low" is below every "high", as in most bounds of that form
        return False
    columns_are_ranges = a <= c and b <= d and (a, b) != (c, d)
    return b == c or not columns_are_ranges or all(isinstance(row, tuple) for row in bounds)
