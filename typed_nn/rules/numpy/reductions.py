"""numpy's reductions, running totals, sorting and searching."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, Literal

from typed_nn.rules.basics import (
    as_vector,
    check_dim,
    fixed,
    is_sequence,
    locate,
    replaced,
    single_run,
    size_at,
)
from typed_nn.rules.needs import Needs
from typed_nn.rules.numpy.arrays import (
    Number,
    Result,
    as_array,
    as_dtype,
    as_shape,
    new_array,
    own_array,
    settled,
)
from typed_nn.rules.promotion import INEXACT, INTEGRAL, to_real
from typed_nn.rules.torch.reductions import reduced_shape
from typed_nn.rules.values import Tensor, Unknown
from typed_nn.shapes.axes import Axes, Shape, numel
from typed_nn.shapes.dtypes import BOOL, FLOAT64, INT64, SIGNED, UNSIGNED, DType, dtype
from typed_nn.shapes.sizes import Dim, Expr, maximum, minimum, unknown_size

Kind = Literal["same", "total", "mean", "spread", "bool", "index"]
AxisArgument = int | Sequence[int] | None

_STEPS: dict[str, Callable[[Any, Any], Number]] = {
    "sum": operator.add,
    "prod": operator.mul,
    "max": lambda a, b: max(a, b) if isinstance(a, float) else maximum(a, b),
    "min": lambda a, b: min(a, b) if isinstance(a, float) else minimum(a, b),
}
# numpy adds longer runs of floats in pairs, and so rounds otherwise than a running total does.
_SUMMED_IN_ORDER = 7


def _reduced_dtype(source: DType, kind: Kind) -> DType:
    inexact = DType(source.names & INEXACT.names)
    if kind == "total":
        totals = {"int64": SIGNED.union(BOOL), "uint64": UNSIGNED}
        return inexact.union(dtype(*(name for name, family in totals.items() if source.may_be(family))))
    if kind in ("mean", "spread"):
        mean = inexact.union(FLOAT64) if source.may_be(INTEGRAL) else source
        return mean if kind == "mean" else to_real(mean)
    return {"bool": BOOL, "index": INT64}.get(kind, source)


def _reduced_shape(
    needs: Needs, input: Tensor, dim: AxisArgument, keepdim: bool, nonempty: bool = False
) -> Shape:
    """Unlike torch, numpy reads an empty tuple of axes as none."""
    return input.shape if dim == () else reduced_shape(needs, input, dim, keepdim, nonempty)


def _running(fold: str | None, source: Tensor) -> list[Number] | None:
    if fold is None or not source.content:
        return None
    return list(accumulate(source.content, _STEPS[fold]))


def reduce(
    needs: Needs,
    input: object,
    dim: AxisArgument,
    kind: Kind,
    keepdim: bool = False,
    dtype: object = None,
    fold: str | None = None,
    where: object = True,
) -> Result:
    """`fold` names the step that gives the value of a small array's result."""
    if where is not True:
        fold = None
    if dim is None and not keepdim:
        if type(input) is Unknown:
            return needs.part(input, ("numpy", fold)) if fold == "prod" else Unknown(input.reason)
        if fold == "prod" and dtype is None and _is_shape(input):
            return numel(as_shape(input))
    source = own_array(needs, input)
    shape = _reduced_shape(needs, source, dim, keepdim, nonempty=kind in ("same", "index"))
    result_dtype = as_dtype(dtype, _reduced_dtype(source.dtype, kind))
    if shape:
        return new_array(shape, result_dtype)
    if source.content == () and fold in ("sum", "prod"):
        return settled(new_array((), result_dtype, (int(fold == "prod"),)))
    running = _running(fold, new_array(source.shape, result_dtype, source.content))
    if running and fold == "sum" and result_dtype == FLOAT64 and len(running) > _SUMMED_IN_ORDER:
        running = None
    return settled(new_array((), result_dtype, running and running[-1:]))


def _is_shape(value: object) -> bool:
    return is_sequence(value) and bool(value) and all(isinstance(size, (int, Expr, Axes)) for size in value)


def quantile(needs: Needs, input: object, q: object, dim: AxisArgument, keepdim: bool) -> Tensor:
    source = as_array(needs, input)
    shape = single_run(as_array(needs, q).shape + _reduced_shape(needs, source, dim, keepdim))
    return new_array(shape, source.dtype.union(FLOAT64))


def average(needs: Needs, input: object, dim: AxisArgument, weights: object, keepdim: bool) -> Tensor:
    source = as_array(needs, input)
    mean = _reduced_dtype(source.dtype, "mean")
    return new_array(
        _reduced_shape(needs, source, dim, keepdim),
        mean if weights is None else mean.union(FLOAT64).union(as_array(needs, weights).dtype),
    )


def _along(needs: Needs, source: Tensor, dim: int | None) -> Shape:
    """With no axis, the flattened array is meant."""
    if dim is None:
        return (numel(source.shape),)
    check_dim(needs, source, dim)
    return as_vector(source).shape


def running(needs: Needs, input: object, dim: int | None, dtype: object, fold: str) -> Tensor:
    source = own_array(needs, input)
    result_dtype = as_dtype(dtype, _reduced_dtype(source.dtype, "total"))
    elements = _running(fold, new_array(source.shape, result_dtype, source.content))
    return new_array(_along(needs, source, dim), result_dtype, elements)


def sort(needs: Needs, input: object, dim: int | None, indices: bool = False) -> Tensor:
    source = own_array(needs, input)
    return new_array(_along(needs, source, dim), INT64 if indices else source.dtype)


def diff(needs: Needs, input: object, n: Dim, dim: int) -> Tensor:
    source, position = locate(needs, as_array(needs, input), dim)
    length = needs.simplify(maximum(size_at(source, position) - n, 0))
    steps = source.content if n == 1 else None
    elements = None if steps is None else list(map(operator.sub, steps[1:], steps))
    return new_array(replaced(source.shape, position, length), source.dtype, elements)


def nonzero(needs: Needs, input: object) -> tuple[Tensor, ...]:
    count = unknown_size()
    return tuple(new_array((count,), INT64) for _ in fixed(as_vector(own_array(needs, input))))


def argwhere(needs: Needs, input: object) -> Tensor:
    rank = own_array(needs, input).rank
    return new_array((unknown_size(), unknown_size() if rank is None else rank), INT64)


def some_indices(needs: Needs) -> Tensor:
    return new_array((unknown_size(),), INT64)


def bincount(needs: Needs, weights: object) -> Tensor:
    return new_array((unknown_size(),), INT64 if weights is None else INT64.union(FLOAT64))


def searchsorted(needs: Needs, v: object) -> Tensor:
    return new_array(as_array(needs, v).shape, INT64)


def unique(
    needs: Needs, ar: object, return_index: bool, return_inverse: bool, return_counts: bool, dim: int | None
) -> Tensor | tuple[Tensor, ...]:
    source, count = as_array(needs, ar), unknown_size()
    # The shape of the inverse has changed between releases, except for a vector.
    inverse: Shape = source.shape if source.rank == 1 else (Axes(),)
    if dim is None:
        values = new_array((count,), source.dtype)
    else:
        source, position = locate(needs, source, dim)
        values = source.with_shape(replaced(source.shape, position, count))
    extras = zip(((count,), inverse, (count,)), (return_index, return_inverse, return_counts), strict=True)
    results = (values, *(new_array(shape, INT64) for shape, wanted in extras if wanted))
    return results if len(results) > 1 else values
