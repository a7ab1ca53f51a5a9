"""Lines a shape up with a row of labels that may hold an ellipsis, for annotations, einsum and einops."""

from __future__ import annotations

from typing import NamedTuple

from typed_nn.rules.basics import open_at, sizes_in
from typed_nn.shapes.axes import Axes, Shape
from typed_nn.shapes.sizes import Dim, unknown_size


class LinedUp(NamedTuple):
    """One size for each label, in order, and the axes that the ellipsis covers."""

    sizes: tuple[Dim, ...]
    ellipsis: Shape


def line_up(shape: Shape, labels: int, ellipsis_at: int | None) -> LinedUp | None:
    """`ellipsis_at` counts the labels before the ellipsis. None if the rank cannot fit."""
    known = sizes_in(shape)
    if len(known) == len(shape):
        spare = len(known) - labels
        if ellipsis_at is None:
            return None if spare else LinedUp(known, ())
        if spare < 0:
            return None
        stop = ellipsis_at + spare
        return LinedUp(known[:ellipsis_at] + known[stop:], known[ellipsis_at:stop])

    gap = open_at(shape)
    head, tail = known[:gap], known[gap:]
    if ellipsis_at is None:
        return None if len(known) > labels else LinedUp(head + _unknown(labels - len(known)) + tail, ())

    before, after = ellipsis_at, labels - ellipsis_at
    first = (head + _unknown(before - len(head)))[:before]
    padded_tail = _unknown(after - len(tail)) + tail
    last = padded_tail[len(padded_tail) - after :]
    if len(head) < before or len(tail) < after:
        # A label reaches into the open run, so any size beyond the run may or may not be under the ellipsis.
        return LinedUp(first + last, (Axes(),))
    return LinedUp(first + last, shape[before : len(shape) - after])


def _unknown(count: int) -> tuple[Dim, ...]:
    """The labels bound the count, so unlike `unknown_sizes` this never gives up."""
    return tuple(unknown_size() for _ in range(count))
