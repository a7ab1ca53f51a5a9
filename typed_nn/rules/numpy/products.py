"""numpy's products, which have torch's shapes but promote their operands."""

from __future__ import annotations

from collections.abc import Sequence

from typed_nn.rules.basics import as_vector, fixed, least_rank, ranked, reach
from typed_nn.rules.broadcasting import broadcast_shapes
from typed_nn.rules.needs import Needs, Undecided
from typed_nn.rules.numpy.arrays import as_array, joined_dtype, new_array, own_array
from typed_nn.rules.numpy.ufuncs import refuse_tensor
from typed_nn.rules.promotion import promote_types
from typed_nn.rules.torch import einsum as einstein
from typed_nn.rules.torch import products
from typed_nn.rules.values import Many, Tensor, Unknown
from typed_nn.shapes.axes import Axes, Shape, numel
from typed_nn.shapes.claims import ne
from typed_nn.shapes.dtypes import FLOAT64
from typed_nn.shapes.sizes import maximum, minimum


def _result(shape: Shape, *factors: Tensor) -> Tensor:
    return new_array(shape, joined_dtype(factors))


def matmul(needs: Needs, input: object, other: object) -> Tensor:
    a, b = own_array(needs, input), own_array(needs, other)
    return _result(products.matmul_shape(needs, a, b), a, b)


def matmul_operator(needs: Needs, input: Tensor, other: object, reflected: bool = False) -> Tensor | Unknown:
    if type(other) is Unknown:
        return Unknown(other.reason)  # It may be a sparse matrix or a tensor, with its own product.
    if not reflected:
        refuse_tensor(input, other)
    return matmul(needs, other, input) if reflected else matmul(needs, input, other)


def dot(needs: Needs, input: object, b: object) -> Tensor:
    left, right = as_array(needs, input), as_array(needs, b)
    if not left.shape or not right.shape:
        return _result(left.shape or right.shape, left, right)
    if right.rank is None or not least_rank(left.shape):
        return _result((Axes(),), left, right)
    dims = ((-1,), (0,) if right.rank == 1 else (-2,))
    return _result(products.tensordot_shape(needs, reach(left, -1), right, dims), left, right)


def inner(needs: Needs, input: object, b: object) -> Tensor:
    left, right = as_array(needs, input), as_array(needs, b)
    return _result(products.inner_shape(needs, left, right), left, right)


def outer(needs: Needs, input: object, b: object) -> Tensor:
    left, right = as_array(needs, input), as_array(needs, b)
    return _result((numel(left.shape), numel(right.shape)), left, right)


def kron(needs: Needs, input: object, b: object) -> Tensor:
    left, right = as_array(needs, input), as_array(needs, b)
    return _result(products.kron_shape(left, right), left, right)


def tensordot(needs: Needs, input: object, b: object, axes: int | Sequence[int | Sequence[int]]) -> Tensor:
    left, right = as_array(needs, input), as_array(needs, b)
    dims = axes if isinstance(axes, int) else [(side,) if isinstance(side, int) else side for side in axes]
    return _result(products.tensordot_shape(needs, left, right, dims), left, right)


def cross(needs: Needs, input: object, b: object) -> Tensor:
    left, right = as_array(needs, input), as_array(needs, b)
    if fixed(left)[-1:] != (3,) or fixed(right)[-1:] != (3,):
        raise Undecided("the vectors may have two components")
    return _result(broadcast_shapes(needs, (left.shape, right.shape)), left, right)


def einsum(needs: Needs, arguments: Sequence[object]) -> Tensor:
    if len(arguments) < 2 or not isinstance(arguments[0], str):
        raise Undecided("the equation is not known")
    if any(isinstance(operand, (Many, Axes)) for operand in arguments):
        raise Undecided("the number of operands is not known")
    operands = [as_array(needs, operand) for operand in arguments[1:]]
    return _result(
        einstein.summation(needs, einstein.parse_equation(arguments[0]), operands).shape, *operands
    )


def convolve(needs: Needs, input: object, v: object, mode: str) -> Tensor:
    signal, kernel = as_array(needs, input), as_array(needs, v)
    (n,), (k,) = ranked(as_vector(signal), 1), ranked(as_vector(kernel), 1)
    lengths = {"full": n + k - 1, "same": maximum(n, k), "valid": maximum(n, k) - minimum(n, k) + 1}
    return _result((needs.simplify(lengths[mode]),), signal, kernel)


def covariance(needs: Needs, m: object, rowvar: bool) -> Tensor:
    source = as_array(needs, m)
    if not rowvar and source.rank != 1:
        if not needs.decide(ne(ranked(source, 2)[0], 1)):
            raise Undecided("numpy's versions differ on a single row")
        source = source.with_shape(source.shape[::-1])
    shape = products.covariance(needs, source).shape
    return new_array(shape, promote_types(source.dtype, FLOAT64, "numpy"))
