"""Products of vectors and matrices, and distances between rows."""

from __future__ import annotations

from collections.abc import Sequence

from typed_nn.rules.basics import (
    as_vector,
    distinct_axes,
    fixed,
    locate,
    ranked,
    replaced,
    single_run,
    size_at,
    trailing,
)
from typed_nn.rules.broadcasting import broadcast_shapes, stretch_to
from typed_nn.rules.needs import Fault, Needs, Undecided, Violation, Why
from typed_nn.rules.promotion import (
    common_device,
    promote,
    promote_types,
    require_dtype,
    same_dtype,
    to_accumulated,
    to_floating,
)
from typed_nn.rules.values import Many, Tensor
from typed_nn.rules.wording import count_axes
from typed_nn.shapes.axes import Axes, Shape, show_shape, show_size
from typed_nn.shapes.claims import any_of, eq, ne
from typed_nn.shapes.dtypes import FLOATING, INTEGER
from typed_nn.shapes.sizes import Dim, unknown_size


def product_of(needs: Needs, shape: Shape, *factors: Tensor) -> Tensor:
    """The result of a kernel that takes its operands in one dtype, on one device."""
    return Tensor(shape, same_dtype(needs, *factors), common_device(needs, *factors))


def _promoted(needs: Needs, shape: Shape, *factors: Tensor) -> Tensor:
    return Tensor(shape, promote(needs, *factors), common_device(needs, *factors))


def contract(needs: Needs, input: Tensor, left: Dim, other: Tensor, right: Dim) -> Dim:
    """The size of `input` and the size of `other` that a product sums over."""

    def why() -> Fault:
        sizes = f"{show_size(left)} and {show_size(right)}"
        return Fault(f"cannot multiply {input} by {other}: the inner sizes {sizes} differ", (left, right))

    if input.role == "parameter" and other.role is None:
        return needs.equal(right, left, why)
    return needs.equal(left, right, why)


def broadcast_batches(needs: Needs, input: Tensor, left: Shape, other: Tensor, right: Shape) -> Shape:
    if not left or not right:
        return left or right

    def why() -> Fault:
        batches = f"{show_shape(left)} and {show_shape(right)}"
        return Fault(f"cannot pair {input} with {other}: the batch axes {batches} do not broadcast")

    return broadcast_shapes(needs, (left, right), why)


def _may_be_vector(tensor: Tensor) -> bool:
    return tensor.rank is None and len(tensor.shape) <= 2


def matmul_shape(needs: Needs, input: Tensor, other: Tensor) -> Shape:
    if not input.shape or not other.shape:
        raise Violation(Fault(f"takes at least one axis on each side, but gets {input} and {other}"))
    if _may_be_vector(other):
        return (Axes(),)
    if other.rank == 1:
        rows, (inner,) = trailing(input, 1)
        contract(needs, input, inner, other, fixed(other)[0])
        return rows
    batch, (height, width) = trailing(other, 2)
    if not batch or input.rank == 1 or _may_be_vector(input):
        rows, (inner,) = trailing(input, 1)
        contract(needs, input, inner, other, height)
        return (Axes(), width) if rows and batch else (*rows, *batch, width)
    own_batch, (count, inner) = trailing(input, 2)
    contract(needs, input, inner, other, height)
    return (*broadcast_batches(needs, input, own_batch, other, batch), count, width)


def matmul(needs: Needs, input: Tensor, other: Tensor) -> Tensor:
    shape = matmul_shape(needs, input, other)
    if other.library == "numpy":
        # `tensor @ array` falls to numpy, which promotes in its own way.
        return Tensor(shape, device=input.device)
    return product_of(needs, shape, input, other)


def mm(needs: Needs, input: Tensor, mat2: Tensor) -> Tensor:
    (rows, inner), (height, width) = ranked(input, 2), ranked(mat2, 2)
    contract(needs, input, inner, mat2, height)
    return product_of(needs, (rows, width), input, mat2)


def bmm(needs: Needs, input: Tensor, mat2: Tensor) -> Tensor:
    (batch, rows, inner), (count, height, width) = ranked(input, 3), ranked(mat2, 3)

    def why() -> Fault:
        sizes = f"{show_size(batch)} and {show_size(count)}"
        return Fault(f"cannot multiply {input} by {mat2}: the batch sizes {sizes} differ", (batch, count))

    pairs = needs.equal(batch, count, why)
    contract(needs, input, inner, mat2, height)
    return product_of(needs, (pairs, rows, width), input, mat2)


