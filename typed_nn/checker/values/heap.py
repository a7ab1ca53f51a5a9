"""The one way to change an object, with an undo trail.

Every write records the entry that it replaces. To try a branch, take a `mark`, run the branch, read its
`changes`, and `undo` to the mark. That costs as much as the branch wrote, however large the state is:

    mark = heap.mark()
    heap.write(scope, "n", 2)
    heap.changes(mark)  # {scope: {"n": 2}}
    heap.undo(mark)

Each run has a heap of its own. Imported modules belong to other heaps and are shared, so a run ends with
`release`, which takes back what it wrote to them.
"""

from __future__ import annotations

from operator import itemgetter
from typing import NamedTuple, TypeAlias

from typed_nn.checker import limits
from typed_nn.checker.values.objects import (
    BORN,
    MISSING,
    OPEN,
    STALE,
    Choice,
    Collection,
    Dict,
    Instance,
    Marker,
    Obj,
    Value,
)
from typed_nn.checker.values.tuples import as_items, is_tuple
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.values import Unknown

Changes: TypeAlias = dict[Obj, dict[Value, Value]]
_ORDER = Marker("ORDER")  # In the trail: the keys before one was deleted, which an undo puts back in order.
REORDERED = Reason(Cause.JOIN, "the order of a dict differs between paths")
_OF_UNKNOWN_DICT = (OPEN, STALE)
_ENTRY = itemgetter(0, 1)  # Loops write the same few entries many times.


class Mark(NamedTuple):
    position: int
    clock: int


class Watch(NamedTuple):
    """Each value that the entries of older objects have had `since` a mark, on any path, by its id.

    A newer object has `escaped` once an older one leads to it, and is watched from then on.
    """

    since: Mark
    values: dict[tuple[Obj, Value], dict[int, Value]]
    escaped: set[Obj]


class Heap:
    """Writes to an object made since the `barrier` need no record: no saved state holds the object."""

    __slots__ = ("barrier", "clock", "identity", "trail", "watches", "written_elsewhere")

    def __init__(self) -> None:
        self.identity = object()
        self.clock = self.barrier = 0
        self.trail: list[tuple[Obj, Value, Value]] = []
        self.watches: list[Watch] = []
        self.written_elsewhere: set[Obj] = set()  # Other heaps' objects, at any time.

    def write(self, target: Obj, key: Value, value: Value) -> None:
        """Set one entry; MISSING deletes it."""
        store = target.store
        if value is MISSING and key in store and len(store) <= limits.SEQUENCE_LENGTH:
            self._note_order(target)
        if target.owner is not self.identity:
            self.written_elsewhere.add(target)
            self.trail.append((target, key, store.get(key, MISSING)))
        elif target.born < self.barrier:
            self.trail.append((target, key, store.get(key, MISSING)))
        if self.watches:
            self._tell_watches(target, key, value)
        if value is MISSING:
            store.pop(key, None)
        else:
            store[key] = value

    def forget_entries(self, mapping: Obj, reason: Reason) -> None:
        """Make a dict unknown, with all that is put into it later."""
        for marker in _OF_UNKNOWN_DICT:
            self.write(mapping, marker, Unknown(reason))

    def _note_order(self, target: Obj) -> None:
        if target.owner is not self.identity or target.born < self.barrier:
            self.trail.append((target, _ORDER, tuple(target.store)))

    def _tell_watches(self, target: Obj, key: Value, value: Value) -> None:
        for watch in self.watches:
            if target in watch.escaped:
                watch.values.setdefault((target, key), {id(MISSING): MISSING})[id(value)] = value
            elif self.predates(target, watch.since):
                watch.values.setdefault((target, key), {})[id(value)] = value
            else:
                continue
            self._let_escape(watch, value)

    def _let_escape(self, watch: Watch, root: Value) -> None:
        pending = [root]
        for value in pending:
            if isinstance(value, (Collection, Dict, Instance)):
                if value not in watch.escaped and not self.predates(value, watch.since):
                    watch.escaped.add(value)
                    watch.values.update({(value, key): {id(one): one} for key, one in value.store.items()})
                    pending += value.store.values()
            elif type(value) is Choice:
                pending += value.values
            elif is_tuple(value):
                pending += value

    def mark(self, *, saves_state: bool = True) -> Mark:
        """A place to undo to. Without `saves_state`, writes before the next saved state may stay."""
        self.clock += 1
        if saves_state:
            self.barrier = self.clock
        return Mark(len(self.trail), self.clock)

    def predates(self, target: Obj, mark: Mark) -> bool:
        return target.born < mark.clock or target.owner is not self.identity

    def changes(self, mark: Mark) -> Changes:
        """The entries written since the mark, as they are now. An object made since is listed in any case."""
        self.barrier = self.clock = self.clock + 1
        changes: Changes = {}
        for target, key in dict.fromkeys(map(_ENTRY, self.trail[mark.position :])):
            if not target.closed:
                entries = changes.get(target)
                if entries is None:
                    entries = changes[target] = {}
                if key is _ORDER:
                    entries.update(self._if_reordered(target, mark))
                elif key is not BORN:
                    entries[key] = target.store.get(key, MISSING)
        return changes

    def replaced(self, mark: Mark) -> Changes:
        """The entries of older objects that were written since the mark, as they were then."""
        before: Changes = {}
        for target, key, old in self.trail[mark.position :]:
            if key is not BORN and key is not _ORDER and not target.closed and self.predates(target, mark):
                before.setdefault(target, {}).setdefault(key, old)
        return before

    def _if_reordered(self, target: Obj, mark: Mark) -> dict[Value, Value]:
        """Changes do not say that a key was taken out and put back last, so such a dict becomes unknown."""
        if type(target) is not Dict:
            return {}
        before = next(old for one, key, old in self.trail[mark.position :] if one is target and key is _ORDER)
        kept = [key for key in as_items(before) if key in target.store]
        if kept == list(target.store)[: len(kept)]:
            return {}
        return dict.fromkeys(_OF_UNKNOWN_DICT, Unknown(REORDERED))

    def undo(self, mark: Mark) -> None:
        self._restore(self.trail[mark.position :])
        del self.trail[mark.position :]

    def readmit(self, target: Obj) -> None:
        """Count an object from a branch that was taken back as made on this path."""
        self.trail.append((target, BORN, None))

    def release(self) -> list[tuple[Obj, Value, Value, Value]]:
        """Take back the writes to other heaps' objects, and return each as (object, key, old, new)."""
        foreign = [entry for entry in self.trail if entry[0].owner is not self.identity]
        written = {
            (target, key): target.store.get(key, MISSING) for target, key, _ in foreign if key is not _ORDER
        }
        self._restore(foreign)
        self.trail.clear()
        return [(target, key, target.store.get(key, MISSING), new) for (target, key), new in written.items()]

    @staticmethod
    def _restore(entries: list[tuple[Obj, Value, Value]]) -> None:
        for target, key, old in reversed(entries):
            if key is BORN or target.closed:
                continue
            if key is _ORDER:
                target.store.update(
                    {one: target.store.pop(one) for one in as_items(old) if one in target.store}
                )
            elif old is MISSING:
                target.store.pop(key, None)
            else:
                target.store[key] = old
