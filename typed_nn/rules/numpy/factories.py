"""New numpy arrays: filled, ranged, gridded and random."""

from __future__ import annotations

import math
from collections.abc import Sequence

from typed_nn.rules.basics import fixed, locate, ranked, replaced, single_run, sizes_in, trailing
from typed_nn.rules.broadcasting import broadcast_shapes, stretch_to
from typed_nn.rules.needs import Fault, Needs, Undecided
from typed_nn.rules.numpy.arrays import (
    MOST_ELEMENTS,
    Result,
    as_array,
    as_dtype,
    as_shape,
    is_foreign_dtype,
    new_array,
    unknown_element,
)
from typed_nn.rules.values import Drawn, Many, Tensor, Unknown, UnknownFloat, undetermined
from typed_nn.shapes.axes import Axes, Shape, numel, show_shape, show_size
from typed_nn.shapes.dtypes import FLOAT64, INT64, INTEGER, DType
from typed_nn.shapes.sizes import Dim, Expr, ceil_div, maximum, unknown_size


def _new_shape(needs: Needs, value: object) -> Shape:
    shape = as_shape(value)
    for size in sizes_in(shape):
        needs.require(size >= 0, lambda: Fault(f"cannot make an array of shape {show_shape(shape)}"))
    return shape


def filled(needs: Needs, shape: object, dtype: object) -> Tensor:
    return new_array(
        (Axes(),) if is_foreign_dtype(dtype) else _new_shape(needs, shape), as_dtype(dtype, FLOAT64)
    )


def full(needs: Needs, shape: object, fill_value: object, dtype: object) -> Tensor:
    return filled(needs, shape, as_array(needs, fill_value).dtype if dtype is None else dtype)


def filled_like(needs: Needs, input: object, dtype: object, shape: object) -> Tensor:
    model = as_array(needs, input)
    return new_array(model.shape if shape is None else _new_shape(needs, shape), as_dtype(dtype, model.dtype))


def eye(needs: Needs, N: Dim, dtype: object, M: Dim | None = None) -> Tensor:
    return filled(needs, (N, N if M is None else M), dtype)


def _number(value: object) -> object:
    return value.content[0] if isinstance(value, Tensor) and value.content else value


def arange(needs: Needs, start: object, stop: object, step: object, dtype: object) -> Tensor:
    bounds = [_number(value) for value in ((0, start) if stop is None else (start, stop))]
    first, last, stride = *bounds, 1 if step is None else _number(step)
    kinds = [as_array(needs, value).dtype for value in (first, last, stride)]
    whole = all(kind.must_be(INTEGER) for kind in kinds)
    natural = INT64 if whole else FLOAT64 if FLOAT64 in kinds else INT64.union(FLOAT64)
    count = _range_length(needs, first, last, stride)
    elements = None
    if (
        isinstance(count, int)
        and count <= MOST_ELEMENTS
        and isinstance(first, int)
        and isinstance(stride, int)
    ):
        elements = range(first, first + count * stride, stride)
    result = new_array((count,), as_dtype(dtype, natural), elements)
    if whole and stride == 1 and isinstance(last, (int, Expr)) and result.dtype == INT64:
        return Tensor(result.shape, INT64, result.device, "numpy", content=result.content, peak=last - 1)
    return result


def _range_length(needs: Needs, first: object, last: object, stride: object) -> Dim:
    if isinstance(first, (int, Expr)) and isinstance(last, (int, Expr)) and isinstance(stride, (int, Expr)):
        return needs.simplify(maximum(ceil_div(last - first, stride), 0))
    if (
        isinstance(first, (int, float))
        and isinstance(last, (int, float))
        and isinstance(stride, (int, float))
    ):
        steps = (last - first) / stride
        return max(math.ceil(steps), 0) if math.isfinite(steps) else unknown_size()
    return unknown_size()


def linspace(
    needs: Needs, start: object, stop: object, num: Dim, endpoint: object, dtype: object, linear: bool = True
) -> Tensor:
    needs.require(num >= 0, lambda: Fault(f"cannot make {show_size(num)} samples", (num,)))
    # An end that is not known is all but always a number.
    ends = [as_array(needs, UnknownFloat() if isinstance(end, Unknown) else end) for end in (start, stop)]
    shape = (num, *broadcast_shapes(needs, [end.shape for end in ends]))
    wide = all(end.dtype.must_be(INTEGER.union(FLOAT64)) for end in ends)
    kind = as_dtype(dtype, FLOAT64 if wide else FLOAT64.union(ends[0].dtype).union(ends[1].dtype))
    if not (linear and wide and isinstance(endpoint, bool)):
        return new_array(shape, kind)
    elements = _evenly_spaced(_number(start), _number(stop), num, endpoint)
    if elements is not None and kind.must_be(INTEGER):
        elements = [float(math.floor(element)) for element in elements]
    return new_array(shape, kind, elements)


def _evenly_spaced(start: object, stop: object, num: Dim, endpoint: bool) -> list[float] | None:
    if not (isinstance(start, (int, float)) and isinstance(stop, (int, float)) and isinstance(num, int)):
        return None
    if num > MOST_ELEMENTS or not math.isfinite(stop - start):
        return None
    step = (stop - start) / max(num - endpoint, 1)
    elements = [index * step + start for index in range(num)]
    return [*elements[:-1], float(stop)] if endpoint and num > 1 else elements


