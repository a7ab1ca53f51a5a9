"""Finds a factor that a reshape wants in another place than memory has it.

Each size of a reshape may stand for factors of its input (see `layouts/naming`). If such a factor lies
outside the stretch of memory that the size takes, the elements are scrambled:

    y.reshape(b, t, h * d)  # Of [b, h, t, d]: `t` takes the stretch after `b`, but lies after `b * h`.

One size may stand for several factors, and one may be 1. So each innocent reading is ruled out first.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from typed_nn.checker.library.layouts import naming
from typed_nn.checker.library.layouts.regrouping import Cut, cuts_of
from typed_nn.checker.library.layouts.strides import is_several
from typed_nn.checker.state.judge import Judge
from typed_nn.rules.layouts import Factor
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.claims import eq
from typed_nn.shapes.sizes import Dim, Expr, Symbol, exact_quotient


class Wanted(NamedTuple):
    """One size of a reshape, and the factors that it stands for. One that is inferred has none."""

    size: Dim
    parts: Sequence[Factor]


class Displaced(NamedTuple):
    """The places, among the factors, of one that a size stands for and of one that it would have to pass."""

    own: int
    passed: int


class _Claim(NamedTuple):
    """A part of the size at `at`, and the places of the factors that it may stand for."""

    at: int
    part: Factor
    places: list[int]


def displaced(judge: Judge, factors: Sequence[Factor], wanted: Sequence[Wanted]) -> Displaced | None:
    claims = [
        _Claim(at, part, places)
        for at, one in enumerate(wanted)
        for part in one.parts
        if (places := [place for place, factor in enumerate(factors) if _stands_for(judge, part, factor)])
    ]
    if not claims or len(factors) < 2:
        return None
    comparison = _Comparison(judge, factors, wanted, claims)
    return next(filter(None, map(comparison.displacement, comparison.unmet)), None)


class _Comparison:
    """`met` holds the factors that lie where a size wants them. An `unmet` claim has none there."""

    def __init__(
        self, judge: Judge, factors: Sequence[Factor], wanted: Sequence[Wanted], claims: list[_Claim]
    ) -> None:
        self._judge, self._factors, self._claims = judge, factors, claims
        self._old = cuts_of(judge, [one.size for one in factors])
        self._new = cuts_of(judge, [one.size for one in wanted])
        inside = [[place for place in one.places if not self._is_outside(place, one.at)] for one in claims]
        self._met = {place for places in inside for place in places}
        self.unmet = [claim for claim, places in zip(claims, inside, strict=True) if not places]

    def _is_late(self, place: int, at: int) -> bool:
        return self._new[at + 1].precedes(self._old[place + 1])

    def _is_outside(self, place: int, at: int) -> bool:
        return self._old[place].precedes(self._new[at]) or self._is_late(place, at)

    def displacement(self, claim: _Claim) -> Displaced | None:
        others = (place for place in range(len(self._factors)) if place not in claim.places)
        stretch = self._new[claim.at : claim.at + 2]
        there = [place for place in others if _overlap(self._old[place : place + 2], stretch)]
        if self._met.intersection(claim.places) or any(self._may_be_meant(place, claim) for place in there):
            return None
        own = claim.places[0]
        passed = self._passed(own, claim.at)
        passed = passed[next((index for index, place in enumerate(passed) if place in there), -1) :]
        return (
            None if self._may_be_one(own) or all(map(self._may_be_one, passed)) else Displaced(own, passed[0])
        )

    def _may_be_meant(self, place: int, claim: _Claim) -> bool:
        """Whether the size may stand for this factor, which is where it wants one, or for a piece of that."""
        factor = self._factors[place]
        solved = self._judge.path.facts.solved_form
        if solved(factor.size) != solved(claim.part.size):
            return _is_made_of(factor, claim.part)
        # Height and width of a square are often named in either order.
        is_square = all("positions" in self._factors[one].roles for one in (place, *claim.places))
        return is_square or not any(place in other.places for other in self.unmet)

    def _goals(self, place: int) -> list[int]:
        return [claim.at for claim in self._claims if place in claim.places]

    def _passed(self, own: int, at: int) -> list[int]:
        """The factors that one would change sides with on its way to a size, the farthest first."""
        if self._is_late(own, at):
            side, beyond = range(own), range(at + 1, len(self._new))
        else:
            side, beyond = range(len(self._factors) - 1, own, -1), range(at)
        return [
            one for one in side if not (goals := self._goals(one)) or any(goal in beyond for goal in goals)
        ]

    def _may_be_one(self, place: int) -> bool:
        """An open run may be empty. An axis that is spatial, or that a size stands for, counts as more."""
        factor = self._factors[place]
        if isinstance(factor.identity, Axes) or self._judge.decide(eq(factor.size, 1)):
            return True
        return not (self._goals(place) or "positions" in factor.roles or is_several(self._judge, factor.size))


def _stands_for(judge: Judge, part: Factor, factor: Factor) -> bool:
    if naming.are_alike(part, factor):
        return True
    solved = judge.path.facts.solved_form
    return (
        "features" in factor.roles
        and isinstance(part.size, Symbol)
        and solved(part.size) == solved(factor.size)
    )


def _is_made_of(factor: Factor, part: Factor) -> bool:
    if isinstance(part.size, Expr) and exact_quotient(factor.size, part.size) is not None:
        return True
    return any(naming.are_alike(part, one) for one in naming.parts_of(factor.size))


def _overlap(first: Sequence[Cut], second: Sequence[Cut]) -> bool:
    pairs = (first[1], second[0]), (second[1], first[0])
    return not any(end.coincides(start) or end.precedes(start) for end, start in pairs)
