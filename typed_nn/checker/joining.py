"""One value that covers several, for where paths meet."""

from __future__ import annotations

from collections.abc import Sequence

from typed_nn.checker import limits
from typed_nn.checker.heap import MISSING, Value
from typed_nn.checker.objects import (
    Alternative,
    Bound,
    Choice,
    Fork,
    ManyAxes,
    OpenTuple,
    Record,
    has_many,
    leaves,
    make_tuple,
)
from typed_nn.rules.values import ANY_DEVICE, Device, Fields, Many, Tensor, Unknown, UnknownFloat
from typed_nn.shapes.axes import Axes, Shape, rank_of
from typed_nn.shapes.claims import Cond, eq
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.facts import Facts
from typed_nn.shapes.sizes import Dim, Expr, is_known, unknown_size

_DIFFERS = "it differs between paths"


def is_size(value: Value) -> bool:
    return isinstance(value, int | Expr) and not isinstance(value, bool)


def same(left: Value, right: Value) -> bool:
    """Whether two values are certainly interchangeable."""
    if left is right:
        return True
    if is_size(left):
        return is_size(right) and bool(left == right)
    if type(left) is not type(right):
        return False
    if isinstance(left, str | float | bytes | DType | Device | Cond):
        return bool(left == right)
    if isinstance(left, tuple):
        return len(left) == len(right) and all(map(same, left, right))
    if isinstance(left, Bound):
        return left.function is right.function and left.receiver is right.receiver
    return isinstance(left, ManyAxes) and left.axes is right.axes


class Joiner:
    """Joins one value from each alternative of a fork. `facts` are those of each alternative, if known."""

    def __init__(self, fork: Fork, facts: Sequence[Facts] = ()) -> None:
        self.fork = fork
        self.facts = facts
        self._sizes: dict[tuple[Dim, ...], Dim] = {}

    def join(self, values: Sequence[Value]) -> Value:
        first = values[0]
        for value in values:
            if value is not first and not same(first, value):
                break
        else:
            return first
        if all(map(is_size, values)):
            return self._join_sizes(tuple(values))
        if all(type(value) is Tensor and value.library == first.library for value in values):
            return self._join_tensors(values)
        if all(is_size(value) or isinstance(value, float | UnknownFloat) for value in values):
            return Unknown(_DIFFERS) if any(map(is_size, values)) and 0 not in values else UnknownFloat()
        if not any(value is MISSING for value in values):
            for value in values:
                if isinstance(value, Unknown | Cond):
                    return Unknown(getattr(value, "reason", "") or _DIFFERS)
        for kind, top in ((DType, None), (Device, ANY_DEVICE)):
            if all(type(value) is kind for value in values):
                return top or DType(frozenset().union(*(value.names for value in values)))
        if all(type(value) is type(first) and _is_sequence(value) for value in values):
            joined = self._join_tuples(values)
            if joined is not None:
                return joined
        choice = Choice(self.fork, tuple(values))
        return choice if choice.count <= limits.CHOICE_LEAVES else _summary(list(leaves(choice)))

    def _join_tuples(self, values: Sequence[Value]) -> Value:
        first = values[0]
        if type(first) is OpenTuple:
            return make_tuple(self.join_items([value.items for value in values]))
        if any(len(value) != len(first) for value in values):
            return None
        if type(first) is Record and any(value.cls is not first.cls for value in values):
            return None
        return like(first, [self.join(column) for column in zip(*values, strict=True)])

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
            self._sizes[sizes] = next(covering, unknown_size(axis=all(map(_is_natural, sizes))))
        return self._sizes[sizes]

    def _covers(self, size: Dim, sizes: tuple[Dim, ...]) -> bool:
        """Whether, on each way, the facts there make that way's size equal to this one."""
        if not self.facts:
            return all(size == other for other in sizes)
        return all(
            size == other or (is_known(size) and is_known(other) and facts.decide(eq(size, other)))
            for facts, other in zip(self.facts, sizes, strict=True)
        )

    def _join_tensors(self, tensors: Sequence[Tensor]) -> Tensor:
        first = tensors[0]
        return Tensor(
            self._join_shapes([tensor.shape for tensor in tensors]),
            DType(frozenset().union(*(tensor.dtype.names for tensor in tensors))),
            first.device if all(tensor.device == first.device for tensor in tensors) else ANY_DEVICE,
            first.library,
            role=first.role if all(tensor.role == first.role for tensor in tensors) else None,
        )

    def _join_shapes(self, shapes: list[Shape]) -> Shape:
        first = shapes[0]
        if all(shape == first for shape in shapes):
            return first
        layouts = {tuple(type(size) is Axes for size in shape) for shape in shapes}
        if len(layouts) == 1:
            return tuple(self._join_axis(column) for column in zip(*shapes, strict=True))
        trailing: list[Dim | Axes] = []
        for column in zip(*map(reversed, shapes), strict=False):
            if rank_of(column) is None:
                break
            trailing.insert(0, self._join_axis(column))
        return (Axes(), *trailing)

    def _join_axis(self, column: tuple[Value, ...]) -> Dim | Axes:
        first: Dim | Axes = column[0]
        if all(size == first for size in column):
            return first
        return Axes() if type(first) is Axes else self._join_sizes(column)


