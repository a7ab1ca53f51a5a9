"""Reshapes that put factors in another order than memory has them.

Each size of a reshape may stand for factors of its input (see `layouts/naming`). If such a factor lies
outside the stretch of memory that the size takes, the elements are scrambled:

    y.reshape(b, t, h * d)  # Of [b, h, t, d]: `t` takes the stretch after `b`, but lies after `b * h`.
"""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple

from typed_nn.checker.library.layouts import naming, patterns
from typed_nn.checker.library.layouts.regrouping import Cut, Name, counts_of, cuts_of, rejoined
from typed_nn.checker.library.layouts.steps import Step
from typed_nn.checker.library.layouts.strides import is_several
from typed_nn.checker.library.suspicions.reporting import report, withdraw
from typed_nn.checker.state.judge import Judge
from typed_nn.checker.values.display import merged_axes, show_axis
from typed_nn.rules.basics import sizes_in
from typed_nn.rules.layouts import Axis, Factor, factors_of, has_role
from typed_nn.rules.values import Tensor
from typed_nn.shapes.axes import Axes, Shape, show_size
from typed_nn.shapes.claims import eq
from typed_nn.shapes.sizes import Dim, Expr, Symbol, exact_quotient, product


class Wanted(NamedTuple):
    """One size of a reshape, and the factors that it stands for. One that is inferred has none."""

    size: Dim
    parts: Sequence[Factor]


class Displaced(NamedTuple):
    """The places, among the factors, of one that a size stands for and of one that it would have to pass."""

    own: int
    passed: int


class Scrambled(NamedTuple):
    """The trait of a scrambled tensor, which had this shape before."""

    finding: object
    shape: Shape
    is_cut: bool = False


def _factors(axes: Sequence[Axis]) -> list[Factor]:
    return [factor for axis in axes for factor in rejoined(axis)]


def _stands_for(judge: Judge, part: Factor, factor: Factor) -> bool:
    if naming.are_alike(part, factor):
        return True
    solved = judge.path.facts.solved_form
    return (
        "features" in factor.roles
        and isinstance(part.size, Symbol)
        and solved(part.size) == solved(factor.size)
    )


def _is_made_of(factor: Factor, part: Factor) -> bool:
    if isinstance(part.size, Expr) and exact_quotient(factor.size, part.size) is not None:
        return True
    return any(naming.are_alike(part, one) for one in naming.parts_of(factor.size))


def displaced(judge: Judge, factors: Sequence[Factor], wanted: Sequence[Wanted]) -> Displaced | None:
    """The first factor that a size stands for and does not get, unless that has an innocent reading."""
    named = [
        (at, part, own)
        for at, one in enumerate(wanted)
        for part in one.parts
        if (own := [place for place, factor in enumerate(factors) if _stands_for(judge, part, factor)])
    ]
    if not named or len(factors) < 2:
        return None
    old, new = cuts_of(judge, [one.size for one in factors]), cuts_of(judge, [one.size for one in wanted])

    def is_outside(place: int, at: int) -> bool:
        return old[place].precedes(new[at]) or new[at + 1].precedes(old[place + 1])

    strays = [(at, part, own) for at, part, own in named if all(is_outside(place, at) for place in own)]
    taken = {place for at, _, own in named for place in own if not is_outside(place, at)}
    sought = {place for _, _, own in strays for place in own}
    goals = {place: [at for at, _, own in named if place in own] for _, _, own in named for place in own}
    for at, part, own in strays:
        beside = (place for place in range(len(factors)) if place not in own)
        there = [place for place in beside if _overlap(old[place : place + 2], new[at : at + 2])]
        if taken.intersection(own) or any(
            _is_made_of(factors[place], part) or (factors[place].size == part.size and place not in sought)
            for place in there
        ):
            continue
        place = own[0]
        is_late = new[at + 1].precedes(old[place + 1])
        side = range(place) if is_late else range(len(factors) - 1, place, -1)
        # One that another size stands for is passed only if the two sizes are in the other order.
        beyond = range(at + 1, len(wanted)) if is_late else range(at)
        passed = [one for one in side if one not in goals or any(goal in beyond for goal in goals[one])]
        passed = passed[next((index for index, one in enumerate(passed) if one in there), -1) :]
        if passed and not _is_harmless(judge, factors, [place, *passed], goals):
            return Displaced(place, passed[0])
    return None


def _overlap(first: Sequence[Cut], second: Sequence[Cut]) -> bool:
    pairs = (first[1], second[0]), (second[1], first[0])
    return not any(end.coincides(start) or end.precedes(start) for end, start in pairs)


