import torch
from einops import rearrange, reduce
from torch.nn import Module, Parameter

from typed_nn import rules

class Rearrange(Module):
    def __init__(self, pattern, **axes_lengths):
        self.pattern = pattern
        self.axes_lengths = axes_lengths
    def forward(self, input):
        return rearrange(input, self.pattern, **self.axes_lengths)

class Reduce(Module):
    def __init__(self, pattern, reduction, **axes_lengths):
        self.pattern = pattern
        self.reduction = reduction
        self.axes_lengths = axes_lengths
    def forward(self, input):
        return reduce(input, self.pattern, self.reduction, **self.axes_lengths)

def _mix(tensor: Tensor, weight: Tensor, pattern: str, **axes_lengths) -> rules.einops.operations.mix: ...
def _mix_bias(pattern: str, bias_shape: str, **axes_lengths) -> rules.einops.operations.mix_bias: ...

class EinMix(Module):
    def __init__(self, pattern, weight_shape, bias_shape=None, **axes_lengths):
        self.pattern = pattern
        self.weight_shape = weight_shape
        self.bias_shape = bias_shape
        self.axes_lengths = axes_lengths
        self.weight = Parameter(torch.empty([axes_lengths[name] for name in weight_shape.split()]))
        self.bias = None if bias_shape is None else Parameter(torch.empty(_mix_bias(pattern, bias_shape, **axes_lengths)))
    def forward(self, input):
        return _mix(input, self.weight, self.pattern, **self.axes_lengths)
