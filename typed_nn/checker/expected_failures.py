"""Code that is meant to fail, as in a test. The names of its managers and decorators tell."""

from __future__ import annotations

import ast
import re

from typed_nn.checker import findings
from typed_nn.checker.heap import Value
from typed_nn.checker.objects import External, Function, Module

_SWALLOWING_MANAGER = re.compile(r"raises|suppress|expect|fail", re.IGNORECASE)
_ENTERED_LATER = re.compile(rf"enter_context\([\s\w.]*(?:{_SWALLOWING_MANAGER.pattern})", re.IGNORECASE)
_DECORATOR = re.compile(r"@.*\b(?:xfail|expectedFailure)")
_ASSERTION = re.compile(r"(?:\braises|assertRaises\w*)\(")


def may_swallow(module: Module, block: ast.stmt, expression: ast.expr, manager: Value) -> bool:
    """Whether a manager that is not followed may swallow an exception, as `pytest.raises` does."""
    named = expression.func if isinstance(expression, ast.Call) else expression
    name = manager.path if isinstance(manager, External) else findings.excerpt(named)
    if "ExitStack" in name:
        return _found(_ENTERED_LATER, module, block.lineno, block.end_lineno)
    return bool(_SWALLOWING_MANAGER.search(name))


def is_marked(function: Function) -> bool:
    node = function.code.node
    first = min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", ()))])
    return _found(_DECORATOR, function.module, first, node.lineno)


def asserts_an_error(function: Function) -> bool:
    """If so, it may define a wrong function on purpose, to see it raise."""
    node = function.code.node
    return _found(_ASSERTION, function.module, node.lineno + 1, node.end_lineno)


def _found(pattern: re.Pattern[str], module: Module, first: int, last: int | None) -> bool:
    return bool(pattern.search("\n".join(module.lines[first - 1 : last])))
