from . import spaces as spaces
from . import vector as vector
from . import wrappers as wrappers
from .core import *
from .envs.registration import make as make
from .envs.registration import make_vec as make_vec
from .envs.registration import register as register
from .spaces import Space as Space

__hides_source__ = True
