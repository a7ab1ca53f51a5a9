from _checker import is_known, not_followed, passes_over, unknown
from torch.nn._module import Module
from torch.nn.utils.rnn import PackedSequence

from typed_nn import rules

from ._parameters import _parameter

def _construct_recurrent(
    mode: Any,
    inputs: Any,
    hidden: Any,
    num_layers: Size,
    bias: Any,
    bidirectional: Any,
    proj_size: Size,
    device: Device | None,
    dtype: DType | None,
) -> rules.torch.nn.recurrent.construct: ...
def _run(
    input: Tensor,
    hx: Any,
    mode: Any,
    input_size: Size,
    hidden_size: Size,
    num_layers: Size,
    batch_first: Any,
    bidirectional: Any,
    proj_size: Size,
    weight: Tensor | Unknown | None,
    batch_sizes: Tensor | Unknown | None,
) -> rules.torch.nn.recurrent.run: ...
def _step(
    input: Tensor, hx: Any, weight_ih: Tensor, weight_hh: Tensor, states: int
) -> rules.torch.nn.recurrent.step: ...

class RNNBase(Module):
    def __init__(
        self,
        mode,
        input_size,
        hidden_size,
        num_layers=1,
        bias=True,
        batch_first=False,
        dropout=0.0,
        bidirectional=False,
        proj_size=0,
        device=None,
        dtype=None,
    ):
        self.mode = mode
        self.input_size = input_size
        self.hidden_size = hidden_size
        self.num_layers = num_layers
        self.bias = bias
        self.batch_first = batch_first
        self.dropout = dropout
        self.bidirectional = bidirectional
        self.proj_size = proj_size
        for name, parameter in _construct_recurrent(
            mode, input_size, hidden_size, num_layers, bias, bidirectional, proj_size, device, dtype
        ):
            setattr(self, name, parameter)
        self.reset_parameters()
    def _run_on(self, data, hx, batch_sizes):
        return _run(
            data,
            hx,
            self.mode,
            self.input_size,
            self.hidden_size,
            self.num_layers,
            self.batch_first,
            self.bidirectional,
            self.proj_size,
            self.weight_ih_l0,
            batch_sizes,
        )
    def forward(self, input, hx=None):
        if passes_over(self, "check_forward_args", "check_input", "check_hidden_size", "get_expected_hidden_size", "get_expected_cell_size", "permute_hidden"):
            return unknown("a step of the layer is overridden")
        if is_known(input) and isinstance(input, PackedSequence):
            data, state = self._run_on(input.data, hx, input.batch_sizes)
            return PackedSequence(
                data, input.batch_sizes, input.sorted_indices, input.unsorted_indices
            ), state
        return self._run_on(input, hx, None)
    check_forward_args = check_input = check_hidden_size = get_expected_hidden_size = get_expected_cell_size = permute_hidden = not_followed
    def flatten_parameters(self) -> None: ...
    def reset_parameters(self) -> None: ...

class RNN(RNNBase):
    def __init__(
        self,
        input_size,
        hidden_size,
        num_layers=1,
        nonlinearity="tanh",
        bias=True,
        batch_first=False,
        dropout=0.0,
        bidirectional=False,
        device=None,
        dtype=None,
    ):
        self.nonlinearity = nonlinearity
        super().__init__(
            "RNN_RELU" if is_known(nonlinearity) and nonlinearity == "relu" else "RNN_TANH",
            input_size,
            hidden_size,
            num_layers,
            bias,
            batch_first,
            dropout,
            bidirectional,
            0,
            device,
            dtype,
        )

class LSTM(RNNBase):
    def __init__(
        self,
        input_size,
        hidden_size,
        num_layers=1,
        bias=True,
        batch_first=False,
        dropout=0.0,
        bidirectional=False,
        proj_size=0,
        device=None,
        dtype=None,
    ):
        super().__init__(
            "LSTM",
            input_size,
            hidden_size,
            num_layers,
            bias,
            batch_first,
            dropout,
            bidirectional,
            proj_size,
            device,
            dtype,
        )

class GRU(RNNBase):
    def __init__(
        self,
        input_size,
        hidden_size,
        num_layers=1,
        bias=True,
        batch_first=False,
        dropout=0.0,
        bidirectional=False,
        device=None,
        dtype=None,
    ):
        super().__init__(
            "GRU",
            input_size,
            hidden_size,
            num_layers,
            bias,
            batch_first,
            dropout,
            bidirectional,
            0,
            device,
            dtype,
        )

class RNNCellBase(Module):
    def __init__(self, input_size, hidden_size, bias, num_chunks, device=None, dtype=None):
        self.input_size = input_size
        self.hidden_size = hidden_size
        self.bias = bias
        self.weight_ih = _parameter((num_chunks * hidden_size, input_size), device, dtype)
        self.weight_hh = _parameter((num_chunks * hidden_size, hidden_size), device, dtype)
        self.bias_ih = _parameter((num_chunks * hidden_size,), device, dtype, bias)
        self.bias_hh = _parameter((num_chunks * hidden_size,), device, dtype, bias)
        self.reset_parameters()
    def reset_parameters(self) -> None: ...

class RNNCell(RNNCellBase):
    def __init__(self, input_size, hidden_size, bias=True, nonlinearity="tanh", device=None, dtype=None):
        super().__init__(input_size, hidden_size, bias, 1, device, dtype)
        self.nonlinearity = nonlinearity
    def forward(self, input, hx=None):
        return _step(input, hx, self.weight_ih, self.weight_hh, 1)

class GRUCell(RNNCellBase):
    def __init__(self, input_size, hidden_size, bias=True, device=None, dtype=None):
        super().__init__(input_size, hidden_size, bias, 3, device, dtype)
    def forward(self, input, hx=None):
        return _step(input, hx, self.weight_ih, self.weight_hh, 1)

class LSTMCell(RNNCellBase):
    def __init__(self, input_size, hidden_size, bias=True, device=None, dtype=None):
        super().__init__(input_size, hidden_size, bias, 4, device, dtype)
    def forward(self, input, hx=None):
        return _step(input, hx, self.weight_ih, self.weight_hh, 2)
