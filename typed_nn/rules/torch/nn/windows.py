"""A window that slides over the sides of an image: what convolution, pooling and unfolding share."""

from __future__ import annotations

from typing import NamedTuple

from typed_nn.rules.basics import trailing
from typed_nn.rules.needs import Fault, Needs
from typed_nn.rules.torch.nn.layer_arguments import at_least, per_side, wrong_rank
from typed_nn.rules.values import Tensor
from typed_nn.rules.wording import show_operand
from typed_nn.shapes.axes import Shape, show_size
from typed_nn.shapes.sizes import Dim

_SIDES = {1: ("length",), 2: ("height", "width"), 3: ("depth", "height", "width")}
LETTERS = {1: "L", 2: "H, W", 3: "D, H, W"}


class Window(NamedTuple):
    """A window's sizes along one side."""

    side: str
    kernel: Dim
    stride: Dim
    padding: Dim
    dilation: Dim

    @property
    def extent(self) -> Dim:
        return self.kernel if self.dilation == 1 else self.dilation * (self.kernel - 1) + 1

    def show_room(self, size: Dim) -> str:
        """How far the window can move, as a formula: "28 + 2 * 2 - 5"."""
        padding = "" if self.padding == 0 else f" + 2 * {show_operand(self.padding)}"
        return f"{show_size(size)}{padding} - {show_operand(self.extent)}"


def side_names(rank: int) -> tuple[str, ...]:
    return _SIDES[rank]


def windows(
    needs: Needs, rank: int, kernel_size: object, stride: object, padding: object, dilation: object
) -> list[Window]:
    kernels = per_side(kernel_size, rank, "kernel_size")
    strides = per_side(stride, rank, "stride")
    paddings = per_side(padding, rank, "padding")
    dilations = per_side(dilation, rank, "dilation")
    at_least(needs, 1, "kernel_size", *kernels)
    at_least(needs, 1, "stride", *strides)
    at_least(needs, 0, "padding", *paddings)
    at_least(needs, 1, "dilation", *dilations)
    return list(map(Window, _SIDES[rank], kernels, strides, paddings, dilations))


def split_image(input: Tensor, rank: int) -> tuple[Shape, Dim, tuple[Dim, ...]]:
    """The batch axis if there is one, the channels, and the `rank` sides."""
    if input.rank not in (None, rank + 1, rank + 2):
        raise wrong_rank(input, f"[N, C, {LETTERS[rank]}]", f"[C, {LETTERS[rank]}]")
    batch, sizes = trailing(input, rank + 1)
    return batch, sizes[0], sizes[1:]


def positions(needs: Needs, input: Tensor, size: Dim, window: Window, overhang: Dim = 0) -> Dim:
    """How many places the window takes along one side, if it may stick out by `overhang`."""
    room = size + (2 * window.padding - window.extent + overhang)
    needs.require(room >= 0, lambda: _too_small(input, size, window))
    count = room // window.stride + 1
    if count == size:
        return size

    def how() -> str:
        extra = "" if overhang == 0 else f" + {show_operand(overhang)}"
        formula = f"{window.show_room(size)}{extra}"
        if window.stride != 1:
            formula = f"({formula}) // {show_operand(window.stride)}"
        return f"{formula} + 1, from the {window.side} of {input}"

    return needs.explain(count, how)


def _too_small(input: Tensor, size: Dim, window: Window) -> Fault:
    kernel = f"a kernel of {show_size(window.kernel)}"
    if window.dilation != 1:
        kernel += f", dilated to {show_size(window.extent)},"
    side = f"{window.side} {show_size(size)}"
    if window.padding != 0:
        side += f" + 2 * {show_operand(window.padding)} = {show_size(size + 2 * window.padding)}"
    return Fault(f"has {kernel} that is larger than {side} of {input}", (window.kernel, size))
