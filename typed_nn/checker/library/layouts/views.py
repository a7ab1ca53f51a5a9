"""Layouts through the operators that move, regroup, cut and copy axes. The elements keep their trait."""

from __future__ import annotations

from typed_nn.checker.library.layouts import strides
from typed_nn.checker.library.layouts.regrouping import regrouped
from typed_nn.checker.library.layouts.steps import Step
from typed_nn.rules.basics import is_sequence, open_at, sizes_in
from typed_nn.rules.layouts import STRETCHED, Axis, Layout, Order, factors_of, new_axis
from typed_nn.rules.needs import Needs
from typed_nn.rules.values import Tensor
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.dtypes import INT64
from typed_nn.shapes.sizes import Dim, Expr, exact_quotient

_FIRST_PROBE = 1000


def sources_of(step: Step) -> list[int | None] | None:
    """For each axis of the output, the input's that it is, or None for a new one of 1.

    The rule tells that itself, when it is given a tensor whose sizes all differ.
    """
    input = step.input
    probe = tuple([size if type(size) is Axes else _FIRST_PROBE + at for at, size in enumerate(input.shape)])
    result = step.call.rule(Needs(), **{**step.arguments, "input": input.with_shape(probe)})
    result = result[0] if isinstance(result, tuple) else result
    if not isinstance(result, Tensor) or not all(size == 1 or size in probe for size in result.shape):
        return None
    return [None if size == 1 else probe.index(size) for size in result.shape]


def permute(step: Step) -> None:
    axes, order, trait = step.input.layout
    if (sources := sources_of(step)) is not None:
        moved = [at for at in sources if at is not None]
        step.give([axes[at] for at in moved], order and tuple([order[at] for at in moved]), trait)


def reshape(step: Step) -> None:
    input, shape, judge = step.input, step.output.shape, step.run.judge
    if shape == input.shape:
        step.output.layout = input.layout
        return
    is_written = step.name in ("view", "reshape")
    names = step.spelled(len(shape)) if is_written else [None] * len(shape)
    axes = regrouped(judge, factors_of(*input.layout.axes), shape, names)
    if is_written or step.name == "unsqueeze":
        axes = [axis or new_axis(1, "inserted") for axis in axes]
    step.give(axes, strides.reshaped(judge, input, shape), input.layout.trait)


def unflatten(step: Step) -> None:
    """Also `flatten`. The axes that they leave alone stay as they are, whatever the sizes."""
    input, shape, judge = step.input, step.output.shape, step.run.judge
    first, last = (step.arguments.get(name, step.arguments.get("dim")) for name in ("start_dim", "end_dim"))
    start, end = step.position(input, first), step.position(input, last)
    if start is None or end is None:
        return reshape(step)
    axes = input.layout.axes
    inner = shape[start : len(shape) - (len(axes) - end - 1)]
    middle = regrouped(judge, factors_of(*axes[start : end + 1]), inner, step.spelled(len(inner)))
    order = strides.reshaped(judge, input, shape)
    return step.give((*axes[:start], *middle, *axes[end + 1 :]), order, input.layout.trait)


def convert(step: Step) -> None:
    """`to`, `clone`, `contiguous` and their kin."""
    input, given = step.input, step.call.given
    if "memory_format" in step.call.keywords or (step.name in ("contiguous", "cpu") and len(given) > 1):
        order = None
    elif step.name == "contiguous":
        order = strides.contiguous(input.shape)
    else:
        order = input.layout.order if step.name == "detach" else strides.if_dense(input.layout.order)
    step.give(input.layout.axes, order, input.layout.trait)


def _shorter(axis: Axis, old: Dim | Axes, new: Dim | Axes) -> Axis:
    if new == old:
        return axis
    return new_axis(new, *axis[0].roles) if len(axis) == 1 and new != 1 else new_axis(new)


def split(step: Step) -> None:
    """Also `chunk` and `narrow`."""
    input = step.input
    axes, order, trait = input.layout
    if (at := step.position(input, step.arguments.get("dim"))) is None:
        return
    for output in step.outputs:
        old, new = sizes_in((input.shape[at], output.shape[at]))
        cut = (*axes[:at], _shorter(axes[at], old, new), *axes[at + 1 :])
        output.layout = Layout(cut, strides.shortened(step.run.judge, order, at, old, new), trait)


def select(step: Step) -> None:
    """Also `unbind`."""
    input = step.input
    axes, order, trait = input.layout
    if (at := step.position(input, step.arguments.get("dim"))) is not None:
        order = strides.shortened(step.run.judge, order, at, sizes_in((input.shape[at],))[0], 1)
        step.give((*axes[:at], *axes[at + 1 :]), order and (*order[:at], *order[at + 1 :]), trait)


