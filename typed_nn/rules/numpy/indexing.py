"""Reading and writing parts of numpy arrays."""

from __future__ import annotations

from typed_nn.rules.basics import as_vector, fixed, locate, replaced, single_run
from typed_nn.rules.broadcasting import broadcast_shapes, same_rank
from typed_nn.rules.needs import Needs
from typed_nn.rules.numpy.arrays import Result, as_array, own_array, settled
from typed_nn.rules.numpy.views import ravel
from typed_nn.rules.torch import indexing
from typed_nn.rules.torch.inplace import refilled
from typed_nn.rules.values import Tensor, undetermined
from typed_nn.shapes.dtypes import ANY_DTYPE


def getitem(needs: Needs, input: Tensor, index: object) -> Result:
    part = indexing.getitem(needs, input, index)
    if not part.shape and part.dtype == ANY_DTYPE:
        return undetermined("an element of an array that may hold objects")
    return settled(part)


def setitem(needs: Needs, input: Tensor, index: object, value: object) -> Tensor:
    if input.dtype == ANY_DTYPE:
        # It may hold objects, and then takes any value for one element.
        part = indexing.getitem(needs, input, index)
        if not (part.rank and isinstance(value, Tensor)):
            return refilled(needs, input)
    return indexing.setitem(needs, input, index, as_array(needs, value))


def take(needs: Needs, input: object, indices: object, dim: int | None) -> Tensor:
    source = own_array(needs, input)
    source, position = locate(needs, ravel(needs, source) if dim is None else as_vector(source), dim or 0)
    return source.with_shape(single_run(replaced(source.shape, position, *as_array(needs, indices).shape)))


def take_along_axis(needs: Needs, arr: object, indices: object, dim: int) -> Tensor:
    source, picks = as_array(needs, arr), as_array(needs, indices)
    same_rank(source, picks, "indices")
    _, position = locate(needs, source, dim)
    return source.with_shape(broadcast_shapes(needs, (replaced(fixed(source), position, 1), fixed(picks))))
