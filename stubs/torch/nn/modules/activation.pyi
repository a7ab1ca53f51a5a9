from torch.nn import functional as F
from torch.nn._module import Module

from typed_nn import rules

from ._parameters import _parameter
from .linear import NonDynamicallyQuantizableLinear

def _construct_attention(
    embed_dim: Size,
    num_heads: Size,
    kdim: Any,
    vdim: Any,
    bias: Any,
    add_bias_kv: Any,
    device: Device | None,
    dtype: DType | None,
) -> rules.torch.nn.attention.construct: ...
def _attend(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    embed_dim: Size,
    num_heads: Size,
    kdim: Size,
    vdim: Size,
    batch_first: Any,
    key_padding_mask: Tensor | Unknown | None,
    attn_mask: Tensor | Unknown | None,
    need_weights: Any,
    average_attn_weights: Any,
    is_causal: Any,
    bias_k: Tensor | Unknown | None,
    add_zero_attn: Any,
    out_proj_weight: Tensor | Unknown | None,
) -> rules.torch.nn.attention.multi_head: ...

class ReLU(Module):
    def __init__(self, inplace=False):
        self.inplace = inplace
    def forward(self: Any, input: Tensor) -> rules.torch.pointwise.unary: ...

class Hardtanh(Module):
    def __init__(self, min_val=-1.0, max_val=1.0, inplace=False):
        self.min_val = min_val
        self.max_val = max_val
        self.inplace = inplace
    def forward(self: Any, input: Tensor) -> rules.torch.pointwise.unary: ...

class ReLU6(Hardtanh):
    min_val = 0.0
    max_val = 6.0
    def __init__(self, inplace=False):
        self.inplace = inplace

class Threshold(Module):
    def __init__(self, threshold, value, inplace=False):
        self.threshold = threshold
        self.value = value
        self.inplace = inplace
    def forward(self: Any, input: Tensor) -> rules.torch.pointwise.unary: ...

class LeakyReLU(Module):
    def __init__(self, negative_slope=0.01, inplace=False):
        self.negative_slope = negative_slope
        self.inplace = inplace
    def forward(self: Any, input: Tensor) -> rules.torch.pointwise.unary(takes="floating"): ...

class ELU(Module):
    def __init__(self, alpha=1.0, inplace=False):
        self.alpha = alpha
        self.inplace = inplace
    def forward(self: Any, input: Tensor) -> rules.torch.pointwise.unary(takes="floating"): ...

class CELU(Module):
    def __init__(self, alpha=1.0, inplace=False):
        self.alpha = alpha
        self.inplace = inplace
    def forward(self: Any, input: Tensor) -> rules.torch.pointwise.unary(takes="floating"): ...

class SELU(Module):
    def __init__(self, inplace=False):
        self.inplace = inplace
    def forward(self: Any, input: Tensor) -> rules.torch.pointwise.unary(takes="floating"): ...

class GELU(Module):
    def __init__(self, approximate="none"):
        self.approximate = approximate
    def forward(self: Any, input: Tensor) -> rules.torch.pointwise.unary(takes="floating"): ...

class SiLU(Module):
    def __init__(self, inplace=False):
        self.inplace = inplace
    def forward(self: Any, input: Tensor) -> rules.torch.pointwise.unary(takes="floating or complex"): ...

class Mish(Module):
    def __init__(self, inplace=False):
        self.inplace = inplace
    def forward(self: Any, input: Tensor) -> rules.torch.pointwise.unary(takes="floating"): ...

class Hardswish(Module):
    def __init__(self, inplace=False):
        self.inplace = inplace
    def forward(self: Any, input: Tensor) -> rules.torch.pointwise.unary(takes="floating"): ...

class Hardsigmoid(Module):
    def __init__(self, inplace=False):
        self.inplace = inplace
    def forward(self: Any, input: Tensor) -> rules.torch.pointwise.unary(takes="floating"): ...

class Hardshrink(Module):
    def __init__(self, lambd=0.5):
        self.lambd = lambd
    def forward(self: Any, input: Tensor) -> rules.torch.pointwise.unary(takes="floating"): ...

