from _checker import passes_over, unknown

from typed_nn import rules

from .batchnorm import _LazyNormBase, _NormBase

def _instance_norm(
    input: Tensor,
    running_mean: Tensor | Unknown | None,
    running_var: Tensor | Unknown | None,
    weight: Tensor | Unknown | None,
    bias: Tensor | Unknown | None,
    use_input_stats: Any,
    rank: int,
) -> rules.torch.nn.norms.instance_norm: ...

class _InstanceNorm(_NormBase):
    def __init__(
        self,
        num_features,
        eps=1e-5,
        momentum=0.1,
        affine=False,
        track_running_stats=False,
        device=None,
        dtype=None,
        *,
        bias=True,
    ):
        super().__init__(num_features, eps, momentum, affine, track_running_stats, device, dtype, bias=bias)
    def forward(self, input):
        if passes_over(self, "_apply_instance_norm", "_check_input_dim", "_get_no_batch_dim", "_handle_no_batch_input"):
            return unknown("a step of the layer is overridden")
        return _instance_norm(
            input, self.running_mean, self.running_var, self.weight, self.bias, self.training, self._rank
        )

class _LazyInstanceNorm(_LazyNormBase):
    def _channels_of(self, input):
        return input.shape[-self._rank - 1]

class InstanceNorm1d(_InstanceNorm):
    _rank = 1

class InstanceNorm2d(_InstanceNorm):
    _rank = 2

class InstanceNorm3d(_InstanceNorm):
    _rank = 3

class LazyInstanceNorm1d(_LazyInstanceNorm, InstanceNorm1d): ...
class LazyInstanceNorm2d(_LazyInstanceNorm, InstanceNorm2d): ...
class LazyInstanceNorm3d(_LazyInstanceNorm, InstanceNorm3d): ...
