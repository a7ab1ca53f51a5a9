"""Reshaping, reordering, repeating and padding numpy arrays."""

from __future__ import annotations

from collections.abc import Sequence

from typed_nn.rules.basics import (
    as_vector,
    check_dim,
    dims_of,
    distinct_axes,
    fixed,
    is_sequence,
    locate,
    ranked,
    reach,
    replaced,
    size_at,
    sizes_in,
    trailing,
    unknown_sizes,
    with_elements,
)
from typed_nn.rules.broadcasting import stretch_to
from typed_nn.rules.needs import Fault, Needs, Undecided, Violation
from typed_nn.rules.numpy.arrays import as_array, as_shape, new_array, own_array
from typed_nn.rules.promotion import to_accumulated
from typed_nn.rules.torch import reshaping, views
from typed_nn.rules.values import Many, Tensor, Unknown
from typed_nn.shapes.axes import Axes, numel, show_shape, show_size
from typed_nn.shapes.claims import eq
from typed_nn.shapes.sizes import Dim, Expr, maximum, minimum, unknown_size


def reshape(needs: Needs, input: object, shape: object) -> Tensor:
    source = own_array(needs, input)
    # Any negative size is inferred.
    sizes = tuple(-1 if isinstance(size, int) and size < 0 else size for size in as_shape(shape))
    return new_array(reshaping.reshape(needs, source, sizes).shape, source.dtype, source.content)


def reshape_method(needs: Needs, input: Tensor, shape: Sequence[object]) -> Tensor:
    whole = len(shape) == 1 and not isinstance(shape[0], (Axes, Many))
    return reshape(needs, input, shape[0] if whole else tuple(shape))


def ravel(needs: Needs, input: object) -> Tensor:
    source = as_array(needs, input)
    return with_elements(source, (numel(source.shape),))


def transpose(needs: Needs, input: object, axes: Sequence[int] | None = None) -> Tensor:
    source = own_array(needs, input)
    return views.reverse_axes(needs, source) if axes is None else views.permute(needs, source, axes)


def swapaxes(needs: Needs, input: object, axis1: int, axis2: int) -> Tensor:
    return views.transpose(needs, own_array(needs, input), axis1, axis2)


def moveaxis(
    needs: Needs, input: object, source: int | Sequence[int], destination: int | Sequence[int]
) -> Tensor:
    return views.movedim(needs, own_array(needs, input), source, destination)


def rot90(needs: Needs, m: object, k: Dim, axes: Sequence[int]) -> Tensor:
    return views.rot90(needs, as_array(needs, m), k, axes)


def squeeze(needs: Needs, input: object, dim: int | Sequence[int] | None) -> Tensor:
    source = own_array(needs, input)
    if dim is None or not source.shape:
        return views.squeeze(needs, source, dim)
    source = reach(source, *dims_of(dim))
    positions = distinct_axes(needs, source, dims_of(dim))
    for position in positions:
        needs.require(
            eq(size_at(source, position), 1),
            lambda: Fault(f"removes only axes of size 1, but gets axis {dim} of {source}"),
        )
    return with_elements(source, tuple(size for i, size in enumerate(source.shape) if i not in positions))


def expand_dims(needs: Needs, input: object, dim: int | Sequence[int]) -> Tensor:
    source = as_array(needs, input)
    if isinstance(dim, int):
        return with_elements(source, views.unsqueeze(needs, source, dim).shape)
    sizes = iter(fixed(source))
    rank = len(source.shape) + len(dim)
    added = {each % rank for each in dim if -rank <= each < rank}
    if len(added) < len(dim):
        raise Violation(Fault(f"cannot add the axes {tuple(dim)} to {source}"))
    return with_elements(source, tuple(1 if position in added else next(sizes) for position in range(rank)))


def at_least(needs: Needs, input: object, rank: int) -> Tensor:
    source = as_array(needs, input)
    if len(sizes_in(source.shape)) >= rank:
        return source
    sizes = fixed(source)
    lifted = (1,) * (min(rank, 2) - len(sizes)) + sizes
    return with_elements(source, lifted + (1,) * (rank - len(lifted)))


