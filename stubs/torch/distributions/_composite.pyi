import torch
from _checker import unknown

from typed_nn import rules

from .distribution import Distribution, _batch_of, _event_of
from .transforms import _Elementwise

def _mixture_draw(weights: Tensor, components: Tensor) -> rules.torch.distributions.mixture_draw: ...

class Independent(Distribution):
    def __init__(self, base_distribution, reinterpreted_batch_ndims, validate_args=None):
        self.base_dist = base_distribution
        self.reinterpreted_batch_ndims = reinterpreted_batch_ndims
        batch = torch.empty(base_distribution.batch_shape)
        self._batch_shape = _batch_of(batch, reinterpreted_batch_ndims).shape
        self._event_shape = _event_of(batch, reinterpreted_batch_ndims).shape + base_distribution.event_shape
    @property
    def mean(self):
        return self.base_dist.mean
    @property
    def mode(self):
        return self.base_dist.mode
    @property
    def variance(self):
        return self.base_dist.variance
    @property
    def stddev(self):
        return self.base_dist.stddev
    def sample(self, sample_shape=()):
        return self.base_dist.sample(sample_shape)
    def rsample(self, sample_shape=()):
        return self.base_dist.rsample(sample_shape)
    def log_prob(self, value):
        return _batch_of(self.base_dist.log_prob(value), self.reinterpreted_batch_ndims)
    def entropy(self):
        return _batch_of(self.base_dist.entropy(), self.reinterpreted_batch_ndims)
    def _divergence(self, other):
        return _batch_of(self.base_dist._divergence(other.base_dist), self.reinterpreted_batch_ndims)

class MixtureSameFamily(Distribution):
    def __init__(self, mixture_distribution, component_distribution, validate_args=None):
        self.mixture_distribution = mixture_distribution
        self.component_distribution = component_distribution
        self._batch_shape = _mixture_draw(mixture_distribution.logits, torch.empty(component_distribution.batch_shape)).shape
        self._event_shape = component_distribution.event_shape
    @property
    def mean(self):
        return self._mixed(self.component_distribution.mean)
    @property
    def variance(self):
        return self._mixed(self.component_distribution.variance)
    def _mixed(self, moment):
        rank = len(self._event_shape)
        return (moment * self.mixture_distribution.probs[(..., *[None] * rank)]).sum(-1 - rank)
    def sample(self, sample_shape=()):
        return self.component_distribution.sample(sample_shape).select(-1 - len(self._event_shape), 0)
    def log_prob(self, x):
        scores = self.component_distribution.log_prob(x.unsqueeze(-1 - len(self._event_shape)))
        return _batch_of(scores + self.mixture_distribution.logits, 1)

class TransformedDistribution(Distribution):
    """Followed only through transforms that keep the shape."""

    def __init__(self, base_distribution, transforms, validate_args=None):
        self.transforms = transforms if isinstance(transforms, list) else [transforms]
        self.base_dist = base_distribution
        self._same_shaped = base_distribution if all(isinstance(each, _Elementwise) for each in self.transforms) else unknown()
        self._batch_shape = self._same_shaped.batch_shape
        self._event_shape = self._same_shaped.event_shape
    def sample(self, sample_shape=()):
        return self._same_shaped.sample(sample_shape)
    def rsample(self, sample_shape=()):
        return self._same_shaped.rsample(sample_shape)
    def log_prob(self, value):
        return self._same_shaped.log_prob(value)
    def _divergence(self, other):
        return self._same_shaped._divergence(other.base_dist)
