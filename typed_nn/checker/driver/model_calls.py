"""A model and its inputs, as `summary` and the setting `models` describe them."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.evaluator.syntax import expressions
from typed_nn.checker.library.torch import module_tree, nn_module
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import (
    MISSING,
    Class,
    Function,
    Instance,
    Module,
    Value,
)
from typed_nn.checker.values.unknowns import reason_of
from typed_nn.rules import matching
from typed_nn.rules.matching import Bindings
from typed_nn.rules.values import Tensor
from typed_nn.shapes import patterns
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.sizes import Role, Symbol


def build(run: Run, module: Module, expression: ast.expr) -> Instance:
    """Evaluate the expression with the module's names, and give the model in eval mode. Raises ValueError."""
    script = run.frame.module
    script.stars.append(module)
    for node in ast.walk(expression):
        if not isinstance(node, ast.Name):
            continue
        value = imports.member(run, module, node.id)
        # The arguments may need what the file does not import: `argparse.Namespace(...)`, or another layer.
        if value is not MISSING or isinstance(value := imports.top_level(run, node.id), Module):
            script.store[node.id] = value
    model = flow.collapse(run, expressions.evaluate(run, expression))
    if isinstance(model, Class | Function):
        model = flow.collapse(run, calls.call(run, model, [], {}))
    if not module_tree.is_module(model):
        raise ValueError(
            f"{ast.unparse(expression)} gives no known module: {reason_of(model).text or 'it is none'}"
        )
    if run.diagnostics.refused:
        raise ValueError(f"the arguments do not suit {run.diagnostics.refused}")
    nn_module.set_training(run, model, False)
    return model


def inputs(run: Run, described: Sequence[tuple[str, str | None]]) -> list[Value]:
    """Tensors of these shapes and dtypes, in which one name is one size. Raises ValueError."""
    bindings = Bindings()
    return [_input(run, bindings, *given) for given in described]


def _input(run: Run, bindings: Bindings, shape: str, dtype_name: str | None) -> Tensor:
    dtype = imports.named(run, "torch", dtype_name or "float32")
    if not isinstance(dtype, DType):
        raise ValueError(f"{dtype_name!r} is not one of torch's element types")
    axes = patterns.checked_axes(patterns.parse_size(size) for size in shape.split(",") if shape.strip())
    return matching.instantiate(
        patterns.Pattern(axes, dtype),
        bindings,
        lambda name: Symbol(name, Role.NAME, True),
        lambda name: (Axes(name),),
    )
