"""Raising and catching: `try`, `raise` and `assert`.

Each `except` clause waits as a handler with a join point, to which `raising.throw` brings the paths that
raise. After the body, a clause runs if a path arrived, or if the body may have raised unseen: it did
something that is not followed, or worked on tensors or on values that are not known. The clause then starts
from the join of the states between the body's statements. A `finally` block runs on each way out: it stands
in front of the join points of `return`, `break` and `continue`.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from functools import partial

from typed_nn.checker.diagnostics import findings
from typed_nn.checker.evaluator.syntax import assignment, expressions, size_tests, statements
from typed_nn.checker.state import flow, raising
from typed_nn.checker.state.frames import Frame, Handler
from typed_nn.checker.state.join_points import DEAD, JoinPoint
from typed_nn.checker.state.path import OPAQUE, PathEnded
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Value
from typed_nn.rules.needs import Fault, Violation
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Unknown
from typed_nn.shapes.claims import Cond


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

    if isinstance(test, bool | Cond):
        try:
            run.judge.require(test, why)
        except Violation as violation:
            assert run.frame.returns
            run.frame.returns.arrive(findings.fail(run, violation))
            return False
    return True


def attempt(
    run: Run,
    body: Iterable[Callable[[], bool]],
    clauses: list[tuple[Value, bool, Callable[[], bool]]],
    orelse: list[ast.stmt] | None = None,
) -> bool:
    """Run the steps of a body with handlers waiting, then each handler that something reached or may have."""
    after, start, log = JoinPoint(run), run.path.condition, run.diagnostics
    handlers = [Handler(catches, JoinPoint(run), reraises) for catches, reraises, _ in clauses]
    unsure, operations, waiting = (
        log.gaps + log.risks + run.judge.unchecked,
        log.operations,
        len(run.handlers),
    )
    passed = [after.outcome()]  # The states that an error which was not seen may leave.
    run.handlers += reversed(handlers)
    run.path.forks += 1
    try:
        try:
            for step in body:
                if not step():
                    break
                passed.append(after.outcome())
            else:
                del run.handlers[waiting:]
                if statements.execute(run, orelse or []):
                    after.record(None)
        except PathEnded:
            pass
        finally:
            del run.handlers[waiting:]
        may_have_raised = (
            log.gaps + log.risks + run.judge.unchecked > unsure or run.path.facts is not start.facts
        )
        has_operated, body_completes = log.operations > operations, bool(after.outcomes)
        is_seen = any(handler.point.outcomes for handler in handlers)
        for handler, (_, _, handle) in zip(handlers, clauses, strict=True):
            run.heap.undo(after.mark)
            run.path.condition = start
            certain = bool(handler.point.outcomes) and not body_completes and not may_have_raised
            handler.point.exits = after.exits
            may_run = may_have_raised or (has_operated and raising.may_catch_from_operator(handler))
            if may_run and not (certain or handler.reraises):
                handler.point.outcomes += passed
            if handler.point.close() is DEAD:
                continue
            run.path.doubt = start.doubt if certain else OPAQUE
            withheld = len(log.withheld)
            try:
                if handle():
                    after.record(None)
            except PathEnded:
                pass
            del log.withheld[withheld:]
    finally:
        run.path.forks -= 1
    goes_on = after.close() is not DEAD
    if goes_on and not (body_completes or may_have_raised or is_seen):
        run.path.doubt = OPAQUE  # Only an error that was not seen leads here.
    return goes_on


def _ends_by_raising(body: list[ast.stmt]) -> bool:
    return isinstance(body[-1], ast.Raise)


def execute_try(run: Run, node: ast.Try) -> bool:
    def clause(handler: ast.ExceptHandler) -> tuple[Value, bool, Callable[[], bool]]:
        def handle() -> bool:
            if handler.name:
                assignment.bind(run, handler.name, run.unknown(Cause.RUN_TIME, "an exception"))
            return statements.execute(run, handler.body)

        catches = expressions.evaluate(run, handler.type) if handler.type else BaseException
        return catches, _ends_by_raising(handler.body), handle

    def handled() -> bool:
        if not node.handlers:
            return statements.execute(run, node.body)
        steps = [partial(statements.execute, run, [statement]) for statement in node.body]
        return attempt(run, steps, list(map(clause, node.handlers)), node.orelse)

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
