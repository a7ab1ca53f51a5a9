from .core import *
from .decorators import *
from .types import *

__hides_source__ = True
