"""Loops and comprehensions.

A loop over known items is unrolled, for as long as the budget allows, unless `skipping` spares its middle.
A loop of unknown length runs its body on one item that stands for all, in rounds, until `widening` finds a
fixed point. The first round is taken to happen, so its faults are reported. `break` and `continue` lead to
join points.
"""

from __future__ import annotations

import ast
import itertools
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from typed_nn.checker import limits
from typed_nn.checker.evaluator.operations import sequences, truth
from typed_nn.checker.evaluator.syntax import assignment, expressions, statements
from typed_nn.checker.source.loop_code import LoopCode
from typed_nn.checker.state import skipping
from typed_nn.checker.state.flow import branch
from typed_nn.checker.state.join_points import DEAD, JoinPoint
from typed_nn.checker.state.path import OPAQUE, POSSIBLE, PathEnded
from typed_nn.checker.state.run import Run
from typed_nn.checker.state.widening import Widening
from typed_nn.checker.values.heap import Mark
from typed_nn.checker.values.joining import any_item, fresh_like
from typed_nn.checker.values.objects import Collection, Scope, Value
from typed_nn.checker.values.tuples import in_any_order, is_tuple
from typed_nn.rules.values import Many
from typed_nn.shapes.sizes import Dim, maximum, unknown_size

_PENDING_EXITS = 2  # After this many ways out of a loop are open, unrolling further only multiplies them.


def _completes(body: Callable[[], bool]) -> bool:
    try:
        return body()
    except PathEnded:
        return False


class _Passes(NamedTuple):
    """`body` makes one pass, and says whether any path gets to its end. Only a `for` statement has `code`."""

    run: Run
    body: Callable[[Value], bool]
    code: LoopCode | None = None

    def widening(self) -> Widening:
        frame = self.run.frame
        names = self.code.temporaries if self.code and not frame.scope.captured else frozenset()
        if self.code and frame.scope is frame.module:  # Any function may read a global.
            names = self.code.temporaries.difference(*(code.globals for code in frame.module.codes.values()))
        return Widening(self.run, frame.scope, names)

    def repeat(self, widening: Widening, item: Value = None, passes: Dim | None = None) -> None:
        """Cover any number of passes, none included. The first is taken to happen, so its faults count."""
        run = self.run
        path, waiting, required = run.path.condition, len(run.path.exits), len(run.judge.requirements)
        run.path.forks += 1
        try:
            for round_ in range(limits.WIDENING_ROUNDS + 2):
                mark = run.heap.mark()
                completed = _completes(partial(self.body, widening.next_item(item)))
                changes = run.heap.changes(mark) if completed else {}
                run.heap.undo(mark)
                if completed and passes is not None and not round_:
                    # What the first pass of a `for` requires, such as a tie, holds from there on.
                    for claim in filter(run.path.facts.decide, run.judge.requirements[required:]):
                        path = path._replace(facts=path.facts.assume(claim))
                run.path.condition = path._replace(doubt=max(path.doubt, POSSIBLE))
                if len(run.path.exits) > waiting:
                    widening.temporaries = frozenset()  # A way out takes along what the last pass left.
                if widening.absorb(changes, mark, give_up=round_ >= limits.WIDENING_ROUNDS - 1):
                    break
        finally:
            run.path.forks -= 1
        run.path.condition = path
        if passes is not None and len(run.path.exits) == waiting:
            widening.count_growth(passes)

    def over(self, items: tuple[Value, ...]) -> bool:
        run = self.run
        budget, place = run.budget, run.frame.node
        steps, waiting = budget.steps, len(run.path.exits)
        previous: Mark | None = None  # Where the last pass began, if it was exact and not the first.
        for position, item in enumerate(items):
            budget.spend()
            if isinstance(item, Many):
                if not self._over_many(item):
                    return False
                if len(run.path.exits) > waiting and position + 1 < len(items):
                    # A way out may well have been taken by now.
                    run.path.doubt = OPAQUE
                previous = None
                continue
            spent = budget.steps - steps
            # A training loop would pass the limit anyway, and each further pass only shows the same shapes.
            is_long = position > 1 and spent > position * limits.HEAVY_PASS
            due = spent * len(items) // position if is_long else spent
            costly = due > limits.LOOP_STEPS or len(run.path.exits) - waiting > _PENDING_EXITS
            if (
                costly and isinstance(item, int) and not (position and isinstance(items[position - 1], Many))
            ) or budget.steps > budget.allowance + limits.UNKNOWN_INPUTS.allowance:
                covered = any_item(items[position - bool(previous) :])
                return self._over_many(Many(covered, sequences.length(items[position:])), previous)
            if position == 2 and previous and self._skips_middle(place, items, spent, previous):
                return True
            previous = run.heap.mark() if position and position + 2 < len(items) else None
            if not self.body(item):
                return False
        return True

    def _skips_middle(
        self, place: ast.AST | None, items: tuple[Value, ...], spent: int, second: Mark
    ) -> bool:
        if not skipping.is_worth_trying(self.run, place, items, spent) or (
            self.code and self.code.has_way_out
        ):
            return False
        middle = Many(any_item(items[1:-1]), len(items) - 3)
        inner = self._replace(
            body=lambda item: self.body(skipping.between(self.run, item, items[0], items[-1]))
        )
        rest = partial(_completes, lambda: inner._over_many(middle, second) and self.body(items[-1]))
        return skipping.loses_nothing(self.run, place, rest)

    def _over_many(self, many: Many[Value], previous: Mark | None = None) -> bool:
        run, count = self.run, many.count
        run.budget.spend(limits.WIDENING_ROUNDS)
        if run.judge.decide(count <= 0):
            return True
        widening = self.widening()
        if previous and isinstance(count, int):
            widening.anticipate(previous)
        elif isinstance(count, int):
            if not self.body(fresh_like(many.item)):
                return False
            count -= 1
            if not count:
                return True
        self.repeat(widening, many.item, run.judge.simplify(maximum(count, 0)))
        return True


