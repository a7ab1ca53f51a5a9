"""A linear layer on a sparse vector."""

import math
from typing import Generic

import torch
from torch.types import Device

from typed_nn.nn._arithmetic import ParameterizedLayer
from typed_nn.nn._guards import guard_sparse
from typed_nn.nn._parameters import In, Out


class SparseLinear(ParameterizedLayer, Generic[In, Out]):
    """[n, 2] to [Out], or [B, n, 2] to [B, Out]: `Linear` on the vector that has these n entries.

    Each row is an index below In and a value. Rows with the same index add up, so a row whose value is 0
    serves as padding. The parameters and their start are those of `Linear`.
    """

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        device: Device = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        self.in_features = in_features
        self.out_features = out_features
        self.weight = torch.nn.Parameter(torch.empty(out_features, in_features, device=device, dtype=dtype))
        if bias:
            self.bias = torch.nn.Parameter(torch.empty(out_features, device=device, dtype=dtype))
        else:
            self.register_parameter("bias", None)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        torch.nn.init.kaiming_uniform_(self.weight, a=math.sqrt(5))
        if self.bias is not None:
            bound = 1 / math.sqrt(max(self.in_features, 1))
            torch.nn.init.uniform_(self.bias, -bound, bound)

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if not torch.jit.is_scripting():  # type: ignore[attr-defined]
            guard_sparse(self, input)
        indices, values = input[..., 0], input[..., 1]
        columns = torch.nn.functional.embedding(indices.round().long(), self.weight.t())
        output = (values.to(columns.dtype).unsqueeze(-2) @ columns).squeeze(-2)
        if self.bias is not None:
            output = output + self.bias.to(output.dtype)
        return output

    def extra_repr(self) -> str:
        return (
            f"in_features={self.in_features}, out_features={self.out_features}, bias={self.bias is not None}"
        )
