"""Test code: patches, and code that is meant to fail.

Test frameworks are not followed, so their functions are known by name. That is the name which an import
resolves to, or for a method such as `self.assertRaises`, the attribute's.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence

from typed_nn.checker.evaluator import hooks, registry
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.evaluator.operations import attributes
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.source.parsing import last_name
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Class, Function, Keywords, Module, Obj, Scope, Value
from typed_nn.checker.values.unknowns import External
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.values import Unknown

_SWALLOWS = re.compile(r"raises|suppress|expect|fail", re.IGNORECASE)
_MARKS = ("xfail", "expectedFailure")


@native("unittest.mock.patch", "mock.patch", raw=True)
def _patch(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    """What is patched is unknown from here on."""
    path, _, name = args[0].rpartition(".") if args and isinstance(args[0], str) else ("", "", "")
    if path:
        first, *rest = path.split(".")
        is_own = first in ("__main__", run.frame.module.name)
        owner = run.frame.module if is_own else imports.top_level(run, first)
        for part in rest:
            owner = attributes.get(run, owner, part)
        patched = run.unknown(Cause.HAVOC, f"`{path}.{name}` is patched")
        if isinstance(owner, Module):
            attributes.put(run, owner, name, patched)
        elif isinstance(owner, Obj):
            run.heap.write(owner, name, patched)
    return External("unittest.mock.patch()")


for _name in ("object", "dict", "multiple"):
    registry.KNOWN[f"patch.{_name}"] = External(f"unittest.mock.patch.{_name}")


@hooks.unfollowed_call.register
def _patch_attribute(run: Run, args: Sequence[Value], reason: Reason) -> None:
    """The way of `mock.patch.object(owner, "name")` and `monkeypatch.setattr`."""
    if len(args) > 1 and isinstance(args[0], Class | Module) and isinstance(args[1], str):
        attributes.put(run, args[0], args[1], Unknown(reason))


def _name_of(run: Run, scope: Scope, node: ast.expr) -> str:
    """The last part of the name that is called or read."""
    named = node.func if isinstance(node, ast.Call) else node
    value = imports.static_value(run, scope, named)
    return _last_part(value) if isinstance(value, External) else last_name(named)


def _last_part(value: External) -> str:
    return value.path.replace("()", "").rpartition(".")[2]


@hooks.manager_swallows.register
def _may_swallow(run: Run, block: ast.stmt, expression: ast.expr, manager: Value) -> bool:
    name = _last_part(manager) if isinstance(manager, External) else last_name(expression)
    if name not in ("ExitStack", "AsyncExitStack"):
        return bool(_SWALLOWS.search(name))
    entries = (
        node for node in ast.walk(block) if isinstance(node, ast.Call) and last_name(node) == "enter_context"
    )
    return any(_SWALLOWS.search(_name_of(run, run.frame.scope, one)) for call in entries for one in call.args)


def is_marked_to_fail(run: Run, function: Function) -> bool:
    parts = (node for decorator in function.code.decorators for node in ast.walk(decorator))
    names = (node for node in parts if isinstance(node, ast.Name | ast.Attribute))
    return any(_name_of(run, function.scope, name).startswith(_MARKS) for name in names)


def asserts_an_error(run: Run, function: Function) -> bool:
    """If so, it may define a wrong function on purpose, to see it raise."""
    called = (node for node in ast.walk(function.code.node) if isinstance(node, ast.Call))
    names = (_name_of(run, function.scope, call) for call in called)
    return any(name == "raises" or name.startswith("assertRaises") for name in names)
