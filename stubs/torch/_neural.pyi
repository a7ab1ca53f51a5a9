from typed_nn import rules

from .nn.functional import adaptive_avg_pool1d as adaptive_avg_pool1d
from .nn.functional import avg_pool1d as avg_pool1d
from .nn.functional import bilinear as bilinear
from .nn.functional import celu as celu
from .nn.functional import channel_shuffle as channel_shuffle
from .nn.functional import conv1d as conv1d
from .nn.functional import conv2d as conv2d
from .nn.functional import conv3d as conv3d
from .nn.functional import conv_tbc as conv_tbc
from .nn.functional import conv_transpose1d as conv_transpose1d
from .nn.functional import conv_transpose2d as conv_transpose2d
from .nn.functional import conv_transpose3d as conv_transpose3d
from .nn.functional import cosine_similarity as cosine_similarity
from .nn.functional import hardshrink as hardshrink
from .nn.functional import max_pool1d as max_pool1d
from .nn.functional import max_pool1d_with_indices as max_pool1d_with_indices
from .nn.functional import max_pool2d as max_pool2d
from .nn.functional import max_pool3d as max_pool3d
from .nn.functional import native_channel_shuffle as native_channel_shuffle
from .nn.functional import pairwise_distance as pairwise_distance
from .nn.functional import pixel_shuffle as pixel_shuffle
from .nn.functional import pixel_unshuffle as pixel_unshuffle
from .nn.functional import prelu as prelu
from .nn.functional import rms_norm as rms_norm
from .nn.functional import rrelu as rrelu
from .nn.functional import selu as selu
from .nn.functional import threshold as threshold

def convolution(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | Unknown | None,
    stride: Any,
    padding: Any,
    dilation: Any,
    transposed: bool,
    output_padding: Any,
    groups: Size,
) -> rules.torch.nn.conv.convolution: ...
def adaptive_max_pool1d(input: Tensor, output_size: Any) -> rules.torch.nn.pooling.adaptive_max_pool(
    rank=1, return_indices=True
): ...
def constant_pad_nd(input: Tensor, pad: Any, value: Any = 0) -> rules.torch.nn.padding.pad: ...
def embedding(
    weight: Tensor,
    input: Tensor,
    padding_idx: Any = None,
    scale_grad_by_freq: Any = False,
    sparse: Any = False,
) -> rules.torch.nn.embedding.lookup: ...
def batch_norm(
    input: Tensor,
    weight: Tensor | Unknown | None,
    bias: Tensor | Unknown | None,
    running_mean: Tensor | Unknown | None,
    running_var: Tensor | Unknown | None,
    training: Any,
    momentum: Any,
    eps: Any,
    cudnn_enabled: Any,
) -> rules.torch.nn.norms.per_channel: ...
def instance_norm(
    input: Tensor,
    weight: Tensor | Unknown | None,
    bias: Tensor | Unknown | None,
    running_mean: Tensor | Unknown | None,
    running_var: Tensor | Unknown | None,
    use_input_stats: Any,
    momentum: Any,
    eps: Any,
    cudnn_enabled: Any,
) -> rules.torch.nn.norms.per_channel: ...
def group_norm(
    input: Tensor,
    num_groups: Size,
    weight: Tensor | Unknown | None = None,
    bias: Tensor | Unknown | None = None,
    eps: Any = 1e-5,
    cudnn_enabled: Any = True,
) -> rules.torch.nn.norms.group_norm: ...
def layer_norm(
    input: Tensor,
    normalized_shape: Any,
    weight: Tensor | Unknown | None = None,
    bias: Tensor | Unknown | None = None,
    eps: Any = 1e-5,
    cudnn_enable: Any = True,
) -> rules.torch.nn.norms.layer_norm: ...
def dropout(input: Tensor, p: Any, train: Any) -> rules.torch.pointwise.unary: ...
def feature_dropout(input: Tensor, p: Any, train: Any) -> rules.torch.pointwise.unary: ...
def alpha_dropout(input: Tensor, p: Any, train: Any) -> rules.torch.pointwise.unary: ...
def feature_alpha_dropout(input: Tensor, p: Any, train: Any) -> rules.torch.pointwise.unary: ...
def native_batch_norm(
    input: Tensor,
    weight: Tensor | Unknown | None,
    bias: Tensor | Unknown | None,
    running_mean: Tensor | Unknown | None,
    running_var: Tensor | Unknown | None,
    training: Any,
    momentum: Any,
    eps: Any,
) -> rules.torch.nn.norms.native_batch_norm: ...
def native_group_norm(
    input: Tensor,
    weight: Tensor | Unknown | None,
    bias: Tensor | Unknown | None,
    N: Size,
    C: Any,
    HxW: Any,
    group: Size,
    eps: Any,
) -> rules.torch.nn.norms.native_group_norm: ...
def native_layer_norm(
    input: Tensor,
    normalized_shape: Any,
    weight: Tensor | Unknown | None,
    bias: Tensor | Unknown | None,
    eps: Any,
) -> rules.torch.nn.norms.native_layer_norm: ...
def grid_sampler(
    input: Tensor, grid: Tensor, interpolation_mode: Any, padding_mode: Any, align_corners: Any
) -> rules.torch.nn.resampling.grid_sample: ...

grid_sampler_2d = grid_sampler
grid_sampler_3d = grid_sampler
