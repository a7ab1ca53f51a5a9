"""Paths that part and meet again."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from typed_nn.checker import limits
from typed_nn.checker.budget import OutOfSteps
from typed_nn.checker.heap import MISSING, Changes, Marker, Obj, Value
from typed_nn.checker.joining import Joiner, any_of_values, same
from typed_nn.checker.judge import involves_unknown
from typed_nn.checker.objects import (
    ITEMS,
    Alternative,
    Choice,
    DataDependent,
    Fork,
    Negation,
    Replacements,
    Scope,
    leaves,
)
from typed_nn.checker.run import GUARDED, OPAQUE, SURE, Path, PathEnded, Run
from typed_nn.rules.values import Unknown
from typed_nn.shapes.claims import Cond, all_of, any_of, negate

DEAD = Marker("DEAD")  # What an arm or a join point gives when no path comes out of it.

Test: TypeAlias = bool | Cond | Unknown | Choice
Arm: TypeAlias = Callable[[], Value]


class _Outcome(NamedTuple):
    value: Value
    changes: Changes
    path: Path


class JoinPoint:
    """Where paths that leave a stretch of code meet: a function's end, a loop's, a branch's."""

    __slots__ = ("departures", "direct", "doubt", "facts", "forks", "mark", "outcomes", "run", "truths")

    def __init__(self, run: Run, *, forks: bool = True) -> None:
        """One that `forks` is also where several paths start from."""
        self.run = run
        self.mark = run.heap.mark(saves_state=forks)
        self.facts, self.truths, self.doubt = run.facts, run.truths, run.doubt
        self.forks = run.forks
        self.departures = len(run.departures)
        self.direct: Value = DEAD
        self.outcomes: list[_Outcome] = []

    def arrive(self, value: Value = None) -> None:
        """Bring the current path here. The only path there is needs no record: the state is its own."""
        run = self.run
        if run.forks == self.forks and len(run.departures) == self.departures:
            self.direct = value
        else:
            self.record(value, min(run.doubt, GUARDED if value is None else OPAQUE))

    def record(self, value: Value, doubt_left_behind: int = SURE) -> None:
        run = self.run
        run.budget.spend((len(run.heap.trail) - self.mark.position) >> 5)
        self.outcomes.append(_Outcome(value, run.heap.changes(self.mark), run.path))
        run.departures.append((self, doubt_left_behind))

    def close(self, value: Value = DEAD) -> Value:
        """Go on with all the paths that arrived, and with the current one unless `value` is DEAD."""
        if not self.outcomes:
            return value if self.direct is DEAD else self.direct
        run = self.run
        if value is not DEAD:
            self.record(value)
        run.heap.undo(self.mark)
        elsewhere = [entry for entry in run.departures[self.departures :] if entry[0] is not self]
        run.departures[self.departures :] = elsewhere
        merged = self._adopt(self.outcomes[0]) if len(self.outcomes) == 1 else self._merge()
        run.doubt = max([self.doubt, *(doubt for _, doubt in elsewhere)])
        return merged

    def abandon(self) -> None:
        """Go back to where the stretch began, as if it had not been entered."""
        run = self.run
        run.heap.undo(self.mark)
        run.path = Path(self.facts, self.truths, self.doubt)
        run.departures[:] = [entry for entry in run.departures if entry[0].mark.clock < self.mark.clock]

    def _adopt(self, outcome: _Outcome) -> Value:
        heap = self.run.heap
        for target, entries in outcome.changes.items():
            if not heap.predates(target, self.mark):
                heap.readmit(target)
            for key, value in entries.items():
                heap.write(target, key, value)
        self.run.path = outcome.path
        return outcome.value

    def _merge(self) -> Value:
        run, outcomes = self.run, self.outcomes
        fork = self._merge_paths()
        joiner = Joiner(fork, [outcome.path.facts for outcome in outcomes])
        for target in dict.fromkeys(target for outcome in outcomes for target in outcome.changes):
            if target.closed:
                continue
            written = [outcome.changes.get(target) for outcome in outcomes]
            stand_in: dict[object, Value] = {}
            if not run.heap.predates(target, self.mark):
                run.heap.readmit(target)
                stand_in = next(entries for entries in written if entries is not None)
            rows = [stand_in if entries is None else entries for entries in written]
            keys = dict.fromkeys(key for entries in rows for key in entries)
            run.budget.spend((len(rows) * (len(keys) + 1)) >> 3)
            for key in keys:
                before = target.store.get(key, MISSING)
                column: list[Value] = [entries.get(key, before) for entries in rows]
                if key is ITEMS:
                    run.budget.spend(sum(map(len, column)) >> 3)
                run.heap.write(target, key, _join_entry(joiner, target, key, column))
        return joiner.join([outcome.value for outcome in outcomes])

    def _merge_paths(self) -> Fork:
        """Keep what holds on every way here. What holds on some goes into the fork."""
        run, paths = self.run, [outcome.path for outcome in self.outcomes]
        own = self._merge_facts(paths) if any(path.facts is not self.facts for path in paths) else None
        run.facts = run.facts if own else self.facts
        # A path only ever adds to the truths that it started with, or narrows them.
        start = self.truths.items()
        added = [[entry for entry in path.truths.items() if entry not in start] for path in paths]
        shared = [entry for entry in added[0] if all(entry in entries for entries in added[1:])]
        run.truths = {**self.truths, **dict(shared)} if shared else self.truths
        alternatives = []
        for index, path in enumerate(paths):
            claims = own[index] if own else ()
            truths = tuple([entry for entry in added[index] if entry not in shared])
            factual = claims and not truths and path.doubt == SURE
            alternatives.append(Alternative(claims, truths, SURE if factual else OPAQUE))
        return Fork(tuple(alternatives))

    def _merge_facts(self, paths: list[Path]) -> list[tuple[Cond, ...]]:
        """Assume the claims that all the paths share, and return each one's own."""
        run, known = self.run, len(self.facts.claims)
        added = [path.facts.claims[known:] for path in paths]
        shared = [claim for claim in added[0] if all(claim in claims for claims in added[1:])]
        own = [tuple(claim for claim in claims if claim not in shared) for claims in added]
        run.facts = self.facts.assume(all_of(*shared)) if shared else self.facts
        if len(own) <= 3 and all(len(claims) == 1 for claims in own):
            either = any_of(*(claims[0] for claims in own))
            if run.facts.decide(either) is None:
                run.facts = run.facts.assume(either)
        return own


