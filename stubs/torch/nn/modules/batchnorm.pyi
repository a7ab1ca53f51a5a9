from _checker import unknown_size
from torch.nn._module import Module

from typed_nn import rules

from ._parameters import _materialize
from .lazy import LazyModuleMixin

def _construct_tracking(
    num_features: Any,
    affine: Any,
    track_running_stats: Any,
    bias: Any,
    device: Device | None,
    dtype: DType | None,
) -> rules.torch.nn.norms.construct_tracking: ...
def _batch_norm(
    input: Tensor,
    running_mean: Tensor | Unknown | None,
    running_var: Tensor | Unknown | None,
    weight: Tensor | Unknown | None,
    bias: Tensor | Unknown | None,
    training: Any,
    rank: Any,
) -> rules.torch.nn.norms.batch_norm: ...
def _per_channel(
    input: Tensor,
    running_mean: Tensor | Unknown | None,
    running_var: Tensor | Unknown | None,
    weight: Tensor | Unknown | None,
    bias: Tensor | Unknown | None,
) -> rules.torch.nn.norms.per_channel: ...

class _NormBase(Module):
    def __init__(
        self,
        num_features,
        eps=1e-5,
        momentum=0.1,
        affine=True,
        track_running_stats=True,
        device=None,
        dtype=None,
        *,
        bias=True,
    ):
        self.eps = eps
        self.momentum = momentum
        self.affine = affine
        self.track_running_stats = track_running_stats
        (
            self.num_features,
            self.weight,
            self.bias,
            self.running_mean,
            self.running_var,
            self.num_batches_tracked,
        ) = _construct_tracking(num_features, affine, track_running_stats, bias, device, dtype)
        self.reset_parameters()
    def reset_parameters(self):
        self.reset_running_stats()
    def reset_running_stats(self) -> None: ...
    def _check_input_dim(self, input) -> None: ...

# Here `_check_input_dim` gives the number of sides to check for, so that a subclass that passes_over it lifts the check.
class _BatchNorm(_NormBase):
    def forward(self, input):
        return _batch_norm(
            input,
            self.running_mean,
            self.running_var,
            self.weight,
            self.bias,
            self.training,
            self._check_input_dim(input),
        )

class BatchNorm1d(_BatchNorm):
    def _check_input_dim(self, input):
        return 1

class BatchNorm2d(_BatchNorm):
    def _check_input_dim(self, input):
        return 2

class BatchNorm3d(_BatchNorm):
    def _check_input_dim(self, input):
        return 3

class SyncBatchNorm(_BatchNorm):
    def __init__(
        self,
        num_features,
        eps=1e-5,
        momentum=0.1,
        affine=True,
        track_running_stats=True,
        process_group=None,
        device=None,
        dtype=None,
        *,
        bias=True,
    ):
        super().__init__(num_features, eps, momentum, affine, track_running_stats, device, dtype, bias=bias)
        self.process_group = process_group
    # Other processes may add to the batch, so one value for each channel is no fault.
    def forward(self, input):
        self._check_input_dim(input)
        return _per_channel(input, self.running_mean, self.running_var, self.weight, self.bias)
    @classmethod
    def convert_sync_batchnorm(cls, module, process_group=None):
        return module

class _LazyNormBase(LazyModuleMixin, _NormBase):
    def __init__(
        self,
        eps=1e-5,
        momentum=0.1,
        affine=True,
        track_running_stats=True,
        device=None,
        dtype=None,
        *,
        bias=True,
    ):
        _NormBase.__init__(
            self, unknown_size(), eps, momentum, affine, track_running_stats, device, dtype, bias=bias
        )
    def _channels_of(self, input):
        return input.shape[1]
    def initialize_parameters(self, input):
        self.num_features = self._channels_of(input)
        self.weight = _materialize(self.weight, (self.num_features,))
        self.bias = _materialize(self.bias, (self.num_features,))
        self.running_mean = _materialize(self.running_mean, (self.num_features,))
        self.running_var = _materialize(self.running_var, (self.num_features,))

class LazyBatchNorm1d(_LazyNormBase, BatchNorm1d): ...
class LazyBatchNorm2d(_LazyNormBase, BatchNorm2d): ...
class LazyBatchNorm3d(_LazyNormBase, BatchNorm3d): ...
