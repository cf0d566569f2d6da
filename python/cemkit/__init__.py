"""The cross-entropy method for planning, training and optimising, on CPUs and GPUs."""

from . import _core
from ._bounds import Range
from ._core import Checkpoint, Error, InputError, info
from ._episodes import (
    ClosedLoopRun,
    Episode,
    Page,
    Run,
    Score,
    evaluate,
    run_closed_loop,
    run_open_loop,
)
from ._gymnasium import EnvironmentProgress, train
from ._maths import array, where, wrap_angle
from ._model import Finding, Model, check, compile_ahead, load_model, tasks
from ._mpc import Mpc, Plan
from ._optimizer import Minimum, Optimizer, minimize
from ._policy import Layer, Policy
from ._simulator import DeviceControls
from ._tables import Grid, Mlp, Path
from ._trainer import Trainer, TrainingProgress, TrainingResult, Validation

__version__ = _core.version()

__all__ = [
    "Checkpoint",
    "ClosedLoopRun",
    "DeviceControls",
    "EnvironmentProgress",
    "Episode",
    "Error",
    "Finding",
    "Grid",
    "InputError",
    "Layer",
    "Minimum",
    "Mlp",
    "Model",
    "Mpc",
    "Optimizer",
    "Page",
    "Path",
    "Plan",
    "Policy",
    "Range",
    "Run",
    "Score",
    "Trainer",
    "TrainingProgress",
    "TrainingResult",
    "Validation",
    "array",
    "check",
    "compile_ahead",
    "evaluate",
    "info",
    "load_model",
    "minimize",
    "run_closed_loop",
    "run_open_loop",
    "tasks",
    "train",
    "where",
    "wrap_angle",
]
