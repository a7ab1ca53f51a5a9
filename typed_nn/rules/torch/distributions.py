"""Shapes in `torch.distributions`.

The stubs describe a distribution by one of its draws: a tensor with its batch axes, then its event axes.
"""

from __future__ import annotations

from collections.abc import Sequence

from typed_nn.rules.basics import least_rank, single_run, trailing
from typed_nn.rules.broadcasting import broadcast_shapes
from typed_nn.rules.needs import Fault, Needs, Violation
from typed_nn.rules.promotion import common_device, promote, to_floating
from typed_nn.rules.torch.linalg import square
from typed_nn.rules.torch.products import broadcast_batches
from typed_nn.rules.values import Tensor, UnknownFloat, unknown_tensor
from typed_nn.rules.wording import count_axes
from typed_nn.shapes.axes import Shape, show_shape, show_size
from typed_nn.shapes.dtypes import FLOATING, DType
from typed_nn.shapes.sizes import Dim, Expr


def _draw_dtype(needs: Needs, parameters: Sequence[Tensor]) -> DType:
    dtypes = {to_floating(needs, parameter.dtype) for parameter in parameters} or {needs.default_dtype}
    dtype = dtypes.pop()
    return dtype if not dtypes and dtype.must_be(FLOATING) and not needs.autocast else FLOATING


def _tensors_among(values: Sequence[object]) -> list[Tensor]:
    return [
        value if isinstance(value, Tensor) else unknown_tensor()
        for value in values
        if not isinstance(value, (int, float, Expr, UnknownFloat))
    ]


def draw_of(needs: Needs, values: Sequence[object]) -> Tensor:
    """A draw of a distribution whose parameters, tensors or numbers, are broadcast together."""
    tensors = _tensors_among(values)
    shape = broadcast_shapes(needs, [tensor.shape for tensor in tensors])
    device = common_device(needs, *tensors) if tensors else needs.default_device
    return Tensor(shape, _draw_dtype(needs, tensors), device)


def from_logits(needs: Needs, logits: object) -> Tensor:
    """`draw_of`, as a rule of its own so that the checker can tell where probabilities are given instead."""
    return draw_of(needs, (logits,))


def broadcast_all(needs: Needs, values: Sequence[object]) -> tuple[Tensor, ...]:
    """Numbers take the dtype and device of the first tensor."""
    tensors = _tensors_among(values)
    shape = broadcast_shapes(needs, [tensor.shape for tensor in tensors])
    first = tensors[0] if tensors else Tensor((), needs.default_dtype, needs.default_device)
    return tuple((_tensors_among([value]) or [first])[0].with_shape(shape) for value in values)


def multivariate_draw(needs: Needs, loc: Tensor, matrix: Tensor, is_square: bool = True) -> Tensor:
    own_batch, (size,) = trailing(loc, 1)
    batch, (rows, _) = trailing(matrix, 2)
    if is_square:
        batch, rows = square(needs, matrix)

    def why() -> Fault:
        sizes = f"{show_size(size)} components in {loc}, but {show_size(rows)} in {matrix}"
        return Fault(f"has {sizes}", (size, rows))

    shape = (*broadcast_batches(needs, loc, own_batch, matrix, batch), needs.equal(rows, size, why))
    return Tensor(shape, _draw_dtype(needs, (loc, matrix)), common_device(needs, loc, matrix))


def _split(input: Tensor, rank: int) -> tuple[Shape, tuple[Dim, ...]]:
    if input.rank is not None and input.rank < rank:
        raise Violation(Fault(f"takes at least {count_axes(rank)}, to make up one event, but gets {input}"))
    return trailing(input, rank)


def batch_of(needs: Needs, input: Tensor, rank: int) -> Tensor:
    """The tensor without its last `rank` axes."""
    return input.with_shape(_split(input, rank)[0])


def event_of(needs: Needs, input: Tensor, rank: int) -> Tensor:
    return input.with_shape(_split(input, rank)[1])


def sample(needs: Needs, draw: Tensor, sample_shape: Shape) -> Tensor:
    return draw.with_shape(single_run(sample_shape + draw.shape))


def log_prob(needs: Needs, draw: Tensor, value: object, rank: int) -> Tensor:
    scored = (_tensors_among([value]) or [draw.with_shape(())])[0]
    (batch, event), (own_batch, own_event) = _split(draw, rank), _split(scored, rank)

    def why() -> Fault:
        shapes = f"batch shape {show_shape(batch)}" + f" and event shape {show_shape(event)}" * bool(event)
        return Fault(f"cannot score {scored} under a distribution of {shapes}")

    for got, wanted in zip(own_event, event, strict=True):
        needs.equal(got, wanted, why)
    dtype = draw.dtype
    if least_rank(scored.shape) or not least_rank(draw.shape):
        # Some families compute in the value's dtype, some in their own, and most in the wider.
        dtype = dtype.union(DType(scored.dtype.union(promote(needs, draw, scored)).names & FLOATING.names))
    return Tensor(broadcast_shapes(needs, (batch, own_batch), why), dtype, common_device(needs, draw, scored))


def mixture_draw(needs: Needs, weights: Tensor, components: Tensor) -> Tensor:
    """`weights` and `components` have the batch axes, then an axis of components."""
    (own_batch, (count,)), (batch, (offered,)) = trailing(weights, 1), trailing(components, 1)

    def why() -> Fault:
        sizes = f"{show_size(count)} weights in {weights}, but {show_size(offered)} components"
        return Fault(f"has {sizes} in batch shape {show_shape(components.shape)}", (count, offered))

    needs.equal(count, offered, why)
    broadcast_batches(needs, weights, own_batch, components, batch)
    return components.with_shape(batch)
