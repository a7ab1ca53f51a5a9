from ._univariate import Bernoulli as Bernoulli
