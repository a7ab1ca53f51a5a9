from . import flatdim as flatdim
from . import flatten as flatten
from . import flatten_space as flatten_space
