from ._multivariate import Multinomial as Multinomial
