"""Linear integer constraints, with each monomial taken as a variable of its own.

Equations are eliminated exactly. Inequalities go by Fourier-Motzkin elimination, rounded to integers at
each step, so "no solution" is certain and anything else is only a bound.
"""

from __future__ import annotations

from math import inf
from typing import TypeAlias

from typed_nn.shapes import _polynomials as polys
from typed_nn.shapes._polynomials import Monomial, Poly

# An int, or plus or minus infinity.
Bound: TypeAlias = float
Interval: TypeAlias = tuple[Bound, Bound]

EVERYTHING: Interval = (-inf, inf)
_MAX_STEPS = 1500
_MAX_NEW_ROWS = 120


class Infeasible(Exception):
    """The constraints have no solution."""


def floor_bound(bound: Bound, divisor: int) -> Bound:
    return bound // divisor if isinstance(bound, int) else bound


def ceil_bound(bound: Bound, divisor: int) -> Bound:
    return -floor_bound(-bound, divisor)


def primitive(varying: Poly) -> tuple[Poly, int]:
    """A polynomial with coprime coefficients, the first positive, and the factor that was taken out."""
    factor = polys.content(varying) if varying[0][1] > 0 else -polys.content(varying)
    return polys.shrink(varying, factor), factor


class Rows(dict[Poly, Interval]):
    """The interval that each of some primitive polynomials lies in."""

    def narrow(self, poly: Poly, low: Bound, high: Bound = inf) -> bool:
        """Adds `low <= poly <= high`, and tells whether that was news."""
        varying, offset = polys.split_constant(poly)
        if not varying:
            if not low <= offset <= high:
                raise Infeasible
            return False
        key, factor = primitive(varying)
        low, high = (low - offset, high - offset) if factor > 0 else (offset - high, offset - low)
        old = self.get(key, EVERYTHING)
        new = max(old[0], ceil_bound(low, abs(factor))), min(old[1], floor_bound(high, abs(factor)))
        if new[0] > new[1]:
            raise Infeasible
        if new == old:
            return False
        self[key] = new
        return True


def eliminate(rows: Rows, keep: Monomial = ()) -> None:
    """Removes every monomial but `keep`, as far as the step budget goes. Raises Infeasible."""
    steps = _MAX_STEPS
    while steps > 0:
        steps -= len(rows) // 4 + 1
        if _eliminate_equation(rows, keep):
            continue
        victim = _cheapest(rows, keep)
        if victim is None:
            return
        steps -= _eliminate_monomial(rows, victim)


def _take_rows(rows: Rows, monomial: Monomial) -> list[tuple[Poly, int, Interval]]:
    found = [(row, c) for row in rows for other, c in row if other == monomial]
    return [(row, coefficient, rows.pop(row)) for row, coefficient in found]


def _eliminate_equation(rows: Rows, keep: Monomial) -> bool:
    for row, (low, high) in rows.items():
        if low != high:
            continue
        terms = [term for term in row if term[0] != keep]
        if not terms:
            continue
        pivot, coefficient = min(terms, key=lambda term: abs(term[1]))
        if abs(coefficient) == 1:
            change = polys.scale(polys.shift(row, -int(low)), -coefficient)
        elif len(terms) == len(row):
            # A step of Euclid's algorithm, as a change of variable: it leaves smaller coefficients.
            change = polys.collect((other, -(c // coefficient)) for other, c in row if other != pivot)
        else:
            continue
        for other_row, times, interval in _take_rows(rows, pivot):
            rows.narrow(polys.add(other_row, polys.scale(change, times)), *interval)
        return True
    return False


def _cheapest(rows: Rows, keep: Monomial) -> Monomial | None:
    """The monomial whose elimination adds fewest rows, among those for which it loses nothing."""
    tallies: dict[Monomial, list[int]] = {}
    for row, (low, high) in rows.items():
        for monomial, coefficient in row:
            tally = tallies.setdefault(monomial, [0, 0, 1, 1])
            below = coefficient < 0
            for side, bound in ((below, low), (not below, high)):
                if isinstance(bound, int):
                    tally[side] += 1
                    tally[2 + side] = max(tally[2 + side], abs(coefficient))
    tallies.pop(keep, None)

    def cost(monomial: Monomial) -> tuple[bool, int, int]:
        lower, upper, lower_scale, upper_scale = tallies[monomial]
        return min(lower_scale, upper_scale) > 1, lower * upper - lower - upper, lower_scale * upper_scale

    return min(tallies, key=cost, default=None)


def _eliminate_monomial(rows: Rows, monomial: Monomial) -> int:
    lower: list[tuple[Poly, int]] = []
    upper: list[tuple[Poly, int]] = []
    for row, coefficient, (low, high) in _take_rows(rows, monomial):
        for sign, bound in ((1, low), (-1, high)):
            if isinstance(bound, int):
                side = lower if coefficient * sign > 0 else upper
                side.append((polys.scale(polys.shift(row, -bound), sign), abs(coefficient)))
    pairs = [(below, above) for below in lower for above in upper]
    if len(pairs) > _MAX_NEW_ROWS:
        pairs.sort(key=lambda pair: len(pair[0][0]) + len(pair[1][0]))
        del pairs[_MAX_NEW_ROWS:]
    for (below, below_scale), (above, above_scale) in pairs:
        rows.narrow(polys.add(polys.scale(below, above_scale), polys.scale(above, below_scale)), 0)
    return len(pairs)
