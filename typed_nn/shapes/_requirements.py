"""Requirements restated for people: merged, solved for their symbol, and without the implied ones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import product
from math import lcm

from typed_nn.shapes import _polynomials as polys
from typed_nn.shapes._conditions import Claim, Cond, comparisons, conjuncts, holds, is_non_negative
from typed_nn.shapes._operations import evaluate
from typed_nn.shapes._polynomials import Atom, Kind, Poly
from typed_nn.shapes.claims import all_of, eq
from typed_nn.shapes.facts import Facts

_MAX_RESIDUES = 4096
_MAX_EXTREMA = 4


def restate(claims: Iterable[Claim]) -> list[Cond]:
    conds = _without_extrema(_taken_apart(claims))
    for variable in sorted({variable for cond in conds for variable in cond.variables}):
        conds = _merge_remainders(conds, variable)
    conds = _taken_apart(map(_as_range, conds))
    for cond in sorted(conds, key=lambda cond: cond.weight)[::-1]:
        others = [other for other in conds if other is not cond]
        near = [other for other in others if not other.variables.isdisjoint(cond.variables)]
        facts = reduce(Facts.assume, near, Facts())
        if facts.decide(cond) and not facts.contradictory:
            conds = others
    return conds


def orderings(cond: Cond, gap: int) -> Iterator[Claim]:
    """Each way in which every min and max in it can go, with the operands at least `gap` apart.

    There are none if it has too many to try.
    """
    atoms = dict.fromkeys(
        atom
        for comparison in comparisons(cond)
        for atom in polys.operations_in(comparison.poly)
        if atom.kind in (Kind.MINIMUM, Kind.MAXIMUM)
    )
    if 0 < len(atoms) <= _MAX_EXTREMA:
        for signs in product((1, -1), repeat=len(atoms)):
            leads = (
                polys.scale(polys.subtract(atom.left, atom.right), sign)
                for atom, sign in zip(atoms, signs, strict=True)
            )
            yield all_of(*(is_non_negative(polys.shift(lead, -gap)) for lead in leads))


def _without_extrema(conds: list[Cond]) -> list[Cond]:
    """`t == min(t, n)` is `t <= n`."""
    restated: list[Claim] = []
    facts = Facts()
    for cond in conds:
        given = facts.assume(cond)
        ways = [*orderings(cond, 0)]
        ways += [part for way in ways if isinstance(way, Cond) for part in way.parts]
        same = (way for way in ways if given.decide(way) and facts.assume(way).decide(cond))
        restated.append(next(same, cond))
        facts = facts.assume(restated[-1])
    return _taken_apart(restated)


def _taken_apart(claims: Iterable[Claim]) -> list[Cond]:
    return list(
        dict.fromkeys(cond for claim in claims if isinstance(claim, Cond) for cond in conjuncts(claim))
    )


def _as_range(cond: Cond) -> Claim:
    """Bounds on its one symbol, if they say just as much."""
    if len(cond.variables) != 1 or cond.parts or not polys.operations_in(cond.poly):
        return cond
    (symbol,) = cond.symbols
    low, high = Facts().assume(cond).bounds(symbol)
    if low is not None and low == high:
        simpler = eq(symbol, low)
    else:
        simpler = all_of(low is None or symbol >= low, high is None or symbol <= high)
    return simpler if Facts().assume(simpler).decide(cond) else cond


def _merge_remainders(conds: list[Cond], variable: Atom) -> list[Cond]:
    """Replaces the periodic conditions on a variable by one `x % m == r`, if that is what they say."""
    periods = {cond: period for cond in conds if (period := _period(cond, variable)) is not None}
    modulus, residues = 1, [0]
    for cond in sorted(periods, key=periods.__getitem__):
        longer = lcm(modulus, periods[cond])
        if len(residues) * (longer // modulus) > _MAX_RESIDUES:
            return conds
        lifted = [start + residue for start in range(0, longer, modulus) for residue in residues]
        modulus, residues = longer, [value for value in lifted if holds(cond, {variable: value})]
    if not periods or not residues or modulus % len(residues):
        return conds
    step = modulus // len(residues)
    if residues != list(range(residues[0], modulus, step)):
        return conds
    merged = eq(variable.symbol % step, residues[0])
    return _taken_apart(merged if cond in periods else cond for cond in conds)


def _period(cond: Cond, variable: Atom) -> int | None:
    if cond.parts or cond.variables != variable.variables:
        return None
    stride = _stride(cond.poly)
    if stride is None or evaluate(cond.poly, {variable: 0}) != evaluate(cond.poly, {variable: stride}):
        return None
    return stride


def _stride(poly: Poly) -> int | None:
    """A step of the variable that always changes the value by the same amount."""
    stride = 1
    for monomial, _ in polys.split_constant(poly)[0]:
        atom = monomial[0]
        if len(monomial) == 1 and atom.kind is Kind.VARIABLE:
            continue
        if len(monomial) > 1 or atom.kind is not Kind.QUOTIENT:
            return None
        inner, divisor = _stride(atom.left), polys.as_constant(atom.right)
        if inner is None or divisor is None:
            return None
        stride = lcm(stride, inner * divisor)
    return stride
