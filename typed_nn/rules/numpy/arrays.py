"""How Python values become numpy arrays, and how numpy's scalars become numbers again."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import reduce

from typed_nn.rules.basics import MOST_AXES, count_items, is_sequence, single_run, sizes_in
from typed_nn.rules.broadcasting import same_shape
from typed_nn.rules.needs import Fault, Needs, Undecided, Why
from typed_nn.rules.promotion import number_dtype, promote_types
from typed_nn.rules.values import CPU, Many, Tensor, Unknown, UnknownFloat, undetermined, unknown_tensor
from typed_nn.shapes.axes import Axes, Shape, numel
from typed_nn.shapes.claims import Cond, eq
from typed_nn.shapes.dtypes import ANY_DTYPE, BOOL, FLOAT64, FLOATING, INT64, INTEGER, DType, dtype
from typed_nn.shapes.sizes import Dim, Expr, unknown_size

Number = Dim | float
Result = Tensor | Number | Unknown

MOST_ELEMENTS = 256
"""The elements of a longer vector are not followed."""

# Python's own arithmetic gives the elements of these dtypes, with no rounding or wrapping to allow for.
_FOLLOWED = {"bool": bool, "int32": int, "int64": int, "float64": float}
_DTYPE_ALIASES = {
    **dict.fromkeys(("float", "double", "d", "f8"), "float64"),
    **dict.fromkeys(("single", "f", "f4"), "float32"),
    **dict.fromkeys(("int", "i8"), "int64"),
    "i4": "int32",
    "u1": "uint8",
    "complex": "complex128",
}


def new_array(shape: Shape, dtype: DType, elements: Iterable[Number] | None = None) -> Tensor:
    content = None
    if elements is not None and len(shape) <= 1 and dtype.exact in _FOLLOWED:
        content = _converted(tuple(elements), dtype)
    return Tensor(shape, dtype, CPU, "numpy", content=content)


def _converted(elements: tuple[Number, ...], dtype: DType) -> tuple[Number, ...] | None:
    kind = _FOLLOWED[dtype.exact or ""]
    if len(elements) > MOST_ELEMENTS:
        return None
    for element in elements:
        if isinstance(element, Expr):
            if kind is not int:
                return None
        elif (isinstance(element, float) and not math.isfinite(element)) or (
            kind is int and abs(element) >= (2**63 if dtype == INT64 else 2**31)
        ):
            return None
    # Sizes are left as they are, to keep their origins.
    return tuple(e if isinstance(e, Expr) or (kind is int and _is_size(e)) else kind(e) for e in elements)


def _is_size(number: Number) -> bool:
    return isinstance(number, int) and not isinstance(number, bool)


def settled(result: Tensor) -> Tensor | Number:
    """A scalar whose value is known is given as that number, so that it can serve as a size."""
    return result.content[0] if result.content and not result.shape else result


def as_array(needs: Needs, value: object) -> Tensor:
    """What `np.asarray` makes of it."""
    if isinstance(value, Tensor):
        return value if value.library == "numpy" else new_array(value.shape, value.dtype, value.content)
    if isinstance(value, (int, float, Expr)):
        return new_array((), number_dtype(needs, value, "numpy"), (value,))
    if isinstance(value, (Cond, UnknownFloat)):
        return new_array((), BOOL if isinstance(value, Cond) else FLOAT64)
    if isinstance(value, complex):
        return new_array((), dtype("complex128"))
    if value is None or isinstance(value, (str, bytes)):
        return new_array((), ANY_DTYPE)
    if isinstance(value, range):
        return new_array((len(value),), INT64 if value else ANY_DTYPE, value[: MOST_ELEMENTS + 1])
    if is_sequence(value):
        return _from_items(needs, value) if value else new_array((0,), FLOAT64, ())
    return new_array((Axes(),), ANY_DTYPE)


def _from_items(needs: Needs, items: Sequence[object]) -> Tensor:
    rows = [_row(needs, item) for item in items]
    count = count_items(items)
    shape = rows[0].shape
    for row in rows[1:]:
        shape = same_shape(needs, row.shape, shape, _unlike_rows(rows[0], row))
    elements = [row.content[0] for row in rows if row.content and not row.shape]
    return new_array((count, *shape), joined_dtype(rows), elements if len(elements) == len(rows) else None)


def _row(needs: Needs, item: object) -> Tensor:
    if isinstance(item, Axes):
        return new_array((), INT64)
    if isinstance(item, Many):
        row = as_array(needs, item.item)
        return row.with_shape(row.shape)  # Without its elements, since it stands for several rows.
    return as_array(needs, item)


def _unlike_rows(first: Tensor, row: Tensor) -> Why:
    return lambda: Fault(f"takes rows of one shape, but gets {first} and {row}")


def joined_dtype(arrays: Sequence[Tensor]) -> DType:
    """An unknown dtype stays unknown, since it may be one that torch lacks."""
    dtypes = [array.dtype for array in arrays]
    return ANY_DTYPE if ANY_DTYPE in dtypes else reduce(lambda a, b: promote_types(a, b, "numpy"), dtypes)


def own_array(needs: Needs, value: object) -> Tensor:
    """For the functions that hand the work to their argument, and so give a tensor for a tensor."""
    if isinstance(value, Tensor) and value.library == "torch":
        raise Undecided("numpy is given a torch tensor")
    return as_array(needs, value)


def as_arrays(needs: Needs, values: object) -> list[Tensor | Many[object]]:
    """The items of a sequence, or the rows of an array."""
    if isinstance(values, Tensor) and values.shape and not isinstance(values.shape[0], Axes):
        return [Many(new_array(values.shape[1:], values.dtype), values.shape[0])]
    if not is_sequence(values):
        return [Many(unknown_tensor("numpy"), unknown_size())]
    if any(isinstance(value, Axes) for value in values):
        raise Undecided("the number of items is not known")
    return [
        Many(as_array(needs, value.item), value.count) if isinstance(value, Many) else as_array(needs, value)
        for value in values
    ]


def as_shape(value: object) -> Shape:
    """A shape argument: a size, or a sequence or vector of them."""
    if isinstance(value, Tensor):
        if value.content is not None:
            return as_shape(value.content)
        count = numel(value.shape)
        return (
            as_shape([Unknown() for _ in range(count)])
            if isinstance(count, int) and count <= MOST_AXES
            else (Axes(),)
        )
    if isinstance(value, (int, Expr)):
        return (value,)
    if not is_sequence(value):
        return (Axes(),)
    sizes = [
        item if isinstance(item, Axes) else Axes() if isinstance(item, Many) else _as_size(item)
        for item in value
    ]
    return single_run(tuple(sizes))


def _as_size(value: object) -> Dim:
    if isinstance(value, Tensor) and value.content:
        value = value.content[0]
    if isinstance(value, Unknown):
        return value.size
    return value if isinstance(value, (int, Expr)) else unknown_size(axis=False)


def as_dtype(value: object, default: DType) -> DType:
    """A dtype argument. Those that torch lacks, such as strings and objects, count as unknown."""
    if value is None:
        return default
    if isinstance(value, DType):
        return value
    name = value.__name__ if isinstance(value, type) else value
    if not isinstance(name, str):
        return ANY_DTYPE
    name = _DTYPE_ALIASES.get(name.lstrip("<=|"), name)
    return dtype(name) if name in ANY_DTYPE.names else ANY_DTYPE


def named_dtype(needs: Needs, dtype: object) -> DType | Unknown:
    named = as_dtype(dtype, FLOAT64)
    return named if named.exact else undetermined("a dtype that torch lacks")


def is_foreign_dtype(dtype: object) -> bool:
    """An element of such an array may be an array or a record, and so its shape is not followed."""
    return as_dtype(dtype, FLOAT64) == ANY_DTYPE and not isinstance(dtype, (Unknown, DType))


def array(needs: Needs, object: object, dtype: object = None, ndmin: int = 0) -> Tensor:
    if is_foreign_dtype(dtype):
        return new_array((Axes(),), ANY_DTYPE)
    source = as_array(needs, object)
    shape = source.shape
    if source.rank is not None:
        shape = (1,) * (ndmin - source.rank) + shape
    elif ndmin >= len(shape):
        shape = (Axes(), *shape[1:]) if isinstance(shape[0], Axes) else (Axes(),)
    return new_array(shape, as_dtype(dtype, source.dtype), source.content)


def astype(needs: Needs, input: object, dtype: object) -> Tensor | Number:
    source = as_array(needs, input)
    result = new_array(source.shape, as_dtype(dtype, FLOAT64), source.content)
    return result if isinstance(input, Tensor) else settled(result)


def size(needs: Needs, input: object) -> Dim:
    return numel(as_array(needs, input).shape)


def shape(needs: Needs, input: object) -> Shape:
    return as_array(needs, input).shape


def ndim(needs: Needs, input: object) -> Dim:
    rank = as_array(needs, input).rank
    return unknown_size() if rank is None else rank


def unknown_element(dtype: DType) -> Number | Unknown:
    if dtype.must_be(INTEGER):
        return unknown_size(axis=False)
    return undetermined("an element of an array", UnknownFloat if dtype.must_be(FLOATING) else Unknown)


def item(needs: Needs, input: Tensor) -> Number | Unknown:
    count = numel(input.shape)
    needs.require(eq(count, 1), lambda: Fault(f"takes an array of one element, but gets {input}"))
    return input.content[0] if input.content else unknown_element(input.dtype)


def tolist(needs: Needs, input: Tensor) -> object:
    if input.rank is None:
        raise Undecided(f"the number of axes of {input} is open")
    if input.content is not None:
        return list(input.content) if input.shape else input.content[0]
    if not input.shape:
        return unknown_element(input.dtype)
    return [Many(tolist(needs, input.with_shape(input.shape[1:])), sizes_in(input.shape)[0])]
