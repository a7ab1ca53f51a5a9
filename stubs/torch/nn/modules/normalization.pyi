from torch.nn import functional as F
from torch.nn._module import Module

from typed_nn import rules

def _construct_layer_norm(
    normalized_shape: Any, affine: Any, bias: Any, device: Device | None, dtype: DType | None
) -> rules.torch.nn.norms.construct_layer_norm: ...
def _construct_group_norm(
    num_groups: Size, num_channels: Size, affine: Any, bias: Any, device: Device | None, dtype: DType | None
) -> rules.torch.nn.norms.construct_group_norm: ...

class LayerNorm(Module):
    def __init__(
        self, normalized_shape, eps=1e-5, elementwise_affine=True, bias=True, device=None, dtype=None
    ):
        self.eps = eps
        self.elementwise_affine = elementwise_affine
        self.normalized_shape, self.weight, self.bias = _construct_layer_norm(
            normalized_shape, elementwise_affine, bias, device, dtype
        )
        self.reset_parameters()
    def forward(self, input):
        return F.layer_norm(input, self.normalized_shape, self.weight, self.bias)
    def reset_parameters(self) -> None: ...

class RMSNorm(Module):
    def __init__(self, normalized_shape, eps=None, elementwise_affine=True, device=None, dtype=None):
        self.eps = eps
        self.elementwise_affine = elementwise_affine
        self.normalized_shape, self.weight, _ = _construct_layer_norm(
            normalized_shape, elementwise_affine, False, device, dtype
        )
        self.reset_parameters()
    def forward(self, x):
        return F.rms_norm(x, self.normalized_shape, self.weight)
    def reset_parameters(self) -> None: ...

class GroupNorm(Module):
    def __init__(
        self, num_groups, num_channels, eps=1e-5, affine=True, device=None, dtype=None, *, bias=True
    ):
        self.num_groups = num_groups
        self.num_channels = num_channels
        self.eps = eps
        self.affine = affine
        self.weight, self.bias = _construct_group_norm(num_groups, num_channels, affine, bias, device, dtype)
        self.reset_parameters()
    def forward(self, input):
        return F.group_norm(input, self.num_groups, self.weight, self.bias)
    def reset_parameters(self) -> None: ...

class LocalResponseNorm(Module):
    def __init__(self, size, alpha=1e-4, beta=0.75, k=1.0):
        self.size = size
        self.alpha = alpha
        self.beta = beta
        self.k = k
    def forward(self: Any, input: Tensor) -> rules.torch.nn.norms.local_response_norm: ...

class CrossMapLRN2d(Module):
    def __init__(self, size, alpha=1e-4, beta=0.75, k=1):
        self.size = size
        self.alpha = alpha
        self.beta = beta
        self.k = k
    def forward(self: Any, input: Tensor) -> rules.torch.nn.norms.local_response_norm: ...
