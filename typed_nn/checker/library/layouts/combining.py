"""Layouts through the operators that pair, join and reduce axes."""

from __future__ import annotations

from collections.abc import Sequence

from typed_nn.checker.library.layouts import strides
from typed_nn.checker.library.layouts.steps import Step
from typed_nn.checker.library.layouts.views import sources_of
from typed_nn.rules.basics import is_sequence, open_at
from typed_nn.rules.einops.patterns import parse_einsum
from typed_nn.rules.layouts import Axis, Factor, factors_of, new_axes, new_axis, refilled, varying
from typed_nn.rules.torch import joining
from typed_nn.rules.torch.einsum import ELLIPSIS, Equation, read_arguments
from typed_nn.rules.values import Many, Tensor, is_anything
from typed_nn.shapes.axes import Axes, Shape
from typed_nn.shapes.sizes import Dim, is_known

Place = tuple[Tensor, int]

# These share a rule with the operators that work element by element, but lay their results out anew.
_NOT_STRIDED_ALIKE = frozenset(
    {
        *("as_strided_scatter", "bernoulli", "flip", "logsigmoid", "masked_fill", "multigammaln", "mvlgamma"),
        *("poisson", "rrelu", "to_dense", "to_sparse", "where"),
    }
)


def _paired_factor(left: Factor, right: Factor) -> Factor:
    if "copies" in left.roles and "copies" not in right.roles:
        return right
    if "copies" in right.roles or (right.roles <= left.roles and (left.suspicion or not right.suspicion)):
        return left
    return left._replace(roles=left.roles | right.roles, suspicion=left.suspicion or right.suspicion)


def _paired_axis(left: Axis, right: Axis, size: Dim | Axes) -> Axis:
    """Two axes that are paired item by item mean the same, so the one that says more stands for both."""
    if left is right:
        return left
    if len(left) == len(right):
        if len(left) == 1:
            return (_paired_factor(left[0], right[0]),)
        is_alike = all(a.size == b.size for a, b in zip(left, right, strict=True))
        return tuple(map(_paired_factor, left, right)) if is_alike else new_axis(size)
    fewer, more = sorted((left, right), key=len)
    if all("copies" in factor.roles for factor in more):
        return fewer
    return more if all("copies" in factor.roles for factor in fewer) else varying(more)


def paired(step: Step, places: Sequence[Place], size: Dim | Axes) -> Axis:
    """The axis that these axes of the operands become. Those of 1 are stretched, and add nothing."""
    if size == 1:
        units = [tensor.layout.axes[at] for tensor, at in places]
        return next((unit for unit in units if not unit or "inserted" not in unit[0].roles), units[0])
    full = [(tensor, at) for tensor, at in places if tensor.shape[at] != 1]
    if not full:
        return new_axis(size)
    first, first_at = full[0]
    axis = first.layout.axes[first_at]
    for tensor, at in full[1:]:
        step.meet(first, first_at, tensor, at)
        axis = _paired_axis(axis, tensor.layout.axes[at], size)
    if len(axis) == 1 and not isinstance(size, Axes) and axis[0].size != size and not is_known(axis[0].size):
        return (axis[0]._replace(size=size),)
    return axis


def _broadcast(step: Step, operands: Sequence[tuple[Tensor, int]], shape: Shape) -> list[Axis] | None:
    """The axes of `shape`, which so many leading axes of each operand broadcast to."""
    gap = open_at(shape)
    for tensor, count in operands:
        own = open_at(tensor.shape[:count])
        is_clear = (
            count <= len(shape) - (0 if gap is None else gap + 1)
            if own is None
            else gap is not None and tensor.shape[own] is shape[gap] and count - own == len(shape) - gap
        )
        if not is_clear:
            return None
    axes = []
    for back in range(len(shape), 0, -1):
        places = [(tensor, count - back) for tensor, count in operands if count >= back]
        axes.append(paired(step, places, shape[-back]) if places else new_axis(shape[-back]))
    return axes


def pointwise(step: Step) -> None:
    """Memory is laid out like that of the first operand, if that has all the axes."""
    shape, operands = step.output.shape, [tensor for tensor in step.tensors if tensor.shape]
    if not operands:
        return
    first = operands[0]
    axes: Sequence[Axis] | None = first.layout.axes
    if len(operands) > 1 or first.shape != shape:
        axes = _broadcast(step, [(tensor, len(tensor.shape)) for tensor in operands], shape)
    is_plain = first.shape == shape and step.name not in _NOT_STRIDED_ALIKE
    if axes is not None:
        is_blind = any(map(is_anything, step.arguments.values()))
        is_led = len(operands) == 1 or (first is step.arguments.get("input") and _is_in_one_order(operands))
        order = strides.if_dense(first.layout.order) if is_plain and is_led and not is_blind else None
        step.give([varying(axis) for axis in axes] if is_blind else axes, order)


def compare(step: Step) -> None:
    """A loss that works element by element. Its kernel may lay the result out in any way."""
    pointwise(step)
    step.give(step.output.layout.axes)


def _is_in_one_order(operands: Sequence[Tensor]) -> bool:
    """Beside an axis of 1, torch lets later operands decide where the others go."""
    first = operands[0]
    return 1 not in first.shape or all(one.layout.order == first.layout.order for one in operands)