def indices_of(step: Step) -> list[tuple[object, int | None]] | None:
    """Each index of a subscript with the axis that it takes, with `:` for those that it leaves out."""
    index, shape = step.arguments["index"], step.input.shape
    items = list(index) if isinstance(index, tuple) and is_sequence(index) else [index]
    dots = next((at for at, item in enumerate(items) if item is Ellipsis), len(items))
    used = sum(item is not None and item is not Ellipsis for item in items)
    whole = slice(None)
    items[dots : dots + 1] = [whole] * (len(shape) - used)
    places = iter(range(len(items)))
    pairs = [(item, None if item is None else next(places)) for item in items]
    gap = open_at(shape)
    is_lined_up = used <= len(shape) and all(
        item is whole for item, at in pairs if gap is not None and at == gap
    )
    return pairs if is_lined_up else None


def subscript(step: Step) -> None:
    input, shape, judge = step.input, step.output.shape, step.run.judge
    axes, order, trait = input.layout
    pairs = indices_of(step)
    if pairs is None or sum(type(item) is Tensor for item, _ in pairs) > 1:
        return
    kept: list[Axis] = []
    sources: list[int | None] = []
    for item, at in pairs:
        if at is None:
            kept.append(new_axis(1, "inserted"))
            sources.append(None)
        elif isinstance(item, slice) and len(kept) < len(shape):
            old, new = input.shape[at], shape[len(kept)]
            if order and not isinstance(old, Axes) and not isinstance(new, Axes):
                is_row = item.step in (None, 1)
                order = (
                    strides.shortened(judge, order, at, old, new)
                    if is_row
                    else strides.thinned(order, at, old, new, item.step)
                )
            kept.append(_shorter(axes[at], old, new))
            sources.append(at)
        elif isinstance(item, (int, Expr)) and not isinstance(item, bool):
            order = strides.shortened(judge, order, at, sizes_in((input.shape[at],))[0], 1)
        elif type(item) is Tensor and item.dtype == INT64 and item.rank is not None:
            kept += item.layout.axes
            order = trait = None
        else:
            return
    step.give(kept, order and tuple([None if at is None else order[at] for at in sources]), trait)


def expand(step: Step) -> None:
    input, shape = step.input, step.output.shape
    if open_at(shape) is not None or input.rank is None:
        return
    added = len(shape) - len(input.shape)
    axes, order, trait = input.layout
    sizes, axes = (1,) * added + input.shape, ((),) * added + axes
    places: Order | None = None
    if order is not None and all(old in (1, new) for old, new in zip(sizes, shape, strict=True)):
        rows = zip(sizes, shape, (None,) * added + order, strict=True)
        places = tuple([place if old == new else STRETCHED for old, new, place in rows])
    stretched = [
        axis if old == new else new_axis(new, "copies") if old == 1 else new_axis(new)
        for axis, old, new in zip(axes, sizes, shape, strict=True)
    ]
    step.give(stretched, places, trait)


def repeat(step: Step) -> None:
    """Also `tile`. The copies are outermost."""
    input, shape = step.input, step.output.shape
    counts = step.arguments.get("repeats", step.arguments.get("dims"))
    if open_at(shape) is not None or input.rank is None or not isinstance(counts, tuple):
        return
    axes = ((),) * (len(shape) - len(input.shape)) + input.layout.axes
    names = [None] * (len(shape) - len(counts)) + list(step.spelled(len(counts)))
    counts = (1,) * (len(shape) - len(counts)) + counts
    tiled = [
        axis if count == 1 else (*new_axis(count, "copies", name=name), *factors_of(axis))
        for axis, count, name in zip(axes, counts, names, strict=True)
    ]
    step.give(tiled, strides.contiguous(shape), input.layout.trait)


def interleave(step: Step) -> None:
    """The copies are innermost."""
    input, count = step.input, step.arguments["repeats"]
    axes = input.layout.axes
    at = step.position(input, step.arguments["dim"])
    if at is None:
        return
    old, new = sizes_in((input.shape[at], step.output.shape[at]))
    if isinstance(count, (int, Expr)) and exact_quotient(new, old) == count:
        axis = (*factors_of(axes[at]), *factors_of(new_axis(count, "copies")))
    else:
        axis = new_axis(new)
    step.give((*axes[:at], axis, *axes[at + 1 :]), trait=input.layout.trait)


def pad(step: Step) -> None:
    rows = zip(step.input.layout.axes, step.input.shape, step.output.shape, strict=False)
    if step.input.rank is not None:
        step.give([axis if old == new else new_axis(new, "padded") for axis, old, new in rows])
