"""Convolutions, plain and transposed, and the layers that hold their weights."""

from __future__ import annotations

from typed_nn.rules.basics import ranked
from typed_nn.rules.needs import Fault, Needs, Undecided, Violation
from typed_nn.rules.torch.nn.layer_arguments import (
    as_flag,
    as_items,
    as_size,
    as_tuple,
    at_least,
    one_of,
    per_side,
    refuse_negative,
    takes,
    wrong_rank,
)
from typed_nn.rules.torch.nn.padding import can_pad
from typed_nn.rules.torch.nn.weights import (
    MaybeTensor,
    applied,
    factory,
    has_shape,
    quotient,
    same_size,
    share,
)
from typed_nn.rules.torch.nn.windows import LETTERS, Window, positions, split_image, windows
from typed_nn.rules.values import Tensor, Unknown
from typed_nn.rules.wording import show_operand, show_tuple
from typed_nn.shapes.axes import show_size
from typed_nn.shapes.claims import any_of, eq
from typed_nn.shapes.sizes import Dim, unknown_size

_PADDING_MODES = ("zeros", "reflect", "replicate", "circular")


def convolve(
    needs: Needs,
    input: Tensor,
    weight: Tensor,
    bias: MaybeTensor = None,
    stride: object = 1,
    padding: object = 0,
    dilation: object = 1,
    groups: Dim = 1,
    *,
    rank: int,
    padding_mode: object = "zeros",
    in_channels: Dim | None = None,
) -> Tensor:
    """A layer passes its `in_channels`, so that a finding can say where that size was set."""
    batch, channels, sides = split_image(input, rank)
    filters, per_group, *kernel = _weight_sizes(weight, rank, "out_channels, in_channels / groups")
    share(needs, filters, groups, "out_channels", "groups")
    takes(needs, input, channels, _ungrouped(needs, per_group, groups, in_channels), "channel")
    if channels == 0:
        raise Undecided("the result of a convolution over no channels depends on the backend")
    has_shape(needs, bias, (filters,), "a bias")

    named = isinstance(padding, str)
    sliding = windows(needs, rank, kernel, stride, 0 if named else padding, dilation)
    if named:
        _named_padding(needs, padding, tuple(window.stride for window in sliding))
    if padding_mode != "zeros":
        for size, window in zip(sides, sliding, strict=True):
            amount = window.extent // 2 if padding == "same" else window.padding
            can_pad(needs, input, size, amount, padding_mode)
    if padding != "same":
        sides = tuple([positions(needs, input, *pair) for pair in zip(sides, sliding, strict=True)])
    return applied(needs, (*batch, filters, *sides), input, weight, bias)


def convolve_transposed(
    needs: Needs,
    input: Tensor,
    weight: Tensor,
    bias: MaybeTensor = None,
    stride: object = 1,
    padding: object = 0,
    output_padding: object = 0,
    groups: Dim = 1,
    dilation: object = 1,
    *,
    rank: int,
    output_size: object = None,
    out_channels: Dim | None = None,
) -> Tensor:
    batch, channels, sides = split_image(input, rank)
    wanted, per_group, *kernel = _weight_sizes(weight, rank, "in_channels, out_channels / groups")
    share(needs, wanted, groups, "in_channels", "groups")
    takes(needs, input, channels, wanted, "channel")
    filters = _ungrouped(needs, per_group, groups, out_channels)
    has_shape(needs, bias, (filters,), "a bias")

    if isinstance(padding, str):
        raise Violation(Fault(f"takes sizes for padding, but gets {padding!r}"))
    sliding = windows(needs, rank, kernel, stride, padding, dilation)
    if output_size is None:
        extras = per_side(output_padding, rank, "output_padding")
        grown = [_spread(needs, input, *each) for each in zip(sides, sliding, extras, strict=True)]
    else:
        asked = _asked_sides(output_size, rank)
        grown = [_reach(needs, input, *each) for each in zip(sides, sliding, asked, strict=True)]
    return applied(needs, (*batch, filters, *grown), input, weight, bias)


