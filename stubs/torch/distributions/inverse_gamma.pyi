from ._univariate import InverseGamma as InverseGamma
