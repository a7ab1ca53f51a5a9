"""Broadcasting by accident."""

from __future__ import annotations

from typing import NamedTuple

from typed_nn.checker.library.layouts.steps import Step
from typed_nn.checker.library.layouts.strides import is_several
from typed_nn.checker.library.suspicions.reporting import confirm, report, suspect
from typed_nn.checker.state.judge import Judge
from typed_nn.rules.basics import sizes_in
from typed_nn.rules.broadcasting import broadcast_shapes
from typed_nn.rules.layouts import Axis, has_role
from typed_nn.rules.needs import Needs
from typed_nn.rules.values import Tensor, is_anything
from typed_nn.shapes.axes import show_size
from typed_nn.shapes.claims import eq
from typed_nn.shapes.sizes import Dim, is_known

_DIVIDING = frozenset(
    {"__truediv__", "__itruediv__", "div", "divide", "__sub__", "__isub__", "sub", "subtract"}
)
_SEARCHING = frozenset({"min", "max", "any", "all"})
_GUARDING = frozenset({"__add__", "__radd__", "add", "clamp", "clamp_min", "clip"})


class AllPairs(NamedTuple):
    """The trait of what a column and a row broadcast to. That may be meant, unless it is just added up."""

    finding: object


class Reduced(NamedTuple):
    """The trait of a reduction's result that has not kept this axis."""

    axis: Axis


def _is_column_of(column: Tensor, row: Tensor) -> bool:
    """Whether one has an axis of 1 after its first, which no `unsqueeze` made, and is otherwise the other."""
    if not row.rank or column.rank != row.rank + 1 or column.shape[1] != 1 or row.shape[0] == 1:
        return False
    is_inserted = has_role(column.layout.axes[1], "inserted")
    return column.shape[:1] + column.shape[2:] == row.shape and not is_inserted


def column_meets_row(step: Step) -> None:
    operands = [tensor for tensor in step.tensors if tensor.shape]
    if not operands or step.output.layout.trait is not None:
        return
    traits = [tensor.layout.trait for tensor in operands]
    if earlier := next((trait for trait in traits if isinstance(trait, AllPairs)), None):
        # Beside a real matrix, such as the products in a table of distances, all pairs are meant.
        plain = (
            tensor for tensor, trait in zip(operands, traits, strict=True) if not isinstance(trait, AllPairs)
        )
        is_blind = any(map(is_anything, step.arguments.values()))
        if not is_blind and not any(tensor.shape[:2] == step.output.shape[:2] for tensor in plain):
            step.mark(earlier)
    elif len(operands) == 2:
        row, column = sorted(operands, key=lambda tensor: len(tensor.shape))
        if _is_column_of(column, row):
            text = f"broadcasts {column} against {row}, so each item meets every other in {step.output}"
            mend = "squeeze(1) the first, or unsqueeze(1) the second"
            step.mark(AllPairs(suspect(step, f"{text}; {mend}", "the result is then reduced to one number")))


def loss_compares_all_pairs(step: Step) -> None:
    """An axis of 1 too many shifts input and target against each other, as in [N, 1] and [N]."""
    input, target, judge = step.tensor("input"), step.tensor("target"), step.run.judge
    if input is None or target is None or None in (input.rank, target.rank) or input.rank == target.rank:
        return
    shorter, longer = sorted((sizes_in(input.shape), sizes_in(target.shape)), key=len)
    lined_up = list(zip((1,) * (len(longer) - len(shorter)) + shorter, longer, strict=True))
    ones = [(judge.decide(eq(a, 1)) is True, judge.decide(eq(b, 1)) is True) for a, b in lined_up]
    if (True, False) not in ones or (False, True) not in ones:
        return
    left, right = ([size for size in sizes if size != 1] for sizes in (shorter, longer))
    pairs = zip(left, right, strict=False)
    is_one_batch = len(left) == len(right) and all(a == b or not is_known(a * b) for a, b in pairs)
    is_reduced = not step.output.shape
    if not is_one_batch and not (is_reduced and all(map(is_known, (*left, *right)))):
        return
    both = input.with_shape(broadcast_shapes(Needs(), [input.shape, target.shape]))
    text = f"broadcasts its input {input} against its target {target}, and so compares every pair in {both}"
    found = suspect(step, text, "squeeze or unsqueeze one of them to the shape of the other")
    if is_reduced:
        confirm(step, found)
    else:
        step.mark(AllPairs(found))


def all_pairs_added_up(step: Step) -> None:
    if not step.output.shape and step.name not in _SEARCHING:
        for tensor in step.tensors:
            if isinstance(trait := tensor.layout.trait, AllPairs):
                confirm(step, trait.finding)


def note_reduction(step: Step) -> None:
    if len(step.summed) == 1 and len(step.output.shape) < len(step.input.shape) and step.output.shape:
        step.mark(Reduced(step.summed[0]))


def keepdim_left_out(step: Step) -> None:
    """`x / x.sum(1)` of a square matrix divides each column by the sum of a row."""
    input, other = step.tensor("input"), step.tensor("other")
    if input is not None and other is None and isinstance(input.layout.trait, Reduced):
        if step.name in _GUARDING and len(step.tensors) == 1:
            step.mark(input.layout.trait)
        return
    if input is None or other is None or step.name not in _DIVIDING or len(other.shape) >= len(input.shape):
        return
    if not isinstance(trait := other.layout.trait, Reduced) or len(trait.axis) != 1:
        return
    dropped = [trait.axis[0].identity]
    for meeting in step.meetings:
        met, kept = ([factor.identity for factor in axis] for axis in meeting.axes)
        if met == dropped and kept != dropped:
            text = f"lines {other} up with dim {meeting.left_at} of {input}"
            report(step, f"{text}, the axis that it was reduced over; pass keepdim=True")


def input_stretched_to_target(step: Step) -> None:
    """A loss compares one prediction with each of several targets."""
    input, target = step.tensor("input"), step.tensor("target")
    if input is None or target is None or not input.rank or input.rank != target.rank:
        return
    pairs = list(zip(sizes_in(input.shape), sizes_in(target.shape), strict=True))
    if any(wanted == 1 and given != 1 for given, wanted in pairs):
        return
    for at, (given, wanted) in enumerate(pairs):
        is_meant = has_role(input.layout.axes[at], "inserted")
        if given == 1 and not is_meant and _is_several(step.run.judge, wanted):
            text = f"stretches its input {input} to its target {target}, so one prediction meets"
            report(step, f"{text} {show_size(wanted)} targets; give both the same shape")
            return


def _is_several(judge: Judge, size: Dim) -> bool:
    """A signature allows any size. Without one, a size that callers choose may be meant to be 1."""
    return is_several(judge, size) if judge.mode != "any" else bool(judge.decide(size > 1))
