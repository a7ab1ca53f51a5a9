"""The order of a tensor's axes in memory, and whether `view` can work with it.

torch cuts the axes into chunks, inside which each follows the one before it in memory. A view exists if no
new axis reaches across two chunks. After `[b, h, t, d].transpose(1, 2)` the order is (0, 2, 1, 3), so each
axis is a chunk of its own, and `h` and `d` cannot become one.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from typed_nn.checker.library.layouts.regrouping import Cut, cuts_of
from typed_nn.checker.state.judge import Judge
from typed_nn.rules.basics import open_at, sizes_in
from typed_nn.rules.layouts import STRETCHED, Order
from typed_nn.rules.values import Tensor
from typed_nn.shapes.axes import Shape
from typed_nn.shapes.claims import eq
from typed_nn.shapes.sizes import Dim, Symbol, is_known


def contiguous(shape: Shape) -> Order | None:
    if open_at(shape) is not None:
        return None
    places = iter(range(len(shape)))
    return tuple([None if size == 1 else next(places) for size in shape])


def _follows(first: int, second: int) -> bool:
    return second == first + 1 or first == second == STRETCHED


def breaks(order: Order) -> list[tuple[int, int]]:
    """The pairs of neighbouring axes that are no neighbours in memory."""
    placed = [(at, place) for at, place in enumerate(order) if place is not None]
    return [(a, b) for (a, first), (b, second) in pairwise(placed) if not _follows(first, second)]


def if_dense(order: Order | None) -> Order | None:
    """An operator that makes a tensor like another keeps its order, if that has no gaps."""
    places = sorted(place for place in order or () if place is not None)
    return order if not places or (places[0] >= 0 and places[-1] - places[0] == len(places) - 1) else None


def is_several(judge: Judge, size: Dim) -> bool:
    """A size that callers choose is taken to be more than 1, unless the code says otherwise.

    An argument's axis that the code has no name for is not: callers may keep it at 1.
    """
    if isinstance(size, int):
        return size > 1
    scenario = judge.scenario
    if scenario and isinstance(size, Symbol) and size in scenario.axes and not scenario.is_named(size):
        return False
    return is_known(size) and not judge.decide(eq(size, 1))


def shortened(judge: Judge, order: Order | None, at: int, old: Dim, new: Dim) -> Order | None:
    """The order once only `new` items in a row are left of an axis."""
    if order is None or new == old:
        return order
    place = order[at]
    if place is None or not is_several(judge, old):
        return None
    if new == 1:
        return (*order[:at], None, *order[at + 1 :])
    if place == STRETCHED or place == min(one for one in order if one is not None and one >= 0):
        return order
    if not judge.decide(new < old) and not _is_share(new, old):
        return None
    return tuple(one if one is None or one < place else one + 1 for one in order)


def thinned(order: Order, at: int, old: Dim, new: Dim, step: object) -> Order | None:
    """The order once each `step`th item is left of an axis. It still spans as much, but has gaps inside."""
    place = order[at]
    if place is None or place == STRETCHED or not isinstance(step, int) or new == 1 or new * step != old:
        return None
    return tuple(one if one is None or one <= place else one + 1 for one in order)


def _is_share(part: Dim, whole: Dim) -> bool:
    return any(part * count == whole for count in (2, 3, 4))


def refusal(judge: Judge, source: Tensor, shape: Shape) -> tuple[int, int] | None:
    """Two axes of the source that a view as `shape` would certainly have to merge, and cannot."""
    order, sizes = source.layout.order, sizes_in(source.shape)
    if order is None or open_at(shape) is not None or 0 in sizes:
        return None
    apart = [pair for pair in breaks(order) if _stay_apart(judge, order, sizes, *pair)]
    if not apart or not all(map(is_known, sizes_in(shape))):
        return None
    old, new = cuts_of(judge, sizes), cuts_of(judge, sizes_in(shape))
    return next((pair for pair in apart if _is_inside_an_axis(old[pair[1]], new)), None)


def _stay_apart(judge: Judge, order: Order, sizes: Sequence[Dim], first: int, second: int) -> bool:
    """Whether two axes are no neighbours even if each size that may be 1 is."""
    outer, inner = order[first], order[second]
    assert outer is not None and inner is not None
    if not is_several(judge, sizes[first]) or not is_several(judge, sizes[second]):
        return False
    between = range(outer + 1, inner) if outer != STRETCHED else ()
    return not between or any(at not in order or is_several(judge, sizes[order.index(at)]) for at in between)


def _is_inside_an_axis(cut: Cut, cuts: Sequence[Cut]) -> bool:
    return not any(map(cut.coincides, cuts)) and any(
        start.precedes(cut) and cut.precedes(end) for start, end in pairwise(cuts)
    )


def reshaped(judge: Judge, source: Tensor, shape: Shape) -> Order | None:
    """The order that `reshape` gives: that of a view if there is one, or else of a copy."""
    order = source.layout.order
    if order is None or open_at(shape) is not None:
        return None
    apart = breaks(order)
    if not apart and STRETCHED not in order:
        return contiguous(shape)
    if refusal(judge, source, shape):
        return contiguous(shape)
    old, new = cuts_of(judge, sizes_in(source.shape)), cuts_of(judge, sizes_in(shape))
    starts = [next((at for at, cut in enumerate(new) if cut.coincides(old[b])), None) for _, b in apart]
    bounds = [0, *(start for start in starts if start is not None), len(shape)]
    if None in starts or bounds != sorted(bounds):
        return None
    edges = pairwise([0, *(b for _, b in apart), len(order)])
    chunks = [[place for place in order[start:end] if place is not None] for start, end in edges]
    members = [[at for at in range(start, end) if shape[at] != 1] for start, end in pairwise(bounds)]
    return _placed(chunks, members, len(shape)) if all(members) else None


def _placed(chunks: list[list[int]], members: list[list[int]], rank: int) -> Order:
    """Each chunk's new axes take its stretch of memory. A gap between two chunks stays."""
    order: list[int | None] = [None] * rank
    place, last = 0, -1
    for chunk, axes in sorted(zip(chunks, members, strict=True)):
        if chunk[0] == STRETCHED:
            places = [STRETCHED] * len(axes)
        else:
            place += chunk[0] != last + 1
            places, place, last = list(range(place, place + len(axes))), place + len(axes), chunk[-1]
        for at, one in zip(axes, places, strict=True):
            order[at] = one
    return tuple(order)
