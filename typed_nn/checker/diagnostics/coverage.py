"""Counts the file's operations on tensors, and notes why one lost its shape."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from typed_nn.checker.state.run import Run
from typed_nn.checker.values import display
from typed_nn.checker.values.objects import Collection, Value
from typed_nn.checker.values.tuples import is_tuple
from typed_nn.checker.values.unknowns import External, reason_of
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.values import Tensor

_ITEMS_SEARCHED = 8
_UNKNOWN_SIZE = Reason(Cause.RUN_TIME, "a size depends on values that are not known")


def note_operation(run: Run, node: ast.expr, operands: Sequence[Value], result: Value) -> None:
    recorder = run.frame.recorder
    if recorder is None or recorder.muted:
        return
    is_known = run.diagnostics.last_fault is node or display.is_whole(result)
    recorder.operations[node] = recorder.operations.get(node, False) or is_known
    run.frame.observe(node, "operation", result)
    if recorder.observing and not is_known and (reason := _why_lost(operands, result)):
        recorder.losses.setdefault(node, reason)


def _why_lost(operands: Sequence[Value], result: Value) -> Reason | None:
    """None where the shape was lost earlier, and this operation only passes that on."""
    tensors = [tensor for operand in operands for tensor in tensors_in(operand)]
    if not all(map(display.is_whole, tensors)):
        return None
    reasons = [reason for value in (result, *operands) if (reason := reason_of(value)).text]
    if not reasons:
        return _UNKNOWN_SIZE
    return reasons[0] if tensors or isinstance(result, External) else None


def tensors_in(value: Value) -> list[Tensor]:
    items = value.items if isinstance(value, Collection) else value if is_tuple(value) else (value,)
    return [item for item in items[:_ITEMS_SEARCHED] if isinstance(item, Tensor)]
