"""What typed layers and `sample` need from the guards."""

from __future__ import annotations

from collections.abc import Callable

import torch

from typed_nn.guards.aliases import unaliased
from typed_nn.guards.errors import shape_error
from typed_nn.guards.layer_types import SizedLayer, layer_type_of
from typed_nn.guards.switch import resting
from typed_nn.guards.tensor import pattern_of
from typed_nn.rules import values
from typed_nn.rules.needs import Needs, Undecided, Violation
from typed_nn.shapes.dtypes import ANY_DTYPE, dtype

__all__ = ["SizedLayer", "describe", "enforce", "guarding", "layer_type_of", "pattern_of", "unaliased"]

_DTYPES = {getattr(torch, name): dtype(name) for name in ANY_DTYPE.names}
_LAZY = (torch.nn.UninitializedParameter, torch.nn.UninitializedBuffer)


def describe(tensor: torch.Tensor) -> values.Tensor:
    """A real tensor as the rules see it. A dtype that they do not know, such as float8, is left open."""
    # The meta device mixes with others in some kernels and not in others, so torch is left to judge it.
    device = values.ANY_DEVICE if tensor.is_meta else values.Device(tensor.device.type)
    return values.Tensor(tuple(tensor.shape), _DTYPES.get(tensor.dtype, ANY_DTYPE), device)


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


def enforce(subject: str, check: Callable[[Needs], object]) -> None:
    """Run rules on real sizes. What they cannot decide is left to torch."""
    needs = Needs()
    needs.autocast = torch._C._is_any_autocast_enabled()
    try:
        check(needs)
    except Violation as violation:
        raise shape_error(subject, violation.fault) from None
    except Undecided:
        return
