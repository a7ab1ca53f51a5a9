"""A quick try at a point that satisfies constraints. Most open questions end here, without a proof search."""

from __future__ import annotations

from typed_nn.shapes._conditions import Cond, holds, negate
from typed_nn.shapes._polynomials import Atom
from typed_nn.shapes._ranges import Ranges

# A sample puts the n-th variable `start + n * step` above its least positive value.
_SAMPLES = ((1, 2), (0, 0), (1000, -37))
_PLAIN_VALUES = (0, 1, 12)
_MAX_MOVES = 60
_VAST = 1_000_000  # Longer than the limits that programs set, and than what a chain of slices takes off.


def satisfiable_at_a_glance(constraints: tuple[Cond, ...], variables: list[Atom], ranges: Ranges) -> bool:
    points = [
        {variable: _clamp(variable, abs(start + at * step), ranges) for at, variable in enumerate(variables)}
        for start, step in _SAMPLES
    ]
    for point in points:
        values = point.copy()
        if all(holds(cond, values) for cond in constraints):
            return True
    return _repair(constraints, points[0], ranges)


def goes_both_ways(cond: Cond) -> bool:
    """Whether a condition that nothing constrains is seen to hold for some sizes, and to fail for others."""
    points = [dict.fromkeys(cond.variables, value) for value in _PLAIN_VALUES]
    if not any(holds(cond, point) for point in points):
        return False
    opposite = negate(cond)
    return isinstance(opposite, Cond) and any(holds(opposite, point) for point in points)


def _clamp(variable: Atom, distance: int, ranges: Ranges) -> int:
    low, high = ranges.of_atom(variable)
    return int(min(max(low, 1) + distance, high))


def _repair(constraints: tuple[Cond, ...], point: dict[Atom, int], ranges: Ranges) -> bool:
    """Moves one variable at a time to mend a broken constraint, without breaking one mended before."""
    moves_left = _MAX_MOVES
    mended: list[Cond] = []
    while True:
        values = point.copy()
        broken = next((cond for cond in reversed(constraints) if not holds(cond, values)), None)
        if broken is None:
            return True
        mended.insert(0, broken)
        moves = (
            (variable, value)
            for variable in sorted(broken.variables, reverse=True)
            for value in _moves(variable, point, ranges)
        )
        for variable, value in moves:
            moves_left -= 1
            if moves_left < 0:
                return False
            values = {**point, variable: value}
            if all(holds(cond, values) for cond in mended if variable in cond.variables):
                point[variable] = value
                break
        else:
            return False


def _moves(variable: Atom, point: dict[Atom, int], ranges: Ranges) -> list[int]:
    low, high = ranges.of_atom(variable)
    large = 12 * max(map(abs, point.values()))
    options = (
        int(max(low, min(0, high))),
        int(min(large, high)),
        point[variable] + 1,
        1,
        int(min(_VAST, high)),
    )
    return [value for value in dict.fromkeys(options) if low <= value <= high and value != point[variable]]