def _join_entry(joiner: Joiner, target: Obj, key: object, values: list[Value]) -> Value:
    if key is ITEMS:
        return joiner.join_items(values)
    if type(target) is Replacements:
        values = [key if value is MISSING else value for value in values]
    elif isinstance(target, Scope):
        # A path on which the variable is unbound cannot go on to read it.
        bound = next((value for value in values if value is not MISSING), MISSING)
        values = [bound if value is MISSING else value for value in values]
    return joiner.join(values)


def _open_alternatives(run: Run, fork: Fork) -> list[int]:
    allowed = run.truths.get(fork)
    return [
        index
        for index, alternative in enumerate(fork.alternatives)
        if (not isinstance(allowed, frozenset) or index in allowed)
        and not any(_clash(run.truths.get(key, truth), truth) for key, truth in alternative.truths)
        and not any(run.facts.decide(claim) is False for claim in alternative.claims[:2])
    ]


def _clash(left: object, right: object) -> bool:
    if isinstance(left, frozenset) and isinstance(right, frozenset):
        return left.isdisjoint(right)
    return left != right


def resolve(run: Run, value: Value) -> Value:
    """A choice's one value, if the path leaves only one."""
    while type(value) is Choice:
        remaining = [value.values[index] for index in _open_alternatives(run, value.fork)]
        if not remaining or not all(same(remaining[0], other) for other in remaining[1:]):
            break
        value = remaining[0]
    return value


def map_choice(value: Value, function: Callable[[Value], Value]) -> Value:
    """Apply a function without effects to each value of a choice."""
    if type(value) is not Choice:
        return function(value)
    results = tuple(map_choice(alternative, function) for alternative in value.values)
    return results[0] if all(same(results[0], other) for other in results) else Choice(value.fork, results)


def present(value: Value, otherwise: Value = MISSING) -> Value:
    """An entry that some paths did not set: `otherwise` on those, or taken as set if none is given."""
    if type(value) is not Choice or not any(leaf is MISSING for leaf in leaves(value)):
        return value
    if otherwise is MISSING:
        otherwise = next(leaf for leaf in leaves(value) if leaf is not MISSING)
    return _rejoin(map_choice(value, lambda leaf: otherwise if leaf is MISSING else leaf))


