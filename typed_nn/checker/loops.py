"""Loops: unrolled where their length is known, else run until the state stops changing."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial

from typed_nn.checker import assignment, expressions, limits, sequences, statements, truth
from typed_nn.checker.flow import DEAD, JoinPoint, branch
from typed_nn.checker.heap import MISSING, Changes, Mark, Obj, Value
from typed_nn.checker.joining import Joiner, another, any_item, any_of_values, knows_no_more, same
from typed_nn.checker.objects import (
    ITEMS,
    Alternative,
    Collection,
    Fork,
    Replacements,
    Scope,
    has_many,
    unknown_items,
)
from typed_nn.checker.run import GUARDED, OPAQUE, PathEnded, Run
from typed_nn.rules.values import Many, Tensor, Unknown
from typed_nn.shapes.sizes import Dim, maximum, unknown_size

_PENDING_EXITS = 2  # After this many ways out of a loop are open, unrolling further only multiplies them.


class _Widening:
    """Makes the state before a loop cover the state after any number of passes."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.start = run.heap.mark()
        self.first_bound: set[tuple[Obj, object]] = set()
        self.grown: dict[Obj, tuple[tuple[Value, ...], int | None]] = {}

    def absorb(self, changes: Changes, mark: Mark, *, give_up: bool) -> bool:
        """Take in one pass's changes. True if that taught nothing new."""
        heap, stable = self.run.heap, True
        for target, entries in changes.items():
            self.run.budget.spend(len(entries))
            is_new = not heap.predates(target, mark)
            if is_new:
                heap.readmit(target)
            for key, new in entries.items():
                old = target.store.get(key, key if type(target) is Replacements else MISSING)
                if not is_new and not same(old, new):
                    new, settled = self._widen(target, key, old, new)
                    if give_up and not settled:
                        new = unknown_items() if key is ITEMS else Unknown("it changes in a loop")
                    stable = stable and settled
                heap.write(target, key, new)
        return stable

    def _widen(self, target: Obj, key: object, old: Value, new: Value) -> tuple[Value, bool]:
        if key is ITEMS:
            return self._widen_items(target, old, new)
        if isinstance(target, Scope) and (old is MISSING or (target, key) in self.first_bound):
            self.first_bound.add((target, key))
            return new, True
        if type(old) is Tensor and type(new) is Tensor and self.run.facts.claims:
            joined = Joiner(Fork((Alternative(),) * 2), (self.run.facts,) * 2).join([old, new])
        else:
            joined = any_of_values([old, new])
        return joined, knows_no_more(old, joined)

    def _widen_items(self, target: Obj, old: tuple[Value, ...], new: tuple[Value, ...]) -> tuple[Value, bool]:
        self.run.budget.spend(len(new) >> 1)
        if len(new) > len(old) and same(old, new[: len(old)]):
            added = new[len(old) :]
            seen = target in self.grown
            base, each_pass = self.grown.get(target, (old, len(added)))
            self.grown[target] = base, None if has_many(added) or each_pass != len(added) else each_pass
            private = isinstance(target, Collection) and target.kind == "pending"
            return (*base, Many(any_item(added), unknown_size())), seen or private
        self.grown.pop(target, None)
        if len(old) == len(new) and not has_many(old + new):
            joined = tuple(any_of_values(pair) for pair in zip(old, new, strict=True))
        else:
            joined = (Many(any_item(old + new), unknown_size()),)
        return joined, knows_no_more(old, joined)

    def count_growth(self, passes: Dim) -> None:
        """A list that gains the same number of items on every pass has a known length afterwards."""
        for target, (base, each_pass) in self.grown.items():
            last = target.store[ITEMS][-1]
            if each_pass is not None and isinstance(last, Many):
                self.run.heap.write(target, ITEMS, (*base, Many(last.item, each_pass * passes)))


def _completes(body: Callable[[], bool]) -> bool:
    try:
        return body()
    except PathEnded:
        return False


def _repeat(run: Run, body: Callable[[], bool], passes: Dim | None) -> None:
    """Cover any number of passes, none included. The first is taken to happen, so its faults are reported."""
    widening, path = _Widening(run), run.path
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
    items = sequences.consume(run, iterable)
    exits = JoinPoint(run, forks=False)

    def every_item() -> bool:
        if not for_each(run, items, body):
            return False
        # A list that the body appends to keeps the loop going.
        grew = isinstance(iterable, Collection) and iterable.kind == "list" and iterable.items is not items
        added = iterable.items[len(items) :] if grew else ()
        return not added or for_each(run, (Many(any_item(added), unknown_size()),), body)

    def body(item: Value) -> bool:
        assignment.assign(run, node.target, item)
        return _pass(run, node.body, exits)

    completed = _completes(lambda: every_item() and statements.execute(run, node.orelse))
    return exits.close(None if completed else DEAD) is not DEAD


def execute_while(run: Run, node: ast.While) -> bool:
    exits, budget = JoinPoint(run, forks=False), run.budget
    steps, departures = budget.steps, len(run.departures)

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
        while len(run.departures) == departures and budget.steps - steps < min(
            limits.LOOP_STEPS, budget.allowance
        ):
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
