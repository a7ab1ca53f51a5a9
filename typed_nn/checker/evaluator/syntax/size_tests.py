"""Reports an `assert` or a `raise` that the sizes at hand are certain to trigger.

Code raises for many reasons that are no mistakes in shapes. So this is reported only where the test that
decided it compared a size that was read off a tensor.
"""

from __future__ import annotations

import ast

from typed_nn.checker.diagnostics import findings
from typed_nn.checker.evaluator.operations import arithmetic, truth
from typed_nn.checker.evaluator.syntax import expressions
from typed_nn.checker.source.excerpts import excerpt
from typed_nn.checker.state.flow import Test
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import are_sizes, is_size
from typed_nn.checker.values.objects import Value
from typed_nn.checker.values.tuples import is_tuple
from typed_nn.rules.needs import Fault
from typed_nn.shapes.axes import show_shape, show_size


class SizeTests:
    is_incidental = True

    def __init__(self) -> None:
        self.count = 0  # How many comparisons have had such a size on one side.


def note_comparison(run: Run, *operands: Value) -> None:
    for operand in operands:
        if (
            any(map(arithmetic.is_measured, operand))
            if is_tuple(operand)
            else arithmetic.is_measured(operand)
        ):
            run.state(SizeTests).count += 1
            return


def condition(run: Run, node: ast.expr) -> tuple[Test, bool]:
    """The truth of an expression, and whether it rests on a tensor's sizes."""
    tests = run.state(SizeTests)
    before = tests.count
    return truth.condition(run, node), tests.count > before


def report_raise(run: Run, node: ast.Raise, exception: ast.expr, test: ast.expr) -> None:
    run.frame.node = node
    fault = Fault(f"raises {ast.unparse(exception)} for these sizes", notes=_describe(run, test))
    findings.report(run, fault, subject=findings.function_name(run))


def report_assert(run: Run, node: ast.Assert) -> None:
    run.frame.node = node
    fault = Fault("fails for these sizes", notes=_describe(run, node.test))
    findings.report(run, fault, subject=f"`assert {excerpt(node.test)}`")


def _describe(run: Run, test: ast.expr) -> tuple[str, ...]:
    """The sizes that a test compares, for a note: "x.shape[1] is 4"."""
    told = []
    for node in ast.walk(test):
        operands = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
        for operand in [node.left, node.right] if isinstance(node, ast.BinOp) else operands:
            if isinstance(operand, ast.Constant):
                continue
            value = expressions.evaluate(run, operand)
            if is_size(value):
                told.append(f"{excerpt(operand)} is {show_size(value)}")
            elif is_tuple(value) and are_sizes(value):
                told.append(f"{excerpt(operand)} is {show_shape(tuple(value))}")
    return (", ".join(dict.fromkeys(told)),) if told else ()
