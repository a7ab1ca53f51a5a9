"""Which factor a size stands for, and what users call it.

A symbol stands for the factors that have it as their size. A number does so only by its origin: it was read
off that axis, or set in the same place. So in `x.view(3, 2)` the 3 stands for nothing, whatever x is.
"""

from __future__ import annotations

import ast

from typed_nn.checker import limits
from typed_nn.checker.state.scenario import BATCH_NAMES
from typed_nn.checker.values.display import factor_label
from typed_nn.checker.values.objects import Origin
from typed_nn.rules.layouts import Axis, Factor, factors_of
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.sizes import Dim, Role, Symbol, origin_of, with_origin

_DEPTH = 4


def _origin(size: Dim) -> Origin | None:
    origin = origin_of(size)
    return origin if isinstance(origin, Origin) else None


def measured(size: Dim | Axes, axis: Axis) -> Dim | Axes:
    """A size as it is read off an axis."""
    if isinstance(size, Axes):
        return size
    origin = _origin(size)
    if origin is None:
        return with_origin(size, Origin("", None, None, True, "", axis))
    return with_origin(
        size, Origin(origin.path, origin.node, origin.how, True, origin.label, axis, origin.formula)
    )


def parts_of(size: Dim, name: ast.expr | str | None = None, depth: int = _DEPTH) -> list[Factor]:
    """The factors that a size is the product of, as far as the code shows. They have no order."""
    origin = _origin(size)
    if size == 1:
        return []
    if origin and origin.axis and len(measured := factors_of(origin.axis)) > 1:
        return measured
    if origin and depth and not origin.axis and origin.formula and origin.formula[0] is ast.Mult:
        names = (name.left, name.right) if isinstance(name, ast.BinOp) else (None, None)
        pairs = zip(origin.formula[1:], names, strict=True)
        return [part for operand, text in pairs for part in parts_of(operand, text, depth - 1)]
    return [Factor(size, None, name=name)]


def _lineage(factor: Factor) -> list[object]:
    """Its identity, and those of the factors that its size was read off."""
    found = [] if factor.identity is None else [factor.identity]
    while (
        len(found) <= limits.ORIGIN_DEPTH
        and (origin := _origin(factor.size))
        and origin.axis
        and len(origin.axis) == 1
    ):
        factor = origin.axis[0]
        found.append(factor.identity)
    return found


def are_one_size(left: Dim, right: Dim, depth: int = _DEPTH) -> bool:
    """Whether two sizes are equal by design, and not by chance."""
    if left != right or not isinstance(left, int):
        return bool(left == right)
    first, second = _origin(left), _origin(right)
    if not first or not second:
        return False
    if first.node is second.node and first.node is not None:
        return True
    if first.axis and first.axis is second.axis:
        return True
    if not (depth and first.formula and second.formula and first.formula[0] is second.formula[0]):
        return False
    (_, a, b), (_, c, d) = first.formula, second.formula
    return are_one_size(a, c, depth - 1) and (b == d)


def are_alike(left: Factor, right: Factor) -> bool:
    """Whether one stands for the other."""
    if left.size != right.size:
        return False
    return are_one_size(left.size, right.size) or not set(_lineage(left)).isdisjoint(_lineage(right))


def is_batch(factor: Factor) -> bool:
    """A loader's batch, or an axis that is named as one. A lone letter must have come first, too."""
    if "batch" in factor.roles:
        return True
    if not isinstance(factor.size, Symbol) or factor.size.role is Role.CONSTRUCTOR:
        return False
    name = str(factor.size).lower()
    return name in BATCH_NAMES and (len(name) > 1 or "leading" in factor.roles)


def describe(factor: Factor) -> str:
    """For a message: "`heads`", or for a bare number "the batch of 8"."""
    text = factor_label(factor)
    if not text.isdecimal() and text != "?":
        return f"`{text}`"
    count = "" if text == "?" else f" of {text}"
    if is_batch(factor) or "samples" in factor.roles:
        return f"the batch{count}"
    kind = "feature " if "features" in factor.roles else "spatial " if "positions" in factor.roles else ""
    return f"the {kind}axis{count}"
