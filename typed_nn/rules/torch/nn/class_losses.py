"""Losses that score classes against class indices or class probabilities."""

from __future__ import annotations

from typed_nn.rules.basics import as_vector, ranked, sizes_in, trailing
from typed_nn.rules.broadcasting import same_shape
from typed_nn.rules.needs import Fault, Needs, Violation
from typed_nn.rules.promotion import common_device, promote, require_dtype, same_dtype
from typed_nn.rules.torch.nn.embedding import require_index
from typed_nn.rules.torch.nn.layer_arguments import as_items, takes, wrong_rank
from typed_nn.rules.torch.nn.linear import features
from typed_nn.rules.torch.nn.losses import reduced
from typed_nn.rules.torch.nn.weights import MaybeTensor, applied, has_shape, same_size
from typed_nn.rules.values import Tensor
from typed_nn.rules.wording import counted
from typed_nn.shapes.axes import Axes, Shape, numel, show_shape, show_size
from typed_nn.shapes.claims import eq
from typed_nn.shapes.dtypes import FLOATING, INT64, dtype
from typed_nn.shapes.sizes import Dim, Expr

_CLASS_INDEX = dtype("int64", "uint8")


def cross_entropy(
    needs: Needs,
    input: Tensor,
    target: Tensor,
    weight: MaybeTensor = None,
    ignore_index: object = -100,
    reduction: object = "mean",
    size_average: object = None,
    reduce: object = None,
) -> Tensor:
    """The target holds probabilities if it has the input's shape, and class indices otherwise."""
    may_be_probabilities = target.dtype.may_be(FLOATING)
    if input.rank is not None and target.rank is not None:
        may_be_probabilities = may_be_probabilities and input.rank == target.rank
    if not may_be_probabilities:
        return nll(needs, input, target, weight, ignore_index, reduction, size_average, reduce)

    require_dtype(needs, input, FLOATING, "floating scores")
    shape: Shape = (Axes(),)
    if input.rank is not None:
        shape, classes = _split_classes(input)
        _check_weight(needs, input, weight, classes)
        one_index = input.rank == 1 and target.dtype.may_be(_CLASS_INDEX)
        if target.rank is not None and not one_index:
            same_shape(needs, target.shape, input.shape, lambda: _wrong_target(input, target, shape))
    element = promote(needs, input, target.with_shape(input.shape), weight)
    element = dtype(*(element.names & FLOATING.names))
    losses = Tensor(shape, element, common_device(needs, input, target, weight))
    return reduced(needs, losses, reduction, size_average, reduce)


def nll(
    needs: Needs,
    input: Tensor,
    target: Tensor,
    weight: MaybeTensor = None,
    ignore_index: object = -100,
    reduction: object = "mean",
    size_average: object = None,
    reduce: object = None,
) -> Tensor:
    element = require_dtype(needs, input, FLOATING, "floating scores")
    scores = input
    if input.rank is None and target.rank and not _may_be_one_index(needs, target):
        scores = input.with_shape(ranked(input, target.rank + 1))
    if scores.rank is None:
        shape = (Axes(),) if _may_be_one_index(needs, target) else target.shape
    else:
        wanted, classes = _split_classes(scores)
        # One row of scores also takes its index as a vector of one.
        given = () if not wanted and _may_be_one_index(needs, target) else target.shape
        shape = same_shape(needs, given, wanted, lambda: _wrong_target(input, target, wanted))
        _check_weight(needs, input, weight, classes)
        if isinstance(ignore_index, int) and (ignore_index < 0 or not isinstance(target.peak, Expr)):
            require_index(needs, target, classes, "class", "classes", ignore_index)
    require_dtype(needs, target, _CLASS_INDEX, "int64 class indices as its target")
    if isinstance(weight, Tensor):
        element = same_dtype(needs, input, weight)
    losses = Tensor(shape, element, common_device(needs, input, target, weight))
    return reduced(needs, losses, reduction, size_average, reduce)


def linear_cross_entropy(
    needs: Needs,
    input: Tensor,
    linear_weight: Tensor,
    target: Tensor,
    linear_bias: MaybeTensor = None,
    weight: MaybeTensor = None,
    reduction: object = "mean",
    ignore_index: object = None,
) -> Tensor:
    if input.rank not in (None, 1, 2):
        raise wrong_rank(input, "[N, features]", "[features]")
    if linear_weight.rank in (0, 1):
        raise wrong_rank(linear_weight, "[classes, ..., features]", role="a weight ")
    outputs, (wanted,) = trailing(linear_weight, 1)
    if input.rank == 1 and len(outputs) > 1 and linear_weight.rank is not None:
        raise wrong_rank(input, "[N, features]", role=f"for a weight {linear_weight} ")
    batch = features(needs, input, wanted)
    has_shape(needs, linear_bias, outputs, "a bias")
    shape = (Axes(),) if input.rank is None or linear_weight.rank is None else (*batch, *outputs)
    scores = applied(needs, shape, input, linear_weight, linear_bias)
    ignored = -100 if ignore_index is None else ignore_index
    return cross_entropy(needs, scores, target, weight, ignored, reduction)


