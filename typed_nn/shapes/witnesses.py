"""Concrete sizes and plain wording for what the facts leave open."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from typed_nn.shapes import _polynomials as polys
from typed_nn.shapes._conditions import Claim, Cond, holds, negate
from typed_nn.shapes._operations import evaluate
from typed_nn.shapes._polynomials import ONE, ZERO, Kind, Poly, Unrepresentable
from typed_nn.shapes._requirements import orderings, restate
from typed_nn.shapes._solutions import Solver
from typed_nn.shapes.claims import all_of, eq
from typed_nn.shapes.facts import Facts
from typed_nn.shapes.sizes import Dim, Role, Symbol, poly_of

_MAX_DISTANCE = 4096
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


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


def divides_by_symbols_only(a: Dim, b: Dim) -> bool:
    """Whether no floor division in either size is by a plain number."""
    atoms = polys.operations_in(polys.subtract(poly_of(a), poly_of(b)))
    return all(polys.as_constant(atom.right) is None for atom in atoms if atom.kind is Kind.QUOTIENT)


def divides_by_a_symbol(size: Dim) -> bool:
    atoms = polys.operations_in(poly_of(size))
    return any(polys.as_constant(atom.right) is None for atom in atoms if atom.kind is Kind.QUOTIENT)


def agree_within_bounds(facts: Facts, a: Dim, b: Dim) -> bool:
    """Whether sizes with a min or max agree, rounding aside, on one whole side of it.

    `min(t, n)` and `t` do, where `t < n`. `min(h, n)` and `w` only meet by chance.
    """
    claim = eq(a, b)
    if isinstance(claim, bool) or not any(way is not False for way in orderings(claim, 1)):
        return example(facts, claim) is not None
    return any(
        (given.decide(claim) or differs_by_rounding(*plain)) and example(given, claim) is not None
        for given, plain in sides(facts, a, b)
    )


def sides(facts: Facts, a: Dim, b: Dim) -> Iterator[tuple[Facts, tuple[Dim, Dim]]]:
    """What the sizes come to for each way in which their mins and maxes can go."""
    claim = eq(a, b)
    for way in orderings(claim, 1) if isinstance(claim, Cond) else ():
        given = facts.assume(way)
        if not given.contradictory:
            yield given, (given.simplify(a), given.simplify(b))


def stated(claims: Iterable[Claim]) -> tuple[str, ...]:
    """Requirements as a person would state them, without those that the others imply."""
    return tuple(map(str, restate(claims)))


def tidy(claims: Iterable[Claim]) -> tuple[str, ...]:
    """`stated`, less what goes without saying: that a size is not 0, or is its namesake."""
    conds = [claim for claim in claims if isinstance(claim, Cond)]
    facts = Facts().assume(all_of(*conds))
    symbols = sorted({variable for cond in conds for variable in cond.variables})
    positive = [one.symbol >= 1 for one in symbols if facts.decide(one.symbol >= 1) is not False]
    if facts.assume(all_of(*positive)).contradictory:
        positive = []
    # An integer that is no axis may well be 0, as a padding is.
    asked = {one.symbol >= 1 for one in symbols if not one.symbol.axis}.intersection(conds)
    obvious = Facts().assume(all_of(*(claim for claim in positive if claim not in asked)))
    texts = [_name_first(cond) for cond in restate([*positive, *conds]) if not obvious.decide(cond)]
    return tuple(text for text in texts if len(set(text.split(" == "))) > 1 or " == " not in text)


def _name_first(cond: Cond) -> str:
    """`d_model == cfg.width`, since it is the signature's name that callers choose."""
    if cond.parts:
        return str(cond)
    left, relation, right = re.split(r" ([<>=!]=|[<>]) ", str(cond), maxsplit=1)
    names = {symbol.name for symbol in cond.symbols if symbol.role in (Role.NAME, Role.TYPEVAR)}
    in_left, in_right = (not names.isdisjoint(re.findall(r"[\w.]+", side)) for side in (left, right))
    return f"{right} {_MIRRORED[relation]} {left}" if in_right and not in_left else str(cond)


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
