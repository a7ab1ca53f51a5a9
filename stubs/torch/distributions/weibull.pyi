from ._univariate import Weibull as Weibull
