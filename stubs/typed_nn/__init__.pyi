from _checker import assert_shape as assert_shape
from _checker import sample as sample
from _checker import unchanged
from torch import Tensor as Tensor
from torch._runtime import _GradMode

from .params import apply as apply
from .params import forget_shape as forget_shape

checked = unchanged

class guards(_GradMode): ...

def install_import_hook(*args, **kwargs): ...

__hides_source__ = True
