"""Specs for objects that have sizes: layers, dataclasses and instances of generic classes."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, TypeAlias

import numpy
from torch.nn.modules.lazy import LazyModuleMixin

from typed_nn.guards.layer_types import Argument, pair_sizes, with_defaults
from typed_nn.guards.specs import UNSEEN, Braces, Demands, Spec, wrong_kind
from typed_nn.rules.layers import LayerType
from typed_nn.rules.matching import Bindings, mismatch
from typed_nn.rules.needs import Fault, Violation
from typed_nn.shapes.patterns import AxisPattern

# Holds (class, type variable, sizes) triples. It is pickled with the instance, so its name has a version.
SIZES_ATTRIBUTE = "_typed_nn_sizes_v1"

# For each type parameter of a class that stands for sizes, what an annotation says they are.
TypeArguments: TypeAlias = Mapping[str, tuple[AxisPattern, ...]]

_MISSING = object()


class Layer(Spec):
    def __init__(self, cls: type, kind: LayerType, arguments: tuple[Argument, ...], text: str) -> None:
        self.cls = cls
        self.kind = kind
        self.text = text
        self._wanted = with_defaults(kind, arguments)
        self._written = len(arguments)
        self._attributes = kind.parameters

    def digest(self, value: Any) -> Hashable:
        if not isinstance(value, self.cls):
            return wrong_kind(value)
        if isinstance(value, LazyModuleMixin) and value.has_uninitialized_params():  # type: ignore[misc]
            return UNSEEN
        return tuple([_plain(getattr(value, name)) for name in self._attributes])

    def state(self, digest: Any, what: str, demands: Demands) -> None:
        pairs = pair_sizes(self.kind, self._wanted, digest)
        got = f"{self.cls.__name__}[{', '.join(map(_show_setting, self._telling(digest)))}]"
        if pairs is None:
            raise Violation(Fault(mismatch(what, self, got)))
        demands.add_sizes(what, [axis for axis, _ in pairs], [size for _, size in pairs], self.text, got)

    def _telling(self, settings: tuple[object, ...]) -> tuple[object, ...]:
        """The settings as a type would list them, without the defaults at the end."""
        count = len(settings)
        for _, default in reversed(self.kind.optional):
            usual = settings[0] if default is None else default
            if count <= self._written or _show_setting(settings[count - 1]) != _show_setting(usual):
                break
            count -= 1
        return settings[:count]

    def __str__(self) -> str:
        return self.text


def _plain(setting: object) -> object:
    if isinstance(setting, list | tuple):
        return tuple(map(_plain, setting))
    return operator.index(setting) if isinstance(setting, numpy.integer) else setting


def _show_setting(setting: object) -> str:
    if not isinstance(setting, tuple):
        return str(setting)
    return f"tuple[{', '.join(map(str, setting))}]" if len(set(setting)) != 1 else str(setting[0])


def _state_arguments(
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


class Instance(Spec):
    """An object whose constructor noted what its class's type variables stand for."""

    def __init__(self, cls: type, arguments: TypeArguments) -> None:
        self.cls = cls
        self.arguments = arguments

    def digest(self, value: Any) -> Hashable:
        return getattr(value, SIZES_ATTRIBUTE, UNSEEN) if isinstance(value, self.cls) else wrong_kind(value)

    def state(self, digest: Any, what: str, demands: Demands) -> None:
        known = {name: sizes for owner, name, sizes in digest if owner == self.cls.__qualname__}
        _state_arguments(self, known, what, demands)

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

    def settle(self, digest: Any, prefix: str) -> Bindings:
        demands = Demands()
        for (name, spec), field in zip(self.specs.items(), digest, strict=False):
            demands.add(spec, field, prefix + name)
        return demands.settle([Bindings()], self.braces.lookup(digest[-1]) if self.braces else None)[0]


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
        return self.fields.digest(value), *shared

    def state(self, digest: Any, what: str, demands: Demands) -> None:
        bindings = self.fields.settle(digest[0], f"{what}.")
        if self.arguments:
            _state_arguments(self, sizes_in(bindings), what, demands)
        for (name, spec), field in zip(self.shared.items(), digest[1:], strict=True):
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

    def state(self, digest: Any, what: str, demands: Demands) -> None:
        assert self.target is not None
        self.target.state(digest, what, demands)

    def __str__(self) -> str:
        return self.name
