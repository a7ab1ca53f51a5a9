"""Operators that read or write the elements that an index tensor or a mask picks."""

from __future__ import annotations

from typed_nn.rules.basics import (
    as_vector,
    check_dim,
    is_empty,
    least_rank,
    locate,
    replaced,
    size_at,
    spelled_out,
    trailing,
)
from typed_nn.rules.broadcasting import broadcast_shapes, same_rank, same_shape
from typed_nn.rules.needs import Fault, Needs, Undecided, Violation
from typed_nn.rules.promotion import common_device, require_dtype, same_dtype
from typed_nn.rules.torch.indexing import check_positions, select, slice_axis
from typed_nn.rules.torch.pointwise import masked_fill, operand_shape
from typed_nn.rules.values import Many, Tensor
from typed_nn.shapes.axes import Shape, numel, show_shape
from typed_nn.shapes.dtypes import INT64, dtype
from typed_nn.shapes.sizes import Dim, unknown_size

_INDEX = dtype("int64", "int32")


def _check_index(needs: Needs, input: Tensor, index: Tensor) -> None:
    if not is_empty(index):
        require_dtype(needs, index, _INDEX, "an int64 or int32 index")
    common_device(needs, input, index)


def _check_within(needs: Needs, index: Tensor, whole: Tensor, dim: int | None) -> None:
    """The index has the axes of `whole`, and none is longer, save `dim`."""
    part, whole = as_vector(index), as_vector(whole)
    same_rank(whole, part, "an index")
    if part.rank is None or whole.rank is None:
        return
    for position in range(whole.rank):
        got, room = size_at(part, position), size_at(whole, position)
        if dim is not None and position == dim % whole.rank:
            check_positions(needs, index, room, whole)
        elif got != room:

            def why(position: int = position, sizes: tuple[Dim, Dim] = (got, room)) -> Fault:
                return Fault(f"gets index {index}, which is longer than {whole} at dim {position}", sizes)

            needs.require(got <= room, why)


def gather(needs: Needs, input: Tensor, dim: int, index: Tensor) -> Tensor:
    check_dim(needs, input, dim)
    _check_index(needs, input, index)
    if not is_empty(index):
        _check_within(needs, index, input, dim)
    if index.rank is None and input.rank is not None and input.rank > max(least_rank(index.shape) - 1, 1):
        return input.with_shape(spelled_out(index.shape, input.rank))
    return input.with_shape(index.shape)


def scatter(needs: Needs, input: Tensor, dim: int, index: Tensor, src: object = None) -> Tensor:
    gather(needs, input, dim, index)
    if isinstance(src, Tensor):
        same_dtype(needs, input, src)
        common_device(needs, input, src)
        if not is_empty(index):
            _check_within(needs, index, src, None)
    return input


def take_along_dim(needs: Needs, input: Tensor, indices: Tensor, dim: int | None = None) -> Tensor:
    _check_index(needs, input, indices)
    if dim is None:
        return input.with_shape((numel(indices.shape),))
    same_rank(input, indices, "indices")
    if input.rank is None and indices.rank is None and dim >= 0:
        raise Undecided(f"the number of axes of {input} is open")
    rank = input.rank or indices.rank
    if rank is not None:
        input, indices = (each.with_shape(spelled_out(each.shape, rank)) for each in (input, indices))
    source, position = locate(needs, input, dim)

    def why() -> Fault:
        return Fault(f"cannot broadcast {input} with indices {indices} outside dim {dim}")

    return input.with_shape(
        broadcast_shapes(needs, (replaced(source.shape, position, 1), indices.shape), why)
    )


def take(needs: Needs, input: Tensor, index: Tensor) -> Tensor:
    _check_index(needs, input, index)
    return input.with_shape(index.shape)


def put(needs: Needs, input: Tensor, index: Tensor, source: Tensor) -> Tensor:
    _check_index(needs, input, index)
    needs.equal(
        numel(source.shape),
        numel(index.shape),
        lambda: Fault(f"takes an element for each index, but gets {source} for {index}"),
    )
    return input


