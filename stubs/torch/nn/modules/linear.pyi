from _checker import unknown_size
from torch.nn import functional as F
from torch.nn._module import Module

from typed_nn import rules

from ._parameters import _materialize, _parameter
from .lazy import LazyModuleMixin

def _construct_linear(
    in_features: Any, out_features: Any, bias: Any, device: Device | None, dtype: DType | None
) -> rules.torch.nn.linear.construct: ...

class Linear(Module):
    def __init__(self, in_features, out_features, bias=True, device=None, dtype=None):
        self.in_features, self.out_features, self.weight, self.bias = _construct_linear(
            in_features, out_features, bias, device, dtype
        )
        self.reset_parameters()
    def forward(self, input):
        return F.linear(input, self.weight, self.bias)
    def reset_parameters(self) -> None: ...

class NonDynamicallyQuantizableLinear(Linear): ...

class LazyLinear(LazyModuleMixin, Linear):
    def __init__(self, out_features, bias=True, device=None, dtype=None):
        super().__init__(unknown_size(), out_features, bias, device, dtype)
    def initialize_parameters(self, input):
        self.in_features = input.shape[-1]
        self.weight = _materialize(self.weight, (self.out_features, self.in_features))

class Bilinear(Module):
    def __init__(self, in1_features, in2_features, out_features, bias=True, device=None, dtype=None):
        self.in1_features = in1_features
        self.in2_features = in2_features
        self.out_features = out_features
        self.weight = _parameter((out_features, in1_features, in2_features), device, dtype)
        self.bias = _parameter((out_features,), device, dtype, bias)
        self.reset_parameters()
    def forward(self, input1, input2):
        return F.bilinear(input1, input2, self.weight, self.bias)
    def reset_parameters(self) -> None: ...

class Identity(Module):
    def __init__(self, *args, **kwargs) -> None: ...
    def forward(self, input):
        return input
