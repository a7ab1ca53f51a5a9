"""Integer polynomials over atoms, as sorted tuples, so that equal ones compare equal.

An atom is a variable, or an operation that a polynomial cannot express, such as a floor division. There is
one atom for each such operation, so `2 * (h // 2) + 1` is a polynomial in the single atom `h // 2`.
"""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from itertools import count
from math import gcd
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from typed_nn.shapes.sizes import Symbol

Monomial: TypeAlias = tuple["Atom", ...]
Term: TypeAlias = tuple[Monomial, int]
Poly: TypeAlias = tuple[Term, ...]

ZERO: Poly = ()
ONE: Poly = (((), 1),)

MAX_WEIGHT = 200
MAX_BITS = 1024
_MAX_PRODUCT_TERMS = 400


class Unrepresentable(ArithmeticError):
    """The result is too large to be worth keeping, or is not an integer."""


class Kind(Enum):
    VARIABLE = "variable"
    QUOTIENT = "//"
    MINIMUM = "min"
    MAXIMUM = "max"
    POWER = "**"


class Atom(int):
    """A variable, or an operation that a polynomial cannot express.

    An atom is its serial number, so monomials hash and sort at the speed of plain tuples, and every atom
    sorts after its parts. Equal operations are the same atom.
    """

    kind: Kind
    left: Poly = ZERO
    right: Poly = ZERO
    variables: frozenset[Atom]
    operations: tuple[Atom, ...] = ()  # Those inside it, each after its parts, and then itself.
    weight: int = 1
    non_negative: bool = False
    is_known: bool  # None of its variables is a size that the checker lost.
    symbol: Symbol
    _table: dict[tuple[str, Poly, Poly], Atom]


_serials = count(1)


def new_variable(non_negative: bool, is_known: bool = True) -> Atom:
    atom = Atom(next(_serials))
    atom.kind = Kind.VARIABLE
    atom.variables = frozenset((atom,))
    atom.non_negative, atom.is_known = non_negative, is_known
    atom._table = {}
    return atom


def operation(kind: Kind, left: Poly, right: Poly) -> Poly:
    """The one atom for this operation, which must involve a variable."""
    variables = variables_of(left) | variables_of(right)
    # The table lives on the youngest variable, so that it is freed along with it.
    table = max(variables)._table
    key = (kind.value, left, right)
    atom = table.get(key)
    if atom is None:
        atom = Atom(next(_serials))
        atom.kind, atom.left, atom.right, atom.variables = kind, left, right, variables
        atom.weight = 1 + weight(left) + weight(right)
        if atom.weight > MAX_WEIGHT:
            raise Unrepresentable
        either = any if kind is Kind.MAXIMUM else all
        operands = (left,) if kind is Kind.POWER else (left, right)
        atom.non_negative = either(plainly_non_negative(operand) for operand in operands)
        atom.is_known = all(variable.is_known for variable in variables)
        atom.operations = (*operations_in(left), *operations_in(right), atom)
        atom = table.setdefault(key, atom)
    return of_atom(atom)


def constant(value: int) -> Poly:
    return (((), value),) if value else ZERO


def of_atom(atom: Atom) -> Poly:
    return (((atom,), 1),)


def as_constant(poly: Poly) -> int | None:
    if not poly:
        return 0
    return poly[0][1] if len(poly) == 1 and not poly[0][0] else None


def as_atom(poly: Poly) -> Atom | None:
    if len(poly) == 1 and poly[0][1] == 1 and len(poly[0][0]) == 1:
        return poly[0][0][0]
    return None


def split_constant(poly: Poly) -> tuple[Poly, int]:
    if poly and not poly[0][0]:
        return poly[1:], poly[0][1]
    return poly, 0


def collect(terms: Iterable[Term]) -> Poly:
    sums: dict[Monomial, int] = {}
    for monomial, coefficient in terms:
        if total := sums.pop(monomial, 0) + coefficient:
            sums[monomial] = total
    return tuple(sorted(sums.items()))


def shift(poly: Poly, amount: int) -> Poly:
    rest, offset = split_constant(poly)
    return constant(offset + amount) + rest


def add(left: Poly, right: Poly) -> Poly:
    if not left or not right:
        return left or right
    if len(right) == 1 and not right[0][0]:
        return shift(left, right[0][1])
    return collect(left + right)


