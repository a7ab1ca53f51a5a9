"""The values that rules take and give, besides Python's own constants and tuples."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Mapping
from typing import Generic, Literal, NamedTuple, TypeAlias, TypeVar

from typed_nn.rules.layouts import Layout, new_axes
from typed_nn.rules.reasons import NO_REASON, Cause, Reason
from typed_nn.shapes.axes import Axes, Shape, rank_of, show_shape
from typed_nn.shapes.dtypes import ANY_DTYPE, DType
from typed_nn.shapes.sizes import Dim, Role, Symbol, unknown_size

Library: TypeAlias = Literal["torch", "numpy"]
# What a tensor is to the module that holds it. One that is "unsure" may or may not be either.
TensorRole: TypeAlias = Literal["parameter", "buffer", "unsure"]
Item_co = TypeVar("Item_co", covariant=True)


class Device(NamedTuple):
    """A kind of device, such as "cpu" or "cuda"; None if it is not known."""

    kind: str | None

    @property
    def is_accelerator(self) -> bool:
        return self.kind not in (None, "cpu", "meta")

    def joined(self, other: Device) -> Device:
        """A machine has one kind of accelerator, so two names for one never clash."""
        if self == other:
            return self
        return ACCELERATOR if self.is_accelerator and other.is_accelerator else ANY_DEVICE


CPU = Device("cpu")
ACCELERATOR = Device("the accelerator")  # Whichever the machine has.
ANY_DEVICE = Device(None)

next_serial = itertools.count().__next__


class Tensor:
    """What is known of a torch tensor or a numpy array. Never changed once made.

    `content` holds the elements of a small scalar or vector, and `peak` the largest element of an index
    tensor. Both describe elements, so the `with_*` methods drop them, and the `layout` too.
    `aliases` are the tensors that may be the very same object, such as those that it was joined from.
    `serial` tells which of two tensors was made first.
    """

    __slots__ = (
        *("_layout", "aliases", "content", "device", "dtype", "library", "peak", "role", "serial"),
        "shape",
    )

    def __init__(
        self,
        shape: Shape,
        dtype: DType = ANY_DTYPE,
        device: Device = ANY_DEVICE,
        library: Library = "torch",
        *,
        role: TensorRole | None = None,
        content: tuple[Dim | float, ...] | None = None,
        peak: Dim | None = None,
        layout: Layout | None = None,
        aliases: tuple[Tensor, ...] = (),
    ) -> None:
        self.shape = shape
        self.dtype = dtype
        self.device = device
        self.library = library
        self.role = role
        self.content = content
        self.peak = peak
        self.aliases = aliases
        self.serial = next_serial()
        self._layout = layout

    @property
    def form(self) -> tuple[Shape, DType, Device]:
        return self.shape, self.dtype, self.device

    @property
    def layout(self) -> Layout:
        """The checker sets it on a rule's result, before anything else sees that."""
        if self._layout is None:
            self._layout = Layout(new_axes(self.shape))
        return self._layout

    @layout.setter
    def layout(self, layout: Layout) -> None:
        self._layout = layout

    def with_layout(self, layout: Layout) -> Tensor:
        return Tensor(self.shape, self.dtype, self.device, self.library, layout=layout)

    @property
    def holds_elements(self) -> bool:
        return self.content is not None or self.peak is not None

    @property
    def rank(self) -> int | None:
        return rank_of(self.shape)

    def with_shape(self, shape: Shape) -> Tensor:
        return Tensor(shape, self.dtype, self.device, self.library)

    def with_dtype(self, dtype: DType) -> Tensor:
        return Tensor(self.shape, dtype, self.device, self.library)

    def with_device(self, device: Device) -> Tensor:
        return Tensor(self.shape, self.dtype, device, self.library)

    def __repr__(self) -> str:
        return ("Tensor" if self.library == "torch" else "ndarray") + show_shape(self.shape)


def unknown_tensor(library: Library = "torch", why: Reason | None = None) -> Tensor:
    return Tensor((Axes(why=why),), library=library)


