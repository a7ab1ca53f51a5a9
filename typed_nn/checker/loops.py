"""Loops: unrolled where their length is known, else run until the state stops changing."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Callable
from functools import partial

from typed_nn.checker import assignment, expressions, limits, sequences, statements, truth
from typed_nn.checker.flow import branch
from typed_nn.checker.heap import Value
from typed_nn.checker.join_points import DEAD, JoinPoint
from typed_nn.checker.joining import another, any_item, same
from typed_nn.checker.objects import (
    Collection,
    Scope,
    has_many,
)
from typed_nn.checker.run import GUARDED, OPAQUE, PathEnded, Run
from typed_nn.checker.widening import Widening
from typed_nn.rules.values import Many, Unknown
from typed_nn.shapes.sizes import Dim, maximum, unknown_size

_PENDING_EXITS = 2  # After this many ways out of a loop are open, unrolling further only multiplies them.


def _completes(body: Callable[[], bool]) -> bool:
    try:
        return body()
    except PathEnded:
        return False


def _repeat(run: Run, body: Callable[[], bool], passes: Dim | None) -> None:
    """Cover any number of passes, none included. The first is taken to happen, so its faults are reported."""
    widening, path = Widening(run), run.path
    departures, required = len(run.departures), len(run.judge.requirements)
    run.forks += 1
    try:
        for round_ in range(limits.WIDENING_ROUNDS + 2):
            mark = run.heap.mark()
            completed = _completes(body)
            changes = run.heap.changes(mark) if completed else {}
            run.heap.undo(mark)
            if completed and passes is not None and not round_:
                # What the first pass of a `for` requires, such as a tie, holds from there on.
                for claim in filter(run.facts.decide, run.judge.requirements[required:]):
                    path = path._replace(facts=path.facts.assume(claim))
            run.path = path._replace(doubt=max(path.doubt, GUARDED))
            if widening.absorb(changes, mark, give_up=round_ >= limits.WIDENING_ROUNDS - 1):
                break
    finally:
        run.forks -= 1
    run.path = path
    if passes is not None and len(run.departures) == departures:
        widening.count_growth(passes)


def for_each(run: Run, items: tuple[Value, ...], body: Callable[[Value], bool]) -> bool:
    """Run a body on each item. False if no path gets past the last."""
    budget = run.budget
    steps, departures = budget.steps, len(run.departures)
    for position, item in enumerate(items):
        run.budget.spend()
        if isinstance(item, Many):
            if not _for_many(run, item, body):
                return False
            if len(run.departures) > departures and position + 1 < len(items):
                # A way out may well have been taken by now.
                run.doubt = OPAQUE
            continue
        costly = budget.steps - steps > limits.LOOP_STEPS or len(run.departures) - departures > _PENDING_EXITS
        if (costly and isinstance(item, int)) or budget.steps > budget.allowance + limits.BLIND_STEPS:
            rest = items[position:]
            return _for_many(run, Many(any_item(rest), sequences.length(rest)), body)
        if not body(item):
            return False
    return True


def _for_many(run: Run, many: Many, body: Callable[[Value], bool]) -> bool:
    count = many.count
    run.budget.spend(limits.WIDENING_ROUNDS)
    if run.judge.decide(count <= 0):
        return True
    if isinstance(count, int):
        if not body(another(many.item)):
            return False
        count -= 1
        if not count:
            return True
    _repeat(run, lambda: body(another(many.item)), run.judge.simplify(maximum(count, 0)))
    return True


def _pass(run: Run, body: list[ast.stmt], exits: JoinPoint) -> bool:
    frame, again = run.frame, JoinPoint(run, forks=False)
    outer, frame.loops = frame.loops, (exits, again)
    try:
        completed = statements.execute(run, body)
    except PathEnded:
        completed = False
    finally:
        frame.loops = outer
    return again.close(None if completed else DEAD) is not DEAD


def execute_for(run: Run, node: ast.For | ast.AsyncFor) -> bool:
    iterable = expressions.evaluate(run, node.iter)
    lists = sequences.lists_read(iterable)
    items = sequences.consume(run, iterable)
    exits, positions = JoinPoint(run, forks=False), itertools.count()

    def every_item() -> bool:
        if not for_each(run, items, body):
            return False
        # A list that the body appends to keeps the loop going.
        grew = isinstance(iterable, Collection) and iterable.kind == "list" and iterable.items is not items
        added = iterable.items[len(items) :] if grew else ()
        return not added or for_each(run, (Many(any_item(added), unknown_size()),), body)

    def body(item: Value) -> bool:
        at = next(positions)
        for read, before in lists:
            if read.items is not before and not same(read.items[at : at + 1], before[at : at + 1]):
                is_direct = read is iterable and at < len(read.items) and not has_many(read.items)
                item = read.items[at] if is_direct else Unknown("the list changed while it was iterated")
        assignment.assign(run, node.target, item)
        return _pass(run, node.body, exits)

    completed = _completes(lambda: every_item() and statements.execute(run, node.orelse))
    return exits.close(None if completed else DEAD) is not DEAD


def execute_while(run: Run, node: ast.While) -> bool:
    exits, budget = JoinPoint(run, forks=False), run.budget
    steps, earned, departures = budget.steps, budget.earned, len(run.departures)

    def leave() -> Value:
        if statements.execute(run, node.orelse):
            exits.arrive()
        return DEAD

    def enter(doubt: int) -> Value:
        run.doubt = doubt
        return None if _pass(run, node.body, exits) else DEAD

    def one_pass() -> bool:
        return branch(run, truth.condition(run, node.test), partial(enter, run.doubt), leave) is not DEAD

    def unroll() -> bool:
        while len(run.departures) == departures:
            if budget.steps - steps >= min(limits.LOOP_STEPS, budget.allowance):
                budget.earned = earned  # A loop that does not end only shows the same shapes again.
                break
            budget.spend()
            if not one_pass():
                return False
        return True

    if _completes(unroll):
        _repeat(run, one_pass, None)
    return exits.close() is not DEAD


def comprehend(run: Run, clauses: list[ast.comprehension], produce: Callable[[], Value]) -> tuple[Value, ...]:
    """The items that a comprehension gives."""
    frame, results = run.frame, run.new_list((), "pending")
    outermost = sequences.consume(run, expressions.evaluate(run, clauses[0].iter))

    def descend(depth: int, conditions: list[ast.expr]) -> Value:
        if conditions:
            test = truth.condition(run, conditions[0])
            return branch(run, test, partial(descend, depth, conditions[1:]), lambda: None)
        if depth + 1 == len(clauses):
            sequences.extend(run, results, (produce(),))
            return None
        inner = sequences.consume(run, expressions.evaluate(run, clauses[depth + 1].iter))
        return None if for_each(run, inner, partial(body, depth + 1)) else DEAD

    def body(depth: int, item: Value) -> bool:
        assignment.assign(run, clauses[depth].target, item)
        return descend(depth, clauses[depth].ifs) is not DEAD

    outer = frame.scope
    frame.scope = scope = Scope(run.heap, {}, outer)
    try:
        if not for_each(run, outermost, partial(body, 0)):
            raise PathEnded
    finally:
        frame.scope = outer
        scope.closed = not scope.captured
    results.closed = True
    return results.items
