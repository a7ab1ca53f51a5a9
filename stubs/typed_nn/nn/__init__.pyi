import torch
from torch.nn import *
from torch.nn import attention as attention
from torch.nn import backends as backends
from torch.nn import common_types as common_types
from torch.nn import cpp as cpp
from torch.nn import functional as functional
from torch.nn import grad as grad
from torch.nn import init as init
from torch.nn import intrinsic as intrinsic
from torch.nn import modules as modules
from torch.nn import parallel as parallel
from torch.nn import parameter as parameter
from torch.nn import qat as qat
from torch.nn import quantizable as quantizable
from torch.nn import quantized as quantized
from torch.nn import utils as utils
from torch.nn.modules._parameters import _parameter
from torch.nn.modules.linear import _construct_linear
from torch.nn.modules.utils import _pair

from typed_nn import rules

def _sparse_linear(input: Tensor, weight: Tensor) -> rules.torch.nn.linear.sparse: ...
def _locally_connected(input: Tensor, weight: Tensor, input_size: Any) -> rules.torch.nn.conv.locally_connected: ...
def _local_sides(input_size: Any, kernel_size: Any, stride: Any, padding: Any) -> rules.torch.nn.conv.local_sides: ...

class _Fitted:
    def __init__(self, *args, exact=True, **kwargs):
        super().__init__(*args, **kwargs)
        self.exact = exact

class MaxPool1d(_Fitted, torch.nn.MaxPool1d): ...
class MaxPool2d(_Fitted, torch.nn.MaxPool2d): ...
class MaxPool3d(_Fitted, torch.nn.MaxPool3d): ...
class AvgPool1d(_Fitted, torch.nn.AvgPool1d): ...
class AvgPool2d(_Fitted, torch.nn.AvgPool2d): ...
class AvgPool3d(_Fitted, torch.nn.AvgPool3d): ...

class SparseLinear(torch.nn.Module):
    def __init__(self, in_features, out_features, bias=True, device=None, dtype=None):
        self.in_features, self.out_features, self.weight, self.bias = _construct_linear(
            in_features, out_features, bias, device, dtype
        )
    def forward(self, input):
        return _sparse_linear(input, self.weight)
    def reset_parameters(self) -> None: ...

class LocallyConnected2d(torch.nn.Module):
    def __init__(
        self,
        in_channels,
        out_channels,
        input_size,
        kernel_size,
        stride=1,
        padding=0,
        bias=True,
        device=None,
        dtype=None,
    ):
        self.in_channels = in_channels
        self.out_channels = out_channels
        self.input_size = _pair(input_size)
        self.kernel_size = _pair(kernel_size)
        self.stride = _pair(stride)
        self.padding = _pair(padding)
        self.output_size = _local_sides(input_size, kernel_size, stride, padding)
        self.weight = _parameter(
            (out_channels, in_channels, *self.output_size, *self.kernel_size), device, dtype
        )
        self.bias = _parameter((out_channels, *self.output_size), device, dtype, bias)
    def forward(self, input):
        return _locally_connected(input, self.weight, self.input_size)
    def reset_parameters(self) -> None: ...
