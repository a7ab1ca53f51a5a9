"""Operators that write into a tensor, which keeps its shape, dtype and device."""

from __future__ import annotations

from typed_nn.rules.broadcasting import stretch_into, stretch_to
from typed_nn.rules.needs import Fault, Needs
from typed_nn.rules.promotion import can_cast, dtype_fault, require_family
from typed_nn.rules.torch.pointwise import combine
from typed_nn.rules.values import Tensor
from typed_nn.shapes.axes import Axes, Shape


def refilled(needs: Needs, input: Tensor, takes: str = "any") -> Tensor:
    """The same tensor, with other elements."""
    require_family(needs, input, takes)
    return Tensor(input.shape, input.dtype, input.device, input.library, role=input.role)


def fits(needs: Needs, target: Tensor, result: Tensor) -> Tensor:
    """An operator's result is written back into its first operand."""
    stretch_to(
        needs,
        result.shape,
        target.shape,
        lambda: Fault(f"gives {result}, which does not fit in place in {target}"),
    )
    if not can_cast(result.dtype, target.dtype):
        raise dtype_fault(
            f"gives {result.dtype} elements, which do not fit in place in {target.dtype} {target}"
        )
    return refilled(needs, target)


def update(needs: Needs, input: Tensor, other: object, gives: str = "same", takes: str = "any") -> Tensor:
    """`input += other` and its kin."""
    return fits(needs, input, combine(needs, (input, other), gives, takes))


def copy(needs: Needs, input: Tensor, src: object) -> Tensor:
    if isinstance(src, Tensor):
        stretch_into(needs, src, input, "the source")
    return refilled(needs, input)


def resize(needs: Needs, input: Tensor, size: Shape) -> Tensor:
    return Tensor(size, input.dtype, input.device, input.library, role=input.role)


def resize_as(needs: Needs, input: Tensor, tensor: Tensor) -> Tensor:
    return resize(needs, input, tensor.shape)


def set_storage(needs: Needs, input: Tensor) -> Tensor:
    return resize(needs, input, (Axes(),))