def for_each(run: Run, items: tuple[Value, ...], body: Callable[[Value], bool]) -> bool:
    """Run a body on each item. False if no path gets past the last."""
    return _Passes(run, body).over(items)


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
    run.frame.node = node.iter  # A fault in making the items is placed here.
    lists = sequences.lists_read(iterable)
    items = sequences.consume(run, iterable)
    exits, positions = JoinPoint(run, forks=False), itertools.count()
    parts = iterable.store.get(sequences.WITH_LATE_ITEM) if isinstance(iterable, Collection) else None
    loops = run.frame.module.loops
    code = loops.get(node) or loops.setdefault(node, LoopCode(node))
    if is_tuple(parts) and code.waits_for_counter:
        items = parts

    def every_item() -> bool:
        if not _Passes(run, body, code).over(items):
            return False
        # A list that the body appends to keeps the loop going.
        now = iterable.items if isinstance(iterable, Collection) and iterable.kind == "list" else items
        added = now[len(items) :]
        return not added or for_each(run, (Many(any_item(added), unknown_size()),), body)

    def body(item: Value) -> bool:
        assignment.assign(run, node.target, sequences.item_now(run, iterable, lists, next(positions), item))
        return _pass(run, node.body, exits)

    completed = _completes(lambda: every_item() and statements.execute(run, node.orelse))
    return exits.close(None if completed else DEAD) is not DEAD


def execute_while(run: Run, node: ast.While) -> bool:
    exits, budget = JoinPoint(run, forks=False), run.budget
    steps, earned, waiting = budget.steps, budget.earned, len(run.path.exits)

    def leave() -> Value:
        if statements.execute(run, node.orelse):
            exits.arrive()
        return DEAD

    def enter(doubt: int) -> Value:
        run.path.doubt = doubt
        return None if _pass(run, node.body, exits) else DEAD

    def one_pass() -> bool:
        return branch(run, truth.condition(run, node.test), partial(enter, run.path.doubt), leave) is not DEAD

    def unroll() -> bool:
        while len(run.path.exits) == waiting:
            if budget.steps - steps >= min(limits.LOOP_STEPS, budget.allowance):
                budget.earned = earned  # A loop that does not end only shows the same shapes again.
                break
            budget.spend()
            if not one_pass():
                return False
        return True

    if _completes(unroll):
        passes = _Passes(run, lambda _: one_pass())
        passes.repeat(passes.widening())
    return exits.close() is not DEAD


def comprehend(
    run: Run, clauses: list[ast.comprehension], produce: Callable[[], Value], *, by_key: bool = False
) -> tuple[Value, ...]:
    """The items that a comprehension gives. If they are used `by_key`, any order of a set will do."""
    frame, results = run.frame, run.new_list((), "pending")
    outermost = sequences.consume(run, expressions.evaluate(run, clauses[0].iter))
    outermost = in_any_order(outermost) if by_key else outermost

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
