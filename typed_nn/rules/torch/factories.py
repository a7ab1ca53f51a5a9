"""Operators that make a tensor from sizes, numbers or nested lists."""

from __future__ import annotations

import math

from typed_nn.rules.basics import integers_in, is_sequence, single_run
from typed_nn.rules.needs import Fault, Needs, Violation
from typed_nn.rules.promotion import INEXACT, dtype_fault, named, number_dtype, require_family, to_complex
from typed_nn.rules.torch.conversion import HOLDS_INDICES, to
from typed_nn.rules.torch.literals import MOST_ELEMENTS_KEPT, from_data
from typed_nn.rules.values import ANY_DEVICE, CPU, Device, Drawn, Tensor, Unknown, UnknownFloat
from typed_nn.shapes.axes import Axes, Shape, show_shape
from typed_nn.shapes.dtypes import ANY_DTYPE, COMPLEX, INT64, DType
from typed_nn.shapes.sizes import Dim, Expr, ceil_div, is_known, minimum, unknown_size


def empty(needs: Needs, size: Shape, dtype: DType | None = None, device: Device | None = None) -> Tensor:
    for each in size:
        if isinstance(each, int) and each < 0:
            raise Violation(Fault(f"takes no negative size, but gets {show_shape(size)}", (each,)))
    return Tensor(size, dtype or needs.default_dtype, device or needs.default_device)


def random(needs: Needs, size: Shape, dtype: DType | None = None, device: Device | None = None) -> Tensor:
    if dtype is not None and not dtype.may_be(INEXACT):
        raise dtype_fault(f"draws floating numbers, but is asked for {dtype}")
    return empty(needs, size, dtype, device)


def full(
    needs: Needs, size: Shape, fill_value: object, dtype: DType | None = None, device: Device | None = None
) -> Tensor:
    return empty(needs, size, dtype or number_dtype(needs, fill_value), device)


def randint(
    needs: Needs,
    size: Shape,
    high: object,
    low: object = 0,
    dtype: DType | None = None,
    device: Device | None = None,
) -> Tensor:
    if isinstance(low, int) and isinstance(high, int) and low >= high:
        raise Violation(Fault(f"takes low < high, but gets {low} and {high}"))
    result = empty(needs, size, dtype or INT64, device)
    if not (isinstance(low, int) and isinstance(high, int) and result.dtype == INT64):
        return result
    # The bounds of the elements settle how long `data[i : i + n]` is.
    count = size[0] if len(size) == 1 and isinstance(size[0], int) and size[0] <= MOST_ELEMENTS_KEPT else 0
    content = tuple(low + minimum(unknown_size(), high - low - 1) for _ in range(count))
    return Tensor(result.shape, INT64, result.device, content=content or None, peak=Drawn(high - 1))


def randperm(needs: Needs, n: Dim, dtype: DType | None = None, device: Device | None = None) -> Tensor:
    result = empty(needs, (n,), dtype or INT64, device)
    return Tensor(result.shape, result.dtype, result.device, peak=n - 1)


def scalar(needs: Needs, dtype: DType | None = None, device: Device | None = None) -> Tensor:
    return empty(needs, (), dtype, device)


def eye(
    needs: Needs, n: Dim, m: Dim | None = None, dtype: DType | None = None, device: Device | None = None
) -> Tensor:
    return empty(needs, (n, n if m is None else m), dtype, device)


def like(
    needs: Needs, input: Tensor, dtype: DType | None = None, device: Device | None = None, takes: str = "any"
) -> Tensor:
    result = Tensor(input.shape, dtype or input.dtype, device or input.device, input.library)
    require_family(needs, result, takes)
    return result


def new(
    needs: Needs, input: Tensor, size: Shape, dtype: DType | None = None, device: Device | None = None
) -> Tensor:
    return empty(needs, size, dtype or input.dtype, device or input.device)


def _whole(bound: object) -> Dim | None:
    if isinstance(bound, float):
        return int(bound) if bound.is_integer() else None
    if isinstance(bound, UnknownFloat):
        return None
    if isinstance(bound, Tensor):
        return next(iter(integers_in(bound)), None)
    return bound.size if isinstance(bound, Unknown) else bound if isinstance(bound, (int, Expr)) else None


def range_length(needs: Needs, start: object, end: object, step: object) -> Dim:
    """The number of items in `arange(start, end, step)`, or a negative one if it runs the wrong way."""
    if step == 0:
        raise Violation(Fault("takes a step other than 0"))
    first, last, stride = _whole(start), _whole(end), _whole(step)
    if first is not None and last is not None and stride is not None:
        span = last if first == 0 else last - first
        return span if stride == 1 else needs.simplify(ceil_div(span, stride))
    if isinstance(start, (int, float)) and isinstance(end, (int, float)) and isinstance(step, (int, float)):
        count = (end - start) / step
        return math.ceil(count) if math.isfinite(count) else unknown_size()
    return unknown_size()


