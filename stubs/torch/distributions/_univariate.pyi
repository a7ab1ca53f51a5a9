from .distribution import _draw_of, _Family, _from_logits
from .utils import broadcast_all

class Normal(_Family):
    def __init__(self, loc, scale, validate_args=None):
        self._draw = _draw_of(loc, scale)
        self.loc, self.scale = broadcast_all(loc, scale)

class LogNormal(_Family):
    def __init__(self, loc, scale, validate_args=None):
        self._draw = _draw_of(loc, scale)
        self.loc, self.scale = broadcast_all(loc, scale)

class Laplace(_Family):
    def __init__(self, loc, scale, validate_args=None):
        self._draw = _draw_of(loc, scale)
        self.loc, self.scale = broadcast_all(loc, scale)

class Cauchy(_Family):
    def __init__(self, loc, scale, validate_args=None):
        self._draw = _draw_of(loc, scale)
        self.loc, self.scale = broadcast_all(loc, scale)

class Gumbel(_Family):
    def __init__(self, loc, scale, validate_args=None):
        self._draw = _draw_of(loc, scale)
        self.loc, self.scale = broadcast_all(loc, scale)

class Uniform(_Family):
    def __init__(self, low, high, validate_args=None):
        self._draw = _draw_of(low, high)
        self.low, self.high = broadcast_all(low, high)

class Beta(_Family):
    def __init__(self, concentration1, concentration0, validate_args=None):
        self._draw = _draw_of(concentration1, concentration0)
        self.concentration1, self.concentration0 = broadcast_all(concentration1, concentration0)

class Kumaraswamy(_Family):
    def __init__(self, concentration1, concentration0, validate_args=None):
        self._draw = _draw_of(concentration1, concentration0)
        self.concentration1, self.concentration0 = broadcast_all(concentration1, concentration0)

class Gamma(_Family):
    def __init__(self, concentration, rate, validate_args=None):
        self._draw = _draw_of(concentration, rate)
        self.concentration, self.rate = broadcast_all(concentration, rate)

class InverseGamma(_Family):
    def __init__(self, concentration, rate, validate_args=None):
        self._draw = _draw_of(concentration, rate)
        self.concentration, self.rate = broadcast_all(concentration, rate)

class Chi2(_Family):
    def __init__(self, df, validate_args=None):
        self._draw = _draw_of(df)
        (self.df,) = broadcast_all(df)

class Exponential(_Family):
    def __init__(self, rate, validate_args=None):
        self._draw = _draw_of(rate)
        (self.rate,) = broadcast_all(rate)

class Poisson(_Family):
    def __init__(self, rate, validate_args=None):
        self._draw = _draw_of(rate)
        (self.rate,) = broadcast_all(rate)

class HalfNormal(_Family):
    def __init__(self, scale, validate_args=None):
        self._draw = _draw_of(scale)
        (self.scale,) = broadcast_all(scale)

class HalfCauchy(_Family):
    def __init__(self, scale, validate_args=None):
        self._draw = _draw_of(scale)
        (self.scale,) = broadcast_all(scale)

class Pareto(_Family):
    def __init__(self, scale, alpha, validate_args=None):
        self._draw = _draw_of(scale, alpha)
        self.scale, self.alpha = broadcast_all(scale, alpha)

class GeneralizedPareto(_Family):
    def __init__(self, loc, scale, concentration, validate_args=None):
        self._draw = _draw_of(loc, scale, concentration)
        self.loc, self.scale, self.concentration = broadcast_all(loc, scale, concentration)

class Weibull(_Family):
    def __init__(self, scale, concentration, validate_args=None):
        self._draw = _draw_of(scale, concentration)
        self.scale, self.concentration = broadcast_all(scale, concentration)

class FisherSnedecor(_Family):
    def __init__(self, df1, df2, validate_args=None):
        self._draw = _draw_of(df1, df2)
        self.df1, self.df2 = broadcast_all(df1, df2)

class VonMises(_Family):
    def __init__(self, loc, concentration, validate_args=None):
        self._draw = _draw_of(loc, concentration)
        self.loc, self.concentration = broadcast_all(loc, concentration)

class StudentT(_Family):
    def __init__(self, df, loc=0.0, scale=1.0, validate_args=None):
        self._draw = _draw_of(df, loc, scale)
        self.df, self.loc, self.scale = broadcast_all(df, loc, scale)

class Bernoulli(_Family):
    def __init__(self, probs=None, logits=None, validate_args=None):
        self.probs = self.logits = self._draw = _from_logits(logits) if probs is None else _draw_of(probs)

class Geometric(_Family):
    def __init__(self, probs=None, logits=None, validate_args=None):
        self.probs = self.logits = self._draw = _from_logits(logits) if probs is None else _draw_of(probs)

class ContinuousBernoulli(_Family):
    def __init__(self, probs=None, logits=None, lims=None, validate_args=None):
        self.probs = self.logits = self._draw = _from_logits(logits) if probs is None else _draw_of(probs)

class RelaxedBernoulli(_Family):
    def __init__(self, temperature, probs=None, logits=None, validate_args=None):
        self.probs = self.logits = self._draw = _from_logits(logits) if probs is None else _draw_of(probs)
        self.temperature = temperature

class Binomial(_Family):
    def __init__(self, total_count=1, probs=None, logits=None, validate_args=None):
        self.total_count = self.probs = self.logits = self._draw = _draw_of(total_count, logits if probs is None else probs)

class NegativeBinomial(_Family):
    def __init__(self, total_count, probs=None, logits=None, validate_args=None):
        self.total_count = self.probs = self.logits = self._draw = _draw_of(total_count, logits if probs is None else probs)
