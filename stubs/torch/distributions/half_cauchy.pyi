from ._univariate import HalfCauchy as HalfCauchy
