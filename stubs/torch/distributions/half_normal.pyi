from ._univariate import HalfNormal as HalfNormal
