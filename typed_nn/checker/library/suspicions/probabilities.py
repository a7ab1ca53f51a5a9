"""Softmaxes and sigmoids that are doubled, idle, or over another axis than the classes."""

from __future__ import annotations

import os
from typing import NamedTuple

from typed_nn.checker.library.layouts.steps import Step
from typed_nn.checker.library.suspicions.reporting import report
from typed_nn.rules.layouts import Axis, factors_of, has_role
from typed_nn.rules.values import Tensor

_TAKING_LOGITS = frozenset({"cross_entropy", "binary_cross_entropy_with_logits", "_from_logits"})
_TAKING_LOGARITHMS = frozenset({"nll_loss", "ctc_loss", "kl_div"})


class Normalised(NamedTuple):
    """The trait of what a softmax over this axis gave, or a sigmoid. `place` is where that was."""

    function: str
    axis: Axis
    place: str

    @property
    def note(self) -> str:
        return f"the {self.function} is at {self.place}"


def normalised_at(step: Step) -> int | None:
    """With no dim, torch picks one by the rank."""
    dim, rank = step.arguments.get("dim"), step.input.rank
    if dim is None and rank is not None:
        dim = 0 if rank in (0, 1, 3) else 1
    return step.position(step.input, dim)


def note_normalised(step: Step) -> None:
    if step.name in ("softmax", "log_softmax", "sigmoid"):
        at, frame = None if step.name == "sigmoid" else normalised_at(step), step.run.user_frame()
        place = f"{os.path.basename(frame.module.path)}:{getattr(frame.node, 'lineno', 1)}"
        step.mark(Normalised(step.name, () if at is None else step.input.layout.axes[at], place))


def _normalised(tensor: Tensor) -> Normalised | None:
    trait = tensor.layout.trait
    return trait if isinstance(trait, Normalised) else None


def _is_over(trait: Normalised, axis: Axis) -> bool:
    return not {one.identity for one in trait.axis}.isdisjoint(one.identity for one in axis)


def probabilities_for_logits(step: Step) -> None:
    trait = _normalised(step.input)
    if not trait or trait.function == "log_softmax":
        return
    given = f"but gets the probabilities of a {trait.function}"
    if step.name in _TAKING_LOGITS:
        mend = "pass them as probs" if step.name == "_from_logits" else f"leave the {trait.function} out"
        report(step, f"takes logits, {given}; {mend}", trait.note)
    # Without a reduction, `-nll_loss(p, y)` is a way to pick each label's probability.
    elif step.name in _TAKING_LOGARITHMS and (step.name != "nll_loss" or not step.output.shape):
        mend = "log_softmax" if trait.function == "softmax" else "logsigmoid"
        report(step, f"takes log-probabilities, {given}; use {mend}", trait.note)


def softmax_doubled(step: Step) -> None:
    input, at = step.input, normalised_at(step)
    trait = _normalised(input)
    if trait and trait.function == "softmax" and at is not None and input.layout.axes[at] == trait.axis != ():
        report(
            step, "takes logits, but gets the probabilities of a softmax; leave one of them out", trait.note
        )


def softmax_over_one(step: Step) -> None:
    """Another axis of 1 may be one token, or one group, of code that is written for any number."""
    input, at = step.input, normalised_at(step)
    if at is None or input.shape[at] != 1 or not has_role(input.layout.axes[at], "features"):
        return
    layer = (
        "a convolution"
        if any(has_role(axis, "positions") for axis in input.layout.axes[at:])
        else "a Linear layer"
    )
    constant = 0 if step.name == "log_softmax" else 1
    text = f"is over the single output of {layer}, {input}, so it always gives {constant}"
    report(step, text, "one logit takes a sigmoid, and weights a softmax over the axis that they weigh")


def classes_on_other_axis(step: Step) -> None:
    input = step.input
    trait, axes = _normalised(input), input.layout.axes
    if not trait or not input.rank or input.rank < 2 or step.name == "cross_entropy":
        return
    at = step.position(input, step.arguments.get("dim", 1 if step.name == "nll_loss" else -1))
    over = [to for to, axis in enumerate(axes) if _is_over(trait, axis)]
    if at is None or not over or at in over or not factors_of(axes[at]):
        return
    # Weights over one axis are also gathered along another, to pick some of them.
    if step.name != "gather" or (over == [0] and input.rank == 2 and has_role(axes[at], "features")):
        text = f"takes the classes along dim {at} of {input}, but the {trait.function} was over dim {over[0]}"
        report(step, f"{text}; take it over the classes", trait.note)
