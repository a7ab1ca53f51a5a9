from ._univariate import Kumaraswamy as Kumaraswamy
