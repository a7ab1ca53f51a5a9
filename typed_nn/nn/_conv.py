"""Convolutions."""

from typing import Generic

import torch

from typed_nn.nn._arithmetic import ParameterizedLayer
from typed_nn.nn._guards import guard_conv, guard_conv_transpose
from typed_nn.nn._parameters import Dilation, Groups, In, Kernel, Out, OutputPadding, Padding, Stride


class Conv1d(
    torch.nn.Conv1d, ParameterizedLayer, Generic[In, Out, Kernel, Stride, Padding, Dilation, Groups]
):
    """[B, In, L] to [B, Out, L']. The batch axis is optional."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_conv(self, input, 1)
        return super().forward(input)


class Conv2d(
    torch.nn.Conv2d, ParameterizedLayer, Generic[In, Out, Kernel, Stride, Padding, Dilation, Groups]
):
    """[B, In, H, W] to [B, Out, H', W']. The batch axis is optional."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_conv(self, input, 2)
        return super().forward(input)


class Conv3d(
    torch.nn.Conv3d, ParameterizedLayer, Generic[In, Out, Kernel, Stride, Padding, Dilation, Groups]
):
    """[B, In, D, H, W] to [B, Out, D', H', W']. The batch axis is optional."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_conv(self, input, 3)
        return super().forward(input)


class ConvTranspose1d(
    torch.nn.ConvTranspose1d,
    ParameterizedLayer,
    Generic[In, Out, Kernel, Stride, Padding, OutputPadding, Groups],
):
    """[B, In, L] to [B, Out, L']. The batch axis is optional."""

    def forward(self, input: torch.Tensor, output_size: list[int] | None = None) -> torch.Tensor:
        guard_conv_transpose(self, input, output_size, 1)
        return super().forward(input, output_size)


class ConvTranspose2d(
    torch.nn.ConvTranspose2d,
    ParameterizedLayer,
    Generic[In, Out, Kernel, Stride, Padding, OutputPadding, Groups],
):
    """[B, In, H, W] to [B, Out, H', W']. The batch axis is optional."""

    def forward(self, input: torch.Tensor, output_size: list[int] | None = None) -> torch.Tensor:
        guard_conv_transpose(self, input, output_size, 2)
        return super().forward(input, output_size)


class ConvTranspose3d(
    torch.nn.ConvTranspose3d,
    ParameterizedLayer,
    Generic[In, Out, Kernel, Stride, Padding, OutputPadding, Groups],
):
    """[B, In, D, H, W] to [B, Out, D', H', W']. The batch axis is optional."""

    def forward(self, input: torch.Tensor, output_size: list[int] | None = None) -> torch.Tensor:
        guard_conv_transpose(self, input, output_size, 3)
        return super().forward(input, output_size)
