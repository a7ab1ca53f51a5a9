"""Tells whether two sets of values are alike in all that code can see of them, and carries a result across.

A fingerprint walks all that the values lead to, and numbers each object, tensor and factor as it meets them.
Its `key` has those numbers in place of identities. So two transformer blocks that were built alike have one
key, and their `things` correspond one to one. Symbols and unknowns are numbered too, and the key says
what the path assumes of each. Definitions stand for themselves.
"""

from __future__ import annotations

import copy
from collections.abc import Iterable, Set
from functools import lru_cache, partial
from operator import attrgetter
from types import EllipsisType, FunctionType
from typing import Any

from typed_nn.checker import limits
from typed_nn.checker.state.diagnostic_log import Candidate
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import (
    Applied,
    Bound,
    Choice,
    Class,
    Collection,
    Descriptor,
    Dict,
    Fork,
    Function,
    Instance,
    LazyImport,
    Marker,
    Module,
    Native,
    Obj,
    OpenTuple,
    Origin,
    Scope,
    Shaped,
    Variable,
)
from typed_nn.checker.values.operators import Operator
from typed_nn.checker.values.tuples import ManyAxes, tuple_like
from typed_nn.checker.values.unknowns import DataDependent, Deferred, External, Member, OneOf
from typed_nn.rules.layouts import Factor
from typed_nn.rules.values import Device, Drawn, Fields, Many, Tensor, Unknown, UnknownFloat, next_serial
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.claims import Cond, substitute_claim
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.sizes import (
    Dim,
    Expr,
    Role,
    Symbol,
    Traced,
    origin_of,
    substitute,
    unknown_size,
    with_origin,
)

# Compared by `==`, once their types agree.
_CONSTANTS = frozenset(
    {type(None), bool, int, float, complex, str, bytes, EllipsisType, type, Drawn, DType, Device, Marker}
    | {Module, Native, Operator, Shaped, Applied, Variable, Descriptor}
)
_NAMES = frozenset({object, FunctionType, partial})  # A factor's identity, and how a size came about.
_PLAIN_UNKNOWNS = frozenset({Unknown, UnknownFloat, DataDependent, External, Member, OneOf})
_UNCHANGING = _CONSTANTS | {Function, Traced}  # As a class's attribute. A function is looked at when it runs.


@lru_cache(maxsize=4096)
def _stand_in(number: int, name: str, role: Role, is_axis: bool) -> Symbol:
    return Symbol(name, role, is_axis)


class Unsuited(Exception):
    """The values are too many, or hold something that cannot be compared or copied."""


