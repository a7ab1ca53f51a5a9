"""Sizes as type arguments at run time: how they are kept, read and substituted."""

from __future__ import annotations

import operator
import typing
from collections.abc import Callable, Mapping, Sequence
from types import GenericAlias, UnionType
from typing import Annotated, Any, ForwardRef, Literal, NewType, TypeVar, TypeVarTuple, get_args, get_origin

import typing_extensions
from typing_extensions import NoDefault

from typed_nn.shapes.patterns import (
    AnySize,
    AxisPattern,
    Computed,
    Fixed,
    Named,
    PatternError,
    Variadic,
    parse_size,
)

_ALIAS_TYPES: tuple[type, ...] = (
    typing_extensions.TypeAliasType,
    getattr(typing, "TypeAliasType", typing_extensions.TypeAliasType),
)
UNPACKS = (typing.Unpack, typing_extensions.Unpack)
# Subscripted with values at run time, which mypy allows only on an Any.
_LITERAL: Any = Literal
_UNION: Any = typing.Union


class SizedAlias(GenericAlias):
    """A class with sizes as its arguments. Substitution reaches into the strings among them.

    GenericAlias hands ordinary attributes on to the class, so this can have special methods only.
    """

    def __getitem__(self, arguments: Any) -> Any:
        arguments = arguments if isinstance(arguments, tuple) else (arguments,)
        return substitute(self, bind_parameters(self, self.__parameters__, arguments))

    def __repr__(self) -> str:
        return f"{self.__origin__.__name__}[{', '.join(map(show_argument, self.__args__)) or '()'}]"


def stored_sizes(arguments: object) -> tuple[object, ...]:
    """One form for each size. Strings go inside `Literal`, or `get_type_hints` would evaluate them."""
    stored: list[object] = []
    for argument in arguments if isinstance(arguments, tuple) else (arguments,):
        origin: object = get_origin(argument)
        if origin is tuple and getattr(argument, "__unpacked__", False):
            inner = get_args(argument)
            stored += [...] if ... in inner else stored_sizes(inner)
        else:
            stored.append(_stored_size(argument))
    return tuple(stored)


def _stored_size(argument: Any) -> object:
    argument = unaliased(argument)
    if get_origin(argument) is Literal and len(get_args(argument)) == 1:
        argument = get_args(argument)[0]
    if isinstance(argument, ForwardRef):
        argument = argument.__forward_arg__
    if isinstance(argument, str):
        return _LITERAL[argument]
    if isinstance(argument, tuple):
        return GenericAlias(tuple, stored_sizes(argument))
    if get_origin(argument) is tuple:
        return GenericAlias(tuple, stored_sizes(get_args(argument)))
    if hasattr(type(argument), "__index__") and not isinstance(argument, bool):
        return operator.index(argument)
    return None if argument is type(None) else argument


def is_unpacked(argument: object) -> bool:
    return get_origin(argument) in UNPACKS or getattr(argument, "__unpacked__", False)


def unpacked_variable(argument: object) -> TypeVarTuple | None:
    """`Batch`, if this is `*Batch`."""
    inner = get_args(argument)[0] if get_origin(argument) in UNPACKS else None
    return inner if isinstance(inner, TypeVarTuple) else None


def read_axis(argument: object) -> AxisPattern:
    argument = _stored_size(argument)
    if type(argument) is int:
        if argument < 0:
            raise PatternError(f"an axis cannot have the size {argument}; int stands for any size")
        return Fixed(argument)
    if isinstance(argument, TypeVar | NewType):
        return Named(argument.__name__)
    if (text := text_of(argument)) is not None:
        return parse_size(text)
    if variable := unpacked_variable(argument):
        return Variadic(variable.__name__)
    if argument is ...:
        return Variadic(None)
    if argument is int or argument is Any:
        return AnySize()
    if isinstance(argument, TypeVarTuple):
        raise PatternError(f"{argument} stands for several axes, so it needs a star: *{argument}")
    raise PatternError(f"{argument!r} is no size; use an int, a type variable or a string")


def text_of(stored: object) -> str | None:
    values = get_args(stored) if get_origin(stored) is Literal else ()
    return values[0] if len(values) == 1 and isinstance(values[0], str) else None