class Drawn(int):
    """A `peak` that is the top of a random range. Any part of the tensor may reach it, too."""

    __slots__ = ()


class Free(NamedTuple):
    """Marks an unknown that a caller chooses, as against one that was lost. `label` is how code spells it.

    As an integer it is a symbol of this `role`. Each branch on one that `varies` is judged. One that is
    computed from others has the label of the first as its `root`.
    """

    label: str
    role: Role
    varies: bool = False
    root: str = ""


class Unknown:
    """A value of which nothing is known but that it is equal to itself, and why it was lost.

    It never changes. What is read from it is made on first use, and is the same from then on. `known` holds
    those readings that are no unknowns, such as the tensors of a state dict.
    """

    __slots__ = ("_parts", "_size", "free", "known", "reason", "run_in_use")

    def __init__(
        self,
        reason: Reason = NO_REASON,
        size: Dim | None = None,
        known: Mapping[Hashable, object] | None = None,
        free: Free | None = None,
    ) -> None:
        self.reason = reason
        self.free = free
        self.run_in_use: Axes | None = None
        self.known = known
        self._size = size
        self._parts: dict[Hashable, Unknown] | None = None

    @property
    def size(self) -> Dim:
        """Its value, should it be an integer."""
        if self._size is None:
            self._size = (
                Symbol(self.free.label, self.free.role, False)
                if self.free and self.is_free
                else unknown_size(axis=False, why=self.reason)
            )
        return self._size

    @property
    def is_free(self) -> bool:
        """Whether its sizes are symbols, and so enter the facts."""
        return self.free is not None and self.free.role is not Role.UNKNOWN

    def axes(self, *, may_be_number: bool = False) -> Axes:
        """Its axes, should it be a tensor. Those of a constructor's setting are known only as a number's."""
        free = self.free
        if free is None or not (free.role is Role.ARGUMENT or (self.is_free and may_be_number)):
            return Axes(why=self.reason)
        if self.run_in_use is None:
            argument = (free.root or free.label) if free.role is Role.ARGUMENT else ""
            self.run_in_use = Axes(f"{free.label}.shape", argument)
        return self.run_in_use

    def part(self, key: Hashable, make: Callable[[], Unknown] | None = None) -> Unknown:
        """A reading of this value, should it be immutable. `Needs.part` allows for changes to it."""
        if self._parts is None:
            self._parts = {}
        if key not in self._parts:
            self._parts[key] = make() if make else Unknown(self.reason)
        return self._parts[key]

    def readings(self) -> dict[Hashable, object]:
        """All that has been read from it so far. Its size is under `int`."""
        return {**(self.known or {}), **(self._parts or {}), int: self._size}

    def count_readings(self) -> int:
        return len(self._parts or ()) + (self._size is not None)

    def __repr__(self) -> str:
        return "?"


def undetermined(text: str, kind: type[Unknown] = Unknown) -> Unknown:
    """A rule's result where it depends on what the rule cannot know."""
    return kind(Reason(Cause.RUN_TIME, text))


class UnknownFloat(Unknown):
    """A Python float of unknown value, such as `dim ** -0.5`: a number, never a tensor or a size."""

    __slots__ = ()


def is_anything(value: object) -> bool:
    """Whether it is an unknown that may be a tensor."""
    return isinstance(value, Unknown) and not isinstance(value, UnknownFloat)


class Many(Generic[Item_co]):
    """Inside a sequence: `count` items in a row, each like `item`.

    An unknown size in `item` may differ from one item to the next.
    """

    __slots__ = ("count", "item")

    def __init__(self, item: Item_co, count: Dim) -> None:
        self.item = item
        self.count = count


class Fields(tuple[Item_co, ...]):
    """A tuple whose items have names, as `torch.max` returns."""

    names: tuple[str, ...]

    @staticmethod
    def of(**items: object) -> Fields[object]:
        fields = Fields(items.values())
        fields.names = tuple(items)
        return fields
