"""Constraints with their equations solved.

An equation removes a variable from all the others. Divisibility does too: `d % heads == 0` makes `d` into
`heads * k` for a new variable `k`, after which `d // heads` is `k` by its form alone.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from typed_nn.shapes import _polynomials as polys
from typed_nn.shapes._conditions import (
    Claim,
    Cond,
    Test,
    conjuncts,
    is_non_negative,
    is_nonzero,
    is_zero,
    join,
    map_comparisons,
    with_poly,
)
from typed_nn.shapes._operations import Substitution, map_atoms
from typed_nn.shapes._polynomials import Atom, Kind, Poly, Unrepresentable
from typed_nn.shapes._ranges import ranges_of
from typed_nn.shapes.sizes import unknown_size

_MAX_RELATED_WEIGHT = 150
_NOTHING = Substitution({})


class System:
    """Never changed once handed out. `constraints` mention no variable that `solved` replaces."""

    __slots__ = ("_related", "constraints", "impossible", "meanings", "solved")

    def __init__(self, constraints: Iterable[Cond] = ()) -> None:
        self.constraints = {_key(cond): cond for cond in constraints}
        self.solved = _NOTHING
        # What each new variable stands for, in terms of the original ones.
        self.meanings = _NOTHING
        self.impossible = False
        self._related: dict[frozenset[Atom], tuple[Cond, ...]] = {}

    def assume(self, *claims: Claim) -> System:
        system = self._copy()
        system._absorb(list(claims))
        return system

    def bind(self, atom: Atom, value: Poly) -> System:
        """The system in which a variable, a minimum or a maximum has this value."""
        system = self._copy()
        system._absorb(system._replace(atom, value))
        return system

    def rewrite(self, cond: Cond) -> Claim:
        """The condition over unsolved variables. Raises ArithmeticError if it cannot be computed."""
        if not self.solved.touches(cond.variables):
            return cond
        return map_comparisons(cond, lambda comparison: with_poly(comparison, self.solved(comparison.poly)))

    def related(self, variables: frozenset[Atom]) -> tuple[Cond, ...]:
        """As many of the linked constraints as a proof can afford to look at."""
        found = self._related.get(variables)
        if found is None:
            kept, room = [], _MAX_RELATED_WEIGHT
            for cond in self.linked(variables):
                kept.append(cond)
                # Bounds on the very sizes in question are always worth their place.
                room -= 0 if cond.weight <= 3 and cond.variables <= variables else cond.weight
                if room < 0:
                    break
            found = self._related[variables] = _without_slack(kept, variables)
        return found

    def linked(self, variables: frozenset[Atom]) -> Iterator[Cond]:
        """The constraints linked to these variables, the nearest, simplest and newest first."""
        others = list(reversed(self.constraints.values()))
        while near := [cond for cond in others if not variables.isdisjoint(cond.variables)]:
            others = [cond for cond in others if variables.isdisjoint(cond.variables)]
            yield from sorted(near, key=lambda cond: (len(cond.variables - variables), cond.weight > 3))
            variables = variables.union(*[cond.variables for cond in near])

    def _copy(self) -> System:
        system = System()
        system.constraints = self.constraints.copy()
        system.solved, system.meanings, system.impossible = self.solved, self.meanings, self.impossible
        return system

    def _absorb(self, pending: list[Claim]) -> None:
        pending.reverse()
        while pending and not self.impossible:
            claim = pending.pop()
            if not isinstance(claim, Cond):
                self.impossible = not claim
            elif claim.test is Test.ALL:
                pending += reversed(conjuncts(claim))
            elif (rewritten := map_comparisons(claim, self._rewrite_assumed)) is not claim:
                pending += (rewritten, *_divisors_nonzero(claim))
            else:
                pending += self._add(claim)
                self._related.clear()

    def _rewrite_assumed(self, comparison: Cond) -> Claim:
        try:
            return self.rewrite(comparison)
        except ZeroDivisionError:
            return False
        except Unrepresentable:
            return True

    def _add(self, cond: Cond) -> list[Claim]:
        """Records a condition that is already rewritten, and returns what follows from it."""
        key = _key(cond)
        old = self.constraints.get(key)
        if old is not None and _offset(old) <= _offset(cond):
            return []
        consequences = _divisors_nonzero(cond)
        if cond.test is Test.ZERO:
            return self._add_equation(cond) + consequences
        if cond.test is Test.NONZERO and len(factors := _factors(cond.poly)) > 1:
            return [*map(is_nonzero, factors), *consequences]
        if cond.test is Test.NON_NEGATIVE:
            if polys.plainly_non_negative(cond.poly):
                return consequences
            opposite = self.constraints.get(polys.scale(polys.split_constant(cond.poly)[0], -1))
            if opposite is not None and (slack := _offset(cond) + _offset(opposite)) <= 0:
                consequences.append(slack == 0 and is_zero(cond.poly))
        self.constraints.pop(key, None)
        self.constraints[key] = cond
        return consequences

    def _add_equation(self, cond: Cond) -> list[Claim]:
        try:
            solution = self._solve(cond.poly)
            if solution is not None:
                return self._replace(*solution)
        except Unrepresentable:
            pass
        consequences: list[Claim] = []
        if len(factors := _factors(cond.poly)) > 1:
            ranges = ranges_of(self.related(cond.variables))
            options = [is_zero(factor) for factor in factors if ranges.of(factor)[0] < 1]
            consequences.append(join(Test.ANY, options))
        self.constraints[cond] = cond
        return consequences

    def _solve(self, poly: Poly) -> tuple[Atom, Poly] | None:
        candidates = [(atom, c) for atom, c in lone_variables(poly) if abs(c) == 1]
        candidates.sort(key=lambda pair: (not pair[0].is_known, pair[0]), reverse=True)
        values = [(atom, polys.subtract(polys.of_atom(atom), polys.scale(poly, c))) for atom, c in candidates]
        for variable, value in values:
            if variable not in polys.variables_of(value):
                return variable, value
        for variable, value in values:
            if (multiple := self._as_multiple(variable, value)) is not None:
                return variable, multiple
        return None

    def _as_multiple(self, variable: Atom, value: Poly) -> Poly | None:
        """Solves `x == f(x // d)` as `x == f(k)`, if every `k` gives a solution."""
        inside = {atom for monomial, _ in value for atom in monomial if variable in atom.variables}
        quotient = inside.pop()
        if inside or quotient.kind is not Kind.QUOTIENT:
            return None
        new = unknown_size(axis=quotient.non_negative)
        multiple = map_atoms(value, {quotient: new.poly}.get)
        try:
            if Substitution({variable: multiple})(polys.of_atom(quotient)) != new.poly:
                return None
            meaning = self.meanings(polys.of_atom(quotient))
        except ZeroDivisionError:
            return None
        self.meanings = Substitution({**self.meanings.values, new.atom: meaning})
        return multiple

    def _replace(self, atom: Atom, value: Poly) -> list[Claim]:
        """Solves for the atom, and takes back the constraints that need rewriting."""
        step = Substitution({atom: value})
        try:
            solved = {old: step(poly) for old, poly in self.solved.values.items()}
        except ZeroDivisionError:
            return [False]
        self.solved = Substitution({**solved, atom: value})
        stale = [key for key, cond in self.constraints.items() if atom.variables <= cond.variables]
        taken: list[Claim] = [self.constraints.pop(key) for key in stale]
        if atom.non_negative and atom.kind is Kind.VARIABLE:
            taken.append(is_non_negative(value))
        return taken


def lone_variables(poly: Poly) -> list[tuple[Atom, int]]:
    """The variables that are a term by themselves, with their coefficients."""
    return [(m[0], c) for m, c in poly if len(m) == 1 and m[0].kind is Kind.VARIABLE]


def _without_slack(constraints: list[Cond], asked: frozenset[Atom]) -> tuple[Cond, ...]:
    """Drops the inequalities that some other variable can meet just by being large."""
    others = frozenset().union(*[cond.variables for cond in constraints]) - asked
    for cond in constraints:
        if others.isdisjoint(cond.variables):
            continue
        if cond.test is not Test.NON_NEGATIVE:
            others -= cond.variables
            continue
        for monomial, coefficient in cond.poly:
            if coefficient < 0 or len(monomial) != 1 or monomial[0].kind is not Kind.VARIABLE:
                others = others.difference(*[atom.variables for atom in monomial])
    return tuple(cond for cond in constraints if others.isdisjoint(cond.variables))


def _key(cond: Cond) -> Cond | Poly:
    """Inequalities that differ only in their constant share a key, so that the tightest alone is kept."""
    return polys.split_constant(cond.poly)[0] if cond.test is Test.NON_NEGATIVE else cond


def _offset(cond: Cond) -> int:
    return polys.split_constant(cond.poly)[1]


def _factors(poly: Poly) -> list[Poly]:
    """Polynomials of which one is zero exactly when this one is."""
    shared = polys.common_factor(poly)
    if not shared:
        return [poly]
    rest = [polys.cofactor(poly, shared)] if len(poly) > 1 else []
    return [*map(polys.of_atom, shared), *rest]


def _divisors_nonzero(cond: Cond) -> list[Claim]:
    divisors = [atom.right for atom in polys.operations_in(cond.poly) if atom.kind is Kind.QUOTIENT]
    return [is_nonzero(divisor) for divisor in dict.fromkeys(divisors) if polys.as_constant(divisor) is None]
