from . import MultiDiscrete as MultiDiscrete
