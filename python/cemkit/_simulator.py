"""Hands a planner's candidates to a function of the user's, and takes back their costs."""

from collections.abc import Callable
from typing import Any

from . import _core
from ._arguments import floats

# DLPack's name for CUDA's default stream, and for a consumer that needs no ordering.
DEFAULT_STREAM = 1
UNORDERED = -1


class DeviceControls:
    """`[samples, horizon, controls]` in the GPU's memory, for `torch.from_dlpack` and its like.

    The memory is the planner's: only read it, and only until the function returns.
    """

    def __init__(self, batch: _core.Batch):
        self._batch = batch

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._batch.device()

    def __dlpack__(self, *, stream: int | None = None, copy: bool | None = None, **_: Any) -> Any:
        if copy:
            raise BufferError("the controls can be lent, but not copied: copy the tensor instead")
        if stream not in (UNORDERED, self._batch.stream()):
            self._batch.wait()
        return self._batch.lend_controls()


def price(function: Callable[[Any], Any], batch: _core.Batch) -> None:
    costs = function(DeviceControls(batch) if batch.on_gpu() else batch.copy_controls())
    if _is_on_device(costs) and batch.on_gpu():
        # The producer makes the planner's stream wait for the costs.
        batch.write_costs(costs.__dlpack__(stream=batch.stream() or DEFAULT_STREAM))
    else:
        batch.write_costs(floats("the function's costs", costs, (batch.samples(),)))


def _is_on_device(array: Any) -> bool:
    on_host = (1, 3)  # DLPack's numbers for plain and pinned memory
    return hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] not in on_host
