"""Conditions on polynomials, in normal form: comparisons with zero, joined by `and` and `or`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from typing import TYPE_CHECKING, NoReturn, TypeAlias

from typed_nn.shapes import _polynomials as polys
from typed_nn.shapes._display import show_comparison
from typed_nn.shapes._operations import evaluate
from typed_nn.shapes._polynomials import ZERO, Atom, Kind, Poly

if TYPE_CHECKING:
    from typed_nn.shapes.sizes import Symbol


class Test(Enum):
    ZERO = "=="
    NONZERO = "!="
    NON_NEGATIVE = ">="
    ALL = "and"
    ANY = "or"


class Cond:
    """A claim about sizes that its form alone does not settle."""

    __slots__ = ("_hash", "parts", "poly", "test", "variables", "weight")

    def __init__(self, test: Test, poly: Poly = ZERO, parts: tuple[Cond, ...] = ()) -> None:
        self.test = test
        self.poly = poly
        self.parts = parts
        self.variables: frozenset[Atom] = (
            frozenset().union(*[part.variables for part in parts]) if parts else polys.variables_of(poly)
        )
        self.weight: int = sum(part.weight for part in parts) if parts else polys.weight(poly)
        self._hash = hash((frozenset(parts) if parts else poly, test is Test.ZERO))

    @property
    def symbols(self) -> frozenset[Symbol]:
        return frozenset(variable.symbol for variable in self.variables)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Cond)
            and self.test is other.test
            and self.poly == other.poly
            and (self.parts == other.parts or set(self.parts) == set(other.parts))
        )

    def __bool__(self) -> NoReturn:
        raise TypeError(f"whether {self} depends on the sizes: ask Facts.decide or Needs.decide")

    def __deepcopy__(self, memo: object) -> Cond:
        return self

    def __repr__(self) -> str:
        if not self.parts:
            return show_comparison(self.poly, self.test.value)
        return f" {self.test.value} ".join(f"({part})" if part.parts else str(part) for part in self.parts)


Claim: TypeAlias = bool | Cond


def is_zero(poly: Poly) -> Claim:
    varying, offset = polys.split_constant(poly)
    if not varying:
        return offset == 0
    shared = polys.content(varying)
    if offset % shared:
        return False
    return Cond(Test.ZERO, polys.shrink(poly, shared if varying[0][1] > 0 else -shared))


def is_nonzero(poly: Poly) -> Claim:
    return negate(is_zero(poly))


def is_non_negative(poly: Poly) -> Claim:
    varying, offset = polys.split_constant(poly)
    if not varying:
        return offset >= 0
    shared = polys.content(varying)
    if len(varying) == 1 and len(varying[0][0]) == 1:
        (atom,), coefficient = varying[0]
        divisor = polys.as_constant(atom.right)
        if atom.kind is Kind.QUOTIENT and divisor is not None:
            offset //= shared
            if coefficient > 0:  # a // d >= c  iff  a >= c * d
                return is_non_negative(polys.shift(atom.left, offset * divisor))
            return is_non_negative(polys.shift(polys.scale(atom.left, -1), (offset + 1) * divisor - 1))
    return Cond(Test.NON_NEGATIVE, polys.shrink(poly, shared))


def is_positive(poly: Poly) -> Claim:
    return is_non_negative(polys.shift(poly, -1))


def is_negative(poly: Poly) -> Claim:
    return is_positive(polys.scale(poly, -1))


def negate(claim: Claim) -> Claim:
    if not isinstance(claim, Cond):
        return not claim
    if claim.parts:
        return join(Test.ANY if claim.test is Test.ALL else Test.ALL, map(negate, claim.parts))
    if claim.test is Test.NON_NEGATIVE:
        return is_negative(claim.poly)
    return Cond(Test.NONZERO if claim.test is Test.ZERO else Test.ZERO, claim.poly)


def join(test: Test, claims: Iterable[Claim]) -> Claim:
    decisive = test is Test.ANY
    parts: list[Cond] = []
    for claim in claims:
        if isinstance(claim, Cond):
            parts += claim.parts if claim.test is test else (claim,)
        elif bool(claim) is decisive:
            return decisive
    if not parts:
        return not decisive
    distinct = tuple(dict.fromkeys(parts))
    return distinct[0] if len(distinct) == 1 else Cond(test, parts=distinct)


def conjuncts(cond: Cond) -> tuple[Cond, ...]:
    return cond.parts if cond.test is Test.ALL else (cond,)


def comparisons(cond: Cond) -> Iterator[Cond]:
    if not cond.parts:
        yield cond
    for part in cond.parts:
        yield from comparisons(part)


def map_comparisons(cond: Cond, change: Callable[[Cond], Claim]) -> Claim:
    if not cond.parts:
        return change(cond)
    parts = [map_comparisons(part, change) for part in cond.parts]
    return (
        cond
        if all(new is old for new, old in zip(parts, cond.parts, strict=True))
        else join(cond.test, parts)
    )


def with_poly(comparison: Cond, poly: Poly) -> Claim:
    """The same test, made of another polynomial."""
    if poly is comparison.poly:
        return comparison
    if comparison.test is Test.NON_NEGATIVE:
        return is_non_negative(poly)
    return is_zero(poly) if comparison.test is Test.ZERO else is_nonzero(poly)


def holds(cond: Cond, values: dict[Atom, int]) -> bool:
    """Whether it is true of these values. A comparison that cannot be computed is not."""
    if cond.parts:
        return (all if cond.test is Test.ALL else any)(holds(part, values) for part in cond.parts)
    try:
        value = evaluate(cond.poly, values)
    except ArithmeticError:
        return False
    return value >= 0 if cond.test is Test.NON_NEGATIVE else (value == 0) is (cond.test is Test.ZERO)
