"""What each family of layers hands to its shape rule, before torch's kernel runs."""

import torch
from torch.nn import Module
from torch.nn.utils.rnn import PackedSequence
from torch.utils._python_dispatch import is_in_torch_dispatch_mode

from typed_nn.nn._checking import check, guarding, stored_shape
from typed_nn.rules.torch.nn import attention, conv, embedding, linear, norms, pooling, recurrent, resampling


def _overrides(layer: Module, method: str) -> bool:
    """Whether a subclass replaces a step of torch's `forward`, and so may take what torch's would not."""
    return not getattr(getattr(type(layer), method), "__module__", "").startswith("torch.")


def guard_linear(layer: Module, input: torch.Tensor) -> None:
    if guarding(input) and (weight := stored_shape(layer, "weight")):
        check(layer, linear.linear, input, weight=weight)


def guard_embedding(layer: Module, input: torch.Tensor) -> None:
    if guarding(input) and (weight := stored_shape(layer, "weight")):
        check(layer, embedding.lookup, input, weight=weight)


def guard_conv(layer: Module, input: torch.Tensor, rank: int) -> None:
    if (
        guarding(input)
        and (weight := stored_shape(layer, "weight"))
        and not _overrides(layer, "_conv_forward")
    ):
        check(
            layer,
            conv.convolve,
            input,
            rank=rank,
            weight=weight,
            stride=layer.stride,
            padding=layer.padding,
            dilation=layer.dilation,
            groups=layer.groups,
            padding_mode=layer.padding_mode,
        )


def guard_conv_transpose(layer: Module, input: torch.Tensor, output_size: object, rank: int) -> None:
    if guarding(input) and (weight := stored_shape(layer, "weight")):
        check(
            layer,
            conv.convolve_transposed,
            input,
            rank=rank,
            weight=weight,
            stride=layer.stride,
            padding=layer.padding,
            output_padding=layer.output_padding,
            dilation=layer.dilation,
            groups=layer.groups,
            output_size=output_size,
        )


def guard_max_pool(layer: Module, input: torch.Tensor, rank: int) -> None:
    if guarding(input):
        check(
            layer,
            pooling.max_pool,
            input,
            rank=rank,
            kernel_size=layer.kernel_size,
            stride=layer.stride,
            padding=layer.padding,
            dilation=layer.dilation,
            ceil_mode=layer.ceil_mode,
            exact=layer.exact,
        )


def guard_avg_pool(layer: Module, input: torch.Tensor, rank: int) -> None:
    if guarding(input):
        check(
            layer,
            pooling.avg_pool,
            input,
            rank=rank,
            kernel_size=layer.kernel_size,
            stride=layer.stride,
            padding=layer.padding,
            ceil_mode=layer.ceil_mode,
            exact=layer.exact,
        )


def guard_adaptive_pool(layer: Module, input: torch.Tensor, rank: int, *, average: bool) -> None:
    if guarding(input):
        rule = pooling.adaptive_avg_pool if average else pooling.adaptive_max_pool
        check(layer, rule, input, rank=rank, output_size=layer.output_size)


def guard_upsample(layer: Module, input: torch.Tensor) -> None:
    if guarding(input):
        check(
            layer,
            resampling.interpolate,
            input,
            size=layer.size,
            scale_factor=layer.scale_factor,
            mode=layer.mode,
            align_corners=layer.align_corners,
        )


def guard_batch_norm(layer: Module, input: torch.Tensor, rank: int) -> None:
    if guarding(input) and not _overrides(layer, "_check_input_dim"):
        ignores_statistics = layer.training and not layer.track_running_stats
        check(
            layer,
            norms.batch_norm,
            input,
            rank=rank,
            running_mean=None if ignores_statistics else stored_shape(layer, "running_mean"),
            running_var=None,
            weight=stored_shape(layer, "weight"),
            training=layer.training,
        )


def guard_instance_norm(layer: Module, input: torch.Tensor, rank: int) -> None:
    if guarding(input) and not _overrides(layer, "_check_input_dim"):
        check(
            layer,
            norms.instance_norm,
            input,
            rank=rank,
            running_mean=stored_shape(layer, "running_mean"),
            weight=stored_shape(layer, "weight"),
            use_input_stats=layer.training or not layer.track_running_stats,
        )


def guard_layer_norm(layer: Module, input: torch.Tensor) -> None:
    if guarding(input):
        check(layer, norms.layer_norm, input, normalized_shape=layer.normalized_shape)


def guard_group_norm(layer: Module, input: torch.Tensor) -> None:
    if guarding(input):
        check(
            layer, norms.group_norm, input, num_groups=layer.num_groups, weight=stored_shape(layer, "weight")
        )


def guard_attention(
    layer: Module,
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
            layer,
            attention.multi_head,
            query,
            key,
            value,
            *sizes,
            *masks,
            need_weights=need_weights,
            is_causal=is_causal,
        )


def guard_recurrent(layer: Module, input: torch.Tensor | PackedSequence, hx: object) -> None:
    if isinstance(input, PackedSequence):
        if guarding(input.data):
            check(layer, linear.features, input.data, wanted=layer.input_size)
    elif guarding(input, hx):
        check(
            layer,
            recurrent.run,
            input,
            hx,
            mode=layer.mode,
            input_size=layer.input_size,
            hidden_size=layer.hidden_size,
            num_layers=layer.num_layers,
            batch_first=layer.batch_first,
            bidirectional=layer.bidirectional,
            proj_size=layer.proj_size,
        )


def guard_locally_connected(layer: Module, input: torch.Tensor) -> None:
    if guarding(input) and (weight := stored_shape(layer, "weight")):
        check(layer, conv.locally_connected, input, weight=weight, input_size=layer.input_size)


def guard_sparse(layer: Module, input: torch.Tensor) -> None:
    if guarding(input) and (weight := stored_shape(layer, "weight")):
        check(layer, linear.sparse, input, weight=weight)
        if _has_values(input):
            _check_indices(type(layer).__name__, input.detach()[..., 0], weight[1])


def _has_values(tensor: torch.Tensor) -> bool:
    """Tracing and `vmap` hand a layer tensors whose values cannot be read."""
    traced = torch.compiler.is_compiling() or is_in_torch_dispatch_mode()
    mapped = torch._C._are_functorch_transforms_active()
    return type(tensor) is torch.Tensor and not tensor.is_meta and not traced and not mapped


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
