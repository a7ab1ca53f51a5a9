"""Widening: makes the state before a loop cover the state after any number of passes.

After each round, every entry that the body wrote is joined with its value from before. The loop is at a
fixed point when each old value subsumes the new. An entry that still changes in the last rounds is made
unknown, so this ends.

    x = torch.ones(1, 8)
    for _ in batches:
        x = torch.cat([x, row])  # [1, 8] joins [2, 8] to [?, 8], which the next round leaves as it is

A list that only grows is kept as its first items and one `Many`, whose count is known if each pass adds the
same number. Likewise a size that gains the same in every round, the last of which stands for any pass, is
known after the loop: `x` above ends as `[1 + len(batches), 8]`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from typed_nn.checker.state.run import Run
from typed_nn.checker.state.ties import symbols_of
from typed_nn.checker.values.heap import Changes, Mark
from typed_nn.checker.values.joining import (
    Joiner,
    any_item,
    any_of_values,
    fresh_like,
    is_size,
    same,
    subsumes,
    unknown_among,
)
from typed_nn.checker.values.losses import made_from
from typed_nn.checker.values.objects import (
    ITEMS,
    MISSING,
    Alternative,
    Choice,
    Collection,
    Dict,
    Fork,
    Instance,
    Obj,
    OpenTuple,
    Replacements,
    Scope,
    Value,
    leaves,
)
from typed_nn.checker.values.tuples import as_items, has_many, is_tuple, tuple_like, unknown_items
from typed_nn.checker.values.unknowns import OneOf
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.totals import Varying, summed
from typed_nn.rules.values import Many, Tensor, Unknown, next_serial
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.sizes import Dim, Symbol, is_known, substitute, unknown_size


class _Growth(NamedTuple):
    """An entry's value before the loop, and what each of its sizes has gained in every round so far."""

    first: Value
    gains: list[Dim | None]


_Growths: TypeAlias = dict[tuple[Obj, Value], _Growth]
_CHANGES = Reason(Cause.JOIN, "it changes in a loop")