def same_axes(step: Step) -> None:
    """For operators that keep the shape, and may mix the elements."""
    if step.output.shape == step.input.shape:
        step.give([varying(axis) for axis in step.input.layout.axes])


def softmax(step: Step) -> None:
    step.give(step.input.layout.axes, strides.contiguous(step.output.shape))


def update(step: Step) -> None:
    """In-place operators leave memory as it is."""
    if step.output.shape == step.input.shape:
        pointwise(step)
        step.give(step.output.layout.axes, step.input.layout.order)


def refill(step: Step) -> None:
    step.output.layout = refilled(step.input.layout)


def reduce(step: Step) -> None:
    axes = step.input.layout.axes
    if (sources := sources_of(step)) is not None:
        step.summed = [axis for at, axis in enumerate(axes) if at not in sources]
        step.give([() if at is None else axes[at] for at in sources])


def gather(step: Step) -> None:
    """The axes beside `dim` are the input's, if the index has all their items."""
    input, shape = step.input, step.output.shape
    at = step.position(input, step.arguments["dim"])
    if at is not None and len(input.shape) == len(shape):
        rows = enumerate(zip(input.layout.axes, input.shape, shape, strict=True))
        step.give(
            [varying(axis) if old == new and to != at else new_axis(new) for to, (axis, old, new) in rows]
        )


def matmul(step: Step) -> None:
    left = step.input
    right = step.tensor("other") or step.tensor("mat2")
    shape = step.output.shape
    if right is None or len(left.shape) < 2 or len(right.shape) < 2:
        return
    if any(isinstance(size, Axes) for size in (left.shape[-1], *right.shape[-2:])):
        return
    if isinstance(left.shape[-2], Axes) and len(right.shape) > 2:
        return
    rows, columns = len(left.shape) - 2, len(right.shape) - 1
    step.meet(left, rows + 1, right, columns - 1)
    step.summed = [left.layout.axes[-1], right.layout.axes[-2]]
    batch = _broadcast(step, [(left, rows), (right, columns - 1)], shape[:-2])
    if batch is not None:
        step.give((*batch, left.layout.axes[rows], right.layout.axes[columns]), strides.contiguous(shape))


def einsum(step: Step) -> None:
    arguments = step.arguments["arguments"]
    assert is_sequence(arguments)
    if isinstance(pattern := arguments[-1], str):
        _contract(step, parse_einsum(pattern), arguments[:-1])
    else:
        _contract(step, *read_arguments(arguments))


def _contract(step: Step, equation: Equation, operands: Sequence[object]) -> None:
    places: dict[str, list[Place]] = {}
    for term, operand in zip(equation.inputs, operands, strict=True):
        if not isinstance(operand, Tensor) or operand.rank is None:
            return
        spare = operand.rank - len(term) + 1
        for at, label in enumerate(_spread(term, spare)):
            places.setdefault(label, []).append((operand, at))
    labels = _spread(equation.output, len(step.output.shape) - len(equation.output) + 1)
    sizes = dict(zip(labels, step.output.shape, strict=True))
    axes = {
        label: paired(step, found, sizes.get(label, found[0][0].shape[found[0][1]]))
        for label, found in places.items()
    }
    step.summed = [axis for label, axis in axes.items() if label not in sizes]
    step.give([varying(axes[label]) for label in labels])


def _spread(term: Sequence[str], count: int) -> list[str]:
    """The labels, with one for each axis of the ellipsis, counted from its end."""
    dots = [f"{ELLIPSIS}{back}" for back in range(count, 0, -1)]
    return [one for label in term for one in (dots if label == ELLIPSIS else [label])]


def join(step: Step) -> None:
    """`cat` and `stack`."""
    given, output = step.arguments["tensors"], step.output
    assert is_sequence(given)
    items = [one.item if isinstance(one, Many) else one for one in given]
    at = step.position(output, step.arguments["dim"])
    is_new = step.call.rule is joining.stack
    parts = [one for one in items if isinstance(one, Tensor) and one.rank == len(output.shape) - is_new]
    if at is None or output.rank is None or len(parts) < len(items):
        return
    parts = parts[:8]
    axes = [
        varying(paired(step, [(part, to - (is_new and to > at)) for part in parts], size))
        for to, size in enumerate(output.shape)
        if to != at
    ]
    joined = [] if is_new else [factors_of(part.layout.axes[at]) for part in parts]
    roles = [frozenset.intersection(*(one.roles for one in factors)) for factors in joined if factors]
    shared = frozenset.intersection(*roles) & {"features", "positions", "samples"} if roles else ()
    axes.insert(at, new_axis(output.shape[at], *shared))
    # Of tensors with 4 or 5 axes that all have their channels last, the result has too.
    is_plain = output.rank < 4 or all(part.layout.order == strides.contiguous(part.shape) for part in parts)
    step.give(axes, strides.contiguous(output.shape) if is_plain else None)


def create(step: Step) -> None:
    shape = step.output.shape
    axes = new_axes(shape)
    names = step.spelled(len(shape))
    named = [tuple([one._replace(name=name) for one in axis]) for axis, name in zip(axes, names, strict=True)]
    is_plain = "memory_format" not in step.call.keywords and not step.name.endswith(("strided", "permuted"))
    step.give(named, strides.contiguous(shape) if is_plain else None)
