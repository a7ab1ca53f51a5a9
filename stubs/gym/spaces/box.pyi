from . import Box as Box
