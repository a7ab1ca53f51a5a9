"""Operators that read or build diagonals."""

from __future__ import annotations

from typed_nn.rules.basics import distinct_axes, ranked, reach, size_at, trailing
from typed_nn.rules.broadcasting import same_shape
from typed_nn.rules.needs import Fault, Needs
from typed_nn.rules.promotion import to_accumulated
from typed_nn.rules.slices import at_least_zero, least
from typed_nn.rules.values import Tensor
from typed_nn.shapes.axes import numel
from typed_nn.shapes.sizes import Dim


def take_diagonal(needs: Needs, input: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    source = reach(input, dim1, dim2)
    plane = distinct_axes(needs, source, (dim1, dim2))
    rows, columns = (size_at(source, position) for position in plane)
    length = least(needs, rows + min(offset, 0), columns - max(offset, 0))
    others = [size for position, size in enumerate(source.shape) if position not in plane]
    return input.with_shape((*others, at_least_zero(needs, length) if offset else length))


def diagonal_scatter(needs: Needs, input: Tensor, src: Tensor, offset: int, dim1: int, dim2: int) -> Tensor:
    part = take_diagonal(needs, input, offset, dim1, dim2)
    same_shape(
        needs, src.shape, part.shape, lambda: Fault(f"writes the diagonal {part} of {input}, but gets {src}")
    )
    return input


def diag_embed(needs: Needs, input: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    leading, (length,) = trailing(input, 1)
    side = length + abs(offset)
    shape = list(leading)
    for position in sorted(distinct_axes(needs, input.with_shape((*leading, side, side)), (dim1, dim2))):
        shape.insert(position, side)
    return input.with_shape(tuple(shape))


def diag(needs: Needs, input: Tensor, diagonal: int = 0) -> Tensor:
    sizes = ranked(input, 1, 2)
    return (diag_embed if len(sizes) == 1 else take_diagonal)(needs, input.with_shape(sizes), diagonal)


def diagflat(needs: Needs, input: Tensor, offset: int = 0) -> Tensor:
    return diag_embed(needs, input.with_shape((numel(input.shape),)), offset)


def vander(needs: Needs, input: Tensor, N: Dim | None = None) -> Tensor:
    (rows,) = ranked(input, 1)
    return input.with_shape((rows, rows if N is None else N)).with_dtype(to_accumulated(input.dtype))
