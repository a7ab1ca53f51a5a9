"""The type parameters of each sized layer: its constructor's leading arguments."""

from __future__ import annotations

from typing import NamedTuple


class Unstated:
    """As a default: a type that leaves the argument out says nothing of it. Most layers have None there."""

    def __str__(self) -> str:
        return "None"


class LayerType(NamedTuple):
    """A layer keeps each of these arguments in the attribute of the same name.

    A `required` one that a type leaves out is any size. Once all of those are given, an `optional` one that
    is left out has its default. `rank` is the number of axes that a window's lone size stands for.
    """

    required: tuple[str, ...]
    optional: tuple[tuple[str, int | Unstated | None], ...] = ()
    rank: int = 0

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.required + tuple(name for name, _ in self.optional)


_CHANNELS = ("in_channels", "out_channels", "kernel_size")
_STEPS = (("stride", 1), ("padding", 0))
_POOL_STEPS = (("stride", None), ("padding", 0))
# The one argument that need not be a whole number.
SCALE_FACTOR = "scale_factor"
_RECURRENT = LayerType(("input_size", "hidden_size"), (("num_layers", 1),))

_BY_RANK = {
    "Conv": LayerType(_CHANNELS, (*_STEPS, ("dilation", 1), ("groups", 1))),
    "ConvTranspose": LayerType(_CHANNELS, (*_STEPS, ("output_padding", 0), ("groups", 1))),
    "MaxPool": LayerType(("kernel_size",), (*_POOL_STEPS, ("dilation", 1))),
    "AvgPool": LayerType(("kernel_size",), _POOL_STEPS),
    "AdaptiveMaxPool": LayerType(("output_size",)),
    "AdaptiveAvgPool": LayerType(("output_size",)),
    "BatchNorm": LayerType(("num_features",)),
    "InstanceNorm": LayerType(("num_features",)),
}

LAYER_TYPES: dict[str, LayerType] = {
    **{f"{name}{rank}d": kind._replace(rank=rank) for name, kind in _BY_RANK.items() for rank in (1, 2, 3)},
    "Linear": LayerType(("in_features", "out_features")),
    "SparseLinear": LayerType(("in_features", "out_features")),
    "LocallyConnected2d": LayerType(("in_channels", "out_channels", "input_size", "kernel_size"), _STEPS, 2),
    "Upsample": LayerType(("size",), ((SCALE_FACTOR, Unstated()),)),
    "LayerNorm": LayerType(("normalized_shape",)),
    "GroupNorm": LayerType(("num_groups", "num_channels")),
    "Embedding": LayerType(("num_embeddings", "embedding_dim")),
    "MultiheadAttention": LayerType(("embed_dim", "num_heads")),
    "LSTM": _RECURRENT,
    "GRU": _RECURRENT,
}


def has_only_sizes(name: str) -> bool:
    """Whether no flag of this layer changes the axes of its result, so that its type says all."""
    return name in LAYER_TYPES and name.startswith(("Linear", "Embedding", "Conv"))
