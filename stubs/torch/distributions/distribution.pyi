import torch

from typed_nn import rules

def _draw_of(*values: Any) -> rules.torch.distributions.draw_of: ...
def _from_logits(logits: Any) -> rules.torch.distributions.from_logits: ...
def _batch_of(input: Tensor, rank: int) -> rules.torch.distributions.batch_of: ...
def _event_of(input: Tensor, rank: int) -> rules.torch.distributions.event_of: ...
def _sample(draw: Tensor, sample_shape: Sizes) -> rules.torch.distributions.sample: ...
def _log_prob(draw: Tensor, value: Any, rank: int) -> rules.torch.distributions.log_prob: ...

class Distribution:
    def __init__(self, batch_shape=(), event_shape=(), validate_args=None):
        self._batch_shape = batch_shape
        self._event_shape = event_shape
    @property
    def batch_shape(self):
        return self._batch_shape
    @property
    def event_shape(self):
        return self._event_shape
    def _extended_shape(self, sample_shape=()):
        return torch.empty((*sample_shape, *self.batch_shape, *self.event_shape)).shape
    def sample(self, sample_shape=()):
        return self.rsample(sample_shape)
    def sample_n(self, n):
        return self.sample((n,))
    def rsample(self, sample_shape=()): ...
    def log_prob(self, value): ...
    def entropy(self): ...
    def perplexity(self):
        return self.entropy()
    def expand(self, batch_shape, _instance=None): ...
    def enumerate_support(self, expand=True): ...
    def _validate_sample(self, value) -> None: ...
    def _divergence(self, other): ...
    @staticmethod
    def set_default_validate_args(value) -> None: ...

class ExponentialFamily(Distribution): ...

class _Family(Distribution):
    """Described by `_draw`, a tensor like one draw, whose last `_event_rank` axes are the event."""

    _event_rank = 0
    @property
    def batch_shape(self):
        return _batch_of(self._draw, self._event_rank).shape
    @property
    def event_shape(self):
        return _event_of(self._draw, self._event_rank).shape
    @property
    def mean(self):
        return _sample(self._draw, ())
    @property
    def mode(self):
        return _sample(self._draw, ())
    @property
    def variance(self):
        return _sample(self._draw, ())
    @property
    def stddev(self):
        return _sample(self._draw, ())
    def sample(self, sample_shape=()):
        return _sample(self._draw, sample_shape)
    def rsample(self, sample_shape=()):
        return _sample(self._draw, sample_shape)
    def log_prob(self, value):
        return _log_prob(self._draw, value, self._event_rank)
    def cdf(self, value):
        return _log_prob(self._draw, value, 0)
    def icdf(self, value):
        return _log_prob(self._draw, value, 0)
    def entropy(self):
        return _batch_of(self._draw, self._event_rank)
    def _divergence(self, other):
        return _batch_of(_draw_of(self._draw, other._draw), self._event_rank)