def index_select(needs: Needs, input: Tensor, dim: int, index: Tensor) -> Tensor:
    _check_index(needs, input, index)
    if least_rank(index.shape) > 1:
        raise Violation(Fault(f"takes a vector as its index, but gets {index}"))
    source, position = locate(needs, as_vector(input), dim)
    check_positions(needs, index, size_at(source, position), input)
    count = size_at(index, 0) if index.rank == 1 else numel(index.shape)
    return input.with_shape(replaced(source.shape, position, count) if input.shape else ())


def index_update(
    needs: Needs, input: Tensor, dim: int, index: Tensor, source: Tensor | None = None
) -> Tensor:
    """`index_add`, `index_copy`, `index_reduce`, and without a source `index_fill`."""
    picked = index_select(needs, input, dim, index)
    if source is not None:
        same_dtype(needs, input, source)
        common_device(needs, input, source)
        _check_source(needs, as_vector(source), as_vector(picked).shape, input)
    return input


def _check_source(needs: Needs, source: Tensor, part: Shape, input: Tensor) -> None:
    same_shape(
        needs,
        source.shape,
        part,
        lambda: Fault(f"writes the part {show_shape(part)} of {input}, but gets {source}"),
    )


def select_scatter(needs: Needs, input: Tensor, src: Tensor, dim: int, index: Dim) -> Tensor:
    _check_source(needs, src, select(needs, input, dim, index).shape, input)
    return input


def slice_scatter(
    needs: Needs, input: Tensor, src: Tensor, dim: int, start: object, end: object, step: object
) -> Tensor:
    _check_source(needs, src, slice_axis(needs, input, dim, start, end, step).shape, input)
    return input


def _some_of(tensor: Tensor) -> Dim:
    return 0 if is_empty(tensor) else unknown_size()


def masked_select(needs: Needs, input: Tensor, mask: Tensor) -> Tensor:
    masked = masked_fill(needs, input, mask)
    return masked.with_shape((_some_of(masked),))


def masked_scatter(needs: Needs, input: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    same_dtype(needs, input, source)
    return masked_fill(needs, input, mask)


def nonzero(
    needs: Needs, input: Tensor, as_tuple: bool = False
) -> Tensor | tuple[Tensor | Many[object], ...]:
    count, positions = _some_of(input), input.with_dtype(INT64)
    if not as_tuple:
        return nonzero_static(needs, input, count)
    if input.rank is None:
        return (Many(positions.with_shape((count,)), unknown_size()),)
    return tuple(positions.with_shape((count,)) for _ in range(max(input.rank, 1)))


def nonzero_static(needs: Needs, input: Tensor, size: Dim) -> Tensor:
    return input.with_shape((size, unknown_size() if input.rank is None else input.rank)).with_dtype(INT64)


def true_positions(needs: Needs, condition: Tensor) -> object:
    """`where` with one argument."""
    return nonzero(needs, condition, as_tuple=True)


def unravel_index(needs: Needs, indices: Tensor, shape: Shape | Dim) -> tuple[Tensor, ...]:
    sizes = shape if isinstance(shape, tuple) else (shape,)
    if least_rank(sizes) < len(sizes):
        raise Undecided("the number of axes of the shape is open")
    return tuple(indices.with_dtype(INT64.union(indices.dtype)) for _ in sizes)


def bucketize(needs: Needs, input: object, boundaries: Tensor, out_int32: bool = False) -> Tensor:
    if boundaries.rank not in (1, None):
        raise Violation(Fault(f"takes a vector of boundaries, but gets {boundaries}"))
    return searchsorted(needs, boundaries.with_shape((unknown_size(),)), input, out_int32)


def searchsorted(needs: Needs, sorted_sequence: Tensor, input: object, out_int32: bool = False) -> Tensor:
    rows, _ = trailing(sorted_sequence, 1)
    if isinstance(input, Tensor) and least_rank(rows):
        same_shape(
            needs,
            trailing(input, 1)[0],
            rows,
            lambda: Fault(f"searches {sorted_sequence} for {input}, but their leading axes differ"),
        )
    return Tensor(
        operand_shape(input),
        dtype("int32") if out_int32 else INT64,
        common_device(needs, sorted_sequence, input),
        sorted_sequence.library,
    )