def _is_harmless(judge: Judge, factors: Sequence[Factor], places: list[int], named: Container[int]) -> bool:
    """Whether the first may pass the others. An axis of 1 can, and padding is added to shift rows so."""
    if any("padded" in factors[place].roles for place in places):
        return True
    ones = [_may_be_one(judge, factors[place], place in named) for place in places]
    return ones[0] or all(ones[1:])


def _may_be_one(judge: Judge, factor: Factor, is_named: bool) -> bool:
    """An open run may be empty. Any axis that is spatial, or that the reshape names, is taken to be more."""
    if isinstance(factor.identity, Axes) or judge.decide(eq(factor.size, 1)):
        return True
    return not (is_named or "positions" in factor.roles or is_several(judge, factor.size))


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
    owners = [at for at, axis in enumerate(axes) for _ in rejoined(axis)]
    source, target = owners[found.own], owners[found.passed]
    if source == target:
        return f"split it as {show_axis(axes[source])}, then transpose"
    moved = list(axes)
    moved.insert(target, moved.pop(source))
    if displaced(judge, _factors(moved), wanted):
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
    axes, asked, start = input.layout.axes, _asked_shape(step), 0
    if step.name == "unflatten" and asked:
        if (at := step.position(input, step.arguments["dim"])) is None:
            return
        axes, start = axes[at : at + 1], at
    elif not asked or len(asked) != len(shape):
        return
    wanted = _wanted(asked, shape[start : start + len(asked)], step.spelled(len(asked)))
    factors = _factors(axes)
    if not (found := displaced(judge, factors, wanted)):
        return
    finding = report(
        step, f"{_clash(factors, wanted, found)}; {_mend(judge, axes, wanted, found)}", _made_of(input)
    )
    step.output.layout = step.output.with_shape(shape).layout._replace(
        order=step.output.layout.order, trait=Scrambled(finding, input.shape)
    )


def _made_of(tensor: Tensor) -> str:
    merged = merged_axes(tensor)
    return f"it gets {tensor}" + (f", whose {' and '.join(merged)}" if merged else "")


def note_cut(step: Step) -> None:
    if isinstance(trait := step.input.layout.trait, Scrambled):
        step.mark(trait._replace(is_cut=True))


def scrambling_pattern(step: Step) -> None:
    """einops splits an axis as `(b a)` that was merged as `(a b)`."""
    reading = patterns.read(step)
    for group, axes in reading.groups(step.input.layout.axes) if reading else ():
        if reading and len(group.names) > 1:
            wanted = [
                Wanted(size, naming.parts_of(size, name) if name in reading.given else [])
                for name, size in zip(group.names, reading.sizes(group), strict=True)
            ]
            if found := displaced(step.run.judge, factors := _factors(axes), wanted):
                report(step, f"{_clash(factors, wanted, found)}; split {group} as {show_axis(axes[0])}")


def merged_in_two_orders(step: Step) -> None:
    """Items are paired along an axis that one operand has as `(a b)`, and the other as `(b a)`."""
    for meeting in step.meetings:
        left, right = map(rejoined, meeting.axes)
        copied = [side for side in (left, right) if any("copies" in one.roles for one in side)]
        # Copies on both sides make all pairs.
        if len(left) < 2 or len(right) < 2 or len(copied) == 2 or _is_tiled(meeting.left, meeting.left_at):
            continue
        if displaced(step.run.judge, left, [Wanted(one.size, [one]) for one in right]):
            first, second = map(show_axis, meeting.axes)
            report(step, f"pairs an axis made of {first} with one made of {second}; {_reordering(copied)}")
            return


def _is_tiled(image: Tensor, at: int) -> bool:
    """Whether it is a side of an image that was put together from tiles. Any tiling gives the same sides."""
    merged = [to for to, axis in enumerate(image.layout.axes) if len(axis) > 1]
    return len(image.shape) > 3 and at > 0 and (at - 1 in merged or at + 1 in merged)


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
    if not sizes or not all(isinstance(size, int) for size in rest) or naming.is_measured(width):
        return
    if sizes[-1] % width == 0 or any(product(sizes[at:]) == width for at in range(len(sizes))):
        return
    if not isinstance(step.output.layout.trait, Scrambled):
        rows, sample = show_size(sizes_in(step.output.shape)[0]), product(sizes)
        text = f"turns a batch of {show_size(batch)} into {rows} rows, since a sample of {input} has {sample}"
        report(step, f"{text} elements, not {width}; use flatten(1), and size the next layer for {sample}")
