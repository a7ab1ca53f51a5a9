"""The `with` statement, and managers written as generators."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial

from typed_nn.checker import limits
from typed_nn.checker.evaluator import hooks
from typed_nn.checker.evaluator.calls import arguments, calls, havoc
from typed_nn.checker.evaluator.operations import attributes
from typed_nn.checker.evaluator.syntax import assignment, exceptions, expressions, statements
from typed_nn.checker.state import flow
from typed_nn.checker.state.frames import Frame
from typed_nn.checker.state.join_points import DEAD, JoinPoint
from typed_nn.checker.state.path import PathEnded
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Function, Instance, Keywords, Marker, Scope, Suspension, Value
from typed_nn.checker.values.unknowns import Deferred
from typed_nn.rules.reasons import Cause, Reason

_LEFT = Marker("LEFT")  # In a generator's scope: the block did not run to its end.


class GeneratorManager(Deferred):
    """What a function under `contextlib.contextmanager` gives. Its body runs around the block."""

    __slots__ = ("args", "kwargs")

    def __init__(self, function: Function, args: list[Value], kwargs: Keywords) -> None:
        super().__init__(Reason(Cause.NOT_FOLLOWED, "a context manager"), function)
        self.args = args
        self.kwargs = kwargs


def execute_with(run: Run, node: ast.With | ast.AsyncWith, position: int = 0) -> bool:
    if position == len(node.items):
        return statements.execute(run, node.body)
    item = node.items[position]
    manager = flow.collapse(run, expressions.evaluate(run, item.context_expr))

    def block(entered: Value) -> bool:
        if item.optional_vars:
            assignment.assign(run, item.optional_vars, entered)
        return execute_with(run, node, position + 1)

    run.frame.node = item.context_expr
    if isinstance(manager, GeneratorManager) and (frame := _frame_for(run, manager)):
        return _around(run, frame, block)
    judge, modes = run.judge, run.judge.modes
    try:
        hooks.manager_entered(run, manager)
        if isinstance(manager, Instance):
            return _with_object(run, manager, block)
        havoc.reachable(run, manager)
        body = partial(block, run.unknown(Cause.NOT_FOLLOWED, "a context manager"))
        swallows = hooks.manager_swallows(run, node, item.context_expr, manager)
        return _swallowing(run, body) if swallows else body()
    finally:
        judge.modes = modes


def _with_object(run: Run, manager: Instance, block: Callable[[Value], bool]) -> bool:
    def leave() -> bool:
        calls.call_method(run, manager, "__exit__", None, None, None)
        return True

    body = partial(block, calls.call_method(run, manager, "__enter__"))
    on_exit = attributes.function_of(manager.cls.find("__exit__"))
    swallows = on_exit is not None and on_exit.code.returns_a_value
    return exceptions.protected(run, partial(_swallowing, run, body) if swallows else body, leave)


def _swallowing(run: Run, body: Callable[[], bool]) -> bool:
    return exceptions.attempt(run, body, [(BaseException, False, lambda: True)])


def _frame_for(run: Run, manager: GeneratorManager) -> Frame | None:
    function = manager.function
    variables = arguments.bind(run, function, manager.args, manager.kwargs)
    if variables is None or len(run.stack) > limits.CALL_DEPTH or run.budget.is_used_up:
        return None
    frame = Frame(function.module, Scope(run.heap, variables | {_LEFT: False}, function.scope), function)
    frame.receiver = manager.args[0] if manager.args else None
    return frame


def _around(run: Run, generator: Frame, block: Callable[[Value], bool]) -> bool:
    """Run a generator's body, with the block in place of its `yield`."""
    assert generator.function
    outer = run.frame

    def resume(entered: Value) -> None:
        if not exceptions.within(run, outer, partial(block, entered)):
            run.heap.write(generator.scope, _LEFT, True)

    generator.yields = suspension = Suspension(run.heap, (), "iterator")
    suspension.resume = resume
    returns = generator.returns = JoinPoint(run, forks=False)
    run.push(generator)
    try:
        completed = statements.execute(run, generator.function.code.body)
    except PathEnded:
        completed = False
    finally:
        run.pop()
    return returns.close(None if completed else DEAD) is not DEAD and generator.scope.store[_LEFT] is not True
