"""A policy as an ONNX graph."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._policy import Policy

try:
    from onnx import TensorProto, helper, numpy_helper
except ImportError as error:
    raise ImportError("exporting to ONNX needs the onnx package: pip install onnx") from error

# Old enough for the runtimes of embedded boards.
OPSET = 13
IR_VERSION = 7


class Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Returns the name of the result."""
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        result = f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def activate(self, activation: str, value: str) -> str:
        if activation == "leaky_relu":
            return self.add("LeakyRelu", value, alpha=0.1)
        if activation == "silu":
            return self.add("Mul", value, self.add("Sigmoid", value))
        return self.add({"relu": "Relu", "tanh": "Tanh", "linear": "Identity"}[activation], value)

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(array), name))
        return name


def serialise(policy: Policy) -> bytes:
    graph = Graph()
    y = graph.add("Mul", graph.add("Sub", "observation", policy.input_offset), policy.input_scale)
    for layer in policy.layers:
        y = graph.add("Gemm", y, layer.weight, layer.bias, transB=1)
        y = graph.activate(layer.activation, y)
    if len(policy.choices):
        y = graph.add("Gather", policy.choices, graph.add("ArgMax", y, axis=1))
    else:
        y = graph.add("Add", graph.add("Mul", y, policy.output_scale), policy.output_offset)
        y = graph.add("Min", graph.add("Max", y, policy.low), policy.high)
    graph.nodes[-1].output[0] = "control"

    def rows(name: str, width: int) -> list[Any]:
        return [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", width])]

    inputs = rows("observation", len(policy.input_offset))
    outputs = rows("control", 1 if len(policy.choices) else len(policy.low))
    model = helper.make_model(
        helper.make_graph(graph.nodes, "policy", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="cemkit",
        producer_version=_core.version(),
    )
    return bytes(model.SerializeToString())
