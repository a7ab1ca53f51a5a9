from torch.nn import functional as F
from torch.nn._module import Module

from .utils import _repeated

class _PadNd(Module):
    def __init__(self, padding):
        self.padding = _repeated(padding, 2 * self._rank)
    def forward(self, input):
        return F.pad(input, self.padding, self._mode)

class _ConstantPadNd(_PadNd):
    _mode = "constant"
    def __init__(self, padding, value):
        super().__init__(padding)
        self.value = value

class _ZeroPadNd(_ConstantPadNd):
    def __init__(self, padding):
        super().__init__(padding, 0.0)

class _ReflectionPadNd(_PadNd):
    _mode = "reflect"

class _ReplicationPadNd(_PadNd):
    _mode = "replicate"

class _CircularPadNd(_PadNd):
    _mode = "circular"
    def _check_input_dim(self, input) -> None: ...
    def forward(self, input):
        self._check_input_dim(input)
        return super().forward(input)

class ConstantPad1d(_ConstantPadNd):
    _rank = 1

class ConstantPad2d(_ConstantPadNd):
    _rank = 2

class ConstantPad3d(_ConstantPadNd):
    _rank = 3

class ReflectionPad1d(_ReflectionPadNd):
    _rank = 1

class ReflectionPad2d(_ReflectionPadNd):
    _rank = 2

class ReflectionPad3d(_ReflectionPadNd):
    _rank = 3

class ReplicationPad1d(_ReplicationPadNd):
    _rank = 1

class ReplicationPad2d(_ReplicationPadNd):
    _rank = 2

class ReplicationPad3d(_ReplicationPadNd):
    _rank = 3

class CircularPad1d(_CircularPadNd):
    _rank = 1

class CircularPad2d(_CircularPadNd):
    _rank = 2

class CircularPad3d(_CircularPadNd):
    _rank = 3

class ZeroPad1d(_ZeroPadNd, ConstantPad1d): ...
class ZeroPad2d(_ZeroPadNd, ConstantPad2d): ...
class ZeroPad3d(_ZeroPadNd, ConstantPad3d): ...
