"""Recurrent layers and their cells."""

from __future__ import annotations

from typed_nn.rules.basics import least_rank, ranked
from typed_nn.rules.needs import Fault, Needs, Violation
from typed_nn.rules.torch.nn.layer_arguments import as_flag, as_items, as_size, at_least, one_of, wrong_rank
from typed_nn.rules.torch.nn.linear import features
from typed_nn.rules.torch.nn.sequences import batch_size
from typed_nn.rules.torch.nn.weights import MaybeTensor, applied, factory, has_shape
from typed_nn.rules.values import Tensor, Unknown, undetermined
from typed_nn.shapes.axes import Axes, Shape, show_size
from typed_nn.shapes.sizes import Dim, unknown_size

_GATES = {"LSTM": 4, "GRU": 3, "RNN_TANH": 1, "RNN_RELU": 1}

State = Tensor | tuple[Tensor, ...]

_MOST_LAYERS_LISTED = 256


def run(
    needs: Needs,
    input: Tensor,
    hx: object,
    mode: object,
    input_size: Dim,
    hidden_size: Dim,
    num_layers: Dim = 1,
    batch_first: object = False,
    bidirectional: object = False,
    proj_size: Dim = 0,
    weight: MaybeTensor = None,
    batch_sizes: MaybeTensor = None,
) -> tuple[Tensor, State]:
    """The outputs and the last state. With `batch_sizes`, the input is the data of a packed sequence."""
    if batch_sizes is not None:
        leading: Shape = ranked(input, 2)[:1]
        batch: Shape = (batch_size(batch_sizes),)
    else:
        leading, batch = _layout(input, as_flag(batch_first))
    features(needs, input, input_size)
    directions, width = _directions(bidirectional), _output_width(needs, hidden_size, proj_size)
    stacked = _times(needs, directions, num_layers, "layers")
    shapes = [(stacked, *batch, width), (stacked, *batch, hidden_size)]
    layout = "a state is [layers * directions, batch, features], whatever batch_first is"
    state = _next_state(needs, input, hx, shapes if mode == "LSTM" else shapes[:1], weight, layout)
    return applied(needs, (*leading, _times(needs, directions, width, "features")), input, weight), state


def step(needs: Needs, input: Tensor, hx: object, weight_ih: Tensor, weight_hh: Tensor, states: int) -> State:
    if input.rank not in (None, 1, 2):
        raise wrong_rank(input, "[N, features]", "[features]")
    shape = (*features(needs, input, ranked(weight_ih, 2)[1]), ranked(weight_hh, 2)[1])
    return _next_state(needs, input, hx, [shape] * states, weight_ih)


def construct(
    needs: Needs,
    mode: object,
    inputs: object,
    hidden: object,
    num_layers: Dim,
    bias: object,
    bidirectional: object,
    proj_size: Dim,
    device: object = None,
    dtype: object = None,
) -> list[tuple[str, MaybeTensor]]:
    """The parameters by name. Where their number is open, an unknown one stands for those past the first."""
    one_of(mode, "mode", tuple(_GATES))
    input_size, hidden_size = as_size(inputs, "input_size"), as_size(hidden, "hidden_size")
    at_least(needs, 1, "input_size", input_size)
    at_least(needs, 1, "hidden_size", hidden_size)
    at_least(needs, 1, "num_layers", num_layers)
    if proj_size != 0:
        needs.require(
            proj_size < hidden_size,
            lambda: Fault(
                f"needs proj_size below {show_size(hidden_size)}, but gets {show_size(proj_size)}",
                (proj_size, hidden_size),
            ),
        )
    make, biased, both_ways = factory(needs, device, dtype), as_flag(bias), as_flag(bidirectional)
    gates = _GATES[mode] * hidden_size if isinstance(mode, str) else unknown_size()
    width = _output_width(needs, hidden_size, proj_size)
    parameters: list[tuple[str, MaybeTensor]] = []
    listed = num_layers if isinstance(num_layers, int) and num_layers <= _MOST_LAYERS_LISTED else 1
    for layer in range(listed):
        fed = _directions(bidirectional) * width if layer else input_size
        for suffix in ("", "_reverse") if both_ways else ("",):
            own = {
                "weight_ih": make.parameter((gates, fed)),
                "weight_hh": make.parameter((gates, width)),
                "bias_ih": make.optional((gates,), biased),
                "bias_hh": make.optional((gates,), biased),
                "weight_hr": make.optional((proj_size, hidden_size), needs.decide(proj_size > 0)),
            }
            parameters += [(f"{name}_l{layer}{suffix}", each) for name, each in own.items() if each]
    if both_ways is None or listed != num_layers:
        parameters.append(("_more_weights", undetermined("the number of layers or directions is not known")))
    return parameters


def _layout(input: Tensor, batch_first: bool | None) -> tuple[Shape, Shape]:
    """The input's axes before its features, and its batch axis if it has one."""
    if input.rank not in (None, 2, 3):
        raise wrong_rank(input, "[N, L, features]" if batch_first else "[L, N, features]", "[L, features]")
    if input.rank == 2:
        return input.shape[:1], ()
    if least_rank(input.shape) < 3:
        has_known_end = isinstance(input.shape[0], Axes) and len(input.shape) > 1
        return (input.shape[:-1] if has_known_end else (Axes(),)), (Axes(),)
    sizes = ranked(input, 3)
    return sizes[:2], (unknown_size() if batch_first is None else sizes[0 if batch_first else 1],)


def _directions(bidirectional: object) -> Dim:
    both_ways = as_flag(bidirectional)
    if both_ways is not None:
        return 2 if both_ways else 1
    return bidirectional.part("directions").size if isinstance(bidirectional, Unknown) else unknown_size()


def _times(needs: Needs, directions: Dim, size: Dim, noun: str) -> Dim:
    if directions == 1:
        return size
    return needs.explain(directions * size, lambda: f"2 directions * {show_size(size)} {noun}")


def _output_width(needs: Needs, hidden_size: Dim, proj_size: Dim) -> Dim:
    projects = needs.decide(proj_size > 0)
    return unknown_size() if projects is None else proj_size if projects else hidden_size


def _next_state(
    needs: Needs, input: Tensor, hx: object, shapes: list[Shape], weight: MaybeTensor, *notes: str
) -> State:
    paired = len(shapes) == 2
    items = as_items(hx)
    if paired and (
        (isinstance(hx, Tensor) and hx.rank == len(shapes[0])) or (items is not None and len(items) != 2)
    ):
        raise Violation(Fault(f"takes its state as a pair (h, c), but gets {hx}"))
    if not paired and items is not None:
        raise Violation(Fault(f"takes its state as one tensor, but gets {hx}"))
    given = (items or (None, None)) if paired else (hx,)
    for name, state, shape in zip(("a hidden state", "a cell state"), given, shapes, strict=False):
        if isinstance(state, Tensor):
            has_shape(needs, state, shape, name, *notes)
            applied(needs, shape, state, weight)
    states = tuple(applied(needs, shape, input, weight) for shape in shapes)
    return states if paired else states[0]
