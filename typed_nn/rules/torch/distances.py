"""Distances and similarities between the rows of two tensors."""

from __future__ import annotations

from typed_nn.rules.basics import as_vector, locate, replaced
from typed_nn.rules.broadcasting import broadcast_shapes
from typed_nn.rules.needs import Needs
from typed_nn.rules.promotion import common_device, promote, require_dtype, to_floating, to_real
from typed_nn.rules.values import Tensor
from typed_nn.shapes.dtypes import FLOATING


def combined(needs: Needs, *tensors: Tensor) -> Tensor:
    """What elementwise arithmetic on the tensors gives."""
    shape = broadcast_shapes(needs, [tensor.shape for tensor in tensors])
    return Tensor(shape, promote(needs, *tensors), common_device(needs, *tensors))


def pairwise_distance(needs: Needs, x1: Tensor, x2: Tensor, keepdim: bool = False) -> Tensor:
    both = combined(needs, x1, x2)
    return _along(needs, both, -1, keepdim).with_dtype(to_real(to_floating(needs, both.dtype)))


def cosine_similarity(needs: Needs, x1: Tensor, x2: Tensor, dim: int = 1) -> Tensor:
    both = combined(needs, x1, x2)
    return _along(needs, both, dim, False).with_dtype(require_dtype(needs, both, FLOATING, "floating inputs"))


def _along(needs: Needs, tensor: Tensor, dim: int, keepdim: bool) -> Tensor:
    spelled, position = locate(needs, as_vector(tensor), dim)
    kept = (1,) if keepdim and tensor.shape else ()
    return tensor.with_shape(replaced(spelled.shape, position, *kept))
