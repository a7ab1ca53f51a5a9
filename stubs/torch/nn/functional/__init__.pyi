from ._activations import *
from ._attention import *
from ._conv import *
from ._linear import *
from ._losses import *
from ._norms import *
from ._pooling import *
from ._resampling import *
