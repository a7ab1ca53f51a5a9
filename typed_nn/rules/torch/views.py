"""Operators that add, drop, reorder, stretch or cut axes."""

from __future__ import annotations

from collections.abc import Sequence

from typed_nn.rules.basics import (
    as_vector,
    axis,
    check_dim,
    dims_of,
    distinct_axes,
    fixed,
    integers_in,
    least_rank,
    locate,
    open_at,
    reach,
    replaced,
    single_run,
    size_at,
    spelled_out,
    trailing,
    with_elements,
)
from typed_nn.rules.broadcasting import broadcast_shapes, stretch_to
from typed_nn.rules.needs import Fault, Needs, Undecided, Violation
from typed_nn.rules.promotion import to_accumulated
from typed_nn.rules.torch.reshaping import flatten
from typed_nn.rules.values import Many, Tensor, Unknown
from typed_nn.rules.wording import count_axes
from typed_nn.shapes.axes import Axes, Shape, show_shape, show_size
from typed_nn.shapes.claims import eq
from typed_nn.shapes.sizes import Dim, unknown_size


def unsqueeze(needs: Needs, input: Tensor, dim: int) -> Tensor:
    source = input if dim in (0, -1) else reach(input, dim - 1 if dim > 0 else dim + 1)
    position = axis(needs, source, dim, extra=1)
    return with_elements(input, (*source.shape[:position], 1, *source.shape[position:]))


def squeeze(needs: Needs, input: Tensor, dim: int | Sequence[int] | None = None) -> Tensor:
    source = as_vector(input)
    if dim is None:
        positions = list(range(len(source.shape)))
    else:
        source = reach(source, *dims_of(dim))
        positions = distinct_axes(needs, source, dims_of(dim))
    shape: list[Dim | Axes] = []
    for position, size in enumerate(source.shape if input.shape else ()):
        # None where it is open whether the axis goes.
        dropped = position in positions and (None if isinstance(size, Axes) else needs.decide(eq(size, 1)))
        # Beside an axis that is plainly 1, it is that one which is meant to go.
        if (
            dropped is None
            and 1 in source.shape
            and not isinstance(size, Axes)
            and needs.survives_squeeze(size)
        ):
            dropped = False
        if not dropped:
            shape.append(Axes() if dropped is None else size)
    return with_elements(input, single_run(tuple(shape)))


def permute(needs: Needs, input: Tensor, dims: Sequence[int]) -> Tensor:
    if input.rank not in (None, len(dims)) or least_rank(input.shape) > len(dims):
        raise Violation(Fault(f"orders {count_axes(len(dims))}, but gets {input}"))
    source = input if input.rank is not None else input.with_shape(spelled_out(input.shape, len(dims)))
    return with_elements(
        input, tuple(source.shape[position] for position in distinct_axes(needs, source, dims))
    )


def transpose(needs: Needs, input: Tensor, dim0: int, dim1: int) -> Tensor:
    if not input.shape and {dim0, dim1} <= {0, -1}:
        return input
    source = reach(input, dim0, dim1)
    first, second = axis(needs, source, dim0), axis(needs, source, dim1)
    shape = list(source.shape)
    shape[first], shape[second] = shape[second], shape[first]
    return with_elements(input, tuple(shape))


def swapaxes(needs: Needs, input: Tensor, axis0: int, axis1: int) -> Tensor:
    return transpose(needs, input, axis0, axis1)


def reverse_axes(needs: Needs, input: Tensor) -> Tensor:
    """`.T`."""
    return with_elements(
        input, tuple(Axes() if isinstance(size, Axes) else size for size in input.shape[::-1])
    )


def transpose_matrix(needs: Needs, input: Tensor) -> Tensor:
    """`.t()`."""
    if least_rank(input.shape) > 2:
        raise Violation(Fault(f"takes a tensor with at most 2 axes, but gets {input}"))
    return reverse_axes(needs, input)


def transpose_matrices(needs: Needs, input: Tensor) -> Tensor:
    """`.mT`."""
    if not input.shape:
        return input
    leading, (rows, columns) = trailing(input, 2)
    return input.with_shape((*leading, columns, rows))


