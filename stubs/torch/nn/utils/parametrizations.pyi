from _checker import renames_state

from . import spectral_norm as spectral_norm
from . import weight_norm as weight_norm

def orthogonal(module, *args, **kwargs):
    return renames_state(module)
