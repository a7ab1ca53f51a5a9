"""`layer + grads * step`."""

from collections.abc import Callable
from numbers import Number
from typing import Any, TypeVar

import torch
from torch.nn import Module

from typed_nn import params
from typed_nn.nn._layer import Layer, typed_class

# Not `Self`: the mypy plugin lends these signatures to torch's layers, which it takes the typed ones for.
_Self = TypeVar("_Self", bound=Module)


class ParameterizedLayer(Layer):
    """Each operator gives a new layer, as `params` does. `==` and the hash still go by identity."""

    def __add__(self: _Self, other: Module | torch.Tensor | complex) -> _Self:
        return _combine(params.add, self, other)

    def __radd__(self: _Self, other: complex) -> _Self:
        return _combine(params.add, self, other)

    def __sub__(self: _Self, other: Module | torch.Tensor | complex) -> _Self:
        return _combine(params.sub, self, other)

    def __rsub__(self: _Self, other: complex) -> _Self:
        return _combine(lambda layer, other: params.add(params.mul(layer, -1), other), self, other)

    def __mul__(self: _Self, other: Module | torch.Tensor | complex) -> _Self:
        return _combine(params.mul, self, other)

    def __rmul__(self: _Self, other: torch.Tensor | complex) -> _Self:
        return _combine(params.mul, self, other)

    def __truediv__(self: _Self, other: Module | torch.Tensor | complex) -> _Self:
        return _combine(params.div, self, other)

    def __neg__(self: _Self) -> _Self:
        return params.mul(self, -1)

    def __abs__(self: _Self) -> _Self:
        return params.abs(self)


def _combine(operation: Callable[[Any, Any], Any], layer: _Self, other: object) -> _Self:
    is_scalar = isinstance(other, Number) or (isinstance(other, torch.Tensor) and other.dim() == 0)
    is_alike = isinstance(other, typed_class(layer))
    result: _Self = operation(layer, other) if is_scalar or is_alike else NotImplemented
    return result
