from . import spectral_norm as spectral_norm
from . import weight_norm as weight_norm

def orthogonal(module, *args, **kwargs):
    return module
