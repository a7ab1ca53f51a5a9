from ._univariate import Geometric as Geometric
