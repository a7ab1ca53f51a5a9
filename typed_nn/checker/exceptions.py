"""Raising and catching: `try`, `raise`, `assert` and `with`."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from typing import NamedTuple, NoReturn

from typed_nn.checker import assignment, attributes, calls, expressions, findings, flow, statements, truth
from typed_nn.checker.flow import DEAD, JoinPoint
from typed_nn.checker.heap import Value
from typed_nn.checker.joining import is_tuple
from typed_nn.checker.objects import Class, External, Instance
from typed_nn.checker.run import OPAQUE, PathEnded, Run
from typed_nn.rules.needs import Fault, Violation
from typed_nn.rules.values import ANY_DEVICE, Device, Unknown
from typed_nn.shapes.claims import Cond

# torch raises any of these for a wrong shape, depending on the operator.
SHAPE_ERRORS = (RuntimeError, ValueError, IndexError, TypeError, AssertionError)
_EXPECTS_FAILURE = re.compile(r"raises|suppress|expect|fail", re.IGNORECASE)


class Handler(NamedTuple):
    """An `except` clause that is waiting. One that `reraises` hides no mistake."""

    catches: Value
    point: JoinPoint
    reraises: bool = False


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

    if isinstance(test, bool | Cond):
        try:
            run.judge.require(test, why)
        except Violation as violation:
            assert run.frame.returns
            run.frame.returns.arrive(findings.fail(run, violation))
            return False
    return True


def _attempt(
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

    completed = (
        _attempt(run, body, [clause(handler) for handler in node.handlers]) if node.handlers else body()
    )
    return statements.execute(run, node.finalbody) and completed


def execute_with(run: Run, node: ast.With | ast.AsyncWith, position: int = 0) -> bool:
    if position == len(node.items):
        return statements.execute(run, node.body)
    item, judge = node.items[position], run.judge
    manager = flow.settle(run, expressions.evaluate(run, item.context_expr))
    is_followed = isinstance(manager, Instance)
    entered = calls.call_method(run, manager, "__enter__") if is_followed else Unknown("a context manager")
    if item.optional_vars:
        assignment.assign(run, item.optional_vars, entered)
    settings = judge.autocast, judge.device_in_use
    if isinstance(manager, Device):
        judge.device_in_use = manager
    elif isinstance(manager, Instance):
        judge.autocast = judge.autocast or manager.cls.extends_stub("autocast")
    elif not isinstance(manager, External) or manager.path.startswith(("torch", "contextlib")):
        judge.autocast, judge.device_in_use = True, ANY_DEVICE
    try:
        if _expects_failure(run, item.context_expr, manager):
            clauses: list[tuple[Value, bool, Callable[[], bool]]] = [(BaseException, False, lambda: True)]
            completed = _attempt(run, lambda: execute_with(run, node, position + 1), clauses)
        else:
            completed = execute_with(run, node, position + 1)
    finally:
        judge.autocast, judge.device_in_use = settings
    if is_followed:
        calls.call_method(run, manager, "__exit__", None, None, None)
    return completed


def _expects_failure(run: Run, expression: ast.expr, manager: Value) -> bool:
    """Whether a context manager may swallow an exception, as `pytest.raises` does."""
    if isinstance(manager, Instance):
        leave = attributes.function_of(manager.cls.find("__exit__"))
        return leave is not None and leave.code.returns_a_value
    named = expression.func if isinstance(expression, ast.Call) else expression
    name = manager.path if isinstance(manager, External) else findings.excerpt(named)
    return bool(_EXPECTS_FAILURE.search(name))
