"""Proof by contradiction, within a budget of steps.

Cheap means come first: intervals, then a few sample points, then linear reasoning, then cases.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from typed_nn.shapes import _polynomials as polys
from typed_nn.shapes._conditions import (
    Claim,
    Cond,
    Test,
    is_negative,
    is_non_negative,
    is_positive,
    is_zero,
    negate,
    with_poly,
)
from typed_nn.shapes._linear import EVERYTHING, Budget, Infeasible, Interval, Rows, eliminate
from typed_nn.shapes._polynomials import Atom, Kind, Poly
from typed_nn.shapes._ranges import Ranges, ranges_of
from typed_nn.shapes._relaxation import add_products, bound_monomials, relax
from typed_nn.shapes._samples import goes_both_ways, satisfiable_at_a_glance
from typed_nn.shapes._system import System

_PROOF_STEPS = 12_000
_BOUND_STEPS = 3_000
_STEPS_PER_CASE = 100
_STEPS_PER_WEIGHT = 4
_MAX_VALUES_TRIED = 4
_PRODUCT_ROUNDS = 2


def decide(constraints: tuple[Cond, ...], goal: Cond) -> bool | None:
    if not constraints and goes_both_ways(goal):
        return None
    judged = ranges_of(constraints).judge(goal)
    if not isinstance(judged, Cond):
        return judged
    if proves(constraints, judged):
        return True
    return False if proves(constraints, negate(judged)) else None


@lru_cache(maxsize=4096)
def proves(constraints: tuple[Cond, ...], goal: Claim) -> bool:
    return _refutes(System(reversed(constraints)).assume(negate(goal)), Budget(_PROOF_STEPS))


@lru_cache(maxsize=1024)
def contradict(constraints: tuple[Cond, ...]) -> bool:
    return _refutes(System(reversed(constraints)), Budget(_PROOF_STEPS))


@lru_cache(maxsize=1024)
def bounds(constraints: tuple[Cond, ...], poly: Poly) -> Interval:
    ranges = ranges_of(constraints)
    if ranges.empty:
        return EVERYTHING
    poly = ranges.settle(poly)
    low, high = ranges.of(poly)
    result = (polys.new_variable(non_negative=False),)
    try:
        rows = relax(ranges, [poly])
        rows.narrow(polys.subtract(poly, ((result, 1),)), 0, 0)
        rows.narrow(((result, 1),), low, high)
        bound_monomials(rows, ranges)
        eliminate(rows, Budget(_BOUND_STEPS), keep=result)
    except Infeasible:
        return EVERYTHING
    return rows.get(((result, 1),), EVERYTHING)


def _refutes(system: System, budget: Budget) -> bool:
    if system.impossible:
        return True
    constraints = tuple(reversed(system.constraints.values()))
    if not budget.affords(_STEPS_PER_CASE + _STEPS_PER_WEIGHT * sum(cond.weight for cond in constraints)):
        return False
    ranges = ranges_of(constraints)
    if ranges.empty:
        return True
    variables = sorted(frozenset().union(*[cond.variables for cond in constraints]))
    if satisfiable_at_a_glance(constraints, variables, ranges):
        return False
    settled = [_settled(cond, ranges) for cond in constraints]
    pinned = [_pinned(variable, ranges) for variable in variables]
    if any(claim is not True for claim in pinned) or tuple(settled) != constraints:
        return _refutes(System().assume(*reversed(settled), *pinned), budget)
    if _linearly_infeasible(constraints, ranges, budget):
        return True
    refuted = False
    for case in _cases(constraints, ranges):
        refuted = _refutes(case, budget)
        if not refuted:
            break
    return refuted


def _settled(cond: Cond, ranges: Ranges) -> Claim:
    # The ranges come from the comparisons, so judging those by them would only forget them.
    return ranges.judge(cond) if cond.parts else with_poly(cond, ranges.settle(cond.poly))


def _pinned(variable: Atom, ranges: Ranges) -> Claim:
    low, high = ranges.of_atom(variable)
    return low != high or is_zero(polys.shift(polys.of_atom(variable), -int(low)))


def _linearly_infeasible(constraints: tuple[Cond, ...], ranges: Ranges, budget: Budget) -> bool:
    # Half is kept back for the cases.
    share = Budget(budget.steps // 2)
    budget.steps -= share.steps
    try:
        rows = relax(ranges, [cond.poly for cond in constraints if cond.test is not Test.NONZERO])
        eliminate(Rows(rows), share)
        for _ in range(_PRODUCT_ROUNDS):
            if not share.affords(10 * len(rows)) or not add_products(rows, ranges):
                break
            eliminate(Rows(rows), share)
    except Infeasible:
        return True
    finally:
        budget.steps += share.steps
    return False


def _cases(constraints: tuple[Cond, ...], ranges: Ranges) -> Iterator[System]:
    """Systems that between them have all the solutions. None at all if there is nothing to split on."""
    system = System(reversed(constraints))
    for cond in constraints:
        for atom in polys.operations_in(cond.poly):
            if atom.kind is Kind.MINIMUM or atom.kind is Kind.MAXIMUM:
                lead = polys.scale(
                    polys.subtract(atom.left, atom.right), 1 if atom.kind is Kind.MAXIMUM else -1
                )
                yield system.bind(atom, atom.left).assume(is_non_negative(lead))
                yield system.bind(atom, atom.right).assume(is_negative(lead))
                return
        if options := _options(cond, ranges):
            others = System(other for other in reversed(constraints) if other is not cond)
            yield from map(others.assume, options)
            return
    for atom in sorted({atom for cond in constraints for atom in cond.variables}):
        low, high = ranges.of_atom(atom)
        if high - low < _MAX_VALUES_TRIED:
            yield from (system.bind(atom, polys.constant(value)) for value in range(int(low), int(high) + 1))
            return


def _options(cond: Cond, ranges: Ranges) -> tuple[Claim, ...]:
    if cond.test is Test.NONZERO:
        low, high = ranges.of(cond.poly)
        return (is_positive(cond.poly), is_negative(cond.poly)) if low <= 0 <= high else ()
    return cond.parts
