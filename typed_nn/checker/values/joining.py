"""The join: one value that covers several, for where paths meet.

Sizes that differ join to an unknown size, and tensors and tuples join part by part: `Tensor[2, 8]` and
`Tensor[3, 8]` give `Tensor[?, 8]`. Values of unlike kinds, such as a tensor and None, become a `Choice`,
which remembers the path that gave each. A later `if x is None` can then tell them apart again. A choice of
too many values is unknown.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import TypeGuard, TypeVar

from typed_nn.checker import limits
from typed_nn.checker.values.losses import made_from
from typed_nn.checker.values.objects import (
    MISSING,
    Alternative,
    Bound,
    Choice,
    Collection,
    Dict,
    Fork,
    Instance,
    OpenTuple,
    Value,
    leaves,
)
from typed_nn.checker.values.tuples import ManyAxes, has_many, is_tuple, make_tuple, one_of, tuple_like
from typed_nn.checker.values.unknowns import Member, OneOf, reason_of
from typed_nn.rules import layouts
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.values import Device, Free, Many, Tensor, Unknown, UnknownFloat
from typed_nn.shapes.axes import Axes, Shape, rank_of
from typed_nn.shapes.claims import Cond, eq
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.facts import Facts
from typed_nn.shapes.sizes import Dim, Expr, Role, Symbol, is_known, unknown_size

Kind = TypeVar("Kind")

DIFFERS = Reason(Cause.JOIN, "it differs between paths")


def is_size(value: object) -> TypeGuard[Dim]:
    return isinstance(value, (int, Expr)) and not isinstance(value, bool)


def same(left: Value, right: Value) -> bool:
    """Whether two values are certainly interchangeable."""
    if left is right:
        return True
    if is_size(left):
        return is_size(right) and bool(left == right)
    if type(left) is not type(right):
        return False
    if isinstance(left, (str, float, bytes, DType, Device, Cond)):
        return bool(left == right)
    if is_tuple(left) and is_tuple(right):
        return len(left) == len(right) and all(map(same, left, right))
    if isinstance(left, Bound) and isinstance(right, Bound):
        return left.function is right.function and left.receiver is right.receiver
    return isinstance(left, ManyAxes) and isinstance(right, ManyAxes) and left.axes is right.axes


def all_are(values: Sequence[object], kind: type[Kind]) -> TypeGuard[Sequence[Kind]]:
    return all(type(value) is kind for value in values)


def are_sizes(values: Sequence[object]) -> TypeGuard[Sequence[Dim]]:
    return all(map(is_size, values))


def are_tuples(values: Sequence[Value]) -> TypeGuard[Sequence[tuple[Value, ...]]]:
    return all(map(is_tuple, values))


class Joiner:
    """Joins one value from each alternative of a fork. `facts` are those of each alternative, if known."""

    def __init__(
        self, fork: Fork, facts: Sequence[Facts] = (), reason: Reason = DIFFERS, *, keeps_free: bool = False
    ) -> None:
        """With `keeps_free`, flags choose the way, so a join of free values is free as well."""
        self.keeps_free = keeps_free
        self.reason = reason
        self.fork = fork
        self.facts = facts
        self.has_lost_shape = False
        self._sizes: dict[tuple[Dim, ...], Dim] = {}

    def join(self, values: Sequence[Value]) -> Value:
        first = values[0]
        for value in values:
            if value is not first and not same(first, value):
                break
        else:
            return first
        if are_sizes(values):
            return made_from(self._join_sizes(tuple(values)), values, self.reason)
        if all_are(values, Tensor) and len({value.library for value in values}) == 1:
            return made_from(self._join_tensors(values), values, self.reason)
        if self.keeps_free and (free := _one_of_free(values)):
            return free
        if all(is_size(value) or isinstance(value, (float, UnknownFloat)) for value in values):
            return Unknown(self.reason) if any(map(is_size, values)) and 0 not in values else UnknownFloat()
        if not any(value is MISSING for value in values):
            for value in values:
                if isinstance(value, (Unknown, Cond)):
                    return unknown_among(values, reason_of(value, self.reason))
        if all_are(values, DType):
            return DType(frozenset().union(*(value.names for value in values)))
        if all_are(values, Device):
            return reduce(Device.joined, values)
        if all_are(values, OpenTuple):
            return make_tuple(self.join_items([value.items for value in values]))
        if (
            are_tuples(values)
            and len({(type(one), len(one), getattr(one, "cls", None)) for one in values}) == 1
        ):
            return tuple_like(values[0], [self.join(column) for column in zip(*values, strict=True)])
        choice = Choice(self.fork, tuple(values))
        return choice if choice.count <= limits.CHOICE_LEAVES else _beyond_choices(list(leaves(choice)))

    def join_items(self, rows: Sequence[tuple[Value, ...]]) -> tuple[Value, ...]:
        """Join the items of sequences: what they share at the start, then any number of the rest."""
        if len({len(row) for row in rows}) == 1 and not any(map(has_many, rows)):
            return tuple(self.join(column) for column in zip(*rows, strict=True))
        shared = 0
        while all(shared < len(row) and same(row[shared], rows[0][shared]) for row in rows):
            shared += 1
        rest = [item for row in rows for item in row[shared:]]
        return rows[0][:shared] + ((Many(any_item(rest), unknown_size()),) if rest else ())

    def _join_sizes(self, sizes: tuple[Dim, ...]) -> Dim:
        if sizes not in self._sizes:
            covering = (size for size in sizes if self._covers(size, sizes))
            found = next(covering, None)
            self._sizes[sizes] = self._either(sizes) if found is None else found
        return self._sizes[sizes]

    def _either(self, sizes: tuple[Dim, ...]) -> Symbol:
        is_natural = all(map(_is_natural, sizes))
        label = self.keeps_free and all(map(is_known, sizes)) and _either_of(map(str, sizes))
        return Symbol(label, Role.ARGUMENT, is_natural) if label else unknown_size(is_natural)

    def _covers(self, size: Dim, sizes: tuple[Dim, ...]) -> bool:
        """Whether, on each way, the facts there make that way's size equal to this one."""
        if not self.facts:
            return all(size == other for other in sizes)
        return all(
            size == other or (is_known(size) and is_known(other) and facts.decide(eq(size, other)))
            for facts, other in zip(self.facts, sizes, strict=True)
        )

    def _join_tensors(self, tensors: Sequence[Tensor]) -> Tensor:
        first, shape = tensors[0], self._join_shapes([tensor.shape for tensor in tensors])
        return Tensor(
            shape,
            DType(frozenset().union(*(tensor.dtype.names for tensor in tensors))),
            reduce(Device.joined, [tensor.device for tensor in tensors]),
            first.library,
            role=first.role if all(tensor.role == first.role for tensor in tensors) else "unsure",
            layout=layouts.joined([tensor.layout for tensor in tensors], shape),
            aliases=aliases_for(tensors),
        )

    def _join_shapes(self, shapes: list[Shape]) -> Shape:
        first = shapes[0]
        if all(shape == first for shape in shapes):
            return first
        self.has_lost_shape = True
        if len({tuple(type(size) is Axes for size in shape) for shape in shapes}) == 1:
            return tuple(self._join_axis(column) for column in zip(*shapes, strict=True))
        trailing: list[Dim | Axes] = []
        for column in zip(*map(reversed, shapes), strict=False):
            if rank_of(column) is None:
                break
            trailing.insert(0, self._join_axis(column))
        return (Axes(), *trailing)

    def _join_axis(self, column: tuple[Dim | Axes, ...]) -> Dim | Axes:
        first = column[0]
        if all(size == first for size in column):
            return first
        sizes = tuple([size for size in column if not isinstance(size, Axes)])
        return self._join_sizes(sizes) if sizes else Axes()


