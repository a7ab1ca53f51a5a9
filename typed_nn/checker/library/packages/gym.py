"""What is known of the older `gym` beyond its stubs."""

from __future__ import annotations

import ast

from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Value


@native("_checker.results_of_step")
def _results_of_step(run: Run) -> Value:
    """How many names the calling file unpacks each `step` into, or None. That shows the version it needs."""
    tree, counts = run.user_frame().module.tree, set()
    for node in ast.walk(tree) if tree else ():
        match node:
            case ast.Assign([ast.Tuple(names)], ast.Call(ast.Attribute(attr="step"))):
                counts.add(None if any(isinstance(name, ast.Starred) for name in names) else len(names))
    return counts.pop() if len(counts) == 1 else None
