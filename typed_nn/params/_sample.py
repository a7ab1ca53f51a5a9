"""A random value from a type alone."""

from __future__ import annotations

import dataclasses
import inspect
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, NoReturn, TypeVar, get_args, get_origin, get_type_hints, overload

import torch
from torch.types import Device

from typed_nn.guards.aliases import bind_parameters, read_axis, substitute, type_parameters, unaliased
from typed_nn.guards.errors import ShapeError
from typed_nn.guards.formulas import evaluate
from typed_nn.guards.layer_types import layer_name, layer_type_of
from typed_nn.guards.records import own_annotations
from typed_nn.guards.tensor import pattern_of
from typed_nn.params._random import drawing_from
from typed_nn.params._trees import is_differentiable, join
from typed_nn.rules.layers import LAYER_TYPES, SCALE_FACTOR
from typed_nn.rules.matching import Bindings
from typed_nn.shapes.patterns import Computed, Fixed, Pattern

Value = TypeVar("Value")

# Of the dtypes that an annotation allows, the first of these is taken.
_PREFERRED = ("float32", "int64", "float64", "int32", "uint8", "complex64", "bool")


@overload
def sample(
    type: type[Value],
    *,
    range: float | None = None,
    generator: torch.Generator | None = None,
    dtype: torch.dtype | None = None,
    device: Device = None,
) -> Value: ...


@overload
def sample(
    type: object,
    *,
    range: float | None = None,
    generator: torch.Generator | None = None,
    dtype: torch.dtype | None = None,
    device: Device = None,
) -> Any: ...


def sample(
    type: object,
    *,
    range: float | None = None,
    generator: torch.Generator | None = None,
    dtype: torch.dtype | None = None,
    device: Device = None,
) -> Any:
    """A layer, a shaped tensor, or a tuple, named tuple or dataclass of them, built from its type.

    Layers start as torch starts them, and tensors are standard normal. With `range=r` both are uniform in
    ±r. Integer tensors are zero. Numbers are drawn on the CPU, so they do not depend on `device`.
    """
    if range is not None and not 0 <= range < math.inf:
        raise ValueError(f"sample takes a finite range of at least 0, but gets {range}")
    if device is None and generator is not None and generator.device.type != "cpu":
        device = generator.device
    elif device is None:
        device = torch.get_default_device()
    sampler = _Sampler(range, dtype, torch.device(device))
    with drawing_from(generator), torch.device("meta" if sampler.device.type == "meta" else "cpu"):
        return sampler.value(type, "")


class _Sampler(NamedTuple):
    range: float | None
    dtype: torch.dtype | None
    device: torch.device

    def value(self, annotation: Any, path: str) -> Any:
        annotation = unaliased(annotation)
        if pattern := pattern_of(annotation):
            return self.tensor(pattern, path)
        cls = get_origin(annotation) or annotation
        if _is_module(cls):
            return self.module(cls, annotation, path)
        if cls is tuple and annotation is not tuple and ... not in get_args(annotation):
            return tuple(self.value(item, join(path, at)) for at, item in enumerate(get_args(annotation)))
        if isinstance(cls, type) and (dataclasses.is_dataclass(cls) or hasattr(cls, "_fields")):
            return self.construct(cls, annotation, path)
        if cls in (tuple, list, dict):
            _left_open("the number of items", _named(annotation), path)
        raise TypeError(
            f"sample cannot build {_named(annotation)}{_at(path)}: it takes layers, shaped tensors, "
            "and tuples, named tuples and dataclasses of them"
        )

    def tensor(self, pattern: Pattern, path: str) -> Any:
        shape = [_size(axis, str(pattern), path) for axis in pattern.axes]
        wishes = [str(self.dtype or torch.get_default_dtype()).removeprefix("torch."), *_PREFERRED]
        name = next((wish for wish in wishes if wish in pattern.dtype.names), min(pattern.dtype.names))
        tensor = torch.zeros(shape, dtype=getattr(torch, name))
        if is_differentiable(tensor):
            tensor = tensor.normal_() if self.range is None else tensor.uniform_(-self.range, self.range)
        return tensor.numpy() if pattern.library == "numpy" else tensor.to(self.device)

    def module(self, cls: type[torch.nn.Module], annotation: Any, path: str) -> torch.nn.Module:
        if self.dtype is not None and not (self.dtype.is_floating_point or self.dtype.is_complex):
            raise TypeError(
                f"sample cannot build {cls.__name__}{_at(path)} in {self.dtype}, which cannot learn"
            )
        name, sized = layer_name(cls), layer_type_of(annotation)
        if name is None or sized is None:
            module: torch.nn.Module = self.construct(cls, annotation, path)
        else:
            kind, arguments = LAYER_TYPES[name], sized[1]
            if missing := kind.required[len(arguments) :]:
                _left_open(" and ".join(missing), _named(annotation), path)
            if arguments in ((None,), (None, None)) and SCALE_FACTOR in kind.parameters:
                _left_open(SCALE_FACTOR, _named(annotation), path)
            settings = [_setting(argument, _named(annotation), path) for argument in arguments]
            module = cls(*settings, **self._dtype_argument(cls))
        module = module.to(self.device, self.dtype)
        if self.range is not None:
            for parameter in filter(is_differentiable, module.parameters()):
                drawn = torch.empty(parameter.shape, dtype=parameter.dtype).uniform_(-self.range, self.range)
                parameter.detach().copy_(drawn)
        return module

    def _dtype_argument(self, cls: type) -> dict[str, torch.dtype]:
        """Weights drawn in the dtype itself, and not converted to it, are the ones that torch would give."""
        taken = inspect.signature(cls).parameters
        return {"dtype": self.dtype} if self.dtype is not None and taken.keys() & {"dtype", "kwargs"} else {}

    def construct(self, cls: type, annotation: Any, path: str) -> Any:
        """Call a user's class with sizes from its type arguments, and with samples for shaped parameters."""
        given = get_args(annotation)
        bound = bind_parameters(annotation, type_parameters(cls), given) if given else {}
        hints = _constructor_hints(cls)
        arguments = {}
        for name, parameter in inspect.signature(cls).parameters.items():
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                continue
            hint, where = hints.get(name), join(path, name)
            required = parameter.default is parameter.empty
            if isinstance(hint, TypeVar) and (required or hint.__name__ in bound):
                arguments[name] = self._type_argument(substitute(hint, bound), _named(annotation), where)
            elif required and hint in (None, int):
                _left_open(name, _named(annotation), path)
            elif required or _is_sized(hint):
                arguments[name] = self.value(substitute(hint, bound), where)
        return cls(**arguments)

    def _type_argument(self, argument: object, owner: str, path: str) -> object:
        if pattern_of(argument) or _is_module(argument):
            return self.value(argument, path)
        return _size(read_axis(argument), owner, path)


