"""Reads annotations into specs. One that holds no shape gives None."""

from __future__ import annotations

import collections.abc as abc
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from types import new_class
from typing import (
    Any,
    Final,
    ForwardRef,
    NewType,
    NotRequired,
    Required,
    TypeAlias,
    TypeVar,
    TypeVarTuple,
    get_args,
    get_origin,
)

import torch
from typing_extensions import ReadOnly, is_typeddict

from typed_nn.guards import aliases
from typed_nn.guards.containers import Both, Each, Either, Items, Keyed, Stream, Values, with_default
from typed_nn.guards.layer_types import layer_spec
from typed_nn.guards.objects import Fields, Instance, Record, Recursion
from typed_nn.guards.records import field_annotations, field_defaults, has_fields, own_annotations
from typed_nn.guards.scopes import Scope, Unresolved
from typed_nn.guards.specs import Braces, ShapedArray, ShapedTensor, Size, SizeTuple, Spec
from typed_nn.guards.tensor import Tensor, is_jaxtyping, pattern_of
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.patterns import AxisPattern, Computed, Named, PatternError, Variadic

# Marks a class whose instances' sizes can be told, and a constructor that notes them.
NOTES_SIZES = "__typed_nn_notes_sizes__"

_QUALIFIERS = (Final, Required, NotRequired, ReadOnly)
_STREAMS = (
    abc.Iterable,
    abc.Iterator,
    abc.Generator,
    abc.AsyncIterable,
    abc.AsyncIterator,
    abc.AsyncGenerator,
)
_STANDARD_MODULES = ("builtins", "collections", "collections.abc")


_Bound: TypeAlias = Mapping[str, tuple[object, ...]]


class _Records:
    """What the readers of one signature have learnt of dataclasses, which may refer to one another."""

    def __init__(self) -> None:
        self.fields: dict[tuple[type, frozenset[str]], Fields] = {}
        self.shaped: set[type] = set()


