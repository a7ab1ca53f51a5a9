"""Layers over sequences."""

from typing import Any, Generic, overload

import torch
from torch.nn.utils.rnn import PackedSequence

from typed_nn.nn._arithmetic import ParameterizedLayer
from typed_nn.nn._guards import guard_attention, guard_recurrent
from typed_nn.nn._parameters import Depth, Heads, Hidden, In


class MultiheadAttention(torch.nn.MultiheadAttention, ParameterizedLayer, Generic[In, Heads]):
    """Queries [L, B, In] over keys and values [S, B, In]; the batch axis leads under `batch_first`."""

    def forward(
        self,
        query: torch.Tensor,
        key: torch.Tensor,
        value: torch.Tensor,
        key_padding_mask: torch.Tensor | None = None,
        need_weights: bool = True,
        attn_mask: torch.Tensor | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[torch.Tensor, torch.Tensor | None]:
        guard_attention(self, query, key, value, key_padding_mask, attn_mask, need_weights, is_causal)
        return super().forward(
            query, key, value, key_padding_mask, need_weights, attn_mask, average_attn_weights, is_causal
        )


class LSTM(torch.nn.LSTM, ParameterizedLayer, Generic[In, Hidden, Depth]):
    """[T, B, In] to [T, B, Hidden] and the last state; the batch axis leads under `batch_first`."""

    @overload
    def forward(
        self, input: torch.Tensor, hx: tuple[torch.Tensor, torch.Tensor] | None = None
    ) -> tuple[torch.Tensor, tuple[torch.Tensor, torch.Tensor]]: ...

    @overload
    def forward(
        self, input: PackedSequence, hx: tuple[torch.Tensor, torch.Tensor] | None = None
    ) -> tuple[PackedSequence, tuple[torch.Tensor, torch.Tensor]]: ...

    def forward(self, input: Any, hx: Any = None) -> Any:
        guard_recurrent(self, input, hx)
        return super().forward(input, hx)


class GRU(torch.nn.GRU, ParameterizedLayer, Generic[In, Hidden, Depth]):
    """[T, B, In] to [T, B, Hidden] and the last state; the batch axis leads under `batch_first`."""

    @overload
    def forward(
        self, input: torch.Tensor, hx: torch.Tensor | None = None
    ) -> tuple[torch.Tensor, torch.Tensor]: ...

    @overload
    def forward(
        self, input: PackedSequence, hx: torch.Tensor | None = None
    ) -> tuple[PackedSequence, torch.Tensor]: ...

    def forward(self, input: Any, hx: Any = None) -> Any:
        guard_recurrent(self, input, hx)
        return super().forward(input, hx)