def meshgrid(needs: Needs, xi: Sequence[object], indexing: str, sparse: bool) -> tuple[Tensor, ...]:
    if any(isinstance(vector, (Many, Axes)) for vector in xi):
        raise Undecided("the number of vectors is not known")
    vectors = [as_array(needs, vector) for vector in xi]
    order = list(range(len(vectors)))
    if indexing == "xy" and len(order) > 1:
        order[:2] = 1, 0
    lengths = [numel(vector.shape) for vector in vectors]
    return tuple(
        new_array(tuple(1 if sparse and other != own else lengths[other] for other in order), vector.dtype)
        for own, vector in enumerate(vectors)
    )


def indices(needs: Needs, dimensions: object, dtype: object) -> Tensor:
    sizes = fixed(filled(needs, dimensions, None))
    return new_array((len(sizes), *sizes), as_dtype(dtype, INT64))


def _drawn(shape: Shape, dtype: DType, size: object) -> Result:
    """Without a size or an array among the parameters, a draw is a Python number."""
    if isinstance(size, Unknown) or (size is None and shape and not sizes_in(shape)):
        return undetermined("it may be a number or an array")
    return unknown_element(dtype) if size is None and not shape else new_array(shape, dtype)


def draw(
    needs: Needs,
    size: object,
    first: object = 0,
    second: object = 0,
    third: object = 0,
    dtype: object = None,
) -> Result:
    """A draw of the given size from a distribution with these parameters."""
    spread = broadcast_shapes(needs, [as_array(needs, value).shape for value in (first, second, third)])
    shape = spread if size is None else _new_shape(needs, size)
    stretch_to(
        needs,
        spread,
        shape,
        lambda: Fault(f"cannot draw {show_shape(shape)} with parameters {show_shape(spread)}"),
    )
    return _drawn(shape, as_dtype(dtype, FLOAT64), size)


def draw_integers(
    needs: Needs, size: object, low: object, high: object, dtype: object, endpoint: object
) -> Result:
    result = draw(needs, size, low, high, dtype=dtype)
    stop = low if high is None else high
    if not (
        isinstance(result, Tensor) and result.dtype == INT64 and isinstance(stop, int) and endpoint is False
    ):
        return result
    return Tensor(result.shape, INT64, result.device, "numpy", peak=Drawn(stop - 1))


def draw_sized(needs: Needs, sizes: Sequence[object]) -> Result:
    """`rand(2, 3)` and `randn(2, 3)`."""
    return draw(needs, tuple(sizes) or None)


def draw_vectors(
    needs: Needs, vector: object, size: object, dtype: object = None, trials: object = 0
) -> Tensor:
    """Each draw is as long as the last axis of `vector`."""
    batch, (length,) = trailing(as_array(needs, vector), 1)
    if size is None:
        batch = broadcast_shapes(needs, (batch, as_array(needs, trials).shape))
    return new_array(
        (*(batch if size is None else _new_shape(needs, size)), length), as_dtype(dtype, FLOAT64)
    )


def draw_gaussian(needs: Needs, mean: object, cov: object, size: object) -> Tensor:
    centre, spread = as_array(needs, mean), as_array(needs, cov)
    (length,) = ranked(centre, 1)
    for side in ranked(spread, 2):
        length = needs.equal(
            side, length, lambda: Fault(f"takes a square covariance for {centre}, not {spread}")
        )
    return draw_vectors(needs, centre.with_shape((length,)), size)


def _population(needs: Needs, input: object) -> Tensor:
    """A number stands for the range below it."""
    pool = as_array(needs, input)
    if pool.shape:
        return pool
    count = _number(pool)
    return new_array((count if isinstance(count, (int, Expr)) else unknown_size(),), INT64)


def permutation(needs: Needs, input: object) -> Tensor:
    pool = _population(needs, input)
    return pool.with_shape(pool.shape)  # Without its elements, whose order is lost.


def choice(
    needs: Needs, input: object, size: object, replace: object, p: object, dim: int | None = None
) -> Result:
    """Only a `Generator`, which has an `axis`, draws from an array of several axes."""
    pool = _population(needs, input)
    if dim is None:
        pool = pool.with_shape(ranked(pool, 1))
    pool, position = locate(needs, pool, dim or 0)
    offered = numel(pool.shape[position : position + 1])
    picks = () if size is None else _new_shape(needs, size)
    if p is not None:
        weights = as_array(needs, p)
        (count,) = ranked(weights, 1)
        needs.equal(
            count, offered, lambda: Fault(f"takes {show_size(offered)} probabilities, but gets {weights}")
        )
    if replace is False:
        wanted = numel(picks)
        needs.require(
            wanted <= offered,
            lambda: Fault(f"cannot draw {show_size(wanted)} of {show_size(offered)} without replacement"),
        )
    shape = single_run(replaced(pool.shape, position, *picks))
    return _drawn(shape, pool.dtype, size)
