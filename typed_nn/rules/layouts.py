"""Which axis is which: what a tensor's axes are made of, and how they lie in memory.

Sizes commute, so they cannot tell `[h, w]` from `[w, h]`. A layout gives each axis its factors, outermost
first, and each factor an identity apart from its size:

    x.flatten(2)                  # [b, c, h * w], whose last axis is (h, w)
    x.transpose(2, 3).flatten(2)  # The same shape, but its last axis is (w, h)

A tensor of which nothing more is known has one new factor for each axis. That claims nothing, so an operator
that says nothing of layouts stays right.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from typed_nn.shapes.axes import Axes, Shape
from typed_nn.shapes.sizes import Dim, is_known

AxisRole: TypeAlias = Literal[
    "leading",  # The first axis of a tensor from elsewhere.
    "batch",  # A loader's.
    "samples",  # A convolution took it for its batch.
    "features",  # A layer's outputs.
    "positions",  # A convolution slid along it.
    "sequence",  # A recurrent or attention layer ran along it,
    "parallel",  # and took this one for its batch.
    "encoded",  # The rows of a stored table were added along it.
    "padded",
    "copies",  # The elements do not vary along it.
    "inserted",  # An axis of 1 that the code asked for.
]

# For each axis, its place in memory, counted from the outermost. Two axes can be viewed as one only if the
# second has the next place, so a slice leaves a gap in the count. An axis of 1 has no place.
Order: TypeAlias = tuple[int | None, ...]
STRETCHED = -2  # The place of an axis whose stride is 0.


class Factor(NamedTuple):
    """`name` is how the code spelled its size. A `suspicion` is a finding that waits to see how it is used.

    A factor that was split off has as its `piece` the identity of the whole, and numbers to sort by.
    """

    size: Dim
    identity: object
    roles: frozenset[AxisRole] = frozenset()
    name: ast.expr | str | None = None
    suspicion: object = None
    piece: tuple[object, tuple[int, ...]] | None = None

    def as_role(self, role: AxisRole) -> Factor:
        return self if role in self.roles else self._replace(roles=self.roles | {role})


Axis: TypeAlias = tuple[Factor, ...]


class Layout(NamedTuple):
    """An open run counts as one axis. `order` is None unless it is certain.

    A `trait` is what is known of the elements, such as that they are probabilities.
    """

    axes: tuple[Axis, ...]
    order: Order | None = None
    trait: object = None


def new_axis(size: Dim | Axes, *roles: AxisRole, name: ast.expr | str | None = None) -> Axis:
    """An axis of 1 has a factor only to hold its roles."""
    if isinstance(size, Axes):
        return (Factor(size.numel, size),)
    return (Factor(size, object(), frozenset(roles), name),) if roles or size != 1 else ()


def new_axes(shape: Shape) -> tuple[Axis, ...]:
    if not shape:
        return ()
    return (new_axis(shape[0], "leading"), *map(new_axis, shape[1:]))


def factors_of(*axes: Axis) -> list[Factor]:
    """Those that hold more than one element, outermost first."""
    return [factor for axis in axes for factor in axis if factor.size != 1]


def has_role(axis: Axis, role: AxisRole) -> bool:
    """Whether the axis is one factor, with that role."""
    return len(axis) == 1 and role in axis[0].roles


def joined(layouts: Sequence[Layout], shape: Shape) -> Layout | None:
    """What the layouts of several paths agree on. `shape` is the join of their tensors' shapes."""
    if any(len(layout.axes) != len(shape) for layout in layouts):
        return None
    first = layouts[0]
    return Layout(
        tuple(map(_joined_axis, zip(*(layout.axes for layout in layouts), strict=True), shape)),
        first.order if all(layout.order == first.order for layout in layouts) else None,
        first.trait if all(layout.trait is first.trait for layout in layouts) else None,
    )


def _joined_axis(axes: tuple[Axis, ...], size: Dim | Axes) -> Axis:
    first = axes[0]
    sizes = [factor.size for factor in first]
    # A lost size may be another in each item of a sequence.
    is_stale = len(sizes) == 1 and sizes != [size] and not is_known(sizes[0])
    if not is_stale and all(axis is first for axis in axes):
        return first
    if is_stale or any([factor.size for factor in axis] != sizes for axis in axes):
        return new_axis(size, *(role for role in _SHARED if all(has_role(axis, role) for axis in axes)))
    return tuple(map(_joined_factor, zip(*axes, strict=True)))


_SHARED: tuple[AxisRole, ...] = ("batch", "samples", "features", "positions")
# What a layer took an axis for also holds on a path that skips the layer, as a loop of no blocks does.
_TAKEN_BY_LAYERS = frozenset({"sequence", "parallel"})


def _joined_factor(factors: tuple[Factor, ...]) -> Factor:
    first = factors[0]
    is_same = all(factor.identity is first.identity for factor in factors)
    roles = first.roles.intersection(*(factor.roles for factor in factors))
    if is_same:
        roles = roles.union(*(factor.roles & _TAKEN_BY_LAYERS for factor in factors))
    return Factor(first.size, first.identity if is_same else object(), roles, first.name, None, first.piece)


def subsumes(old: Layout, new: Layout) -> bool:
    """Whether the order and the trait of `old`, which findings take as certain, hold for `new` too."""
    return old.order in (None, new.order) and (old.trait is None or old.trait is new.trait)


def varying(axis: Axis) -> Axis:
    """The axis once its elements may differ, so that none of its factors are copies."""
    for factor in axis:
        if "copies" in factor.roles:
            return tuple([one._replace(roles=one.roles - {"copies"}) for one in axis])
    return axis


def refilled(layout: Layout, trait: object = None) -> Layout:
    """The layout once other elements are written into the tensor."""
    return Layout(tuple(map(varying, layout.axes)), layout.order, trait)


def outdates(new: Layout, old: Layout) -> bool:
    """Whether a change in place, which has kept the shape, leaves `old` claiming what no longer holds."""
    if new.trait is not old.trait or old.order not in (None, new.order):
        return True
    return any(
        after is not before
        and (varying(before) is not before or any(after is one for one in old.axes if one))
        for after, before in zip(new.axes, old.axes, strict=True)
    )
