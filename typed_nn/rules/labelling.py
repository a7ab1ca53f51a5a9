"""Lines a shape up with a row of labels that may hold an ellipsis, for einsum and einops."""

from __future__ import annotations

from typing import NamedTuple

from typed_nn.rules.basics import open_at, sizes_in, unknown_sizes
from typed_nn.shapes.axes import Axes, Shape
from typed_nn.shapes.sizes import Dim


class LinedUp(NamedTuple):
    """One size for each label, in order, and the axes that the ellipsis covers."""

    sizes: tuple[Dim, ...]
    ellipsis: Shape


def line_up(shape: Shape, labels: int, ellipsis_at: int | None) -> LinedUp | None:
    """`ellipsis_at` counts the labels before the ellipsis. None if the rank cannot fit."""
    known, gap = sizes_in(shape), open_at(shape)
    if gap is None:
        spare = len(known) - labels
        if ellipsis_at is None:
            return None if spare else LinedUp(known, ())
        if spare < 0:
            return None
        stop = ellipsis_at + spare
        return LinedUp(known[:ellipsis_at] + known[stop:], known[ellipsis_at:stop])

    head, tail = known[:gap], known[gap:]
    if ellipsis_at is None:
        return None if len(known) > labels else LinedUp(head + unknown_sizes(labels - len(known)) + tail, ())

    before, after = ellipsis_at, labels - ellipsis_at
    first = (head + unknown_sizes(before - len(head)))[:before]
    padded_tail = unknown_sizes(after - len(tail)) + tail
    last = padded_tail[len(padded_tail) - after :]
    if len(head) < before or len(tail) < after:
        # A label reaches into the open run, so any size beyond the run may or may not be under the ellipsis.
        return LinedUp(first + last, (Axes(),))
    return LinedUp(first + last, shape[before : len(shape) - after])
