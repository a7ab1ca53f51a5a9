from ._univariate import GeneralizedPareto as GeneralizedPareto
