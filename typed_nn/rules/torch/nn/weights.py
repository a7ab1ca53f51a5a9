"""Making a layer's parameters, and holding its arguments to their sizes, dtype and device."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from typed_nn.rules.broadcasting import same_shape
from typed_nn.rules.needs import Fault, Needs, Violation
from typed_nn.rules.promotion import INEXACT, common_device
from typed_nn.rules.torch.nn.layer_arguments import as_flag, as_shape, at_least, refuse_negative
from typed_nn.rules.values import ANY_DEVICE, Device, Tensor, Unknown, undetermined
from typed_nn.shapes.axes import Shape, show_shape, show_size
from typed_nn.shapes.claims import eq
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.sizes import Dim, exact_quotient

MaybeTensor: TypeAlias = Tensor | Unknown | None


class Factory(NamedTuple):
    """Where a constructor's `device` and `dtype` put the layer's tensors."""

    dtype: DType
    device: Device

    def parameter(self, shape: Shape) -> Tensor:
        return Tensor(shape, self.dtype, self.device, role="parameter")

    def optional(self, shape: Shape, wanted: bool | None) -> MaybeTensor:
        if wanted is None:
            return undetermined("whether the layer has this parameter is not known")
        return self.parameter(shape) if wanted else None

    def buffer(self, shape: Shape, wanted: bool | None) -> MaybeTensor:
        if wanted is None:
            return undetermined("whether the layer has this buffer is not known")
        return Tensor(shape, self.dtype, self.device, role="buffer") if wanted else None


def factory(needs: Needs, device: object, dtype: object) -> Factory:
    if dtype is None:
        dtype = needs.default_dtype
    if device is None:
        device = needs.default_device
    return Factory(
        dtype if isinstance(dtype, DType) else INEXACT, device if isinstance(device, Device) else ANY_DEVICE
    )


def parameter(
    needs: Needs, shape: object, device: object = None, dtype: object = None, wanted: object = True
) -> MaybeTensor:
    sizes = as_shape(shape, "a parameter's size")
    refuse_negative(needs, "each size", *sizes)
    return factory(needs, device, dtype).optional(sizes, as_flag(wanted))


def materialize(needs: Needs, input: MaybeTensor, shape: object) -> MaybeTensor:
    """A lazy layer's parameter or buffer, once its sizes are known."""
    if not isinstance(input, Tensor):
        return input
    return Tensor(as_shape(shape, "a size"), input.dtype, input.device, role=input.role)


def share(needs: Needs, total: Dim, parts: Dim, total_name: str, parts_name: str) -> Dim:
    """The size of each of the equal parts, such as groups or heads, that `total` must split into."""
    if parts == 1:
        return total
    at_least(needs, 1, parts_name, parts)
    if (part := quotient(total, parts)) is not None:
        return part

    def uneven() -> Fault:
        text = f"cannot split {total_name}={show_size(total)} into {parts_name}={show_size(parts)}"
        if isinstance(total, int) and isinstance(parts, int):
            text += f": {total} % {parts} = {total % parts}"
        return Fault(text, (total, parts))

    needs.require(eq(total % parts, 0), uneven)
    return total // parts


def quotient(total: Dim, parts: Dim) -> Dim | None:
    """`total / parts`, where that leaves no remainder for any size."""
    if isinstance(total, int) and isinstance(parts, int):
        return total // parts if parts and total % parts == 0 else None
    return 1 if total == parts else exact_quotient(total, parts)


def has_shape(needs: Needs, tensor: MaybeTensor, wanted: Shape, name: str, *notes: str) -> None:
    """An optional argument, such as a bias or a hidden state, whose whole shape is prescribed."""
    if isinstance(tensor, Tensor) and tensor.shape != wanted:
        same_shape(
            needs,
            tensor.shape,
            wanted,
            lambda: Fault(f"takes {name} Tensor{show_shape(wanted)}, but gets {tensor}", notes=notes),
        )


def same_size(needs: Needs, got: Dim, wanted: Dim, text: str) -> Dim:
    return needs.equal(got, wanted, lambda: Fault(text, (wanted, got)))


def applied(needs: Needs, shape: Shape, input: Tensor, *weights: MaybeTensor) -> Tensor:
    """The result of a kernel that wants its input and all its weights in one dtype, on one device."""
    dtype = input.dtype
    for weight in weights:
        if isinstance(weight, Tensor) and weight.dtype != dtype:
            dtype = _shared_dtype(needs, input, dtype, weight)
    return Tensor(shape, needs.recast(dtype), shared_device(needs, input, *weights))


def _shared_dtype(needs: Needs, input: Tensor, dtype: DType, weight: Tensor) -> DType:
    shared = needs.recast(dtype).names & needs.recast(weight.dtype).names
    if not shared:
        raise mixed_dtypes(input.with_dtype(dtype), weight)
    return DType(shared)


def mixed_dtypes(input: Tensor, weight: Tensor) -> Violation:
    text = f"has {weight.dtype} weights, but gets {input.dtype} {input}"
    return Violation(Fault(text, code="shape-dtype"))


def shared_device(needs: Needs, input: Tensor, *others: MaybeTensor) -> Device:
    for other in others:
        if isinstance(other, Tensor) and other.device != input.device:
            return common_device(needs, input, *(each for each in others if isinstance(each, Tensor)))
    return input.device