def show_argument(stored: object) -> str:
    if get_origin(stored) is tuple:
        return f"tuple[{', '.join(map(show_argument, get_args(stored)))}]"
    return str(stored if isinstance(stored, float | None) else read_axis(stored))


def bind_parameters(
    generic: object, parameters: Sequence[Any], arguments: Sequence[object]
) -> dict[str, tuple[object, ...]]:
    """The arguments that each type parameter takes, by name: one each, and the rest for a `*Batch`."""
    left_out = (getattr(parameter, "__default__", NoDefault) for parameter in parameters[len(arguments) :])
    arguments = (*arguments, *(default for default in left_out if default is not NoDefault))
    spare = len(arguments) - len(parameters)
    variadic = any(isinstance(parameter, TypeVarTuple) for parameter in parameters)
    if spare < -1 if variadic else spare != 0:
        raise TypeError(f"{generic!r} has {len(parameters)} type parameters, but gets {len(arguments)}")
    bound, start = {}, 0
    for parameter in parameters:
        count = spare + 1 if isinstance(parameter, TypeVarTuple) else 1
        bound[parameter.__name__] = tuple(arguments[start : start + count])
        start += count
    return bound


def substitute(annotation: Any, bound: Mapping[str, tuple[object, ...]], among_sizes: bool = False) -> Any:
    """The annotation with its type parameters replaced by name, inside size strings too."""
    if isinstance(annotation, TypeVar):
        return bound.get(annotation.__name__, (annotation,))[0]
    if among_sizes and (text := text_of(annotation)) is not None:
        return _substitute_in_text(text, bound)
    origin = get_origin(annotation)
    if not bound or origin in (None, Literal, Callable):
        return annotation
    if origin is Annotated:
        return substitute(get_args(annotation)[0], bound)
    sized = isinstance(annotation, SizedAlias)
    arguments: list[object] = []
    for argument in get_args(annotation):
        if variable := unpacked_variable(argument):
            arguments += bound.get(variable.__name__, (argument,))
        else:
            arguments.append(substitute(argument, bound, sized or among_sizes))
    if sized:
        return origin[tuple(arguments)]
    return _UNION[tuple(arguments)] if is_union(annotation) else GenericAlias(origin, tuple(arguments))


def _substitute_in_text(text: str, bound: Mapping[str, tuple[object, ...]]) -> object:
    axis = parse_size(text)
    if isinstance(axis, Named):
        axis = Computed(axis.name, axis.broadcast)
    if not isinstance(axis, Computed):
        return text
    replaced = {name: read_axis(bound[name][0]) for name in axis.names if len(bound.get(name, ())) == 1}
    if any(isinstance(new, AnySize | Variadic) for new in replaced.values()):
        return int
    return str(axis.rename({name: str(new).lstrip("#") for name, new in replaced.items()}))


def is_union(annotation: object) -> bool:
    return get_origin(annotation) in (_UNION, UnionType)


def is_alias(annotation: object) -> bool:
    """Whether it comes from a `type` statement, with arguments or without."""
    return isinstance(get_origin(annotation) or annotation, _ALIAS_TYPES)


def unaliased(annotation: Any) -> Any:
    """What is left once `type` aliases and `Annotated` are taken off the outside."""
    while True:
        origin = get_origin(annotation)
        if origin is Annotated:
            annotation = get_args(annotation)[0]
        elif not is_alias(annotation):
            return annotation
        elif origin is None:
            annotation = annotation.__value__
        else:
            bound = bind_parameters(origin, origin.__type_params__, get_args(annotation))
            annotation = substitute(origin.__value__, bound)


def type_parameters(cls: type) -> tuple[Any, ...]:
    """A class's own type parameters, also where only its sized base, not `Generic`, brings them."""
    declared = vars(cls).get("__parameters__")
    if isinstance(declared, tuple) and declared:
        return declared
    bases = [base for base in vars(cls).get("__orig_bases__", ()) if get_origin(base) is not None]
    return tuple(dict.fromkeys(parameter for base in bases for parameter in base.__parameters__))
