from ._multivariate import Wishart as Wishart
