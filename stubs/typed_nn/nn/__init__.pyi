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

from typed_nn import params as _params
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

class _Arithmetic:
    def __add__(self, other):
        return _params.add(self, other)
    def __sub__(self, other):
        return _params.sub(self, other)
    def __mul__(self, other):
        return _params.mul(self, other)
    def __truediv__(self, other):
        return _params.div(self, other)
    def __neg__(self):
        return _params.mul(self, -1)
    def __abs__(self):
        return _params.abs(self)
    __radd__ = __rsub__ = __add__
    __rmul__ = __mul__

class Linear(torch.nn.Linear, _Arithmetic): ...
class Embedding(torch.nn.Embedding, _Arithmetic): ...
class Conv1d(torch.nn.Conv1d, _Arithmetic): ...
class Conv2d(torch.nn.Conv2d, _Arithmetic): ...
class Conv3d(torch.nn.Conv3d, _Arithmetic): ...
class ConvTranspose1d(torch.nn.ConvTranspose1d, _Arithmetic): ...
class ConvTranspose2d(torch.nn.ConvTranspose2d, _Arithmetic): ...
class ConvTranspose3d(torch.nn.ConvTranspose3d, _Arithmetic): ...
class BatchNorm1d(torch.nn.BatchNorm1d, _Arithmetic): ...
class BatchNorm2d(torch.nn.BatchNorm2d, _Arithmetic): ...
class BatchNorm3d(torch.nn.BatchNorm3d, _Arithmetic): ...
class InstanceNorm1d(torch.nn.InstanceNorm1d, _Arithmetic): ...
class InstanceNorm2d(torch.nn.InstanceNorm2d, _Arithmetic): ...
class InstanceNorm3d(torch.nn.InstanceNorm3d, _Arithmetic): ...
class LayerNorm(torch.nn.LayerNorm, _Arithmetic): ...
class GroupNorm(torch.nn.GroupNorm, _Arithmetic): ...
class MultiheadAttention(torch.nn.MultiheadAttention, _Arithmetic): ...
class LSTM(torch.nn.LSTM, _Arithmetic): ...
class GRU(torch.nn.GRU, _Arithmetic): ...

class SparseLinear(torch.nn.Module, _Arithmetic):
    def __init__(self, in_features, out_features, bias=True, device=None, dtype=None):
        self.in_features, self.out_features, self.weight, self.bias = _construct_linear(
            in_features, out_features, bias, device, dtype
        )
    def forward(self, input):
        return _sparse_linear(input, self.weight)
    def reset_parameters(self) -> None: ...

class LocallyConnected2d(torch.nn.Module, _Arithmetic):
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
