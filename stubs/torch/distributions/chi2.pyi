from ._univariate import Chi2 as Chi2
