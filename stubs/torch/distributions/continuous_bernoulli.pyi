from ._univariate import ContinuousBernoulli as ContinuousBernoulli
