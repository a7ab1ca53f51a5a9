"""Pooling and resampling."""

from typing import Generic

import torch
from torch.nn.common_types import _size_1_t, _size_2_t, _size_3_t, _size_any_t

from typed_nn.nn._guards import guard_adaptive_pool, guard_avg_pool, guard_max_pool, guard_upsample
from typed_nn.nn._layer import Layer
from typed_nn.nn._parameters import Dilation, Kernel, Padding, Scale, Size, Stride


class MaxPool1d(torch.nn.MaxPool1d, Layer, Generic[Kernel, Stride, Padding, Dilation]):
    """The last window must reach the input's end, unless `exact=False` or `ceil_mode=True`."""

    def __init__(
        self,
        kernel_size: _size_any_t,
        stride: _size_any_t | None = None,
        padding: _size_any_t = 0,
        dilation: _size_any_t = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
        *,
        exact: bool = True,
    ) -> None:
        super().__init__(kernel_size, stride, padding, dilation, return_indices, ceil_mode)
        self.exact = exact

    def extra_repr(self) -> str:
        return super().extra_repr() + ("" if self.exact else ", exact=False")

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_max_pool(self, input, 1)
        output: torch.Tensor = super().forward(input)
        return output


class MaxPool2d(torch.nn.MaxPool2d, Layer, Generic[Kernel, Stride, Padding, Dilation]):
    """The last window must reach the input's end, unless `exact=False` or `ceil_mode=True`."""

    def __init__(
        self,
        kernel_size: _size_any_t,
        stride: _size_any_t | None = None,
        padding: _size_any_t = 0,
        dilation: _size_any_t = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
        *,
        exact: bool = True,
    ) -> None:
        super().__init__(kernel_size, stride, padding, dilation, return_indices, ceil_mode)
        self.exact = exact

    def extra_repr(self) -> str:
        return super().extra_repr() + ("" if self.exact else ", exact=False")

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_max_pool(self, input, 2)
        output: torch.Tensor = super().forward(input)
        return output


class MaxPool3d(torch.nn.MaxPool3d, Layer, Generic[Kernel, Stride, Padding, Dilation]):
    """The last window must reach the input's end, unless `exact=False` or `ceil_mode=True`."""

    def __init__(
        self,
        kernel_size: _size_any_t,
        stride: _size_any_t | None = None,
        padding: _size_any_t = 0,
        dilation: _size_any_t = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
        *,
        exact: bool = True,
    ) -> None:
        super().__init__(kernel_size, stride, padding, dilation, return_indices, ceil_mode)
        self.exact = exact

    def extra_repr(self) -> str:
        return super().extra_repr() + ("" if self.exact else ", exact=False")

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_max_pool(self, input, 3)
        output: torch.Tensor = super().forward(input)
        return output


class AvgPool1d(torch.nn.AvgPool1d, Layer, Generic[Kernel, Stride, Padding]):
    """The last window must reach the input's end, unless `exact=False` or `ceil_mode=True`."""

    def __init__(
        self,
        kernel_size: _size_1_t,
        stride: _size_1_t | None = None,
        padding: _size_1_t = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        *,
        exact: bool = True,
    ) -> None:
        super().__init__(
            kernel_size, kernel_size if stride is None else stride, padding, ceil_mode, count_include_pad
        )
        self.exact = exact

    def extra_repr(self) -> str:
        return super().extra_repr() + ("" if self.exact else ", exact=False")

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_avg_pool(self, input, 1)
        return super().forward(input)


class AvgPool2d(torch.nn.AvgPool2d, Layer, Generic[Kernel, Stride, Padding]):
    """The last window must reach the input's end, unless `exact=False` or `ceil_mode=True`."""

    def __init__(
        self,
        kernel_size: _size_2_t,
        stride: _size_2_t | None = None,
        padding: _size_2_t = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
        *,
        exact: bool = True,
    ) -> None:
        super().__init__(kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)
        self.exact = exact

    def extra_repr(self) -> str:
        return super().extra_repr() + ("" if self.exact else ", exact=False")

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_avg_pool(self, input, 2)
        return super().forward(input)


class AvgPool3d(torch.nn.AvgPool3d, Layer, Generic[Kernel, Stride, Padding]):
    """The last window must reach the input's end, unless `exact=False` or `ceil_mode=True`."""

    def __init__(
        self,
        kernel_size: _size_3_t,
        stride: _size_3_t | None = None,
        padding: _size_3_t = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
        *,
        exact: bool = True,
    ) -> None:
        super().__init__(kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)
        self.exact = exact

    def extra_repr(self) -> str:
        return super().extra_repr() + ("" if self.exact else ", exact=False")

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_avg_pool(self, input, 3)
        return super().forward(input)


class AdaptiveMaxPool1d(torch.nn.AdaptiveMaxPool1d, Layer, Generic[Size]):
    """[B, C, L] to [B, C, *Size]. The batch axis is optional."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_adaptive_pool(self, input, 1, average=False)
        output: torch.Tensor = super().forward(input)
        return output


class AdaptiveMaxPool2d(torch.nn.AdaptiveMaxPool2d, Layer, Generic[Size]):
    """[B, C, H, W] to [B, C, *Size]. The batch axis is optional."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_adaptive_pool(self, input, 2, average=False)
        output: torch.Tensor = super().forward(input)
        return output


class AdaptiveMaxPool3d(torch.nn.AdaptiveMaxPool3d, Layer, Generic[Size]):
    """[B, C, D, H, W] to [B, C, *Size]. The batch axis is optional."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_adaptive_pool(self, input, 3, average=False)
        output: torch.Tensor = super().forward(input)
        return output


class AdaptiveAvgPool1d(torch.nn.AdaptiveAvgPool1d, Layer, Generic[Size]):
    """[B, C, L] to [B, C, *Size]. The batch axis is optional."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_adaptive_pool(self, input, 1, average=True)
        return super().forward(input)


class AdaptiveAvgPool2d(torch.nn.AdaptiveAvgPool2d, Layer, Generic[Size]):
    """[B, C, H, W] to [B, C, *Size]. The batch axis is optional."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_adaptive_pool(self, input, 2, average=True)
        return super().forward(input)


class AdaptiveAvgPool3d(torch.nn.AdaptiveAvgPool3d, Layer, Generic[Size]):
    """[B, C, D, H, W] to [B, C, *Size]. The batch axis is optional."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_adaptive_pool(self, input, 3, average=True)
        return super().forward(input)


class Upsample(torch.nn.Upsample, Layer, Generic[Size, Scale]):
    """[B, C, *sides] to [B, C, *Size], or with a Size of None to the sides times Scale."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_upsample(self, input)
        return super().forward(input)
