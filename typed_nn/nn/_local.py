"""A convolution without weight sharing."""

import math
import operator
from typing import Generic, cast

import torch
from torch.nn.common_types import _size_2_t
from torch.types import Device

from typed_nn.guards.errors import shape_error
from typed_nn.nn._arithmetic import ParameterizedLayer
from typed_nn.nn._guards import guard_locally_connected
from typed_nn.nn._parameters import In, Kernel, Out, Padding, Size, Stride
from typed_nn.rules.needs import Needs, Violation
from typed_nn.rules.torch.nn.conv import local_sides


def _pair(name: str, sides: _size_2_t) -> tuple[int, int]:
    if not isinstance(sides, tuple | list):
        return operator.index(sides), operator.index(sides)
    if len(sides) != 2:
        raise ValueError(f"{name} must be an int or a pair of ints, not {sides!r}")
    return operator.index(sides[0]), operator.index(sides[1])


class LocallyConnected2d(ParameterizedLayer, Generic[In, Out, Size, Kernel, Stride, Padding]):
    """[B, In, *Size] to [B, Out, H', W'], with a kernel of its own for each output position.

    H' and W' follow from the conv formula. `weight` is [Out, In, H', W', *Kernel] and `bias` [Out, H', W'].
    The batch axis is optional.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        input_size: _size_2_t,
        kernel_size: _size_2_t,
        stride: _size_2_t = 1,
        padding: _size_2_t = 0,
        bias: bool = True,
        device: Device = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        self.in_channels = in_channels
        self.out_channels = out_channels
        self.input_size = _pair("input_size", input_size)
        self.kernel_size = _pair("kernel_size", kernel_size)
        self.stride = _pair("stride", stride)
        self.padding = _pair("padding", padding)
        try:
            sides = local_sides(Needs(), self.input_size, self.kernel_size, self.stride, self.padding)
        except Violation as violation:
            raise shape_error(type(self).__name__, violation.fault) from None
        self.output_size = cast("tuple[int, int]", sides)
        shape = (out_channels, in_channels, *self.output_size, *self.kernel_size)
        self.weight = torch.nn.Parameter(torch.empty(shape, device=device, dtype=dtype))
        if bias:
            self.bias = torch.nn.Parameter(self.weight.new_empty(out_channels, *self.output_size))
        else:
            self.register_parameter("bias", None)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """The start that torch gives a convolution with this kernel: uniform in ±1 / sqrt(fan-in)."""
        bound = 1 / math.sqrt(max(self.in_channels * math.prod(self.kernel_size), 1))
        torch.nn.init.uniform_(self.weight, -bound, bound)
        if self.bias is not None:
            torch.nn.init.uniform_(self.bias, -bound, bound)

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if not torch.jit.is_scripting():  # type: ignore[attr-defined]
            guard_locally_connected(self, input)
        columns = torch.nn.functional.unfold(
            input, self.kernel_size, padding=self.padding, stride=self.stride
        )
        patches = torch.unflatten(columns, -2, (self.in_channels, -1))
        kernels = self.weight.flatten(4).flatten(2, 3)
        output = torch.unflatten(torch.einsum("...ckp,ocpk->...op", patches, kernels), -1, self.output_size)
        if self.bias is not None:
            output = output + self.bias.to(output.dtype)
        return output

    def extra_repr(self) -> str:
        return (
            f"{self.in_channels}, {self.out_channels}, input_size={self.input_size}, "
            f"kernel_size={self.kernel_size}, stride={self.stride}, padding={self.padding}, "
            f"bias={self.bias is not None}"
        )
