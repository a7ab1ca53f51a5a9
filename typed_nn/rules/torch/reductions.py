"""Operators that reduce axes, or scan along one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from typed_nn.rules.basics import (
    as_vector,
    check_dim,
    dims_of,
    distinct_axes,
    fixed,
    integers_in,
    is_sequence,
    locate,
    reach,
    replaced,
    single_run,
    size_at,
    sizes_in,
)
from typed_nn.rules.needs import Fault, Needs, Violation
from typed_nn.rules.promotion import promote, require_family, result_dtype, to_floating
from typed_nn.rules.slices import slice_length
from typed_nn.rules.torch.joining import cat
from typed_nn.rules.torch.pointwise import combine, operand_shape
from typed_nn.rules.values import Fields, Tensor
from typed_nn.shapes.axes import Axes, Shape
from typed_nn.shapes.dtypes import INT64, DType
from typed_nn.shapes.sizes import Dim, product

Dims: TypeAlias = int | Sequence[int] | None


def reduced_shape(needs: Needs, input: Tensor, dim: Dims, keepdim: bool, nonempty: bool = False) -> Shape:
    """No dims means all. `nonempty` is for reductions, such as `max`, that have no value for no elements."""
    dims = () if dim is None else dims_of(dim)
    source = reach(as_vector(input), *dims)
    positions = distinct_axes(needs, source, dims) if dims else range(len(source.shape))
    if nonempty and any(source.shape[position] == 0 for position in positions):
        raise Violation(Fault(f"has no value for an axis of size 0, but gets {input}"))
    if not input.shape:
        return ()
    if not keepdim:
        return tuple(size for position, size in enumerate(source.shape) if position not in positions)
    return tuple(
        size if position not in positions else Axes() if isinstance(size, Axes) else 1
        for position, size in enumerate(source.shape)
    )


def _result_dtype(needs: Needs, input: Tensor, dtype: DType | None, gives: str, takes: str) -> DType:
    if dtype is not None:
        return result_dtype(needs, dtype, "real") if gives == "real" else dtype
    result = result_dtype(needs, require_family(needs, input, takes), gives, input.library)
    return needs.recast(result)


def reduce(
    needs: Needs,
    input: Tensor,
    dim: Dims = None,
    keepdim: bool = False,
    dtype: DType | None = None,
    gives: str = "same",
    takes: str = "any",
    nonempty: bool = False,
) -> Tensor:
    shape = reduced_shape(needs, input, dim, keepdim, nonempty)
    return Tensor(shape, _result_dtype(needs, input, dtype, gives, takes), input.device, input.library)


def accumulate(
    needs: Needs,
    input: Tensor,
    dim: Dims = None,
    keepdim: bool = False,
    dtype: DType | None = None,
    multiply: bool = False,
) -> Tensor:
    """`sum` and `prod`, which also follow the elements of a small tensor of sizes."""
    result = reduce(needs, input, dim, keepdim, dtype, "accumulated")
    elements = integers_in(input)
    if not elements or result.dtype != INT64:
        return result
    total = product(elements) if multiply else sum(elements)
    return Tensor(result.shape, INT64, input.device, input.library, content=(total,))


def truth(needs: Needs, input: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """`all` and `any`, for which an empty tuple of dims means none."""
    result = reduce(needs, input, dim, keepdim, gives="truth")
    return result.with_shape(input.shape) if dim == () else result


def with_indices(needs: Needs, input: Tensor, dim: int, keepdim: bool = False) -> Fields[object]:
    values = reduce(needs, input, dim, keepdim, nonempty=True)
    return Fields.of(values=values, indices=values.with_dtype(INT64))


def kthvalue(needs: Needs, input: Tensor, k: Dim, dim: int = -1, keepdim: bool = False) -> Fields[object]:
    size = size_at(*locate(needs, as_vector(input), dim))
    needs.require(k <= size, lambda: Fault(f"takes item {k} along dim {dim}, but gets {input}", (k, size)))
    return with_indices(needs, input, dim, keepdim)


def aminmax(needs: Needs, input: Tensor, dim: int | None = None, keepdim: bool = False) -> Fields[object]:
    least = reduce(needs, input, dim, keepdim, nonempty=True)
    return Fields.of(min=least, max=least.with_shape(least.shape))


def spread_and_mean(
    needs: Needs, input: Tensor, dim: Dims = None, keepdim: bool = False
) -> tuple[Tensor, Tensor]:
    spread = reduce(needs, input, dim, keepdim, gives="real", takes="floating or complex")
    return spread, spread.with_dtype(input.dtype)


def distance(needs: Needs, input: Tensor, other: Tensor) -> Tensor:
    return combine(needs, (input, other), "real").with_shape(())


def quantile(needs: Needs, input: Tensor, q: object, dim: int | None = None, keepdim: bool = False) -> Tensor:
    result = reduce(needs, input, dim, keepdim, takes="floating", nonempty=True)
    levels = operand_shape(q)
    if len(sizes_in(levels)) > 1:
        raise Violation(Fault(f"takes a number or a vector as q, but gets {q}"))
    return result.with_shape(single_run((*levels, *result.shape)))


def scan(
    needs: Needs,
    input: Tensor,
    dim: object,
    dtype: DType | None = None,
    gives: str = "same",
    takes: str = "any",
) -> Tensor:
    """Keeps the shape, so `dim` need not be known."""
    if isinstance(dim, int):
        check_dim(needs, input, dim)
    return input.with_dtype(_result_dtype(needs, input, dtype, gives, takes))


def softmax(needs: Needs, input: Tensor, dim: object, dtype: DType | None = None) -> Tensor:
    return scan(needs, input, dim, dtype, takes="floating")


def scan_with_indices(needs: Needs, input: Tensor, dim: object) -> Fields[object]:
    """`sort`, `cummax` and `cummin`."""
    values = scan(needs, input, dim)
    return Fields.of(values=values, indices=values.with_dtype(INT64))


def diff(
    needs: Needs,
    input: Tensor,
    n: Dim = 1,
    dim: int = -1,
    prepend: Tensor | None = None,
    append: Tensor | None = None,
) -> Tensor:
    if isinstance(n, int) and n < 0:
        raise Violation(Fault(f"takes an order of 0 or more, but gets {n}"))
    joined = cat(needs, [part for part in (prepend, input, append) if part is not None], dim)
    source, position = locate(needs, joined if n != 0 else input, dim)
    size = size_at(source, position)
    length = slice_length(needs, size, slice(n, None))
    return source.with_shape(replaced(source.shape, position, length))


def gradient(needs: Needs, input: Tensor, spacing: object = None, dim: Dims = None) -> tuple[Tensor, ...]:
    dims = range(len(fixed(input))) if dim is None else dims_of(dim)
    for each in dims:
        check_dim(needs, input, each)
    steps = spacing if is_sequence(spacing) else (spacing,)
    result = input.with_dtype(to_floating(needs, promote(needs, input, *steps)))
    return tuple(result.with_shape(input.shape) for _ in dims)


def trapezoid(
    needs: Needs, y: Tensor, x: Tensor | None = None, dim: int = -1, cumulative: bool = False
) -> Tensor:
    source, position = locate(needs, y, dim)
    if x is not None and x.rank != 1:
        dim = position - len(fixed(y))
        source, position = locate(needs, combine(needs, (y, x)), dim)
    steps = [slice_length(needs, size_at(source, position), slice(1, None))] if cumulative else []
    dtype = to_floating(needs, promote(needs, y, x))
    return y.with_shape(replaced(source.shape, position, *steps)).with_dtype(dtype)
