"""Inverses, determinants, linear systems and norms, on batches of matrices."""

from __future__ import annotations

from collections.abc import Sequence

from typed_nn.rules.basics import as_vector, distinct_axes, fixed, ranked, sizes_in, trailing
from typed_nn.rules.broadcasting import broadcast_shapes
from typed_nn.rules.needs import Fault, Needs, Undecided, Violation
from typed_nn.rules.promotion import INEXACT, require_dtype, same_dtype, to_accumulated, to_real
from typed_nn.rules.torch.products import broadcast_batches, product_of
from typed_nn.rules.torch.reductions import reduced_shape
from typed_nn.rules.values import CPU, Fields, Tensor, Unknown
from typed_nn.shapes.axes import Axes, Shape, show_size
from typed_nn.shapes.claims import all_of, eq
from typed_nn.shapes.dtypes import FLOAT64, INT64, DType, dtype
from typed_nn.shapes.sizes import Dim, minimum, product, unknown_size

INT32 = dtype("int32")


def inexact(needs: Needs, input: Tensor) -> Tensor:
    """The input in the dtype that the kernel works in. numpy converts integers; torch refuses them."""
    if input.library == "numpy":
        kept = input.dtype.names & INEXACT.names
        return input if input.dtype.must_be(INEXACT) else input.with_dtype(DType(kept).union(FLOAT64))
    possible = require_dtype(needs, input, INEXACT, "a floating-point or complex tensor")
    return input.with_dtype(same_dtype(needs, input.with_dtype(possible)))


def like(input: Tensor, shape: Shape, dtype: DType) -> Tensor:
    return Tensor(shape, dtype, input.device, input.library)


def real(input: Tensor, shape: Shape) -> Tensor:
    return like(input, shape, to_real(input.dtype))


def square(needs: Needs, input: Tensor) -> tuple[Shape, Dim]:
    batch, (rows, columns) = trailing(input, 2)
    side = needs.equal(
        rows, columns, lambda: Fault(f"takes square matrices, but gets {input}", (rows, columns))
    )
    return batch, side


def with_info(name: str, result: Tensor, matrices: Tensor) -> Fields[object]:
    """The `_ex` variants add a status for each matrix."""
    return Fields.of(**{name: result}, info=like(matrices, trailing(matrices, 2)[0], INT32))


def square_function(needs: Needs, input: Tensor) -> Tensor:
    batch, side = square(needs, input)
    return inexact(needs, input).with_shape((*batch, side, side))


def square_function_ex(needs: Needs, input: Tensor, name: str) -> Fields[object]:
    return with_info(name, square_function(needs, input), input)


def matrix_power(needs: Needs, input: Tensor) -> Tensor:
    batch, side = square(needs, input)
    return like(input, (*batch, side, side), same_dtype(needs, input))


def det(needs: Needs, input: Tensor) -> Tensor:
    return inexact(needs, input).with_shape(square(needs, input)[0])


def slogdet(needs: Needs, input: Tensor) -> Fields[object]:
    sign = det(needs, input)
    return Fields.of(sign=sign, logabsdet=real(sign, sign.shape))


def pinv(needs: Needs, input: Tensor) -> Tensor:
    batch, (rows, columns) = trailing(input, 2)
    return inexact(needs, input).with_shape((*batch, columns, rows))


def matrix_rank(needs: Needs, input: Tensor, atol: object = None, rtol: object = None) -> Tensor:
    tolerances = [tolerance.shape for tolerance in (atol, rtol) if isinstance(tolerance, Tensor)]
    shape = broadcast_shapes(needs, (trailing(input, 2)[0], *tolerances))
    return like(inexact(needs, input), shape, INT64)


def cond(needs: Needs, input: Tensor) -> Tensor:
    return real(inexact(needs, input), trailing(input, 2)[0])


def vander(needs: Needs, input: Tensor, N: Dim | None) -> Tensor:
    leading, (length,) = trailing(as_vector(input), 1)
    return like(input, (*leading, length, length if N is None else N), to_accumulated(input.dtype))


