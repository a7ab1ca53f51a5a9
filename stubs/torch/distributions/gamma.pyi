from ._univariate import Gamma as Gamma
