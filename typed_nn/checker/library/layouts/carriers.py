"""For each rule, the function that carries layouts through it. A rule that has none loses them."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from typed_nn.checker.library.layouts import combining, layers, patterns, views
from typed_nn.checker.library.layouts.steps import Step


class Carrier(NamedTuple):
    """`kind` is what suspicions know these operators by."""

    kind: str
    carry: Callable[[Step], None] | None


def _each(kind: str, carry: Callable[[Step], None] | None, family: str, rules: str) -> dict[str, Carrier]:
    return {f"typed_nn.rules.{family}.{rule}": Carrier(kind, carry) for rule in rules.split()}


_PERMUTING = "permute transpose swapaxes movedim reverse_axes transpose_matrix transpose_matrices"
_POINTWISE = "unary binary arithmetic reflected divide power clamp lerp fused where masked_fill"
_POOLING = "max_pool avg_pool lp_pool adaptive_max_pool adaptive_avg_pool"

CARRIERS = {
    **_each("permute", views.permute, "torch.views", _PERMUTING),
    **_each("reshape", views.reshape, "torch.reshaping", "reshape view reshape_as"),
    **_each("reshape", views.unflatten, "torch.reshaping", "flatten unflatten"),
    **_each("squeeze", views.reshape, "torch.views", "squeeze unsqueeze"),
    **_each("copy", views.expand, "torch.views", "expand expand_as"),
    **_each("copy", views.repeat, "torch.views", "repeat tile"),
    **_each("copy", views.interleave, "torch.views", "repeat_interleave"),
    **_each("convert", views.convert, "torch.conversion", "to to_like cast move to_type"),
    **_each("cut", views.split, "torch.views", "narrow"),
    **_each(
        "cut", views.split, "torch.splitting", "split split_sections split_with_sizes chunk tensor_split"
    ),
    **_each("cut", views.select, "torch.splitting", "unbind"),
    **_each("cut", views.select, "torch.indexing", "select"),
    **_each("subscript", views.subscript, "torch.indexing", "getitem"),
    **_each("pad", views.pad, "torch.nn.padding", "pad"),
    **_each("pattern", patterns.transform, "einops.operations", "transform reduce"),
    **_each("create", combining.create, "torch.factories", "empty random full randint new arange"),
    **_each("pointwise", combining.pointwise, "torch.pointwise", _POINTWISE),
    **_each("pointwise", combining.pointwise, "torch.nn.attention", "residual"),
    **_each("pointwise", combining.update, "torch.inplace", "update"),
    **_each("mix", combining.refill, "torch.inplace", "refilled copy"),
    **_each("mix", combining.same_axes, "torch.factories", "like"),
    **_each("mix", combining.same_axes, "torch.views", "flip roll at_least_rank"),
    **_each("mix", combining.same_axes, "torch.reductions", "scan scan_with_indices"),
    **_each("mix", combining.same_axes, "torch.nn.activations", "dropout prelu gumbel_softmax"),
    **_each("mix", combining.same_axes, "torch.nn.norms", "per_channel batch_norm instance_norm group_norm"),
    **_each("layer_norm", combining.same_axes, "torch.nn.norms", "layer_norm rms_norm"),
    **_each("normalize", combining.same_axes, "torch.nn.norms", "normalize"),
    **_each("softmax", combining.softmax, "torch.reductions", "softmax"),
    **_each("reduce", combining.reduce, "torch.reductions", "reduce accumulate truth with_indices"),
    **_each("gather", combining.gather, "torch.gathering", "gather"),
    **_each("product", combining.matmul, "torch.products", "matmul mm bmm"),
    **_each("product", combining.einsum, "torch.einsum", "einsum"),
    **_each("product", combining.einsum, "einops.operations", "einsum"),
    **_each("join", combining.join, "torch.joining", "cat stack"),
    **_each("linear", layers.linear, "torch.nn.linear", "linear"),
    **_each("lookup", layers.lookup, "torch.nn.embedding", "lookup one_hot"),
    **_each("convolution", layers.convolve, "torch.nn.conv", "convolve convolve_transposed"),
    **_each("resample", layers.resample, "torch.nn.pooling", _POOLING),
    **_each("resample", layers.resample, "torch.nn.resampling", "interpolate"),
    **_each("sequence", layers.run_along, "torch.nn.recurrent", "run"),
    **_each("sequence", layers.run_along, "torch.nn.attention", "multi_head multi_head_function"),
    **_each("attention", layers.attend, "torch.nn.attention", "scaled_dot_product"),
    **_each("class_loss", layers.class_loss, "torch.nn.class_losses", "cross_entropy nll"),
    **_each("class_loss", None, "torch.nn.class_losses", "ctc"),
    **_each("loss", combining.compare, "torch.nn.losses", "regression divergence binary_cross_entropy"),
    **_each("loss", None, "torch.nn.losses", "multilabel_soft_margin gaussian_nll"),
    **_each("draw", None, "torch.counting", "multinomial"),
    **_each("draw", None, "torch.distributions", "from_logits"),
}
