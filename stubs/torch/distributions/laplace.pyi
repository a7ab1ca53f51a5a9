from ._univariate import Laplace as Laplace