class Fingerprint:
    """One that `is_fixed` has met something that may mean otherwise under any other assumptions."""

    def __init__(self, run: Run, most: int) -> None:
        self.key: list[object] = []
        self.things: list[object] = []
        self.places: dict[int, int] = {}
        self.symbols: dict[Symbol, Dim] = {}  # In the order met, each with its stand-in.
        self.is_fixed = False
        self._assumptions = run.path.assumptions
        self._versions = run.versions
        self._left = most
        self._depths: dict[int, int] = {}  # How many origins lead to each size, by its id.

    def add(self, roots: Iterable[object]) -> None:
        key, things, places = self.key, self.things, self.places
        pending: list[Any] = list(roots)
        for value in pending:
            kind = type(value)
            if kind in _CONSTANTS:
                key += kind, value
            elif (place := places.get(id(value))) is not None:
                key.append(place)
            else:
                places[id(value)] = len(things)
                things.append(value)
                key.append(kind)
                if kind is tuple:
                    key.append(len(value))
                    pending += value
                elif kind is Factor:
                    key.append(value[2:4])
                    pending += value.size, value.identity, value.suspicion, value.piece
                elif kind not in _NAMES:
                    pending += self._parts(value)
                    if len(pending) > self._left:
                        raise Unsuited
        self._left -= len(pending)

    def extended(self, roots: Iterable[object]) -> Fingerprint:
        more = copy.copy(self)
        more.key, more.things, more.places = self.key.copy(), self.things.copy(), self.places.copy()
        more.symbols, more._depths = self.symbols.copy(), self._depths.copy()
        more.add(roots)
        return more

    def _parts(self, value: object) -> Iterable[object]:
        """What the value holds. What it is besides goes into the key."""
        key = self.key
        if type(value) is Traced:
            key.append(int(value))
            return self._origin(value)
        if type(value) is Tensor:
            key.append((value.dtype, value.device, value.library, value.role, len(value.aliases)))
            return (
                value.shape,
                value.layout,
                value.content,
                value.peak,
                *value.aliases,
                *self._versions.kin(value),
            )
        if type(value) is Instance:
            key += value.cls, tuple(value.store)
            return value.cls, *value.store.values()
        if isinstance(value, Expr):
            self._number(value.symbols)
            key.append(substitute(value, self.symbols))
            return self._origin(value)
        if isinstance(value, tuple) and type(value) is not Candidate:
            key += len(value), getattr(value, "names", None)
            return *value, getattr(value, "cls", None)
        if isinstance(value, Obj):
            return self._contents(value)
        if isinstance(value, Unknown):
            return self._unknown(value)
        return self._other(value)

    def _number(self, symbols: Set[Symbol]) -> None:
        for symbol in sorted(symbols - self.symbols.keys(), key=attrgetter("atom")):
            self.symbols[symbol] = _stand_in(len(self.symbols), symbol.name, symbol.role, symbol.axis)
            if type(symbol) is not Symbol:  # It stands for more than a size.
                self._fix(symbol)

    def _origin(self, size: Dim) -> Iterable[object]:
        """Each block reads its sizes off the one before, but only the latest links of that chain are used."""
        origin, depth = origin_of(size), self._depths.get(id(size), 0)
        if not isinstance(origin, Origin) or depth > limits.ORIGIN_DEPTH:
            self.key.append(None)
            return ()
        for factor in origin.axis:
            self._depths.setdefault(id(factor.size), depth + 1)
        is_plain = not (origin.how or origin.axis or origin.formula)
        self.key.append((origin.node, origin.measured, origin.label, is_plain))
        return () if is_plain else (origin.how, origin.axis, origin.formula)

    def _contents(self, value: Obj) -> Iterable[object]:
        key, held = self.key, tuple(value.store.values())
        if type(value) is Class:
            key += value, tuple(value.store), tuple(map(id, held))
            self.things.append(held)  # So that their ids stay their own.
            return *value.mro[1:], *[one for one in held if type(one) not in _UNCHANGING]
        key.append(tuple(value.store))
        if type(value) is Function:
            key.append(value)
            return *held, *value.defaults.values()
        if type(value) is Collection:
            key.append(value.kind)
            return held
        if type(value) is Dict and not isinstance(value.holder, Scope) and not value.shows:
            return *held, value.cls, value.holder, value.default_factory
        if type(value) is Obj:
            return held
        raise Unsuited

    def _unknown(self, value: Unknown) -> Iterable[object]:
        if isinstance(value, Deferred):
            raise Unsuited
        if value.free or type(value) not in _PLAIN_UNKNOWNS:
            self._fix(value)
        assumed, readings = self._assumptions, value.readings()
        self.key += value.reason.cause, value in self._versions.read, tuple(readings)
        self.key += assumed.get(value), assumed.get((value,))
        held = [getattr(value, name, None) for name in ("path", "name", "owner", "objects")]
        return *held, *readings.values(), self._versions.kin(value)[1]

    def _fix(self, value: object) -> None:
        """Let the value stand for itself alone."""
        self.is_fixed = True
        self.key.append(value)

    def _other(self, value: object) -> Iterable[object]:
        if type(value) is Axes:
            if value.name:
                self._fix(value)
            return (value.numel,)
        if type(value) is Choice:
            return value.fork, value.values
        if type(value) is Fork:
            self.key.append(self._assumptions.get(value))
            return (value.alternatives,)
        if type(value) is Cond:
            self._number(value.symbols)
            self.key.append(substitute_claim(value, self.symbols))
            return ()
        if type(value) in (Candidate, frozenset):
            self.key.append(id(value) if type(value) is Candidate else value)
            return ()
        if isinstance(value, Bound):
            return value.function, value.receiver
        if isinstance(value, OpenTuple):
            return (value.items,)
        if isinstance(value, slice):
            return value.start, value.stop, value.step
        if type(value) is ManyAxes:
            return (value.axes,)
        if type(value) is Many:
            return value.item, value.count
        if type(value) is LazyImport:
            self.key.append(value)
            return (value.value,)
        if isinstance(value, str):
            return (str(value),)
        raise Unsuited


