"""An operation on the wrong axis, which runs because two sizes happen to agree."""

from __future__ import annotations

from typing import NamedTuple

from typed_nn.checker.library.layouts import naming
from typed_nn.checker.library.layouts.steps import Meeting, Step
from typed_nn.checker.library.suspicions.probabilities import normalised_at
from typed_nn.checker.library.suspicions.reporting import report
from typed_nn.rules.basics import sizes_in
from typed_nn.rules.layouts import Factor, factors_of, has_role
from typed_nn.rules.values import Tensor, UnknownFloat

_SHUTS_OUT = -1000  # A score this low has no weight after a softmax.
_KEEPING_A_MASK = frozenset({"__mul__", "__rmul__", "__truediv__", "mul", "div"})


class Masked(NamedTuple):
    """The trait of scores that were filled under masks, which vary along the factors of these identities."""

    varying: frozenset[object]


def _place_of_like(factor: Factor, tensor: Tensor, beside: int) -> int | None:
    """Another axis of a tensor, which is the one that this factor stands for."""
    rows = enumerate(tensor.layout.axes)
    return next(
        (at for at, axis in rows if at != beside and len(axis) == 1 and naming.are_alike(factor, axis[0])),
        None,
    )


def _crossing(meeting: Meeting) -> str | None:
    """What is wrong, where the left axis holds features that belong elsewhere."""
    left, right = meeting.axes
    if not len(left) == len(right) == 1 or naming.are_alike(own := left[0], met := right[0]):
        return None
    place = _place_of_like(own, meeting.right, meeting.right_at)
    if place is None:
        is_wrong = "features" in own.roles and "batch" in met.roles and "features" not in met.roles
        ending = "; their sizes agree by chance"
    else:
        is_swapped = (
            "features" in own.roles and _place_of_like(met, meeting.left, meeting.left_at) is not None
        )
        is_spatial = "positions" in met.roles and "positions" not in own.roles
        is_wrong = has_role(meeting.right.layout.axes[place], "features") and (is_swapped or is_spatial)
        ending = f" at dim {meeting.right_at}, whose size agrees by chance; line it up with dim {place}"
    if not is_wrong:
        return None
    first, second = map(naming.describe, (own, met))
    return f"pairs {first} in {meeting.left} with {second} in {meeting.right}{ending}"


def axes_crossed(step: Step) -> None:
    for meeting in step.meetings:
        if text := _crossing(meeting) or _crossing(meeting.flipped()):
            report(step, text)
            return


def layer_on_wrong_axis(step: Step) -> None:
    """A layer that is sized for an input's features gets another of its axes in their place."""
    input = step.input
    if not input.rank or not (taken := _taken(step)):
        return
    at, wanted = taken
    axis = input.layout.axes[at]
    if not axis or any("features" in factor.roles or naming.are_alike(wanted, factor) for factor in axis):
        return
    place = _place_of_like(wanted, input, at)
    if place is not None and has_role(input.layout.axes[place], "features") and input.shape[at] != 1:
        text = f"works on dim {at} of {input}, but the features are at dim {place}"
        report(step, f"{text}; movedim({place}, {at}) first")


def _taken(step: Step) -> tuple[int, Factor] | None:
    """The axis that a layer takes its features from, and the size that it was built for."""
    weight, count = step.tensor("weight"), step.arguments.get("rank")
    if weight is None or not weight.rank or step.arguments.get("groups", 1) != 1:
        return None
    sizes, rank = sizes_in(weight.shape), len(step.input.shape)
    if isinstance(count, int):
        return rank - count - 1, Factor(sizes[0 if "transpose" in step.name else 1], None)
    return (rank - 1, Factor(sizes[-1], None)) if step.name == "linear" or len(sizes) == 1 else None


def note_mask(step: Step) -> None:
    scores = step.tensor("input")
    if scores is None:
        return
    earlier = scores.layout.trait
    if step.name in _KEEPING_A_MASK and isinstance(earlier, Masked) and len(step.tensors) == 1:
        step.mark(earlier)
    mask = step.tensor("mask") or step.tensor("condition")
    fill = step.arguments.get("value", step.arguments.get("other"))
    if mask is None or not (
        isinstance(fill, UnknownFloat) or (isinstance(fill, (int, float)) and fill <= _SHUTS_OUT)
    ):
        return
    axes = step.output.layout.axes
    if mask.rank is not None:
        pairs = zip(axes[::-1], mask.layout.axes[::-1], mask.shape[::-1], strict=False)
        axes = tuple(axis for axis, own, size in pairs if size != 1 and not has_role(own, "copies"))
    varying = frozenset(factor.identity for factor in factors_of(*axes))
    step.mark(Masked(varying | earlier.varying if isinstance(earlier, Masked) else varying))


def mask_constant_along_softmax(step: Step) -> None:
    input, at = step.input, normalised_at(step)
    if not isinstance(trait := input.layout.trait, Masked) or at is None or input.shape[at] == 1:
        return
    identities = [{factor.identity for factor in factors_of(axis)} for axis in input.layout.axes]
    varying = [to for to, own in enumerate(identities) if own & trait.varying]
    # After a reshape that made new factors, the mask may vary along any axis.
    if varying and varying[-1] and at not in varying and trait.varying <= set().union(*identities):
        text = f"is over dim {at} of {input}, but its mask is constant along that, and varies along dim"
        report(step, f"{text} {varying[-1]}; line the mask up with the axis of the softmax")


def attention_mask_on_queries(step: Step) -> None:
    mask, key = step.tensor("attn_mask"), step.tensor("key")
    if mask is None or key is None or not mask.rank or mask.rank < 2 or not key.rank:
        return
    if mask.shape[-1] == 1 and mask.shape[-2] != 1 and key.shape[-2] != 1:
        report(step, f"gets a mask {mask} that is constant along the keys; they are its last axis")