def broadcast_to(needs: Needs, array: object, shape: object) -> Tensor:
    source, target = as_array(needs, array), as_shape(shape)
    stretch_to(
        needs, source.shape, target, lambda: Fault(f"cannot broadcast {source} to {show_shape(target)}")
    )
    return source.with_shape(target)


def flip(needs: Needs, m: object, dim: int | Sequence[int] | None = None) -> Tensor:
    source = as_array(needs, m)
    for each in () if dim is None else dims_of(dim):
        check_dim(needs, source, each)
    step = 1 if dim == () else -1
    return new_array(source.shape, source.dtype, source.content and source.content[::step])


def triangle(needs: Needs, m: object) -> Tensor:
    source = as_array(needs, m)
    if source.rank is None and len(source.shape) < 3:
        raise Undecided("a vector is repeated to a square")
    return source.with_shape(source.shape * 2 if source.rank == 1 else source.shape)


def diag(needs: Needs, v: object, k: int) -> Tensor:
    source = as_array(needs, v)
    rows, *columns = ranked(source, 1, 2)
    if not columns:
        return source.with_shape((rows + abs(k),) * 2)
    length = maximum(minimum(rows + min(k, 0), columns[0] - max(k, 0)), 0)
    return source.with_shape((needs.simplify(length),))


def trace(needs: Needs, input: object) -> Tensor:
    source = as_array(needs, input)
    trailing(source, 2)
    return new_array(fixed(source)[2:], source.dtype.union(to_accumulated(source.dtype)))


def tile(needs: Needs, A: object, reps: object) -> Tensor:
    return views.tile(needs, as_array(needs, A), as_shape(reps))


def repeat(needs: Needs, input: object, repeats: object, dim: int | None) -> Tensor:
    source = own_array(needs, input)
    source, position = locate(needs, ravel(needs, source) if dim is None else as_vector(source), dim or 0)
    size, counts = size_at(source, position), as_array(needs, repeats)
    length: Dim = unknown_size()
    if counts.rank == 1:
        needs.stretch(
            size_at(counts, 0), size, lambda: Fault(f"takes {show_size(size)} counts, but gets {counts}")
        )
    if counts.content is not None:
        each = sizes_in(as_shape(counts))
        length = size * each[0] if len(each) == 1 else sum(each)
    return source.with_shape(replaced(source.shape, position, length))


def _widths(value: object, rank: int) -> list[Dim]:
    """The padding of each axis, on its two sides together."""
    if isinstance(value, (int, Expr)):
        return [_both_sides(value)] * rank
    if not is_sequence(value) or any(isinstance(item, (Many, Axes)) for item in value):
        return list(unknown_sizes(rank))
    if any(map(is_sequence, value)):
        rows = [_both_sides(item) for item in value]
    elif any(isinstance(item, (Unknown, Tensor)) for item in value):
        return list(unknown_sizes(rank))  # Each may be a width or a pair of them.
    else:
        rows = [_both_sides(value)]
    return rows * rank if len(rows) == 1 else rows


def _both_sides(pair: object) -> Dim:
    widths = as_shape(pair)
    if len(sizes_in(widths)) < len(widths):
        return unknown_size()
    if len(widths) not in (1, 2):
        raise Violation(Fault(f"takes widths before and after each axis, but gets {show_shape(widths)}"))
    if any(isinstance(width, int) and width < 0 for width in widths):
        raise Violation(Fault(f"takes no negative width, but gets {show_shape(widths)}"))
    return sizes_in(widths)[0] + sizes_in(widths)[-1]


def pad(needs: Needs, array: object, pad_width: object) -> Tensor:
    source = as_array(needs, array)
    if not source.shape:
        return source
    widths = _widths(pad_width, source.rank or 1)
    if len(widths) == 1 and source.rank is None:
        raise Undecided(f"the number of axes of {source} is open")
    if source.rank not in (None, len(widths)):
        raise Violation(Fault(f"takes widths for each axis of {source}, but gets {len(widths)} pairs"))
    sizes = ranked(source, len(widths))
    return source.with_shape(
        tuple(needs.simplify(size + width) for size, width in zip(sizes, widths, strict=True))
    )
