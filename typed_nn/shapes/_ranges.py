"""Interval arithmetic under constraints: the quick first answer to most questions.

Constraints give polynomials a least and a greatest value, and what is known of a whole narrows its parts.
From `h >= 5`, `h - 2` is at least 3, which settles `h - 2 > 0` without a proof search.
"""

from __future__ import annotations

from functools import lru_cache
from math import inf

from typed_nn.shapes import _operations as operations
from typed_nn.shapes import _polynomials as polys
from typed_nn.shapes._conditions import Claim, Cond, Test, map_comparisons, with_poly
from typed_nn.shapes._linear import (
    EVERYTHING,
    Bound,
    Infeasible,
    Interval,
    Rows,
    ceil_bound,
    floor_bound,
    primitive,
)
from typed_nn.shapes._polynomials import Atom, Kind, Monomial, Poly

_ROUNDS = 3
_MAX_EXPONENT = 64


def _times(left: Interval, right: Interval) -> Interval:
    corners = [a * b if a and b else 0 for a in left for b in right]
    return min(corners), max(corners)


def _meet(left: Interval, right: Interval) -> Interval:
    return max(left[0], right[0]), min(left[1], right[1])


def _quotient(dividend: Interval, divisor: Interval) -> Interval:
    if divisor[0] < 0:
        return (
            _quotient(_times(dividend, (-1, -1)), _times(divisor, (-1, -1)))
            if divisor[1] <= 0
            else EVERYTHING
        )
    least, most = max(int(divisor[0]), 1), divisor[1]

    def nearest_zero(bound: Bound) -> Bound:
        return bound // most if isinstance(most, int) and most else -(bound < 0)

    low, high = dividend
    return (
        floor_bound(low, least) if low < 0 else nearest_zero(low),
        floor_bound(high, least) if high >= 0 else nearest_zero(high),
    )


def _power(base: Interval, exponent: Interval) -> Interval:
    if base[0] < 1:
        return (0, inf) if base[0] == 0 else EVERYTHING
    low = int(base[0]) ** int(min(max(exponent[0], 0), _MAX_EXPONENT))
    small = base[1] < inf and 0 <= exponent[1] <= _MAX_EXPONENT
    return low, int(base[1]) ** int(exponent[1]) if small else inf


