"""Tells whether two sets of values are alike in all that code can see of them.

A fingerprint walks all that the values lead to, and numbers each object, tensor and factor as it meets them.
Its `key` has those numbers in place of identities. So two transformer blocks that were built alike have one
key, and their `things` correspond one to one. Symbols and unknowns are numbered too. Classes and functions
stand for themselves.
"""

from __future__ import annotations

from collections.abc import Iterable, Set
from functools import lru_cache, partial
from itertools import chain
from operator import attrgetter, is_
from types import EllipsisType, FunctionType
from typing import Any

from typed_nn.checker import limits
from typed_nn.checker.state.diagnostic_log import Candidate
from typed_nn.checker.state.path import Path
from typed_nn.checker.state.versions import Versions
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
from typed_nn.checker.values.tuples import ManyAxes
from typed_nn.checker.values.unknowns import DataDependent, Deferred, External, Member, OneOf
from typed_nn.rules.layouts import Factor
from typed_nn.rules.values import Device, Drawn, Many, Tensor, Unknown, UnknownFloat
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.claims import Cond, substitute_claim
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.sizes import (
    Dim,
    Expr,
    Role,
    Symbol,
    Traced,
    is_known,
    origin_of,
    substitute,
)

# Compared by `==`, once their types agree.
CONSTANTS = frozenset(
    {type(None), bool, int, float, complex, str, bytes, EllipsisType, type, Drawn, DType, Device, Marker}
    | {Module, Native, Operator, Shaped, Applied, Variable, Descriptor}
)
NAMES = frozenset({object, FunctionType, partial})  # A factor's identity, and how a size came about.
_PLAIN_UNKNOWNS = frozenset({Unknown, UnknownFloat, DataDependent, External, Member, OneOf})
_UNCHANGING = CONSTANTS | {Function, Traced}  # As a class's attribute. A function is looked at when it runs.


@lru_cache(maxsize=4096)
def _stand_in(number: int, name: str, role: Role, is_axis: bool) -> Symbol:
    return Symbol(name, role, is_axis)


class Unsuited(Exception):
    """The values are too many, or hold something that cannot be compared or copied."""


class Fingerprint:
    """One that `is_fixed` has met something that may mean otherwise under any other assumptions."""

    def __init__(self, versions: Versions) -> None:
        self.key: list[object] = []
        self.things: list[object] = []
        self.places: dict[int, int] = {}  # Of the things, by their ids.
        self.symbols: dict[Symbol, Dim] = {}  # In the order met, each with its stand-in.
        self.is_fixed = False
        self._versions = versions
        self._depths: dict[int, int] = {}  # How many origins lead to each size, by its id.

    def extended(self, roots: Iterable[object], most: int) -> Fingerprint:
        """The fingerprint with more values. Raises Unsuited if they lead to more than `most`."""
        more = Fingerprint(self._versions)
        more.key, more.things, more.places = self.key.copy(), self.things.copy(), self.places.copy()
        more.symbols, more.is_fixed, more._depths = self.symbols.copy(), self.is_fixed, self._depths.copy()
        more._add(roots, most)
        return more

    def assumed_on(self, path: Path, *, keeps_symbols: bool) -> object:
        """What a path assumes of the things and symbols met, in the terms of the key."""
        facts, symbols = path.facts.claims, self.symbols
        of_things, about = [], [(fact, True) for fact in facts if not fact.symbols.isdisjoint(symbols)]
        # Through a fact, a symbol that was not met may bear on one that was.
        is_closed = all(fact.symbols <= symbols.keys() for fact, _ in about)
        for subject, outcome in path.assumptions.items():
            if isinstance(subject, Cond):
                if not subject.symbols.isdisjoint(symbols):
                    about.append((subject, bool(outcome)))
            elif (
                place := self.places.get(id(subject[0] if type(subject) is tuple else subject))
            ) is not None:
                of_things.append((place, type(subject), outcome))
        renamed = of_things, [(substitute_claim(claim, symbols), truth) for claim, truth in about]
        if is_closed and not self.is_fixed and not keeps_symbols:
            return renamed
        return renamed, facts, path.assumptions, list(filter(is_known, symbols))

    def _add(self, roots: Iterable[object], most: int) -> None:
        key, things, places = self.key, self.things, self.places
        pending: list[Any] = list(roots)
        for value in pending:
            kind = type(value)
            if kind in CONSTANTS:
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
                elif kind not in NAMES:
                    pending += self._parts(value)
                    if len(pending) > most:
                        raise Unsuited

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
        readings = value.readings()
        self.key += value.reason.cause, value in self._versions.read, tuple(readings)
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


class _Kept:
    """A layer's fingerprint, and the state that it was taken in."""

    def __init__(self, fingerprint: Fingerprint, versions: Versions) -> None:
        self.fingerprint = fingerprint
        self._versions = versions
        self._stores = [one.store for one in fingerprint.things if isinstance(one, Obj)]
        self._tensors = [one for one in fingerprint.things if type(one) is Tensor]
        self._unknowns = [one for one in fingerprint.things if isinstance(one, Unknown)]
        self._state = self._state_now()

    def _state_now(self) -> list[object]:
        stores, versions, unknowns = self._stores, self._versions, self._unknowns
        return [
            *chain.from_iterable(stores),
            *chain.from_iterable(map(dict.values, stores)),
            *versions.replacements(self._tensors, unknowns),
            *map(versions.read.__contains__, unknowns),
            *map(Unknown.count_readings, unknowns),
        ]

    def is_current(self) -> bool:
        now = self._state_now()
        return len(now) == len(self._state) and all(map(is_, now, self._state))


class LayerPrints:
    """A model has thousands of values, so its fingerprint is kept for as long as they stay as they are."""

    def __init__(self) -> None:
        self._kept: dict[Instance, list[_Kept]] = {}
        self._keys: dict[tuple[object, ...], object] = {}

    def of(self, layer: Instance, versions: Versions, most: int) -> Fingerprint:
        earlier = self._kept.setdefault(layer, [])
        for kept in earlier:
            if kept.is_current():
                return kept.fingerprint
        fingerprint = Fingerprint(versions).extended((layer,), most)
        fingerprint.key = [self._keys.setdefault(tuple(fingerprint.key), object())]
        earlier[:] = [_Kept(fingerprint, versions), *earlier[: limits.STATES_KEPT - 1]]
        return fingerprint