class Copier:
    """Copies what was made from one fingerprint's things, so that it leads to another's instead.

    Whatever else it meets was made since the copier's `birth`, and the copy gets new ones in their place.
    """

    def __init__(self, run: Run, source: Fingerprint, target: Fingerprint, birth: Birth) -> None:
        self._run = run
        self._places, self._things = source.places, target.things
        self._birth = birth
        self._copies: dict[int, Any] = {}
        self._alive: list[Tensor] = []  # So that their ids stay their own.
        self._symbols: dict[Symbol, Dim] = dict(zip(source.symbols, target.symbols, strict=True))

    def copy(self, value: Any) -> Any:
        if type(value) in _CONSTANTS:
            return value
        if (place := self._places.get(id(value))) is not None:
            return self._things[place]
        if id(value) not in self._copies:
            self._copies[id(value)] = self._made_anew(value)
        return self._copies[id(value)]

    def _made_anew(self, value: Any) -> object:
        kind, copy = type(value), self.copy
        if kind is tuple:
            return tuple(map(copy, value))
        if kind is Factor:
            return Factor(copy(value.size), copy(value.identity), *value[2:4], *map(copy, value[4:]))
        if kind in _NAMES:
            return object() if kind is object else value
        if kind is Traced or isinstance(value, Expr):
            return self._size(value)
        if kind is Tensor:
            return self._tensor(value)
        if isinstance(value, Fields):
            return tuple_like(value, list(map(copy, value)))
        if isinstance(value, tuple) and kind is not Candidate:
            return kind(*map(copy, value))
        if kind is Axes:
            return value if value.name else self._axes(value)
        if kind in (Unknown, UnknownFloat) and not value.free and not value.known:
            return kind(value.reason)
        if kind is Many:
            return Many(copy(value.item), copy(value.count))
        if kind is OpenTuple:
            return OpenTuple(copy(value.items))
        return self._object(value)

    def _axes(self, axes: Axes) -> Axes:
        made = Axes(why=axes.why)
        self._symbols.setdefault(axes.numel, made.numel)
        return made

    def _size(self, size: Dim) -> Dim:
        origin = origin_of(size)
        for symbol in size.symbols if isinstance(size, Expr) else ():
            if symbol not in self._symbols:
                if symbol.role is Role.UNKNOWN:
                    self._symbols[symbol] = unknown_size(symbol.axis, symbol.why)
                elif symbol.atom > self._birth.symbol:
                    raise Unsuited
        size = substitute(size, self._symbols)
        if not isinstance(origin, Origin):
            return size
        how, axis, formula = map(self.copy, (origin.how, origin.axis, origin.formula))
        return with_origin(size, origin._replace(how=how, axis=axis, formula=formula))

    def _tensor(self, tensor: Tensor) -> object:
        versions = self._run.versions
        now = versions.current(tensor)
        original = versions.kin(now)[0] or now
        is_written = versions.kin(original)[1] is now and now.serial > self._birth.tensor
        if original.serial < self._birth.tensor and not (is_written and id(original) in self._places):
            raise Unsuited
        if id(now) in self._copies:
            return self._copies[id(now)]
        self._alive.append(now)
        shape, layout, content, peak = map(self.copy, (now.shape, now.layout, now.content, now.peak))
        made = Tensor(
            shape,
            now.dtype,
            now.device,
            now.library,
            role=now.role,
            content=content,
            peak=peak,
            layout=layout,
        )
        self._copies[id(tensor)] = self._copies[id(now)] = made
        made.aliases = tuple(map(self.copy, now.aliases))
        return made

    def _object(self, value: object) -> Obj:
        heap = self._run.heap
        made: Obj | None = None
        if isinstance(value, Obj) and not heap.predates(value, self._birth.mark):
            if type(value) is Collection:
                made = Collection(heap, (), value.kind)
            elif (
                type(value) is Instance
                and not value.cls.is_layer
                and heap.predates(value.cls, self._birth.mark)
            ):
                made = Instance(heap, value.cls)
            elif type(value) is Dict and value.holder is value and value.default_factory is None:
                made = Dict(heap, {})
                made.cls = value.cls
        if made is None or not isinstance(value, Obj):
            raise Unsuited
        self._copies[id(value)] = made
        made.store = {self.copy(name): self.copy(entry) for name, entry in value.store.items()}
        return made


class Birth:
    """A moment, to tell what was made after it."""

    def __init__(self, run: Run) -> None:
        self.mark = run.heap.mark()
        self.tensor = next_serial()
        self.symbol = unknown_size().atom
