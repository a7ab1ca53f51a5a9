from _checker import forget, some_integer, surely
from numpy import ndarray

from typed_nn import rules

def _draw(size: Any, first: Any = 0, second: Any = 0, third: Any = 0, dtype: Any = None) -> rules.numpy.factories.draw: ...
def _draw_integers(size: Any, low: Any, high: Any, dtype: Any, endpoint: Any) -> rules.numpy.factories.draw_integers: ...
def _draw_vectors(vector: Any, size: Any, dtype: Any = None, trials: Any = 0) -> rules.numpy.factories.draw_vectors: ...
def _choose(a: Any, size: Any = None, replace: Any = True, p: Any = None, axis: int = 0, shuffle: Any = True) -> rules.numpy.factories.choice: ...
def seed(seed=None) -> None: ...
def shuffle(x, axis=0):
    if isinstance(x, ndarray):
        x.sort()
    else:
        forget(x)
def rand(*sizes: Any) -> rules.numpy.factories.draw_sized: ...
def randn(*sizes: Any) -> rules.numpy.factories.draw_sized: ...
def random(size: Any = None, dtype: Any = None) -> rules.numpy.factories.draw: ...
def random_sample(size: Any = None) -> rules.numpy.factories.draw: ...
def standard_normal(size: Any = None, dtype: Any = None) -> rules.numpy.factories.draw: ...
def multivariate_normal(mean: Any, cov: Any, size: Any = None) -> rules.numpy.factories.draw_gaussian: ...
def permutation(x: Any, axis: Any = 0) -> rules.numpy.factories.permutation: ...
def choice(a: Any, size: Any = None, replace: Any = True, p: Any = None) -> rules.numpy.factories.choice: ...
def randint(low, high=None, size=None, dtype=int, endpoint=False):
    if surely(size is None and not endpoint and isinstance(low, int) and (high is None or isinstance(high, int))):
        return some_integer(0, low) if high is None else some_integer(low, high)
    return _draw_integers(size, low, high, dtype, endpoint)
def dirichlet(alpha, size=None):
    return _draw_vectors(alpha, size)
def multinomial(n, pvals, size=None):
    return _draw_vectors(pvals, size, int, n)
def normal(loc=0.0, scale=1.0, size=None):
    return _draw(size, loc, scale)
def uniform(low=0.0, high=1.0, size=None):
    return _draw(size, low, high)
def laplace(loc=0.0, scale=1.0, size=None):
    return _draw(size, loc, scale)
def gumbel(loc=0.0, scale=1.0, size=None):
    return _draw(size, loc, scale)
def logistic(loc=0.0, scale=1.0, size=None):
    return _draw(size, loc, scale)
def lognormal(mean=0.0, sigma=1.0, size=None):
    return _draw(size, mean, sigma)
def exponential(scale=1.0, size=None):
    return _draw(size, scale)
def beta(a, b, size=None):
    return _draw(size, a, b)
def gamma(shape, scale=1.0, size=None):
    return _draw(size, shape, scale)
def chisquare(df, size=None):
    return _draw(size, df)
def standard_t(df, size=None):
    return _draw(size, df)
def triangular(left, mode, right, size=None):
    return _draw(size, left, mode, right)
def binomial(n, p, size=None):
    return _draw(size, n, p, dtype=int)
def poisson(lam=1.0, size=None):
    return _draw(size, lam, dtype=int)
def geometric(p, size=None):
    return _draw(size, p, dtype=int)

class _Sampler:
    def __init__(self, seed=None) -> None: ...
    shuffle = staticmethod(shuffle)
    random = staticmethod(random)
    standard_normal = staticmethod(standard_normal)
    multivariate_normal = staticmethod(multivariate_normal)
    permutation = staticmethod(permutation)
    dirichlet = staticmethod(dirichlet)
    multinomial = staticmethod(multinomial)
    normal = staticmethod(normal)
    uniform = staticmethod(uniform)
    laplace = staticmethod(laplace)
    gumbel = staticmethod(gumbel)
    logistic = staticmethod(logistic)
    lognormal = staticmethod(lognormal)
    exponential = staticmethod(exponential)
    beta = staticmethod(beta)
    gamma = staticmethod(gamma)
    chisquare = staticmethod(chisquare)
    standard_t = staticmethod(standard_t)
    triangular = staticmethod(triangular)
    binomial = staticmethod(binomial)
    poisson = staticmethod(poisson)
    geometric = staticmethod(geometric)

class RandomState(_Sampler):
    seed = staticmethod(seed)
    rand = staticmethod(rand)
    randn = staticmethod(randn)
    random_sample = staticmethod(random_sample)
    randint = staticmethod(randint)
    choice = staticmethod(choice)

class Generator(_Sampler):
    integers = staticmethod(randint)
    choice = staticmethod(_choose)

def default_rng(seed=None):
    return Generator()
