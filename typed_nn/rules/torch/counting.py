"""Operators that rank, sample, tally or deduplicate elements."""

from __future__ import annotations

from typed_nn.rules.basics import as_vector, is_sequence, locate, ranked, replaced, size_at, trailing
from typed_nn.rules.needs import Fault, Needs, Undecided, Violation
from typed_nn.rules.promotion import common_device, require_family
from typed_nn.rules.torch.pointwise import operand_shape
from typed_nn.rules.values import Fields, Tensor
from typed_nn.shapes.axes import numel, show_size
from typed_nn.shapes.dtypes import BOOL, FLOATING, INT64
from typed_nn.shapes.sizes import Dim, Expr, unknown_size


def topk(needs: Needs, input: Tensor, k: Dim, dim: int = -1) -> Fields[object]:
    source, position = locate(needs, as_vector(input), dim)
    size = size_at(source, position)
    needs.require(
        k <= size,
        lambda: Fault(
            f"takes the top {show_size(k)}, but dim {dim} of {input} has {show_size(size)}", (k, size)
        ),
    )
    values = input.with_shape(replaced(source.shape, position, k) if input.shape else ())
    return Fields.of(values=values, indices=values.with_dtype(INT64))


def multinomial(needs: Needs, input: Tensor, num_samples: Dim, replacement: object = False) -> Tensor:
    require_family(needs, input, "floating")
    if input.rank is not None:
        ranked(input, 1, 2)
    leading, (choices,) = trailing(input, 1)
    if isinstance(num_samples, int) and num_samples <= 0:
        raise Violation(Fault(f"draws at least 1 sample, but is asked for {num_samples}"))
    if replacement is False and num_samples != 1:
        needs.require(
            num_samples <= choices,
            lambda: Fault(f"cannot draw {show_size(num_samples)} different samples from {input}", (choices,)),
        )
    return input.with_shape((*leading, num_samples)).with_dtype(INT64)


def unique(
    needs: Needs,
    input: Tensor,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Tensor | tuple[Tensor, ...]:
    flat = input.with_shape((numel(input.shape),))
    source, position = locate(needs, flat if dim is None else input, dim or 0)
    size = size_at(source, position)
    count = size if size in (0, 1) else unknown_size()
    values = input.with_shape(replaced(source.shape, position, count))
    indices = input.with_dtype(INT64)
    inverse = [indices if dim is None else indices.with_shape((size,))] if return_inverse else []
    counts = [indices.with_shape((count,))] if return_counts else []
    return (values, *inverse, *counts) if inverse or counts else values


def bincount(needs: Needs, input: Tensor, weights: Tensor | None = None) -> Tensor:
    """The length depends on the largest element: `minlength` is only a lower bound."""
    require_family(needs, input, "integer")
    (count,) = ranked(input, 1)
    if weights is not None:
        needs.equal(ranked(weights, 1)[0], count, lambda: Fault(f"gets weights {weights} for {input}"))
    return input.with_shape((unknown_size(),)).with_dtype(INT64 if weights is None else FLOATING)


def histc(needs: Needs, input: Tensor, bins: Dim) -> Tensor:
    if isinstance(bins, int) and bins <= 0:
        raise Violation(Fault(f"takes at least 1 bin, but gets {bins}"))
    return input.with_shape((bins,))


def _bin_count(bins: object) -> Dim:
    if isinstance(bins, Tensor):
        return ranked(bins, 1)[0] - 1
    if isinstance(bins, (int, Expr)):
        return bins
    raise Undecided("the number of bins is not known")


def histogram(needs: Needs, input: Tensor, bins: Dim | Tensor) -> Fields[object]:
    counts = histc(needs, input, _bin_count(bins))
    return Fields.of(hist=counts, bin_edges=input.with_shape((_bin_count(bins) + 1,)))


def histogramdd(needs: Needs, input: Tensor, bins: object) -> Fields[object]:
    _, (coordinates,) = trailing(input, 1)
    if not is_sequence(bins) and not isinstance(coordinates, int):
        raise Undecided(f"the number of coordinates in {input} is not known")
    each = bins if is_sequence(bins) else [bins] * (coordinates if isinstance(coordinates, int) else 0)
    counts = tuple(map(_bin_count, each))
    needs.equal(
        coordinates, len(counts), lambda: Fault(f"gets bins for {len(counts)} coordinates, and {input}")
    )
    return Fields.of(
        hist=input.with_shape(counts), bin_edges=tuple(input.with_shape((count + 1,)) for count in counts)
    )


def isin(needs: Needs, elements: object, test_elements: object) -> Tensor:
    return Tensor(operand_shape(elements), BOOL, common_device(needs, elements, test_elements))
