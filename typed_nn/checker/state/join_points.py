"""Where paths meet again, and their states are merged.

A join point marks the heap where its stretch of code begins: a branch, a loop's pass, a function's body. Each
path that arrives leaves its value, its writes since the mark, and its condition. `close` undoes the heap to
the mark, and writes the join of each entry that any path wrote. Facts that hold on all the paths stay. The
rest go into a `Fork`, so that a choice can bring them back.

    if flag: n = 2    # arrives with {n: 2}
    else:    n = 3    # arrives with {n: 3}, and n is an unknown size after `close`
"""

from __future__ import annotations

from itertools import chain, repeat
from typing import NamedTuple, Protocol

from typed_nn.checker.state.budget import Budget
from typed_nn.checker.state.path import CERTAIN, OPAQUE, POSSIBLE, Exit, Path, PathCondition
from typed_nn.checker.values.heap import REORDERED, Changes, Heap, Watch
from typed_nn.checker.values.joining import DIFFERS, Joiner
from typed_nn.checker.values.objects import (
    ITEMS,
    MISSING,
    Alternative,
    Dict,
    Fork,
    Marker,
    Obj,
    Replacements,
    Scope,
    Value,
)
from typed_nn.checker.values.tuples import as_items
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.values import Unknown
from typed_nn.shapes.claims import Cond, all_of, any_of

DEAD = Marker("DEAD")  # What an arm or a join point gives when no path comes out of it.


class Machine(Protocol):
    """What a join point needs of a run."""

    heap: Heap
    path: Path
    budget: Budget

    def reason(self, cause: Cause, text: str) -> Reason: ...


class _Outcome(NamedTuple):
    value: Value
    changes: Changes
    path: PathCondition