def mv(needs: Needs, input: Tensor, vec: Tensor) -> Tensor:
    (rows, inner), (length,) = ranked(input, 2), ranked(vec, 1)
    contract(needs, input, inner, vec, length)
    return product_of(needs, (rows,), input, vec)


def dot(needs: Needs, input: Tensor, other: Tensor) -> Tensor:
    contract(needs, input, ranked(input, 1)[0], other, ranked(other, 1)[0])
    return product_of(needs, (), input, other)


def outer(needs: Needs, input: Tensor, vec2: Tensor) -> Tensor:
    return _promoted(needs, (*ranked(input, 1), *ranked(vec2, 1)), input, vec2)


def inner_shape(needs: Needs, input: Tensor, other: Tensor) -> Shape:
    if not input.shape or not other.shape:
        return input.shape or other.shape
    if any(tensor.rank is None and len(tensor.shape) == 1 for tensor in (input, other)):
        return (Axes(),)
    (rows, (left,)), (columns, (right,)) = trailing(input, 1), trailing(other, 1)
    contract(needs, input, left, other, right)
    return single_run(rows + columns)


def inner(needs: Needs, input: Tensor, other: Tensor) -> Tensor:
    result = product_of if input.rank and other.rank else _promoted
    return result(needs, inner_shape(needs, input, other), input, other)


def kron_shape(input: Tensor, other: Tensor) -> Shape:
    left, right = fixed(input), fixed(other)
    left, right = (1,) * (len(right) - len(left)) + left, (1,) * (len(left) - len(right)) + right
    return tuple(a * b for a, b in zip(left, right, strict=True))


def kron(needs: Needs, input: Tensor, other: Tensor) -> Tensor:
    shape = kron_shape(input, other)
    return _promoted(needs, shape, input.with_shape(shape), other.with_shape(shape))


def _add(needs: Needs, input: Tensor, product: Tensor) -> Shape:
    stretch_to(
        needs, input.shape, product.shape, lambda: Fault(f"cannot add {input} to the product, {product}")
    )
    return product.shape


def addmm(needs: Needs, input: Tensor, mat1: Tensor, mat2: Tensor) -> Tensor:
    return product_of(needs, _add(needs, input, mm(needs, mat1, mat2)), input, mat1, mat2)


def addmv(needs: Needs, input: Tensor, mat: Tensor, vec: Tensor) -> Tensor:
    return product_of(needs, _add(needs, input, mv(needs, mat, vec)), input, mat, vec)


def addr(needs: Needs, input: Tensor, vec1: Tensor, vec2: Tensor) -> Tensor:
    return _promoted(needs, _add(needs, input, outer(needs, vec1, vec2)), input, vec1, vec2)


def baddbmm(needs: Needs, input: Tensor, batch1: Tensor, batch2: Tensor) -> Tensor:
    return product_of(needs, _add(needs, input, bmm(needs, batch1, batch2)), input, batch1, batch2)


def addbmm(needs: Needs, input: Tensor, batch1: Tensor, batch2: Tensor) -> Tensor:
    products = bmm(needs, batch1, batch2)
    shape = _add(needs, input, products.with_shape(products.shape[1:]))
    return product_of(needs, shape, input, batch1, batch2)


def multi_dot(needs: Needs, tensors: Sequence[Tensor | Many[object]], least: int = 2) -> Tensor:
    factors = [factor for factor in tensors if isinstance(factor, Tensor) and factor.rank is not None]
    if len(factors) < len(tensors):
        raise Undecided("the number of factors or a factor's rank is not known")
    if len(factors) < least:
        raise Violation(Fault(f"takes at least {least} factors, but gets {len(factors)}"))
    result = factors[0]
    ranked(result, 1, 2)
    for index, factor in enumerate(factors[1:], 2):
        ranked(factor, *((1, 2) if index == len(factors) else (2,)))
        result = matmul(needs, result, factor)
    return result


def tensordot_shape(needs: Needs, a: Tensor, b: Tensor, dims: int | Sequence[Sequence[int]]) -> Shape:
    if isinstance(dims, int):
        if dims < 0:
            raise Violation(Fault(f"cannot sum over {dims} axes"))
        if any(tensor.rank is not None and tensor.rank < dims for tensor in (a, b)):
            raise Violation(Fault(f"cannot sum over {count_axes(dims)} of {a} and {b}"))
        dims = (range(-dims, 0), range(dims))
    if len(dims) != 2 or len(dims[0]) != len(dims[1]):
        raise Violation(Fault(f"takes two equally long lists of axes, but gets {dims}"))
    if not (a.shape and b.shape) and dims[0]:
        raise Undecided("a scalar has no axis to sum over")
    left, right = distinct_axes(needs, a, dims[0]), distinct_axes(needs, b, dims[1])
    for i, j in zip(left, right, strict=True):
        first, second = size_at(a, i), size_at(b, j)
        if a.library == "numpy" or not (first == 1 or second == 1):
            contract(needs, a, first, b, second)
    return single_run(
        tuple(size for index, size in enumerate(a.shape) if index not in left)
        + tuple(size for index, size in enumerate(b.shape) if index not in right)
    )


