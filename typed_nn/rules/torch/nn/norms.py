"""Normalisation over the batch, an instance, groups of channels or the last axes."""

from __future__ import annotations

from typed_nn.rules.basics import check_dim, ranked, sizes_in, trailing
from typed_nn.rules.needs import Fault, Needs, Violation
from typed_nn.rules.promotion import INEXACT, require_dtype, to_floating
from typed_nn.rules.torch.nn.layer_arguments import (
    as_flag,
    as_shape,
    as_size,
    refuse_negative,
    takes,
    wrong_rank,
)
from typed_nn.rules.torch.nn.weights import (
    MaybeTensor,
    factory,
    has_shape,
    mixed_dtypes,
    same_size,
    share,
    shared_device,
)
from typed_nn.rules.torch.nn.windows import split_image
from typed_nn.rules.values import Tensor
from typed_nn.rules.wording import counted
from typed_nn.shapes.axes import Axes, Shape, numel, rank_of, show_shape
from typed_nn.shapes.claims import any_of, eq
from typed_nn.shapes.dtypes import FLOAT32, FLOATING, INT64, DType, dtype
from typed_nn.shapes.sizes import Dim, unknown_size

_HALVES = dtype("float16", "bfloat16")
_LAYOUTS = {2: "[N, C]", 3: "[N, C, L]", 4: "[N, C, H, W]", 5: "[N, C, D, H, W]"}
_BATCH_RANKS: dict[object, tuple[int, ...]] = {1: (2, 3), 2: (4,), 3: (5,)}


def batch_norm(
    needs: Needs,
    input: Tensor,
    running_mean: MaybeTensor,
    running_var: MaybeTensor,
    weight: MaybeTensor = None,
    bias: MaybeTensor = None,
    training: object = False,
    *,
    rank: object = None,
) -> Tensor:
    """`rank` is the 1, 2 or 3 in a layer's name. Anything else allows any number of sides."""
    if input.shape == (0,) and rank is None:
        return input  # The function gives an empty input back before it looks for channels.
    vectors = (weight, bias, running_mean, running_var)
    shape = _with_channels(needs, input, _vector_size(needs, vectors), _BATCH_RANKS.get(rank, ()))
    # Without running statistics, a layer uses those of the batch in evaluation too.
    if (as_flag(training) or running_mean is None) and _all_ones((shape[0], *shape[2:])) and len(shape) > 1:
        text = f"needs more than 1 value per channel in training, but gets {input}"
        raise Violation(Fault(text, notes=("use a larger batch, or call .eval()",)))
    return _normalized(needs, shape, input, *vectors)


def instance_norm(
    needs: Needs,
    input: Tensor,
    running_mean: MaybeTensor = None,
    running_var: MaybeTensor = None,
    weight: MaybeTensor = None,
    bias: MaybeTensor = None,
    use_input_stats: object = True,
    *,
    rank: int = 0,
) -> Tensor:
    """`rank` is the 1, 2 or 3 in a layer's name; only layers take an input without a batch axis."""
    vectors = (weight, bias, running_mean, running_var)
    wanted = _vector_size(needs, vectors)
    sides: Shape
    if rank:
        batch, channels, sides = split_image(input, rank)
        if wanted is not None:
            channels = takes(needs, input, channels, wanted, "channel")
        shape = (*batch, channels, *sides)
    else:
        shape = _with_channels(needs, input, wanted, ())
        sides = shape[2:] if rank_of(shape) is not None else shape
    if (as_flag(use_input_stats) or running_mean is None) and _all_ones(sides):
        raise Violation(Fault(f"needs more than 1 value per channel and instance, but gets {input}"))
    return _normalized(needs, shape, input, *vectors)


def per_channel(
    needs: Needs,
    input: Tensor,
    running_mean: MaybeTensor,
    running_var: MaybeTensor,
    weight: MaybeTensor,
    bias: MaybeTensor,
) -> Tensor:
    """A batch or instance norm that does not count the values of each channel, as torch's bare kernels."""
    vectors = (weight, bias, running_mean, running_var)
    return _normalized(needs, _with_channels(needs, input, _vector_size(needs, vectors), ()), input, *vectors)


def group_norm(
    needs: Needs, input: Tensor, num_groups: Dim, weight: MaybeTensor = None, bias: MaybeTensor = None
) -> Tensor:
    shape = _with_channels(needs, input, _vector_size(needs, (weight, bias)), ())
    if rank_of(shape[:2]) is not None:
        share(needs, numel(shape[1:2]), num_groups, "channels", "num_groups")
        if _all_ones((shape[0], *shape[2:])) and shape[1] == num_groups:
            raise Violation(Fault(f"needs more than 1 value per group, but gets {input}"))
    return _normalized(needs, shape, input, weight, bias)