def _unlike_system(A: Tensor, own: Dim, B: Tensor, other: Dim) -> Fault:
    sizes = f"{show_size(own)} equations, but the right-hand side has {show_size(other)}"
    return Fault(f"cannot solve {A} for {B}: the system has {sizes}", (own, other))


def _solution(needs: Needs, shape: Shape, A: Tensor, B: Tensor) -> Tensor:
    result = product_of(needs, shape, A, B)
    return inexact(needs, Tensor(shape, result.dtype, CPU, "numpy") if A.library == "numpy" else result)


def solve_matrices(needs: Needs, A: Tensor, B: Tensor, left: bool = True) -> Tensor:
    (own_batch, side), (batch, (rows, columns)) = square(needs, A), trailing(B, 2)
    facing = rows if left else columns
    needs.equal(facing, side, lambda: _unlike_system(A, side, B, facing))
    return _solution(needs, (*broadcast_batches(needs, A, own_batch, B, batch), rows, columns), A, B)


def _holds_vectors(needs: Needs, A: Tensor, B: Tensor) -> bool:
    """torch reads `B` as vectors if it has one axis, or the shape of `A` without its last."""
    if B.rank == 1:
        return True
    if A.library == "torch" and A.shape[:-1] == B.shape:
        return True
    if A.rank is None or B.rank is None:
        if len(A.shape) == len(B.shape) and isinstance(A.shape[0], Axes) and A.shape[0] is B.shape[0]:
            return False
        raise Undecided("the right-hand side may hold vectors or matrices")
    if B.rank != A.rank - 1:
        return False
    # numpy 1 reads any `B` of this rank as vectors, and numpy 2 none.
    alike = None if A.library == "numpy" else needs.decide(all_of(*map(eq, fixed(A), fixed(B))))
    if alike is None:
        raise Undecided("the right-hand side may hold vectors or matrices")
    return alike


def solve(needs: Needs, A: Tensor, B: Tensor, left: bool = True) -> Tensor:
    batch, side = square(needs, A)
    if not _holds_vectors(needs, A, B):
        return solve_matrices(needs, A, B, left)
    _, (length,) = trailing(B, 1)
    needs.equal(length, side, lambda: _unlike_system(A, side, B, length))
    return _solution(needs, (*batch, side), A, B)


def solve_ex(needs: Needs, A: Tensor, B: Tensor, left: bool) -> Fields[object]:
    return with_info("result", solve(needs, A, B, left), A)


def cholesky_solve(needs: Needs, input: Tensor, input2: Tensor) -> Tensor:
    return solve_matrices(needs, input2, input)


def triangular_solve(needs: Needs, input: Tensor, A: Tensor) -> Fields[object]:
    solution = solve_matrices(needs, A, input)
    coefficients = solution.with_shape((*solution.shape[:-2], *trailing(A, 2)[1]))
    return Fields.of(solution=solution, cloned_coefficient=coefficients)


def lu_solve(needs: Needs, LU: Tensor, B: Tensor, left: bool) -> Tensor:
    return solve_matrices(needs, LU, B, left)


def ldl_solve(needs: Needs, LD: Tensor, B: Tensor) -> Tensor:
    return solve_matrices(needs, LD, B)


