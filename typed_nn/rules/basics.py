"""Finding axes in a shape, also in one whose number of axes is open."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeGuard

from typed_nn.rules.needs import Fault, Needs, Undecided, Violation
from typed_nn.rules.values import Device, Many, Tensor
from typed_nn.rules.wording import count_axes
from typed_nn.shapes.axes import Axes, Shape
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.sizes import Dim, Expr, unknown_size

MOST_AXES = 64


def open_at(shape: Shape) -> int | None:
    """Where the shape's open run of axes stands, if it has one."""
    for position, size in enumerate(shape):
        if type(size) is Axes:
            return position
    return None


def least_rank(shape: Shape) -> int:
    return len(shape) - (open_at(shape) is not None)


def unknown_sizes(count: int) -> tuple[Dim, ...]:
    if count > MOST_AXES:
        raise Undecided(f"a tensor of more than {MOST_AXES} axes")
    return tuple(unknown_size() for _ in range(count))


def axis(needs: Needs, tensor: Tensor, dim: int, extra: int = 0) -> int:
    """The position in `tensor.shape` that `dim` means, counting `extra` axes that are about to be added.

    A scalar has no axis here. For the operators that let it have one, see `as_vector`.
    """
    shape = tensor.shape
    room = len(shape) + extra
    gap = open_at(shape)
    if gap is None:
        if not -room <= dim < room:
            raise Violation(Fault(f"gets dim {dim}, but {tensor} has {count_axes(len(shape))}"))
    elif dim >= gap + extra or -dim >= room - gap:
        raise Undecided(f"dim {dim} of {tensor} lies among axes whose number is open")
    return dim if dim >= 0 else room + dim


def distinct_axes(needs: Needs, tensor: Tensor, dims: Sequence[int]) -> list[int]:
    positions = [axis(needs, tensor, dim) for dim in dims]
    if len(set(positions)) < len(positions):
        raise Violation(Fault(f"gets dims {tuple(dims)}, which name one axis of {tensor} twice"))
    return positions


def size_at(tensor: Tensor, position: int) -> Dim:
    """The size at a position that `axis` gave."""
    size = tensor.shape[position]
    assert not isinstance(size, Axes)
    return size


def replaced(shape: Shape, position: int, *sizes: Dim | Axes) -> Shape:
    """The shape with any number of sizes in place of one."""
    return (*shape[:position], *sizes, *shape[position + 1 :])


def as_vector(tensor: Tensor) -> Tensor:
    """A scalar as a vector of one element, since most operators accept dim 0 and -1 on it."""
    return tensor if tensor.shape else tensor.with_shape((1,))


def reach(tensor: Tensor, *dims: int) -> Tensor:
    """The tensor with enough of its open axes spelled out, as unknown sizes, for `axis` to find `dims`.

    As many sizes on the far side of the run are given up, since the run may be empty. The tensor is taken
    to have the axes that are named, though most operators also accept dim 0 and -1 on a scalar.
    """
    shape = tensor.shape
    gap = open_at(shape)
    if gap is None or not dims:
        return tensor
    front, back = max(dims) + 1 - gap, -min(dims) - (len(shape) - gap - 1)
    if front > 0 and min(dims) >= 0:
        return tensor.with_shape((*shape[:gap], *unknown_sizes(front), Axes(), *shape[gap + 1 + front :]))
    if back > 0 and max(dims) < 0:
        kept = shape[: max(gap - back, 0)]
        return tensor.with_shape((*kept, Axes(), *unknown_sizes(back), *shape[gap + 1 :]))
    return tensor


def locate(needs: Needs, tensor: Tensor, dim: int) -> tuple[Tensor, int]:
    """`reach`, then `axis`."""
    tensor = reach(tensor, dim)
    return tensor, axis(needs, tensor, dim)


def check_dim(needs: Needs, tensor: Tensor, dim: int) -> None:
    """For operators that keep the shape, and so need not know which axis `dim` is."""
    if open_at(tensor.shape) is None:
        axis(needs, as_vector(tensor) if dim in (0, -1) else tensor, dim)


def fixed(tensor: Tensor) -> tuple[Dim, ...]:
    if open_at(tensor.shape) is not None:
        raise Undecided(f"the number of axes of {tensor} is open")
    return tensor.shape  # type: ignore[return-value]


def sizes_in(shape: Shape) -> tuple[Dim, ...]:
    """The sizes of a shape, without its open run."""
    return tuple([size for size in shape if not isinstance(size, Axes)])


def spelled_out(shape: Shape, rank: int) -> tuple[Dim, ...]:
    """The shape, given that it has `rank` axes."""
    gap = open_at(shape)
    if gap is None:
        return sizes_in(shape)
    return sizes_in(replaced(shape, gap, *unknown_sizes(rank - len(shape) + 1)))


def ranked(tensor: Tensor, *ranks: int) -> tuple[Dim, ...]:
    """The sizes of a tensor that must have one of these numbers of axes."""
    shape = tensor.shape
    if open_at(shape) is None:
        if len(shape) in ranks:
            return shape  # type: ignore[return-value]
    elif possible := [rank for rank in ranks if rank >= len(shape) - 1]:
        if len(possible) > 1:
            raise Undecided(f"the number of axes of {tensor} is open")
        return spelled_out(shape, possible[0])
    wanted = " or ".join([*map(str, ranks[:-1]), count_axes(ranks[-1])])
    raise Violation(Fault(f"takes a tensor with {wanted}, but gets {tensor}"))


def trailing(tensor: Tensor, n: int) -> tuple[Shape, tuple[Dim, ...]]:
    """The leading axes and the last `n` sizes."""
    shape = reach(tensor, -n).shape if n else tensor.shape
    cut = len(shape) - n
    if cut < 0:
        raise Violation(Fault(f"takes a tensor with at least {count_axes(n)}, but gets {tensor}"))
    return shape[:cut], shape[cut:]  # type: ignore[return-value]


def single_run(shape: Shape) -> Shape:
    """The shape with all from its first open run to its last as one run."""
    runs = [position for position, size in enumerate(shape) if type(size) is Axes]
    return (*shape[: runs[0]], Axes(), *shape[runs[-1] + 1 :]) if len(runs) > 1 else shape


def is_empty(tensor: Tensor) -> bool:
    """Whether it certainly has no elements."""
    return 0 in tensor.shape


def integers_in(operand: object) -> tuple[Dim, ...]:
    """The elements of a number or a small tensor, if they are known to be integers; else none."""
    elements = (operand.content or ()) if isinstance(operand, Tensor) else (operand,)
    integers = tuple(element for element in elements if isinstance(element, (int, Expr)))
    return integers if len(integers) == len(elements) else ()


def is_sequence(value: object) -> TypeGuard[Sequence[object]]:
    return isinstance(value, (tuple, list, range)) and not isinstance(value, (DType, Device))


def count_items(items: Sequence[object]) -> Dim:
    """The length of a sequence, in which a `Many` or an open run stands for several items."""
    return sum(
        item.count if isinstance(item, Many) else unknown_size() if isinstance(item, Axes) else 1
        for item in items
    )


def dims_of(dim: int | Sequence[int]) -> tuple[int, ...]:
    return (dim,) if isinstance(dim, int) else tuple(dim)


def with_elements(source: Tensor, shape: Shape) -> Tensor:
    """The same elements in another shape, so that what is known of them still holds."""
    content = source.content if len(shape) <= 1 and open_at(shape) is None else None
    return Tensor(shape, source.dtype, source.device, source.library, content=content, peak=source.peak)
