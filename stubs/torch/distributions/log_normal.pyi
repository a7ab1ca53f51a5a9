from ._univariate import LogNormal as LogNormal
