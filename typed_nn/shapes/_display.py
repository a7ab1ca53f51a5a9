"""Polynomials and comparisons, written as a person would write them in Python."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from typed_nn.shapes import _polynomials as polys
from typed_nn.shapes._operations import floor_divide
from typed_nn.shapes._polynomials import Atom, Kind, Monomial, Poly


class _Factor(NamedTuple):
    text: str
    divides: bool = False


class _Summand(NamedTuple):
    coefficient: int
    factors: tuple[_Factor, ...]

    def is_division(self) -> bool:
        return abs(self.coefficient) == len(self.factors) == 1 and self.factors[0].divides

    def unsigned(self) -> str:
        size = abs(self.coefficient)
        if size == 1 and len(self.factors) == 1:
            return self.factors[0].text
        texts = [f"({factor.text})" if factor.divides else factor.text for factor in self.factors]
        return " * ".join(texts if size == 1 and texts else [str(size), *texts])


def show(poly: Poly) -> str:
    varying, offset = _summands(poly)
    return _show_sum(varying, offset)


def show_comparison(poly: Poly, operator: str) -> str:
    """`poly <operator> 0`, for `==`, `!=` or `>=`, with what is subtracted moved to the right."""
    varying, offset = _summands(poly)
    left = [summand for summand in varying if summand.coefficient > 0]
    right = [_Summand(-coefficient, factors) for coefficient, factors in varying if coefficient < 0]
    if not left:
        return f"{_show_sum(right, 0)} {'<=' if operator == '>=' else operator} {offset}"
    if operator == ">=" and len(left) == len(right) == 1 and varying[0].coefficient < 0 and offset in (0, -1):
        return f"{_show_sum(right, 0)} {'<' if offset else '<='} {_show_sum(left, 0)}"
    if right and offset == -1 and operator == ">=":
        return f"{_show_sum(left, 0)} > {_show_sum(right, 0)}"
    if right and offset > 0:
        return f"{_show_sum(left, offset)} {operator} {_show_sum(right, 0)}"
    return f"{_show_sum(left, 0)} {operator} {_show_sum(right, -offset)}"


def _show_sum(varying: list[_Summand], offset: int) -> str:
    summands = sorted(varying, key=lambda summand: summand.coefficient < 0)
    if not summands:
        return str(offset)
    if offset:
        leads = offset > 0 > summands[0].coefficient
        summands.insert(0 if leads else len(summands), _Summand(offset, ()))
    first, *others = summands
    text = first.unsigned()
    if first.coefficient < 0 and first.is_division():
        text = f"({text})"
    parts = [f"-{text}" if first.coefficient < 0 else text]
    parts += [f"{'-' if summand.coefficient < 0 else '+'} {summand.unsigned()}" for summand in others]
    return " ".join(parts)


def _summands(poly: Poly) -> tuple[list[_Summand], int]:
    remainders: list[_Summand] = []
    while (found := _take_remainder(poly)) is not None:
        poly, summand = found
        remainders.append(summand)
    varying, offset = polys.split_constant(poly)
    ordered = sorted(varying, key=lambda term: (-len(term[0]), [_place(atom) for atom in term[0]]))
    return [_Summand(c, _factors(monomial)) for monomial, c in ordered] + remainders, offset


def _take_remainder(poly: Poly) -> tuple[Poly, _Summand] | None:
    """Finds a multiple of some `a - b * (a // b)`, which is how `a % b` is stored."""
    quotients = {atom for monomial, _ in poly for atom in monomial if atom.kind is Kind.QUOTIENT}
    for quotient in sorted(quotients, reverse=True):
        multiplier = polys.cofactor(poly, (quotient,))
        for dividend, divisor in _readings(quotient, multiplier):
            times, inexact = polys.divide(polys.scale(multiplier, -1), divisor)
            if inexact or len(times) != 1:
                continue
            whole = polys.multiply(divisor, polys.of_atom(quotient))
            taken = polys.multiply(times, polys.subtract(dividend, whole))
            if all(term in poly for term in taken if term[0] or len(taken) == 2):
                factor = _Factor(f"{_dividend(dividend)} % {_operand(divisor)}", divides=True)
                return polys.subtract(poly, taken), _Summand(times[0][1], (*_factors(times[0][0]), factor))
    return None


def _readings(quotient: Atom, multiplier: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Dividends and divisors that give this quotient: `h // 4` is also `(h // 2) // 2`."""
    yield quotient.left, quotient.right
    divisor, last = polys.as_constant(quotient.right), polys.content(multiplier)
    if divisor is not None and 1 < last < divisor and divisor % last == 0:
        yield floor_divide(quotient.left, polys.constant(divisor // last)), polys.constant(last)


def _place(atom: Atom) -> tuple[int, int]:
    """Symbols come in the order they were made, and an operation goes with its oldest one."""
    return min(atom.variables), atom


def _factors(monomial: Monomial) -> tuple[_Factor, ...]:
    factors: list[_Factor] = []
    for atom, run in groupby(sorted(monomial, key=lambda atom: atom.kind is not Kind.VARIABLE)):
        times = len(list(run))
        factors.append(_atom(atom) if times == 1 else _Factor(f"{_operand(polys.of_atom(atom))} ** {times}"))
    return tuple(factors)


def _atom(atom: Atom) -> _Factor:
    if atom.kind is Kind.VARIABLE:
        return _Factor(atom.symbol.name)
    if atom.kind is Kind.QUOTIENT:
        return _Factor(f"{_dividend(atom.left)} // {_operand(atom.right)}", divides=True)
    if atom.kind is Kind.POWER:
        return _Factor(f"{_operand(atom.left)} ** {_operand(atom.right)}")
    return _Factor(f"{atom.kind.value}({show(atom.left)}, {show(atom.right)})")


def _dividend(poly: Poly) -> str:
    varying, offset = _summands(poly)
    text = _show_sum(varying, offset)
    if not varying:
        return text if offset > 0 else f"({text})"
    first = varying[0]
    bare = len(varying) == 1 and not offset and first.coefficient > 0 and not first.is_division()
    return text if bare else f"({text})"


def _operand(poly: Poly) -> str:
    atom, number = polys.as_atom(poly), polys.as_constant(poly)
    bare = atom.kind not in (Kind.QUOTIENT, Kind.POWER) if atom else number is not None and number >= 0
    return show(poly) if bare else f"({show(poly)})"
