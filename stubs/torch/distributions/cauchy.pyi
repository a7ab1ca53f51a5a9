from ._univariate import Cauchy as Cauchy
