"""The shapes of `torch`, one file a family."""

from ._dtypes import *
from ._factories import *
from ._indexing import *
from ._neural import *
from ._pointwise import *
from ._products import *
from ._reductions import *
from ._runtime import *
from ._signal import *
from ._tensor import *
from ._views import *

pi = 3.141592653589793
e = 2.718281828459045
inf = 1e999
nan = inf - inf
newaxis = None

__hides_source__ = True
