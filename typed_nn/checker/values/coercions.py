"""What the annotations of a rule's stub accept, and the form in which the rule receives it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import NamedTuple

from typed_nn.rules.basics import is_sequence, single_run, sizes_in
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.values import (
    ACCELERATOR,
    ANY_DEVICE,
    CPU,
    Device,
    Many,
    Tensor,
    Unknown,
    UnknownFloat,
    unknown_tensor,
)
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.claims import Cond
from typed_nn.shapes.dtypes import ANY_DTYPE, BOOL, FLOAT64, INT64, INTEGER, DType, dtype
from typed_nn.shapes.sizes import Expr, Traced, unknown_size

MISFIT = object()
"""The value is certainly not of this type."""
DOUBTFUL = object()
"""The value may be of this type, but too little is known of it."""

_PYTHON_DTYPES = {float: FLOAT64, int: INT64, bool: BOOL, complex: dtype("complex128")}

Convert = Callable[[object, bool], object]


class Coercion(NamedTuple):
    """`known` converts a value; its flag allows what torch does only when nothing else fits, such as reading
    a scalar tensor as a number. `unknown` converts an Unknown, for types that have a way to say so."""

    known: Convert
    unknown: Callable[[Unknown], object] | None = None
    is_sequence: bool = False
    keeps_unknown: bool = False
    passes: frozenset[type] = frozenset()  # Values of these types fit as they are.

    def apply(self, value: object, lenient: bool) -> object:
        if isinstance(value, Unknown) and not isinstance(value, UnknownFloat):
            return self.unknown(value) if self.unknown else DOUBTFUL
        return self.known(value, lenient)


def _holds_one_element(value: Tensor) -> bool:
    return not any(isinstance(size, int) and size != 1 for size in sizes_in(value.shape))


def _tensor(value: object, lenient: bool) -> object:
    return value if isinstance(value, Tensor) else MISFIT


def _array(value: object, lenient: bool) -> object:
    if not isinstance(value, Tensor):
        return MISFIT
    return value if value.library == "numpy" else Tensor(value.shape, value.dtype, CPU, "numpy")


def _size(value: object, lenient: bool) -> object:
    if isinstance(value, bool):
        return int(value) if lenient else MISFIT
    if isinstance(value, (int, Expr)):
        return value
    if lenient and isinstance(value, Tensor) and value.rank == 0 and value.dtype.may_be(INTEGER):
        known = value.content and isinstance(value.content[0], (int, Expr))
        return value.content[0] if value.content and known else unknown_size(axis=False)
    return MISFIT


def _int(value: object, lenient: bool) -> object:
    size = _size(value, lenient)
    return DOUBTFUL if isinstance(size, Expr) else size


def _bool(value: object, lenient: bool) -> object:
    if isinstance(value, bool) or (lenient and isinstance(value, int)):
        return bool(value)
    return DOUBTFUL if isinstance(value, Cond) else MISFIT


def _number(value: object, lenient: bool) -> object:
    if isinstance(value, (int, float, complex, Expr, UnknownFloat)):
        return value
    if lenient and isinstance(value, Tensor) and _holds_one_element(value):
        return value.content[0] if value.content else Unknown(Reason(Cause.RUN_TIME, "the value of a tensor"))
    return Unknown(Reason(Cause.RUN_TIME, "a condition on sizes")) if isinstance(value, Cond) else MISFIT


def _dtype(value: object, lenient: bool) -> object:
    if isinstance(value, type):
        return _PYTHON_DTYPES.get(value, MISFIT)
    if lenient and isinstance(value, str):
        return dtype(value) if value in ANY_DTYPE.names else ANY_DTYPE
    return value if isinstance(value, DType) else MISFIT


def _device(value: object, lenient: bool) -> object:
    if isinstance(value, str):
        return Device(value.partition(":")[0])
    if isinstance(value, (int, Expr)) and not isinstance(value, bool):
        return ACCELERATOR
    return value if isinstance(value, Device) else MISFIT


def _instance_of(kind: type) -> Convert:
    return lambda value, lenient: value if isinstance(value, kind) else MISFIT


def _gather(items: Sequence[object]) -> object:
    for failure in (MISFIT, DOUBTFUL):
        if any(item is failure for item in items):
            return failure
    return tuple(items)


def _sequence_of(element: Coercion) -> Coercion:
    def convert(value: object, lenient: bool) -> object:
        if not is_sequence(value):
            return MISFIT
        return _gather(
            [DOUBTFUL if isinstance(item, (Many, Axes)) else element.apply(item, lenient) for item in value]
        )

    return Coercion(convert, is_sequence=True)


def _sizes(value: object, lenient: bool) -> object:
    if not is_sequence(value):
        return MISFIT
    sizes = [
        item if isinstance(item, Axes) else Axes() if isinstance(item, Many) else _SIZE.apply(item, lenient)
        for item in value
    ]
    shape = _gather(sizes)
    return single_run(shape) if isinstance(shape, tuple) else shape


def _tensors(value: object, lenient: bool) -> object:
    if not is_sequence(value):
        return MISFIT

    def convert(item: object) -> object:
        if not isinstance(item, Many):
            return _TENSOR.apply(item, lenient)
        each = _TENSOR.apply(item.item, lenient)
        return Many(each, item.count) if isinstance(each, Tensor) else each

    return _gather([convert(item) for item in value])


def _literal(node: ast.expr) -> Coercion:
    choices = [ast.literal_eval(choice) for choice in (node.elts if isinstance(node, ast.Tuple) else [node])]

    def convert(value: object, lenient: bool) -> object:
        if any(isinstance(value, type(choice)) and value == choice for choice in choices):
            return value
        return DOUBTFUL if isinstance(value, (Expr, Cond)) else MISFIT

    return Coercion(convert)


def _union(members: list[Coercion]) -> Coercion:
    def convert(value: object, lenient: bool) -> object:
        failure = MISFIT
        for attempt in (False, True) if lenient else (False,):
            for member in members:
                result = member.known(value, attempt)
                if result is DOUBTFUL:
                    failure = DOUBTFUL
                elif result is not MISFIT:
                    return result
        return failure

    passes = members[0].passes | (_NONE.passes if _NONE in members else frozenset())
    if any(member.keeps_unknown for member in members):
        return Coercion(convert, _same, keeps_unknown=True, passes=passes)
    # Any dtype, device or tensor also covers what None would have meant, and any tensor covers a number.
    others = [member for member in members if member is not _NONE]
    if _TENSOR in others and _NUMBER in others:
        others.remove(_NUMBER)
    unknown = others[0].unknown if others in ([_DTYPE], [_DEVICE], [_TENSOR]) else None
    return Coercion(convert, unknown, passes=passes)


def _same(value: Unknown) -> object:
    return value


_INTEGERS = frozenset({int, Traced})
_COMMON = _INTEGERS | {Tensor, bool, float, str, tuple, type(None)}
ANY = Coercion(lambda value, lenient: value, _same, keeps_unknown=True, passes=_COMMON)
_NONE = Coercion(_instance_of(type(None)), passes=frozenset({type(None)}))
_TENSOR = Coercion(_tensor, lambda value: Tensor((value.axes(),)), passes=frozenset({Tensor}))
_SIZE = Coercion(_size, lambda value: value.size, passes=_INTEGERS)
_NUMBER = Coercion(_number, _same, passes=_INTEGERS | {float})
_DTYPE = Coercion(_dtype, lambda value: ANY_DTYPE)
_DEVICE = Coercion(_device, lambda value: ANY_DEVICE)
_BY_NAME = {
    "Any": ANY,
    "Unknown": Coercion(_instance_of(Unknown), _same, keeps_unknown=True),
    "Tensor": _TENSOR,
    "ndarray": Coercion(_array, lambda value: unknown_tensor("numpy", value.reason)),
    "Size": _SIZE,
    "int": Coercion(_int, passes=_INTEGERS),
    "bool": Coercion(_bool, passes=frozenset({bool})),
    "str": Coercion(_instance_of(str)),
    "float": _NUMBER,
    "DType": _DTYPE,
    "Device": _DEVICE,
    "Sizes": Coercion(_sizes, lambda value: (Axes(why=value.reason),), is_sequence=True),
    "Tensors": Coercion(
        _tensors, lambda value: (Many(unknown_tensor(why=value.reason), unknown_size()),), is_sequence=True
    ),
}


def coercion_for(annotation: ast.expr | None) -> Coercion:
    """Raises ValueError for an annotation outside the stubs' language."""
    match annotation:
        case None:
            return ANY
        case ast.Constant(value=None):
            return _NONE
        case ast.Name(id=name) if name in _BY_NAME:
            return _BY_NAME[name]
        case ast.Subscript(value=ast.Name(id="Sequence"), slice=element):
            return _sequence_of(coercion_for(element))
        case ast.Subscript(value=ast.Name(id="Literal"), slice=choices):
            return _literal(choices)
        case ast.BinOp(op=ast.BitOr()):
            return _union([coercion_for(member) for member in _members(annotation)])
    raise ValueError(f"`{ast.unparse(annotation)}` is not a type that a rule can take")


def _members(node: ast.expr) -> list[ast.expr]:
    return [*_members(node.left), *_members(node.right)] if isinstance(node, ast.BinOp) else [node]
