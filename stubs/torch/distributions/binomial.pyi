from ._univariate import Binomial as Binomial
