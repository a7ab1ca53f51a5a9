"""Running a shape rule on a layer's real tensors, once for each combination of sizes."""

import inspect
import numbers
from collections.abc import Callable
from typing import Any

import torch

from typed_nn.guards.errors import shape_error
from typed_nn.guards.switch import resting
from typed_nn.rules.needs import Needs, Undecided, Violation
from typed_nn.rules.values import Tensor
from typed_nn.shapes.dtypes import ANY_DTYPE, dtype

_REMEMBERED = 4096
_accepted: set[object] = set()

# Settings that give the shape of one of the layer's tensors. Its dtype and device are left to torch.
_TENSOR_SETTINGS = ("weight", "running_mean")
_DTYPES = {getattr(torch, name): dtype(name) for name in ANY_DTYPE.names}
_LAZY = (torch.nn.UninitializedParameter, torch.nn.UninitializedBuffer)


def guarding(*inputs: object) -> bool:
    """Whether guards are on, and each input is None, a tensor with plain sizes, or a tuple of such."""
    if resting():
        return False
    for value in inputs:
        if isinstance(value, torch.Tensor):
            if value.is_nested or isinstance(value, _LAZY):
                return False
            for size in value.shape:
                if type(size) is not int:
                    return False
        elif value is not None and not (isinstance(value, tuple) and guarding(*value)):
            return False
    return True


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
    """The value as part of a key: lists become tuples, and a tensor its shape and dtype."""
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
    needs = Needs()
    needs.autocast = torch._C._is_any_autocast_enabled()
    try:
        rule(needs, *map(_for_rules, inputs), **arguments)
    except Undecided:
        return  # It is left to torch.
    except Violation as violation:
        if any(isinstance(value, torch.Tensor) and value.numel() == 0 for value in inputs):
            return  # Some of torch's kernels check nothing on an empty input.
        name, path = type(layer).__name__, _path_in_model(layer)
        raise shape_error(f"{path} ({name})" if path else name, violation.fault) from None


def _for_rules(value: object) -> object:
    """A tensor's device is left open, and so is a dtype that the rules do not know, such as float8."""
    if isinstance(value, torch.Tensor):
        return Tensor(tuple(value.shape), _DTYPES.get(value.dtype, ANY_DTYPE))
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
