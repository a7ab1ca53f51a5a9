"""What a tensor tells of itself, and torch's values that are about tensors: sizes and dtypes."""

from __future__ import annotations

from typing import Literal, cast

from typed_nn.checker.diagnostics import findings
from typed_nn.checker.evaluator import registry
from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.evaluator.operations import sequences
from typed_nn.checker.evaluator.registry import ArrayLibrary, native, reading
from typed_nn.checker.library.layouts import naming
from typed_nn.checker.library.python import numbers
from typed_nn.checker.source import mutations
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import any_of_values
from typed_nn.checker.values.objects import MISSING, Class, Keywords, OpenTuple, Value
from typed_nn.checker.values.operators import Operator
from typed_nn.checker.values.tuples import ManyAxes, Size, has_many
from typed_nn.rules.layouts import refilled
from typed_nn.rules.needs import Fault, Violation
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Tensor, unknown_tensor
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.dtypes import FLOATING, DType
from typed_nn.shapes.sizes import Dim

registry.ARRAYS["torch"] = ArrayLibrary("Tensor", has_in_place_forms=True)
registry.SETTERS["torch:data"] = lambda run, tensor, data: flow.collapse(run, data)
_RESHAPING = "resize resize_as set as_strided squeeze unsqueeze t transpose swapaxes swapdims"
mutations.RESETTING_METHODS.update({f"{name}_": "data" for name in _RESHAPING.split()}, materialize="data")
mutations.RESETTING_ARGUMENTS.update(swap_tensors="data", out="data")


@reading("torch:shape", "numpy:shape")
def _shape(run: Run, tensor: Tensor) -> Value:
    read = map(naming.measured, tensor.shape, tensor.layout.axes)
    sizes = tuple([ManyAxes(size) if isinstance(size, Axes) else size for size in read])
    return OpenTuple(sizes) if has_many(sizes) else Size(sizes) if tensor.library == "torch" else sizes


@native("torch:size")
def _size(run: Run, tensor: Tensor, dim: Value = None) -> Value:
    shape = _shape(run, tensor)
    if dim is None:
        return shape
    size = sequences.item_at(run, sequences.items_of(run, shape), flow.collapse(run, dim))
    return (
        findings.fail(run, Violation(Fault(f"asks for axis {dim!r} of {tensor}")))
        if size is MISSING
        else size
    )


@reading("torch:ndim", "numpy:ndim")
@native("torch:dim", "torch:ndimension")
def _rank(run: Run, tensor: Tensor) -> Value:
    return cast(
        "Dim", naming.measured(sequences.counted(run, sequences.items_of(run, _shape(run, tensor))), ())
    )


@reading("torch:dtype", "numpy:dtype")
def _dtype(run: Run, tensor: Tensor) -> Value:
    return tensor.dtype


@reading("torch:device")
def _device(run: Run, tensor: Tensor) -> Value:
    return tensor.device


@reading("torch:data")
def _data(run: Run, tensor: Tensor) -> Value:
    if not tensor.holds_elements:
        return tensor.with_layout(refilled(tensor.layout))
    return calls.call_method(run, tensor, "detach")


@reading("torch:grad")
def _grad(run: Run, tensor: Tensor) -> Value:
    return any_of_values([tensor.with_shape(tensor.shape), None])


@native("torch:type", raw=True)
def _type(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    """`x.type(torch.FloatTensor)` takes the dtype and device of what that constructor makes."""
    if len(args) == 2 and isinstance(args[1], Operator):
        return calls.call_method(run, args[0], "type_as", calls.call(run, args[1], [], {}))
    cls = imports.named(run, "torch", "Tensor")
    return calls.call(run, cls.find("type") if isinstance(cls, Class) else cls, args, kwargs)


@native("tuple.numel")
def _numel(run: Run, size: Value) -> Value:
    return numbers.product(run, size)


@native("_checker.new_size")
def _new_size(run: Run, cls: Value, sizes: Value = ()) -> Value:
    items = sequences.consume(run, sizes)
    return OpenTuple(items) if has_many(items) else Size(items)


@reading("dtype.is_floating_point")
def _is_floating(run: Run, dtype: DType) -> Value:
    return dtype.must_be(FLOATING) or (
        dtype.may_be(FLOATING) and run.unknown(Cause.RUN_TIME, "a dtype that is not known")
    )


def with_role(run: Run, data: Value, role: Literal["parameter", "buffer"]) -> Value:
    if data is None:
        return None
    tensor = data if isinstance(data, Tensor) else unknown_tensor()
    return Tensor(tensor.shape, tensor.dtype, tensor.device, role=role)


@native("_checker.new_parameter")
def _new_parameter(run: Run, cls: Value, data: Value = None, requires_grad: Value = True) -> Value:
    return with_role(run, flow.collapse(run, data), "parameter") or Tensor((0,), role="parameter")


@native("_checker.set_default_dtype")
def _set_default_dtype(run: Run, dtype: Value) -> None:
    """The defaults are global, so they live in the heap, where importers and later runs find them."""
    run.heap.write(run.importer.defaults, DType, dtype if isinstance(dtype, DType) else FLOATING)


@native("_checker.get_default_dtype")
def _get_default_dtype(run: Run) -> Value:
    return run.judge.default_dtype
