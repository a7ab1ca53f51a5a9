"""Specs for objects that have sizes: dataclasses and instances of generic classes."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, TypeAlias, get_args, get_origin

from typed_nn.guards.aliases import bind_parameters, read_axis, stored_sizes, type_parameters
from typed_nn.guards.specs import UNSEEN, Braces, Demands, Spec, wrong_kind
from typed_nn.rules.matching import Bindings, instantiate
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.patterns import AxisPattern, Pattern, PatternError
from typed_nn.shapes.sizes import unknown_size

# Holds (class, type variable, sizes) triples. It is pickled with the instance, so its name has a version.
SIZES_ATTRIBUTE = "_typed_nn_sizes_v1"

# For each type parameter of a class that stands for sizes, what an annotation says they are.
TypeArguments: TypeAlias = Mapping[str, tuple[AxisPattern, ...]]

_MISSING = object()


def _demand_arguments(
    spec: Instance | Record, known: Mapping[str, tuple[int, ...]], what: str, demands: Demands
) -> None:
    shown = (", ".join(map(str, known[name])) if name in known else "?" for name in spec.arguments)
    got = f"{spec.cls.__name__}[{', '.join(shown)}]"
    for name, axes in spec.arguments.items():
        if name in known:
            demands.add_sizes(what, axes, known[name], str(spec), got)


def _show_generic(cls: type, arguments: TypeArguments) -> str:
    sizes = ", ".join(str(axis) for axes in arguments.values() for axis in axes)
    return f"{cls.__name__}[{sizes}]" if sizes else cls.__name__


def sizes_in(bindings: Bindings) -> dict[str, Any]:
    return {**{name: (size,) for name, size in bindings.sizes.items()}, **bindings.axes}


def _sizes_of(cls: type, own_class: type, noted: Sequence[tuple[str, str, Any]]) -> dict[str, Any]:
    """The type variables of `cls`, as a subclass's bases spell them, or else as the constructor noted."""
    sizes = {name: sizes for owner, name, sizes in noted if owner == cls.__qualname__}
    for heir in own_class.__mro__:
        for base in vars(heir).get("__orig_bases__", ()):
            if get_origin(base) is cls:
                return sizes | _spelled(cls, base, _sizes_of(heir, own_class, noted))
    return sizes


def _spelled(cls: type, base: object, known: Mapping[str, tuple[int, ...]]) -> dict[str, tuple[int, ...]]:
    """The sizes in a base such as `Block[6, "2 * H"]`, given those of the subclass."""
    bindings = Bindings()
    bindings.axes = dict(known)
    bindings.sizes = {name: sizes[0] for name, sizes in known.items() if len(sizes) == 1}
    spelled: dict[str, Any] = {}
    # Some libraries give their classes a subscript with rules of its own, and not every argument is a size.
    with suppress(TypeError):
        for name, arguments in bind_parameters(base, type_parameters(cls), get_args(base)).items():
            with suppress(PatternError):
                pattern = Pattern(tuple(map(read_axis, stored_sizes(arguments))))
                shape = instantiate(pattern, bindings, lambda _: unknown_size(), lambda _: (Axes(),)).shape
                if all(type(size) is int for size in shape):
                    spelled[name] = shape
    return spelled


class Instance(Spec):
    """An object whose bases or constructor tell what its class's type variables stand for."""

    def __init__(self, cls: type, arguments: TypeArguments) -> None:
        self.cls = cls
        self.arguments = arguments

    def digest(self, value: Any) -> Hashable:
        if not isinstance(value, self.cls):
            return wrong_kind(value)
        own_class: Any = type(value)
        return own_class, getattr(value, SIZES_ATTRIBUTE, ())

    def add_demands(self, digest: Any, what: str, demands: Demands) -> None:
        _demand_arguments(self, _sizes_of(self.cls, *digest), what, demands)

    def __str__(self) -> str:
        return _show_generic(self.cls, self.arguments)


class Fields:
    """The fields of a dataclass or a NamedTuple that hold shapes. Their names are the object's own."""

    def __init__(self) -> None:
        self.specs: dict[str, Spec] = {}
        self.names: Sequence[str] = ()
        self.braces: Braces | None = None
        self.finished = False

    def digest(self, value: object) -> Hashable:
        digests = []
        for name, spec in self.specs.items():
            field = getattr(value, name, _MISSING)
            digests.append(UNSEEN if field is _MISSING else spec.digest(field))
        if self.braces is not None:
            digests.append(self.braces.digest([value, *(getattr(value, name, None) for name in self.names)]))
        return tuple(digests)

    def match(self, digest: Any, prefix: str) -> Bindings:
        demands = Demands()
        for (name, spec), field in zip(self.specs.items(), digest, strict=False):
            demands.add(spec, field, prefix + name)
        return demands.match([Bindings()], self.braces.lookup(digest[-1]) if self.braces else None)[0]


class Record(Spec):
    """A dataclass or a NamedTuple. The `shared` fields use the names of the signature around it."""

    def __init__(
        self, cls: type, fields: Fields, arguments: TypeArguments, shared: Mapping[str, Spec]
    ) -> None:
        self.cls = cls
        self.fields = fields
        self.arguments = arguments
        self.shared = shared

    def digest(self, value: Any) -> Hashable:
        if not isinstance(value, self.cls):
            return wrong_kind(value)
        shared = [spec.digest(getattr(value, name)) for name, spec in self.shared.items()]
        own_class: Any = type(value)
        return self.fields.digest(value), own_class, *shared

    def add_demands(self, digest: Any, what: str, demands: Demands) -> None:
        bindings = self.fields.match(digest[0], f"{what}.")
        if self.arguments:
            _demand_arguments(self, sizes_in(bindings) | _sizes_of(self.cls, digest[1], ()), what, demands)
        for (name, spec), field in zip(self.shared.items(), digest[2:], strict=True):
            demands.add(spec, field, f"{what}.{name}")

    def __str__(self) -> str:
        return _show_generic(self.cls, self.arguments)


_entered: ContextVar[frozenset[tuple[int, int]]] = ContextVar("typed_nn_entered", default=frozenset())


class Recursion(Spec):
    """Where a type refers to itself. A value that also contains itself is looked at once."""

    def __init__(self, name: str, target: Spec | None = None) -> None:
        self.name = name
        self.target = target

    def digest(self, value: Any) -> Hashable:
        entered = _entered.get()
        if self.target is None or (id(self), id(value)) in entered:
            return UNSEEN
        token = _entered.set(entered | {(id(self), id(value))})
        try:
            return self.target.digest(value)
        finally:
            _entered.reset(token)

    def add_demands(self, digest: Any, what: str, demands: Demands) -> None:
        assert self.target is not None
        self.target.add_demands(digest, what, demands)

    def __str__(self) -> str:
        return self.name