def tensordot(needs: Needs, a: Tensor, b: Tensor, dims: int | Sequence[Sequence[int]]) -> Tensor:
    return product_of(needs, tensordot_shape(needs, a, b, dims), a, b)


def vecdot(needs: Needs, x: Tensor, y: Tensor, dim: int) -> Tensor:
    both = product_of(needs, broadcast_shapes(needs, (x.shape, y.shape)), x, y)
    both, position = locate(needs, as_vector(both), dim)
    return both.with_shape(replaced(both.shape, position))


def cross(needs: Needs, input: Tensor, other: Tensor, dim: int | None) -> Tensor:
    if None not in (input.rank, other.rank) and input.rank != other.rank:
        raise Violation(Fault(f"takes two tensors of one rank, but gets {input} and {other}"))
    if not input.shape or not other.shape:
        raise Violation(Fault(f"takes vectors of 3 components, but gets {input} and {other}"))
    for tensor in (input, other):
        _require_three_components(needs, tensor, dim)
    return product_of(needs, broadcast_shapes(needs, (input.shape, other.shape)), input, other)


def _require_three_components(needs: Needs, tensor: Tensor, dim: int | None) -> None:
    if dim is None:
        if tensor.rank is not None:
            some_axis = any_of(*(eq(size, 3) for size in fixed(tensor)))
            needs.require(some_axis, lambda: Fault(f"takes an axis of 3 components, but gets {tensor}"))
        return
    size = size_at(*locate(needs, tensor, dim))
    needs.equal(size, 3, lambda: Fault(f"takes 3 components along axis {dim}, but gets {tensor}", (size,)))


def trace(needs: Needs, input: Tensor) -> Tensor:
    ranked(input, 2)
    return Tensor((), to_accumulated(input.dtype), input.device)


def cdist(needs: Needs, x1: Tensor, x2: Tensor) -> Tensor:
    (batch1, (rows1, width1)), (batch2, (rows2, width2)) = trailing(x1, 2), trailing(x2, 2)
    needs.equal(width1, width2, _unlike_points(x1, width1, x2, width2))
    require_dtype(needs, x1, FLOATING, "floating-point points")
    return product_of(needs, (*broadcast_batches(needs, x1, batch1, x2, batch2), rows1, rows2), x1, x2)


def _unlike_points(x1: Tensor, left: Dim, x2: Tensor, right: Dim) -> Why:
    return lambda: Fault(
        f"cannot compare rows of {show_size(left)} in {x1} with rows of {show_size(right)} in {x2}",
        (left, right),
    )


def pdist(needs: Needs, input: Tensor) -> Tensor:
    rows, _ = ranked(input, 2)
    require_dtype(needs, input, FLOATING, "floating-point points")
    return product_of(needs, (rows * (rows - 1) // 2,), input)


def covariance(
    needs: Needs, input: Tensor, fweights: Tensor | None = None, aweights: Tensor | None = None
) -> Tensor:
    variables, observations = (1, 1, *ranked(input, 0, 1, 2))[-2:]
    for weights, allowed in ((fweights, INTEGER), (aweights, FLOATING)):
        if weights is not None:
            require_dtype(needs, weights, allowed, f"{allowed} weights")
            _require_one_weight_each(needs, input, observations, weights)
    # A single variable's 1 x 1 matrix is squeezed to a scalar.
    several = needs.decide(ne(variables, 1))
    shape: Shape = (Axes(),) if several is None else (variables, variables) if several else ()
    dtype = input.dtype if aweights is None else promote_types(input.dtype, aweights.dtype)
    return Tensor(shape, to_floating(needs, dtype), input.device)


def _require_one_weight_each(needs: Needs, input: Tensor, observations: Dim, weights: Tensor) -> None:
    count = unknown_size() if weights.rank is None else (1, *ranked(weights, 0, 1))[-1]
    needs.equal(
        count, observations, lambda: Fault(f"takes a weight for each column of {input}, not {weights}")
    )
