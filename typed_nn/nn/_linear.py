"""Layers that are one matrix."""

from typing import Generic

import torch

from typed_nn.nn._arithmetic import ParameterizedLayer
from typed_nn.nn._guards import guard_embedding, guard_linear
from typed_nn.nn._parameters import In, Out


class Linear(torch.nn.Linear, ParameterizedLayer, Generic[In, Out]):
    """[..., In] to [..., Out]."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_linear(self, input)
        return super().forward(input)


class Embedding(torch.nn.Embedding, ParameterizedLayer, Generic[In, Out]):
    """Indices [...], each below In, to [..., Out]."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        guard_embedding(self, input)
        return super().forward(input)
