"""Operators that work element by element. A stub says which dtypes one `takes`, and what it `gives`."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence

from typed_nn.rules.basics import integers_in
from typed_nn.rules.broadcasting import broadcast_shapes
from typed_nn.rules.needs import Fault, Needs, Violation
from typed_nn.rules.promotion import (
    common_device,
    dtype_fault,
    library_of,
    promote,
    require_dtype,
    require_family,
    result_dtype,
    same_dtype,
    to_complex,
)
from typed_nn.rules.values import Fields, Tensor, Unknown, is_anything, undetermined
from typed_nn.shapes.axes import Shape
from typed_nn.shapes.dtypes import BOOL, INT64, dtype
from typed_nn.shapes.sizes import Dim, Expr

MASK = dtype("bool", "uint8")
_ON_SIZES: dict[str, Callable[[Dim, Dim], Dim]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
}


def operand_shape(operand: object) -> Shape:
    if isinstance(operand, Tensor):
        return operand.shape
    return (
        (operand.axes(may_be_number=True),) if isinstance(operand, Unknown) and is_anything(operand) else ()
    )


def combine(needs: Needs, operands: Sequence[object], gives: str = "same", takes: str = "any") -> Tensor:
    """Broadcasts and promotes tensors and numbers. An Unknown may be either, and None is left out."""
    for operand in operands:
        if isinstance(operand, Tensor):
            require_family(needs, operand, takes)
    library = library_of(*operands)
    return Tensor(
        broadcast_shapes(needs, [operand_shape(operand) for operand in operands]),
        result_dtype(needs, promote(needs, *operands), gives, library),
        common_device(needs, *operands),
        library,
    )


def unary(needs: Needs, input: Tensor, gives: str = "same", takes: str = "any") -> Tensor:
    return input.with_dtype(result_dtype(needs, require_family(needs, input, takes), gives, input.library))


def binary(needs: Needs, input: object, other: object, gives: str = "same", takes: str = "any") -> Tensor:
    return combine(needs, (input, other), gives, takes)


def arithmetic(needs: Needs, input: object, other: object, sign: str, alpha: object = 1) -> Tensor:
    """`+`, `-`, `*` and `//`, which also follow the elements of a small tensor of sizes."""
    takes = "numeric" if sign == "-" and library_of(input, other) == "torch" else "any"
    result = combine(needs, (input, other), takes=takes)
    if result.dtype != INT64 or alpha != 1:
        return result
    left, right = integers_in(input), integers_in(other)
    content = peak = None
    if left and right and not (sign == "//" and 0 in right):
        count = max(len(left), len(right))
        content = tuple(map(_ON_SIZES[sign], left * (count // len(left)), right * (count // len(right))))
    if (
        sign in "+-"
        and isinstance(input, Tensor)
        and input.peak is not None
        and isinstance(other, (int, Expr))
    ):
        peak = _ON_SIZES[sign](input.peak, other)
    return Tensor(result.shape, INT64, result.device, result.library, content=content, peak=peak)


def reflected(needs: Needs, input: object, other: object, sign: str) -> Tensor:
    return arithmetic(needs, other, input, sign)


def divide(needs: Needs, input: object, other: object, rounding_mode: object = None) -> Tensor:
    result = combine(needs, (input, other), "same" if rounding_mode else "floating")
    if isinstance(rounding_mode, Unknown):
        return result.with_dtype(result.dtype.union(result_dtype(needs, result.dtype, "floating")))
    return result


def power(needs: Needs, input: object, exponent: object, gives: str = "same") -> Tensor:
    return combine(needs, (input, exponent), gives)


def heaviside(needs: Needs, input: Tensor, values: Tensor) -> Tensor:
    same_dtype(needs, input, values)
    return combine(needs, (input, values))


def clamp(needs: Needs, input: Tensor, min: object = None, max: object = None) -> Tensor:
    if min is None and max is None and input.library == "torch":
        raise Violation(Fault("takes min, max or both, but gets neither"))
    return combine(needs, (input, min, max))


def lerp(needs: Needs, input: Tensor, end: Tensor, weight: object) -> Tensor:
    return combine(needs, (input, end, weight)).with_dtype(same_dtype(needs, input, end))


def fused(needs: Needs, input: Tensor, tensor1: Tensor, tensor2: Tensor) -> Tensor:
    return combine(needs, (input, tensor1, tensor2))


def where(needs: Needs, condition: Tensor, input: object, other: object) -> Tensor:
    if condition.library == "torch":
        require_dtype(needs, condition, MASK, "a boolean condition")
    operands = condition, input, other
    return Tensor(
        broadcast_shapes(needs, [operand_shape(operand) for operand in operands]),
        promote(needs, condition.with_dtype(BOOL), input, other),
        common_device(needs, *operands),
        library_of(*operands),
    )


def masked_fill(needs: Needs, input: Tensor, mask: Tensor, value: object = 0) -> Tensor:
    require_dtype(needs, mask, BOOL, "a boolean mask")
    if isinstance(value, Tensor) and value.rank not in (0, None):
        raise Violation(Fault(f"takes a scalar value, but gets {value}"))
    shape = broadcast_shapes(needs, (input.shape, mask.shape))
    return Tensor(shape, input.dtype, common_device(needs, input, mask), input.library)


def complex_from(needs: Needs, first: Tensor, second: Tensor) -> Tensor:
    parts = combine(needs, (first, second), takes="floating")
    return parts.with_dtype(to_complex(same_dtype(needs, first, second)))


def cartesian(needs: Needs, real: Tensor, imag: Tensor) -> Tensor:
    return complex_from(needs, real, imag)


def polar(needs: Needs, abs: Tensor, angle: Tensor) -> Tensor:
    return complex_from(needs, abs, angle)


def frexp(needs: Needs, input: Tensor) -> Fields[object]:
    return Fields.of(
        mantissa=unary(needs, input, takes="floating"), exponent=input.with_dtype(dtype("int32"))
    )


def normal(needs: Needs, mean: object, std: object) -> Tensor:
    result = combine(needs, (mean, std))
    return result.with_dtype(mean.dtype) if isinstance(mean, Tensor) else result


def all_close(needs: Needs, input: Tensor, other: Tensor) -> Unknown:
    if not needs.autocast and not input.dtype.may_be(other.dtype):
        raise dtype_fault(f"compares {input.dtype} {input} with {other.dtype} {other}")
    combine(needs, (input, other))
    return undetermined("it depends on the elements of tensors")