class Reader:
    """Reads annotations that share their size names: those of one signature, or of one class's fields.

    A bare type variable is a size only if it is among `sizes`, so `def first(a: T, b: T)` is left alone.
    """

    def __init__(self, scope: Scope, sizes: Iterable[str] = (), records: _Records | None = None) -> None:
        self.scope = scope
        self.sizes = frozenset(sizes)
        self.place = ""
        self.bound: set[str] = set()
        self.needed: dict[str, str] = {}
        self._braces: dict[str, None] = {}
        self._read: dict[Hashable, Spec | None] = {}
        self._records = records or _Records()

    @staticmethod
    def for_annotations(
        scope: Scope,
        annotations: Mapping[str, object],
        sizes: Iterable[str] = (),
        records: _Records | None = None,
    ) -> Reader:
        """A reader that knows which type variables these annotations, given by place, use as sizes."""
        records = records or _Records()
        scout = _Scout(scope, (), records, set())
        for place, annotation in annotations.items():
            scout.read_at(place, annotation)
        return Reader(scope, {*sizes, *scout.bound, *scout.needed}, records)

    def read_at(self, place: str, annotation: object) -> Spec | None:
        self.place = place
        try:
            return self.read(annotation)
        except PatternError as error:
            raise Unresolved(f"cannot resolve the annotation of {place}: {error}") from error
        except NameError as error:
            # The value of a `type` statement is evaluated only now.
            self.scope.give_up(str(annotation), place, error)
            return None

    def require_bound(self, also: Iterable[str] = ()) -> None:
        """An expression over a name that nothing binds could never be checked."""
        for name in sorted(self.needed.keys() - self.bound - set(also)):
            raise Unresolved(
                f"cannot resolve the annotation of {self.needed[name]}: no axis or argument binds {name}; "
                f"an argument's value is written {{{name}}}"
            )

    def take_braces(self, names: Sequence[str]) -> Braces | None:
        """The `{...}` parts that were read since the last time."""
        texts, self._braces, self._read = list(self._braces), {}, {}
        return Braces(texts, names, self.scope.module) if texts else None

    def read(self, annotation: Any) -> Spec | None:
        if isinstance(annotation, str | ForwardRef):
            return self._read_once(annotation, lambda: self.read(self.resolved(annotation)))
        if (plain := aliases.unaliased(annotation)) is not annotation:
            if aliases.is_alias(annotation):
                return self._read_once(annotation, lambda: self.read(plain))
            return self.read(plain)
        if isinstance(annotation, TypeVar | NewType) and annotation.__name__ in self.sizes:
            return Size(self._use([Named(annotation.__name__)])[0])
        if isinstance(annotation, NewType):
            return self.read(annotation.__supertype__)
        if isinstance(annotation, TypeVar):
            return self.read(annotation.__bound__)
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin in _QUALIFIERS or origin in aliases.UNPACKS:
            return self.read(arguments[0])
        if aliases.is_union(annotation):
            return self._read_union(arguments)
        cls = origin or annotation
        if not isinstance(cls, type):
            return None
        if is_jaxtyping(cls) or issubclass(cls, torch.Tensor):
            return self._read_tensor(annotation)
        if cls.__module__ in _STANDARD_MODULES:
            return self._read_container(cls, arguments) if arguments else None
        return self._read_once(annotation, lambda: self._read_class(cls, annotation))

    def resolved(self, annotation: object) -> Any:
        return self.scope.resolve(annotation, self.place)

    def _key(self, annotation: object) -> Hashable:
        return (
            id(self.scope.module),
            get_origin(annotation),
            annotation if isinstance(annotation, type) else repr(annotation),
        )

    def _read_once(self, annotation: Any, read: Callable[[], Spec | None]) -> Spec | None:
        """Reads a type that may refer to itself."""
        key = self._key(annotation)
        if key not in self._read:
            scout = _Scout(self.scope, self.sizes, self._records, set())
            scout.read_at(self.place, annotation)
            self._read[key] = None
            if scout.found:
                recursion = self._read[key] = Recursion(getattr(annotation, "__name__", "..."))
                self._read[key] = recursion.target = read()
        return self._read[key]

    def _use(self, axes: Iterable[AxisPattern]) -> tuple[AxisPattern, ...]:
        axes = tuple(axes)
        for axis in axes:
            if isinstance(axis, Named | Variadic) and axis.name:
                self.bound.add(axis.name)
            elif isinstance(axis, Computed):
                self.needed.update(dict.fromkeys(axis.names, self.place))
                self._braces.update(dict.fromkeys(axis.braces))
        return axes

    def _read_tensor(self, annotation: Any) -> Spec | None:
        pattern = pattern_of(annotation)
        if pattern is None or not (is_jaxtyping(annotation) or isinstance(annotation, aliases.SizedAlias)):
            return None
        self._use(pattern.axes)
        if not is_jaxtyping(annotation):
            return ShapedTensor(pattern)
        cls, names = annotation.array_type, annotation.dtypes
        cls = torch.Tensor if cls is Tensor else cls
        if pattern.library == "torch" and not isinstance(names, tuple):
            return ShapedTensor(pattern, cls)
        if pattern.library == "torch" and all(isinstance(name, str) for name in names):
            # jaxtyping's own list has the dtypes that the rules do not know, such as float8.
            return ShapedTensor(pattern._replace(dtype=DType(frozenset(names))), cls)
        import jaxtyping

        elements: Any = new_class(
            "Elements", (jaxtyping.AbstractDtype,), exec_body=lambda body: body.update(dtypes=names)
        )
        return ShapedArray(pattern, cls, elements[cls, "..."])

    def _members(self, members: Iterable[Any], seen: tuple[object, ...] = ()) -> Iterable[Any]:
        """The members of a union, with those of the unions that names and aliases among them stand for."""
        for written in members:
            member = aliases.unaliased(self.resolved(written))
            if not aliases.is_union(member):
                yield type(None) if member is None else member
            elif written not in seen:
                yield from self._members(get_args(member), (*seen, written))

    def _read_union(self, members: Sequence[Any]) -> Spec | None:
        read = [(member, self.read(member)) for member in self._members(members)]
        shaped = [spec for _, spec in read if spec is not None]
        return Either(shaped, [member for member, spec in read if spec is None]) if shaped else None

    def _read_container(self, cls: type, arguments: tuple[Any, ...]) -> Spec | None:
        if cls is tuple and arguments[-1] is not ...:
            return self._read_tuple(arguments)
        if cls in _STREAMS:
            final = self.read(arguments[2]) if len(arguments) == 3 else None
            item = self.read(arguments[0])
            return Stream(cls, item, final) if item or final else None
        if issubclass(cls, abc.Mapping):
            item = self.read(arguments[1]) if len(arguments) == 2 else None
            return item and Values(cls, item)
        if issubclass(cls, abc.Collection) and cls is not abc.ItemsView:
            item = self.read(arguments[0])
            return item and Each(cls, item)
        return None

    def _read_tuple(self, items: tuple[Any, ...]) -> Spec | None:
        if not any(map(aliases.is_unpacked, items)):
            specs = [self.read(item) for item in items]
            return Items(specs) if any(specs) else None
        if not any(
            getattr(aliases.unpacked_variable(item), "__name__", None) in self.sizes for item in items
        ):
            return None
        return SizeTuple(self._use(map(aliases.read_axis, items)))

    def _read_class(self, cls: type, annotation: Any) -> Spec | None:
        arguments = get_args(annotation)
        if layer := layer_spec(annotation):
            self._use(_axes_in(layer.arguments))
            return layer
        parameters = aliases.type_parameters(cls) if arguments else ()
        try:
            bound = aliases.bind_parameters(cls, parameters, arguments) if parameters else {}
        except TypeError:
            # Some libraries give their classes a subscript with rules of its own.
            parameters, bound = (), {}
        for parameter in parameters:
            if not (is_size_parameter(parameter) or isinstance(parameter, TypeVarTuple)):
                bound[parameter.__name__] = tuple(map(self._resolved_type, bound[parameter.__name__]))
        if is_typeddict(cls):
            return self._read_typed_dict(cls, bound)
        if has_fields(cls):
            return self._read_record(cls, bound)
        specs: list[Spec | None] = []
        if NOTES_SIZES in vars(cls) and (sizes := self._size_arguments(bound)):
            specs.append(Instance(cls, sizes))
        for base in vars(cls).get("__orig_bases__", ()) if bound else ():
            if getattr(get_origin(base), "__module__", "typing") not in ("typing", *_STANDARD_MODULES):
                specs.append(self.read(aliases.substitute(base, bound)))
        found = [spec for spec in specs if spec is not None]
        return Both(found) if len(found) > 1 else next(iter(found), None)

    def _resolved_type(self, argument: object) -> object:
        """`Box["Node"]` names a class, where `Down["2 * C"]` gives a size."""
        try:
            return self.scope.strictly().resolve(argument, self.place)
        except Unresolved:
            return argument

    def _size_arguments(self, bound: _Bound) -> dict[str, tuple[AxisPattern, ...]]:
        return {
            name: self._use(map(aliases.read_axis, arguments))
            for name, arguments in bound.items()
            if arguments and all(map(self._is_size, aliases.stored_sizes(arguments)))
        }

    def _is_size(self, argument: object) -> bool:
        variable = aliases.unpacked_variable(argument) or argument
        if isinstance(variable, TypeVar | TypeVarTuple):
            return variable.__name__ in self.sizes or is_size_parameter(variable)
        return type(argument) is int or aliases.text_of(argument) is not None

    def _read_typed_dict(self, cls: type, bound: _Bound) -> Spec | None:
        """Its entries share the signature's names, as those of any other dict do."""
        outer, self.scope = self.scope, self.scope.of_class(cls)
        try:
            entries = own_annotations(cls).items()
            specs = {
                key: self.read(aliases.substitute(self.resolved(entry), bound)) for key, entry in entries
            }
        finally:
            self.scope = outer
        shaped = {key: spec for key, spec in specs.items() if spec is not None}
        return Keyed(cls.__name__, shaped) if shaped else None

    def _read_record(self, cls: type, bound: _Bound) -> Spec | None:
        sizes = self._size_arguments(bound)
        known = self._records.fields.get((cls, frozenset(sizes)))
        fields = known or self.read_fields(cls, sizes)
        record = Record(cls, fields, sizes, self._read_given_fields(cls, bound, sizes))
        return record if fields.finished else Recursion(cls.__name__, record)

    def _read_given_fields(self, cls: type, bound: _Bound, sizes: Collection[str]) -> dict[str, Spec]:
        """The fields whose whole type is an argument of the class, as in `Pair[Tensor[B]]`."""
        given = {}
        for name, annotation in field_annotations(cls, self.scope).items() if bound else ():
            parameter = annotation.__name__ if isinstance(annotation, TypeVar) else ""
            if parameter in bound and parameter not in sizes and (spec := self.read(bound[parameter][0])):
                given[name] = spec
        return given

    def read_fields(self, cls: type, sizes: Collection[str] = ()) -> Fields:
        """The fields of a dataclass or a NamedTuple, whose size names are their own."""
        fields = self._records.fields[cls, frozenset(sizes)] = Fields()
        annotations, defaults = field_annotations(cls, self.scope), field_defaults(cls)
        places = {f"{cls.__name__}.{name}": annotation for name, annotation in annotations.items()}
        inner = Reader.for_annotations(self.scope.of_class(cls), places, sizes, self._records)
        for name, place in zip(annotations, places, strict=True):
            if spec := inner.read_at(place, annotations[name]):
                fields.specs[name] = with_default(spec, defaults[name])
        inner.require_bound()
        fields.names = [name for name in defaults if name != "self"]
        fields.braces = inner.take_braces(["self", *fields.names])
        fields.finished = True
        return fields


