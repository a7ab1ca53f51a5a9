"""Linear and bilinear maps of the last axis."""

from __future__ import annotations

from typed_nn.rules.basics import ranked, sizes_in, trailing
from typed_nn.rules.broadcasting import same_shape, stretch_to
from typed_nn.rules.needs import Fault, Needs, Violation
from typed_nn.rules.promotion import require_dtype
from typed_nn.rules.torch.nn.layer_arguments import (
    as_flag,
    as_size,
    refuse_negative,
    takes,
    wrong_rank,
)
from typed_nn.rules.torch.nn.weights import MaybeTensor, applied, factory, has_shape, shared_device
from typed_nn.rules.values import Tensor
from typed_nn.rules.wording import counted
from typed_nn.shapes.axes import Axes, Shape, rank_of, show_shape
from typed_nn.shapes.dtypes import FLOATING
from typed_nn.shapes.sizes import Dim


def linear(needs: Needs, input: Tensor, weight: Tensor, bias: MaybeTensor = None) -> Tensor:
    if weight.rank not in (None, 1, 2):
        raise wrong_rank(weight, "[out_features, in_features]", role="a weight ")
    outputs, (wanted,) = trailing(weight, 1)
    if weight.rank is None:
        # A weight of unknown rank may be a vector, which leaves no axis of features.
        outputs = ranked(weight, 2)[:1] if len(weight.shape) > 2 else (Axes(),)
    batch = features(needs, input, wanted)
    shape = (*batch, *outputs) if rank_of(outputs) is not None or rank_of(batch) is not None else outputs
    if isinstance(bias, Tensor) and bias.shape != outputs:
        _check_bias(needs, bias, shape)
    return applied(needs, shape, input, weight, bias)


def features(needs: Needs, input: Tensor, wanted: Dim, role: str = "") -> Shape:
    """Hold the input's last axis to `wanted`, and give the axes before it."""
    if not input.shape:
        raise Violation(Fault(f"takes {role}{counted(wanted, 'feature')}, but gets the scalar {input}"))
    batch, (got,) = trailing(input, 1)
    takes(needs, input, got, wanted, "feature", role)
    return batch


def bilinear(
    needs: Needs, input1: Tensor, input2: Tensor, weight: Tensor, bias: MaybeTensor = None
) -> Tensor:
    outputs, first, second = ranked(weight, 3)
    batch = features(needs, input1, first, "a first input of ")
    other = features(needs, input2, second, "a second input of ")
    batch = same_shape(
        needs,
        other,
        batch,
        lambda: Fault(f"takes inputs that differ only in their last axis, but gets {input1} and {input2}"),
    )
    has_shape(needs, bias, (outputs,), "a bias")
    return applied(needs, (*batch, outputs), input1, weight, input2, bias)


def sparse(needs: Needs, input: Tensor, weight: Tensor) -> Tensor:
    """A linear map of a vector that is given as rows of (index, value)."""
    if input.rank not in (None, 2, 3):
        raise wrong_rank(input, "[N, entries, 2]", "[entries, 2]")
    require_dtype(needs, input, FLOATING, "floating rows of (index, value)")
    batch, (_, columns) = trailing(input, 2)
    takes(needs, input, columns, 2, "column", "rows of (index, value) in ")
    return Tensor((*batch, ranked(weight, 2)[0]), weight.dtype, shared_device(needs, input, weight))


def construct(
    needs: Needs,
    in_features: object,
    out_features: object,
    bias: object = True,
    device: object = None,
    dtype: object = None,
) -> tuple[Dim, Dim, Tensor, MaybeTensor]:
    """A linear layer's `in_features`, `out_features`, `weight` and `bias`."""
    inputs, outputs = as_size(in_features, "in_features"), as_size(out_features, "out_features")
    refuse_negative(needs, "features", inputs, outputs)
    make = factory(needs, device, dtype)
    return inputs, outputs, make.parameter((outputs, inputs)), make.optional((outputs,), as_flag(bias))


def _check_bias(needs: Needs, bias: Tensor, shape: Shape) -> None:
    def misfit() -> Fault:
        clashing = sizes_in(bias.shape[-1:] + shape[-1:])
        return Fault(f"cannot add a bias {bias} to its result Tensor{show_shape(shape)}", clashing)

    stretch_to(needs, bias.shape, shape, misfit)
