"""Slips that no rule sees: a tuple for a tensor, a float for a size, a size set on a built layer."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from typed_nn.checker.diagnostics import findings
from typed_nn.checker.evaluator import hooks
from typed_nn.checker.state.diagnostic_log import Candidate
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import is_size
from typed_nn.checker.values.objects import Collection, Function, Instance, Value
from typed_nn.checker.values.operators import Operator
from typed_nn.checker.values.tuples import is_tuple
from typed_nn.checker.values.unknowns import Ratio
from typed_nn.rules.needs import Fault
from typed_nn.rules.values import Many, Tensor

_OPERANDS = frozenset({"Tensor", "Tensor | float | Unknown"})
_SIZES = frozenset({"Size", "Sizes", "Size | Sizes"})
_WEIGHT_AXES = {"out_features": 0, "in_features": 1, "out_channels": 0, "in_channels": 1}


class _Resized(dict[Instance, tuple[Tensor, Candidate | None]]):
    """For each layer that was assigned a size: its weight then, and the finding should that stay."""


def wrong_input(layer: Instance, value: Value) -> Fault | None:
    """A layer of torch's that is given a sequence of tensors, as an LSTM returns, in place of one."""
    if type(value) is Tensor:
        # Some of numpy's functions give a tensor back, but then nothing is known of its dtype.
        is_array = value.library == "numpy" and value.dtype.exact and _runs_as_written(layer)
        return (
            Fault(f"takes a tensor, but gets {value}", notes=("`torch.from_numpy` makes it one",))
            if is_array
            else None
        )
    if type(value) is tuple or (type(value) is Collection and value.kind == "list"):
        items = value.items if isinstance(value, Collection) else value
        if items and type(items[0]) is Tensor and _runs_as_written(layer):
            kind = "tuple" if type(value) is tuple else "list"
            return Fault(f"takes one tensor, but gets a {kind} whose first item is {items[0]}")
    return None


def _runs_as_written(layer: Instance) -> bool:
    """Whether a layer of torch's computes on its input, with no hook or patch in the way."""
    forward, cls = layer.cls.find("forward"), layer.cls
    is_torchs = type(forward) is Operator or (isinstance(forward, Function) and forward.module.stub)
    computes = cls.module.name.startswith(("torch.nn.modules.", "typed_nn.nn")) and cls.name != "Identity"
    return bool(is_torchs) and computes and "_hooks" not in layer.store and "forward" not in layer.store


@hooks.operator_refused.register
def _misfit(operator: Operator, args: Sequence[Value]) -> Fault | None:
    """Why no signature of an operator suits its arguments, where that is a well-known slip."""
    for position, value in enumerate(args):
        if isinstance(value, Many):
            break
        wanted = {_annotation_at(definition, position) for definition in operator.definitions} - {None}
        items = value.items if isinstance(value, Collection) else value if is_tuple(value) else (value,)
        if wanted and wanted <= _OPERANDS and is_tuple(value) and items and type(items[0]) is Tensor:
            return Fault(f"takes one tensor, but gets a tuple whose first item is {items[0]}")
        if wanted and wanted <= _SIZES and any(type(item) in (float, Ratio) for item in items):
            return Fault(
                "takes integer sizes, but gets a float", notes=("`/` gives a float, `//` an integer",)
            )
    return None


def _annotation_at(definition: ast.FunctionDef, position: int) -> str | None:
    spec = definition.args
    named = [*spec.posonlyargs, *spec.args]
    parameter = named[position] if position < len(named) else spec.vararg
    if parameter is None:
        return None
    return ast.unparse(parameter.annotation) if parameter.annotation else "Any"


@hooks.attribute_replaced.register
def _check_reassignment(run: Run, layer: Instance, name: str, value: Value) -> None:
    """Note `fc.out_features = 10`. It is reported unless the weight is replaced too."""
    axis, weight = _WEIGHT_AXES.get(name), layer.store.get("weight")
    if axis is None or not isinstance(weight, Tensor) or not is_size(value) or not layer.cls.module.stub:
        return
    weight = run.versions.current(weight)
    size = weight.shape[axis] if len(weight.shape) > axis else None
    if name == "in_channels" and layer.store.get("groups") != 1:
        return
    if (
        isinstance(size, int)
        and isinstance(value, int)
        and size != value
        and "Transpose" not in layer.cls.name
    ):
        text = f"is set to {value}, but the weight of the built {layer.cls.name} stays {weight}"
        fault = Fault(text, (size,), ("replace the layer to change its size",), "shape-suspect")
        run.state(_Resized)[layer] = weight, findings.candidate(run, fault)


@hooks.late_findings.register
def _stale_sizes(run: Run) -> list[Candidate]:
    """The reassigned sizes whose layers did not get a new weight to match."""
    return [
        found
        for layer, (weight, found) in run.state(_Resized).items()
        if found and _has_weight_like(run, layer, weight)
    ]


def _has_weight_like(run: Run, layer: Instance, weight: Tensor) -> bool:
    now = layer.store.get("weight")
    return isinstance(now, Tensor) and run.versions.current(now).shape == weight.shape
