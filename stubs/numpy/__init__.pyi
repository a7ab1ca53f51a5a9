from . import fft as fft
from . import linalg as linalg
from . import random as random
from ._factories import *
from ._files import *
from ._ndarray import *
from ._products import *
from ._reductions import *
from ._types import *
from ._ufuncs import *
from ._views import *

__hides_source__ = True
