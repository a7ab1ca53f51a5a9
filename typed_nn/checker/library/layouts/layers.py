"""Layouts through layers, which is where axes get their roles."""

from __future__ import annotations

from typed_nn.checker.library.layouts import strides
from typed_nn.checker.library.layouts.steps import Step
from typed_nn.rules.layouts import Axis, AxisRole, Layout, has_role, new_axis
from typed_nn.rules.torch.nn.layer_arguments import as_flag
from typed_nn.rules.values import Tensor


def _as_role(axis: Axis, role: AxisRole) -> Axis:
    return (axis[0].as_role(role),) if len(axis) == 1 else axis


def linear(step: Step) -> None:
    input, shape = step.input, step.output.shape
    if shape and input.shape[:-1] == shape[:-1]:
        step.summed = list(input.layout.axes[-1:])
        step.give((*input.layout.axes[:-1], new_axis(shape[-1], "features")), strides.contiguous(shape))


def lookup(step: Step) -> None:
    """An embedding, or `one_hot`."""
    input, shape = step.input, step.output.shape
    if shape and input.shape == shape[:-1]:
        step.give((*input.layout.axes, new_axis(shape[-1], "features")), strides.contiguous(shape))


def _slid_over(step: Step, count: int) -> list[Axis]:
    """The last axes, along which a window has moved."""
    input = step.input
    rows = zip(input.layout.axes[-count:], input.shape[-count:], step.output.shape[-count:], strict=True)
    return [
        new_axis(new, "positions")
        if old != new or not axis or "copies" in axis[0].roles
        else axis
        if has_role(axis, "features")
        else _as_role(axis, "positions")
        for axis, old, new in rows
    ]


def convolve(step: Step) -> None:
    """Its channels may come first or last in memory, as those of the input or of the weight do."""
    input, shape, count = step.input, step.output.shape, step.arguments["rank"]
    if isinstance(count, int) and input.rank == len(shape):
        batch = [_as_role(axis, "samples") for axis in input.layout.axes[: -count - 1]]
        step.give((*batch, new_axis(shape[-count - 1], "features"), *_slid_over(step, count)))


def resample(step: Step) -> None:
    """Pooling and interpolation."""
    input, rank = step.input, step.output.rank
    count = step.arguments.get("rank", len(input.shape) - 2)
    if isinstance(count, int) and count > 0 and rank is not None and input.rank == rank:
        step.give((*input.layout.axes[:-count], *_slid_over(step, count)))


def sequence_and_batch(step: Step) -> tuple[int, int] | None:
    """Where a recurrent or an attention layer takes the sequence and the batch of its input to be."""
    batch_first = as_flag(step.arguments.get("batch_first", False))
    if step.input.rank != 3 or batch_first is None:
        return None
    return (1, 0) if batch_first else (0, 1)


def run_along(step: Step) -> None:
    """A recurrent or an attention layer. The states of the first have its batch too."""
    if not (places := sequence_and_batch(step)) or step.output.rank != 3:
        return
    along, beside = places
    axes = list(step.input.layout.axes)
    axes[along], axes[beside] = _as_role(axes[along], "sequence"), _as_role(axes[beside], "parallel")
    output, *states = step.outputs
    output.layout = Layout((*axes[:2], new_axis(output.shape[2], "features")))
    for state in states if step.tensor("query") is None else ():
        if state.rank == 3 and state.shape[1] == output.shape[beside]:
            state.layout = Layout(
                (new_axis(state.shape[0]), axes[beside], new_axis(state.shape[2], "features"))
            )


def attend(step: Step) -> None:
    """`scaled_dot_product_attention`. How its result lies in memory depends on the kernel."""
    query, key, value = (step.arguments[name] for name in ("query", "key", "value"))
    shape = step.output.shape
    if not (isinstance(query, Tensor) and isinstance(key, Tensor) and isinstance(value, Tensor)):
        return
    if query.rank is not None and query.rank == key.rank == value.rank and query.shape[:-1] == shape[:-1]:
        for at in (*range(query.rank - 2), query.rank - 1):
            step.meet(query, at, key, at)
        step.meet(key, query.rank - 2, value, query.rank - 2)
        step.give((*query.layout.axes[:-1], value.layout.axes[-1]))


def class_loss(step: Step) -> None:
    """The samples of the input meet those of a target of labels."""
    input, target = step.input, step.tensor("target")
    if target is not None and target.rank and input.rank == target.rank + 1:
        for at in range(target.rank):
            step.meet(input, at + (at > 0), target, at)
        step.give([axis for at, axis in enumerate(input.layout.axes) if at != 1])
