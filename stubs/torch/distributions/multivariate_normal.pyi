from ._multivariate import MultivariateNormal as MultivariateNormal
