"""`Linear[784, 10]` at run time: the type, and how a layer's own sizes pair up with it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeAlias, get_args, get_origin

from typed_nn.guards.aliases import (
    SizedAlias,
    read_axis,
    stored_sizes,
    text_of,
    type_parameters,
    unaliased,
)
from typed_nn.rules.layers import LAYER_TYPES, LayerType
from typed_nn.shapes.patterns import AnySize, AxisPattern, Fixed, PatternError, Variadic

Argument: TypeAlias = "int | str | AxisPattern | tuple[Argument, ...] | None"

_PADDING_MODES = ("same", "valid")


class SizedLayer:
    """Gives a layer its subscripted form. List it before `Generic` among the bases."""

    __slots__ = ()

    def __class_getitem__(cls, sizes: object) -> Any:
        name = layer_name(cls)
        if name is None:
            return super().__class_getitem__(sizes)  # type: ignore[misc]
        stored = stored_sizes(sizes)
        if len(stored) > len(LAYER_TYPES[name].parameters):
            names = ", ".join(LAYER_TYPES[name].parameters)
            raise TypeError(f"{cls.__name__}[...] takes at most ({names}), but gets {len(stored)} sizes")
        for argument in stored:
            _read_argument(argument)
        return _LayerAlias(cls, stored)


class _LayerAlias(SizedAlias):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # GenericAlias would leave itself on the instance, which then could not be pickled.
        cls: Any = self.__origin__
        return cls(*args, **kwargs)


def layer_name(cls: type) -> str | None:
    """The entry of LAYER_TYPES that gives this class its type parameters, unless it declares its own."""
    for base in cls.__mro__:
        if base.__name__ in LAYER_TYPES and base.__module__.startswith(("typed_nn.", "torch.")):
            return base.__name__
        if type_parameters(base):
            return None
    return None


def layer_type_of(annotation: object) -> tuple[type, tuple[Argument, ...]] | None:
    """The class and the arguments of `Conv2d[3, Out, tuple[3, 5]]`, or of a bare `Conv2d`.

    An argument is an int, None, "same" or "valid", a tuple of arguments, or for an open size an AxisPattern.
    """
    annotation = unaliased(annotation)
    cls = get_origin(annotation) or annotation
    if not (isinstance(cls, type) and issubclass(cls, SizedLayer)):
        return None
    return cls, tuple(map(_read_argument, get_args(annotation)))


def _read_argument(stored: object) -> Argument:
    if stored is None or text_of(stored) in _PADDING_MODES:
        return text_of(stored)
    if get_origin(stored) is tuple:
        items = get_args(stored)
        return AnySize() if ... in items else tuple(map(_read_argument, items))
    axis = read_axis(stored)
    if isinstance(axis, Variadic):
        raise PatternError(f"each argument of a layer's type is one size or a tuple, not {axis}")
    return axis.size if isinstance(axis, Fixed) and not axis.broadcast else axis


def with_defaults(kind: LayerType, arguments: tuple[Argument, ...]) -> tuple[Argument, ...]:
    """Once all required arguments are given, the rest are torch's defaults."""
    if len(arguments) < len(kind.required):
        return arguments
    defaults = [default for _, default in kind.optional][len(arguments) - len(kind.required) :]
    return (*arguments, *defaults)


def pair_sizes(
    kind: LayerType, wanted: tuple[Argument, ...], actual: tuple[object, ...]
) -> list[tuple[AxisPattern, int]] | None:
    """Each size of the type with the layer's own, or None if their forms differ."""
    settings = dict(zip(kind.parameters, actual, strict=True))
    pairs: list[tuple[AxisPattern, int]] = []
    for name, argument in zip(kind.parameters, wanted, strict=False):
        got = settings[name]
        if name == "stride" and argument is None:
            argument = wanted[kind.parameters.index("kernel_size")]
        if got in _PADDING_MODES and not isinstance(argument, str):
            got = _padding_of(got, settings)
        for axis, size in _spread(argument, got, lone_is_one_axis=name == "normalized_shape"):
            if isinstance(size, int) and isinstance(axis, int | AxisPattern):
                pairs.append((Fixed(axis) if isinstance(axis, int) else axis, size))
            elif axis != size and not isinstance(axis, AnySize):
                return None
    return pairs


def _spread(argument: Argument, got: object, lone_is_one_axis: bool) -> Iterator[tuple[Argument, object]]:
    """Pairs two sizes or tuples of sizes, where a lone size stands for every axis."""
    wanted = argument if isinstance(argument, tuple) else (argument,)
    sizes = got if isinstance(got, tuple) else (got,)
    if not lone_is_one_axis:
        wanted = wanted if isinstance(argument, tuple) else wanted * len(sizes)
        sizes = sizes * len(wanted) if len(sizes) == 1 else sizes
    if len(wanted) == len(sizes):
        yield from zip(wanted, sizes, strict=True)
    else:
        yield argument, got


def _padding_of(mode: object, settings: dict[str, Any]) -> object:
    if mode == "valid":
        return 0
    spans = [d * (k - 1) for d, k in zip(settings["dilation"], settings["kernel_size"], strict=True)]
    return mode if any(span % 2 for span in spans) else tuple(span // 2 for span in spans)
