"""Sizes that vary along a sequence, but whose sum is known.

The pieces of `x.split(32)` are one `Many`, whose item has an unknown length. That is a `Varying`, which
remembers that the pieces add up to `len(x)`. So `cat` has its result, even after a loop has mapped them.
"""

from __future__ import annotations

from typed_nn.rules.needs import Needs
from typed_nn.shapes.claims import eq
from typed_nn.shapes.sizes import Dim, Expr, Role, Symbol, exact_quotient, is_known, maximum, minimum


class Varying(Symbol):
    """An unknown size in the item of a `Many`. Over all `count` items, `term` adds up to `total`."""

    __slots__ = ("count", "term", "total")

    def __init__(self, count: Dim, total: Dim) -> None:
        super().__init__("?", Role.UNKNOWN, axis=True)
        self.count, self.total = count, total
        self.term: Dim = self


def window_start(count: Dim, stop: Dim, step: Dim) -> Varying:
    """The `i` of `range(0, stop, step)`, whose slices `[i : i + step]` cover an axis of size `stop`."""
    start = Varying(count, maximum(stop, 0))
    start.term = maximum(minimum(start + step, stop) - start, 0)
    return start


def summed(needs: Needs, size: Dim, count: Dim) -> Dim | None:
    """The sum of a size over the `count` items of a `Many`, if that is known."""
    if not isinstance(size, Expr) or is_known(size):
        return size * count
    for part in size.symbols:
        if isinstance(part, Varying) and needs.decide(eq(maximum(count, 0), maximum(part.count, 0))):
            if is_known(extra := size - part.term):
                return part.total + extra * count
            if (factor := exact_quotient(size, part.term)) is not None and is_known(factor):
                return factor * part.total
    return None
