"""numpy's products, which have torch's shapes but promote their operands."""

from __future__ import annotations

from collections.abc import Sequence

from typed_nn.rules import einsum as einstein
from typed_nn.rules import products
from typed_nn.rules.basics import fixed, least_rank, reach
from typed_nn.rules.broadcasting import broadcast_shapes
from typed_nn.rules.needs import Needs, Undecided
from typed_nn.rules.numpy_arrays import as_array, new_array, own_array
from typed_nn.rules.promotion import dtype_fault, promote
from typed_nn.rules.values import Many, Tensor, Unknown
from typed_nn.shapes.axes import Axes, Shape, numel
from typed_nn.shapes.dtypes import ANY_DTYPE


def _result(needs: Needs, shape: Shape, *factors: Tensor) -> Tensor:
    unknown = any(factor.dtype == ANY_DTYPE for factor in factors)
    return new_array(shape, ANY_DTYPE if unknown else promote(needs, *factors))


def matmul(needs: Needs, input: object, other: object) -> Tensor:
    a, b = own_array(needs, input), own_array(needs, other)
    return _result(needs, products.matmul_shape(needs, a, b), a, b)


def matmul_operator(needs: Needs, input: Tensor, other: object, reflected: bool = False) -> Tensor | Unknown:
    if isinstance(other, Unknown):
        return Unknown(other.reason)  # It may be a sparse matrix or a tensor, with its own product.
    if isinstance(other, Tensor) and other.library == "torch" and not reflected:
        raise dtype_fault(f"cannot multiply {input} by the torch {other}; convert one of them")
    return matmul(needs, other, input) if reflected else matmul(needs, input, other)


def dot(needs: Needs, input: object, b: object) -> Tensor:
    left, right = as_array(needs, input), as_array(needs, b)
    if not left.shape or not right.shape:
        return _result(needs, left.shape or right.shape, left, right)
    if right.rank is None or not least_rank(left.shape):
        return _result(needs, (Axes(),), left, right)
    dims = ((-1,), (0,) if right.rank == 1 else (-2,))
    return _result(needs, products.tensordot_shape(needs, reach(left, -1), right, dims), left, right)


def inner(needs: Needs, input: object, b: object) -> Tensor:
    left, right = as_array(needs, input), as_array(needs, b)
    return _result(needs, products.inner_shape(needs, left, right), left, right)


def outer(needs: Needs, input: object, b: object) -> Tensor:
    left, right = as_array(needs, input), as_array(needs, b)
    return _result(needs, (numel(left.shape), numel(right.shape)), left, right)


def kron(needs: Needs, input: object, b: object) -> Tensor:
    left, right = as_array(needs, input), as_array(needs, b)
    return _result(needs, products.kron_shape(left, right), left, right)


def tensordot(needs: Needs, input: object, b: object, axes: int | Sequence[int | Sequence[int]]) -> Tensor:
    left, right = as_array(needs, input), as_array(needs, b)
    dims = axes if isinstance(axes, int) else [(side,) if isinstance(side, int) else side for side in axes]
    return _result(needs, products.tensordot_shape(needs, left, right, dims), left, right)


def cross(needs: Needs, input: object, b: object) -> Tensor:
    left, right = as_array(needs, input), as_array(needs, b)
    if fixed(left)[-1:] != (3,) or fixed(right)[-1:] != (3,):
        raise Undecided("the vectors may have two components")
    return _result(needs, broadcast_shapes(needs, (left.shape, right.shape)), left, right)


def einsum(needs: Needs, arguments: Sequence[object]) -> Tensor:
    if len(arguments) < 2 or not isinstance(arguments[0], str):
        raise Undecided("the equation is not known")
    if any(isinstance(operand, Many | Axes) for operand in arguments):
        raise Undecided("the number of operands is not known")
    operands = [as_array(needs, operand) for operand in arguments[1:]]
    return _result(
        needs, einstein.summation(needs, einstein.parse_equation(arguments[0]), operands).shape, *operands
    )
