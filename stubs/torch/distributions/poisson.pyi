from ._univariate import Poisson as Poisson
