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


class Weight(tuple[int, ...]):
    """The shape of a layer's own tensor. Its dtype and device are left to torch."""

    __slots__ = ()


def stored(layer: torch.nn.Module, name: str) -> Weight | None:
    """None for a parametrized tensor too: reading one computes it, which advances spectral norm."""
    tensor: torch.Tensor | None = layer._parameters.get(name)
    if tensor is None:
        tensor = layer._buffers.get(name)
    if tensor is None:
        tensor = layer.__dict__.get(name)
    return None if tensor is None else Weight(tensor.shape)


def check(layer: torch.nn.Module, rule: Callable[..., object], *args: object, **kwargs: object) -> None:
    """Raise ShapeError unless `rule(needs, *args, **kwargs)` holds."""
    key = (rule, _key(args), _key(tuple(kwargs.values())) if kwargs else None)
    try:
        if key in _accepted:
            return
    except TypeError:
        # Symbolic weights and settings given as arrays have no hash. torch judges those.
        return
    name = type(layer).__name__
    try:
        enforce(
            name,
            lambda needs: rule(
                needs, *_values(args), **dict(zip(kwargs, _values(kwargs.values()), strict=True))
            ),
        )
    except ShapeError as error:
        if any(isinstance(value, torch.Tensor) and value.numel() == 0 for value in args):
            # Some of torch's kernels check nothing on an empty input.
            return
        path = _path_in_model(layer)
        raise (ShapeError(f"{path} ({name}){str(error).removeprefix(name)}") if path else error) from None
    if len(_accepted) >= _REMEMBERED:
        _accepted.clear()
    _accepted.add(key)


_PLAIN = frozenset({int, bool, float, str, type(None), Weight})


def _key(values: Any) -> tuple[object, ...]:
    return tuple([value if type(value) in _PLAIN else _key_part(value) for value in values])


def _key_part(value: object) -> object:
    if type(value) is tuple and (not value or type(value[0]) is int):
        return value
    if isinstance(value, torch.Tensor):
        return value.shape, value.dtype
    return _key(value) if isinstance(value, tuple | list) else value


def _values(values: Any) -> tuple[object, ...]:
    return tuple(map(_value, values))


def _value(value: object) -> object:
    if isinstance(value, torch.Tensor):
        return describe(value).with_device(ANY_DEVICE)
    if isinstance(value, Weight):
        return Tensor(tuple(value))
    if isinstance(value, tuple | list):
        return _values(value)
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
