"""Operators that give a view of their input, or the input itself where they have nothing to do.

So `Parameter(...).float()` is still a parameter, and a change in place to `x.to(device)` may be one to `x`.
"""

from __future__ import annotations

from typed_nn.checker.evaluator import hooks
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import aliases_for
from typed_nn.rules.values import CPU, Tensor

_CONVERSIONS = frozenset(
    {"to", "type", "type_as", "cpu", "cuda", "as_tensor", "asarray", "float", "double", "half", "bfloat16"}
    | {"long", "int", "short", "char", "byte", "bool", "chalf", "cfloat", "cdouble"}
)
MAY_RETURN_INPUT = _CONVERSIONS | (
    {"contiguous", "pin_memory", "to_dense", "to_sparse", "flatten", "real", "positive", "__pos__"}
    | {"conj", "conj_physical", "resolve_conj", "resolve_neg", "atleast_1d", "atleast_2d", "atleast_3d"}
    | {"dropout", "dropout1d", "dropout2d", "dropout3d", "alpha_dropout", "feature_alpha_dropout"}
    | {"sum_to_size", "cartesian_prod", "dequantize", "feature_dropout"}
)


_VIEWING_RULES = (".views", ".reshaping", ".splitting", ".indexing", ".conversion", ".diagonals")


@hooks.operator_applied.register
def _share_elements(run: Run, call: hooks.Application, result: object) -> None:
    """A write to a view may change the known elements of its base, and the other way round."""
    base = call.given[0] if call.given else None
    if type(base) is Tensor and base.holds_elements and call.rule.__module__.endswith(_VIEWING_RULES):
        for view in result if isinstance(result, (tuple, list)) else (result,):
            if type(view) is Tensor and view is not base:
                view.aliases = aliases_for([base])


@hooks.operand_returned.register
def _unconverted(call: hooks.Application, result: Tensor) -> Tensor | None:
    input = call.given[0] if call.name in MAY_RETURN_INPUT and call.given else None
    if not isinstance(input, Tensor) or input.library != "torch" or not _may_be(result, input):
        return None
    if call.name in _CONVERSIONS and _changes_nothing(call, input, result):
        return input
    result.aliases = aliases_for([input])
    result.role = "unsure" if input.role in ("parameter", "unsure") else None
    return None


def _may_be(result: Tensor, input: Tensor) -> bool:
    ranks, devices = {result.rank, input.rank}, (result.device, input.device)
    is_moved = CPU in devices and any(device.is_accelerator for device in devices)
    return (None in ranks or len(ranks) == 1) and result.dtype.may_be(input.dtype) and not is_moved


def _changes_nothing(call: hooks.Application, input: Tensor, result: Tensor) -> bool:
    """The number of a device is not known, so only the CPU is surely the one that it is on."""
    has_options = call.keywords.keys() - {"dtype", "device"} or any(one is True for one in call.given)
    names_device = call.name in ("cpu", "cuda", "type") or any(map(call.arguments.get, ("device", "other")))
    stays = result.device == input.device and (input.device == CPU or not names_device)
    return not has_options and stays and result.dtype == input.dtype and bool(input.dtype.exact)