def arange(
    needs: Needs,
    end: object,
    start: object = 0,
    step: object = 1,
    dtype: DType | None = None,
    device: Device | None = None,
) -> Tensor:
    length = range_length(needs, start, end, step)
    if isinstance(length, int):
        length = max(length, 0)
    numbers = [bound for bound in (start, end, step) if isinstance(bound, (int, float))]
    if len(numbers) == 3 and (numbers[1] - numbers[0]) * numbers[2] < 0:
        raise Violation(Fault(f"cannot get from {start} to {end} in steps of {step}"))
    bounds = start, end, step
    if dtype is None:
        whole = all(isinstance(bound, (int, Expr)) for bound in bounds)
        floats = any(isinstance(bound, (float, UnknownFloat)) for bound in bounds)
        dtype = INT64 if whole else needs.default_dtype if floats else INT64.union(needs.default_dtype)
    elif dtype.may_be(INT64) and any(isinstance(bound, float) and not bound.is_integer() for bound in bounds):
        length = unknown_size()
    first, stride = _whole(start), _whole(step)
    peak = None
    has_peak = length != 0 and is_known(length) and dtype.may_be(HOLDS_INDICES)
    if has_peak and first is not None and isinstance(stride, int) and stride > 0:
        peak = first + (length - 1) * stride
    return Tensor((length,), dtype, device or needs.default_device, peak=peak)


def linspace(
    needs: Needs,
    start: object,
    end: object,
    steps: Dim,
    dtype: DType | None = None,
    device: Device | None = None,
) -> Tensor:
    for bound in (start, end):
        if isinstance(bound, Tensor):
            if bound.rank not in (0, None):
                raise Violation(Fault(f"takes scalars as its ends, but gets {bound}"))
            device = device or (None if bound.device == CPU else ANY_DEVICE)
        if isinstance(bound, complex) or (isinstance(bound, Tensor) and bound.dtype.must_be(COMPLEX)):
            dtype = dtype or to_complex(needs.default_dtype)
    return empty(needs, (steps,), dtype, device)


def triangle_indices(
    needs: Needs,
    row: Dim,
    col: Dim,
    offset: Dim,
    upper: bool,
    dtype: DType | None = None,
    device: Device | None = None,
) -> Tensor:
    count: Dim = unknown_size()
    if isinstance(row, int) and isinstance(col, int) and isinstance(offset, int):
        below = sum(min(max(line + offset + (not upper), 0), col) for line in range(row))
        count = row * col - below if upper else below
    return empty(needs, (2, count), dtype or INT64, device)


def tensor(needs: Needs, data: object, dtype: DType | None = None, device: Device | None = None) -> Tensor:
    may_be_placed = isinstance(data, Unknown) or (isinstance(data, Tensor) and data.library == "torch")
    device = device or (needs.chosen_device if may_be_placed else needs.default_device)
    return to(needs, from_data(needs, data), device, dtype)


def new_tensor(
    needs: Needs, input: Tensor, data: object, dtype: DType | None = None, device: Device | None = None
) -> Tensor:
    return tensor(needs, data, dtype or input.dtype, device or input.device)


def _legacy(needs: Needs, size: tuple[object, ...], dtype: DType, device: Device) -> Tensor:
    if len(size) == 1 and not isinstance(size[0], (int, Expr, Axes)):
        (data,) = size
        # A torch.Size is read as a shape and a plain tuple as data, and both arrive as tuples.
        if isinstance(data, tuple) and all(isinstance(each, (int, Expr, Axes, Unknown)) for each in data):
            return Tensor((Axes(),), dtype, device)
        if isinstance(data, Tensor) and data.library == "torch":
            return Tensor(data.shape or (Axes(),), dtype.union(data.dtype), data.device)
        if is_sequence(data) or (isinstance(data, Tensor) and data.shape):
            return tensor(needs, data, dtype, device)
        return Tensor((Axes(),), dtype, device)
    sizes = [each.size if isinstance(each, Unknown) else each for each in size]
    shape = tuple(each if isinstance(each, (int, Expr, Axes)) else Axes() for each in sizes)
    return empty(needs, single_run(shape) or (0,), dtype, device)


def legacy(needs: Needs, size: tuple[object, ...], dtype: str | None = None, device: str = "cpu") -> Tensor:
    """`torch.Tensor(2, 3)` and `torch.LongTensor([2, 3])`: sizes or data, by the type of the arguments."""
    return _legacy(needs, size, named(dtype) if dtype else needs.default_dtype, Device(device))


def legacy_new(needs: Needs, input: Tensor, size: tuple[object, ...], device: Device | None = None) -> Tensor:
    return _legacy(needs, size, input.dtype, device or input.device)


def from_buffer(needs: Needs, dtype: DType = ANY_DTYPE) -> Tensor:
    return Tensor((unknown_size(),), dtype, CPU)