class Widening:
    def __init__(self, run: Run, scope: Scope, temporaries: frozenset[str]) -> None:
        """No pass reads what the last has left in the `temporaries`, so they need not come to rest."""
        self.run = run
        self.scope = scope
        self.temporaries = temporaries
        self.round_began = next_serial()
        self.renewed: set[tuple[Obj, object]] = set()  # The entries that a round gave a new object.
        self.first_bound: set[tuple[Obj, object]] = set()
        self.grown: dict[Obj, tuple[tuple[Value, ...], int | None]] = {}
        self.growth: _Growths | None = None  # None before the first round.
        self.varying: dict[Symbol, Dim] = {}  # What the sizes of this round's item are in the sequence.

    def next_item(self, item: Value) -> Value:
        self.round_began = next_serial()
        fresh = fresh_like(item)
        pairs = zip(_sizes_in(fresh), _sizes_in(item), strict=True)
        self.varying = {
            new: old
            for new, old in pairs
            if isinstance(new, Symbol) and any(isinstance(one, Varying) for one in symbols_of(old))
        }
        return fresh

    def anticipate(self, mark: Mark) -> None:
        """Take the exact pass since the mark as a first round, since what it changed will go on changing."""
        self.growth = {}
        for target, entries in self.run.heap.replaced(mark).items():
            self.run.budget.spend(len(entries))
            for key, old in entries.items():
                new = target.store.get(key, MISSING)
                is_carried = type(target) is not Replacements and not self._is_temporary(target, key)
                if is_carried and old is not MISSING and not same(old, new):
                    self.run.heap.write(target, key, self._anticipated(target, key, old, new))
        self.renewed.clear()

    def _anticipated(self, target: Obj, key: Value, old: Value, new: Value) -> Value:
        """That pass has run, so growth is counted from what it left."""
        assert self.growth is not None
        widened, _ = self._widen(target, key, old, new)
        if key is ITEMS and target in self.grown:
            self.grown[target] = as_items(new), self.grown[target][1]
            return (*as_items(new), as_items(widened)[-1])
        if key is not ITEMS and (growth := self._growth(None, old, new)):
            self.growth[target, key] = growth._replace(first=new)
        return widened

    def absorb(self, changes: Changes, mark: Mark, *, give_up: bool) -> bool:
        """Take in one pass's changes. True if that taught nothing new."""
        heap, stable = self.run.heap, True
        earlier, self.growth = self.growth, {}
        self.grown = {
            one: (base, each if one in changes else None) for one, (base, each) in self.grown.items()
        }
        for target, entries in changes.items():
            self.run.budget.spend(len(entries))
            is_new = not heap.predates(target, mark)
            if is_new:
                heap.readmit(target)
            for key, new in entries.items():
                old = target.store.get(key, key if type(target) is Replacements else MISSING)
                if not is_new and not same(old, new) and not self._is_passing(key, new, changes):
                    is_temporary = self._is_temporary(target, key)
                    if not is_temporary:
                        self._note_growth(earlier, target, key, old, new)
                    new, is_fixed = self._widen(target, key, old, new)
                    is_fixed = is_fixed or is_temporary
                    if give_up and not is_fixed:
                        new = unknown_items() if key is ITEMS else Unknown(_CHANGES)
                    stable = stable and is_fixed
                heap.write(target, key, new)
        return stable

    def _is_temporary(self, target: Obj, key: Value) -> bool:
        return target is self.scope and key in self.temporaries

    def _is_passing(self, original: Value, version: Value, changes: Changes) -> bool:
        """Whether it is a change to a tensor that each round makes anew, which the next cannot notice."""
        if type(original) is not Tensor or type(version) is not Tensor or original.serial < self.round_began:
            return False
        carried = [
            value
            for target, entries in changes.items()
            for key, value in entries.items()
            if type(target) is not Replacements and not self._is_temporary(target, key)
        ]
        return original.form == version.form or not _may_lead_to(carried, original)

    def _note_growth(self, earlier: _Growths | None, target: Obj, key: Value, old: Value, new: Value) -> None:
        assert self.growth is not None
        if key is not ITEMS and (earlier is None or (target, key) in earlier):
            growth = self._growth(earlier[target, key] if earlier else None, old, new)
            self.growth.update({(target, key): growth} if growth else {})

    def _growth(self, earlier: _Growth | None, old: Value, new: Value) -> _Growth | None:
        first = earlier.first if earlier else old
        if not _sizes_in(first) or not _layout(first) == _layout(old) == _layout(new):
            return None
        gains: list[Dim | None] = []
        for start, before, after in zip(*map(_sizes_in, (first, old, new)), strict=True):
            gain = substitute(after - before, self.varying)
            if isinstance(before, Symbol) and before != start and before in symbols_of(gain):
                # It has not shrunk so far, so `x[:, -1:]` still takes one item.
                gain = self.run.path.facts.simplify(substitute(gain, {before: start + unknown_size()}))
            is_steady = not earlier or gain == earlier.gains[len(gains)]
            # A size that shrinks may run out on the way, which no round has checked.
            gains.append(gain if is_steady and self.run.judge.decide(gain >= 0) else None)
        return _Growth(first, gains)

    def _widen(self, target: Obj, key: object, old: Value, new: Value) -> tuple[Value, bool]:
        if key is ITEMS:
            return self._widen_items(target, as_items(old), as_items(new))
        if isinstance(key, Unknown):
            return Unknown(key.reason), True  # One version of an unknown says as little as the next.
        if isinstance(target, Scope) and (old is MISSING or (target, key) in self.first_bound):
            self.first_bound.add((target, key))
            return new, True
        if isinstance(new, (Collection, Dict, Instance)) and not any(new is one for one in leaves(old)):
            if (target, key) in self.renewed:  # A choice would gain one more object in each round.
                return unknown_among([old, new], _CHANGES), type(old) in (Unknown, OneOf)
            self.renewed.add((target, key))
        if type(old) is Tensor and type(new) is Tensor and self.run.path.facts.claims:
            joined = Joiner(Fork((Alternative(),) * 2), (self.run.path.facts,) * 2).join([old, new])
        else:
            joined = any_of_values([old, new])
        made_from(joined, [old, new], self.run.reason(Cause.JOIN, _CHANGES.text))
        return joined, subsumes(old, joined)

    def _widen_items(self, target: Obj, old: tuple[Value, ...], new: tuple[Value, ...]) -> tuple[Value, bool]:
        self.run.budget.spend(len(new) >> 1)
        if len(new) > len(old) and same(old, new[: len(old)]):
            added = new[len(old) :]
            seen = target in self.grown
            base, each_pass = self.grown.get(target, (old, len(added)))
            self.grown[target] = base, None if has_many(added) or each_pass != len(added) else each_pass
            private = isinstance(target, Collection) and target.kind == "pending"
            return (*base, Many(any_item(added), unknown_size())), seen or private
        self.grown.pop(target, None)
        if len(old) == len(new) and not has_many(old + new):
            joined = tuple(any_of_values(pair) for pair in zip(old, new, strict=True))
        else:
            joined = (Many(any_item(old + new), unknown_size()),)
        return joined, subsumes(old, joined)

    def count_growth(self, passes: Dim) -> None:
        """What gains the same on every pass is known afterwards."""
        heap, judge = self.run.heap, self.run.judge
        for target, (base, each_pass) in self.grown.items():
            last = as_items(target.store[ITEMS])[-1]
            if each_pass is not None and isinstance(last, Many):
                item = _with_sizes(
                    last.item, (substitute(size, self.varying) for size in _sizes_in(last.item))
                )
                heap.write(target, ITEMS, (*base, Many(item, each_pass * passes)))
        for (target, key), (first, gains) in (self.growth or {}).items():
            if _layout(widened := target.store.get(key)) == _layout(first):
                totals = [None if gain is None else summed(judge, gain, passes) for gain in gains]
                columns = zip(_sizes_in(first), totals, _sizes_in(widened), strict=True)
                sizes = (
                    start + total if total is not None and is_known(total) else now
                    for start, total, now in columns
                )
                heap.write(target, key, _with_sizes(widened, sizes))