class JoinPoint:
    """Where paths that leave a stretch of code meet: a function's end, a loop's, a branch's."""

    __slots__ = (
        "arms",
        "assumptions",
        "direct",
        "doubt",
        "exits",
        "facts",
        "forks",
        "mark",
        "outcomes",
        "run",
    )

    def __init__(self, run: Machine, *, forks: bool = True) -> None:
        """One that `forks` is also where several paths start from."""
        self.run = run
        self.mark = run.heap.mark(saves_state=forks)
        self.facts, self.assumptions, self.doubt = run.path.facts, run.path.assumptions, run.path.doubt
        self.forks, self.arms = run.path.forks, run.path.arms
        self.exits = len(run.path.exits)
        self.direct: Value = DEAD
        self.outcomes: list[_Outcome] = []

    def arrive(self, value: Value = None) -> None:
        """Bring the current path here. The only path there is needs no record: the state is its own."""
        run = self.run
        if run.path.forks == self.forks and len(run.path.exits) == self.exits:
            self.direct = value
        else:
            self.record(value, min(run.path.doubt, POSSIBLE if value is None else OPAQUE))

    def record(self, value: Value, doubt_left_behind: int = CERTAIN) -> None:
        run = self.run
        run.budget.spend((len(run.heap.trail) - self.mark.position) >> 5)
        self.outcomes.append(_Outcome(value, run.heap.changes(self.mark), run.path.condition))
        run.path.exits.append(Exit(self.mark.clock, doubt_left_behind))

    def admit_any_moment(self, watch: Watch) -> None:
        """Add a path that has left the watched stretch at some moment. The heap must be as at the mark."""
        run, changes = self.run, Changes()
        for (target, key), values in watch.values.items():
            if not target.closed:
                run.budget.spend(1 + (len(values) >> 2))
                column = [] if target in watch.escaped else [target.store.get(key, MISSING)]
                column += values.values()
                joiner = Joiner(Fork((Alternative(),) * len(column)))
                changes.setdefault(target, {})[key] = _join_entry(joiner, target, key, column)
        self.outcomes.append(_Outcome(None, changes, PathCondition(self.facts, self.assumptions, OPAQUE)))

    def close(self, value: Value = DEAD) -> Value:
        """Go on with all the paths that arrived, and with the current one unless `value` is DEAD."""
        if not self.outcomes:
            return value if self.direct is DEAD else self.direct
        run = self.run
        if value is not DEAD:
            self.record(value)
        run.heap.undo(self.mark)
        elsewhere = [entry for entry in run.path.exits[self.exits :] if entry.join_point != self.mark.clock]
        run.path.exits[self.exits :] = elsewhere
        merged = self._adopt(self.outcomes[0]) if len(self.outcomes) == 1 else self._merge()
        run.path.doubt = max([self.doubt, *(doubt for _, doubt in elsewhere)])
        if not elsewhere:
            run.path.arms = self.arms
        return merged

    def abandon(self) -> None:
        """Go back to where the stretch began, as if it had not been entered."""
        run = self.run
        run.heap.undo(self.mark)
        run.path.condition = PathCondition(self.facts, self.assumptions, self.doubt)
        run.path.arms = self.arms
        run.path.exits[:] = [entry for entry in run.path.exits if entry.join_point < self.mark.clock]

    def _adopt(self, outcome: _Outcome) -> Value:
        heap = self.run.heap
        for target, entries in outcome.changes.items():
            if not heap.predates(target, self.mark):
                heap.readmit(target)
            for key, value in entries.items():
                heap.write(target, key, value)
        self.run.path.condition = outcome.path
        return outcome.value

    def _merge(self) -> Value:
        run, outcomes = self.run, self.outcomes
        fork = self._merge_paths()
        is_chosen = run.path.infers and all(way.doubt < OPAQUE for way in fork.alternatives)
        joiner = Joiner(
            fork,
            [outcome.path.facts for outcome in outcomes],
            run.reason(Cause.JOIN, DIFFERS.text),
            keeps_free=is_chosen,
        )
        for target in dict.fromkeys(target for outcome in outcomes for target in outcome.changes):
            if target.closed:
                continue
            written = [outcome.changes.get(target) for outcome in outcomes]
            stand_in: dict[Value, Value] = {}
            if not run.heap.predates(target, self.mark):
                run.heap.readmit(target)
                stand_in = next(entries for entries in written if entries is not None)
            rows = [stand_in if entries is None else entries for entries in written]
            longest_first = sorted(rows, key=len, reverse=True) if type(target) is Dict else rows
            keys = dict.fromkeys(chain.from_iterable(longest_first))
            if type(target) is Dict and _add_in_other_orders(target, rows, keys):
                run.heap.forget_entries(target, REORDERED)
            run.budget.spend((len(rows) * (len(keys) + 1)) >> 3)
            for key in keys:
                before = target.store.get(key, MISSING)
                column: list[Value] = [entries.get(key, before) for entries in rows]
                if key is ITEMS:
                    run.budget.spend(sum(len(as_items(items)) for items in column) >> 3)
                run.heap.write(target, key, _join_entry(joiner, target, key, column))
        value = joiner.join([outcome.value for outcome in outcomes])
        if joiner.has_lost_shape:
            tests = [dict(way.assumptions).keys() for way in fork.alternatives]
            run.path.shape_tests.update(key for key in tests[0] if all(key in keys for keys in tests))
        return value

    def _merge_paths(self) -> Fork:
        """Keep what holds on every way here. What holds on some goes into the fork."""
        run, paths = self.run, [outcome.path for outcome in self.outcomes]
        own = self._merge_facts(paths) if any(path.facts is not self.facts for path in paths) else None
        run.path.facts = run.path.facts if own else self.facts
        # A path only ever adds to the assumptions that it started with, or narrows them.
        added = [_added(path.assumptions, self.assumptions) for path in paths]
        shared = [entry for entry in added[0] if all(entry in entries for entries in added[1:])]
        run.path.assumptions = {**self.assumptions, **dict(shared)} if shared else self.assumptions
        alternatives = []
        for index, path in enumerate(paths):
            claims = own[index] if own else ()
            assumptions = tuple([entry for entry in added[index] if entry not in shared])
            doubt = max(path.doubt, POSSIBLE if assumptions else CERTAIN if claims else OPAQUE)
            alternatives.append(Alternative(claims, assumptions, doubt))
        return Fork(tuple(alternatives))

    def _merge_facts(self, paths: list[PathCondition]) -> list[tuple[Cond, ...]]:
        """Assume the claims that all the paths share, and return each one's own."""
        run, known = self.run, len(self.facts.claims)
        added = [path.facts.claims[known:] for path in paths]
        shared = [claim for claim in added[0] if all(claim in claims for claims in added[1:])]
        own = [tuple(claim for claim in claims if claim not in shared) for claims in added]
        run.path.facts = self.facts.assume(all_of(*shared)) if shared else self.facts
        if len(own) <= 3 and all(len(claims) == 1 for claims in own):
            either = any_of(*(claims[0] for claims in own))
            if run.path.facts.decide(either) is None:
                run.path.facts = run.path.facts.assume(either)
        return own


def _added(now: dict[object, object], start: dict[object, object]) -> list[tuple[object, object]]:
    """The entries that are new or narrowed. Most stand where they stood, which spares hashing a claim."""
    before = chain(start.items(), repeat((None, None)))
    return [
        (key, outcome)
        for (key, outcome), (old_key, old_outcome) in zip(now.items(), before, strict=False)
        if (key is not old_key or outcome is not old_outcome) and (key, outcome) not in start.items()
    ]


def _add_in_other_orders(target: Dict, rows: list[dict[Value, Value]], keys: dict[Value, None]) -> bool:
    new = dict.fromkeys(key for key in keys if key not in target.store and type(key) is not Marker)
    return len(new) > 1 and any(
        [key for key in new if key in row] != [key for key in row if key in new] for row in rows
    )


def _join_entry(joiner: Joiner, target: Obj, key: Value, values: list[Value]) -> Value:
    if key is ITEMS:
        return joiner.join_items(list(map(as_items, values)))
    if type(target) is Replacements:
        if isinstance(key, Unknown):
            return Unknown(key.reason)  # A version that no path has read from.
        values = [key if value is MISSING else value for value in values]
    elif isinstance(target, Scope):
        # A path on which the variable is unbound cannot go on to read it.
        bound = next((value for value in values if value is not MISSING), MISSING)
        values = [bound if value is MISSING else value for value in values]
    return joiner.join(values)
