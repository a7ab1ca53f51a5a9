"""What each family of layers hands to its shape rule, before torch's kernel runs."""

from typing import Any

import torch
from torch.nn.modules.batchnorm import _NormBase
from torch.nn.modules.conv import _ConvNd
from torch.nn.utils.rnn import PackedSequence

from typed_nn.guards.layers import enforce, guarding
from typed_nn.nn._checking import check, stored
from typed_nn.rules import attention, conv, embedding, linear, norms, pooling, recurrent, resampling


def guard_linear(layer: torch.nn.Linear, input: torch.Tensor) -> None:
    if guarding(input) and (weight := stored(layer, "weight")):
        check(layer, linear.linear, input, weight)


def guard_embedding(layer: torch.nn.Embedding, input: torch.Tensor) -> None:
    if guarding(input) and (weight := stored(layer, "weight")):
        check(layer, embedding.lookup, input, weight)


def guard_conv(layer: _ConvNd, input: torch.Tensor, rank: int) -> None:
    if guarding(input) and (weight := stored(layer, "weight")):
        steps = layer.stride, layer.padding, layer.dilation, layer.groups
        check(layer, conv.convolve, input, weight, None, *steps, rank=rank, padding_mode=layer.padding_mode)


def guard_conv_transpose(layer: _ConvNd, input: torch.Tensor, output_size: object, rank: int) -> None:
    if guarding(input) and (weight := stored(layer, "weight")):
        steps = layer.stride, layer.padding, layer.output_padding, layer.groups, layer.dilation
        check(
            layer, conv.convolve_transposed, input, weight, None, *steps, rank=rank, output_size=output_size
        )


def guard_max_pool(layer: Any, input: torch.Tensor, rank: int) -> None:
    if guarding(input):
        window = layer.kernel_size, layer.stride, layer.padding, layer.dilation, layer.ceil_mode
        check(layer, pooling.max_pool, input, *window, rank=rank, exact=layer.exact)


def guard_avg_pool(layer: Any, input: torch.Tensor, rank: int) -> None:
    if guarding(input):
        window = layer.kernel_size, layer.stride, layer.padding, layer.ceil_mode
        check(layer, pooling.avg_pool, input, *window, rank=rank, exact=layer.exact)


def guard_adaptive_pool(layer: torch.nn.Module, input: torch.Tensor, rank: int, *, average: bool) -> None:
    if guarding(input):
        rule = pooling.adaptive_avg_pool if average else pooling.adaptive_max_pool
        check(layer, rule, input, layer.output_size, rank=rank)


def guard_upsample(layer: torch.nn.Upsample, input: torch.Tensor) -> None:
    if guarding(input):
        check(
            layer,
            resampling.interpolate,
            input,
            layer.size,
            layer.scale_factor,
            layer.mode,
            layer.align_corners,
        )


def guard_batch_norm(layer: _NormBase, input: torch.Tensor, rank: int) -> None:
    if guarding(input):
        unused = layer.training and not layer.track_running_stats
        mean = None if unused else stored(layer, "running_mean")
        check(
            layer,
            norms.batch_norm,
            input,
            mean,
            None,
            stored(layer, "weight"),
            None,
            layer.training,
            rank=rank,
        )


def guard_instance_norm(layer: _NormBase, input: torch.Tensor, rank: int) -> None:
    if guarding(input):
        mean, weight = stored(layer, "running_mean"), stored(layer, "weight")
        own_statistics = layer.training or not layer.track_running_stats
        check(layer, norms.instance_norm, input, mean, None, weight, None, own_statistics, rank=rank)


def guard_layer_norm(layer: torch.nn.LayerNorm, input: torch.Tensor) -> None:
    if guarding(input):
        check(layer, norms.layer_norm, input, layer.normalized_shape)


def guard_group_norm(layer: torch.nn.GroupNorm, input: torch.Tensor) -> None:
    if guarding(input):
        check(layer, norms.group_norm, input, layer.num_groups, stored(layer, "weight"))


def guard_attention(
    layer: torch.nn.MultiheadAttention,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    key_padding_mask: torch.Tensor | None,
    attn_mask: torch.Tensor | None,
    need_weights: bool,
    is_causal: bool,
) -> None:
    if guarding(query, key, value, key_padding_mask, attn_mask):
        sizes = layer.embed_dim, layer.num_heads, layer.kdim, layer.vdim, layer.batch_first
        masks = key_padding_mask, attn_mask
        check(
            layer, attention.multi_head, query, key, value, *sizes, *masks, need_weights, is_causal=is_causal
        )


def guard_recurrent(layer: torch.nn.RNNBase, input: torch.Tensor | PackedSequence, hx: object) -> None:
    if isinstance(input, PackedSequence):
        if guarding(input.data):
            check(layer, linear.features, input.data, layer.input_size)
    elif guarding(input, hx):
        sizes = layer.input_size, layer.hidden_size, layer.num_layers
        check(
            layer,
            recurrent.run,
            input,
            hx,
            layer.mode,
            *sizes,
            layer.batch_first,
            layer.bidirectional,
            layer.proj_size,
        )


def local_sides(layer: torch.nn.Module) -> tuple[int, int]:
    """The height and width that a locally connected layer gives. Its weight needs them, guards or none."""
    sides: list[Any] = []
    window = layer.input_size, layer.kernel_size, layer.stride, layer.padding
    enforce(type(layer).__name__, lambda needs: sides.extend(conv.local_sides(needs, *window)))
    return sides[0], sides[1]


def guard_locally_connected(layer: torch.nn.Module, input: torch.Tensor) -> None:
    if guarding(input) and (weight := stored(layer, "weight")):
        check(layer, conv.locally_connected, input, weight, layer.input_size)


def guard_sparse(layer: torch.nn.Module, input: torch.Tensor) -> None:
    if guarding(input) and (weight := stored(layer, "weight")):
        check(layer, linear.sparse, input, weight)
        if _has_values(input):
            _check_indices(type(layer).__name__, input.detach()[..., 0], weight[1])


def _has_values(tensor: torch.Tensor) -> bool:
    """Tracing and `vmap` hand a layer tensors whose values cannot be read."""
    traced = torch.compiler.is_compiling() or torch._C._are_functorch_transforms_active()
    return type(tensor) is torch.Tensor and not tensor.is_meta and not traced


def _check_indices(name: str, indices: torch.Tensor, in_features: int) -> None:
    whole = indices.round()
    # The slack lets finite differences nudge the whole input.
    fractional = ~((indices - whole).abs() < 0.01)
    faulty = fractional | (whole < 0) | (whole >= in_features)
    if not faulty.any():
        return
    if fractional.any():
        raise ValueError(f"{name} takes whole numbers as indices, but gets {indices[fractional][0].item()}")
    raise IndexError(
        f"{name} takes indices from 0 to {in_features - 1}, but gets {int(whole[faulty][0].item())}"
    )
