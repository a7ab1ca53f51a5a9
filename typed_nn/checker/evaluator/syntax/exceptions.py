"""Raising and catching: `try`, `raise` and `assert`.

Each `except` clause waits as a handler with a join point, to which `raising.throw` brings the paths that
raise. After the body, a clause runs if a path arrived, or if the body may have raised unseen: it did
something that is not followed, or worked on tensors or on values that are not known. The clause then starts
from the join of all the states that the body went through. A `finally` block runs on each way out: it stands
in front of the join points of `return`, `break` and `continue`.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeAlias

from typed_nn.checker.diagnostics import findings
from typed_nn.checker.evaluator.syntax import assignment, expressions, size_tests, statements
from typed_nn.checker.state import flow, raising
from typed_nn.checker.state.frames import Frame, Handler
from typed_nn.checker.state.join_points import DEAD, JoinPoint
from typed_nn.checker.state.path import OPAQUE, PathEnded
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.heap import Watch
from typed_nn.checker.values.objects import Value
from typed_nn.rules.needs import Fault, Violation
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Unknown
from typed_nn.shapes.claims import Cond

Clause: TypeAlias = tuple[Value, bool, Callable[[], bool]]  # What it catches, whether it re-raises, its body.


class _ThroughCleanup(JoinPoint):
    """The way to a join point from inside a block that has a cleanup."""

    __slots__ = ("cleanup", "goal")

    def __init__(self, goal: JoinPoint, cleanup: Callable[[], bool]) -> None:
        self.goal = goal
        self.cleanup = cleanup

    def arrive(self, value: Value = None) -> None:
        if self.cleanup():
            self.goal.arrive(value)


def execute_raise(run: Run, node: ast.Raise, decided_by: ast.expr | None = None) -> bool:
    """`decided_by` is the test on sizes that led here, if one did."""
    exception = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
    raised = Unknown() if exception is None else expressions.evaluate(run, exception)
    if decided_by and exception and not raising.handler_for(run, raised):
        size_tests.report_raise(run, node, exception, decided_by)
    raising.throw(run, raised)


def execute_assert(run: Run, node: ast.Assert) -> bool:
    test, is_on_sizes = size_tests.condition(run, node.test)
    if test is True:
        return True
    if run.frame.module.stub:
        return _need_of_stub(run, node, test)
    raising.note_operands(run, test)
    if isinstance(test, Cond):
        if run.judge.assume(test):
            return True
    elif flow.assume(run, test, True) is not None:
        return True
    if is_on_sizes and not raising.handler_for(run, AssertionError):
        size_tests.report_assert(run, node)
    raising.throw(run, AssertionError)


def _need_of_stub(run: Run, node: ast.Assert, test: flow.Test) -> bool:
    def why() -> Fault:
        text = expressions.evaluate(run, node.msg) if node.msg else None
        return Fault(text if isinstance(text, str) else f"needs {ast.unparse(node.test)}")

    if isinstance(test, (bool, Cond)):
        try:
            run.judge.require(test, why)
        except Violation as violation:
            assert run.frame.returns
            run.frame.returns.arrive(findings.fail(run, violation))
            return False
    return True


def attempt(
    run: Run, body: Callable[[], bool], clauses: list[Clause], orelse: list[ast.stmt] | None = None
) -> bool:
    """Run a body with handlers waiting, then each handler that something reached or may have."""
    after, start, log = JoinPoint(run), run.path.condition, run.diagnostics
    handlers = [Handler(catches, JoinPoint(run), reraises) for catches, reraises, _ in clauses]
    unsure, operations, watch = _unsure_steps(run), log.operations, Watch(after.mark, {}, set())
    run.path.forks += 1
    try:
        completed = _guarded(run, body, handlers, watch)
        may_have_raised = _unsure_steps(run) > unsure or run.path.facts is not start.facts
        has_operated, is_seen = log.operations > operations, any(one.point.outcomes for one in handlers)
        with suppress(PathEnded):
            if completed and statements.execute(run, orelse or []):
                after.record(None)
        for handler, (_, _, handle) in zip(handlers, clauses, strict=True):
            run.heap.undo(after.mark)
            run.path.condition = start
            certain = bool(handler.point.outcomes) and not completed and not may_have_raised
            handler.point.exits = after.exits
            if not certain and (
                may_have_raised or (has_operated and raising.may_catch_from_operator(handler))
            ):
                if handler.reraises:
                    log.risks += 1  # Perhaps with another class, for a handler further out.
                else:
                    handler.point.admit_any_moment(watch)
            if handler.point.close() is DEAD:
                continue
            run.path.doubt = start.doubt if certain else OPAQUE
            withheld = len(log.withheld)
            with suppress(PathEnded):
                if handle():
                    after.record(None)
            del log.withheld[withheld:]
    finally:
        run.path.forks -= 1
    goes_on = after.close() is not DEAD
    if goes_on and not (completed or may_have_raised or is_seen):
        run.path.doubt = OPAQUE  # Only an error that was not seen leads here.
    return goes_on


def _unsure_steps(run: Run) -> int:
    return run.diagnostics.gaps + run.diagnostics.risks + run.judge.unchecked


def _guarded(run: Run, body: Callable[[], bool], handlers: list[Handler], watch: Watch) -> bool:
    waiting = len(run.handlers)
    run.handlers += reversed(handlers)
    run.heap.watches.append(watch)
    try:
        return body()
    except PathEnded:
        return False
    finally:
        run.heap.watches.pop()
        del run.handlers[waiting:]


def _ends_by_raising(body: list[ast.stmt]) -> bool:
    return isinstance(body[-1], ast.Raise)


def execute_try(run: Run, node: ast.Try) -> bool:
    def clause(handler: ast.ExceptHandler) -> Clause:
        def handle() -> bool:
            if handler.name:
                assignment.bind(run, handler.name, run.unknown(Cause.RUN_TIME, "an exception"))
            return statements.execute(run, handler.body)

        catches = expressions.evaluate(run, handler.type) if handler.type else BaseException
        return catches, _ends_by_raising(handler.body), handle

    def handled() -> bool:
        body = partial(statements.execute, run, node.body)
        return attempt(run, body, list(map(clause, node.handlers)), node.orelse) if node.handlers else body()

    if not node.finalbody:
        return handled()
    return protected(run, handled, lambda: statements.execute(run, node.finalbody))


def within(run: Run, frame: Frame, action: Callable[[], bool]) -> bool:
    """Go back into a frame further up the stack, or into that of a generator which waits at its `yield`."""
    stack = run.stack[:]
    run.stack[:], run.frame = stack[: stack.index(frame) + 1] if frame in stack else [*stack, frame], frame
    try:
        return action()
    finally:
        run.stack[:], run.frame = stack, stack[-1]


def protected(run: Run, body: Callable[[], bool], cleanup: Callable[[], bool]) -> bool:
    """Run a body, and the cleanup on each way out of it."""
    frame, waiting = run.frame, len(run.handlers)
    outside = frame.returns, frame.loops

    def on_the_way_out() -> bool:
        inside, handlers = (frame.returns, frame.loops), run.handlers
        (frame.returns, frame.loops), run.handlers = outside, handlers[:waiting]
        try:
            return within(run, frame, cleanup)
        finally:
            (frame.returns, frame.loops), run.handlers = inside, handlers

    if frame.returns:
        frame.returns = _ThroughCleanup(frame.returns, on_the_way_out)
    if frame.loops:
        frame.loops = (
            _ThroughCleanup(frame.loops[0], on_the_way_out),
            _ThroughCleanup(frame.loops[1], on_the_way_out),
        )
    run.handlers.append(Handler((), JoinPoint(run, forks=False), True, on_the_way_out))
    try:
        completed = body()
    finally:
        frame.returns, frame.loops = outside
        del run.handlers[waiting:]
    return completed and cleanup()
