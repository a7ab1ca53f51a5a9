"""Names in a signature's formulas that nothing could ever give a size."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterator, Sequence

from typed_nn.checker.diagnostics import findings
from typed_nn.checker.state.frames import Frame
from typed_nn.checker.state.run import Run
from typed_nn.checker.values import type_values
from typed_nn.checker.values.objects import Function, Scope, Value
from typed_nn.rules.needs import Fault
from typed_nn.shapes.patterns import Computed, Named


def report(run: Run, function: Function, annotations: Sequence[tuple[ast.AST, Value]]) -> None:
    if not run.recorder or function.module is not run.diagnostics.checked or function.module.stars:
        return
    parts = [(node, shaped) for node, wanted in annotations for shaped in type_values.shaped_parts(wanted)]
    bound = {axis.name for _, shaped in parts for axis in shaped.pattern.axes if isinstance(axis, Named)}
    for node, shaped in parts:
        for formula in (axis for axis in shaped.pattern.axes if isinstance(axis, Computed)):
            causes = [
                f"`{name}` is not an argument of {function.code.name}"
                for name in _read_by_braces(formula)
                if not _is_in_scope(function, name)
            ]
            # jaxtyping's names are often mere documentation, as in "batch heads*size".
            if shaped.uses_type_variables:
                loose = sorted(name for name in formula.names - bound if not _is_in_scope(function, name))
                causes += [f"nothing gives `{name}` a size" for name in loose]
            if causes:
                _report(run, function, node, causes[0])


def _read_by_braces(formula: Computed) -> Iterator[str]:
    for text in formula.braces:
        names = [node for node in ast.walk(ast.parse(text, mode="eval")) if isinstance(node, ast.Name)]
        if all(isinstance(name.ctx, ast.Load) for name in names):
            yield from (name.id for name in names)


def _is_in_scope(function: Function, name: str) -> bool:
    code = function.code
    if name in (*code.parameters.names, code.parameters.vararg, code.parameters.kwarg) or hasattr(
        builtins, name
    ):
        return True
    scope: Scope | None = function.scope
    while scope and name not in scope.store:
        scope = scope.parent
    return scope is not None


def _report(run: Run, function: Function, node: ast.AST, cause: str) -> None:
    frame = Frame(function.module, function.scope)
    frame.node = node
    run.push(frame)
    found = findings.place(run, Fault(f"is malformed: {cause}", code="shape-annotation"))
    run.pop()
    if found and run.recorder:
        run.recorder.candidates.append(found._replace(calls=(), clash=None))