def scale(poly: Poly, factor: int) -> Poly:
    if factor == 1:
        return poly
    return tuple([(monomial, coefficient * factor) for monomial, coefficient in poly]) if factor else ZERO


def subtract(left: Poly, right: Poly) -> Poly:
    return add(left, scale(right, -1))


def multiply(left: Poly, right: Poly) -> Poly:
    if len(right) == 1 and not right[0][0]:
        return scale(left, right[0][1])
    if len(left) == 1 and not left[0][0]:
        return scale(right, left[0][1])
    if len(left) == 1 == len(right):
        return ((tuple(sorted(left[0][0] + right[0][0])), left[0][1] * right[0][1]),)
    if len(left) * len(right) > _MAX_PRODUCT_TERMS:
        raise Unrepresentable
    return collect([(tuple(sorted(a + b)), c * d) for a, c in left for b, d in right])


def content(poly: Poly) -> int:
    """The greatest common divisor of the coefficients."""
    return gcd(*[coefficient for _, coefficient in poly])


def shrink(poly: Poly, divisor: int) -> Poly:
    """Divides each coefficient, rounding down. Only the constant may leave a remainder."""
    if divisor == 1:
        return poly
    return tuple([(monomial, c // divisor) for monomial, c in poly if c // divisor])


def without(monomial: Monomial, factor: Monomial) -> Monomial | None:
    """The monomial divided by the factor, or None if that does not divide it."""
    rest = list(monomial)
    for atom in factor:
        if atom not in rest:
            return None
        rest.remove(atom)
    return tuple(rest)


def common_factor(terms: Poly) -> Monomial:
    """The greatest monomial that divides each of the terms."""
    shared = terms[0][0]
    for monomial, _ in terms[1:]:
        if not shared:
            break
        shared = tuple(
            atom for at, atom in enumerate(shared) if shared[: at + 1].count(atom) <= monomial.count(atom)
        )
    return shared


def cofactor(poly: Poly, factor: Monomial) -> Poly:
    """The terms that the factor divides, divided by it."""
    return collect((rest, c) for monomial, c in poly if (rest := without(monomial, factor)) is not None)


def _graded(term: Term) -> tuple[int, Monomial]:
    return len(term[0]), term[0][::-1]


def divide(dividend: Poly, divisor: Poly) -> tuple[Poly, Poly]:
    """Long division: a quotient and a remainder with `dividend == quotient * divisor + remainder`."""
    lead, lead_coefficient = max(divisor, key=_graded)
    quotient: list[Term] = []
    remainder: list[Term] = []
    for _ in range(MAX_WEIGHT):
        if not dividend:
            break
        term = max(dividend, key=_graded)
        rest = without(term[0], lead)
        if rest is None or term[1] % lead_coefficient:
            remainder.append(term)
            dividend = subtract(dividend, (term,))
        else:
            quotient.append((rest, term[1] // lead_coefficient))
            dividend = subtract(dividend, multiply((quotient[-1],), divisor))
    return collect(quotient), collect([*remainder, *dividend])


def weight(poly: Poly) -> int:
    """Roughly, how many names, numbers and operations it takes to write."""
    total = 0
    for monomial, coefficient in poly:
        if coefficient != 1 or not monomial:
            total += 1
        for atom in monomial:
            total += atom.weight
    return total


def bounded(poly: Poly) -> Poly:
    if weight(poly) > MAX_WEIGHT:
        raise Unrepresentable
    for _, coefficient in poly:
        if coefficient.bit_length() > MAX_BITS:
            raise Unrepresentable
    return poly


def variables_of(poly: Poly) -> frozenset[Atom]:
    found: frozenset[Atom] = frozenset()
    for monomial, _ in poly:
        for atom in monomial:
            found = found | atom.variables if found else atom.variables
    return found


def operations_in(poly: Poly) -> list[Atom]:
    """Every atom that is not a variable, each after its parts. One may come more than once."""
    return [inner for monomial, _ in poly for atom in monomial for inner in atom.operations]


def plainly_non_negative(poly: Poly) -> bool:
    return all(c > 0 and all(atom.non_negative for atom in monomial) for monomial, c in poly)
