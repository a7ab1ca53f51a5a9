"""Running a tree of layers on a matching tree of inputs."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, Protocol, TypeVar, overload

import torch
from torch.nn import Module, ModuleDict, ModuleList, Sequential

from typed_nn.guards.errors import ShapeError
from typed_nn.params._random import seeded
from typed_nn.params._trees import branches, join, parts, places, reassemble

Output = TypeVar("Output", covariant=True)


class _Forwards(Protocol[Output]):
    def forward(self, input: torch.Tensor, /) -> Output: ...


@overload
def apply(layers: Sequential, inputs: torch.Tensor, *, seed: int | None = None) -> torch.Tensor: ...


@overload
def apply(layers: _Forwards[Output], inputs: torch.Tensor, *, seed: int | None = None) -> Output: ...


@overload
def apply(layers: object, inputs: object, *, seed: int | None = None) -> Any: ...


def apply(layers: object, inputs: object, *, seed: int | None = None) -> Any:
    """Run each layer on the input at its path, and give the outputs in the inputs' containers.

    Without a seed this is the evaluation pass: no dropout, and running statistics stay as they are. With one
    it is the training pass, and the same seed gives the same outputs. Either way the layers' modes and the
    global generators are as before afterwards.
    """
    _walk("apply", layers, inputs, "", run=False)
    devices = (leaf.tensor.device for leaf in places((layers, inputs)))
    with _mode(layers, training=seed is not None), nullcontext() if seed is None else seeded(seed, devices):
        return _walk("apply", layers, inputs, "", run=True)


def call_layers(subject: str, layers: object, inputs: object) -> Any:
    """`apply`, in the modes that the layers are in."""
    return _walk(subject, layers, inputs, "", run=True)


@contextmanager
def _mode(layers: object, training: bool) -> Iterator[None]:
    roots = [(part, part.training) for _, part in parts([layers]) if isinstance(part, Module)]
    before = [(module, module.training) for root, _ in roots for module in root.modules()]
    try:
        for root, _ in roots:
            root.train(training)
        yield
    finally:
        # `train` may be overridden to do more than set flags, and it cannot restore a mix of modes.
        for root, was_training in roots:
            root.train(was_training)
        for module, was_training in before:
            module.training = was_training


def _walk(subject: str, layers: Any, inputs: Any, path: str, run: bool) -> Any:
    where = f"at {path}" if path else "at the top"
    group = _group(layers)
    if group is None:
        if not callable(layers):
            raise TypeError(f"{subject} takes layers, but gets {type(layers).__name__} {where}")
        arguments = _arguments(subject, layers, inputs, where)
        return layers(*arguments) if run else None
    items = branches(inputs)
    if items is None:
        raise ShapeError(
            f"{subject} has a group of layers {where}, but gets a single {type(inputs).__name__}"
        )
    if isinstance(layers, tuple | list | ModuleList) and isinstance(inputs, tuple | list):
        # Named tuples match plain ones by position.
        keys = [key for key, _ in items]
        group = {keys[at] if at < len(keys) else key: layer for at, (key, layer) in enumerate(group.items())}
    given = dict(items)
    active = {key: layer for key, layer in group.items() if _holds_layer(layer)}
    faults = [f"no input for {join(path, key)}" for key in active if key not in given]
    faults += [f"no layer for {join(path, key)}" for key in given if key not in group]
    if faults:
        raise ShapeError(f"{subject} cannot match the inputs to the layers: {'; '.join(faults)}")
    given |= {key: _walk(subject, layer, given[key], join(path, key), run) for key, layer in active.items()}
    return reassemble(inputs, list(given.items())) if run else None


def _group(layers: object) -> dict[object, Any] | None:
    if isinstance(layers, ModuleList | ModuleDict) and type(layers).forward is Module.forward:
        return dict(layers.items() if isinstance(layers, ModuleDict) else enumerate(layers))
    items = None if callable(layers) else branches(layers)
    return None if items is None else dict(items)


def _holds_layer(node: object) -> bool:
    """A tensor counts, so that it is refused. Settings beside the layers are passed over."""
    if callable(node) or isinstance(node, torch.Tensor):
        return True
    return any(_holds_layer(item) for _, item in branches(node) or ())


def _arguments(subject: str, layer: object, inputs: object, where: str) -> tuple[object, ...]:
    """A plain tuple is the arguments of a layer that takes that many, such as attention."""
    if not isinstance(layer, Module) or branches(inputs) is None:
        return (inputs,)
    signature = inspect.signature(layer.forward)
    if type(inputs) is tuple and len(inputs) > 1 and _binds(signature, inputs):
        return inputs
    first = next(iter(signature.parameters.values()), None)
    if first is not None and first.annotation is torch.Tensor:
        name = type(layer).__name__
        raise ShapeError(f"{subject} has a single layer ({name}) {where}, but gets a {type(inputs).__name__}")
    return (inputs,)


def _binds(signature: inspect.Signature, arguments: tuple[object, ...]) -> bool:
    try:
        signature.bind(*arguments)
    except TypeError:
        return False
    return True
