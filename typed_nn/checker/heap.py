"""All mutable state, with a trail of writes so that a branch can be tried and taken back."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

Value: TypeAlias = Any
Changes: TypeAlias = dict["Obj", dict[Any, Value]]


class Marker:
    """A key or value that no program can spell."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return self.name


MISSING = Marker("MISSING")
OPEN = Marker("OPEN")  # As a key: there may be more entries, which are unknown.
_BORN = Marker("BORN")


class Obj:
    """Something with identity and state. Its `store` is changed through a Heap alone."""

    __slots__ = ("born", "closed", "owner", "store")

    def __init__(self, heap: Heap, store: dict[Any, Value]) -> None:
        self.store = store
        self.closed = False  # Nothing can read it any more.
        self.owner = heap.identity
        self.born = heap.clock
        heap.trail.append((self, _BORN, None))


class Mark(NamedTuple):
    position: int
    clock: int


class Heap:
    """Writes to an object made since the `barrier` need no record: no saved state holds the object."""

    __slots__ = ("barrier", "clock", "identity", "trail")

    def __init__(self) -> None:
        self.identity = object()
        self.clock = self.barrier = 0
        self.trail: list[tuple[Obj, Any, Value]] = []

    def write(self, target: Obj, key: Any, value: Value) -> None:
        """Set one entry; MISSING deletes it."""
        store = target.store
        if target.born < self.barrier or target.owner is not self.identity:
            self.trail.append((target, key, store.get(key, MISSING)))
        if value is MISSING:
            store.pop(key, None)
        else:
            store[key] = value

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
        for target, key, _ in self.trail[mark.position :]:
            if not target.closed:
                entries = changes.get(target)
                if entries is None:
                    entries = changes[target] = {}
                if key is not _BORN:
                    entries[key] = target.store.get(key, MISSING)
        return changes

    def undo(self, mark: Mark) -> None:
        self._restore(self.trail[mark.position :])
        del self.trail[mark.position :]

    def readmit(self, target: Obj) -> None:
        """Count an object from a branch that was taken back as made on this path."""
        self.trail.append((target, _BORN, None))

    def release(self) -> list[tuple[Obj, Any, Value, Value]]:
        """Take back the writes to other heaps' objects, and return each as (object, key, old, new)."""
        foreign = [entry for entry in self.trail if entry[0].owner is not self.identity]
        written = {(target, key): target.store.get(key, MISSING) for target, key, _ in foreign}
        self._restore(foreign)
        self.trail.clear()
        return [(target, key, target.store.get(key, MISSING), new) for (target, key), new in written.items()]

    @staticmethod
    def _restore(entries: list[tuple[Obj, Any, Value]]) -> None:
        for target, key, old in reversed(entries):
            if key is _BORN or target.closed:
                continue
            if old is MISSING:
                target.store.pop(key, None)
            else:
                target.store[key] = old