def movedim(
    needs: Needs, input: Tensor, source: int | Sequence[int], destination: int | Sequence[int]
) -> Tensor:
    sources, destinations = dims_of(source), dims_of(destination)
    if len(sources) != len(destinations):
        raise Violation(Fault(f"moves dims {sources} to {destinations}, which differ in number"))
    tensor = reach(as_vector(input), *sources, *destinations)
    moved = distinct_axes(needs, tensor, sources)
    if len(moved) == 1:
        rest = tensor.with_shape(replaced(tensor.shape, moved[0]))
        if tensor.rank is not None:
            axis(needs, tensor, destinations[0])
        places = [axis(needs, rest, destinations[0], extra=1)]
    else:
        fixed(tensor)
        places = distinct_axes(needs, tensor, destinations)
    shape = [size for position, size in enumerate(tensor.shape) if position not in moved]
    for place, position in sorted(zip(places, moved, strict=True)):
        shape.insert(place, tensor.shape[position])
    return with_elements(input, tuple(shape) if input.shape else ())


def expand(needs: Needs, input: Tensor, size: Shape) -> Tensor:
    def why() -> Fault:
        return Fault(f"cannot stretch {input} to {show_shape(size)}: only an axis of size 1 stretches")

    if open_at(size) is None and least_rank(input.shape) > len(size):
        raise Violation(Fault(f"gets {len(size)} sizes, {show_shape(size)}, too few for {input}"))
    shape = list(size)
    lined_up = True
    for back in range(-1, -len(shape) - 1, -1):
        own = input.shape[back] if -back <= len(input.shape) else None
        if isinstance(own, Axes) or isinstance(shape[back], Axes):
            lined_up = lined_up and own is shape[back]
        if shape[back] == -1:
            shape[back] = unknown_size() if not lined_up else -1 if own is None else own
    if any(isinstance(each, int) and each < 0 for each in shape):
        raise Violation(
            Fault(f"cannot stretch {input} to {show_shape(size)}: -1 keeps only an axis that exists")
        )
    stretch_to(needs, input.shape, tuple(shape), why)
    peak = None if 0 in shape else input.peak
    return Tensor(tuple(shape), input.dtype, input.device, input.library, peak=peak)


def expand_as(needs: Needs, input: Tensor, other: Tensor) -> Tensor:
    return expand(needs, input, other.shape)


def sum_to_size(needs: Needs, input: Tensor, size: Shape) -> Tensor:
    stretch_to(needs, size, input.shape, lambda: Fault(f"cannot sum {input} down to {show_shape(size)}"))
    # With nothing to sum, integers keep their dtype.
    return Tensor(size, input.dtype.union(to_accumulated(input.dtype)), input.device)


def broadcast_tensors(needs: Needs, tensors: Sequence[Tensor | Many[object]]) -> tuple[Tensor, ...]:
    given = [tensor for tensor in tensors if isinstance(tensor, Tensor)]
    if len(given) < len(tensors):
        raise Undecided("the number of tensors is not known")
    shape = broadcast_shapes(needs, [tensor.shape for tensor in given])
    return tuple(tensor.with_shape(shape) for tensor in given)


def broadcast_sizes(needs: Needs, shapes: Sequence[Shape | Dim]) -> Shape:
    return broadcast_shapes(needs, [shape if isinstance(shape, tuple) else (shape,) for shape in shapes])


def _tiled(input: Tensor, counts: Shape) -> Tensor:
    if any(isinstance(count, int) and count < 0 for count in counts):
        raise Violation(Fault(f"cannot repeat {input} a negative number of times: {show_shape(counts)}"))
    sizes, left = list(input.shape), list(counts)
    tail: list[Dim] = []
    while left and sizes:
        size, count = sizes.pop(), left.pop()
        if isinstance(size, Axes) or isinstance(count, Axes):
            return input.with_shape((Axes(), *reversed(tail)))
        tail.append(size if count == 1 else count if size == 1 else size * count)
    peak = None if 0 in counts else input.peak
    return Tensor((*sizes, *left, *reversed(tail)), input.dtype, input.device, input.library, peak=peak)


def tile(needs: Needs, input: Tensor, dims: Shape) -> Tensor:
    return _tiled(input, dims)