def multi_margin(
    needs: Needs,
    input: Tensor,
    target: Tensor,
    weight: MaybeTensor = None,
    reduction: object = "mean",
    size_average: object = None,
    reduce: object = None,
    p: object = 1,
) -> Tensor:
    if isinstance(p, int) and p not in (1, 2):
        raise Violation(Fault(f"takes p=1 or p=2, but gets {p}"))
    _check_rows(input)
    require_dtype(needs, target, INT64, "int64 class indices as its target")
    if input.rank is not None:
        rows, classes = _split_classes(as_vector(input))
        wanted = rows or (1,)
        same_shape(needs, as_vector(target).shape, wanted, lambda: _wrong_target(input, target, wanted))
        _check_weight(needs, input, weight, classes)
    losses = Tensor(target.shape, input.dtype, common_device(needs, input, target, weight))
    return reduced(needs, losses, reduction, size_average, reduce)


def multilabel_margin(
    needs: Needs,
    input: Tensor,
    target: Tensor,
    reduction: object = "mean",
    size_average: object = None,
    reduce: object = None,
) -> Tensor:
    _check_rows(input)
    require_dtype(needs, target, INT64, "int64 class indices as its target")
    has_shape(needs, as_vector(target), as_vector(input).shape, "a target")
    rows, _ = trailing(as_vector(input), 1)
    losses = Tensor(rows, input.dtype, common_device(needs, input, target))
    return reduced(needs, losses, reduction, size_average, reduce)


def ctc(
    needs: Needs,
    log_probs: Tensor,
    targets: Tensor,
    input_lengths: object,
    target_lengths: object,
    reduction: object = "mean",
) -> Tensor:
    if log_probs.rank not in (None, 2, 3):
        raise wrong_rank(log_probs, "[T, N, C]", "[T, C]")
    if targets.rank not in (None, 1, 2):
        raise wrong_rank(targets, "[N, S]", "[all labels]", role="targets ")
    shape = (Axes(),) if log_probs.rank is None else log_probs.shape[1:-1]
    if log_probs.rank == 3:
        steps, batch, _ = ranked(log_probs, 3)
        reading = f"reads {log_probs} as [T, N, C], a batch of {show_size(batch)}, but gets"
        if targets.rank == 2:
            same_size(needs, ranked(targets, 2)[0], batch, f"{reading} targets {targets}")
        for name, lengths in (("input_lengths", input_lengths), ("target_lengths", target_lengths)):
            if (count := _count(lengths)) is not None:
                same_size(needs, count, batch, f"{reading} {show_size(count)} {name}")
        for length in as_items(input_lengths) or ():
            if isinstance(length, int) and needs.decide(length <= steps) is False:
                raise Violation(
                    Fault(f"gets an input length of {length}, but {log_probs} has {counted(steps, 'step')}")
                )
    element = require_dtype(needs, log_probs, FLOATING, "floating log-probabilities")
    return reduced(needs, Tensor(shape, element, log_probs.device), reduction)


def adaptive_softmax(needs: Needs, input: Tensor, target: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
    """The log-probability of each target, and their mean loss. `weight` is that of the head."""
    if input.rank not in (None, 1, 2):
        raise wrong_rank(input, "[N, features]", "[features]")
    rows, (got,) = trailing(input, 1)
    takes(needs, input, got, ranked(weight, 2)[1], "feature")
    shape = same_shape(needs, target.shape, rows, lambda: _wrong_target(input, target, rows))
    output = applied(needs, shape, input, weight)
    return output, output.with_shape(())


def _may_be_one_index(needs: Needs, target: Tensor) -> bool:
    sizes = sizes_in(target.shape)
    return len(sizes) == 1 and needs.decide(eq(sizes[0], 1)) is not False


def _split_classes(input: Tensor) -> tuple[Shape, Dim]:
    """The shape of the class indices that go with these scores, and the number of classes."""
    sizes = sizes_in(input.shape)
    if not sizes:
        raise wrong_rank(input, "[N, C, ...]", "[C]", role="scores ")
    return ((), sizes[0]) if len(sizes) == 1 else ((sizes[0], *sizes[2:]), sizes[1])


def _wrong_target(input: Tensor, target: Tensor, wanted: Shape) -> Fault:
    text = f"takes class indices Tensor{show_shape(wanted)} for scores {input}, but gets {target}"
    classes_last = len(input.shape) > 2 and input.shape[:-1] == target.shape
    return Fault(text, notes=("the classes belong on axis 1, not last",) if classes_last else ())


def _check_weight(needs: Needs, input: Tensor, weight: MaybeTensor, classes: Dim) -> None:
    if isinstance(weight, Tensor) and weight.rank is not None:
        text = f"takes a weight for each of the {show_size(classes)} classes of {input}, but gets {weight}"
        if weight.rank != 1 and input.rank in (1, 2):
            raise Violation(Fault(text))
        same_size(needs, classes, numel(weight.shape), text)


def _check_rows(input: Tensor) -> None:
    if input.rank not in (None, 0, 1, 2):
        raise wrong_rank(input, "[N, C]", "[C]", role="scores ")


def _count(lengths: object) -> Dim | None:
    if isinstance(lengths, Tensor):
        return numel(lengths.shape)
    items = as_items(lengths)
    return None if items is None else len(items)