def convolution(
    needs: Needs,
    input: Tensor,
    weight: Tensor,
    bias: MaybeTensor,
    stride: object,
    padding: object,
    dilation: object,
    transposed: bool,
    output_padding: object,
    groups: Dim,
) -> Tensor:
    """`torch.convolution`, whose weight tells the number of sides."""
    if weight.rank not in (3, 4, 5):
        raise Undecided("the number of sides is not known")
    rank = len(weight.shape) - 2
    if transposed:
        return convolve_transposed(
            needs, input, weight, bias, stride, padding, output_padding, groups, dilation, rank=rank
        )
    return convolve(needs, input, weight, bias, stride, padding, dilation, groups, rank=rank)


def time_major(needs: Needs, input: Tensor, weight: Tensor, bias: Tensor, pad: Dim = 0) -> Tensor:
    length, batch, channels = ranked(input, 3)
    kernel, wanted, filters = ranked(weight, 3)
    takes(needs, input, channels, wanted, "channel")
    has_shape(needs, bias, (filters,), "a bias")
    steps = positions(needs, input, length, Window("length", kernel, 1, pad, 1))
    return applied(needs, (steps, batch, filters), input, weight, bias)


def locally_connected(needs: Needs, input: Tensor, weight: Tensor, input_size: object) -> Tensor:
    """A convolution with its own kernel at each place, and so for one size of image alone."""
    batch, channels, sides = split_image(input, 2)
    filters, wanted, *places = ranked(weight, 6)[:4]
    takes(needs, input, channels, wanted, "channel")
    expected = per_side(input_size, 2, "input_size")
    for got, size in zip(sides, expected, strict=True):
        same_size(needs, got, size, f"takes images of {show_tuple(expected)}, but gets {input}")
    return applied(needs, (*batch, filters, *places), input, weight)


def local_sides(
    needs: Needs, input_size: object, kernel_size: object, stride: object, padding: object
) -> tuple[Dim, ...]:
    """The height and width that a locally connected layer gives."""
    sides = per_side(input_size, 2, "input_size")
    sliding = windows(needs, 2, kernel_size, stride, padding, 1)
    return tuple(positions(needs, Tensor(sides), *pair) for pair in zip(sides, sliding, strict=True))


def construct(
    needs: Needs,
    rank: int,
    in_channels: object,
    out_channels: object,
    kernel_size: object,
    stride: object = 1,
    padding: object = 0,
    dilation: object = 1,
    groups: object = 1,
    bias: object = True,
    padding_mode: object = "zeros",
    device: object = None,
    dtype: object = None,
    transposed: object = False,
) -> tuple[object, ...]:
    """A conv layer's attributes: the arguments from `in_channels` to `groups`, then `padding_mode`,
    `weight` and `bias`."""
    inputs, outputs = as_size(in_channels, "in_channels"), as_size(out_channels, "out_channels")
    parts = as_size(groups, "groups")
    kernel = as_tuple(kernel_size, rank, "kernel_size")
    strides = as_tuple(stride, rank, "stride")
    refuse_negative(needs, "channels", inputs, outputs)
    at_least(needs, 1, "kernel_size", *kernel)
    at_least(needs, 1, "stride", *strides)
    one_of(padding_mode, "padding_mode", ("zeros",) if transposed is True else _PADDING_MODES)
    if isinstance(padding, str):
        _named_padding(needs, padding, strides)
    elif not isinstance(padding, Unknown):
        padding = as_tuple(padding, rank, "padding")

    inputs_each = share(needs, inputs, parts, "in_channels", "groups")
    outputs_each = share(needs, outputs, parts, "out_channels", "groups")
    flipped = as_flag(transposed)
    if flipped is None:
        channels: tuple[Dim, Dim] = (unknown_size(), unknown_size())
    else:
        channels = (inputs, outputs_each) if flipped else (outputs, inputs_each)
    make = factory(needs, device, dtype)
    weight, biases = make.parameter((*channels, *kernel)), make.optional((outputs,), as_flag(bias))
    dilations = as_tuple(dilation, rank, "dilation")
    return inputs, outputs, kernel, strides, padding, dilations, parts, padding_mode, weight, biases