class _Scout(Reader):
    """Finds out only whether there is a shape, and which names it uses. So it visits each type once."""

    def __init__(self, scope: Scope, sizes: Iterable[str], records: _Records, visited: set[type]) -> None:
        super().__init__(scope, sizes, records)
        self.found = False
        self._visited = visited

    def _use(self, axes: Iterable[AxisPattern]) -> tuple[AxisPattern, ...]:
        self.found = True
        return super()._use(axes)

    def _read_once(self, annotation: Any, read: Callable[[], Spec | None]) -> None:
        if (key := self._key(annotation)) not in self._read:
            self._read[key] = None
            read()

    def _read_record(self, cls: type, bound: _Bound) -> None:
        shaped = self._records.shaped
        if cls not in self._visited and cls not in shaped:
            self._visited.add(cls)
            inner = _Scout(self.scope.of_class(cls), (), self._records, self._visited)
            for name, annotation in field_annotations(cls, self.scope).items():
                inner.read_at(f"{cls.__name__}.{name}", annotation)
            if inner.found:
                shaped.add(cls)
        self.found |= cls in shaped
        # With no shape inside, `Range[N]` is about sizes only if something else says that N is one.
        if cls in shaped or any(type(one) is int for arguments in bound.values() for one in arguments):
            self._size_arguments(bound)
        for arguments in bound.values():
            for argument in arguments:
                self.read(None if isinstance(argument, str | ForwardRef) else argument)


def is_size_parameter(parameter: object) -> bool:
    return getattr(parameter, "__bound__", None) is int


def _axes_in(argument: object) -> list[AxisPattern]:
    if isinstance(argument, tuple):
        return [axis for item in argument for axis in _axes_in(item)]
    return [argument] if isinstance(argument, AxisPattern) else []
