"""Raising and catching: `try`, `raise` and `assert`."""

from __future__ import annotations

import ast
from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple, NoReturn

from typed_nn.checker import assignment, expressions, findings, flow, statements, truth
from typed_nn.checker.heap import Value
from typed_nn.checker.join_points import DEAD, JoinPoint
from typed_nn.checker.joining import is_tuple
from typed_nn.checker.objects import Class, Instance
from typed_nn.checker.run import OPAQUE, Frame, PathEnded, Run
from typed_nn.rules.needs import Fault, Violation
from typed_nn.rules.values import Unknown
from typed_nn.shapes.claims import Cond

# torch raises any of these for a wrong shape, depending on the operator.
SHAPE_ERRORS = (RuntimeError, ValueError, IndexError, TypeError, AssertionError)


class Handler(NamedTuple):
    """An `except` clause that is waiting, or a `cleanup`. One that `reraises` hides no mistake."""

    catches: Value
    point: JoinPoint
    reraises: bool = False
    cleanup: Callable[[], bool] | None = None


class _Detour(JoinPoint):
    """The way to a join point from inside a block that has a cleanup."""

    __slots__ = ("cleanup", "goal")

    def __init__(self, goal: JoinPoint, cleanup: Callable[[], bool]) -> None:
        self.goal = goal
        self.cleanup = cleanup

    def arrive(self, value: Value = None) -> None:
        if self.cleanup():
            self.goal.arrive(value)


def _catches(caught: Value, raised: Value) -> bool:
    if is_tuple(caught):
        return any(_catches(member, raised) for member in caught)
    if is_tuple(raised):
        return any(_catches(caught, member) for member in raised)
    if isinstance(raised, Instance):
        raised = raised.cls
    if isinstance(caught, Class):
        return isinstance(raised, Unknown) or (isinstance(raised, Class) and caught in raised.mro)
    if not isinstance(caught, type):
        return True
    if isinstance(raised, Class):
        return raised.open or any(issubclass(base, caught) for base in raised.builtins)
    return not isinstance(raised, type) or issubclass(raised, caught)


def handler_for(run: Run, raised: Value) -> Handler | None:
    return next((h for h in reversed(run.handlers) if not h.reraises and _catches(h.catches, raised)), None)


def throw(run: Run, raised: Value) -> NoReturn:
    """End the path with an exception of this class."""
    if handler := handler_for(run, raised):
        passed = takewhile(lambda one: one is not handler, run.handlers[::-1])
        if all(one.cleanup() for one in passed if one.cleanup):
            handler.point.record(None)
    raise PathEnded


def execute_raise(run: Run, node: ast.Raise) -> bool:
    test = run.deciding_test
    exception = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
    raised = Unknown() if exception is None else expressions.evaluate(run, exception)
    if test is not None and exception is not None and not handler_for(run, raised):
        run.frame.node = node
        text = f"raises {ast.unparse(exception)} for these sizes"
        findings.report(
            run, Fault(text, notes=truth.describe(run, test)), subject=findings.function_name(run)
        )
    throw(run, raised)


def execute_assert(run: Run, node: ast.Assert) -> bool:
    size_tests = run.size_tests
    test = truth.condition(run, node.test)
    if test is True:
        return True
    if run.frame.module.stub:
        return _need_of_stub(run, node, test)
    if isinstance(test, Cond):
        if run.judge.assume(test):
            return True
    elif flow.assume(run, test, True) is not None:
        return True
    if run.size_tests > size_tests and not handler_for(run, AssertionError):
        run.frame.node = node
        fault = Fault("fails for these sizes", notes=truth.describe(run, node.test))
        findings.report(run, fault, subject=f"`assert {findings.excerpt(node.test)}`")
    throw(run, AssertionError)


