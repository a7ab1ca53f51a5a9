"""Trees of parameters.

A tree is a module, a tensor, or any nesting of tuples, lists, dicts and dataclasses of them. Its leaves are
the modules' parameters and the bare tensors. Buffers and other values are carried along; tied weights count
once and stay tied. Only `update_` changes its argument.
"""

from typed_nn.params._apply import apply
from typed_nn.params._arithmetic import abs, add, div, map, mul, ones_like, sub, update, update_, zeros_like
from typed_nn.params._derivatives import grad, jvp, vjp
from typed_nn.params._equality import equal
from typed_nn.params._files import load, save
from typed_nn.params._leaves import abstract, flatten, forget_shape, from_vector, replace, to_vector
from typed_nn.params._sample import sample

__all__ = [
    "abs",
    "abstract",
    "add",
    "apply",
    "div",
    "equal",
    "flatten",
    "forget_shape",
    "from_vector",
    "grad",
    "jvp",
    "load",
    "map",
    "mul",
    "ones_like",
    "replace",
    "sample",
    "save",
    "sub",
    "to_vector",
    "update",
    "update_",
    "vjp",
    "zeros_like",
]