def repeat(needs: Needs, input: Tensor, repeats: Shape) -> Tensor:
    if open_at(repeats) is not None:
        return _tiled(input, repeats)
    if least_rank(input.shape) > len(repeats):
        raise Violation(Fault(f"gets {len(repeats)} counts, {show_shape(repeats)}, too few for {input}"))
    gap = open_at(input.shape)
    if gap is not None:
        input = input.with_shape(spelled_out(input.shape[gap:], len(repeats)))
    return _tiled(input, repeats)


def repeat_interleave(
    needs: Needs,
    input: Tensor,
    repeats: Dim | Tensor | Unknown,
    dim: int | None = None,
    output_size: Dim | None = None,
) -> Tensor:
    source, position = locate(needs, flatten(needs, input) if dim is None else input, dim or 0)
    size = size_at(source, position)
    if isinstance(repeats, Tensor):
        stretch_to(
            needs,
            repeats.shape,
            (size,),
            lambda: Fault(
                f"takes a count for each of {show_size(size)} items of {input}, but gets {repeats}"
            ),
        )
        counts = integers_in(repeats)
        total = counts[0] * size if len(counts) == 1 else sum(counts) if counts else unknown_size()
    elif isinstance(repeats, Unknown):
        total = unknown_size()
    elif isinstance(repeats, int) and repeats < 0:
        raise Violation(Fault(f"cannot repeat {input} {repeats} times"))
    else:
        total = size * repeats
    return input.with_shape(replaced(source.shape, position, total if output_size is None else output_size))


def narrow(needs: Needs, input: Tensor, dim: int, start: Dim, length: Dim) -> Tensor:
    source, position = locate(needs, input, dim)
    size = size_at(source, position)

    def why() -> Fault:
        span = f"{show_size(length)} items from {show_size(start)}"
        return Fault(f"takes {span} on, but dim {dim} of {input} has {show_size(size)}", (size, length))

    first = start + size if isinstance(start, int) and start < 0 else start
    if any(isinstance(bound, int) and bound < 0 for bound in (first, length)):
        raise Violation(why())
    needs.require(first + length <= size, why)
    return input.with_shape(replaced(source.shape, position, length))


def unfold(needs: Needs, input: Tensor, dimension: int, size: Dim, step: Dim) -> Tensor:
    source, position = locate(needs, as_vector(input), dimension)
    side = size_at(source, position)
    if isinstance(step, int) and step <= 0:
        raise Violation(Fault(f"takes a positive step, but gets {step}"))
    needs.require(
        size <= side,
        lambda: Fault(
            f"takes windows of {show_size(size)}, longer than dim {dimension} of {input}", (size, side)
        ),
    )
    windows = replaced(source.shape, position, needs.simplify((side - size) // step + 1))
    return input.with_shape((*windows, size) if input.shape else (size,))


def as_strided(needs: Needs, input: Tensor, size: Shape) -> Tensor:
    return input.with_shape(size)


def flip(needs: Needs, input: Tensor, dims: int | Sequence[int]) -> Tensor:
    if input.rank is not None:
        distinct_axes(needs, as_vector(input), dims_of(dims))
    return input


def at_least_rank(needs: Needs, input: Tensor, rank: int) -> Tensor:
    """For operators that keep the shape, such as `tril`."""
    trailing(input, rank)
    return input


def roll(needs: Needs, input: Tensor, shifts: object, dims: int | Sequence[int] | None = None) -> Tensor:
    rolled = () if dims is None else dims_of(dims)
    for dim in rolled:
        check_dim(needs, input, dim)
    if isinstance(shifts, tuple) and open_at(shifts) is None and len(shifts) != max(len(rolled), 1):
        raise Violation(Fault(f"takes a shift for each of dims {rolled}, but gets {len(shifts)}"))
    return input


def rot90(needs: Needs, input: Tensor, k: Dim = 1, dims: Sequence[int] = (0, 1)) -> Tensor:
    if len(dims) != 2:
        raise Violation(Fault(f"turns in a plane of 2 dims, but gets {tuple(dims)}"))
    source = reach(input, *dims)
    first, second = distinct_axes(needs, source, dims)
    turned = needs.decide(eq(k % 2, 1))
    if turned is None and source.shape[first] != source.shape[second]:
        return input.with_shape(
            replaced(replaced(source.shape, first, unknown_size()), second, unknown_size())
        )
    return transpose(needs, input, *dims) if turned else input