def _constructor_hints(cls: type) -> Mapping[str, Any]:
    is_record = dataclasses.is_dataclass(cls) or issubclass(cls, tuple)
    declared: Callable[..., object] = cls if is_record else inspect.getattr_static(cls, "__init__")
    variables = {variable.__name__: variable for variable in getattr(cls, "__type_params__", ())}
    try:
        hints = get_type_hints(declared, localns=variables or None, include_extras=True)
    except NameError as error:
        raise TypeError(f"sample cannot resolve an annotation of {cls.__name__}: {error}") from error
    if is_record:
        # A field that a generic base class declares speaks of that class's type parameters.
        for owner in reversed(cls.__mro__):
            for base in vars(owner).get("__orig_bases__", ()):
                if isinstance(origin := get_origin(base), type) and dataclasses.is_dataclass(origin):
                    bound = bind_parameters(base, type_parameters(origin), get_args(base))
                    inherited = get_type_hints(origin).keys() - own_annotations(owner).keys()
                    hints |= {name: substitute(hints[name], bound) for name in inherited}
    return hints


def _is_module(annotation: object) -> bool:
    cls = get_origin(annotation) or annotation
    return isinstance(cls, type) and issubclass(cls, torch.nn.Module)


def _is_sized(annotation: object) -> bool:
    """Whether a field says enough to be sampled in spite of its default."""
    annotation = unaliased(annotation)
    return bool(get_args(annotation)) and (_is_module(annotation) or pattern_of(annotation) is not None)


def _setting(argument: object, owner: str, path: str) -> object:
    if isinstance(argument, tuple):
        return tuple(_setting(item, owner, path) for item in argument)
    return argument if isinstance(argument, int | float | str | None) else _size(argument, owner, path)


def _size(axis: object, owner: str, path: str) -> int:
    if isinstance(axis, Fixed):
        return axis.size
    if isinstance(axis, Computed):

        def left_open(name: str) -> NoReturn:
            _left_open(name, owner, path)

        size = left_open(min(axis.names)) if axis.names else evaluate(axis, Bindings(left_open))
        if isinstance(size, int) and size >= 0:
            return size
        raise ShapeError(f"sample cannot build {owner}{_at(path)}: {axis} is {size}")
    _left_open(str(axis), owner, path)


def _left_open(size: str, owner: str, path: str) -> NoReturn:
    raise ShapeError(f"sample needs every size, but {owner}{_at(path)} leaves {size} open")


def _named(annotation: object) -> str:
    return annotation.__name__ if isinstance(annotation, type) else repr(annotation)


def _at(path: str) -> str:
    return f" at {path}" if path else ""
