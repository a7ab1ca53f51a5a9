from torch.nn import functional as F
from torch.nn._module import Module

from typed_nn import rules

from .utils import _repeated

def _max_pool(
    input: Tensor,
    kernel_size: Any,
    stride: Any,
    padding: Any,
    dilation: Any,
    ceil_mode: Any,
    return_indices: Any,
    rank: int,
    exact: Any,
) -> rules.torch.nn.pooling.max_pool: ...
def _avg_pool(
    input: Tensor, kernel_size: Any, stride: Any, padding: Any, ceil_mode: Any, rank: int, exact: Any
) -> rules.torch.nn.pooling.avg_pool: ...

# `exact` is for the subclasses in typed_nn.nn. torch's own layers floor.
class _MaxPoolNd(Module):
    exact = False
    def __init__(
        self, kernel_size, stride=None, padding=0, dilation=1, return_indices=False, ceil_mode=False
    ):
        self.stride = kernel_size if stride is None else stride
        self.kernel_size = kernel_size
        self.padding = padding
        self.dilation = dilation
        self.return_indices = return_indices
        self.ceil_mode = ceil_mode
    def forward(self, input):
        return _max_pool(
            input,
            self.kernel_size,
            self.stride,
            self.padding,
            self.dilation,
            self.ceil_mode,
            self.return_indices,
            self._rank,
            self.exact,
        )

class _AvgPoolNd(Module):
    exact = False
    def __init__(
        self,
        kernel_size,
        stride=None,
        padding=0,
        ceil_mode=False,
        count_include_pad=True,
        divisor_override=None,
    ):
        self.stride = kernel_size if stride is None else stride
        self.kernel_size = kernel_size
        self.padding = padding
        self.ceil_mode = ceil_mode
        self.count_include_pad = count_include_pad
        self.divisor_override = divisor_override
    def forward(self, input):
        return _avg_pool(
            input, self.kernel_size, self.stride, self.padding, self.ceil_mode, self._rank, self.exact
        )

class _MaxUnpoolNd(Module):
    def __init__(self, kernel_size, stride=None, padding=0):
        self.kernel_size = _repeated(kernel_size, self._rank)
        self.stride = _repeated(kernel_size if stride is None else stride, self._rank)
        self.padding = _repeated(padding, self._rank)

class _LPPoolNd(Module):
    def __init__(self, norm_type, kernel_size, stride=None, ceil_mode=False):
        self.norm_type = norm_type
        self.kernel_size = kernel_size
        self.stride = stride
        self.ceil_mode = ceil_mode

class _AdaptiveAvgPoolNd(Module):
    def __init__(self, output_size):
        self.output_size = output_size

class _AdaptiveMaxPoolNd(Module):
    def __init__(self, output_size, return_indices=False):
        self.output_size = output_size
        self.return_indices = return_indices

class _FractionalMaxPoolNd(Module):
    def __init__(
        self, kernel_size, output_size=None, output_ratio=None, return_indices=False, _random_samples=None
    ):
        self.kernel_size = _repeated(kernel_size, self._rank)
        self.output_size = None if output_size is None else _repeated(output_size, self._rank)
        self.output_ratio = None if output_ratio is None else _repeated(output_ratio, self._rank)
        self.return_indices = return_indices

class MaxPool1d(_MaxPoolNd):
    _rank = 1

class MaxPool2d(_MaxPoolNd):
    _rank = 2

class MaxPool3d(_MaxPoolNd):
    _rank = 3

class AvgPool1d(_AvgPoolNd):
    _rank = 1
    def __init__(self, kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True):
        stride = kernel_size if stride is None else stride
        super().__init__(
            _repeated(kernel_size, 1),
            _repeated(stride, 1),
            _repeated(padding, 1),
            ceil_mode,
            count_include_pad,
        )

class AvgPool2d(_AvgPoolNd):
    _rank = 2

class AvgPool3d(_AvgPoolNd):
    _rank = 3

class AdaptiveAvgPool1d(_AdaptiveAvgPoolNd):
    def forward(self, input):
        return F.adaptive_avg_pool1d(input, self.output_size)

class AdaptiveAvgPool2d(_AdaptiveAvgPoolNd):
    def forward(self, input):
        return F.adaptive_avg_pool2d(input, self.output_size)

class AdaptiveAvgPool3d(_AdaptiveAvgPoolNd):
    def forward(self, input):
        return F.adaptive_avg_pool3d(input, self.output_size)

class AdaptiveMaxPool1d(_AdaptiveMaxPoolNd):
    def forward(self, input):
        return F.adaptive_max_pool1d(input, self.output_size, self.return_indices)

class AdaptiveMaxPool2d(_AdaptiveMaxPoolNd):
    def forward(self, input):
        return F.adaptive_max_pool2d(input, self.output_size, self.return_indices)

class AdaptiveMaxPool3d(_AdaptiveMaxPoolNd):
    def forward(self, input):
        return F.adaptive_max_pool3d(input, self.output_size, self.return_indices)

class LPPool1d(_LPPoolNd):
    def forward(self, input):
        return F.lp_pool1d(input, self.norm_type, self.kernel_size, self.stride, self.ceil_mode)

class LPPool2d(_LPPoolNd):
    def forward(self, input):
        return F.lp_pool2d(input, self.norm_type, self.kernel_size, self.stride, self.ceil_mode)

class LPPool3d(_LPPoolNd):
    def forward(self, input):
        return F.lp_pool3d(input, self.norm_type, self.kernel_size, self.stride, self.ceil_mode)

class MaxUnpool1d(_MaxUnpoolNd):
    _rank = 1
    def forward(self, input, indices, output_size=None):
        return F.max_unpool1d(input, indices, self.kernel_size, self.stride, self.padding, output_size)

class MaxUnpool2d(_MaxUnpoolNd):
    _rank = 2
    def forward(self, input, indices, output_size=None):
        return F.max_unpool2d(input, indices, self.kernel_size, self.stride, self.padding, output_size)

class MaxUnpool3d(_MaxUnpoolNd):
    _rank = 3
    def forward(self, input, indices, output_size=None):
        return F.max_unpool3d(input, indices, self.kernel_size, self.stride, self.padding, output_size)

class FractionalMaxPool2d(_FractionalMaxPoolNd):
    _rank = 2
    def forward(self, input):
        return F.fractional_max_pool2d(
            input, self.kernel_size, self.output_size, self.output_ratio, self.return_indices
        )

class FractionalMaxPool3d(_FractionalMaxPoolNd):
    _rank = 3
    def forward(self, input):
        return F.fractional_max_pool3d(
            input, self.kernel_size, self.output_size, self.output_ratio, self.return_indices
        )
