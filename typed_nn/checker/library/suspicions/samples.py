"""Samples of a batch that are mixed with each other."""

from __future__ import annotations

import ast

from typed_nn.checker.library.layouts import naming
from typed_nn.checker.library.layouts.layers import sequence_and_batch
from typed_nn.checker.library.layouts.steps import Step
from typed_nn.checker.library.layouts.views import indices_of
from typed_nn.checker.library.suspicions.probabilities import normalised_at
from typed_nn.checker.library.suspicions.reporting import confirm, report, suspect, withdraw
from typed_nn.rules.layouts import Axis, factors_of, has_role


class TableRows:
    """The trait of the first rows of a buffer or a parameter, such as a table of positions."""


def _holds_batch(axis: Axis) -> bool:
    return any(map(naming.is_batch, factors_of(axis)))


def batch_taken_as_sequence(step: Step) -> None:
    """With a batch of 1 beside them, the samples are a set that is meant to be mixed."""
    if not (places := sequence_and_batch(step)):
        return
    input, (along, beside) = step.input, places
    sequence, batch = input.layout.axes[along], input.layout.axes[beside]
    if input.shape[along] == 1 or not factors_of(batch) or _holds_batch(batch):
        return
    if any("samples" in factor.roles for factor in batch):
        return
    mend = "leave batch_first out" if along else "pass batch_first=True"
    if _holds_batch(sequence) or has_role(sequence, "samples"):
        text = (
            f"takes dim {along} of {input} for the sequence, but that is the batch, so it mixes the samples"
        )
        report(step, f"{text}; {mend}, or transpose(0, 1) first")
    elif has_role(batch, "encoded") and not has_role(sequence, "encoded"):
        text = f"takes dim {beside} of {input} for the batch, but positions were added along that axis"
        report(step, f"{text}; add them along dim {along}, or {mend}")


def note_table_rows(step: Step) -> None:
    if step.input.role and step.output.rank == 3 and step.output.shape != step.input.shape:
        step.mark(TableRows)


def note_positions_added(step: Step) -> None:
    table = next((tensor for tensor in step.tensors if tensor.layout.trait is TableRows), None)
    if table is None or step.output.rank != 3 or table.rank != 3 or "add" not in step.name:
        return
    varying = [at for at in (0, 1) if table.shape[at] != 1]
    axes, order, trait = step.output.layout
    if len(varying) == 1 and len(axis := axes[varying[0]]) == 1:
        step.give([(axis[0].as_role("encoded"),) if one is axis else one for one in axes], order, trait)


def _has_only(axis: Axis, role: str, other: str) -> bool:
    return len(axis) == 1 and role in axis[0].roles and other not in axis[0].roles and axis[0].size != 1


def one_sample_picked(step: Step) -> None:
    """`out[-1]` for `out[:, -1]`, in a model. Elsewhere a sample is often picked to be looked at."""
    frame, axes = step.run.frame, step.input.layout.axes
    if step.input.rank != 3 or not any(has_role(axis, "parallel") for axis in axes):
        return
    if not (
        frame.function and frame.function.code.name == "forward" and isinstance(frame.node, ast.Subscript)
    ):
        return
    index = frame.node.slice
    written = {ast.unparse(one) for one in (index.elts if isinstance(index, ast.Tuple) else [index])}
    picked = [(item, at) for item, at in indices_of(step) or () if at is not None and item != slice(None)]
    if len(picked) != 1 or not written & {"0", "-1"} or not isinstance(picked[0][0], int):
        return
    item, at = picked[0]
    along = next((to for to, axis in enumerate(axes) if _has_only(axis, "sequence", "parallel")), None)
    if along is None or _holds_batch(axes[along]) or has_role(axes[along], "samples"):
        return  # In that case the layer is at fault.
    if _has_only(axes[at], "parallel", "sequence"):
        text = f"picks one sample of {step.input}: a layer took dim {at} for the batch, and dim {along}"
        mend = f"write [{':, ' * along}{item}], or see to that layer's batch_first"
        report(step, f"{text} for the sequence; {mend}")


def normalised_over_batch(step: Step) -> None:
    """That is meant where the axis is summed next, as weights are, or where both axes are the batch.

    An axis that only a convolution took for a batch may hold the patches of one image, so there the
    finding waits until a loss takes it for the samples.
    """
    input = step.input
    at = normalised_at(step)
    if at is None or len(axis := input.layout.axes[at]) != 1 or axis[0].size == 1 or len(input.shape) < 2:
        return
    others = [one for to, one in enumerate(input.layout.axes) if to != at]
    if any(_holds_batch(one) or has_role(one, "samples") for one in others):
        return
    if not naming.is_batch(axis[0]) and "samples" not in axis[0].roles:
        return
    features = next((to for to, one in enumerate(input.layout.axes) if has_role(one, "features")), None)
    mend = "name another dim" if features is None else f"the features are at dim {features}"
    text = f"is over dim {at} of {input}, which is the batch, so it mixes the samples; {mend}"
    found = (report if naming.is_batch(axis[0]) else suspect)(step, text)
    axes, order, trait = step.output.layout
    step.give((*axes[:at], (axis[0]._replace(suspicion=found),), *axes[at + 1 :]), order, trait)


def layer_norm_over_batch(step: Step) -> None:
    input, sizes = step.input, step.arguments["normalized_shape"]
    is_whole = isinstance(sizes, tuple) and len(sizes) == input.rank and len(sizes) > 1
    if is_whole and _holds_batch(input.layout.axes[0]):
        report(
            step, f"is over all of {input}, the batch too, so it mixes the samples; leave the first size out"
        )


def note_weighted_sum(step: Step) -> None:
    """A sum over more axes than that one is a total, as a loss takes."""
    if len(step.summed) == 1 or len(step.tensors) != 1:
        for factor in factors_of(*step.summed):
            withdraw(step, factor.suspicion)


def note_samples_scored(step: Step) -> None:
    axes = step.input.layout.axes
    if len(axes) > 1 and len(axes[0]) == 1:
        confirm(step, axes[0][0].suspicion)
