"""Reads the layers of a PyTorch network. It imports PyTorch only if the caller has."""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._arguments import refuse
from ._options import Activation
from ._policy import Layer


def is_module(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.nn.Module)


def layers_of(network: Any) -> list[Layer]:
    nn = sys.modules["torch"].nn
    activations: dict[type, Activation] = {
        nn.ReLU: "relu",
        nn.LeakyReLU: "leaky_relu",
        nn.Tanh: "tanh",
        nn.SiLU: "silu",
    }
    layers: list[Layer] = []
    for module in _leaves(network, nn):
        if type(module) is nn.Linear:
            weight = _numbers(module.weight)
            bias = np.zeros(len(weight)) if module.bias is None else _numbers(module.bias)
            layers.append(Layer(weight, bias))
        elif type(module) not in activations:
            refuse("a layer", module, "Linear, ReLU, LeakyReLU(0.1), Tanh or SiLU, in a Sequential")
        elif getattr(module, "negative_slope", 0.1) != 0.1:
            refuse("the slope of a LeakyReLU", module.negative_slope, 0.1)
        elif not layers or layers[-1].activation != "linear":
            refuse(f"the layer before {module}", "not Linear", "Linear")
        else:
            layers[-1] = Layer(layers[-1].weight, layers[-1].bias, activations[type(module)])
    return layers


def _leaves(module: Any, nn: Any) -> Iterator[Any]:
    """Leaves out those that do nothing in evaluation."""
    if module._forward_pre_hooks or module._forward_hooks:
        # These compute a layer's weight only when it is called.
        refuse("a layer", module, "free of hooks, such as those of spectral_norm and pruning")
    if type(module).forward is nn.Sequential.forward:
        for child in module:
            yield from _leaves(child, nn)
    elif type(module) not in (nn.Identity, nn.Dropout):
        yield module


def _numbers(tensor: Any) -> Any:
    return tensor.detach().float().cpu().numpy()
