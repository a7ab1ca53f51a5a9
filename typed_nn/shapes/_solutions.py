"""A short search for small values that satisfy constraints.

Variables that constraints link are given values a group at a time, the earlier ones the smaller values. Sizes
are kept distinct where they can be, so that an example such as `h = 2, w = 3` shows which is which. Finding
nothing proves nothing.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from typed_nn.shapes import _polynomials as polys
from typed_nn.shapes._conditions import Cond, Test, comparisons, holds, is_zero
from typed_nn.shapes._operations import evaluate
from typed_nn.shapes._polynomials import Atom, Kind, Poly
from typed_nn.shapes._ranges import Ranges
from typed_nn.shapes._system import System

_MAX_DEAD_ENDS = 60
_MAX_EVALUATIONS = 6000
_MAX_DEPTH = 200
_NEAR = 40
_FAR = 1024
_TRIES_PER_VARIABLE = 5
# Tried after the smallest values, for when a later variable needs this one large or with many factors.
_LEAPS = (12, 64, 720, 4096)


class Solver:
    """Gives values to variables a linked group at a time, keeping `sizes` distinct where it can."""

    def __init__(self, system: System, sizes: Iterable[Poly]) -> None:
        self.values: dict[Atom, int] = {}
        self._system = system
        self._sizes = [(poly, polys.variables_of(poly)) for poly in dict.fromkeys(sizes)]
        self._taken = {number for poly, _ in self._sizes if (number := polys.as_constant(poly)) is not None}
        self._dead_ends = self._evaluations = 0

    def solve(self, variables: Iterable[Atom]) -> bool:
        """Earlier variables get the smaller values."""
        order = list(dict.fromkeys(variables))
        for variable in order:
            if variable in self.values:
                continue
            constraints = tuple(self._system.linked(variable.variables))
            linked = variable.variables.union(*[cond.variables for cond in constraints])
            group = [other for other in dict.fromkeys([*order, *sorted(linked)]) if other in linked]
            self._dead_ends = self._evaluations = 0
            if len(group) > _MAX_DEPTH or not self._assign(System(reversed(constraints)), group):
                return False
        return True

    def _assign(self, system: System, group: list[Atom]) -> bool:
        if system.impossible or not group:
            return not system.impossible
        variable, taken = group[0], self._taken
        for value in self._candidates(system, variable):
            self.values[variable] = value
            self._taken = taken | self._sizes_given(variable, value)
            if self._assign(_with_value(system, variable, value), group[1:]):
                return True
            del self.values[variable]
            self._taken = taken
            self._dead_ends += 1
            if self._dead_ends > _MAX_DEAD_ENDS:
                break
        return False

    def _sizes_given(self, variable: Atom, value: int) -> set[int]:
        """The values of the sizes that this choice completes."""
        values = {**self.values, variable: value}
        try:
            return {
                evaluate(poly, values)
                for poly, variables in self._sizes
                if variable in variables and all(other in values for other in variables)
            }
        except ArithmeticError:
            return set()

    def _candidates(self, system: System, variable: Atom) -> Iterator[int]:
        solved = system.solved(polys.of_atom(variable))
        constraints = system.related(polys.variables_of(solved))
        ranges = Ranges(constraints)
        if ranges.empty:
            return
        low, high = ranges.of(solved)
        own = [cond for cond in constraints if cond.variables == variable.variables]
        start = int(min(max(low, 1), high))
        tried: set[int] = set()

        def fitting(values: Iterable[int]) -> Iterator[int]:
            for value in values:
                self._evaluations += 1
                if self._evaluations > _MAX_EVALUATIONS:
                    return
                if low <= value <= high and value not in tried:
                    point = {variable: value}
                    if all(holds(cond, point) for cond in own):
                        tried.add(value)
                        yield value

        def upwards(first: int, count: int) -> range:
            return range(first, int(min(first + count, high + 1)))

        # A size of 1 broadcasts, and equal sizes hide a swap, so neither makes a telling example.
        avoided = self._taken | {1}
        near = upwards(start, _NEAR + len(avoided))
        telling = (value for value in near if self._sizes_given(variable, value).isdisjoint(avoided))
        yield from islice(fitting(telling), _TRIES_PER_VARIABLE - 2)
        yield from islice(fitting(near), 2)
        for edge in _edges(own, variable, start):
            yield from islice(fitting(upwards(edge - 1, _NEAR)), 1)
        if not tried:
            yield from islice(fitting(chain(upwards(start, _FAR), range(start, start - _NEAR, -1))), 2)
        if stride := _equation_stride(constraints, variable):
            yield from fitting(range(start, start + _NEAR * stride, stride))
        for leap in _LEAPS:
            yield from islice(fitting(upwards(start + -start % leap, _NEAR)), 1)


def _with_value(system: System, variable: Atom, value: int) -> System:
    if variable not in system.solved.values:
        return system.bind(variable, polys.constant(value))
    return system.assume(is_zero(polys.shift(polys.of_atom(variable), -value)))


def _equation_stride(constraints: tuple[Cond, ...], variable: Atom) -> int | None:
    """How far the variable must move to change the unsolved equations that it is in, if there are any."""
    equations = [cond.poly for cond in constraints if cond.test is Test.ZERO and variable in cond.variables]
    divisors = [
        polys.as_constant(atom.right) or 1
        for poly in equations
        for atom in polys.operations_in(poly)
        if atom.kind is Kind.QUOTIENT and variable in atom.variables
    ]
    return max(divisors, default=1) if equations else None


def _edges(constraints: list[Cond], variable: Atom, start: int) -> list[int]:
    """Values at which a comparison of this one variable changes sign, found by bisection."""
    edges = {
        _edge(comparison.poly, variable, start) for cond in constraints for comparison in comparisons(cond)
    }
    return sorted(edge for edge in edges if edge is not None)


def _edge(poly: Poly, variable: Atom, start: int) -> int | None:
    try:
        sign = 1 if evaluate(poly, {variable: start}) > 0 else -1

        def crossed(distance: int) -> bool:
            return sign * evaluate(poly, {variable: start + distance}) <= 0

        far = next((1 << bits for bits in range(0, 40, 2) if crossed(1 << bits)), None)
        return None if far is None else start + bisect_left(range(far), True, key=crossed)
    except ArithmeticError:
        return None