def _need_of_stub(run: Run, node: ast.Assert, test: flow.Test) -> bool:
    def why() -> Fault:
        text = expressions.evaluate(run, node.msg) if node.msg else None
        return Fault(text if isinstance(text, str) else f"needs {ast.unparse(node.test)}")

    match run.user_frame().node:
        case ast.Call(args=[ast.Constant(False), *_]):  # `torch._check(False, ...)` is a way to raise.
            throw(run, RuntimeError)
    if isinstance(test, bool | Cond):
        try:
            run.judge.require(test, why)
        except Violation as violation:
            assert run.frame.returns
            run.frame.returns.arrive(findings.fail(run, violation))
            return False
    return True


def attempt(
    run: Run, body: Callable[[], bool], clauses: list[tuple[Value, bool, Callable[[], bool]]]
) -> bool:
    """Run a body with handlers waiting, then each handler that something reached or may have."""
    after, start = JoinPoint(run), run.path
    handlers = [Handler(catches, JoinPoint(run), reraises) for catches, reraises, _ in clauses]
    gaps, waiting = run.gaps + run.judge.unchecked, len(run.handlers)
    run.handlers += reversed(handlers)
    run.forks += 1
    try:
        try:
            if body():
                after.record(None)
        except PathEnded:
            pass
        finally:
            del run.handlers[waiting:]
        may_have_raised = run.gaps + run.judge.unchecked > gaps or run.facts is not start.facts
        body_completes = bool(after.outcomes)
        for handler, (_, _, handle) in zip(handlers, clauses, strict=True):
            run.heap.undo(after.mark)
            run.path = start
            certain = bool(handler.point.outcomes) and not body_completes and not may_have_raised
            handler.point.departures = after.departures
            if handler.point.close() is DEAD and (handler.reraises or not may_have_raised):
                continue
            run.doubt = start.doubt if certain else OPAQUE
            withheld = len(run.withheld)
            try:
                if handle():
                    after.record(None)
            except PathEnded:
                pass
            del run.withheld[withheld:]
    finally:
        run.forks -= 1
    return after.close() is not DEAD


def _ends_by_raising(body: list[ast.stmt]) -> bool:
    return isinstance(body[-1], ast.Raise)


def execute_try(run: Run, node: ast.Try) -> bool:
    waiting = len(run.handlers)

    def body() -> bool:
        completed = statements.execute(run, node.body)
        del run.handlers[waiting:]
        return completed and statements.execute(run, node.orelse)

    def clause(handler: ast.ExceptHandler) -> tuple[Value, bool, Callable[[], bool]]:
        def handle() -> bool:
            if handler.name:
                assignment.bind(run, handler.name, Unknown("an exception"))
            return statements.execute(run, handler.body)

        catches = expressions.evaluate(run, handler.type) if handler.type else BaseException
        return catches, _ends_by_raising(handler.body), handle

    def handled() -> bool:
        nonlocal waiting
        waiting = len(run.handlers)
        return attempt(run, body, [clause(handler) for handler in node.handlers]) if node.handlers else body()

    if not node.finalbody:
        return handled()
    return protected(run, handled, lambda: statements.execute(run, node.finalbody))


def within(run: Run, frame: Frame, action: Callable[[], bool]) -> bool:
    """Go back into a frame further up the stack, or into that of a generator which waits at its `yield`."""
    stack = run.stack
    run.stack, run.frame = stack[: stack.index(frame) + 1] if frame in stack else [*stack, frame], frame
    try:
        return action()
    finally:
        run.stack, run.frame = stack, stack[-1]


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
        frame.returns = _Detour(frame.returns, on_the_way_out)
    if frame.loops:
        frame.loops = _Detour(frame.loops[0], on_the_way_out), _Detour(frame.loops[1], on_the_way_out)
    run.handlers.append(Handler((), JoinPoint(run, forks=False), True, on_the_way_out))
    try:
        completed = body()
    finally:
        frame.returns, frame.loops = outside
        del run.handlers[waiting:]
    return completed and cleanup()
