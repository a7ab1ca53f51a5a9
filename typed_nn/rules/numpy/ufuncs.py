"""numpy's elementwise functions and operators. The elements of small constant arrays are followed."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, Literal

from typed_nn.rules.basics import is_sequence
from typed_nn.rules.broadcasting import broadcast_shapes, stretch_to
from typed_nn.rules.needs import Fault, Needs, Undecided
from typed_nn.rules.numpy.arrays import (
    Number,
    Result,
    as_array,
    as_dtype,
    new_array,
    settled,
    unknown_element,
)
from typed_nn.rules.promotion import (
    INEXACT,
    INTEGRAL,
    PYTHON_NUMBER,
    can_cast,
    dtype_fault,
    promote,
    to_floating,
    to_real,
)
from typed_nn.rules.values import Tensor, Unknown, UnknownFloat, undetermined
from typed_nn.shapes.dtypes import ANY_DTYPE, BOOL, FLOAT64, DType, dtype
from typed_nn.shapes.sizes import Expr, maximum, minimum

Kind = Literal["same", "arithmetic", "floating", "quotient", "bool", "real"]


def _power(base: Any, exponent: Any) -> object:
    if isinstance(exponent, (int, float)) and abs(exponent) > 64:
        raise OverflowError
    return base**exponent


def _extreme(of_numbers: Callable[..., object], of_sizes: Callable[..., object]) -> Callable[..., object]:
    def pick(a: Number, b: Number) -> object:
        return (of_numbers if isinstance(a, float) or isinstance(b, float) else of_sizes)(a, b)

    return pick


def _whole(rounding: Callable[[float], int]) -> Callable[[Number], Number]:
    return lambda number: number if isinstance(number, Expr) else rounding(number)


# Only functions that Python and numpy round alike, or whose usual arguments give exact results.
_ON_NUMBERS: dict[str, Callable[..., object]] = {
    **{
        name: getattr(operator, name)
        for name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "neg", "pos")
    },
    **{name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")},
    **{name: getattr(math, name) for name in ("sqrt", "exp", "log", "log2", "log10", "sin", "cos", "tanh")},
    **{name: _whole(getattr(math, name)) for name in ("ceil", "floor", "trunc")},
    **{name: getattr(math, name) for name in ("isnan", "isinf", "isfinite")},
    "round": _whole(round),
    "abs": abs,
    "pow": _power,
    "square": lambda number: number * number,
    "maximum": _extreme(max, maximum),
    "minimum": _extreme(min, minimum),
}


def _elements(fold: str | None, arrays: Sequence[Tensor]) -> list[Number] | None:
    columns = [array.content for array in arrays if array.content]
    if fold is None or len(columns) < len(arrays):
        return None
    if fold in ("eq", "ne") and any(isinstance(element, Expr) for column in columns for element in column):
        return None
    results: list[Number] = []
    for index in range(max(map(len, columns))):
        try:
            result = _ON_NUMBERS[fold](*(column[index % len(column)] for column in columns))
        except (ArithmeticError, TypeError, ValueError):
            return None
        if not isinstance(result, (int, float, Expr)):
            return None
        results.append(result)
    return results


def common_dtype(needs: Needs, operands: Sequence[object], arrays: Sequence[Tensor]) -> DType:
    """Python's numbers adapt to the arrays. So do numpy's scalars, but only before numpy 2."""
    if any(array.dtype == ANY_DTYPE for array in arrays):
        return ANY_DTYPE
    weak = [isinstance(operand, PYTHON_NUMBER) for operand in operands]
    if all(weak):
        return promote(needs, *arrays)
    result = promote(
        needs, *(o if is_weak else a for o, a, is_weak in zip(operands, arrays, weak, strict=True))
    )
    with_axes = [array for array in arrays if array.shape]
    if with_axes and len(with_axes) + sum(weak) < len(arrays):
        older = promote(needs, *with_axes)
        if older.must_be(INEXACT) or result.must_be(INTEGRAL):
            return result.union(older)
    return result


def _result_dtype(needs: Needs, common: DType, kind: Kind) -> DType:
    if kind == "bool":
        return BOOL
    if kind == "quotient" and common.may_be(INTEGRAL):
        return DType(common.names & INEXACT.names).union(FLOAT64)
    if kind == "floating":
        return to_floating(needs, common, "numpy")
    if kind == "arithmetic" and common.may_be(BOOL):
        return common.union(dtype("int8"))
    return to_real(common) if kind == "real" else common


def _is_understood(operand: object) -> bool:
    """Anything else may take the operation over, as a data frame or a torch tensor does."""
    if isinstance(operand, Tensor):
        return operand.library == "numpy"
    return isinstance(operand, PYTHON_NUMBER) or is_sequence(operand)


def apply(
    needs: Needs, operands: Sequence[object], kind: Kind, fold: str | None, dtype: object = None
) -> Result:
    if not all(map(_is_understood, operands)):
        return _with_foreign(needs, operands, kind)
    arrays = [as_array(needs, operand) for operand in operands]
    shape = broadcast_shapes(needs, [array.shape for array in arrays])
    natural = _result_dtype(needs, common_dtype(needs, operands, arrays), kind)
    result = new_array(shape, as_dtype(dtype, natural), _elements(fold, arrays))
    if result.content is None and not any(
        isinstance(operand, Tensor) or is_sequence(operand) for operand in operands
    ):
        return unknown_element(result.dtype)
    return settled(result)


def _with_foreign(needs: Needs, operands: Sequence[object], kind: Kind) -> Result:
    tensors = [operand for operand in operands if isinstance(operand, Tensor) and operand.library == "torch"]
    if not tensors or not all(isinstance(operand, Tensor) or _is_understood(operand) for operand in operands):
        return undetermined("an operand of a numpy function is not known")
    shape = broadcast_shapes(needs, [as_array(needs, operand).shape for operand in operands])
    return Tensor(shape, BOOL if kind == "bool" and len(operands) > 1 else ANY_DTYPE, tensors[0].device)


def unary(needs: Needs, input: object, kind: Kind, fold: str | None = None, dtype: object = None) -> Result:
    return apply(needs, (input,), kind, fold, dtype)


def binary(
    needs: Needs, input: object, other: object, kind: Kind, fold: str | None = None, dtype: object = None
) -> Result:
    return apply(needs, (input, other), kind, fold, dtype)


def reflected(needs: Needs, input: object, other: object, kind: Kind, fold: str | None = None) -> Result:
    return apply(needs, (other, input), kind, fold)


def refuse_tensor(input: Tensor, other: object) -> None:
    if isinstance(other, Tensor) and other.library == "torch":
        # What einops makes of an unknown value has no dtype, and its library is only a guess.
        if ANY_DTYPE in (input.dtype, other.dtype):
            raise Undecided("an array may meet a torch tensor")
        raise dtype_fault(f"cannot combine {input} with the torch {other}; convert one of them")


def refusing(needs: Needs, input: Tensor, other: object, kind: Kind, fold: str | None = None) -> Result:
    """An operator that fails when an array stands to the left of a torch tensor. A numpy scalar may."""
    if input.rank:
        refuse_tensor(input, other)
    return binary(needs, input, other, kind, fold)


def in_place(needs: Needs, input: Tensor, other: object, kind: Kind, fold: str | None = None) -> Result:
    if input.rank is None and not input.shape[1:]:
        return input.with_dtype(ANY_DTYPE)
    if not input.shape:  # A scalar is not changed, but replaced.
        return binary(needs, input, other, kind, fold)
    if not _is_understood(other):
        if isinstance(other, Tensor):
            raise Undecided("an array is updated with a torch tensor")
        return input.with_shape(input.shape)
    update = as_array(needs, other)
    stretch_to(
        needs, update.shape, input.shape, lambda: Fault(f"cannot update {input} in place with {update}")
    )
    result = _result_dtype(needs, common_dtype(needs, (input, other), (input, update)), kind)
    if not can_cast(result, input.dtype):
        raise dtype_fault(f"cannot write a {result} result into {input.dtype} {input}")
    return input.with_shape(input.shape)


def is_fraction(needs: Needs, input: object) -> bool:
    """A float that may be a quotient of sizes, such as `h / 2`, which `math` rounds to a size."""
    return isinstance(input, UnknownFloat)


def rounded(needs: Needs, input: object, fold: str, decimals: object = 0) -> Result:
    """`ceil`, `floor` and `trunc` give floats for integers before numpy 2.1; the value is the same."""
    result = apply(needs, (input,), "same", fold if decimals == 0 else None)
    if isinstance(result, Tensor) and result.content is None and result.dtype.may_be(INTEGRAL):
        return result.with_dtype(result.dtype.union(to_floating(needs, result.dtype, "numpy")))
    return result


def clip(
    needs: Needs, input: object, min: object, max: object, a_min: object = None, a_max: object = None
) -> Result:
    steps = [("maximum", a_min), ("maximum", min), ("minimum", a_max), ("minimum", max)]
    steps = [(fold, bound) for fold, bound in steps if bound is not None]
    bounds = [bound for _, bound in steps]
    if all(isinstance(operand, PYTHON_NUMBER) for operand in (input, *bounds)):
        result = apply(needs, (input,), "same", "pos")
        for fold, bound in steps:
            result = apply(needs, (result, bound), "same", fold)
        return result
    # Whatever a bound is, the result is of the kind of the array.
    bounds = [
        as_array(needs, bound) if type(bound) is Unknown and _has_axes(input) else bound for bound in bounds
    ]
    return apply(needs, (input, *bounds), "same", None)


def _has_axes(value: object) -> bool:
    return isinstance(value, Tensor) and bool(value.shape)


def where(needs: Needs, condition: object, x: object, y: object) -> Tensor:
    mask, *choices = (as_array(needs, operand) for operand in (condition, x, y))
    shape = broadcast_shapes(needs, [array.shape for array in (mask, *choices)])
    return new_array(shape, common_dtype(needs, (x, y), choices))


def interp(needs: Needs, input: object) -> Tensor:
    return new_array(as_array(needs, input).shape, FLOAT64.union(dtype("complex128")))


def same_shaped(needs: Needs, input: object, kind: str | None = None) -> Tensor:
    """Functions that move or replace the elements of their first argument."""
    source = as_array(needs, input)
    return new_array(source.shape, source.dtype if kind is None else dtype(kind))
