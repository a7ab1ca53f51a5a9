"""Running a shape rule on a layer's real tensors, once for each combination of sizes."""

import inspect
import numbers
from collections.abc import Callable
from typing import Any

import torch

from typed_nn.guards.errors import ShapeError
from typed_nn.guards.layers import describe, enforce
from typed_nn.rules.values import ANY_DEVICE, Tensor

_REMEMBERED = 4096
_accepted: set[object] = set()

# Settings that give the shape of one of the layer's tensors. Its dtype and device are left to torch.
_TENSOR_SETTINGS = ("weight", "running_mean")


def stored_shape(layer: torch.nn.Module, name: str) -> torch.Size | None:
    """None for a parametrized tensor too: reading one computes it, which advances spectral norm."""
    tensor: torch.Tensor | None = layer._parameters.get(name)
    if tensor is None:
        tensor = layer._buffers.get(name)
    if tensor is None:
        tensor = layer.__dict__.get(name)
    return None if tensor is None else tensor.shape


def check(
    layer: torch.nn.Module, rule: Callable[..., object], input: object, /, *more: object, **settings: Any
) -> None:
    """Raise ShapeError unless `rule(needs, input, *more, **settings)` holds. Tensors go in `more`."""
    if not isinstance(input, torch.Tensor):
        raise TypeError(f"{type(layer).__name__} takes a tensor, but gets {type(input).__name__}")
    key = (rule, input.shape, input.dtype, more and _frozen(more), *settings.values())
    try:
        if key in _accepted:
            return
    except TypeError:
        key = _frozen(key)
        try:
            if key in _accepted:
                return
        except TypeError:
            # Symbolic weights, and settings given as arrays, are left to torch.
            return
    _judge(layer, rule, (input, *more), settings)
    if len(_accepted) >= _REMEMBERED:
        _accepted.clear()
    _accepted.add(key)


def _frozen(value: object) -> Any:
    if isinstance(value, torch.Tensor):
        return value.shape, value.dtype
    return tuple(map(_frozen, value)) if isinstance(value, tuple | list) else value


def _judge(
    layer: torch.nn.Module, rule: Callable[..., object], inputs: tuple[object, ...], settings: dict[str, Any]
) -> None:
    arguments = {
        key: Tensor(tuple(value)) if key in _TENSOR_SETTINGS and value is not None else _for_rules(value)
        for key, value in settings.items()
    }
    name = type(layer).__name__
    try:
        enforce(name, lambda needs: rule(needs, *map(_for_rules, inputs), **arguments))
    except ShapeError as error:
        if any(isinstance(value, torch.Tensor) and value.numel() == 0 for value in inputs):
            # Some of torch's kernels check nothing on an empty input.
            return
        path = _path_in_model(layer)
        raise ShapeError(f"{path} ({name}){str(error).removeprefix(name)}" if path else str(error)) from None


def _for_rules(value: object) -> object:
    if isinstance(value, torch.Tensor):
        return describe(value).with_device(ANY_DEVICE)
    if isinstance(value, tuple | list):
        return tuple(map(_for_rules, value))
    return int(value) if isinstance(value, numbers.Integral) and not isinstance(value, int) else value


def _path_in_model(layer: torch.nn.Module) -> str:
    """Such as "head[1]": where the layer is in the outermost module that is running and holds it."""
    path, frame = "", inspect.currentframe()
    while frame := frame and frame.f_back:
        if frame.f_code is torch.nn.Module._call_impl.__code__:
            named = frame.f_locals["self"].named_modules()
            path = next((name for name, module in named if module is layer), path)
    steps = [f"[{step}]" if step.isdigit() else f".{step}" for step in path.split(".")]
    return "".join(steps).removeprefix(".")
