"""Statements. Each returns whether the path goes on to the next."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from typed_nn.checker.evaluator.annotations import contracts
from typed_nn.checker.evaluator.syntax import (
    assignment,
    definitions,
    exceptions,
    expressions,
    import_statements,
    loops,
    match_statement,
    size_tests,
    with_statement,
)
from typed_nn.checker.state.flow import branch
from typed_nn.checker.state.join_points import DEAD
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Scope
from typed_nn.shapes.claims import Cond, negate

_TYPE_CHECKING = "TYPE_CHECKING"


def execute(run: Run, body: list[ast.stmt]) -> bool:
    run.budget.spend(len(body))
    handlers = _HANDLERS or _load_handlers()
    for statement in body:  # noqa: SIM110 (the hottest loop there is)
        if not handlers[type(statement)](run, statement):
            return False
    return True


def _expression(run: Run, node: ast.Expr) -> bool:
    if type(node.value) is not ast.Constant:
        if run.frame.recorder:
            run.frame.recorder.discarded = node.value
        expressions.evaluate(run, node.value)
    return True


def _if(run: Run, node: ast.If) -> bool:
    if getattr(node.test, "id", None) == _TYPE_CHECKING or getattr(node.test, "attr", None) == _TYPE_CHECKING:
        return _for_annotations_only(run, node)
    test, is_on_sizes = size_tests.condition(run, node.test)
    if test is True or test is False:
        body = node.body if test else node.orelse
        if is_on_sizes and body and isinstance(body[-1], ast.Raise):
            return execute(run, body[:-1]) and exceptions.execute_raise(run, body[-1], decided_by=node.test)
        return execute(run, body)
    if isinstance(test, Cond) and isinstance(node.body[-1], ast.Raise):
        required = negate(test)
        assert isinstance(required, Cond)
        run.judge.note_requirement(required)
    outcome = branch(
        run,
        test,
        lambda: None if execute(run, node.body) else DEAD,
        lambda: None if execute(run, node.orelse) else DEAD,
    )
    return outcome is not DEAD


def _for_annotations_only(run: Run, node: ast.If) -> bool:
    """The block does not run, but annotations use the names that it binds."""
    for statement in node.body:
        if isinstance(statement, ast.ImportFrom):
            import_statements.execute_import_from(run, statement, runs=False)
        elif isinstance(statement, ast.Import):
            import_statements.execute_import(run, statement, runs=False)
        elif isinstance(statement, (ast.Assign, ast.AnnAssign)):
            execute(run, [statement])
    return execute(run, node.orelse)


def _return(run: Run, node: ast.Return) -> bool:
    frame = run.frame
    value = expressions.evaluate(run, node.value) if node.value else None
    if frame.contract and not frame.yields:
        frame.node = node
        value = contracts.check_result(run, frame.contract, value)
    run.frame.observe(node, "return", value)
    if frame.returns:
        frame.returns.arrive(value)
    return False


def _leave_pass(run: Run, node: ast.Break | ast.Continue) -> bool:
    if run.frame.loops:
        run.frame.loops[isinstance(node, ast.Continue)].arrive()
    return False


def _declare_outer(run: Run, node: ast.Global | ast.Nonlocal) -> bool:
    frame = run.frame
    names = frame.outer_names = frame.outer_names or {}
    for name in node.names:
        scope: Scope | None = frame.scope.parent if isinstance(node, ast.Nonlocal) else None
        while scope and name not in scope.store:
            scope = scope.parent
        names[name] = scope or frame.module
    return True


_HANDLERS: dict[type, Callable[[Run, Any], bool]] = {}


def _load_handlers() -> dict[type, Callable[[Run, Any], bool]]:
    """Filled on first use, since the modules that handle statements import this one."""
    _HANDLERS.update(
        {
            ast.Expr: _expression,
            ast.If: _if,
            ast.Return: _return,
            ast.Pass: lambda run, node: True,
            ast.Break: _leave_pass,
            ast.Continue: _leave_pass,
            ast.Global: _declare_outer,
            ast.Nonlocal: _declare_outer,
            ast.Assign: assignment.execute_assign,
            ast.AnnAssign: assignment.execute_annotated,
            ast.AugAssign: assignment.execute_augmented,
            ast.Delete: assignment.execute_delete,
            ast.For: loops.execute_for,
            ast.AsyncFor: loops.execute_for,
            ast.While: loops.execute_while,
            ast.Match: match_statement.execute_match,
            ast.Raise: exceptions.execute_raise,
            ast.Assert: exceptions.execute_assert,
            ast.Try: exceptions.execute_try,
            ast.TryStar: exceptions.execute_try,
            ast.With: with_statement.execute_with,
            ast.AsyncWith: with_statement.execute_with,
            ast.FunctionDef: definitions.execute_def,
            ast.AsyncFunctionDef: definitions.execute_def,
            ast.ClassDef: definitions.execute_class,
            ast.Import: import_statements.execute_import,
            ast.ImportFrom: import_statements.execute_import_from,
        }
    )
    if type_alias := getattr(ast, "TypeAlias", None):
        _HANDLERS[type_alias] = definitions.execute_type_alias
    return _HANDLERS
