from ._univariate import StudentT as StudentT
