from ._multivariate import Categorical as Categorical
