from _checker import unchanged
from torch import autocast as autocast

custom_fwd = unchanged
custom_bwd = unchanged
