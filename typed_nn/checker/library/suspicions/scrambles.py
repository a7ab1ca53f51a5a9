"""Reshapes that scramble the elements, and axes that are merged in one order and used in another."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from typed_nn.checker.evaluator.operations.arithmetic import is_measured
from typed_nn.checker.library.layouts import naming, patterns
from typed_nn.checker.library.layouts.regrouping import Name, rejoined
from typed_nn.checker.library.layouts.steps import Step
from typed_nn.checker.library.suspicions.displacement import Displaced, Wanted, displaced
from typed_nn.checker.library.suspicions.reporting import report, withdraw
from typed_nn.checker.state.judge import Judge
from typed_nn.checker.state.ties import symbols_of
from typed_nn.checker.values.display import merged_axes, show_axis
from typed_nn.rules.basics import sizes_in
from typed_nn.rules.layouts import Axis, Factor, factors_of, has_role, new_axes
from typed_nn.rules.values import Tensor
from typed_nn.shapes.axes import Shape, counts_of, show_size
from typed_nn.shapes.sizes import Role, product


class Scrambled(NamedTuple):
    """The trait of a tensor that is scrambled, or with no `finding` may be. It had this shape before."""

    finding: object
    shape: Shape
    is_cut: bool = False


def _displaced(judge: Judge, axes: Sequence[Axis], wanted: Sequence[Wanted]) -> Displaced | None:
    """Code for square images splits `(h w)` by either side, and leaves the other to be inferred."""
    factors = factors_of(*axes)
    if not (found := displaced(judge, factors, wanted)):
        return None
    pair = factors[min(found)], factors[max(found)]
    is_inferred = not any(
        naming.are_alike(part, factors[found.passed]) for one in wanted for part in one.parts
    )
    is_square = is_inferred and all(map(_may_be_side, pair)) and any(axis == pair for axis in axes)
    return None if is_square else found


def _may_be_side(factor: Factor) -> bool:
    is_free = any(symbol.role is Role.AXIS for symbol in symbols_of(factor.size))
    is_side = is_free or "positions" in factor.roles
    return is_side and not naming.is_batch(factor) and factor.roles.isdisjoint({"samples", "features"})


def _clash(factors: Sequence[Factor], wanted: Sequence[Wanted], found: Displaced) -> str:
    """Each factor is called as the reshape calls it, if that does."""
    words = [part for one in wanted for part in one.parts if part.name]
    earlier, later = (
        naming.describe(
            next((one._replace(name=word.name) for word in words if naming.are_alike(word, one)), one)
        )
        for one in (factors[min(found)], factors[max(found)])
    )
    return f"puts {later} before {earlier}, but memory has {earlier} first"


def _mend(judge: Judge, axes: Sequence[Axis], wanted: Sequence[Wanted], found: Displaced) -> str:
    """The one move of an axis after which nothing is out of place, if there is one."""
    owners = [at for at, axis in enumerate(axes) for _ in axis]
    source, target = owners[found.own], owners[found.passed]
    if source == target:
        return f"split it as {show_axis(axes[source])}, then transpose"
    moved = list(axes)
    moved.insert(target, moved.pop(source))
    if displaced(judge, factors_of(*moved), wanted):
        return "permute the axes to that order first"
    if abs(source - target) == 1:
        return f"transpose({min(source, target)}, {max(source, target)}) first"
    return f"movedim({source}, {target}) first"


def _wanted(given: Shape, shape: Shape, names: Sequence[Name]) -> list[Wanted]:
    rows = zip(counts_of(given), counts_of(shape), names, strict=True)
    return [Wanted(size, [] if asked == -1 else naming.parts_of(asked, name)) for asked, size, name in rows]


def _asked_shape(step: Step) -> Shape | None:
    if (other := step.tensor("other")) is not None:
        return tuple(map(naming.measured, other.shape, other.layout.axes))
    asked = step.arguments.get("shape", step.arguments.get("size", step.arguments.get("sizes")))
    return asked if isinstance(asked, tuple) else None


def scrambling_reshape(step: Step) -> None:
    input, shape, judge = step.input, step.output.shape, step.run.judge
    if isinstance(earlier := input.layout.trait, Scrambled):
        # Rows are shifted by such a view, a slice, and a view back.
        if earlier.is_cut or shape == earlier.shape:
            withdraw(step, earlier.finding)
            step.mark(None)
            return
        if earlier.finding:
            return
    axes, asked, start = rejoined(input.layout.axes), _asked_shape(step), 0
    if step.name == "unflatten" and asked:
        if (at := step.position(input, step.arguments["dim"])) is None:
            return
        axes, start = axes[at : at + 1], at
    elif not asked or len(asked) != len(shape):
        return
    wanted = _wanted(asked, shape[start : start + len(asked)], step.spelled(len(asked)))
    factors = factors_of(*axes)
    if not (found := _displaced(judge, axes, wanted)):
        # Where sizes are lost, the first view of a shift shows only in that it keeps the rank.
        if len(shape) == len(input.shape) and shape != input.shape and input.layout.trait is None:
            step.mark(Scrambled(None, input.shape))
        return
    text = f"{_clash(factors, wanted, found)}; {_mend(judge, axes, wanted, found)}"
    # Padding is added in order to shift rows against each other.
    is_shift = any("padded" in factor.roles for factor in factors[min(found) : max(found) + 1])
    trait = Scrambled(None if is_shift else report(step, text, _made_of(input)), input.shape)
    step.give(new_axes(shape), step.output.layout.order, trait)  # New factors, so that it is told once.


def _made_of(tensor: Tensor) -> str:
    merged = merged_axes(tensor)
    return f"it gets {tensor}" + (f", whose {' and '.join(merged)}" if merged else "")


def note_cut(step: Step) -> None:
    if isinstance(trait := step.input.layout.trait, Scrambled):
        step.mark(trait._replace(is_cut=True))


def scrambling_pattern(step: Step) -> None:
    """einops splits an axis as `(b a)` that was merged as `(a b)`."""
    if not (reading := patterns.read(step)):
        return
    for group, axes in reading.groups(tuple(rejoined(step.input.layout.axes))):
        if len(group.names) > 1:
            wanted = [
                Wanted(size, naming.parts_of(size, name) if name in reading.given else [])
                for name, size in zip(group.names, reading.sizes(group), strict=True)
            ]
            if found := _displaced(step.run.judge, axes, wanted):
                report(step, f"{_clash(axes[0], wanted, found)}; split {group} as {show_axis(axes[0])}")


def merged_in_two_orders(step: Step) -> None:
    """Items are paired along an axis that one operand has as `(a b)`, and the other as `(b a)`."""
    for meeting in step.meetings:
        if min(map(len, meeting.axes)) < 2:
            continue
        left = rejoined(meeting.left.layout.axes)[meeting.left_at]
        right = rejoined(meeting.right.layout.axes)[meeting.right_at]
        copied = [side for side in (left, right) if any("copies" in one.roles for one in side)]
        # Copies on both sides make all pairs.
        if len(left) < 2 or len(right) < 2 or len(copied) == 2:
            continue
        if displaced(step.run.judge, left, [Wanted(one.size, [one]) for one in right]):
            first, second = map(show_axis, meeting.axes)
            report(step, f"pairs an axis made of {first} with one made of {second}; {_reordering(copied)}")
            return


def _reordering(copied: Sequence[Sequence[Factor]]) -> str:
    if not copied:
        return "merge both in the same order"
    is_outermost = "copies" in copied[0][0].roles
    return "use repeat_interleave, not repeat" if is_outermost else "use repeat, not repeat_interleave"


def masks_tiled_over_heads(step: Step) -> None:
    """`MultiheadAttention` takes a mask's first axis as `(batch, heads)`."""
    mask, heads = step.tensor("attn_mask"), step.arguments.get("num_heads")
    factors = factors_of(mask.layout.axes[0]) if mask is not None and mask.rank == 3 else []
    if len(factors) != 2 or factors[0].size != heads or not has_role(tuple(factors[:1]), "copies"):
        return
    if "copies" not in factors[1].roles:
        text = f"takes the masks of one sample's heads in a row, but gets them as {show_axis(tuple(factors))}"
        report(step, f"{text}; use repeat_interleave, not repeat")


def batch_changed(step: Step) -> None:
    """`view(-1, k)` of feature maps, where `k` is neither one sample nor a whole number of its axes."""
    input, asked = step.input, _asked_shape(step)
    if not asked or len(asked) != 2 or asked[0] != -1 or not isinstance(width := asked[1], int):
        return
    if input.rank is None or input.rank < 3 or not has_role(input.layout.axes[0], "samples"):
        return
    batch, *rest = sizes_in(input.shape)
    sizes = [factor.size for factor in factors_of(*input.layout.axes[1:])]
    if not sizes or not all(isinstance(size, int) for size in rest) or is_measured(width):
        return
    if sizes[-1] % width == 0 or any(product(sizes[at:]) == width for at in range(len(sizes))):
        return
    if not isinstance(step.output.layout.trait, Scrambled):
        rows, sample = show_size(sizes_in(step.output.shape)[0]), product(sizes)
        text = f"turns a batch of {show_size(batch)} into {rows}, since a sample of {input} has {sample}"
        report(step, f"{text} elements, not {width}; use flatten(1), and size the next layer for {sample}")
