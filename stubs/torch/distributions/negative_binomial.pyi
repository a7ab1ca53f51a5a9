from ._univariate import NegativeBinomial as NegativeBinomial
