"""Carries a remembered result over to the inputs of a like call."""

from __future__ import annotations

from typing import Any

from typed_nn.checker.state.diagnostic_log import Candidate
from typed_nn.checker.state.fingerprints import CONSTANTS, NAMES, Fingerprint, Unsuited
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import (
    Collection,
    Dict,
    Instance,
    Obj,
    OpenTuple,
    Origin,
)
from typed_nn.checker.values.tuples import tuple_like
from typed_nn.rules.layouts import Factor
from typed_nn.rules.values import Fields, Many, Tensor, Unknown, UnknownFloat, next_serial
from typed_nn.shapes.axes import Axes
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
        if type(value) in CONSTANTS:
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
        if kind in NAMES:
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
