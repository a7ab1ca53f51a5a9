"""Linear integer constraints, with each monomial taken as a variable of its own.

Equations are eliminated exactly. Inequalities go by Fourier-Motzkin elimination, rounded to integers at
each step, so "no solution" is certain and anything else is only a bound.
"""

from __future__ import annotations

from collections import defaultdict
from math import inf
from typing import TypeAlias

from typed_nn.shapes import _polynomials as polys
from typed_nn.shapes._polynomials import Monomial, Poly

# An int, or plus or minus infinity.
Bound: TypeAlias = float
Interval: TypeAlias = tuple[Bound, Bound]

EVERYTHING: Interval = (-inf, inf)
_MAX_NEW_ROWS = 60


class Infeasible(Exception):
    """The constraints have no solution."""


class Budget:
    """Steps left for one question. A step is about one visit to one term."""

    __slots__ = ("steps",)

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def affords(self, steps: int) -> bool:
        self.steps -= steps
        return self.steps >= 0


def floor_bound(bound: Bound, divisor: int) -> Bound:
    return bound // divisor if isinstance(bound, int) else bound


def ceil_bound(bound: Bound, divisor: int) -> Bound:
    return -floor_bound(-bound, divisor)


def primitive(varying: Poly) -> tuple[Poly, int]:
    """A polynomial with coprime coefficients, the first positive, and the factor that was taken out."""
    lead = varying[0][1]
    if lead == 1:
        return varying, 1
    factor = polys.content(varying) if lead > 0 else -polys.content(varying)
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


def eliminate(rows: Rows, budget: Budget, keep: Monomial = ()) -> None:
    """Removes every monomial but `keep`, as far as the budget goes. Raises Infeasible."""
    while budget.affords(sum(map(len, rows))):
        if _eliminate_equation(rows, keep):
            continue
        victims = _cheapest(rows, keep)
        if not victims:
            return
        for victim in victims:
            if not budget.affords(_eliminate_monomial(rows, victim)):
                return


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


def _cheapest(rows: Rows, keep: Monomial) -> list[Monomial]:
    """The monomials whose elimination loses nothing and adds no row, or else the one that comes closest."""
    lower: defaultdict[Monomial, list[int]] = defaultdict(list)
    upper: defaultdict[Monomial, list[int]] = defaultdict(list)
    for row, (low, high) in rows.items():
        has_low, has_high = low != -inf, high != inf
        for monomial, coefficient in row:
            if has_low:
                (lower if coefficient > 0 else upper)[monomial].append(abs(coefficient))
            if has_high:
                (upper if coefficient > 0 else lower)[monomial].append(abs(coefficient))
    costs: dict[Monomial, tuple[bool, int, int]] = {}
    for monomial in dict.fromkeys([*lower, *upper]):
        if monomial != keep:
            below, above = lower[monomial], upper[monomial]
            scales = max(below, default=1), max(above, default=1)
            growth = len(below) * len(above) - len(below) - len(above)
            costs[monomial] = 1 not in scales, growth, scales[0] * scales[1]
    free = [monomial for monomial, (lossy, growth, _) in costs.items() if not lossy and growth < 0]
    return free or sorted(costs, key=costs.__getitem__)[:1]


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
    return len(rows) + 2 * sum(len(below) + len(above) for (below, _), (above, _) in pairs)
