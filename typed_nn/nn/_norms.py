"""Normalisation."""

from typing import Generic

import torch

from typed_nn.nn._arithmetic import ParameterizedLayer
from typed_nn.nn._guards import guard_batch_norm, guard_group_norm, guard_instance_norm, guard_layer_norm
from typed_nn.nn._parameters import Channels, Groups, Size


class BatchNorm1d(torch.nn.BatchNorm1d, ParameterizedLayer, Generic[Channels]):
    """Keeps the shape [B, Channels, L], or [B, Channels]."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_batch_norm(self, input, 1)
        return super().forward(input)


class BatchNorm2d(torch.nn.BatchNorm2d, ParameterizedLayer, Generic[Channels]):
    """Keeps the shape [B, Channels, H, W]."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_batch_norm(self, input, 2)
        return super().forward(input)


class BatchNorm3d(torch.nn.BatchNorm3d, ParameterizedLayer, Generic[Channels]):
    """Keeps the shape [B, Channels, D, H, W]."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_batch_norm(self, input, 3)
        return super().forward(input)


class InstanceNorm1d(torch.nn.InstanceNorm1d, ParameterizedLayer, Generic[Channels]):
    """Keeps the shape [B, Channels, L]. The batch axis is optional."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_instance_norm(self, input, 1)
        return super().forward(input)


class InstanceNorm2d(torch.nn.InstanceNorm2d, ParameterizedLayer, Generic[Channels]):
    """Keeps the shape [B, Channels, H, W]. The batch axis is optional."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_instance_norm(self, input, 2)
        return super().forward(input)


class InstanceNorm3d(torch.nn.InstanceNorm3d, ParameterizedLayer, Generic[Channels]):
    """Keeps the shape [B, Channels, D, H, W]. The batch axis is optional."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_instance_norm(self, input, 3)
        return super().forward(input)


class LayerNorm(torch.nn.LayerNorm, ParameterizedLayer, Generic[Size]):
    """Keeps the shape [..., *Size]."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_layer_norm(self, input)
        return super().forward(input)


class GroupNorm(torch.nn.GroupNorm, ParameterizedLayer, Generic[Groups, Channels]):
    """Keeps the shape [B, Channels, ...]."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_group_norm(self, input)
        return super().forward(input)
