"""Factorizations of batches of matrices."""

from __future__ import annotations

from typed_nn.rules.basics import trailing
from typed_nn.rules.needs import Fault, Needs, Violation
from typed_nn.rules.promotion import to_complex
from typed_nn.rules.torch.linalg import INT32, inexact, like, real, square
from typed_nn.rules.torch.products import product_of
from typed_nn.rules.values import Fields, Tensor
from typed_nn.shapes.axes import Shape, show_size
from typed_nn.shapes.sizes import Dim, minimum


def _matrices(needs: Needs, input: Tensor) -> tuple[Tensor, Shape, Dim, Dim, Dim]:
    """The input as the kernel sees it, its batch axes, its rows, its columns, and the fewer of the two."""
    batch, (rows, columns) = trailing(input, 2)
    return inexact(needs, input), batch, rows, columns, needs.simplify(minimum(rows, columns))


def svd(needs: Needs, input: Tensor, full_matrices: bool, compute_uv: bool = True) -> Fields[object] | Tensor:
    source, batch, m, n, k = _matrices(needs, input)
    if not compute_uv:
        return svdvals(needs, input)
    return Fields.of(
        U=source.with_shape((*batch, m, m if full_matrices else k)),
        S=real(source, (*batch, k)),
        Vh=source.with_shape((*batch, n if full_matrices else k, n)),
    )


def svdvals(needs: Needs, input: Tensor) -> Tensor:
    source, batch, _, _, k = _matrices(needs, input)
    return real(source, (*batch, k))


def _factors(source: Tensor, batch: Shape, m: Dim, n: Dim, k: Dim, full: bool) -> Fields[object]:
    return Fields.of(
        U=source.with_shape((*batch, m, m if full else k)),
        S=real(source, (*batch, k)),
        V=source.with_shape((*batch, n, n if full else k)),
    )


def legacy_svd(needs: Needs, input: Tensor, some: bool, compute_uv: bool) -> Fields[object]:
    return _factors(*_matrices(needs, input), full=not (some and compute_uv))


def low_rank(needs: Needs, input: Tensor, q: Dim | None) -> tuple[object, ...]:
    source, batch, m, n, k = _matrices(needs, input)
    return tuple(_factors(source, batch, m, n, needs.simplify(minimum(6 if q is None else q, k)), full=False))


def qr(needs: Needs, input: Tensor, mode: str) -> Fields[object] | Tensor:
    source, batch, m, n, k = _matrices(needs, input)
    if mode not in ("reduced", "complete", "r"):
        raise Violation(Fault(f'takes the mode "reduced", "complete" or "r", but gets "{mode}"'))
    inner = m if mode == "complete" else k
    upper = source.with_shape((*batch, inner, n))
    if mode == "r" and input.library == "numpy":
        return upper
    return Fields.of(Q=source.with_shape((0,) if mode == "r" else (*batch, m, inner)), R=upper)


def legacy_qr(needs: Needs, input: Tensor, some: bool) -> Fields[object] | Tensor:
    return qr(needs, input, "reduced" if some else "complete")


def geqrf(needs: Needs, input: Tensor) -> Fields[object]:
    source, batch, m, n, k = _matrices(needs, input)
    return Fields.of(a=source.with_shape((*batch, m, n)), tau=source.with_shape((*batch, k)))


def householder_product(needs: Needs, input: Tensor, tau: Tensor) -> Tensor:
    source, batch, m, n, _ = _matrices(needs, input)
    _, (reflectors,) = trailing(tau, 1)
    needs.require(m >= n, lambda: Fault(f"takes no more columns than rows, but gets {input}"))
    needs.require(
        n >= reflectors, lambda: Fault(f"takes at most a tau for each column of {input}, not {tau}")
    )
    return product_of(needs, (*batch, m, n), source, tau)


def ormqr(needs: Needs, input: Tensor, tau: Tensor, other: Tensor, left: bool) -> Tensor:
    source, _, side, _, _ = _matrices(needs, input)
    batch, (rows, columns) = trailing(other, 2)
    facing = rows if left else columns

    def why() -> Fault:
        return Fault(f"cannot apply the {show_size(side)}-row reflectors {input} to {other}", (side, facing))

    needs.equal(facing, side, why)
    return product_of(needs, (*batch, rows, columns), source, tau, other)


def eigenvalues(needs: Needs, input: Tensor, hermitian: bool) -> Tensor:
    batch, side = square(needs, input)
    source = inexact(needs, input)
    if hermitian:
        return real(source, (*batch, side))
    complex_dtype = to_complex(source.dtype)
    # numpy gives real results where every imaginary part is zero.
    dtype = complex_dtype.union(source.dtype) if input.library == "numpy" else complex_dtype
    return like(source, (*batch, side), dtype)


def eig(needs: Needs, input: Tensor, hermitian: bool) -> Fields[object]:
    values = eigenvalues(needs, input, hermitian)
    source = inexact(needs, input) if hermitian else values
    return Fields.of(eigenvalues=values, eigenvectors=source.with_shape((*values.shape, values.shape[-1])))


def lu(
    needs: Needs, input: Tensor, unpack_data: bool = True, unpack_pivots: bool = True, pivot: bool = True
) -> Fields[object]:
    source, batch, m, n, k = _matrices(needs, input)
    return Fields.of(
        P=source.with_shape((*batch, m, m) if pivot and unpack_pivots else (0,)),
        L=source.with_shape((*batch, m, k) if unpack_data else (0,)),
        U=source.with_shape((*batch, k, n) if unpack_data else (0,)),
    )


def lu_factor(needs: Needs, input: Tensor, get_infos: bool = False, name: str = "LU") -> Fields[object]:
    source, batch, m, n, k = _matrices(needs, input)
    parts = {name: source.with_shape((*batch, m, n)), "pivots": like(source, (*batch, k), INT32)}
    return Fields.of(**parts, info=like(source, batch, INT32)) if get_infos else Fields.of(**parts)


def legacy_lu(needs: Needs, input: Tensor, get_infos: bool) -> tuple[object, ...]:
    return tuple(lu_factor(needs, input, get_infos))


def ldl_factor(needs: Needs, input: Tensor, get_infos: bool = False) -> Fields[object]:
    square(needs, input)
    return lu_factor(needs, input, get_infos, "LD")