def layer_norm(
    needs: Needs,
    input: Tensor,
    normalized_shape: object,
    weight: MaybeTensor = None,
    bias: MaybeTensor = None,
) -> Tensor:
    shape = _ending_in(needs, input, as_shape(normalized_shape, "normalized_shape"), weight, bias)
    return _normalized(needs, shape, input, weight, bias)


def rms_norm(needs: Needs, input: Tensor, normalized_shape: object, weight: MaybeTensor = None) -> Tensor:
    shape = _ending_in(needs, input, as_shape(normalized_shape, "normalized_shape"), weight, None)
    require_dtype(needs, input, INEXACT, "a floating input")
    return Tensor(shape, _result_dtype(needs, input, INEXACT), shared_device(needs, input, weight))


def native_batch_norm(
    needs: Needs,
    input: Tensor,
    weight: MaybeTensor,
    bias: MaybeTensor,
    running_mean: MaybeTensor,
    running_var: MaybeTensor,
    training: object,
) -> tuple[Tensor, Tensor, Tensor]:
    """With the batch's statistics, whose size in evaluation depends on the backend."""
    result = per_channel(needs, input, running_mean, running_var, weight, bias)
    has_statistics = as_flag(training) and result.rank is not None
    return _with_statistics(result, result.shape[1:2] if has_statistics else (unknown_size(),))


def native_group_norm(
    needs: Needs, input: Tensor, weight: MaybeTensor, bias: MaybeTensor, N: Dim, group: Dim
) -> tuple[Tensor, Tensor, Tensor]:
    return _with_statistics(per_channel(needs, input, None, None, weight, bias), (N, group))


def native_layer_norm(
    needs: Needs, input: Tensor, normalized_shape: object, weight: MaybeTensor, bias: MaybeTensor
) -> tuple[Tensor, Tensor, Tensor]:
    result = layer_norm(needs, input, normalized_shape, weight, bias)
    count = rank_of(as_shape(normalized_shape, "normalized_shape"))
    shape = (Axes(),) if count is None else (*trailing(result, count)[0], *(1,) * count)
    return _with_statistics(result, shape)


def local_response_norm(needs: Needs, input: Tensor) -> Tensor:
    if input.rank is not None and input.rank < 3:
        raise wrong_rank(input, "[N, C, L, ...]")
    return input if 0 in input.shape else input.with_dtype(to_floating(needs, input.dtype))


def normalize(needs: Needs, input: Tensor, dim: object = 1) -> Tensor:
    require_dtype(needs, input, INEXACT, "a floating input")
    for each in as_shape(dim, "dim"):
        if isinstance(each, int):
            check_dim(needs, input, each)
    return input.with_dtype(_result_dtype(needs, input, INEXACT))


def construct_tracking(
    needs: Needs,
    num_features: object,
    affine: object,
    track_running_stats: object,
    bias: object = True,
    device: object = None,
    dtype: object = None,
) -> tuple[object, ...]:
    """A batch or instance norm's `num_features`, `weight`, `bias`, `running_mean`, `running_var` and
    `num_batches_tracked`."""
    size = as_size(num_features, "num_features")
    make, tracks = factory(needs, device, dtype), as_flag(track_running_stats)
    return (
        size,
        *_affine(needs, (size,), affine, bias, device, dtype),
        make.buffer((size,), tracks),
        make.buffer((size,), tracks),
        make._replace(dtype=INT64).buffer((), tracks),
    )


def construct_layer_norm(
    needs: Needs,
    normalized_shape: object,
    affine: object,
    bias: object,
    device: object = None,
    dtype: object = None,
) -> tuple[object, MaybeTensor, MaybeTensor]:
    """A layer norm's `normalized_shape`, `weight` and `bias`."""
    shape = as_shape(normalized_shape, "normalized_shape")
    return (shape, *_affine(needs, shape, affine, bias, device, dtype))


def construct_group_norm(
    needs: Needs,
    num_groups: Dim,
    num_channels: Dim,
    affine: object = True,
    bias: object = True,
    device: object = None,
    dtype: object = None,
) -> tuple[MaybeTensor, MaybeTensor]:
    share(needs, num_channels, num_groups, "num_channels", "num_groups")
    return _affine(needs, (num_channels,), affine, bias, device, dtype)


def _affine(
    needs: Needs, shape: Shape, affine: object, bias: object, device: object, dtype: object
) -> tuple[MaybeTensor, MaybeTensor]:
    make, scaled, shifted = factory(needs, device, dtype), as_flag(affine), as_flag(bias)
    if scaled:
        refuse_negative(needs, "each size", *shape)
    has_bias = False if shifted is False else scaled and shifted
    return make.optional(shape, scaled), make.optional(shape, has_bias)


