"""Unknown values of which a little is known."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from typed_nn.checker.values.objects import Dict, Function, Value
from typed_nn.rules.reasons import NO_REASON, Cause, Reason
from typed_nn.rules.values import Unknown, UnknownFloat
from typed_nn.shapes.sizes import Dim, Expr, unknown_size


class External(Unknown):
    """Something from a library that is not followed, known by its dotted name alone."""

    __slots__ = ("path",)

    def __init__(self, path: str, used_at: Reason = NO_REASON) -> None:
        text = f"no rule for `{path.removesuffix('()')}`"
        super().__init__(Reason(Cause.NO_RULE, text, used_at.path, used_at.node, path))
        self.path = path


class Deferred(Unknown):
    """Stands for a function that code which is not followed may call."""

    __slots__ = ("function",)

    def __init__(self, reason: Reason, function: Function) -> None:
        super().__init__(reason)
        self.function = function


class DataDependent(Unknown):
    """A condition on the elements of a tensor or on a float. Unlike a setting, it may go either way."""

    __slots__ = ()


class Negation(Unknown):
    __slots__ = ("operand",)

    def __init__(self, operand: Unknown) -> None:
        super().__init__(operand.reason)
        self.operand = operand


class Constants(NamedTuple):
    """A set of constants, or all values but those."""

    members: frozenset[Hashable]
    is_rest: bool = False

    def rest(self) -> Constants:
        return Constants(self.members, not self.is_rest)

    def shared_with(self, other: Constants) -> Constants:
        if self.is_rest:
            return Constants(self.members | other.members, True) if other.is_rest else other.shared_with(self)
        return Constants(self.members - other.members if other.is_rest else self.members & other.members)

    @property
    def is_empty(self) -> bool:
        return not self.members and not self.is_rest


class Among(Unknown):
    """The test whether a flag has one of some values. Two of these can rule each other out."""

    __slots__ = ("subject", "values")

    def __init__(self, subject: Unknown, values: Constants) -> None:
        super().__init__(subject.reason)
        self.subject = subject
        self.values = values

    @property
    def key(self) -> tuple[Unknown]:
        """Under this, a path's assumptions hold the values that the flag may still have."""
        return (self.subject,)

    def negated(self) -> Among:
        return Among(self.subject, self.values.rest())


class Ratio(UnknownFloat):
    """An exact quotient of sizes, so that `int(dim * 4.0)` and `ceil(h / 2)` stay known."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: Dim, denominator: Dim) -> None:
        super().__init__()
        self.numerator = numerator
        self.denominator = denominator


class RandomFloat(UnknownFloat):
    """A comparison with it may go either way at any time. One with another float may wait for a state."""

    __slots__ = ()


class OneOf(Unknown):
    """One of these objects. A change to it may be a change to any of them."""

    __slots__ = ("objects",)

    def __init__(self, objects: tuple[Value, ...], reason: Reason | None = None) -> None:
        super().__init__(reason or Reason(Cause.JOIN, "one of any number of objects"))
        self.objects = objects

    @property
    def dicts(self) -> tuple[Dict, ...]:
        """The objects, if all are dicts. They may be read through this, but not written."""
        dicts = [one for one in self.objects if type(one) is Dict]
        return tuple(dict.fromkeys(dicts)) if len(dicts) == len(self.objects) else ()


class Member(Unknown):
    """An attribute of an unknown. Calling it may change its owner."""

    __slots__ = ("name", "owner")

    def __init__(self, owner: Unknown, name: str) -> None:
        super().__init__(owner.reason)
        self.name = name
        self.owner = owner


def size_of(value: Value, *, axis: bool = True) -> Dim:
    """The value as a size: itself, the size that an unknown stands for, or a new unknown one."""
    if isinstance(value, Unknown):
        return value.size
    return value if isinstance(value, (int, Expr)) and not isinstance(value, bool) else unknown_size(axis)


def reason_of(value: Value, otherwise: Reason = NO_REASON) -> Reason:
    return value.reason if isinstance(value, Unknown) and value.reason.text else otherwise
