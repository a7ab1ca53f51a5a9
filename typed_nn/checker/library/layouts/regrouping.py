"""Lines the factors of a tensor up with the sizes that it is reshaped to.

A reshape keeps the elements in their order, so each new axis takes the next factors in turn, and may split
one. `[b, h, t, d]` into `[b * h, t, 2, d // 2]` gives `(b, h)`, `t` and two halves of `d`. Where sizes do not
divide, the axes between the last match from the left and that from the right get new factors.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from itertools import accumulate
from operator import mul
from typing import NamedTuple

from typed_nn.checker.library.layouts.naming import are_alike, parts_of
from typed_nn.checker.state.judge import Judge
from typed_nn.checker.state.ties import symbols_of
from typed_nn.rules.layouts import Axis, Factor, factors_of, new_axis
from typed_nn.shapes.axes import Shape, counts_of
from typed_nn.shapes.sizes import Dim, exact_quotient, product

Name = ast.expr | str | None

_INHERITED = frozenset({"features", "positions", "padded", "copies"})


def _piece(whole: Factor, place: int, size: Dim, name: Name) -> Factor:
    identity, places = whole.piece or (whole.identity, ())
    return Factor(size, object(), whole.roles & _INHERITED, name, None, (identity, (*places, place)))


def rejoined(axes: Sequence[Axis]) -> list[Axis]:
    """The axes, with pieces that make up a whole again as one factor, which may be cut anew in any way.

    That holds for windows that are back in their order, and for the sides of an image that is put together
    from tiles. It does not for features, whose pieces are heads.
    """
    merged = {at for at, axis in enumerate(axes) if len(axis) > 1 and at > 0 and len(axes) > 3}
    return [_rejoined(axis, at in merged and bool({at - 1, at + 1} & merged)) for at, axis in enumerate(axes)]


def _rejoined(axis: Axis, is_side: bool) -> Axis:
    factors: list[Factor] = []
    for factor in factors_of(axis):
        if factors and "features" not in factor.roles and (is_side or _are_in_order(factors[-1], factor)):
            factors[-1] = Factor(factors[-1].size * factor.size, object(), factor.roles, piece=factor.piece)
        else:
            factors.append(factor)
    return tuple(factors)


def _are_in_order(outer: Factor, inner: Factor) -> bool:
    first, second = outer.piece, inner.piece
    return first is not None and second is not None and first[0] is second[0] and first[1] < second[1]


def _taken_as(factor: Factor, size: Dim, name: Name) -> Factor:
    """A factor that becomes an axis of its own learns where its size was set, if it does not know."""
    is_bare = type(factor.size) is int and factor.size == size
    return _named(factor._replace(size=size) if is_bare else factor, name)


def _named(factor: Factor, name: Name) -> Factor:
    is_word = isinstance(name, (ast.Name, ast.Attribute, str))
    return factor._replace(name=name) if is_word and factor.name is None else factor


def _quotient(size: Dim, divisor: Dim) -> Dim | None:
    if isinstance(size, int) and not isinstance(divisor, int):
        return None
    return exact_quotient(size, divisor)


def _take(
    judge: Judge, rest: list[Factor], sizes: list[Dim], names: list[Name], way: int
) -> list[list[Factor]]:
    """The factors of as many sizes as match, which are taken off the end of `rest`.

    `way` is 1 where the sizes come outermost first, and -1 where they come in reverse.
    """
    taken: list[list[Factor]] = []
    while rest and len(taken) < len(sizes):
        at = len(taken)
        if rest[-1].size == sizes[at]:
            taken.append([_taken_as(rest.pop(), sizes[at], names[at])])
        elif count := _split_among(judge, rest[-1].size, sizes[at:]):
            whole = rest.pop()
            pieces = (_piece(whole, way * to, sizes[to], names[to]) for to in range(at, at + count))
            taken += [[piece] for piece in pieces] if count > 1 else [[whole]]
        elif merged := _merge(rest, sizes[at], names[at], way):
            taken.append(merged)
        else:
            break
    return taken


def _split_among(judge: Judge, whole: Dim, sizes: list[Dim]) -> int:
    """How many of the sizes make up the whole. 0 if no number of them does."""
    for count, total in enumerate(accumulate(sizes[:3], mul), 1):
        if total == whole:
            return count
        if isinstance(total, int) and isinstance(whole, int):
            continue
        first, second = map(judge.path.facts.solved_form, (total, whole))
        is_related = count > 1 and not symbols_of(total).isdisjoint(symbols_of(whole))
        if first == second or (is_related and judge.simplify(total) == whole):
            return count
    return 0


def _merge(rest: list[Factor], size: Dim, name: Name, way: int) -> list[Factor]:
    """The factors at the end of `rest` that make up a size. The last may have to be split."""
    for count, factor in enumerate(reversed(rest), 1):
        if factor.size == size:
            return [rest.pop() for _ in range(count)]
        if (left := _quotient(size, factor.size)) is not None:
            size = left
        elif (left := _quotient(factor.size, size)) is not None:
            merged = [rest.pop() for _ in range(count)]
            rest.append(_piece(factor, way, left, None))
            return [*merged[:-1], _piece(factor, 0, size, name if count == 1 else None)]
        else:
            break
    return []


def _as_spelled(factors: list[Factor], size: Dim, name: Name) -> list[Factor]:
    """`c * f` names the factors that it merges."""
    if len(factors) < 2 or not isinstance(name, ast.BinOp):
        return factors
    parts = parts_of(size, name)
    return [_named(one, next((part.name for part in parts if are_alike(part, one)), None)) for one in factors]


def regrouped(judge: Judge, factors: Sequence[Factor], shape: Shape, names: Sequence[Name]) -> list[Axis]:
    """The axes of `shape`, which holds the elements of these factors in their order."""
    places = [place for place, size in enumerate(shape) if size != 1]
    counts = counts_of(shape)
    sizes, spelled = [counts[place] for place in places], [names[place] for place in places]
    if 0 in sizes:
        return [new_axis(size) for size in shape]
    rest = list(factors)[::-1]
    front = _take(judge, rest, sizes[:-1], spelled, 1)
    rest.reverse()
    back = [one[::-1] for one in _take(judge, rest, sizes[: len(front) : -1], spelled[::-1], -1)][::-1]
    open_sizes = range(len(front), len(sizes) - len(back))
    if len(open_sizes) == 1 and rest:
        middle = [rest if len(rest) > 1 else [_taken_as(rest[0], sizes[len(front)], spelled[len(front)])]]
    elif len(rest) == 1:
        middle = [[_piece(rest[0], at, sizes[at], spelled[at])] for at in open_sizes]
    else:
        middle = [[Factor(sizes[at], object(), name=spelled[at])] for at in open_sizes]
    found = dict(zip(places, map(_as_spelled, (*front, *middle, *back), sizes, spelled), strict=True))
    return [tuple(found.get(place, ())) for place in range(len(shape))]


class Cut(NamedTuple):
    """A place between two sizes of a row, as the products of those before it and of those after it."""

    before: Dim
    after: Dim

    def precedes(self, other: Cut) -> bool:
        """Whether whole factors lie between this cut and a later one. False unless the sizes show it."""
        if self.coincides(other):
            return False
        return _exceeds(other.before, self.before) or _exceeds(self.after, other.after)

    def coincides(self, other: Cut) -> bool:
        return bool(self.before == other.before or self.after == other.after)


def _exceeds(larger: Dim, smaller: Dim) -> bool:
    if isinstance(larger, int) and isinstance(smaller, int):
        return larger > smaller
    return _quotient(larger, smaller) not in (None, 1)


def cuts_of(judge: Judge, sizes: Sequence[Dim]) -> list[Cut]:
    """One before each size, and one after the last."""
    solved = list(map(judge.path.facts.solved_form, sizes))
    return [Cut(product(solved[:at]), product(solved[at:])) for at in range(len(solved) + 1)]
