import torch

from typed_nn import rules

from .distribution import _batch_of, _draw_of, _event_of, _Family, _from_logits, _log_prob, _sample

def _multivariate_draw(loc: Tensor, matrix: Tensor, is_square: bool = True) -> rules.torch.distributions.multivariate_draw: ...

class Categorical(_Family):
    def __init__(self, probs=None, logits=None, validate_args=None):
        self.probs = self.logits = _from_logits(logits) if probs is None else _draw_of(probs)
        self._draw = _batch_of(self.probs, 1)
    @property
    def param_shape(self):
        return self.probs.shape
    @property
    def mode(self):
        return self._draw.long()
    def sample(self, sample_shape=()):
        return _sample(self._draw, sample_shape).long()
    def log_prob(self, value):
        return _log_prob(self._draw, value.long(), 0)
    def _divergence(self, other):
        return _batch_of(_draw_of(self.probs, other.probs), 1)

class _OverClasses(_Family):
    _event_rank = 1
    def _describe(self, probs, logits):
        self.probs = self.logits = self._draw = _from_logits(logits) if probs is None else _draw_of(probs)
        _event_of(self._draw, 1)
    @property
    def param_shape(self):
        return self.probs.shape

class OneHotCategorical(_OverClasses):
    def __init__(self, probs=None, logits=None, validate_args=None):
        self._describe(probs, logits)

class OneHotCategoricalStraightThrough(OneHotCategorical): ...

class RelaxedOneHotCategorical(_OverClasses):
    def __init__(self, temperature, probs=None, logits=None, validate_args=None):
        self.temperature = temperature
        self._describe(probs, logits)

class Multinomial(_OverClasses):
    def __init__(self, total_count=1, probs=None, logits=None, validate_args=None):
        self.total_count = total_count
        self._describe(probs, logits)

class Dirichlet(_Family):
    _event_rank = 1
    def __init__(self, concentration, validate_args=None):
        self.concentration = self._draw = _draw_of(concentration)
        _event_of(self._draw, 1)

class _Gaussian(_Family):
    _event_rank = 1
    @property
    def covariance_matrix(self):
        return self._draw.unsqueeze(-1) * self._draw.unsqueeze(-2)
    @property
    def precision_matrix(self):
        return self.covariance_matrix
    @property
    def scale_tril(self):
        return self.covariance_matrix

def _given(first, second, third):
    return first if first is not None else second if second is not None else third

class MultivariateNormal(_Gaussian):
    def __init__(self, loc, covariance_matrix=None, precision_matrix=None, scale_tril=None, validate_args=None):
        self.loc = self._draw = _multivariate_draw(loc, _given(covariance_matrix, precision_matrix, scale_tril))

class LowRankMultivariateNormal(_Gaussian):
    def __init__(self, loc, cov_factor, cov_diag, validate_args=None):
        self.loc = self.cov_diag = self._draw = _multivariate_draw(_draw_of(loc, cov_diag), cov_factor, False)
        self.cov_factor = _draw_of(cov_factor, self._draw.unsqueeze(-1))

class Wishart(_Family):
    _event_rank = 2
    def __init__(self, df, covariance_matrix=None, precision_matrix=None, scale_tril=None, validate_args=None):
        matrix = _given(covariance_matrix, precision_matrix, scale_tril)
        self._draw = _draw_of(matrix, df[..., None, None] if isinstance(df, torch.Tensor) else df)
        self.covariance_matrix = self.precision_matrix = self.scale_tril = self._draw
        self.df = _batch_of(self._draw, 2)

class LKJCholesky(_Family):
    _event_rank = 2
    def __init__(self, dim, concentration=1.0, validate_args=None):
        self.dim = dim
        self.concentration = _draw_of(concentration)
        self._draw = self.concentration.new_empty((*self.concentration.shape, dim, dim))