def _vector_size(needs: Needs, vectors: tuple[MaybeTensor, ...]) -> Dim | None:
    """The number of channels that the weights and statistics are for, if there are any."""
    size: Dim | None = None
    for vector in vectors:
        if not isinstance(vector, Tensor) or vector.shape == (size,) or vector.rank != 1:
            continue
        if size is None:
            (size,) = ranked(vector, 1)
        else:
            has_shape(needs, vector, (size,), "weights and statistics that are all")
    return size


def _with_channels(needs: Needs, input: Tensor, wanted: Dim | None, ranks: tuple[int, ...]) -> Shape:
    """The input's shape, once its second axis is held to `wanted`. No `ranks` means any from 2."""
    shape = input.shape
    if (rank := input.rank) is not None:
        if rank < 2 or (ranks and rank not in ranks):
            raise wrong_rank(input, *([_LAYOUTS[each] for each in ranks] or ["[N, C, ...]"]))
    elif rank_of(shape[:2]) is None:
        return _with_open_channels(needs, input, wanted, ranks)
    got = shape[1]
    if wanted is None or isinstance(got, Axes):
        return shape
    return (shape[0], takes(needs, input, got, wanted, "channel"), *shape[2:])


def _with_open_channels(needs: Needs, input: Tensor, wanted: Dim | None, ranks: tuple[int, ...]) -> Shape:
    """The same where the second axis lies in or after a run of axes, so that only `ranks` can place it."""
    readings = [ranked(input, rank) for rank in ranks if rank >= len(input.shape) - 1]
    if len(readings) == 1:
        first, channels, *sides = readings[0]
        if wanted is not None:
            channels = takes(needs, input, channels, wanted, "channel")
        named = any(isinstance(size, Axes) and size.name for size in input.shape)
        return input.shape if named else (first, channels, *sides)
    if readings and wanted is not None:
        fits = any_of(*(eq(sizes[1], wanted) for sizes in readings))
        if needs.decide(fits) is False:
            raise Violation(Fault(f"takes {counted(wanted, 'channel')}, but gets {input}", (wanted,)))
    return input.shape


def _ending_in(needs: Needs, input: Tensor, ending: Shape, weight: MaybeTensor, bias: MaybeTensor) -> Shape:
    if not ending:
        raise Violation(Fault("needs at least one size in normalized_shape"))
    wanted = sizes_in(ending)
    if len(wanted) < len(ending):
        return input.shape
    has_shape(needs, weight, wanted, "a weight")
    has_shape(needs, bias, wanted, "a bias")
    if len(wanted) == 1 and input.shape:
        batch, (got,) = trailing(input, 1)
        return (*batch, takes(needs, input, got, wanted[0], "feature"))
    text = f"takes Tensor{show_shape((Axes(), *wanted))}, but gets {input}"
    if input.rank is not None and input.rank < len(wanted):
        raise Violation(Fault(text))
    batch, sizes = trailing(input, len(wanted))
    return (*batch, *(same_size(needs, got, size, text) for got, size in zip(sizes, wanted, strict=True)))


def _with_statistics(result: Tensor, shape: Shape) -> tuple[Tensor, Tensor, Tensor]:
    """Statistics of a half-precision input may be kept in float32."""
    kept = result.dtype.union(FLOAT32) if result.dtype.may_be(_HALVES) else result.dtype
    return result, Tensor(shape, kept, result.device), Tensor(shape, kept, result.device)


def _all_ones(shape: Shape) -> bool:
    return shape.count(1) == len(shape)


def _normalized(needs: Needs, shape: Shape, input: Tensor, *weights: MaybeTensor) -> Tensor:
    """A norm's kernel also takes a half-precision input with float32 weights."""
    if input.dtype != FLOAT32:
        require_dtype(needs, input, FLOATING, "a floating input")
    for weight in weights:
        if isinstance(weight, Tensor) and not input.dtype.may_be(weight.dtype) and not needs.autocast:
            mixed_precision = input.dtype.may_be(_HALVES) and weight.dtype.may_be(FLOAT32)
            if not mixed_precision:
                raise mixed_dtypes(input, weight)
    return Tensor(shape, _result_dtype(needs, input, FLOATING), shared_device(needs, input, *weights))


def _result_dtype(needs: Needs, input: Tensor, allowed: DType) -> DType:
    if needs.autocast:
        return allowed
    return input.dtype if input.dtype.must_be(allowed) else DType(input.dtype.names & allowed.names)
