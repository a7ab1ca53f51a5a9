from typed_nn import rules

def max_pool1d(
    input: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: Any = False,
    return_indices: Any = False,
) -> rules.torch.nn.pooling.max_pool(rank=1): ...
def max_pool2d(
    input: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: Any = False,
    return_indices: Any = False,
) -> rules.torch.nn.pooling.max_pool(rank=2): ...
def max_pool3d(
    input: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: Any = False,
    return_indices: Any = False,
) -> rules.torch.nn.pooling.max_pool(rank=3): ...
def max_pool1d_with_indices(
    input: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: Any = False,
    return_indices: Any = False,
) -> rules.torch.nn.pooling.max_pool(rank=1, return_indices=True): ...
def max_pool2d_with_indices(
    input: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: Any = False,
    return_indices: Any = False,
) -> rules.torch.nn.pooling.max_pool(rank=2, return_indices=True): ...
def max_pool3d_with_indices(
    input: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: Any = False,
    return_indices: Any = False,
) -> rules.torch.nn.pooling.max_pool(rank=3, return_indices=True): ...
def avg_pool1d(
    input: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: Any = False,
    count_include_pad: Any = True,
) -> rules.torch.nn.pooling.avg_pool(rank=1): ...
def avg_pool2d(
    input: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: Any = False,
    count_include_pad: Any = True,
    divisor_override: Any = None,
) -> rules.torch.nn.pooling.avg_pool(rank=2): ...
def avg_pool3d(
    input: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: Any = False,
    count_include_pad: Any = True,
    divisor_override: Any = None,
) -> rules.torch.nn.pooling.avg_pool(rank=3): ...
def lp_pool1d(
    input: Tensor, norm_type: Any, kernel_size: Any, stride: Any = None, ceil_mode: Any = False
) -> rules.torch.nn.pooling.lp_pool(rank=1): ...
def lp_pool2d(
    input: Tensor, norm_type: Any, kernel_size: Any, stride: Any = None, ceil_mode: Any = False
) -> rules.torch.nn.pooling.lp_pool(rank=2): ...
def lp_pool3d(
    input: Tensor, norm_type: Any, kernel_size: Any, stride: Any = None, ceil_mode: Any = False
) -> rules.torch.nn.pooling.lp_pool(rank=3): ...
def adaptive_avg_pool1d(input: Tensor, output_size: Any) -> rules.torch.nn.pooling.adaptive_avg_pool(rank=1): ...
def adaptive_avg_pool2d(input: Tensor, output_size: Any) -> rules.torch.nn.pooling.adaptive_avg_pool(rank=2): ...
def adaptive_avg_pool3d(input: Tensor, output_size: Any) -> rules.torch.nn.pooling.adaptive_avg_pool(rank=3): ...
def adaptive_max_pool1d(
    input: Tensor, output_size: Any, return_indices: Any = False
) -> rules.torch.nn.pooling.adaptive_max_pool(rank=1): ...
def adaptive_max_pool2d(
    input: Tensor, output_size: Any, return_indices: Any = False
) -> rules.torch.nn.pooling.adaptive_max_pool(rank=2): ...
def adaptive_max_pool3d(
    input: Tensor, output_size: Any, return_indices: Any = False
) -> rules.torch.nn.pooling.adaptive_max_pool(rank=3): ...
def adaptive_max_pool1d_with_indices(
    input: Tensor, output_size: Any, return_indices: Any = False
) -> rules.torch.nn.pooling.adaptive_max_pool(rank=1, return_indices=True): ...
def adaptive_max_pool2d_with_indices(
    input: Tensor, output_size: Any, return_indices: Any = False
) -> rules.torch.nn.pooling.adaptive_max_pool(rank=2, return_indices=True): ...
def adaptive_max_pool3d_with_indices(
    input: Tensor, output_size: Any, return_indices: Any = False
) -> rules.torch.nn.pooling.adaptive_max_pool(rank=3, return_indices=True): ...
def fractional_max_pool2d(
    input: Tensor,
    kernel_size: Any,
    output_size: Any = None,
    output_ratio: Any = None,
    return_indices: Any = False,
    _random_samples: Tensor | Any = None,
) -> rules.torch.nn.pooling.fractional_max_pool(rank=2): ...
def fractional_max_pool3d(
    input: Tensor,
    kernel_size: Any,
    output_size: Any = None,
    output_ratio: Any = None,
    return_indices: Any = False,
    _random_samples: Tensor | Any = None,
) -> rules.torch.nn.pooling.fractional_max_pool(rank=3): ...
def fractional_max_pool2d_with_indices(
    input: Tensor,
    kernel_size: Any,
    output_size: Any = None,
    output_ratio: Any = None,
    return_indices: Any = False,
    _random_samples: Tensor | Any = None,
) -> rules.torch.nn.pooling.fractional_max_pool(rank=2, return_indices=True): ...
def fractional_max_pool3d_with_indices(
    input: Tensor,
    kernel_size: Any,
    output_size: Any = None,
    output_ratio: Any = None,
    return_indices: Any = False,
    _random_samples: Tensor | Any = None,
) -> rules.torch.nn.pooling.fractional_max_pool(rank=3, return_indices=True): ...
def max_unpool1d(
    input: Tensor,
    indices: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    output_size: Any = None,
) -> rules.torch.nn.pooling.max_unpool(rank=1): ...
def max_unpool2d(
    input: Tensor,
    indices: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    output_size: Any = None,
) -> rules.torch.nn.pooling.max_unpool(rank=2): ...
def max_unpool3d(
    input: Tensor,
    indices: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    output_size: Any = None,
) -> rules.torch.nn.pooling.max_unpool(rank=3): ...
