"""A view that is made, and then not used."""

from __future__ import annotations

import ast

from typed_nn.checker.library.layouts.steps import Step
from typed_nn.checker.library.suspicions.reporting import report
from typed_nn.checker.source.parsing import dotted_name
from typed_nn.checker.state import raising

_USING = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Return)


def result_dropped(step: Step) -> None:
    """`x.view(-1)` as a statement, after which x is used as if it had changed.

    At the top level such a statement shows a value, and under `try` it tests whether the call works.
    """
    frame = step.run.frame
    node = frame.node
    if not (frame.recorder and frame.recorder.discarded is node and isinstance(node, ast.Call)):
        return
    if not isinstance(node.func, ast.Attribute) or step.name.endswith("_") or not node.col_offset:
        return
    is_method = dotted_name(node.func.value) != ("torch",)
    name = dotted_name(node.func.value if is_method else next(iter(node.args), None))
    scope = frame.function.code.node if frame.function else frame.module.tree
    if (
        name
        and scope
        and _is_read_next(scope, node, name)
        and not raising.handler_for(step.run, raising.SHAPE_ERRORS)
    ):
        report(step, f"gives a new tensor, which is dropped, and leaves {'.'.join(name)} as it is; assign it")


def _is_read_next(scope: ast.AST, statement: ast.Call, name: tuple[str, ...]) -> bool:
    """Whether a later assignment or `return` reads the name."""
    later = (one for one in ast.walk(scope) if isinstance(one, _USING) and one.lineno > statement.lineno)
    return any(
        isinstance(part, (ast.Name, ast.Attribute)) and dotted_name(part) == name
        for one in later
        if one.value
        for part in ast.walk(one.value)
    )
