"""What runs, but is almost surely wrong, where telling takes more than one operator's arguments."""

from __future__ import annotations

from typing import Any

from typed_nn.checker import findings
from typed_nn.checker.heap import Value
from typed_nn.checker.joining import is_size
from typed_nn.checker.objects import Instance
from typed_nn.checker.operators import Operator
from typed_nn.checker.run import Run
from typed_nn.rules.needs import Fault
from typed_nn.rules.values import Tensor

_WEIGHT_AXES = {"out_features": 0, "in_features": 1, "out_channels": 0}


def note_output(run: Run, layer: Instance, output: Tensor) -> None:
    if output.shape[-1:] == (1,) and layer.cls.name == "Linear":
        run.single_outputs.add(output)


def check_softmax(
    run: Run, operator: Operator, args: list[Value], kwargs: dict[Any, Value], result: Value
) -> None:
    scores = args[0] if args else None
    if operator.name not in ("softmax", "log_softmax") or not isinstance(scores, Tensor):
        return
    dim = args[1] if len(args) > 1 else kwargs.get("dim", kwargs.get("axis"))
    is_last = (
        dim == -1
        or (scores.rank is not None and dim == scores.rank - 1)
        or (dim is None and scores.rank == 2)
    )
    if scores in run.single_outputs and is_last:
        constant = 1 if operator.name == "softmax" else 0
        text = f"is over the single output of a Linear layer, {scores}, so it always gives {constant}"
        findings.report(run, Fault(text, scores.shape[-1:], ("one logit takes a sigmoid",), "shape-suspect"))  # type: ignore[arg-type]


def check_reassignment(run: Run, layer: Instance, name: str, value: Value) -> None:
    """Note `fc.out_features = 10`. It is reported unless the weight is replaced too."""
    axis, weight = _WEIGHT_AXES.get(name), layer.store.get("weight")
    if axis is None or not isinstance(weight, Tensor) or not is_size(value) or not layer.cls.module.stub:
        return
    size = weight.shape[axis] if len(weight.shape) > axis else None
    if (
        isinstance(size, int)
        and isinstance(value, int)
        and size != value
        and "Transpose" not in layer.cls.name
    ):
        text = f"is set to {value}, but the weight of the built {layer.cls.name} stays {weight}"
        fault = Fault(text, (size,), ("replace the layer to change its size",), "shape-suspect")
        run.resized[layer] = weight, findings.candidate(run, fault)


def stale_sizes(run: Run) -> list[findings.Candidate]:
    """The reassigned sizes whose layers did not get a new weight to match."""
    return [
        found
        for layer, (weight, found) in run.resized.items()
        if found and layer.store.get("weight") is weight
    ]
