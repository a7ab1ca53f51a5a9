"""Whether an equality that an annotated function leaves open is a fair demand, or breaks its promise.

The first pass through a body collects such equalities, and faults none that a tie might settle. `ties` solves
them, and the next pass takes that `Solution` as given. A pass may get further than the one before and meet
new equalities, so this goes on until one leaves nothing to solve. For many bodies that is the first.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from typed_nn.checker.state import ties
from typed_nn.checker.state.path import Path
from typed_nn.checker.state.ties import (
    Equality,
    Names,
    Source,
    Tie,
    is_name,
    names_in,
    symbols_of,
    without_common_factors,
)
from typed_nn.shapes import witnesses
from typed_nn.shapes.claims import Claim, all_of, eq
from typed_nn.shapes.facts import Facts
from typed_nn.shapes.sizes import Dim, Expr, Role, Symbol, substitute


class Solution(NamedTuple):
    """What the earlier passes found. `stated` are the facts at the body's end that hang on no tie."""

    ties: tuple[Tie, ...] = ()
    solved: frozenset[tuple[Dim, Dim]] = frozenset()
    stated: Facts | None = None

    @property
    def on_every_path(self) -> list[Tie]:
        return [tie for tie in self.ties if tie.branch is None]


def _has_extremum(size: Dim) -> bool:
    return isinstance(size, Expr) and size.has_extremum


def _unclipped(facts: Facts, got: Dim, wanted: Dim) -> tuple[Dim, Dim] | None:
    """What sizes with a min or max may come to, with as few of the constructor's as can be."""
    ways = [sides for _, sides in witnesses.sides(facts, got, wanted) if 0 not in sides]
    plain = [(a, b) for a, b in ways if names_in(a - b) and not _has_extremum(a - b)]
    plain.sort(key=lambda ab: sum(one.role is Role.CONSTRUCTOR for one in symbols_of(ab[0] - ab[1])))
    return without_common_factors(*plain[0]) if plain else None


class Promises:
    """One pass. Without a `solution` no other follows, so each equality is solved by itself."""

    def __init__(self, path: Path, names: Names, decide: Callable[[Claim], bool | None]) -> None:
        self._path = path
        self._names = names
        self._decide = decide
        self.solution: Solution | None = None
        self._collected: dict[object, Equality] = {}
        self._unstated: set[Claim] = set()  # Demands that a tie may yet show to be unfair.
        self._has_put_off = False

    def demand(self, got: Dim, wanted: Dim, source: Source) -> Claim | None:
        """What callers must keep beside the equality. False if it breaks the promise; None if it waits."""
        facts, claim = self._path.facts, eq(got, wanted)
        got, wanted = (
            facts.simplify(size) if _has_extremum(size) else size
            for size in without_common_factors(got, wanted)
        )
        readings = [(got, wanted)]
        if _has_extremum(got - wanted):
            # A slice is meant to fit its table, so `min(t, context)` is judged as `t`.
            if witnesses.agree_within_bounds(facts, got, wanted):
                return True
            readings += filter(None, [_unclipped(facts, got, wanted)])
        is_new = [self._collect(*sides, source) for sides in readings]
        for sides in readings:
            if (tied := self._ties_that_settle(*sides)) is not False:
                return tied
        fair = self._fair_demand(*readings[-1], source is Source.RESULT)
        if fair is not False:
            self._unstated.add(claim)
        elif any(is_new) and self.solution:
            self._has_put_off = True
            return None
        return fair

    def notes_on(self, size: Dim) -> list[str]:
        """Which of two uses is the mistake may be open, so a finding names the other."""
        named = [tie for tie in self._in_force() if tie.name in names_in(size)]
        return sorted({f"{name} is tied to {own}" for name, own, _ in named if str(name) != str(own)})

    def next_solution(self) -> Solution | None:
        """The solution for another pass, if this one calls for that."""
        old = self.solution
        if not old or not self._collected:
            return None
        claims = (claim for claim in self._path.facts.claims if claim not in self._unstated)
        stated = old.stated or Facts().assume(all_of(*claims))
        new = ties.solve(self._collected.values(), self._names, stated, old.on_every_path)
        solved = old.solved | {one[:2] for one in self._collected.values()}
        return Solution((*old.ties, *new), solved, stated) if new or self._has_put_off else None

    def _collect(self, got: Dim, wanted: Dim, source: Source) -> bool:
        path, solved = self._path, self.solution.solved if self.solution else ()
        if (got, wanted) in solved:
            return False
        branch = path.condition if path.doubt or path.forks or path.exits else None
        key = got, wanted, source, self._names.upstream, branch and (path.facts, id(path.assumptions))
        self._collected[key] = Equality(got, wanted, source, self._names.upstream, branch)
        return True

    def _ties(self) -> tuple[Tie, ...]:
        if self.solution:
            return self.solution.ties
        return tuple(ties.solve(self._collected.values(), self._names, self._path.facts, []))

    def _in_force(self) -> list[Tie]:
        return [tie for tie in self._ties() if self._decide(tie.claim)]

    def _ties_that_settle(self, got: Dim, wanted: Dim) -> Claim:
        """A branch's own tie comes into force where it is first needed, as does a later `assert`."""
        in_force, stated = self._in_force(), self.solution and self.solution.stated
        facts = self._path.facts.assume(all_of(*stated.claims)) if stated else self._path.facts
        options = [
            dict.fromkeys(tie.claim for tie in self._ties() if tie.name == name) or [True]
            for name in sorted(names_in(ties.resolved(got - wanted, in_force)), key=str)
        ]
        for claims in product(*options):
            given = facts.assume(all_of(*claims))
            if given.decide(eq(got, wanted)) and not given.contradictory:
                return all_of(*claims)
        return False

    def _fair_demand(self, got: Dim, wanted: Dim, is_result: bool) -> Claim:
        """Whether an equality that no tie settles narrows the sizes that fit, as `2 * h == size` does."""
        facts, names, in_force = self._path.facts, self._names, self._in_force()
        got, wanted = ties.resolved(got, in_force), ties.resolved(wanted, in_force)
        symbols, open_names = symbols_of(got - wanted), names_in(got - wanted)
        for symbol in sorted(symbols - open_names, key=str):
            # `padding=k // 2` keeps a size only for odd `k`.
            if facts.assume(odd := eq(symbol % 2, 1)).decide(eq(got, wanted)):
                return odd
        if not _has_extremum(got - wanted):
            # `2 * (h // 2)` fits `h` where `h` is even. As a result, though, it is the mistake to be caught.
            if witnesses.differs_by_rounding(got, wanted) and (
                len(open_names) < 2 - is_result or witnesses.divides_by_symbols_only(got, wanted)
            ):
                return witnesses.example(facts, eq(got, wanted)) is not None
            if namesakes := names.namesakes_in(got - wanted):
                rest = substitute(got - wanted, namesakes)
                return any(symbol.role is Role.ARGUMENT for symbol in symbols_of(rest))
        has_argument = any(symbol.role is Role.ARGUMENT for symbol in symbols)
        if is_result or is_name(got) or is_name(wanted):
            return False
        if not open_names:
            is_formula = not all(isinstance(size, (int, Symbol)) for size in (got, wanted))
            return has_argument or (is_formula and len(symbols & names.settings) > 2)
        if names_in(got) and names_in(wanted):
            return has_argument and len(open_names) == 1
        if symbols != open_names:
            return has_argument or open_names.isdisjoint(names.first_axes)
        return bool(names.fixed_by(got, wanted) and witnesses.example(facts, eq(got, wanted)))
