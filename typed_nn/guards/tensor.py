"""`Tensor[...]`: a `torch.Tensor` with its shape in its type."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, NewType, get_args, get_origin

import numpy
import torch

from typed_nn.guards.aliases import SizedAlias, read_axis, stored_sizes, unaliased
from typed_nn.shapes.dtypes import ANY_DTYPE, DType
from typed_nn.shapes.patterns import DTYPE_CLASSES, Pattern, Variadic, checked_axes, parse_axes

if TYPE_CHECKING:
    from typing import Unpack

    from typing_extensions import TypeAliasType, TypeVarTuple

    _Sizes = TypeVarTuple("_Sizes", default=Unpack[tuple[int, ...]])
    # An alias that drops its arguments is torch.Tensor both ways, to any type checker and with no plugin.
    Tensor = TypeAliasType("Tensor", torch.Tensor, type_params=(_Sizes,))
else:

    class _AnyTensor(type(torch.Tensor)):
        def __instancecheck__(cls, value):
            return isinstance(value, torch.Tensor) if cls is Tensor else super().__instancecheck__(value)

        def __subclasscheck__(cls, other):
            return issubclass(other, torch.Tensor) if cls is Tensor else super().__subclasscheck__(other)

    class Tensor(torch.Tensor, metaclass=_AnyTensor):
        """`torch.Tensor`, with sizes as arguments: `Tensor[B, 3, "H // 2"]`, `Tensor[*Batch, D]`."""

        __module__ = "typed_nn"

        def __new__(cls, *args, **kwargs):
            return torch.Tensor.__new__(torch.Tensor if cls is Tensor else cls, *args, **kwargs)

        def __class_getitem__(cls, sizes):
            stored = stored_sizes(sizes)
            checked_axes(map(read_axis, stored))
            return SizedAlias(cls, stored)


def is_jaxtyping(annotation: object) -> bool:
    # Nothing can be a jaxtyping annotation before the user has imported it.
    jaxtyping = sys.modules.get("jaxtyping")
    if jaxtyping is None or not isinstance(annotation, type):
        return False
    return issubclass(annotation, jaxtyping.AbstractArray) and hasattr(annotation, "dim_str")


def _is_subclass(annotation: object, base: type) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, base)


def pattern_of(annotation: Any) -> Pattern | None:
    """What an annotation in either spelling says of a tensor or an array; None if it describes neither."""
    annotation = unaliased(annotation)
    if isinstance(annotation, NewType):
        return pattern_of(annotation.__supertype__)
    if isinstance(annotation, SizedAlias) and _is_subclass(get_origin(annotation), torch.Tensor):
        return Pattern(tuple(map(read_axis, get_args(annotation))))
    if _is_subclass(annotation, torch.Tensor):
        return Pattern((Variadic(None),))
    if not is_jaxtyping(annotation):
        return None
    axes, label = parse_axes(annotation.dim_str), annotation.dtype.__name__
    dtype = _known_dtypes(annotation.dtypes) or DTYPE_CLASSES.get(label, ANY_DTYPE)
    if _is_subclass(annotation.array_type, torch.Tensor):
        return Pattern(axes, dtype, "torch", label)
    return Pattern(
        axes, dtype, "numpy" if _is_subclass(annotation.array_type, numpy.ndarray) else None, label
    )


def _known_dtypes(names: object) -> DType | None:
    known = ANY_DTYPE.names.intersection(names) if isinstance(names, tuple) else None
    return DType(known) if known else None
