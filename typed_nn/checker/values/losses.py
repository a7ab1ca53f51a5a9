"""The lost parts of shapes, and why each was lost.

A lost part is an unknown size, or a run of axes without a name. It gets its reason when it is made, and a
part that is made from it takes that reason over. So each leads back to a root cause, however far away.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias, TypeVar

from typed_nn.checker.values.objects import Choice, Collection, OpenTuple
from typed_nn.rules.reasons import Reason
from typed_nn.rules.values import Fields, Many, Tensor
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.sizes import Expr, Role, Symbol, Traced, is_known

Part: TypeAlias = Symbol | Axes
Made = TypeVar("Made")

_ITEMS_SEARCHED = 8
_NUMBERS = frozenset({int, Traced})
_HOLDERS = frozenset({tuple, list, Choice, Collection, OpenTuple, Many})


def flattened(values: Iterable[object], depth: int = 2) -> list[object]:
    """The values, with the first few items of each container in its place."""
    found: list[object] = []
    for value in values:
        if not (depth and (type(value) in _HOLDERS or isinstance(value, tuple))):
            found.append(value)
        elif isinstance(value, (tuple, list)):
            found += flattened(value[:_ITEMS_SEARCHED], depth - 1)
        elif isinstance(value, (Collection, OpenTuple)):
            found += flattened(value.items[:_ITEMS_SEARCHED], depth - 1)
        elif isinstance(value, (Choice, Many)):
            found += flattened(value.values if isinstance(value, Choice) else (value.item,), depth)
    return found


def are_plainly_whole(values: Iterable[object]) -> bool:
    """A quick test that holds for most operands: they hold no size but plain numbers."""
    for value in values:
        sizes = value.shape if type(value) is Tensor else value
        if type(sizes) is tuple:
            if not _NUMBERS.issuperset(map(type, sizes)):
                return False
        elif type(value) in _HOLDERS or isinstance(value, (Fields, Expr, Axes)):
            return False
    return True


def parts_of(values: Iterable[object]) -> list[Part]:
    """The distinct lost parts of these tensors and sizes, in order."""
    found: list[Part] = []
    for value in values:
        if type(value) is Tensor:
            if not _NUMBERS.issuperset(map(type, value.shape)):
                found += parts_of(value.shape)
        elif isinstance(value, Symbol):
            if value.role is Role.UNKNOWN:
                found.append(value.atom.symbol)
        elif type(value) is Axes:
            if not value.name:
                found.append(value)
        elif type(value) is Expr and not is_known(value):
            # Sets have no lasting order, so the reasons give one.
            found += sorted((one for one in value.symbols if one.role is Role.UNKNOWN), key=order)
    return list({id(part): part for part in found}.values()) if len(found) > 1 else found


def order(part: Part) -> tuple[str, str, int]:
    reason = reason_for(part)
    return (reason.text, reason.path, getattr(reason.node, "lineno", 0)) if reason else ("", "", 0)


def reason_for(part: Part) -> Reason | None:
    return part.why if isinstance(part.why, Reason) and part.why.text else None


def made_from(made: Made, sources: Iterable[object], otherwise: Reason | None = None) -> Made:
    """Give each new lost part of a value the reason of the sources' last, or else the other one."""
    if parts := parts_of(flattened((made,))):
        old = parts_of(flattened(sources))
        inherited = next(filter(None, map(reason_for, reversed(old))), None)
        blame(parts, old, inherited if inherited and (inherited.node or not otherwise) else otherwise)
    return made


def blame(parts: list[Part], old: list[Part], reason: Reason | None) -> None:
    """`old` parts may be shared with other files, so they stay as they are."""
    for part in parts:
        own = reason_for(part)
        if reason and not (own and own.node) and not any(part is other for other in old):
            part.why = reason
