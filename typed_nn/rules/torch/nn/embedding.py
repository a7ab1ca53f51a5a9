"""Looking rows up by index."""

from __future__ import annotations

from typed_nn.rules.basics import ranked, sizes_in
from typed_nn.rules.needs import Fault, Needs, Violation
from typed_nn.rules.promotion import require_dtype
from typed_nn.rules.torch.nn.layer_arguments import (
    as_flag,
    as_size,
    one_of,
    refuse_negative,
    wrong_rank,
)
from typed_nn.rules.torch.nn.weights import MaybeTensor, factory, has_shape, shared_device
from typed_nn.rules.values import Tensor, Unknown
from typed_nn.rules.wording import counted
from typed_nn.shapes.axes import show_size
from typed_nn.shapes.claims import all_of
from typed_nn.shapes.dtypes import FLOATING, INT64, INTEGER, dtype
from typed_nn.shapes.sizes import Dim, Expr, unknown_size

_INDEX = dtype("int32", "int64")


def lookup(needs: Needs, input: Tensor, weight: Tensor, padding_idx: object = None) -> Tensor:
    require_dtype(needs, input, _INDEX, "int64 or int32 indices")
    width = _table_width(needs, input, weight, padding_idx)
    return Tensor((*input.shape, width), weight.dtype, shared_device(needs, weight, input))


def bag(
    needs: Needs,
    input: Tensor,
    weight: Tensor,
    offsets: MaybeTensor = None,
    mode: object = "mean",
    per_sample_weights: MaybeTensor = None,
    include_last_offset: object = False,
    padding_idx: object = None,
) -> Tensor:
    if input.dtype.must_be(FLOATING) and weight.dtype == INT64:
        input, weight = weight, input  # torch still takes the order of its first releases.
    require_dtype(needs, input, INTEGER, "integer indices")
    one_of(mode, "mode", ("sum", "mean", "max"))
    width = _table_width(needs, input, weight, padding_idx)
    has_shape(needs, per_sample_weights, input.shape, "per_sample_weights")
    if isinstance(per_sample_weights, Tensor) and mode in ("mean", "max"):
        raise Violation(Fault(f'takes per_sample_weights only with mode="sum", not "{mode}"'))

    bags: Dim = unknown_size()
    if isinstance(offsets, Tensor):
        if input.rank not in (None, 1):
            raise wrong_rank(input, "[indices]", role="with offsets ")
        (starts,) = ranked(offsets, 1)
        if (closed := as_flag(include_last_offset)) is not None:
            bags = starts - 1 if closed else starts
    elif input.rank == 2:
        bags = ranked(input, 2)[0]
    elif input.rank is not None and (offsets is None or input.rank != 1):
        raise wrong_rank(input, "[bags, indices]", "[indices] with offsets")
    return Tensor((bags, width), weight.dtype, shared_device(needs, weight, input, offsets))


def one_hot(needs: Needs, tensor: Tensor, num_classes: Dim = -1) -> Tensor:
    require_dtype(needs, tensor, INT64, "int64 indices")
    if num_classes == -1:
        peak = _largest_known(tensor)
        num_classes = unknown_size() if peak is None else peak + 1
    else:
        require_index(needs, tensor, num_classes, "class", "classes")
    return Tensor((*tensor.shape, num_classes), INT64, tensor.device)


def require_index(
    needs: Needs, indices: Tensor, count: Dim, noun: str, plural: str, ignored: int | None = None
) -> None:
    peak = _largest_known(indices, ignored) if indices.peak is None else indices.peak
    if peak is None or peak == ignored or 0 in sizes_in(indices.shape):
        return
    needs.require(
        peak < count,
        lambda: Fault(
            f"has {show_size(count)} {noun if count == 1 else plural}, "
            f"but {indices} holds indices up to {show_size(peak)}",
            (count, peak),
        ),
    )


def construct(
    needs: Needs,
    num_embeddings: object,
    embedding_dim: object,
    padding_idx: object = None,
    given: MaybeTensor = None,
    device: object = None,
    dtype: object = None,
) -> tuple[Dim, Dim, object, Tensor]:
    """An embedding's `num_embeddings`, `embedding_dim`, `padding_idx` and `weight`."""
    rows, width = as_size(num_embeddings, "num_embeddings"), as_size(embedding_dim, "embedding_dim")
    refuse_negative(needs, "each size", rows, width)
    _check_padding_row(needs, padding_idx, rows)
    if isinstance(padding_idx, int) and padding_idx < 0:
        padding_idx += rows
    has_shape(needs, given, (rows, width), "a weight")
    if isinstance(given, Tensor):
        device, dtype = given.device, given.dtype
    elif given is not None:
        device = dtype = Unknown()
    return rows, width, padding_idx, factory(needs, device, dtype).parameter((rows, width))


def _largest_known(indices: Tensor, ignored: int | None = None) -> int | None:
    numbers = [index for index in indices.content or () if isinstance(index, int)]
    if len(numbers) < len(indices.content or ()):
        return None
    return max((index for index in numbers if index != ignored), default=None)


def _table_width(needs: Needs, input: Tensor, weight: Tensor, padding_idx: object) -> Dim:
    if weight.rank not in (None, 2):
        raise wrong_rank(weight, "[num_embeddings, embedding_dim]", role="a weight ")
    rows, width = ranked(weight, 2)
    _check_padding_row(needs, padding_idx, rows)
    require_index(needs, input, rows, "embedding", "embeddings")
    return width


def _check_padding_row(needs: Needs, padding_idx: object, rows: Dim) -> None:
    if isinstance(padding_idx, (int, Expr)) and padding_idx != 0:
        needs.require(
            all_of(padding_idx < rows, padding_idx >= -rows),
            lambda: Fault(
                f"has {counted(rows, 'embedding')}, so padding_idx={show_size(padding_idx)} is out of range",
                (rows, padding_idx),
            ),
        )