def lstsq(needs: Needs, input: Tensor, b: Tensor, driver: object = None) -> Fields[object]:
    own_batch, (rows, columns) = trailing(input, 2)
    vectors = _holds_vectors(needs, input, b)
    batch, (equations, *sides) = trailing(b, 1 if vectors else 2)
    needs.equal(equations, rows, lambda: _unlike_system(input, rows, b, equations))
    batch = broadcast_batches(needs, input, own_batch, b, batch)
    solution = _solution(needs, (*batch, columns, *sides), input, b)
    # Which of the rest are empty depends on the driver, whose default depends on the device.
    if driver is None and input.device.kind is not None:
        driver = "gelsy" if input.device == CPU else "gels"
    rank: Shape = (Axes(),)
    residuals: Shape = (0,) if driver == "gelsy" else (Axes(),)
    singular_values: Shape = (Axes(),)
    if isinstance(driver, str):
        if needs.decide(rows <= columns):
            residuals = (0,)
        rank = (0,) if driver == "gels" else own_batch
        singular_values = (0,) if driver in ("gels", "gelsy") else (*own_batch, minimum(rows, columns))
    return Fields.of(
        solution=solution,
        residuals=real(solution, residuals),
        rank=like(solution, rank, INT64),
        singular_values=real(solution, singular_values),
    )


def array_lstsq(needs: Needs, input: Tensor, b: Tensor) -> tuple[Tensor, Tensor, Dim, Tensor]:
    (rows, columns), (equations, *sides) = ranked(input, 2), ranked(b, 1, 2)
    needs.equal(equations, rows, lambda: _unlike_system(input, rows, b, equations))
    solution = _solution(needs, (columns, *sides), input, b)
    return (
        solution,
        real(solution, (unknown_size(),)),
        unknown_size(),
        real(solution, (minimum(rows, columns),)),
    )


def _require_square_halves(needs: Needs, input: Tensor, sizes: Sequence[Dim], cut: int) -> None:
    left, right = product(sizes[:cut]), product(sizes[cut:])

    def why() -> Fault:
        return Fault(f"reads {input} as a {show_size(left)} x {show_size(right)} matrix, which is not square")

    needs.equal(left, right, why)


def tensorinv(needs: Needs, input: Tensor, ind: int) -> Tensor:
    sizes = fixed(input)
    if ind <= 0:
        raise Violation(Fault(f"takes a positive ind, but gets {ind}"))
    _require_square_halves(needs, input, sizes, ind)
    return inexact(needs, input).with_shape(sizes[ind:] + sizes[:ind])


def tensorsolve(needs: Needs, input: Tensor, other: Tensor, dims: Sequence[int] | None) -> Tensor:
    sizes, cut = fixed(input), len(fixed(other))
    moved = distinct_axes(needs, input, dims or ())
    kept = [position for position in range(len(sizes)) if position not in moved]
    ordered = [sizes[position] for position in (*kept, *moved)]
    _require_square_halves(needs, input, ordered, cut)
    return _solution(needs, tuple(ordered[cut:]), input, other)


def vector_norm(
    needs: Needs, input: Tensor, dim: int | Sequence[int] | None, keepdim: bool, dtype: DType | None = None
) -> Tensor:
    source = inexact(needs, input if dtype is None else input.with_dtype(dtype))
    return real(source, reduced_shape(needs, input, dim, keepdim))


def matrix_norm(
    needs: Needs, input: Tensor, dim: Sequence[int], keepdim: bool, dtype: DType | None = None
) -> Tensor:
    trailing(input, 2)
    if len(dim) != 2:
        raise Violation(Fault(f"takes two axes for a matrix norm, but gets {tuple(dim)}"))
    return vector_norm(needs, input, dim, keepdim, dtype)


def norm(
    needs: Needs,
    input: Tensor,
    ord: object,
    dim: int | Sequence[int] | None,
    keepdim: bool,
    dtype: DType | None = None,
) -> Tensor:
    dims = (dim,) if isinstance(dim, int) else dim
    if dims is not None and len(dims) not in (1, 2):
        raise Violation(Fault(f"takes one axis or two, but gets {tuple(dims)}"))
    if dims is None and ord is not None and not isinstance(ord, Unknown) and len(sizes_in(input.shape)) > 2:
        raise Violation(
            Fault(f"takes a vector or a matrix when given an order and no axis, but gets {input}")
        )
    if isinstance(ord, str):
        return matrix_norm(needs, input, dims or (-2, -1), keepdim, dtype)
    return vector_norm(needs, input, dims, keepdim, dtype)
