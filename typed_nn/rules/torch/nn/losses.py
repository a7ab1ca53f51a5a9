"""Losses that compare two tensors element by element, or row by row."""

from __future__ import annotations

from typed_nn.rules.basics import as_vector, trailing
from typed_nn.rules.broadcasting import broadcast_shapes, same_rank, same_shape, stretch_into
from typed_nn.rules.needs import Fault, Needs, Violation
from typed_nn.rules.promotion import (
    INEXACT,
    common_device,
    promote,
    require_dtype,
    same_dtype,
    to_floating,
    to_real,
)
from typed_nn.rules.torch.distances import combined, pairwise_distance
from typed_nn.rules.torch.nn.layer_arguments import as_flag, one_of, wrong_rank
from typed_nn.rules.torch.nn.weights import MaybeTensor, has_shape
from typed_nn.rules.values import Tensor, undetermined
from typed_nn.shapes.axes import Axes, Shape
from typed_nn.shapes.dtypes import FLOATING, DType

_REDUCTIONS = ("none", "mean", "sum")


def reduction_name(needs: Needs, size_average: object, reduce: object, reduction: object) -> object:
    """What the two deprecated flags make of `reduction`."""
    if size_average is None and reduce is None:
        return reduction
    reduces, averages = (True if flag is None else as_flag(flag) for flag in (reduce, size_average))
    if reduces is False:
        return "none"
    if reduces is None or averages is None:
        return undetermined("the reduction is not known")
    return "mean" if averages else "sum"


def reduced(
    needs: Needs, losses: Tensor, reduction: object, size_average: object = None, reduce: object = None
) -> Tensor:
    name = reduction_name(needs, size_average, reduce, reduction)
    if name != "elementwise_mean":
        one_of(name, "reduction", _REDUCTIONS)
    shape: Shape = losses.shape if name == "none" else () if isinstance(name, str) else (Axes(),)
    dtype = losses.dtype.union(FLOATING) if needs.autocast else losses.dtype
    return Tensor(shape, dtype, losses.device)


def regression(
    needs: Needs,
    input: Tensor,
    target: Tensor,
    reduction: object = "mean",
    size_average: object = None,
    reduce: object = None,
    weight: MaybeTensor = None,
    *,
    promotes: bool = True,
) -> Tensor:
    """A loss that broadcasts its input against its target. It has the input's dtype unless it `promotes`."""
    name = reduction_name(needs, size_average, reduce, reduction)
    both = combined(needs, input, target)
    has_shape(needs, weight, input.shape, "a weight")
    dtype = both.dtype if promotes else input.dtype
    if promotes and input.rank != target.rank:
        # Some of these losses expand a scalar operand first, after which its dtype counts in full.
        dtype = dtype.union(promote(needs, as_vector(input), as_vector(target)))
    if weight is not None:
        dtype = promote(needs, both.with_dtype(dtype), weight)
    return reduced(needs, both.with_dtype(_real(needs, dtype)), name)


def divergence(
    needs: Needs,
    input: Tensor,
    target: Tensor,
    reduction: object = "mean",
    size_average: object = None,
    reduce: object = None,
) -> Tensor:
    require_dtype(needs, input, FLOATING, "floating log-probabilities")
    require_dtype(needs, target, FLOATING, "a floating target")
    name = reduction_name(needs, size_average, reduce, "sum" if reduction == "batchmean" else reduction)
    return reduced(needs, combined(needs, input, target), name)


def soft_margin(
    needs: Needs,
    input: Tensor,
    target: Tensor,
    reduction: object = "mean",
    size_average: object = None,
    reduce: object = None,
) -> Tensor:
    stretch_into(needs, target, input, "the target")
    losses = input.with_device(common_device(needs, input, target))
    return reduced(needs, losses, reduction, size_average, reduce)