def _is_sequence(value: Value) -> bool:
    return type(value) is OpenTuple or is_tuple(value)


def is_tuple(value: Value) -> bool:
    """Whether the value is a tuple to the program. Some of the checker's own values are tuples only to us."""
    return type(value) is tuple or isinstance(value, Fields)


def _is_natural(size: Dim) -> bool:
    return size >= 0 if isinstance(size, int) else all(symbol.axis for symbol in size.symbols)


def like(model: tuple[Value, ...], items: Sequence[Value]) -> tuple[Value, ...]:
    """A tuple of the same class as `model`, with other items."""
    if not isinstance(model, Fields):
        return tuple(items)
    fields = type(model)(items)
    fields.__dict__.update(model.__dict__)
    return fields


def _summary(values: list[Value]) -> Value:
    present = [value for value in values if value is not MISSING]
    if len(present) == len(values):
        return Unknown(_DIFFERS)
    return Choice(Fork((Alternative(), Alternative())), (any_of_values(present), MISSING))


def any_of_values(values: Sequence[Value]) -> Value:
    """One value for several, where nothing tells which it is."""
    kinds: list[list[Value]] = []
    for value in (leaf for each in values for leaf in leaves(each)):
        kind = next((kind for kind in kinds if _blend(kind[0], value)), None)
        if kind is not None:
            kind.append(value)
        elif len(kinds) < limits.CHOICE_LEAVES:
            kinds.append([value])
        else:
            return Unknown(_DIFFERS)
    return _join_blindly([_join_blindly(kind) for kind in kinds])


def _blend(left: Value, right: Value) -> bool:
    if is_size(left) and is_size(right):
        return True
    if is_tuple(left) and is_tuple(right):
        return len(left) == len(right)
    for kind in (Tensor, float | UnknownFloat, Unknown, OpenTuple):
        if isinstance(left, kind) and isinstance(right, kind):
            return True
    return same(left, right)


def _join_blindly(values: Sequence[Value]) -> Value:
    return Joiner(Fork((Alternative(),) * len(values))).join(values)


def any_item(items: Sequence[Value]) -> Value:
    """One value for whichever of a sequence's items."""
    return any_of_values([item.item if isinstance(item, Many) else item for item in items])


def knows_no_more(old: Value, new: Value) -> bool:
    """Whether `old` says no more than `new`, which was joined from it, the identity of unknowns aside."""
    if same(old, new) or type(old) is Unknown or (isinstance(old, Unknown) and isinstance(new, UnknownFloat)):
        return True
    if type(old) is Choice and type(new) is Choice:
        return all(any(knows_no_more(mine, leaf) for mine in leaves(old)) for leaf in leaves(new))
    if is_size(old) and is_size(new):
        return not is_known(old)
    if type(old) is not type(new):
        return False
    if type(old) is Tensor:
        return (old.dtype, old.device) == (new.dtype, new.device) and knows_no_more(old.shape, new.shape)
    if type(old) is OpenTuple:
        return knows_no_more(old.items, new.items)
    if isinstance(old, Many):
        return knows_no_more(old.count, new.count) and knows_no_more(old.item, new.item)
    if is_tuple(old):
        return len(old) == len(new) and all(map(knows_no_more, old, new))
    return type(old) is Axes and old.name is None


def another(value: Value) -> Value:
    """A further value like this one, whose unknown parts are its own."""
    if type(value) is Tensor:
        shape = tuple(
            (size if size.name else Axes()) if isinstance(size, Axes) else another(size)
            for size in value.shape
        )
        return Tensor(shape, value.dtype, value.device, value.library, role=value.role)
    if isinstance(value, Expr) and not is_known(value):
        return unknown_size(axis=_is_natural(value))
    if type(value) is Unknown:
        return Unknown(value.reason)
    return like(value, [another(item) for item in value]) if is_tuple(value) else value
