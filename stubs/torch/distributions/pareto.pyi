from ._univariate import Pareto as Pareto
