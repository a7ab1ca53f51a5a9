from ._univariate import Normal as Normal
