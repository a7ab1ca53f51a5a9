from _checker import passes_over, unknown, unknown_size
from torch.nn._module import Module

from typed_nn import rules

from .lazy import LazyModuleMixin
from .utils import _repeated

def _construct_conv(
    rank: int,
    in_channels: Any,
    out_channels: Any,
    kernel_size: Any,
    stride: Any,
    padding: Any,
    dilation: Any,
    groups: Any,
    bias: Any,
    padding_mode: Any,
    device: Device | None,
    dtype: DType | None,
    transposed: Any = False,
) -> rules.torch.nn.conv.construct: ...
def _convolve(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | Unknown | None,
    stride: Any,
    padding: Any,
    dilation: Any,
    groups: Size,
    rank: int,
    padding_mode: Any,
    in_channels: Size,
) -> rules.torch.nn.conv.convolve: ...
def _convolve_transposed(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | Unknown | None,
    stride: Any,
    padding: Any,
    output_padding: Any,
    groups: Size,
    dilation: Any,
    rank: int,
    output_size: Any,
    out_channels: Size,
) -> rules.torch.nn.conv.convolve_transposed: ...
def _lazy_weight(
    input: Tensor,
    weight: Tensor,
    out_channels: Size,
    kernel_size: Any,
    groups: Size,
    transposed: bool,
    rank: int,
) -> rules.torch.nn.conv.lazy_weight: ...

class _ConvNd(Module):
    def __init__(
        self,
        in_channels,
        out_channels,
        kernel_size,
        stride,
        padding,
        dilation,
        transposed,
        output_padding,
        groups,
        bias,
        padding_mode,
        device=None,
        dtype=None,
    ):
        self.transposed = transposed
        self.output_padding = output_padding
        (
            self.in_channels,
            self.out_channels,
            self.kernel_size,
            self.stride,
            self.padding,
            self.dilation,
            self.groups,
            self.padding_mode,
            self.weight,
            self.bias,
        ) = _construct_conv(
            len(kernel_size),
            in_channels,
            out_channels,
            kernel_size,
            stride,
            padding,
            dilation,
            groups,
            bias,
            padding_mode,
            device,
            dtype,
            transposed,
        )
        self.reset_parameters()
    def reset_parameters(self) -> None: ...

class _ConvTransposeNd(_ConvNd): ...

class _PlainConv(_ConvNd):
    transposed = False
    def __init__(
        self,
        in_channels,
        out_channels,
        kernel_size,
        stride=1,
        padding=0,
        dilation=1,
        groups=1,
        bias=True,
        padding_mode="zeros",
        device=None,
        dtype=None,
    ):
        (
            self.in_channels,
            self.out_channels,
            self.kernel_size,
            self.stride,
            self.padding,
            self.dilation,
            self.groups,
            self.padding_mode,
            self.weight,
            self.bias,
        ) = _construct_conv(
            self._rank,
            in_channels,
            out_channels,
            kernel_size,
            stride,
            padding,
            dilation,
            groups,
            bias,
            padding_mode,
            device,
            dtype,
        )
        self.reset_parameters()
    def _conv_forward(self, input, weight, bias):
        return _convolve(
            input,
            weight,
            bias,
            self.stride,
            self.padding,
            self.dilation,
            self.groups,
            self._rank,
            self.padding_mode,
            self.in_channels,
        )
    def forward(self, input):
        return self._conv_forward(input, self.weight, self.bias)

class _TransposedConv(_ConvTransposeNd):
    transposed = True
    def __init__(
        self,
        in_channels,
        out_channels,
        kernel_size,
        stride=1,
        padding=0,
        output_padding=0,
        groups=1,
        bias=True,
        dilation=1,
        padding_mode="zeros",
        device=None,
        dtype=None,
    ):
        self.output_padding = _repeated(output_padding, self._rank)
        (
            self.in_channels,
            self.out_channels,
            self.kernel_size,
            self.stride,
            self.padding,
            self.dilation,
            self.groups,
            self.padding_mode,
            self.weight,
            self.bias,
        ) = _construct_conv(
            self._rank,
            in_channels,
            out_channels,
            kernel_size,
            stride,
            padding,
            dilation,
            groups,
            bias,
            padding_mode,
            device,
            dtype,
            True,
        )
        self.reset_parameters()
    def forward(self, input, output_size=None):
        if passes_over(self, "_output_padding"):
            return unknown("a step of the layer is overridden")
        return _convolve_transposed(
            input,
            self.weight,
            self.bias,
            self.stride,
            self.padding,
            self.output_padding,
            self.groups,
            self.dilation,
            self._rank,
            output_size,
            self.out_channels,
        )

class _LazyConvXdMixin(LazyModuleMixin):
    def __init__(self, out_channels, kernel_size, *args, **kwargs):
        super().__init__(unknown_size(), out_channels, kernel_size, *args, **kwargs)
    def initialize_parameters(self, input, output_size=None):
        self.in_channels, self.weight = _lazy_weight(
            input, self.weight, self.out_channels, self.kernel_size, self.groups, self.transposed, self._rank
        )

class Conv1d(_PlainConv):
    _rank = 1
    output_padding = (0,)

class Conv2d(_PlainConv):
    _rank = 2
    output_padding = (0, 0)

class Conv3d(_PlainConv):
    _rank = 3
    output_padding = (0, 0, 0)

class ConvTranspose1d(_TransposedConv):
    _rank = 1

class ConvTranspose2d(_TransposedConv):
    _rank = 2

class ConvTranspose3d(_TransposedConv):
    _rank = 3

class LazyConv1d(_LazyConvXdMixin, Conv1d): ...
class LazyConv2d(_LazyConvXdMixin, Conv2d): ...
class LazyConv3d(_LazyConvXdMixin, Conv3d): ...
class LazyConvTranspose1d(_LazyConvXdMixin, ConvTranspose1d): ...
class LazyConvTranspose2d(_LazyConvXdMixin, ConvTranspose2d): ...
class LazyConvTranspose3d(_LazyConvXdMixin, ConvTranspose3d): ...
