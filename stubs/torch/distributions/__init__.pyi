from ._composite import *
from ._multivariate import *
from ._univariate import *
from .distribution import Distribution as Distribution
from .distribution import ExponentialFamily as ExponentialFamily
from .kl import kl_divergence as kl_divergence
from .transforms import *
