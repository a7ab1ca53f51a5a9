"""Branches: runs each arm of an undecided condition, and joins what they leave.

`explore` narrows the path to one arm's condition, runs the arm, records its changes and undoes them. When
all arms have run from the same state, a join point merges the records:

    y = x.flatten() if flag else None  # y is a Choice of Tensor[6] and None
    if y is not None:                  # on this arm, `resolve` leaves Tensor[6]

A condition on sizes becomes a fact of the path. Any other becomes an assumption, and raises its doubt.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

from typed_nn.checker import limits
from typed_nn.checker.state import flags
from typed_nn.checker.state.budget import OutOfSteps
from typed_nn.checker.state.diagnostic_log import Candidate
from typed_nn.checker.state.join_points import DEAD, JoinPoint
from typed_nn.checker.state.judge import involves_unknown
from typed_nn.checker.state.path import CERTAIN, OPAQUE, POSSIBLE, Arm, PathCondition, PathEnded
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import DIFFERS, Joiner, any_of_values, same, unknown_among
from typed_nn.checker.values.objects import MISSING, Choice, Fork, Instance, Value, leaves
from typed_nn.checker.values.unknowns import Among, Constants, DataDependent, Negation
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Tensor, Unknown
from typed_nn.shapes.claims import Cond, negate

Test: TypeAlias = bool | Cond | Unknown | Choice
Way: TypeAlias = Callable[[], Value]


def as_test(value: Value) -> Test:
    """For what is made from tests alone, such as the values of a choice that is a test."""
    assert isinstance(value, (bool, Cond, Unknown, Choice))
    return value


def _open_alternatives(run: Run, fork: Fork) -> list[int]:
    allowed = run.path.assumptions.get(fork)
    return [
        index
        for index, alternative in enumerate(fork.alternatives)
        if (not isinstance(allowed, frozenset) or index in allowed)
        and not any(
            _clash(run.path.assumptions.get(key, truth), truth) for key, truth in alternative.assumptions
        )
        and not any(run.path.facts.decide(claim) is False for claim in alternative.claims[:2])
    ]


def _clash(left: object, right: object) -> bool:
    if isinstance(left, frozenset) and isinstance(right, frozenset):
        return left.isdisjoint(right)
    if isinstance(left, Constants) and isinstance(right, Constants):
        return left.shared_with(right).is_empty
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
    run.path.assumptions = {**run.path.assumptions, **dict(alternative.assumptions), fork: frozenset({index})}
    for claim in alternative.claims:
        run.path.facts = run.path.facts.assume(claim)
    return None if run.path.facts.contradictory else alternative.doubt


def _doubt_of(test: Value) -> int:
    """Data and flags may go either way. Any other unknown condition may stand for one that always holds."""
    if isinstance(test, Choice):
        return max(*(way.doubt for way in test.fork.alternatives), *map(_doubt_of, test.values))
    if isinstance(test, (Negation, Among)):
        return _doubt_of(test.operand if isinstance(test, Negation) else test.subject)
    if isinstance(test, Unknown):
        return POSSIBLE if type(test) is DataDependent or (test.free and test.free.varies) else OPAQUE
    return OPAQUE if isinstance(test, Cond) and involves_unknown(test) else POSSIBLE


def assume(run: Run, test: Test, outcome: bool) -> int | None:
    """Narrow the path to where the test has this outcome. Returns the doubt that adds, None if it cannot."""
    if isinstance(test, bool):
        return CERTAIN if test is outcome else None
    if isinstance(test, Cond):
        claim = test if outcome else negate(test)
        if not involves_unknown(test):
            run.budget.spend_on_fact(run.path.facts.count)
            run.path.facts = run.path.facts.assume(claim)
            return None if run.path.facts.contradictory else CERTAIN
        if run.path.assumptions.get(claim) is False:
            return None
        run.path.assumptions = {**run.path.assumptions, claim: True, negate(claim): False}
        return OPAQUE
    if isinstance(test, Negation):
        return assume(run, test.operand, not outcome)
    if isinstance(test, Among):
        values = test.values if outcome else test.values.rest()
        if isinstance(before := run.path.assumptions.get(test.key), Constants):
            values = values.shared_with(before)
        run.path.assumptions = {**run.path.assumptions, test.key: values}
        return None if values.is_empty else _doubt_of(test)
    if isinstance(test, Unknown):
        if run.path.assumptions.get(test, outcome) != outcome:
            return None
        run.path.assumptions = {**run.path.assumptions, test: outcome}
        return _doubt_of(test)
    indices = [
        index for index in _open_alternatives(run, test.fork) if test.values[index] is not (not outcome)
    ]
    if len(indices) != 1:
        run.path.assumptions = {**run.path.assumptions, test.fork: frozenset(indices)}
        doubts = (
            max(test.fork.alternatives[index].doubt, _doubt_of(test.values[index])) for index in indices
        )
        return max(doubts, default=None)
    outer = _enter(run, test.fork, indices[0])
    inner = assume(run, as_test(test.values[indices[0]]), outcome)
    return None if outer is None or inner is None else max(outer, inner)


def _arm(run: Run, node: ast.AST | None, way: int, taken: str) -> Arm:
    receiver = run.frame.receiver
    return Arm(
        node, way, taken, bool(taken) and type(receiver) is Instance and receiver is not run.stack[1].receiver
    )


def explore(run: Run, arms: Sequence[tuple[Callable[[], int | None], Way]]) -> Value:
    """Run each arm whose condition can hold, from the same state, and join what they give.

    A fault under a condition that is not understood is withheld. If every arm has one, the first counts as
    a fault of the code around them.
    """
    if run.path.forks >= limits.FORK_DEPTH:
        raise OutOfSteps
    run.budget.spend(len(arms) + (len(run.path.assumptions) >> 3))
    point, start = JoinPoint(run), run.path.condition
    entered = []
    for condition, arm in arms:
        if (doubt := condition()) is not None:
            entered.append((run.path.condition, doubt, arm))
        run.path.condition = start
    if len(entered) == 1:
        run.path.condition = entered[0][0]
        return entered[0][2]()
    run.budget.steps += run.budget.branch_cost
    log, node, outer, exits = run.diagnostics, run.frame.node, run.path.arms, len(run.path.exits)
    withheld_before, faults = len(log.withheld), list[list[Candidate]]()
    run.path.forks += 1
    try:
        for way, (path, doubt, arm) in enumerate(entered):
            run.path.condition = PathCondition(path.facts, path.assumptions, max(path.doubt, doubt))
            run.path.arms = arms_here = (*outer, _arm(run, node, way, flags.taken(path, start)))
            withheld, found = len(log.withheld), len(log.candidates)
            try:
                value = arm()
            except PathEnded:
                value = DEAD
            if value is not DEAD:
                point.record(value)
            met = log.withheld[withheld:] + log.candidates[found:]
            faults.append([one for one in met if one.arms == arms_here and not one.is_suspect])
            run.heap.undo(point.mark)
    finally:
        run.path.forks -= 1
        run.path.arms = outer
    run.path.condition = start
    del log.withheld[withheld_before:]
    if faults and all(faults):
        log.candidates = [one for one in log.candidates if not any(one in each for each in faults)]
        (log.candidates if run.path.is_judged else log.withheld).append(faults[0][0]._replace(arms=outer))
    joined = point.close()
    if len(run.path.exits) > exits:
        run.path.arms = (*outer, _arm(run, node, len(entered), flags.taken(run.path.condition, start)))
    return joined


def branch(run: Run, test: Test, if_true: Way, if_false: Way) -> Value:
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


def each(run: Run, choice: Choice, action: Callable[[Value], Value], *, always: bool = False) -> Value:
    """Carry out an action with effects on each value of a choice.

    Code that does not test a flag may be meant for one of its values only, unless it is `always` run.
    """

    def enter(index: int) -> int | None:
        doubt = _enter(run, choice.fork, index)
        return doubt if doubt is None or always or (doubt == CERTAIN and not run.judge.scenario) else OPAQUE

    def arm(value: Value) -> Value:
        # The join of two tensors is a new one, which no longer leads to their later versions.
        result = action(value)
        return run.versions.current(result) if type(result) is Tensor else result

    arms = [
        (partial(enter, index), partial(arm, choice.values[index]))
        for index in _open_alternatives(run, choice.fork)
    ]
    return alive(explore(run, arms))


def collapse(run: Run, value: Value) -> Value:
    """A value that is no choice: the one left on this path, else the best that covers them."""
    value = resolve(run, value)
    if type(value) is Choice:
        value = any_of_values([value])
    return unknown_among([value], run.reason(Cause.JOIN, DIFFERS.text)) if type(value) is Choice else value