def aliases_for(tensors: Sequence[Tensor]) -> tuple[Tensor, ...]:
    """The aliases of a tensor that may be any of these. Of many, the weights and the nearest are kept."""
    found = tuple(dict.fromkeys([*tensors, *(one for tensor in tensors for one in tensor.aliases)]))
    return (*found[: limits.ALIASES], *[one for one in found[limits.ALIASES :] if one.role])


def _either_of(texts: Iterable[str]) -> str:
    label = f"({' or '.join(dict.fromkeys(texts))})"
    return label if len(label) <= limits.LABEL_LENGTH else ""


def _one_of_free(values: Sequence[Value]) -> Unknown | None:
    """`hidden or dim`. Where an argument is among the values, it is a tensor if the join is used as one."""
    marked = [
        (one, one.free)
        for one in values
        if type(one) in (Unknown, Member) and isinstance(one, Unknown) and one.is_free and one.free
    ]
    others = [one for one in values if not isinstance(one, Unknown)]
    if not marked or len(marked) + len(others) < len(values):
        return None
    first, free = max(marked, key=lambda pair: pair[1].role is Role.ARGUMENT)
    may_be_tensor = free.role is Role.ARGUMENT
    if not all((is_size(one) and is_known(one)) or (may_be_tensor and type(one) is Tensor) for one in others):
        return None
    label = _either_of([*(mark.label for _, mark in marked), *map(str, others)])
    return Unknown(first.reason, free=Free(label, free.role, root=free.root or free.label)) if label else None


