"""`Linear[784, 10]` at run time: the type, and how a layer's own sizes pair up with it."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Iterator
from typing import Any, TypeAlias, get_args, get_origin

import numpy
from torch.nn.modules.lazy import LazyModuleMixin

from typed_nn.guards.aliases import (
    SizedAlias,
    read_axis,
    stored_sizes,
    text_of,
    type_parameters,
    unaliased,
)
from typed_nn.guards.specs import UNSEEN, Demands, Spec, enforce, wrong_kind
from typed_nn.guards.switch import resting
from typed_nn.rules.layers import LAYER_TYPES, SCALE_FACTOR, LayerType, Unstated
from typed_nn.rules.matching import RESULT, Bindings, mismatch
from typed_nn.rules.needs import Fault, Violation
from typed_nn.shapes.patterns import AnySize, AxisPattern, Fixed, PatternError, Variadic

Argument: TypeAlias = "float | str | AxisPattern | tuple[Argument, ...] | None"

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
        for parameter, argument in zip(LAYER_TYPES[name].parameters, stored, strict=False):
            _read_argument(argument, parameter == SCALE_FACTOR)
        return _LayerAlias(cls, stored)


class _LayerAlias(SizedAlias):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # GenericAlias would leave itself on the instance, which then could not be pickled.
        cls: Any = self.__origin__
        layer = cls(*args, **kwargs)
        if not resting() and (spec := layer_spec(self)):
            enforce(cls.__name__, [(RESULT, spec, spec.digest(layer))], [Bindings()], None)
        return layer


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

    An argument is a number, None, "same" or "valid", a tuple of arguments, or an open size's AxisPattern.
    """
    annotation = unaliased(annotation)
    cls = get_origin(annotation) or annotation
    if not (isinstance(cls, type) and issubclass(cls, SizedLayer)):
        return None
    return cls, tuple(map(_read_argument, get_args(annotation)))


def layer_spec(annotation: object) -> Layer | None:
    """None unless it is a typed layer's class with arguments."""
    if not get_args(annotation) or (name := layer_name(get_origin(annotation) or object)) is None:
        return None
    sized = layer_type_of(annotation)
    return sized and Layer(sized[0], LAYER_TYPES[name], sized[1], repr(annotation))


def _read_argument(stored: object, may_be_float: bool = True) -> Argument:
    if may_be_float and isinstance(stored, float):
        return _whole_as_int(stored)
    if stored is None or text_of(stored) in _PADDING_MODES:
        return text_of(stored)
    if get_origin(stored) is tuple:
        items = get_args(stored)
        return AnySize() if ... in items else tuple(_read_argument(item, may_be_float) for item in items)
    axis = read_axis(stored)
    if isinstance(axis, Variadic):
        raise PatternError(f"each argument of a layer's type is one size or a tuple, not {axis}")
    return axis.size if isinstance(axis, Fixed) and not axis.broadcast else axis


def _with_defaults(kind: LayerType, arguments: tuple[Argument, ...]) -> tuple[Argument, ...]:
    """Once all required arguments are given, the rest are torch's defaults."""
    if len(arguments) < len(kind.required):
        return arguments
    left_out = kind.optional[len(arguments) - len(kind.required) :]
    return (*arguments, *(AnySize() if isinstance(default, Unstated) else default for _, default in left_out))


def _pair_sizes(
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


class Layer(Spec):
    def __init__(self, cls: type, kind: LayerType, arguments: tuple[Argument, ...], text: str) -> None:
        self.cls = cls
        self.kind = kind
        self.text = text
        self.arguments = arguments
        self._wanted = _with_defaults(kind, arguments)
        self._attributes = kind.parameters

    def digest(self, value: Any) -> Hashable:
        if not isinstance(value, self.cls):
            return wrong_kind(value)
        if isinstance(value, LazyModuleMixin) and value.has_uninitialized_params():  # type: ignore[misc]
            return UNSEEN
        return tuple([_plain(getattr(value, name)) for name in self._attributes])

    def add_demands(self, digest: Any, what: str, demands: Demands) -> None:
        pairs = _pair_sizes(self.kind, self._wanted, digest)
        got = f"{self.cls.__name__}[{', '.join(map(_show_setting, self._without_defaults(digest)))}]"
        if pairs is None:
            raise Violation(Fault(mismatch(what, self, got)))
        demands.add_sizes(what, [axis for axis, _ in pairs], [size for _, size in pairs], self.text, got)

    def _without_defaults(self, settings: tuple[object, ...]) -> tuple[object, ...]:
        """The settings as a type would list them, without the defaults at the end."""
        count = len(settings)
        for _, default in reversed(self.kind.optional):
            usual = settings[0] if default is None else default
            if count <= len(self.arguments) or _show_setting(settings[count - 1]) != _show_setting(usual):
                break
            count -= 1
        return settings[:count]

    def __str__(self) -> str:
        return self.text


def _plain(setting: object) -> object:
    if isinstance(setting, list | tuple):
        return tuple(map(_plain, setting))
    if isinstance(setting, float):
        return _whole_as_int(setting)
    return operator.index(setting) if isinstance(setting, numpy.integer) else setting


def _whole_as_int(scale_factor: float) -> float:
    """Torch keeps 2 as 2.0."""
    return int(scale_factor) if scale_factor.is_integer() else scale_factor


def _show_setting(setting: object) -> str:
    if not isinstance(setting, tuple):
        return str(setting)
    return f"tuple[{', '.join(map(str, setting))}]" if len(set(setting)) != 1 else str(setting[0])