class Softshrink(Module):
    def __init__(self, lambd=0.5):
        self.lambd = lambd
    def forward(self: Any, input: Tensor) -> rules.torch.pointwise.unary(takes="floating"): ...

class Softplus(Module):
    def __init__(self, beta=1.0, threshold=20.0):
        self.beta = beta
        self.threshold = threshold
    def forward(self: Any, input: Tensor) -> rules.torch.pointwise.unary(takes="floating"): ...

class LogSigmoid(Module):
    def forward(self, input):
        return F.logsigmoid(input)

class RReLU(Module):
    def __init__(self, lower=0.125, upper=0.3333333333333333, inplace=False):
        self.lower = lower
        self.upper = upper
        self.inplace = inplace
    def forward(self, input):
        return F.rrelu(input)

class Sigmoid(Module):
    def forward(self, input):
        return F.sigmoid(input)

class Tanh(Module):
    def forward(self: Any, input: Tensor) -> rules.torch.pointwise.unary(gives="floating"): ...

class Tanhshrink(Module):
    def forward(self: Any, input: Tensor) -> rules.torch.pointwise.unary(gives="floating"): ...

class Softsign(Module):
    def forward(self: Any, input: Tensor) -> rules.torch.pointwise.unary(gives="floating"): ...

class GLU(Module):
    def __init__(self, dim=-1):
        self.dim = dim
    def forward(self, input):
        return F.glu(input, self.dim)

class Softmax(Module):
    def __init__(self, dim=None):
        self.dim = dim
    def forward(self, input):
        return F.softmax(input, self.dim)

class Softmin(Module):
    def __init__(self, dim=None):
        self.dim = dim
    def forward(self, input):
        return F.softmin(input, self.dim)

class LogSoftmax(Module):
    def __init__(self, dim=None):
        self.dim = dim
    def forward(self, input):
        return F.log_softmax(input, self.dim)

class Softmax2d(Module):
    def forward(self: Any, input: Tensor) -> rules.torch.nn.activations.over_channels: ...

class PReLU(Module):
    def __init__(self, num_parameters=1, init=0.25, device=None, dtype=None):
        self.num_parameters = num_parameters
        self.init = init
        self.weight = _parameter((num_parameters,), device, dtype)
        self.reset_parameters()
    def forward(self, input):
        return F.prelu(input, self.weight)
    def reset_parameters(self) -> None: ...

class MultiheadAttention(Module):
    def __init__(
        self,
        embed_dim,
        num_heads,
        dropout=0.0,
        bias=True,
        add_bias_kv=False,
        add_zero_attn=False,
        kdim=None,
        vdim=None,
        batch_first=False,
        device=None,
        dtype=None,
    ):
        self.embed_dim = embed_dim
        self.num_heads = num_heads
        self.dropout = dropout
        self.add_zero_attn = add_zero_attn
        self.batch_first = batch_first
        (
            self.head_dim,
            self.kdim,
            self.vdim,
            self._qkv_same_embed_dim,
            self.in_proj_weight,
            self.q_proj_weight,
            self.k_proj_weight,
            self.v_proj_weight,
            self.in_proj_bias,
            self.bias_k,
            self.bias_v,
        ) = _construct_attention(embed_dim, num_heads, kdim, vdim, bias, add_bias_kv, device, dtype)
        self.out_proj = NonDynamicallyQuantizableLinear(embed_dim, embed_dim, bias, device, dtype)
        self._reset_parameters()
    def forward(
        self,
        query,
        key,
        value,
        key_padding_mask=None,
        need_weights=True,
        attn_mask=None,
        average_attn_weights=True,
        is_causal=False,
    ):
        return _attend(
            query,
            key,
            value,
            self.embed_dim,
            self.num_heads,
            self.kdim,
            self.vdim,
            self.batch_first,
            key_padding_mask,
            attn_mask,
            need_weights,
            average_attn_weights,
            is_causal,
            self.bias_k,
            self.add_zero_attn,
            self.out_proj.weight,
        )
    def _reset_parameters(self) -> None: ...
    def merge_masks(self, attn_mask, key_padding_mask, query): ...