def _may_lead_to(values: list[Value], tensor: Tensor) -> bool:
    """An object is taken to, since its entries are not looked into."""
    for value in values:
        if type(value) is Tensor:
            if value is tensor or tensor in value.aliases:
                return True
        elif isinstance(value, (Obj, OneOf)):
            return True
        elif isinstance(value, (Choice, OpenTuple)):
            values += value.values if isinstance(value, Choice) else value.items
        elif isinstance(value, Many):
            values.append(value.item)
        elif is_tuple(value):
            values += value
    return False


def _layout(value: Value) -> object:
    """Values of one layout have their sizes in the same places."""
    if type(value) is Tensor:
        return [type(size) is Axes for size in value.shape]
    return tuple(map(_layout, value)) if is_tuple(value) else is_size(value)


def _sizes_in(value: Value) -> list[Dim]:
    if type(value) is Tensor:
        return [size for size in value.shape if not isinstance(size, Axes)]
    if is_tuple(value):
        return [size for item in value for size in _sizes_in(item)]
    return [value] if is_size(value) else []


def _with_sizes(value: Value, sizes: Iterator[Dim]) -> Value:
    if type(value) is Tensor:
        shape = tuple([size if isinstance(size, Axes) else next(sizes) for size in value.shape])
        return value if shape == value.shape else value.with_shape(shape)
    if is_tuple(value):
        return tuple_like(value, [_with_sizes(item, sizes) for item in value])
    return next(sizes) if is_size(value) else value
