"""Broadcasting: shapes are lined up from the right, and a size of 1 stretches to meet any other."""

from __future__ import annotations

from collections.abc import Sequence

from typed_nn.rules.basics import least_rank, open_at, sizes_in, spelled_out
from typed_nn.rules.needs import Fault, Needs, Violation, Why
from typed_nn.rules.values import Tensor
from typed_nn.rules.wording import count_axes
from typed_nn.shapes.axes import Axes, Shape, show_shape, show_size
from typed_nn.shapes.claims import ne
from typed_nn.shapes.sizes import Dim, unknown_size


def broadcast_shapes(needs: Needs, shapes: Sequence[Shape], why: Why | None = None) -> Shape:
    result: Shape = shapes[0] if shapes else ()
    for shape in shapes[1:]:
        if not result:
            result = shape
        elif shape and shape != result:
            result = _broadcast_pair(needs, result, shape, why)
    return result


def _broadcast_pair(needs: Needs, left: Shape, right: Shape, why: Why | None) -> Shape:
    def clash(a: Dim, b: Dim, dim: int) -> Why:
        return why or (
            lambda: Fault(
                f"cannot broadcast Tensor{show_shape(left)} with Tensor{show_shape(right)}: "
                f"{show_size(a)} meets {show_size(b)} at dim {dim}",
                (a, b),
            )
        )

    tail: list[Dim | Axes] = []
    for a, b in zip(reversed(left), reversed(right), strict=False):
        if a is b:
            tail.append(a)
        elif isinstance(a, Axes) or isinstance(b, Axes):
            rests = left[: len(left) - len(tail)], right[: len(right) - len(tail)]
            return (*_open_head(needs, *rests), *reversed(tail))
        else:
            tail.append(a if a == b else needs.broadcast(a, b, clash(a, b, -len(tail) - 1)))
    longer = left if len(left) >= len(right) else right
    return (*longer[: len(longer) - len(tail)], *reversed(tail))


def _open_head(needs: Needs, left: Shape, right: Shape) -> Shape:
    """What is left of two shapes once one of them has reached its open run."""
    for lone, facing_it in ((right, left), (left, right)):
        if (
            len(lone) == 1
            and isinstance(lone[0], Axes)
            and (extra := needs.absorbed(lone[0], facing_it)) is not None
        ):
            return (*extra, *facing_it)
    other = right if isinstance(left[-1], Axes) else left
    gap = open_at(other)
    facing = sizes_in(other if gap is None else other[gap + 1 :])
    return (Axes(), *(size if needs.decide(ne(size, 1)) else unknown_size() for size in facing))


def stretch_to(needs: Needs, shape: Shape, target: Shape, why: Why) -> None:
    """`shape` must broadcast to `target` and leave it as it is."""
    if shape == target:
        return
    if open_at(target) is None and least_rank(shape) > len(target):
        raise Violation(why())
    for size, wanted in zip(reversed(shape), reversed(target), strict=False):
        if size is wanted:
            continue
        if isinstance(size, Axes) or isinstance(wanted, Axes):
            return
        if size != 1 and size != wanted:
            needs.stretch(size, wanted, _with_sizes(why, size, wanted))


def _with_sizes(why: Why, *sizes: Dim) -> Why:
    def fault() -> Fault:
        stated = why()
        return stated if stated.sizes else stated._replace(sizes=sizes)

    return fault


def stretch_into(needs: Needs, tensor: Tensor, target: Tensor, what: str) -> None:
    """`stretch_to` for an argument that is called `what`."""
    stretch_to(
        needs,
        tensor.shape,
        target.shape,
        lambda: Fault(f"cannot broadcast {what} {tensor} to {target}"),
    )


def same_shape(needs: Needs, got: Shape, wanted: Shape, why: Why) -> Shape:
    """Two shapes that must be equal. Returns the better known of them."""
    if got == wanted:
        return wanted
    got_gap, wanted_gap = open_at(got), open_at(wanted)
    if got_gap is not None and wanted_gap is not None:
        behind = min(len(got) - got_gap, len(wanted) - wanted_gap) - 1
        for position in (*range(min(got_gap, wanted_gap)), *range(-behind, 0)):
            a, b = sizes_in((got[position], wanted[position]))
            needs.equal(a, b, _with_sizes(why, a, b))
        return wanted if len(wanted) >= len(got) else got
    rank = len(wanted) if wanted_gap is None else len(got)
    if max(least_rank(got), least_rank(wanted)) > rank or (got_gap is None and len(got) != rank):
        raise Violation(why())
    pairs = zip(spelled_out(got, rank), spelled_out(wanted, rank), strict=True)
    return tuple(b if a == b else needs.equal(a, b, _with_sizes(why, a, b)) for a, b in pairs)


def same_rank(first: Tensor, second: Tensor, what: str) -> None:
    if first.rank is not None and second.rank is not None and first.rank != second.rank:
        raise Violation(
            Fault(f"takes {what} with {count_axes(first.rank)}, as {first} has, but gets {second}")
        )
