"""What tensors and unknowns have become.

Both are immutable here, but a program can change them: `x.unsqueeze_(0)`, or `config.update(...)`. Such a
change makes a new version, and writes to the heap that it replaces the original. So it shows through every
name for the value, and is undone and joined like any other write.

A join, an item of a long list, or the result of `x.to(device)` may be the same object as another tensor. It
lists those as its `aliases`. After a change to one side, the other covers both the old state and the new.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import cast

from typed_nn.checker.values.heap import Heap
from typed_nn.checker.values.joining import any_of_values
from typed_nn.checker.values.objects import MISSING, Replacements, Value
from typed_nn.rules import layouts
from typed_nn.rules.values import Tensor, Unknown, UnknownFloat, unknown_tensor
from typed_nn.shapes.sizes import Dim, Role

_SIGNS = {"==": "==", "is": "is", "__lt__": "<", "__le__": "<=", "__gt__": ">", "__ge__": ">="}


def _label(owner: str, key: Hashable) -> str:
    """How code spells a reading of a free unknown. Empty for one that tests its type: that is no flag."""
    match key:
        case "len":
            return f"len({owner})"
        case str(name) if name not in ("callable", "exists"):
            return f"{owner}.{name}"
        case ("item", index):
            return f"{owner}[{index!r}]"
        case ("contains", item):
            return f"{item!r} in {owner}"
        case (str(test), int() | float() | str() as constant) if test in _SIGNS:
            return f"{owner} {_SIGNS[test]} {constant!r}"
    return ""


def _perhaps_changed(tensor: Tensor, before: Tensor, after: Tensor) -> Tensor:
    """A tensor, once another that may be the same object has changed."""
    if before.form == after.form and not tensor.holds_elements:
        return tensor
    changed = Tensor(
        tensor.shape if before.shape == after.shape else after.shape,
        tensor.dtype if before.dtype == after.dtype else after.dtype,
        tensor.device if before.device == after.device else after.device,
        tensor.library,
        role=tensor.role,
    )
    either = any_of_values([tensor, changed])
    assert isinstance(either, Tensor)
    either.aliases = tensor.aliases
    return either


class Versions:
    __slots__ = ("_heap", "_originals", "_tensors", "_unknowns", "floats", "read", "rounded")

    def __init__(self, heap: Heap, tensors: Replacements, unknowns: Replacements, read: set[Unknown]) -> None:
        self.read = read  # The unknowns that something was read from, in this file or in what it imports.
        self.floats: dict[Hashable, UnknownFloat] = {}  # By formula, as is the next.
        self.rounded: dict[Hashable, Dim] = {}
        self._heap = heap
        self._tensors = tensors
        self._unknowns = unknowns
        self._originals: dict[Tensor, Tensor] = {}  # For each later version of a tensor, the first.

    def current(self, tensor: Tensor) -> Tensor:
        """What in-place operations have made of a tensor."""
        if not self._tensors.store:
            return tensor
        original = self._originals.get(tensor, tensor)
        latest = self._latest(original)
        for alias in latest.aliases:
            other = self._originals.get(alias, alias)
            if other is not original and (now := self._latest(other)) is not alias:
                latest = _perhaps_changed(latest, alias, now)
        if latest is not original:
            self._originals[latest] = original
        return latest

    def kin(self, value: Tensor | Unknown) -> tuple[Tensor | None, Value]:
        """The tensor that it is a later version of, and the version that has replaced it."""
        if isinstance(value, Unknown):
            return None, self._unknowns.store.get(value)
        return self._originals.get(value), self._tensors.store.get(value)

    def replacements(self, tensors: list[Tensor], unknowns: list[Unknown]) -> list[Value]:
        return [*map(self._tensors.store.get, tensors), *map(self._unknowns.store.get, unknowns)]

    def _latest(self, original: Tensor) -> Tensor:
        found = self._tensors.store.get(original, original)
        return found if type(found) is Tensor else unknown_tensor(original.library)

    def _noted(self, alias: Tensor) -> Tensor:
        """An alias as it is now, so that only later changes to it count."""
        original = self._originals.get(alias, alias)
        if (latest := self._latest(original)) is not original:
            self._originals[latest] = original
        return latest

    def replace(self, tensor: Tensor, new: Value) -> None:
        """Record what an in-place operation made of a tensor, and so perhaps of its aliases."""
        old = self.current(tensor)
        new = old if new is tensor else new if isinstance(new, Tensor) else unknown_tensor(old.library)
        for alias in self._originals.get(old, old).aliases:
            self.refine(alias, _perhaps_changed(self.current(alias), old, new))
        self.refine(old, new)

    def replace_perhaps(self, tensor: Tensor, new: Tensor) -> None:
        """The same for an operation that may not have reached this tensor."""
        old = self.current(tensor)
        self.replace(old, _perhaps_changed(old, old, new))

    def refine(self, tensor: Tensor, new: Tensor) -> None:
        """Give a tensor a new version, unless nothing that is tracked would differ."""
        original = self._originals.get(tensor, tensor)
        old = self._latest(original)
        layout = layouts.refilled(old.layout) if new is old else new.layout
        if old.holds_elements or old.form != new.form or layouts.outdates(layout, old.layout):
            version = Tensor(*new.form, old.library, role=old.role)
            version.aliases = tuple(map(self._noted, original.aliases))
            if len(layout.axes) == len(new.shape):
                version.layout = layout
            self._heap.write(self._tensors, original, version)

    def havoc_elements(self, value: Value) -> None:
        if type(value) is Tensor:
            self.replace(value, self.current(value))

    def part(self, unknown: Unknown, key: Hashable, make: Callable[[], Unknown] | None = None) -> Unknown:
        """An attribute, item or other reading of an unknown: the same one until the unknown is changed."""
        latest = self.latest(unknown)
        found = latest.part(key, make)
        if (
            latest.free
            and not found.free
            and not latest.free.root
            and (label := _label(latest.free.label, key))
        ):
            is_test = isinstance(key, tuple) and key[0] != "item"
            # A test on an argument is a mask, should that be a tensor.
            role = Role.UNKNOWN if is_test and latest.free.role is not Role.ARGUMENT else latest.free.role
            found.free = latest.free._replace(label=label, role=role, root=latest.free.label * is_test)
        return found

    def latest(self, unknown: Unknown) -> Unknown:
        self.read.add(unknown)
        latest = self._unknowns.store.get(unknown, unknown)
        assert isinstance(latest, Unknown)
        return latest

    def known_part(self, unknown: Unknown, key: Hashable) -> Value:
        """One of the readings that the unknown was made with, if it is unchanged since. Else MISSING."""
        if unknown.known is None or unknown in self._unknowns.store:
            return MISSING
        return cast("Value", unknown.known.get(key, MISSING))

    def havoc_parts(self, unknown: Unknown) -> None:
        """One that nothing was read from has nothing to lose. Most are such, and the trail is spared them."""
        if (unknown in self.read or unknown.known) and not isinstance(unknown, UnknownFloat):
            # What a config holds from now on is new, but still its caller's choice.
            free = unknown.free if unknown.free and unknown.free.role is Role.CONSTRUCTOR else None
            self._heap.write(self._unknowns, unknown, Unknown(unknown.reason, free=free))