def binary_cross_entropy(
    needs: Needs,
    input: Tensor,
    target: Tensor,
    weight: MaybeTensor = None,
    reduction: object = "mean",
    size_average: object = None,
    reduce: object = None,
    pos_weight: MaybeTensor = None,
    *,
    logits: bool = False,
) -> Tensor:
    shape = same_shape(
        needs,
        target.shape,
        input.shape,
        lambda: Fault(f"takes a target of its input's shape, {input}, but gets {target}"),
    )
    require_dtype(needs, input, FLOATING, "a floating input")
    dtype = require_dtype(needs, target, FLOATING, "a floating target")
    if not logits:
        dtype = same_dtype(needs, input, target)
    losses = Tensor(shape, dtype, common_device(needs, input, target, weight, pos_weight))
    for name, factor in (("weight", weight), ("pos_weight", pos_weight)):
        if isinstance(factor, Tensor):
            stretch_into(needs, factor, losses, name)
    return reduced(needs, losses, reduction, size_average, reduce)


def multilabel_soft_margin(
    needs: Needs,
    input: Tensor,
    target: Tensor,
    weight: MaybeTensor = None,
    reduction: object = "mean",
    size_average: object = None,
    reduce: object = None,
) -> Tensor:
    name = reduction_name(needs, size_average, reduce, reduction)
    losses = combined(needs, input, target)
    if isinstance(weight, Tensor):
        losses = combined(needs, losses, weight)
    same = input.rank is not None and losses.rank == input.rank
    return reduced(needs, losses.with_shape(losses.shape[:-1] if same else (Axes(),)), name)


def gaussian_nll(
    needs: Needs, input: Tensor, target: Tensor, var: object, reduction: object = "mean"
) -> Tensor:
    losses = combined(needs, input, target)
    if isinstance(var, Tensor) and input.rank is not None and var.rank is not None:
        if var.rank == input.rank - 1:
            has_shape(needs, var, input.shape[:-1], "one variance for each row, as")
        else:
            same_rank(input, var, "var")
            stretch_into(needs, var, input, "var")
    losses = Tensor(losses.shape, promote(needs, losses, var), common_device(needs, losses, var))
    return reduced(needs, losses, reduction)


def margin_ranking(
    needs: Needs,
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    reduction: object = "mean",
    size_average: object = None,
    reduce: object = None,
) -> Tensor:
    same_rank(input1, input2, "a second input")
    same_rank(input1, target, "a target")
    losses = combined(needs, input1, input2, target)
    return reduced(needs, losses.with_dtype(_real(needs, losses.dtype)), reduction, size_average, reduce)


def cosine_embedding(
    needs: Needs,
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    reduction: object = "mean",
    size_average: object = None,
    reduce: object = None,
) -> Tensor:
    if target.rank not in (None, 0, 1):
        raise wrong_rank(target, "[N]", "[()]", role="a target ")
    for input in (input1, input2):
        if target.rank is not None and input.rank not in (None, target.rank + 1):
            raise wrong_rank(input, "[N, D]" if target.rank else "[D]", role=f"for a target {target} inputs ")
    both = combined(needs, input1, input2)
    shape = broadcast_shapes(needs, [trailing(both, 1)[0], target.shape])
    losses = Tensor(shape, to_floating(needs, both.dtype), common_device(needs, both, target))
    return reduced(needs, losses, reduction, size_average, reduce)


def triplet_margin(
    needs: Needs,
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    reduction: object = "mean",
    size_average: object = None,
    reduce: object = None,
    margin: object = 1.0,
    distance_function: object = None,
) -> Tensor:
    if isinstance(margin, (int, float)) and margin <= 0:
        raise Violation(Fault(f"needs a margin above 0, but gets {margin}"))
    same_rank(anchor, positive, "a positive")
    same_rank(anchor, negative, "a negative")
    if distance_function is None:
        distances = (pairwise_distance(needs, anchor, other) for other in (positive, negative))
        losses = combined(needs, *distances)
    else:
        losses = Tensor((Axes(),))
    return reduced(needs, losses, reduction, size_average, reduce)


def _real(needs: Needs, dtype: DType) -> DType:
    """Whether integers stay integers depends on the loss and on its reduction."""
    return to_real(dtype) if dtype.must_be(INEXACT) else to_real(dtype).union(to_floating(needs, dtype))
