"""Floor division, min, max and powers in normal form; substitution and evaluation.

Each rewrite holds wherever the original is defined, that is, wherever its divisors are not zero.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from math import gcd

from typed_nn.shapes import _polynomials as polys
from typed_nn.shapes._polynomials import ONE, ZERO, Atom, Kind, Poly, Term, Unrepresentable


def floor_divide(dividend: Poly, divisor: Poly) -> Poly:
    if not divisor:
        raise ZeroDivisionError("a size is divided by zero")
    if not dividend:
        return ZERO
    if all(coefficient < 0 for _, coefficient in divisor):  # a // -b == -a // b
        dividend, divisor = polys.scale(dividend, -1), polys.scale(divisor, -1)
    number = polys.as_constant(divisor)
    return _divide_by_size(dividend, divisor) if number is None else _divide_by_number(dividend, number)


def _divide_by_number(dividend: Poly, divisor: int) -> Poly:
    if divisor == 1:
        return dividend
    varying, offset = polys.split_constant(dividend)
    # (d * a + b) // d == a + b // d
    whole: list[Term] = [((), offset // divisor)]
    left_over: list[Term] = []
    for monomial, coefficient in varying:
        times = coefficient // divisor if coefficient > 0 else -(-coefficient // divisor)
        whole.append((monomial, times))
        if coefficient != times * divisor:
            left_over.append((monomial, coefficient - times * divisor))
    if not left_over:
        return polys.collect(whole)
    return polys.add(polys.collect(whole), _proper_quotient(tuple(left_over), offset % divisor, divisor))


def _proper_quotient(varying: Poly, offset: int, divisor: int) -> Poly:
    """`(varying + offset) // divisor`, where every coefficient is smaller than the divisor."""
    dividend = polys.shift(varying, offset)
    shared = gcd(divisor, polys.content(varying))
    if shared > 1:  # (g * a + c) // (g * d) == (a + c // g) // d
        return _divide_by_number(polys.shrink(dividend, shared), divisor // shared)
    if all(coefficient < 0 for _, coefficient in varying):  # -a // d == -((a + d - 1) // d)
        return polys.scale(
            _divide_by_number(polys.shift(polys.scale(dividend, -1), divisor - 1), divisor), -1
        )
    for term in varying:
        inner = polys.as_atom((term,))
        if inner is None or inner.kind is not Kind.QUOTIENT:
            continue
        first = polys.as_constant(inner.right)
        if first is not None and all(other is term or other[0] in dict(inner.left) for other in varying):
            # (a // c + b) // d == (a + c * b) // (c * d)
            rest = polys.scale(polys.subtract(dividend, (term,)), first)
            return _divide_by_number(polys.add(inner.left, rest), first * divisor)
    return polys.operation(Kind.QUOTIENT, dividend, polys.bounded(polys.constant(divisor)))


def _divide_by_size(dividend: Poly, divisor: Poly) -> Poly:
    whole, remainder = polys.divide(dividend, divisor)
    if whole and len(remainder) < len(dividend):  # (d * a + b) // d == a + b // d
        return polys.add(whole, floor_divide(remainder, divisor))
    factor = polys.common_factor(dividend + divisor)
    shared = polys.content(dividend + divisor)
    if factor or shared > 1:  # (g * a) // (g * b) == a // b
        return floor_divide(
            polys.shrink(polys.cofactor(dividend, factor), shared),
            polys.shrink(polys.cofactor(divisor, factor), shared),
        )
    return polys.operation(Kind.QUOTIENT, dividend, divisor)


def remainder(dividend: Poly, divisor: Poly) -> Poly:
    return polys.subtract(dividend, polys.multiply(divisor, floor_divide(dividend, divisor)))


def extreme(kind: Kind, left: Poly, right: Poly) -> Poly:
    """The minimum or the maximum."""
    for low, high in ((left, right), (right, left)):
        if polys.plainly_non_negative(polys.subtract(high, low)):
            return low if kind is Kind.MINIMUM else high
    for nested, other in ((left, right), (right, left)):
        inner = polys.as_atom(nested)
        if inner is None or inner.kind is not kind:
            continue
        for kept, rival in ((inner.left, inner.right), (inner.right, inner.left)):
            if polys.as_constant(polys.subtract(rival, other)) is not None:  # min(min(a, 4), 3) == min(a, 3)
                return extreme(kind, kept, extreme(kind, rival, other))
    first, second = sorted((left, right), key=lambda poly: (polys.as_constant(poly) is not None, poly))
    return polys.operation(kind, first, second)


def integer_power(base: int, exponent: int) -> int:
    if exponent < 0 or (abs(base).bit_length() - 1) * exponent > polys.MAX_BITS:
        raise Unrepresentable
    return int(base**exponent)


def power(base: Poly, exponent: Poly) -> Poly:
    times, number = polys.as_constant(exponent), polys.as_constant(base)
    if times is None:
        if number == 1:
            return ONE
        varying, offset = polys.split_constant(exponent)
        if offset > 0 and polys.plainly_non_negative(varying):  # b ** (i + c) == b ** c * b ** i
            return polys.multiply(power(base, polys.constant(offset)), power(base, varying))
        return polys.operation(Kind.POWER, base, exponent)
    if number is not None:
        return polys.constant(integer_power(number, times))
    if not 0 <= times <= polys.MAX_WEIGHT:
        raise Unrepresentable
    result = ONE
    for _ in range(times):
        result = polys.bounded(polys.multiply(result, base))
    return result


def apply(kind: Kind, left: Poly, right: Poly) -> Poly:
    if kind is Kind.QUOTIENT:
        return floor_divide(left, right)
    return power(left, right) if kind is Kind.POWER else extreme(kind, left, right)


def map_atoms(poly: Poly, replacement: Callable[[Atom], Poly | None]) -> Poly:
    """Replaces the outermost atoms; None keeps one. Gives the same object if all are kept."""
    terms: list[Term] = []
    changed = False
    for monomial, coefficient in poly:
        kept: list[Atom] = []
        factor: Poly | None = None
        for atom in monomial:
            new = replacement(atom)
            if new is None:
                kept.append(atom)
            else:
                factor = new if factor is None else polys.multiply(factor, new)
        if factor is None:
            terms.append((monomial, coefficient))
        else:
            changed = True
            terms += polys.multiply(factor, ((tuple(kept), coefficient),))
    return polys.bounded(polys.collect(terms)) if changed else poly


class Substitution:
    """Replaces atoms at any depth, all at once, and remembers what each operation became."""

    __slots__ = ("_done", "_variables", "values")

    def __init__(self, values: Mapping[Atom, Poly]) -> None:
        self.values = values
        self._done: dict[Atom, Poly | None] = dict(values)
        self._variables = frozenset().union(*[atom.variables for atom in values])

    def touches(self, variables: frozenset[Atom]) -> bool:
        return not self._variables.isdisjoint(variables)

    def __call__(self, poly: Poly) -> Poly:
        return map_atoms(poly, self._replacement) if self.values else poly

    def _replacement(self, atom: Atom) -> Poly | None:
        if atom in self._done:
            return self._done[atom]
        if self._variables.isdisjoint(atom.variables) or atom.kind is Kind.VARIABLE:
            return None
        left, right = self(atom.left), self(atom.right)
        new = None if left is atom.left and right is atom.right else apply(atom.kind, left, right)
        self._done[atom] = new
        return new


def evaluate(poly: Poly, values: dict[Atom, int]) -> int:
    """The value, given those of the variables. Those of the operations are added to `values`."""
    total = 0
    for monomial, product in poly:
        for atom in monomial:
            value = values.get(atom)
            if value is None:
                value = values[atom] = _evaluate_operation(atom, values)
            product *= value
        total += product
    return total


def _evaluate_operation(atom: Atom, values: dict[Atom, int]) -> int:
    left, right = evaluate(atom.left, values), evaluate(atom.right, values)
    if atom.kind is Kind.QUOTIENT:
        return left // right
    if atom.kind is Kind.MINIMUM:
        return min(left, right)
    if atom.kind is Kind.MAXIMUM:
        return max(left, right)
    if atom.kind is Kind.POWER:
        return integer_power(left, right)
    raise KeyError(f"no value is given for variable {atom}")
