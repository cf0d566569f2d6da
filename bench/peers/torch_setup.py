"""What the three peers that run on PyTorch share."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from .equations import Library
from .timing import Unavailable


def library_for(target: str) -> Library:
    """Also makes the target the device of new tensors."""
    torch.set_grad_enabled(False)
    if target == "cuda":
        if not torch.cuda.is_available():
            raise Unavailable("finds no GPU")
        torch.set_default_device("cuda")
        torch.set_float32_matmul_precision("high")  # TF32, as JAX does unasked
    return Library(torch, partial(torch.tensor, dtype=torch.float32))


def thread_counts(target: str, numbers: int) -> dict[str, int]:
    """The counts to try, by description, for work on arrays of this many numbers."""
    cores = min(torch.get_num_threads(), len(os.sched_getaffinity(0)))
    if target == "cuda":
        return {"GPU": cores}
    # Threads can lose only where starting them is a fair share of an operation.
    counts = {1, cores} if numbers <= 1 << 17 else {cores}
    return {f"{count} thread{'s' * (count > 1)}": count for count in sorted(counts)}


def compiled(function: Callable[..., Any], freeze: bool = False) -> Callable[..., Any]:
    """`freeze` makes constants of the parameters that the function reads."""
    from torch._inductor import config  # takes a second, which eager forms are spared

    config.freezing = freeze
    return torch.compile(function, fullgraph=True, dynamic=False)


def as_cuda_graph(function: Callable[[], torch.Tensor]) -> Callable[[], torch.Tensor]:
    """Captures the function on its first call. Each replay draws new random numbers."""
    graph = torch.cuda.CUDAGraph()
    results: list[torch.Tensor] = []

    def replay() -> torch.Tensor:
        if not results:
            # Compilation and cuBLAS's set-up must precede the capture, on a side stream.
            torch.cuda.synchronize()
            with torch.cuda.stream(torch.cuda.Stream()):  # type: ignore[no-untyped-call]
                for _ in range(2):
                    function()
            torch.cuda.synchronize()
            with torch.cuda.graph(graph):
                results.append(function())
        graph.replay()
        return results[0]

    return replay
