"""Shorter ways to write a size under facts, in the names that it was written in."""

from __future__ import annotations

from typing import TypeAlias

from typed_nn.shapes import _operations as operations
from typed_nn.shapes import _polynomials as polys
from typed_nn.shapes import _prover as prover
from typed_nn.shapes._conditions import Claim, Cond, Test, is_non_negative, is_zero
from typed_nn.shapes._operations import Substitution
from typed_nn.shapes._polynomials import Atom, Kind, Poly, Term
from typed_nn.shapes._ranges import ranges_of
from typed_nn.shapes._system import System, lone_variables

_MAX_PASSES = 8

# What atoms became in one system, by the constraints that bore on them. A size is mostly made of the one
# before it, whose parts need not be looked at again.
Reductions: TypeAlias = dict[tuple[Cond, ...], dict[Atom, Poly | None]]


def learn_alias(aliases: Substitution, cond: Cond) -> Substitution:
    """Adds what an equation says an unknown size is."""
    if cond.test is not Test.ZERO or all(variable.is_known for variable in cond.variables):
        return aliases
    try:
        poly = aliases(cond.poly)
        for variable, coefficient in sorted(lone_variables(poly), key=lambda pair: (abs(pair[1]), -pair[0])):
            rest = polys.subtract((((variable,), coefficient),), poly)
            if not variable.is_known and variable not in polys.variables_of(rest):
                value = operations.floor_divide(rest, polys.constant(coefficient))
                step = Substitution({variable: value})
                return Substitution(
                    {old: step(new) for old, new in aliases.values.items()} | {variable: value}
                )
    except ArithmeticError:
        pass
    return aliases


def simplify(system: System, aliases: Substitution, reductions: Reductions, poly: Poly) -> Poly:
    named = aliases(poly)
    if _is_free_count(system, named):
        return named
    simplifier = _Simplifier(system, reductions, named)
    normal = simplifier.normal_form(named)
    if polys.as_constant(normal) is not None:
        return normal
    best = min(simplifier.reduce(named), named, key=_cost)
    if normal != named and _cost(best) > (0, 1):
        best = min(best, simplifier.reduce(simplifier.in_own_names(normal, named)), key=_cost)
    return min(best, operations.map_atoms(best, _larger_half), key=_cost)


def _is_free_count(system: System, poly: Poly) -> bool:
    """`max(n, 0)` where nothing is known of `n`. Each loop of unknown length asks, and nothing is shorter."""
    atom = polys.as_atom(poly)
    if atom is None or atom.kind is not Kind.MAXIMUM or (atom.left and atom.right):
        return False
    count = polys.as_atom(atom.left or atom.right)
    if count is None or count.kind is not Kind.VARIABLE or count.non_negative:
        return False
    return not system.solved.touches(atom.variables) and not system.related(atom.variables)


def _larger_half(atom: Atom) -> Poly | None:
    """`(n + 1) // 2` as `n - n // 2`, so that two halves add up to the whole."""
    whole, offset = polys.split_constant(atom.left)
    if atom.kind is Kind.QUOTIENT and offset == 1 and polys.as_constant(atom.right) == 2:
        return polys.subtract(whole, operations.floor_divide(whole, atom.right))
    return None


def _cost(poly: Poly) -> tuple[int, int]:
    return sum([not variable.is_known for variable in polys.variables_of(poly)]), polys.weight(poly)


