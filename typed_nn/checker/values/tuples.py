"""Tuples of values: those with names, and those of unknown length."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias, TypeGuard

from typed_nn.checker import limits
from typed_nn.checker.values.objects import Class, OpenTuple, Value
from typed_nn.rules.reasons import NO_REASON, Cause, Reason
from typed_nn.rules.values import Fields, Many, Unknown
from typed_nn.shapes.axes import Axes, Shape
from typed_nn.shapes.sizes import Expr, unknown_size


class ManyAxes(Many[Value]):
    """The sizes of a shape's open run of axes."""

    __slots__ = ("axes",)

    def __init__(self, axes: Axes) -> None:
        super().__init__(unknown_size(), unknown_size())
        self.axes = axes


class Unordered(Many[Value]):
    """Items that are all known, but not their order."""

    __slots__ = ("members",)

    def __init__(self, item: Value, members: tuple[Value, ...]) -> None:
        super().__init__(item, len(members))
        self.members = members


def in_any_order(items: tuple[Value, ...]) -> tuple[Value, ...]:
    """For a use to which the order makes no difference."""
    return tuple([one for item in items for one in (item.members if type(item) is Unordered else (item,))])


class Record(Fields[Value]):
    """An instance of a named tuple class."""

    cls: Class


class Size(Fields[Value]):
    """A `torch.Size`."""

    names = ()


def is_tuple(value: Value) -> TypeGuard[tuple[Value, ...]]:
    """Whether the value is a tuple to the program. Some of the checker's own values are tuples only to us."""
    return type(value) is tuple or isinstance(value, Fields)


def tuple_like(model: tuple[Value, ...], items: Sequence[Value]) -> tuple[Value, ...]:
    """A tuple of the same class as `model`, with other items."""
    if not isinstance(model, Fields):
        return tuple(items)
    fields = type(model)(items)
    fields.__dict__.update(model.__dict__)
    return fields


def has_many(items: tuple[Value, ...] | list[Value]) -> bool:
    for item in items:  # noqa: SIM110 (on the path of every call, and twice as fast as a generator)
        if isinstance(item, Many):
            return True
    return False


def make_tuple(items: tuple[Value, ...]) -> Value:
    for item in items:
        if isinstance(item, (Many, tuple, OpenTuple)):
            break
    else:
        return items
    if _is_huge(items):
        return Unknown(Reason(Cause.LIMIT, "a tuple that is nested too deeply"))
    return OpenTuple(items) if has_many(items) else items


def _is_huge(items: tuple[Value, ...]) -> bool:
    """Tuples that share their parts can stand for more items than any walk could visit."""
    pending = list(items)
    for item in pending:
        pending += item.items if isinstance(item, OpenTuple) else item if is_tuple(item) else ()
        if len(pending) > limits.NESTED_ITEMS:
            return True
    return False


def unknown_items(reason: Reason = NO_REASON) -> tuple[Value, ...]:
    return (Many(Unknown(reason), unknown_size()),)


def one_of(item: Value) -> Value:
    """An item itself, or the one that stands for a whole run."""
    return item.item if isinstance(item, Many) else item


def as_items(value: Value) -> tuple[Value, ...]:
    """For a value that is known to be a tuple, such as what is stored under ITEMS."""
    assert is_tuple(value)
    return value


Pair: TypeAlias = tuple[Value, Value]
Pairs: TypeAlias = tuple[Pair | Many[Pair], ...]


def column(pairs: Pairs, side: int) -> tuple[Value, ...]:
    return tuple([Many(one.item[side], one.count) if isinstance(one, Many) else one[side] for one in pairs])


def as_shape(sizes: Sequence[Value]) -> Shape:
    return tuple(
        [
            size.axes
            if isinstance(size, ManyAxes)
            else size
            if isinstance(size, (int, Expr))
            else unknown_size()
            for size in sizes
        ]
    )