def lazy_weight(
    needs: Needs,
    input: Tensor,
    weight: Tensor,
    out_channels: Dim,
    kernel_size: object,
    groups: Dim,
    transposed: bool,
    rank: int,
) -> tuple[Dim, Tensor]:
    """The `in_channels` and the weight that a lazy layer takes from its first input."""
    _, channels, _ = split_image(input, rank)
    each = share(needs, channels, groups, "in_channels", "groups")
    sizes = (
        (channels, share(needs, out_channels, groups, "out_channels", "groups"))
        if transposed
        else (out_channels, each)
    )
    shape = (*sizes, *as_tuple(kernel_size, rank, "kernel_size"))
    return channels, Tensor(shape, weight.dtype, weight.device, role="parameter")


def _weight_sizes(weight: Tensor, rank: int, channels: str) -> tuple[Dim, ...]:
    if weight.rank not in (None, rank + 2):
        raise wrong_rank(weight, f"[{channels}, {LETTERS[rank]}]", role="a weight ")
    return ranked(weight, rank + 2)


def _ungrouped(needs: Needs, per_group: Dim, groups: Dim, declared: Dim | None) -> Dim:
    """All the channels, as the layer declared them if its weight still agrees with that."""
    if groups == 1:
        return per_group
    if declared is not None and per_group in (quotient(declared, groups), declared // groups):
        return declared
    return needs.simplify(per_group * groups)


def _named_padding(needs: Needs, padding: object, strides: tuple[Dim, ...]) -> None:
    one_of(padding, "padding", ("same", "valid"))
    if padding == "same":
        for stride in strides:
            if needs.decide(eq(stride, 1)) is False:
                text = f'needs stride 1 for padding="same", but gets {show_tuple(strides)}'
                raise Violation(Fault(text, (stride,)))


def _covered(size: Dim, window: Window) -> Dim:
    return (size - 1) * window.stride - 2 * window.padding + window.extent


def _spread(needs: Needs, input: Tensor, size: Dim, window: Window, extra: Dim) -> Dim:
    """Output size along one side of a transposed convolution."""
    at_least(needs, 0, "output_padding", extra)
    if extra != 0:
        needs.require(
            any_of(extra < window.stride, extra < window.dilation),
            lambda: Fault(
                f"needs output_padding below stride {show_size(window.stride)} or dilation "
                f"{show_size(window.dilation)}, but gets {show_size(extra)}",
                (extra, window.stride),
            ),
        )
    result = _covered(size, window) + extra

    def formula() -> str:
        text = f"({show_size(size)} - 1) * {show_operand(window.stride)} + {show_operand(window.extent)}"
        text += "" if window.padding == 0 else f" - 2 * {show_operand(window.padding)}"
        return text + ("" if extra == 0 else f" + {show_operand(extra)}")

    needs.require(
        result >= 1,
        lambda: Fault(f"leaves no {window.side} of {input}: {formula()} = {show_size(result)}", (size,)),
    )
    if result == size:
        return size
    return needs.explain(result, lambda: f"{formula()}, from the {window.side} of {input}")


def _asked_sides(output_size: object, rank: int) -> tuple[Dim, ...]:
    items = as_items(output_size)
    if items is None:
        return tuple(unknown_size() for _ in range(rank))
    if not rank <= len(items) <= rank + 2:
        raise Violation(Fault(f"takes {rank} or {rank + 2} sizes for output_size, but gets {len(items)}"))
    return as_tuple(items[-rank:], rank, "output_size")


def _reach(needs: Needs, input: Tensor, size: Dim, window: Window, asked: Dim) -> Dim:
    least = _covered(size, window)
    most = least + window.stride - 1

    def out_of_reach() -> Fault:
        span = show_size(least) if least == most else f"{show_size(least)} to {show_size(most)}"
        text = f"can give {input} a {window.side} of {span}, but output_size asks for {show_size(asked)}"
        return Fault(text, (asked, size))

    needs.require(asked >= least, out_of_reach)
    needs.require(asked <= most, out_of_reach)
    return asked
