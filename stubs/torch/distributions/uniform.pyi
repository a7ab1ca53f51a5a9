from ._univariate import Uniform as Uniform
