"""What tensors and unknowns have become.

Both are immutable here, but a program can change them: `x.unsqueeze_(0)`, or `config.update(...)`. Such a
change makes a new version, and writes to the heap that it replaces the original. So it shows through every
name for the value, and is undone and joined like any other write.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import cast

from typed_nn.checker.values.heap import Heap
from typed_nn.checker.values.objects import MISSING, Replacements, Value
from typed_nn.rules.values import Tensor, Unknown, UnknownFloat, unknown_tensor


class Versions:
    __slots__ = ("_heap", "_originals", "_tensors", "_unknowns", "read")

    def __init__(self, heap: Heap, tensors: Replacements, unknowns: Replacements, read: set[Unknown]) -> None:
        self.read = read  # The unknowns that something was read from, in this file or in what it imports.
        self._heap = heap
        self._tensors = tensors
        self._unknowns = unknowns
        self._originals: dict[Tensor, Tensor] = {}  # For each later version of a tensor, the first.

    def current(self, tensor: Tensor) -> Tensor:
        """What in-place operations have made of a tensor."""
        if not self._tensors.store:
            return tensor
        original = self._originals.get(tensor, tensor)
        found = self._tensors.store.get(original, original)
        latest = found if type(found) is Tensor else unknown_tensor(tensor.library)
        if latest is not original:
            self._originals[latest] = original
        return latest

    def replace(self, tensor: Tensor, new: Value) -> None:
        """Record what an in-place operation made of a tensor, unless nothing that is tracked changed."""
        old = self.current(tensor)
        new = new if isinstance(new, Tensor) else unknown_tensor(old.library)
        holds_elements = old.content is not None or old.peak is not None
        if holds_elements or (old.shape, old.dtype, old.device) != (new.shape, new.dtype, new.device):
            version = Tensor(new.shape, new.dtype, new.device, old.library, role=old.role)
            self._heap.write(self._tensors, self._originals.get(old, old), version)

    def havoc_elements(self, value: Value) -> None:
        if type(value) is Tensor and (value.content is not None or value.peak is not None):
            self.replace(value, self.current(value))

    def part(self, unknown: Unknown, key: Hashable, make: Callable[[], Unknown] | None = None) -> Unknown:
        """An attribute, item or other reading of an unknown: the same one until the unknown is changed."""
        self.read.add(unknown)
        latest = self._unknowns.store.get(unknown, unknown)
        assert isinstance(latest, Unknown)
        return latest.part(key, make)

    def known_part(self, unknown: Unknown, key: Hashable) -> Value:
        """One of the readings that the unknown was made with, if it is unchanged since. Else MISSING."""
        if unknown.known is None or unknown in self._unknowns.store:
            return MISSING
        return cast("Value", unknown.known.get(key, MISSING))

    def havoc_parts(self, unknown: Unknown) -> None:
        """One that nothing was read from has nothing to lose. Most are such, and the trail is spared them."""
        if (unknown in self.read or unknown.known) and not isinstance(unknown, UnknownFloat):
            self._heap.write(self._unknowns, unknown, Unknown(unknown.reason))
