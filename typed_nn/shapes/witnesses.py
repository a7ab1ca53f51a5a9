"""Concrete sizes and plain wording for what the facts leave open."""

from __future__ import annotations

from collections.abc import Iterable

from typed_nn.shapes import _polynomials as polys
from typed_nn.shapes._conditions import Claim, Cond, holds, negate
from typed_nn.shapes._operations import evaluate
from typed_nn.shapes._polynomials import ONE, ZERO, Kind, Poly, Unrepresentable
from typed_nn.shapes._requirements import restate
from typed_nn.shapes._solutions import Solver
from typed_nn.shapes.claims import all_of
from typed_nn.shapes.facts import Facts
from typed_nn.shapes.sizes import Dim, Symbol, poly_of

_MAX_DISTANCE = 4096


def counterexample(facts: Facts, claim: Claim) -> dict[Symbol, int] | None:
    """Small sizes that satisfy the facts and break the claim; see `example`."""
    return example(facts, negate(claim))


def example(facts: Facts, claim: Claim) -> dict[Symbol, int] | None:
    """Small sizes that satisfy the facts and the claim, or None if a short search finds none.

    It has the claim's symbols first, then those of the facts. Values are distinct where that is easy, and
    at least 1, except for an int outside the claim that the facts keep below 1, such as a padding of 0.
    """
    if facts.decide(claim) is False or facts.solved().impossible:
        return None
    conds = (claim, *facts.claims) if isinstance(claim, Cond) else facts.claims
    own = claim.variables if isinstance(claim, Cond) else frozenset()
    variables = [*sorted(own), *sorted(frozenset().union(*[cond.variables for cond in conds]) - own)]
    positive = [
        variable.symbol >= 1
        for variable in variables
        if variable in own or variable.non_negative or facts.decide(variable.symbol >= 1) is not False
    ]
    try:
        system = facts.solved().assume(*positive, claim)
        if system.impossible:
            return None
        sizes = [system.solved(polys.of_atom(variable)) for variable in variables]
        solver = Solver(system, sizes)
        if not solver.solve(free for size in sizes for free in sorted(polys.variables_of(size))):
            return None
        values = {
            variable: evaluate(size, solver.values) for variable, size in zip(variables, sizes, strict=True)
        }
    except ArithmeticError:
        return None
    if not all(holds(cond, values) for cond in (*conds, *positive) if isinstance(cond, Cond)):
        return None
    return {variable.symbol: values[variable] for variable in variables}


def nearest_fits(claims: Iterable[Claim], symbol: Symbol, value: int) -> tuple[int, ...]:
    """The nearest positive values below and above `value` that satisfy the claims about this symbol alone."""
    own = [claim for claim in claims if isinstance(claim, Cond) and claim.variables == symbol.atom.variables]
    facts = Facts().assume(all_of(symbol >= 1, *own))
    if facts.contradictory:
        return ()
    low, high = facts.bounds(symbol)
    varying, offset = polys.split_constant(facts.solved().solved(symbol.poly))
    step = polys.content(varying) or 1
    below = value - 1 if high is None else min(value - 1, high)
    above = max(value + 1, low or 1)
    downwards = range(below - (below - offset) % step, (low or 1) - 1, -step)
    first = above + (offset - above) % step
    upwards = range(first, first + _MAX_DISTANCE * step if high is None else high + 1, step)
    fits = [
        next(
            (size for size in sizes[:_MAX_DISTANCE] if all(holds(c, {symbol.atom: size}) for c in own)), None
        )
        for sizes in (downwards, upwards)
    ]
    return tuple(size for size in fits if size is not None)


def differs_by_rounding(a: Dim, b: Dim) -> bool:
    """Whether the sizes involve a floor division, and would be a constant apart if it were exact."""
    difference = polys.subtract(poly_of(a), poly_of(b))
    if not any(atom.kind is Kind.QUOTIENT for monomial, _ in difference for atom in monomial):
        return False
    try:
        above, below = _as_fraction(difference)
    except Unrepresentable:
        return False
    return bool(below) and (not above or polys.scale(above, below[0][1]) == polys.scale(below, above[0][1]))


def tidy(claims: Iterable[Claim]) -> tuple[str, ...]:
    """Requirements as a person would state them, without those that the others imply."""
    return tuple(map(str, restate(claims)))


def _as_fraction(poly: Poly) -> tuple[Poly, Poly]:
    above, below = ZERO, ONE
    for monomial, coefficient in poly:
        top, bottom = polys.constant(coefficient), ONE
        for atom in monomial:
            if atom.kind is Kind.QUOTIENT:
                (a, b), (c, d) = _as_fraction(atom.left), _as_fraction(atom.right)
                top = polys.multiply(top, polys.multiply(a, d))
                bottom = polys.multiply(bottom, polys.multiply(b, c))
            else:
                top = polys.multiply(top, polys.of_atom(atom))
        above = polys.add(polys.multiply(above, bottom), polys.multiply(top, below))
        below = polys.multiply(below, bottom)
    return above, below
