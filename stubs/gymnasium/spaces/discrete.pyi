from . import Discrete as Discrete