class Ranges:
    """What some constraints say about the least and greatest values of polynomials."""

    __slots__ = ("_atoms", "_products", "_settled", "empty", "rows")

    def __init__(self, constraints: tuple[Cond, ...]) -> None:
        self.rows = Rows()
        self._atoms: dict[Atom, Interval] = {}
        self._products: dict[Monomial, Interval] = {}
        self._settled: dict[Atom, Poly | None] = {}
        self.empty = False
        try:
            self._learn(constraints)
        except Infeasible:
            self.empty = True

    def of(self, poly: Poly) -> Interval:
        varying, offset = polys.split_constant(poly)
        low: Bound = 0
        high: Bound = 0
        for monomial, coefficient in varying:
            least, most = self.of_monomial(monomial)
            low += coefficient * (least if coefficient > 0 else most)
            high += coefficient * (most if coefficient > 0 else least)
        if len(varying) > 1:
            key, factor = primitive(varying)
            if key in self.rows:
                low, high = _meet((low, high), _times(self.rows[key], (factor, factor)))
        return low + offset, high + offset

    def of_monomial(self, monomial: Monomial) -> Interval:
        if len(monomial) == 1:
            return self._atoms.get(monomial[0]) or self.of_atom(monomial[0])
        interval = self._products.get(monomial)
        if interval is None:
            stated = self.rows.get(((monomial, 1),), EVERYTHING)
            interval = self._products[monomial] = _meet(self._from_factors(monomial), stated)
        return interval

    def of_atom(self, atom: Atom) -> Interval:
        interval = self._atoms.get(atom)
        if interval is None:
            stated = self.rows.get(polys.of_atom(atom), EVERYTHING)
            interval = self._atoms[atom] = _meet(self._from_parts(atom), stated)
        return interval

    def judge(self, cond: Cond) -> Claim:
        """The condition without the comparisons that the intervals settle."""
        return map_comparisons(cond, self._judge_comparison)

    def settle(self, poly: Poly) -> Poly:
        """An equal polynomial whose operations are resolved, or put in one form, by their parts' signs."""
        return operations.map_atoms(poly, self._settle_atom)

    def _from_factors(self, monomial: Monomial) -> Interval:
        interval: Interval = (1, 1)
        for atom in dict.fromkeys(monomial):
            factor = power = self.of_atom(atom)
            for _ in range(monomial.count(atom) - 1):
                power = _times(power, factor)
            interval = _times(interval, power if monomial.count(atom) % 2 else _meet(power, (0, inf)))
        return interval

    def _from_parts(self, atom: Atom) -> Interval:
        if atom.kind is Kind.VARIABLE:
            return (0, inf) if atom.non_negative else EVERYTHING
        left, right = self.of(atom.left), self.of(atom.right)
        if atom.kind is Kind.QUOTIENT:
            return _quotient(left, right)
        if atom.kind is Kind.POWER:
            return _power(left, right)
        pick = min if atom.kind is Kind.MINIMUM else max
        return pick(left[0], right[0]), pick(left[1], right[1])

    def _judge_comparison(self, comparison: Cond) -> Claim:
        settled = with_poly(comparison, self.settle(comparison.poly))
        if not isinstance(settled, Cond):
            return settled
        low, high = self.of(settled.poly)
        if settled.test is Test.NON_NEGATIVE:
            return settled if low < 0 <= high else low >= 0
        if low <= 0 <= high and low != high:
            return settled
        return (low == high == 0) is (settled.test is Test.ZERO)

    def _settle_atom(self, atom: Atom) -> Poly | None:
        if atom.kind is Kind.VARIABLE:
            return None
        if atom not in self._settled:
            self._settled[atom] = self._settle_operation(atom)
        return self._settled[atom]

    def _settle_operation(self, atom: Atom) -> Poly | None:
        low, high = self._from_parts(atom)
        if low == high:
            return polys.constant(int(low))
        left, right = self.settle(atom.left), self.settle(atom.right)
        if atom.kind is Kind.QUOTIENT:
            negative = all(c < 0 for monomial, c in left if monomial) and polys.as_constant(left) is None
            if negative and self.of(right)[0] >= 0:  # -a // d == -((a - 1) // d) - 1
                flipped = operations.floor_divide(polys.shift(polys.scale(left, -1), -1), right)
                return polys.shift(polys.scale(flipped, -1), -1)
        elif atom.kind is Kind.POWER:
            least = self.of(right)[0]
            if 0 < least <= _MAX_EXPONENT:  # b ** i == b ** c * b ** (i - c)
                rest = operations.power(left, polys.shift(right, -int(least)))
                return polys.multiply(operations.power(left, polys.constant(int(least))), rest)
        else:
            low, high = self.of(polys.subtract(left, right))
            if low >= 0 or high <= 0:
                return left if (low >= 0) is (atom.kind is Kind.MAXIMUM) else right
        return None if left is atom.left and right is atom.right else operations.apply(atom.kind, left, right)

    def _learn(self, constraints: tuple[Cond, ...]) -> None:
        for cond in constraints:
            if cond.test is Test.NON_NEGATIVE or cond.test is Test.ZERO:
                self._narrow(cond.poly, 0, 0 if cond.test is Test.ZERO else inf)
        nonzero = [cond.poly for cond in constraints if cond.test is Test.NONZERO]
        for _ in range(_ROUNDS):
            news = [self._exclude_zero(poly) for poly in nonzero]
            news += [self._spread(row, interval) for row, interval in list(self.rows.items())]
            if not any(news):
                break

    def _narrow(self, poly: Poly, low: Bound, high: Bound) -> bool:
        if not self.rows.narrow(poly, low, high):
            return False
        self._atoms.clear()
        self._products.clear()
        return True

    def _tighten(self, poly: Poly, low: Bound, high: Bound) -> bool:
        least, most = self.of(poly)
        if low > most or high < least:
            raise Infeasible
        return (low > least or high < most) and self._narrow(poly, low, high)

    def _exclude_zero(self, poly: Poly) -> bool:
        low, high = self.of(poly)
        return self._tighten(poly, 1 if low == 0 else -inf, -1 if high == 0 else inf)

    def _spread(self, row: Poly, interval: Interval) -> bool:
        """Narrows the parts of a polynomial by what is known of the whole."""
        low, high = interval
        if len(row) > 1:
            news = False
            for at, term in enumerate(row):
                least, most = self.of(row[:at] + row[at + 1 :])
                news |= self._tighten((term,), low - most, high - least)
            return news
        monomial = row[0][0]
        low, high = self.of_monomial(monomial)
        if low > high:
            raise Infeasible
        if len(monomial) == 1:
            return self._spread_operation(monomial[0], low, high)
        news = False
        for at, atom in enumerate(monomial):
            least, most = self.of_monomial(monomial[:at] + monomial[at + 1 :])
            if least >= 1 or (least == 0 and low >= 1):
                floor = max(1, ceil_bound(low, most) if isinstance(most, int) and most else 1)
                ceiling = floor_bound(max(high, 0), max(int(least), 1))
                news |= self._tighten(polys.of_atom(atom), floor if low >= 1 else min(low, 0), ceiling)
        return news

    def _spread_operation(self, atom: Atom, low: Bound, high: Bound) -> bool:
        if atom.kind is Kind.MINIMUM:
            return self._tighten(atom.left, low, inf) | self._tighten(atom.right, low, inf)
        if atom.kind is Kind.MAXIMUM:
            return self._tighten(atom.left, -inf, high) | self._tighten(atom.right, -inf, high)
        if atom.kind is Kind.QUOTIENT and (divisor := self.of(atom.right))[0] >= 1:
            least, most = _times((low, high + 1), divisor)
            return self._tighten(atom.left, least, most - 1)
        return False


@lru_cache(maxsize=512)
def ranges_of(constraints: tuple[Cond, ...]) -> Ranges:
    return Ranges(constraints)
