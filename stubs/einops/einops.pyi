from einops import asnumpy as asnumpy
from einops import einsum as einsum
from einops import parse_shape as parse_shape
from einops import rearrange as rearrange
from einops import reduce as reduce
from einops import repeat as repeat
