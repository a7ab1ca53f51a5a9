"""Steering torch around the kernels that `torch.func` cannot differentiate. Each switch is process-wide."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from typed_nn.params._trees import parts


def reverse_mode(tree: object) -> AbstractContextManager[None]:
    """cuDNN's recurrent kernels read their weights' storage, which the tensors of `torch.func` lack.

    Other trees keep cuDNN, for the speed of its convolutions.
    """
    modules = (module for _, part in parts(tree) if not isinstance(part, Tensor) for module in part.modules())
    return _without_cudnn() if any(isinstance(one, torch.nn.RNNBase) for one in modules) else nullcontext()


@contextmanager
def forward_mode() -> Iterator[None]:
    """The fused recurrent and attention kernels have no forward derivative."""
    with (
        _without_cudnn(),
        _off(torch._C._get_mkldnn_enabled, torch._C._set_mkldnn_enabled),
        _off(torch.backends.mha.get_fastpath_enabled, torch.backends.mha.set_fastpath_enabled),
        sdpa_kernel(SDPBackend.MATH),
        _unfused_cells("AutogradCUDA"),
    ):
        yield


def _without_cudnn() -> AbstractContextManager[None]:
    # `cudnn.flags` reads and writes every flag, and reading `allow_tf32` raises once `fp32_precision` is set.
    return _off(torch._C._get_cudnn_enabled, torch._C._set_cudnn_enabled)


@contextmanager
def _off(is_enabled: Callable[[], bool], set_enabled: Callable[[bool], None]) -> Iterator[None]:
    before = is_enabled()
    set_enabled(False)
    try:
        yield
    finally:
        set_enabled(before)


@contextmanager
def _unfused_cells(dispatch_key: str) -> Iterator[None]:
    """On CUDA, each step of an LSTM or GRU calls a fused cell, and no flag stops that. These stand in."""
    if torch._C._dispatch_has_kernel_for_dispatch_key("aten::_thnn_fused_lstm_cell", dispatch_key):
        yield  # An outer call has put them there.
        return
    with torch.library._scoped_library("aten", "IMPL") as library:
        library.impl("_thnn_fused_lstm_cell", _lstm_cell, dispatch_key)
        library.impl("_thnn_fused_gru_cell", _gru_cell, dispatch_key)
        yield


def _lstm_cell(
    from_input: Tensor,
    from_hidden: Tensor,
    cell: Tensor,
    input_bias: Tensor | None = None,
    hidden_bias: Tensor | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """The last result of either cell is a workspace, which only the fused backward pass reads."""
    i, f, g, o = (_biased(from_input, input_bias) + _biased(from_hidden, hidden_bias)).chunk(4, 1)
    cell = f.sigmoid() * cell + i.sigmoid() * g.tanh()
    return o.sigmoid() * cell.tanh(), cell, cell.new_empty(0)


def _gru_cell(
    from_input: Tensor,
    from_hidden: Tensor,
    hidden: Tensor,
    input_bias: Tensor | None = None,
    hidden_bias: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    input_r, input_z, input_n = _biased(from_input, input_bias).chunk(3, 1)
    hidden_r, hidden_z, hidden_n = _biased(from_hidden, hidden_bias).chunk(3, 1)
    new = (input_n + (input_r + hidden_r).sigmoid() * hidden_n).tanh()
    return new + (input_z + hidden_z).sigmoid() * (hidden - new), hidden.new_empty(0)


def _biased(gates: Tensor, bias: Tensor | None) -> Tensor:
    return gates if bias is None else gates + bias
