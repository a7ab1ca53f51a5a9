from ._univariate import Gumbel as Gumbel
