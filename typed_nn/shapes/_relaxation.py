"""Linear constraints that follow from what each operation and each product means.

Linear reasoning takes each atom and each product as a variable of its own, so their definitions are added as
rows. For `q = n // d` with a positive `d`, they are `n - d * q >= 0` and `n - d * q <= d - 1`. Rows may
also be multiplied by a factor of known sign, where that reaches a product which is in use.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations, islice

from typed_nn.shapes import _polynomials as polys
from typed_nn.shapes._linear import Interval, Rows
from typed_nn.shapes._operations import power
from typed_nn.shapes._polynomials import Atom, Kind, Monomial, Poly
from typed_nn.shapes._ranges import Ranges

_MAX_PRODUCTS = 48
_MAX_EXPONENT_GAP = 64


def relax(ranges: Ranges, mentioned: Iterable[Poly]) -> Rows:
    """The constraints behind the ranges, and the definitions of the operations in them and in `mentioned`."""
    rows = Rows(ranges.rows)
    atoms = dict.fromkeys(atom for poly in (*mentioned, *rows) for atom in polys.operations_in(poly))
    for atom in atoms:
        for poly in _definition(atom, ranges):
            rows.narrow(poly, 0)
    for pair in combinations([atom for atom in atoms if atom.kind is Kind.POWER], 2):
        _relate_powers(rows, *pair)
    bound_monomials(rows, ranges)
    return rows


def bound_monomials(rows: Rows, ranges: Ranges) -> None:
    monomials = dict.fromkeys(monomial for row in rows for monomial, _ in row)
    factors = [(atom,) for monomial in monomials if len(monomial) > 1 for atom in monomial]
    for monomial in dict.fromkeys([*monomials, *factors]):
        rows.narrow(((monomial, 1),), *ranges.of_monomial(monomial))


def add_products(rows: Rows, ranges: Ranges) -> bool:
    """Multiplies rows by factors of known sign where that reaches a product in use. False if none does."""
    products = list(islice(_products(list(rows.items()), ranges), _MAX_PRODUCTS))
    news = [rows.narrow(poly, 0) for poly in products]
    bound_monomials(rows, ranges)
    return any(news)


def _definition(atom: Atom, ranges: Ranges) -> Iterator[Poly]:
    """Polynomials that are never negative."""
    result, left, right = polys.of_atom(atom), atom.left, atom.right
    if atom.kind is Kind.QUOTIENT:
        low, high = ranges.of(right)
        if low < 0 < high:
            return
        sign = 1 if low >= 0 else -1
        remainder = polys.scale(polys.subtract(left, polys.multiply(right, result)), sign)
        yield remainder
        yield polys.shift(polys.subtract(polys.scale(right, sign), remainder), -1)
        if sign > 0 and low != high and ranges.of(left)[0] >= 0:
            yield polys.subtract(left, result)
    elif atom.kind is Kind.POWER:
        if ranges.of(left)[0] >= 2:
            yield polys.shift(polys.subtract(result, right), -1)
    else:
        for part in (left, right):
            yield polys.scale(polys.subtract(result, part), 1 if atom.kind is Kind.MAXIMUM else -1)


def _relate_powers(rows: Rows, first: Atom, second: Atom) -> None:
    gap = polys.as_constant(polys.subtract(first.right, second.right))
    if first.left == second.left and gap is not None and abs(gap) <= _MAX_EXPONENT_GAP:
        higher, lower = (first, second) if gap > 0 else (second, first)
        raised = polys.multiply(power(first.left, polys.constant(abs(gap))), polys.of_atom(lower))
        rows.narrow(polys.subtract(polys.of_atom(higher), raised), 0, 0)


def _products(rows: list[tuple[Poly, Interval]], ranges: Ranges) -> Iterator[Poly]:
    targets = dict.fromkeys(monomial for row, _ in rows for monomial, _ in row if len(monomial) > 1)
    seen: set[Poly] = set()
    for target in targets:
        for row, interval in rows:
            for monomial, _ in row:
                factor = polys.without(target, monomial) if len(monomial) < len(target) else None
                if not factor:
                    continue
                for product in _multiples(row, interval, factor, ranges):
                    if product not in seen:
                        seen.add(product)
                        yield product


def _multiples(row: Poly, interval: Interval, factor: Monomial, ranges: Ranges) -> list[Poly]:
    multiplier = ((factor, 1),)
    margins = [multiplier] if interval[0] == interval[1] else _margins(multiplier, ranges.of_monomial(factor))
    return [polys.multiply(slack, margin) for slack in _margins(row, interval) for margin in margins]


def _margins(poly: Poly, interval: Interval) -> list[Poly]:
    """Its distances from the finite ends of its interval."""
    ends = zip((1, -1), interval, strict=True)
    return [polys.scale(polys.shift(poly, -end), sign) for sign, end in ends if isinstance(end, int)]
