"""The tensor that nested Python lists and numbers make."""

from __future__ import annotations

from collections.abc import Sequence

from typed_nn.rules.basics import count_items, is_sequence, least_rank, single_run
from typed_nn.rules.broadcasting import same_shape
from typed_nn.rules.needs import Fault, Needs, Undecided, Violation
from typed_nn.rules.promotion import default_floating, number_dtype, promote_types
from typed_nn.rules.values import CPU, Library, Many, Tensor, Unknown, UnknownFloat
from typed_nn.shapes.axes import Axes, Shape, show_shape
from typed_nn.shapes.claims import Cond
from typed_nn.shapes.dtypes import ANY_DTYPE, BOOL, INT64, DType
from typed_nn.shapes.sizes import Dim, Expr

MOST_ELEMENTS_KEPT = 32


def from_data(needs: Needs, data: object, library: Library = "torch") -> Tensor:
    """On the CPU, unless `data` is itself a tensor."""
    if isinstance(data, Tensor):
        return Tensor(data.shape, data.dtype, data.device, library, content=data.content, peak=data.peak)
    if isinstance(data, (int, float, complex, Expr)):
        dtype = number_dtype(needs, data, library)
        content = None if isinstance(data, complex) else converted((data,), dtype)
        return Tensor((), dtype, CPU, library, content=content)
    if isinstance(data, (Cond, UnknownFloat)):
        return Tensor((), BOOL if isinstance(data, Cond) else default_floating(needs, library), CPU, library)
    if isinstance(data, Unknown):
        return Tensor((Axes(),), ANY_DTYPE, library=library)
    if isinstance(data, range) and len(data) > MOST_ELEMENTS_KEPT:
        return Tensor((len(data),), INT64, CPU, library, peak=max(data[0], data[-1]))
    if not is_sequence(data):
        raise Undecided("its data is not made of lists and numbers")
    return (
        _from_rows(needs, data, library)
        if data
        else Tensor((0,), default_floating(needs, library), CPU, library)
    )


def _row(needs: Needs, item: object, library: Library) -> Tensor:
    if isinstance(item, Axes):
        return Tensor((), INT64)
    inner = item.item if isinstance(item, Many) else item
    row = from_data(needs, inner, library)
    # Within a list, torch reads a tensor as the one number that it must hold.
    if isinstance(inner, Tensor) and inner.library == library == "torch" and row.shape:
        if any(isinstance(size, int) and size > 1 for size in row.shape):
            notes = ("`torch.stack` joins tensors",)
            raise Violation(Fault(f"takes numbers in its list, but gets {inner}", notes=notes))
        return Tensor((), row.dtype, content=row.content)
    return row


def _from_rows(needs: Needs, items: Sequence[object], library: Library) -> Tensor:
    rows = [_row(needs, item, library) for item in items]
    count = count_items(items)
    shape, dtype = rows[0].shape, rows[0].dtype
    for row in rows[1:]:
        if row.shape != shape and not (library == "torch" and 0 in shape):
            shape = _same_rows(needs, shape, row.shape)
        dtype = promote_types(dtype, row.dtype, library)
    content = None
    if not least_rank(shape) and count == len(rows) <= MOST_ELEMENTS_KEPT:
        elements = tuple(row.content[0] for row in rows if row.content and not row.shape)
        content = elements if len(elements) == count else None
    return Tensor(single_run((count, *shape)), dtype, CPU, library, content=converted(content, dtype))


def _same_rows(needs: Needs, first: Shape, other: Shape) -> Shape:
    return same_shape(
        needs,
        other,
        first,
        lambda: Fault(f"takes rows of one shape, but gets {show_shape(first)} and {show_shape(other)}"),
    )


def converted(content: tuple[Dim | float, ...] | None, dtype: DType) -> tuple[Dim | float, ...] | None:
    """What is still known of the elements as `dtype`: only integers, since floats are rounded."""
    if content is None or dtype.exact not in ("int64", "int32"):
        return None
    if not all(isinstance(element, (int, Expr)) for element in content):
        return None
    return tuple(int(element) if isinstance(element, bool) else element for element in content)
