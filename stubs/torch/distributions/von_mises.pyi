from ._univariate import VonMises as VonMises