class _Simplifier:
    """Rewrites the parts of one size, under the constraints that bear on it."""

    __slots__ = ("_constraints", "_ranges", "_reduced", "_system")

    def __init__(self, system: System, reductions: Reductions, poly: Poly) -> None:
        solved = [system.solved(polys.of_atom(variable)) for variable in polys.variables_of(poly)]
        self._system = system
        self._constraints = system.related(frozenset().union(*map(polys.variables_of, solved)))
        self._ranges = ranges_of(self._constraints)
        self._reduced = reductions.setdefault(self._constraints, {})

    def normal_form(self, poly: Poly) -> Poly:
        normal = self._ranges.settle(self._system.solved(poly))
        low, high = self._ranges.of(normal)
        return polys.constant(int(low)) if low == high else normal

    def in_own_names(self, normal: Poly, original: Poly) -> Poly:
        names: dict[Atom, Poly] = {}
        own = polys.variables_of(original)
        for variable in sorted(own):
            if not variable.is_known:
                continue
            solved = self._system.solved(polys.of_atom(variable))
            if solved == normal:
                return polys.of_atom(variable)
            twin = polys.as_atom(solved)
            if twin is not None and twin not in own:
                names.setdefault(twin, polys.of_atom(variable))
        return self._system.meanings(Substitution(names)(normal))

    def reduce(self, poly: Poly) -> Poly:
        poly = operations.map_atoms(poly, self._reduce_atom)
        for _ in range(_MAX_PASSES):
            cancelled = polys.collect(part for term in poly for part in self._cancel(term))
            if cancelled == poly:
                break
            poly = cancelled
        return poly

    def _reduce_atom(self, atom: Atom) -> Poly | None:
        if atom not in self._reduced:
            self._reduced[atom] = self._shorter(atom)
        return self._reduced[atom]

    def _shorter(self, atom: Atom) -> Poly | None:
        itself = polys.of_atom(atom)
        normal = self.normal_form(itself)
        if polys.as_constant(normal) is not None:
            return normal
        if atom.kind is Kind.VARIABLE:
            return None
        left, right = self.reduce(atom.left), self.reduce(atom.right)
        if atom.kind is Kind.MINIMUM or atom.kind is Kind.MAXIMUM:
            for low, high in ((left, right), (right, left)):
                if self._proves(is_non_negative(polys.subtract(high, low))):
                    return low if atom.kind is Kind.MINIMUM else high
        unchanged = left == atom.left and right == atom.right
        rebuilt = itself if unchanged else operations.apply(atom.kind, left, right)
        if atom.kind is Kind.QUOTIENT:
            varying, offset = polys.split_constant(left)
            if offset:  # (h + 1) // 2 is h // 2 for an even h
                plain = operations.floor_divide(varying, right)
                gap = self._gap(itself, plain)
                if gap is not None and gap <= 0:
                    return polys.shift(plain, gap)
            if polys.as_constant(right) is None and normal != itself:  # d // (d // heads) is heads
                return min(rebuilt, self.in_own_names(normal, itself), key=_cost)
        return None if unchanged else rebuilt

    def _cancel(self, term: Term) -> Poly:
        """`g * (n // (g * d))` is `n // d` where the division is exact."""
        monomial, coefficient = term
        for at, atom in enumerate(monomial):
            if atom.kind is not Kind.QUOTIENT:
                continue
            rest = ((monomial[:at] + monomial[at + 1 :], coefficient),)
            factor, number = polys.common_factor(rest + atom.right), polys.content(rest + atom.right)
            if not factor and number == 1:
                continue
            divisor = polys.shrink(polys.cofactor(atom.right, factor), number)
            coarser = operations.floor_divide(atom.left, divisor)
            if self._gap(polys.multiply(((factor, number),), polys.of_atom(atom)), coarser) == 0:
                return polys.multiply(polys.shrink(polys.cofactor(rest, factor), number), coarser)
        return (term,)

    def _gap(self, left: Poly, right: Poly) -> int | None:
        """`left - right`, if the equations make that a number."""
        difference = self.normal_form(polys.subtract(left, right))
        number = polys.as_constant(difference)
        if number is not None:
            return number
        variables = polys.variables_of(difference)
        unsolved = any(cond.test is Test.ZERO and cond.variables <= variables for cond in self._constraints)
        return 0 if unsolved and self._proves(is_zero(difference)) else None

    def _proves(self, claim: Claim) -> bool:
        goal = self._system.rewrite(claim) if isinstance(claim, Cond) else claim
        return prover.proves(self._constraints, goal) if isinstance(goal, Cond) else goal
