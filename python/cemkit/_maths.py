"""What models need beyond NumPy. Each also takes plain numbers."""

from typing import Any

import numpy as np

from ._traced import Traced, arithmetic, objects, select, traceable


def array(values: Any) -> Any:
    """`np.array`, for a result that is to be compared, clipped, or given to `np.maximum`."""
    return traceable(objects(values).copy()) if _is_traced(values) else np.array(values, float)


def where(condition: Any, yes: Any, no: Any) -> Any:
    """A model's branch. Both arms are evaluated; a NaN in the arm not taken does no harm."""
    if any(map(_is_traced, (condition, yes, no))):
        return select(condition, yes, no)
    return np.where(condition, yes, no)[()]


def wrap_angle(angle: Any) -> Any:
    """The same angle in [-pi, pi]."""
    if _is_traced(angle):
        return traceable(np.frompyfunc(arithmetic("cem::wrap_angle({})"), 1, 1)(objects(angle)))
    return (np.asarray(angle) + np.pi) % (2 * np.pi) - np.pi


def _is_traced(value: Any) -> bool:
    return any(isinstance(item, Traced) for item in objects(value).flat)