def _rejoin(value: Value) -> Value:
    if type(value) is not Choice:
        return value
    return Joiner(value.fork).join([_rejoin(alternative) for alternative in value.values])


def _enter(run: Run, fork: Fork, index: int) -> int | None:
    alternative = fork.alternatives[index]
    run.truths = {**run.truths, **dict(alternative.truths), fork: frozenset({index})}
    for claim in alternative.claims:
        run.facts = run.facts.assume(claim)
    return None if run.facts.contradictory else alternative.doubt


def assume(run: Run, test: Test, outcome: bool) -> int | None:
    """Narrow the path to where the test has this outcome. Returns the doubt that adds, None if it cannot."""
    if isinstance(test, bool):
        return SURE if test is outcome else None
    if isinstance(test, Cond):
        claim = test if outcome else negate(test)
        if not involves_unknown(test):
            run.budget.spend_on_fact(run.facts.count)
            run.facts = run.facts.assume(claim)
            return None if run.facts.contradictory else SURE
        if run.truths.get(claim) is False:
            return None
        run.truths = {**run.truths, claim: True, negate(claim): False}
        return OPAQUE
    if isinstance(test, Negation):
        return assume(run, test.operand, not outcome)
    if isinstance(test, Unknown):
        if run.truths.get(test, outcome) != outcome:
            return None
        run.truths = {**run.truths, test: outcome}
        return GUARDED if type(test) is DataDependent else OPAQUE
    indices = [
        index for index in _open_alternatives(run, test.fork) if test.values[index] is not (not outcome)
    ]
    if len(indices) != 1:
        run.truths = {**run.truths, test.fork: frozenset(indices)}
        return OPAQUE if indices else None
    outer = _enter(run, test.fork, indices[0])
    inner = assume(run, test.values[indices[0]], outcome)
    return None if outer is None or inner is None else max(outer, inner)


def explore(run: Run, arms: Sequence[tuple[Callable[[], int | None], Arm]]) -> Value:
    """Run each arm whose condition can hold, from the same state, and join what they give.

    A fault under a condition that is not understood is withheld, unless every arm has one.
    """
    if run.forks >= limits.FORK_DEPTH:
        raise OutOfSteps
    run.budget.spend(len(arms) + (len(run.truths) >> 3))
    point, start = JoinPoint(run), run.path
    entered = []
    for condition, arm in arms:
        if (doubt := condition()) is not None:
            entered.append((run.path, doubt, arm))
        run.path = start
    if len(entered) == 1:
        run.path = entered[0][0]
        return entered[0][2]()
    run.budget.spend_on_doubt()
    withheld_before, faulty_arms = len(run.withheld), 0
    run.forks += 1
    try:
        for path, doubt, arm in entered:
            run.path = Path(path.facts, path.truths, max(path.doubt, doubt))
            withheld = len(run.withheld)
            try:
                value = arm()
            except PathEnded:
                value = DEAD
            if value is not DEAD:
                point.record(value)
            faulty_arms += len(run.withheld) > withheld
            run.heap.undo(point.mark)
    finally:
        run.forks -= 1
    run.path = start
    faults = run.withheld[withheld_before:]
    del run.withheld[withheld_before:]
    if faults and faulty_arms == len(entered):
        (run.withheld if start.doubt == OPAQUE else run.candidates).append(faults[0])
    return point.close()


def branch(run: Run, test: Test, if_true: Arm, if_false: Arm) -> Value:
    if test is True:
        return if_true()
    if test is False:
        return if_false()
    return explore(
        run, [(partial(assume, run, test, True), if_true), (partial(assume, run, test, False), if_false)]
    )


def alive(value: Value) -> Value:
    """For expressions, which cannot hand DEAD on."""
    if value is DEAD:
        raise PathEnded
    return value


def each(run: Run, choice: Choice, action: Callable[[Value], Value]) -> Value:
    """Carry out an action with effects on each value of a choice."""
    arms = [
        (partial(_enter, run, choice.fork, index), partial(action, choice.values[index]))
        for index in _open_alternatives(run, choice.fork)
    ]
    return alive(explore(run, arms))


def settle(run: Run, value: Value) -> Value:
    """A value that is no choice: the one left on this path, else the best that covers them."""
    value = resolve(run, value)
    if type(value) is Choice:
        value = any_of_values([value])
    return Unknown("it differs between paths") if type(value) is Choice else value
