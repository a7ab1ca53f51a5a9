from ._univariate import RelaxedBernoulli as RelaxedBernoulli
