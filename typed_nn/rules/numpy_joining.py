"""Joining and splitting numpy arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise

from typed_nn.rules import joining
from typed_nn.rules.basics import locate, replaced, size_at
from typed_nn.rules.needs import Fault, Needs, Undecided, Violation
from typed_nn.rules.numpy_arrays import as_array, as_arrays, as_dtype, as_shape, new_array
from typed_nn.rules.numpy_indexing import getitem
from typed_nn.rules.numpy_views import at_least, ravel
from typed_nn.rules.promotion import promote_types
from typed_nn.rules.values import Many, Tensor
from typed_nn.shapes.axes import Axes, Shape, show_size
from typed_nn.shapes.claims import eq
from typed_nn.shapes.dtypes import ANY_DTYPE
from typed_nn.shapes.sizes import Dim, Expr, unknown_size

Arrays = Sequence[Tensor | Many]

_MOST_PARTS = 256


def _each(arrays: Arrays) -> list[Tensor]:
    items = [array.item if isinstance(array, Many) else array for array in arrays]
    return [item for item in items if isinstance(item, Tensor)]


def _mapped(change: Callable[[Tensor], Tensor], arrays: Arrays) -> Arrays:
    pairs = zip(arrays, map(change, _each(arrays)), strict=True)
    return [Many(changed, array.count) if isinstance(array, Many) else changed for array, changed in pairs]


def _joined(shape: Shape, arrays: Arrays, dtype: object) -> Tensor:
    dtypes = [array.dtype for array in _each(arrays)]
    common = ANY_DTYPE if ANY_DTYPE in dtypes else reduce(lambda a, b: promote_types(a, b, "numpy"), dtypes)
    contents = [array.content for array in arrays if isinstance(array, Tensor) and array.content is not None]
    elements = (
        [element for content in contents for element in content] if len(contents) == len(arrays) else None
    )
    return new_array(shape, as_dtype(dtype, common), elements)


def _concatenate(needs: Needs, arrays: Arrays, dim: int, dtype: object = None) -> Tensor:
    # torch would pass over an empty vector, whatever the other shapes are.
    for first, other in pairwise(array for array in _each(arrays) if array.rank is not None):
        if first.rank != other.rank:
            raise Violation(Fault(f"cannot join {first} and {other}: they differ in their number of axes"))
    return _joined(joining.cat(needs, arrays, dim).shape, arrays, dtype)


def concatenate(needs: Needs, arrays: object, dim: int | None, dtype: object = None) -> Tensor:
    parts = as_arrays(needs, arrays)
    if dim is None:
        return _concatenate(needs, _mapped(lambda part: ravel(needs, part), parts), 0, dtype)
    return _concatenate(needs, parts, dim, dtype)


def append(needs: Needs, arr: object, values: object, dim: int | None) -> Tensor:
    return concatenate(needs, (arr, values), dim)


def stack(needs: Needs, arrays: object, dim: int, dtype: object) -> Tensor:
    parts = as_arrays(needs, arrays)
    return _joined(joining.stack(needs, parts, dim).shape, parts, dtype)


def stack_along(needs: Needs, tup: object, rank: int, dtype: object = None) -> Tensor:
    """`hstack`, `vstack` and `dstack`, which first give each array 1, 2 and 3 axes."""
    parts = _mapped(lambda part: at_least(needs, part, rank), as_arrays(needs, tup))
    if rank > 1:
        return _concatenate(needs, parts, 0 if rank == 2 else 2, dtype)
    ranks = {part.rank for part in _each(parts)}
    if None in ranks:
        raise Undecided("the axis to join along depends on the number of axes")
    return _concatenate(needs, parts, 0 if ranks == {1} else 1, dtype)


def column_stack(needs: Needs, tup: object) -> Tensor:
    def as_columns(part: Tensor) -> Tensor:
        lifted = at_least(needs, part, 2)
        return lifted if len(part.shape) >= 2 else lifted.with_shape(lifted.shape[::-1])

    return _concatenate(needs, _mapped(as_columns, as_arrays(needs, tup)), 1)


def split(needs: Needs, ary: object, indices_or_sections: object, dim: int, evenly: bool) -> Arrays:
    source, position = locate(needs, as_array(needs, ary), dim)
    size = size_at(source, position)

    def part(length: Dim) -> Tensor:
        return source.with_shape(replaced(source.shape, position, length))

    count = indices_or_sections
    if isinstance(count, int | Expr):
        needs.require(count > 0, lambda: Fault(f"cannot split {source} into {show_size(count)} parts"))
        if evenly:
            needs.require(
                eq(size % count, 0),
                lambda: Fault(
                    f"cannot split the {show_size(size)} of {source} into {show_size(count)} equal parts",
                    (size,),
                ),
            )
        if isinstance(count, Expr) or count > _MOST_PARTS:
            return [Many(part(needs.simplify(size // count) if evenly else unknown_size()), count)]
        return [
            part(needs.simplify((size + (0 if evenly else count - 1 - i)) // count)) for i in range(count)
        ]
    cuts = as_shape(count)
    if as_array(needs, count).rank != 1 or any(isinstance(cut, Axes) for cut in cuts):
        return [Many(part(unknown_size()), unknown_size())]
    line = new_array((size,), source.dtype)
    pieces = (getitem(needs, line, slice(start, stop)) for start, stop in pairwise((None, *cuts, None)))
    return [part(size_at(as_array(needs, piece), 0)) for piece in pieces]


def delete(needs: Needs, arr: object, obj: object, dim: int | None) -> Tensor:
    source = as_array(needs, arr)
    source, position = locate(needs, ravel(needs, source) if dim is None else source, dim or 0)
    length = size_at(source, position) - 1 if isinstance(obj, int | Expr) else unknown_size()
    return source.with_shape(replaced(source.shape, position, length))