def _is_natural(size: Dim) -> bool:
    return size >= 0 if isinstance(size, int) else all(symbol.axis for symbol in size.symbols)


def unknown_among(values: Sequence[Value], reason: Reason) -> Unknown:
    """An unknown. It remembers the objects among the values, since a change to it may be one to them."""
    each = (leaf for value in values for leaf in leaves(value))
    objects = [
        one
        for leaf in each
        for one in (leaf.objects if type(leaf) is OneOf else (leaf,))
        if isinstance(one, (Instance, Collection, Dict))
    ]
    return OneOf((*dict.fromkeys(objects), Unknown(reason)), reason) if objects else Unknown(reason)


def _beyond_choices(values: list[Value]) -> Value:
    present = [value for value in values if value is not MISSING]
    if len(present) == len(values):
        return unknown_among(values, DIFFERS)
    return Choice(Fork((Alternative(), Alternative())), (any_of_values(present), MISSING))


def any_of_values(values: Sequence[Value]) -> Value:
    """One value for several, where nothing tells which it is."""
    kinds: list[list[Value]] = []
    for value in (leaf for each in values for leaf in leaves(each)):
        kind = next((kind for kind in kinds if _are_joinable(kind[0], value)), None)
        if kind is not None:
            kind.append(value)
        elif len(kinds) < limits.CHOICE_LEAVES:
            kinds.append([value])
        else:
            return unknown_among(values, DIFFERS)
    return _join_without_facts([_join_without_facts(kind) for kind in kinds])


def _are_joinable(left: Value, right: Value) -> bool:
    if is_size(left) and is_size(right):
        return True
    if is_tuple(left) and is_tuple(right):
        return len(left) == len(right)
    for kind in (Tensor, float | UnknownFloat, Unknown, OpenTuple):
        if isinstance(left, kind) and isinstance(right, kind):
            return True
    return same(left, right)


def _join_without_facts(values: Sequence[Value]) -> Value:
    return Joiner(Fork((Alternative(),) * len(values))).join(values)


def any_item(items: Sequence[Value]) -> Value:
    """One value for whichever of a sequence's items."""
    return any_of_values([one_of(item) for item in items])


def subsumes(old: Value, new: Value) -> bool:
    """Whether `old` says no more than `new`, which was joined from it, the identity of unknowns aside."""
    if same(old, new) or (isinstance(old, Unknown) and old.free):
        return same(old, new)
    if type(old) in (Unknown, OneOf) or (isinstance(old, Unknown) and isinstance(new, UnknownFloat)):
        return True
    if type(old) is Choice and type(new) is Choice:
        return all(any(subsumes(mine, leaf) for mine in leaves(old)) for leaf in leaves(new))
    if is_size(old) and is_size(new):
        return not is_known(old)
    if type(old) is not type(new):
        return False
    if isinstance(old, Tensor) and isinstance(new, Tensor):
        is_alike = (old.dtype, old.device, len(old.shape)) == (new.dtype, new.device, len(new.shape))
        return (
            is_alike
            and old.content is None
            and all(map(_axis_subsumes, old.shape, new.shape))
            and layouts.subsumes(old.layout, new.layout)
        )
    if isinstance(old, OpenTuple) and isinstance(new, OpenTuple):
        return subsumes(old.items, new.items)
    if isinstance(old, Many) and isinstance(new, Many):
        return subsumes(old.count, new.count) and subsumes(old.item, new.item)
    return is_tuple(old) and is_tuple(new) and len(old) == len(new) and all(map(subsumes, old, new))


def _axis_subsumes(old: Dim | Axes, new: Dim | Axes) -> bool:
    if isinstance(old, Axes):
        return old is new or (isinstance(new, Axes) and old.name is None)
    return not isinstance(new, Axes) and subsumes(old, new)


def fresh_like(value: Value) -> Value:
    """A further value like this one, whose unknown parts are its own."""
    if type(value) is Tensor:
        shape = tuple(
            (size if size.name else Axes()) if isinstance(size, Axes) else _fresh_size(size)
            for size in value.shape
        )
        layout = layouts.joined([value.layout], shape)
        fresh = Tensor(shape, value.dtype, value.device, value.library, role=value.role, layout=layout)
        fresh.aliases = aliases_for([value])
        return made_from(fresh, [value])
    if isinstance(value, Expr):
        return made_from(_fresh_size(value), [value])
    if type(value) is Unknown:
        return Unknown(value.reason)
    return tuple_like(value, [fresh_like(item) for item in value]) if is_tuple(value) else value


def _fresh_size(size: Dim) -> Dim:
    return size if is_known(size) else unknown_size(axis=_is_natural(size))
