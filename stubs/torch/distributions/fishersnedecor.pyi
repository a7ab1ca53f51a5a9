from ._univariate import FisherSnedecor as FisherSnedecor
