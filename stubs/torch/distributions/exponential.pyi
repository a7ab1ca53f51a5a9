from ._univariate import Exponential as Exponential
