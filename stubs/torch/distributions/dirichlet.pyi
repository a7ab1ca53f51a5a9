from ._multivariate import Dirichlet as Dirichlet
