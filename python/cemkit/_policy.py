from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import NOTHING, File, Floats, floats, numbers, read_only, refuse_type
from ._options import Activation


@dataclasses.dataclass(frozen=True, init=False, eq=False)
class Layer:
    """`activation(weight @ x + bias)`. `leaky_relu` has slope 0.1 below zero."""

    weight: Floats
    bias: Floats
    activation: Activation

    def __init__(self, weight: ArrayLike, bias: ArrayLike, activation: Activation = "linear"):
        rows = read_only(floats("weight", weight, (None, None)))
        biases = read_only(floats("bias", bias, (len(rows),)))
        vars(self).update(weight=rows, bias=biases, activation=activation)

    def __reduce__(self) -> tuple[Any, ...]:
        return Layer, (self.weight, self.bias, self.activation)


def network_record(layers: Sequence[Layer], **vectors: ArrayLike | None) -> dict[str, Any]:
    """A network as the extension takes it. Scaling that is None changes nothing."""
    layers = tuple(layers)
    if not layers or not all(isinstance(layer, Layer) for layer in layers):
        refuse_type("layers", layers, "one or more of cemkit.Layer")
    inputs, outputs = layers[0].weight.shape[1], len(layers[-1].bias)
    defaults = {
        "input_offset": np.zeros(inputs),
        "input_scale": np.ones(inputs),
        "output_offset": np.zeros(outputs),
        "output_scale": np.ones(outputs),
        "low": np.full(outputs, np.finfo(np.float32).min),
        "high": np.full(outputs, np.finfo(np.float32).max),
        "choices": np.empty(0),
    }
    record: dict[str, Any] = {"layers": layers, "task": "", "fields": {}, "tables": {}}
    for name, default in defaults.items():
        given = vectors.get(name)
        record[name] = read_only(floats(name, default if given is None else given, (None,)))
    if len(record["choices"]):
        record |= dict.fromkeys(("output_offset", "output_scale", "low", "high"), NOTHING)
    return record


@dataclasses.dataclass(frozen=True, init=False, eq=False, repr=False)
class Policy:
    """A trained controller, with all that is needed to act:

        y = layers((observation - input_offset) * input_scale)
        control = clip(output_offset + output_scale * y, low, high)

    or, if there are `choices`, the one at which `y` is largest.
    """

    layers: tuple[Layer, ...]
    input_offset: Floats
    input_scale: Floats
    output_offset: Floats
    output_scale: Floats
    low: Floats
    high: Floats
    choices: Floats
    task: str
    fields: dict[str, float]
    tables: dict[str, str]

    def __init__(
        self,
        layers: Sequence[Layer],
        *,
        input_offset: ArrayLike | None = None,
        input_scale: ArrayLike | None = None,
        output_offset: ArrayLike | None = None,
        output_scale: ArrayLike | None = None,
        low: ArrayLike | None = None,
        high: ArrayLike | None = None,
        choices: ArrayLike | None = None,
        task: str = "",
        fields: Mapping[str, float] | None = None,
        tables: Mapping[str, str] | None = None,
    ):
        record = network_record(
            layers,
            input_offset=input_offset,
            input_scale=input_scale,
            output_offset=output_offset,
            output_scale=output_scale,
            low=low,
            high=high,
            choices=choices,
        )
        record["task"] = str(task)
        record["fields"] = {str(name): float(value) for name, value in (fields or {}).items()}
        record["tables"] = {str(name): str(value) for name, value in (tables or {}).items()}
        vars(self).update(record, _actor=_core.Actor(record))

    @staticmethod
    def load(file: File) -> Policy:
        return policy_from(_core.load_policy(file))

    def save(self, file: File) -> None:
        """Writes the JSON that `cem` and C++ read. Replaces the file whole or not at all."""
        _core.save_policy(record_of(self), file)

    def act(self, observation: ArrayLike) -> Floats:
        """The control for an observation, or a row of controls for each row of observations."""
        given, inputs = numbers("observation", observation), len(self.input_offset)
        if given.ndim >= 2:
            return _core.act_on_rows(record_of(self), floats("observations", given, (None, inputs)))
        actor: _core.Actor = vars(self)["_actor"]
        return actor.act(given)

    def export_c(
        self, file: File, prefix: str = "", inputs: Sequence[str] = (), outputs: Sequence[str] = ()
    ) -> None:
        """Writes a C99 header. `inputs` and `outputs` are names for its comments."""
        _core.export_c(record_of(self), file, prefix, inputs, outputs)

    def export_onnx(self, file: File) -> None:
        """Writes a graph from `observation` to `control`, both in rows. Needs the onnx package."""
        from ._onnx import serialise

        _core.write_file(file, serialise(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Policy) and _plain(self) == _plain(other)

    def __reduce__(self) -> tuple[Any, ...]:
        return policy_from, (_plain(self),)

    def __repr__(self) -> str:
        widths = [len(self.input_offset), *(len(layer.bias) for layer in self.layers)]
        return f"<Policy {'-'.join(map(str, widths))} for {self.task!r}>"


def record_of(policy: Policy) -> dict[str, Any]:
    if not isinstance(policy, Policy):
        refuse_type("policy", policy, "a cemkit.Policy, as from Policy.load")
    return {field.name: getattr(policy, field.name) for field in dataclasses.fields(policy)}


def policy_from(plain: dict[str, Any]) -> Policy:
    arguments: dict[str, Any] = {**plain, "layers": [Layer(*parts) for parts in plain["layers"]]}
    return Policy(**arguments)


def _plain(policy: Policy) -> dict[str, Any]:
    plain = {
        name: value.tolist() if isinstance(value, np.ndarray) else value
        for name, value in record_of(policy).items()
    }
    layers = [(one.weight.tolist(), one.bias.tolist(), one.activation) for one in policy.layers]
    return {**plain, "layers": layers}
