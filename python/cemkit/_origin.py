"""Keeps a policy with the fields and tables that it was trained with."""

import os

from . import _core
from ._model import Model, ModelLike, as_model
from ._policy import Policy


def model_for(policy: Policy, source: ModelLike) -> Model:
    """The policy's own task or header, if given by name, takes the policy's fields."""
    model = as_model(source)
    if isinstance(source, str | os.PathLike) and model._fields.native.is_task(policy.task):
        for name in policy.fields.keys() & model.fields.keys():
            model._fields.native.set(name, policy.fields[name])
    return model


def require_tables(policy: Policy, model: Model) -> None:
    """A table that the caller has assigned is taken to be meant."""
    for name, checksum in model._fields.native.tables():
        if policy.tables.get(name, checksum) != checksum and name not in model._fields.assigned:
            raise _core.InputError(
                f"the policy was trained with another '{name}' than the model's own; assign the "
                f"one that you mean, as in load_model(task, {name}=table, **policy.fields)"
            )
