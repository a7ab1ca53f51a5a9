"""Joining and splitting numpy arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise

from typed_nn.rules.basics import locate, ranked, replaced, size_at
from typed_nn.rules.needs import Fault, Needs, Undecided, Violation
from typed_nn.rules.numpy.arrays import as_array, as_arrays, as_dtype, as_shape, joined_dtype, new_array
from typed_nn.rules.numpy.factories import arange, linspace
from typed_nn.rules.numpy.indexing import getitem
from typed_nn.rules.numpy.views import at_least, ravel
from typed_nn.rules.torch import joining
from typed_nn.rules.totals import Varying
from typed_nn.rules.values import Many, Tensor, Unknown
from typed_nn.shapes.axes import Axes, Shape, show_size
from typed_nn.shapes.claims import eq
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.sizes import Dim, Expr, unknown_size

Arrays = Sequence[Tensor | Many[object]]

_MOST_PARTS = 256


def _each(arrays: Arrays) -> list[Tensor]:
    items = [array.item if isinstance(array, Many) else array for array in arrays]
    return [item for item in items if isinstance(item, Tensor)]


def _mapped(change: Callable[[Tensor], Tensor], arrays: Arrays) -> Arrays:
    pairs = zip(arrays, map(change, _each(arrays)), strict=True)
    return [Many(changed, array.count) if isinstance(array, Many) else changed for array, changed in pairs]


def _joined(shape: Shape, arrays: Arrays, dtype: object) -> Tensor:
    contents = [array.content for array in arrays if isinstance(array, Tensor) and array.content is not None]
    elements = (
        [element for content in contents for element in content] if len(contents) == len(arrays) else None
    )
    return new_array(shape, as_dtype(dtype, joined_dtype(_each(arrays))), elements)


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


def _as_columns(needs: Needs, part: Tensor) -> Tensor:
    lifted = at_least(needs, part, 2)
    return lifted if len(part.shape) >= 2 else lifted.with_shape(lifted.shape[::-1])


def column_stack(needs: Needs, tup: object) -> Tensor:
    return _concatenate(needs, _mapped(lambda part: _as_columns(needs, part), as_arrays(needs, tup)), 1)


def split(needs: Needs, ary: object, indices_or_sections: object, dim: int, evenly: bool) -> Arrays:
    source, position = locate(needs, as_array(needs, ary), dim)
    size = size_at(source, position)

    def part(length: Dim) -> Tensor:
        return source.with_shape(replaced(source.shape, position, length))

    count = indices_or_sections
    if isinstance(count, (int, Expr)):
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
            return [Many(part(needs.simplify(size // count) if evenly else Varying(count, size)), count)]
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
    length = size_at(source, position) - 1 if isinstance(obj, (int, Expr)) else unknown_size()
    return source.with_shape(replaced(source.shape, position, length))


def insert(needs: Needs, arr: object, obj: object, values: object, dim: int | None) -> Tensor:
    source = as_array(needs, arr)
    source, position = locate(needs, ravel(needs, source) if dim is None else source, dim or 0)
    one_more = isinstance(obj, (int, Expr)) and not as_array(needs, values).shape
    length = size_at(source, position) + 1 if one_more else unknown_size()
    return source.with_shape(replaced(source.shape, position, length))


def _spelled_out(needs: Needs, index: object) -> list[object]:
    """The items in the brackets of `r_`, `c_` or `mgrid`, where a slice stands for a range."""
    items = list(index) if isinstance(index, tuple) else [index]
    if not items or any(isinstance(item, str) or type(item) is Unknown for item in items):
        raise Undecided("the items are not all arrays, numbers and slices")
    return [_range(needs, item) if isinstance(item, slice) else item for item in items]


def _range(needs: Needs, bounds: slice) -> Tensor:
    start = 0 if bounds.start is None else bounds.start
    if isinstance(bounds.step, complex):
        return linspace(needs, start, bounds.stop, int(abs(bounds.step)), True, None)
    return arange(needs, start, bounds.stop, bounds.step, None)


def row_wise(needs: Needs, index: object) -> Tensor:
    parts = _mapped(lambda part: at_least(needs, part, 1), as_arrays(needs, _spelled_out(needs, index)))
    return _with_weak_numbers(_concatenate(needs, parts, 0), parts)


def column_wise(needs: Needs, index: object) -> Tensor:
    parts = _mapped(lambda part: _as_columns(needs, part), as_arrays(needs, _spelled_out(needs, index)))
    return _with_weak_numbers(_concatenate(needs, parts, -1), parts)


def _with_weak_numbers(joined: Tensor, parts: Arrays) -> Tensor:
    """A Python number among the items may leave the dtype to the arrays."""
    dtype = reduce(DType.union, (part.dtype for part in _each(parts)), joined.dtype)
    return joined if dtype == joined.dtype else joined.with_dtype(dtype)


def grid(needs: Needs, index: object) -> Tensor:
    ranges = [as_array(needs, item) for item in _spelled_out(needs, index)]
    sizes = tuple(ranked(each, 1)[0] for each in ranges)
    return new_array((len(sizes), *sizes) if isinstance(index, tuple) else sizes, joined_dtype(ranges))
