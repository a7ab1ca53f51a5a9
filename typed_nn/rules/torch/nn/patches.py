"""Cutting an image into a matrix of patches, and adding the patches up again."""

from __future__ import annotations

from typed_nn.rules.basics import trailing
from typed_nn.rules.needs import Fault, Needs
from typed_nn.rules.promotion import INEXACT, require_dtype
from typed_nn.rules.torch.nn.layer_arguments import per_side, wrong_rank
from typed_nn.rules.torch.nn.weights import share
from typed_nn.rules.torch.nn.windows import positions, split_image, windows
from typed_nn.rules.values import Tensor
from typed_nn.rules.wording import show_product, show_tuple
from typed_nn.shapes.axes import show_size
from typed_nn.shapes.dtypes import BOOL

_ELEMENTS = INEXACT.union(BOOL)


def unfold(
    needs: Needs,
    input: Tensor,
    kernel_size: object,
    dilation: object = 1,
    padding: object = 0,
    stride: object = 1,
) -> Tensor:
    require_dtype(needs, input, _ELEMENTS, "a floating input")
    batch, channels, (height, width) = split_image(input, 2)
    down, across = windows(needs, 2, kernel_size, stride, padding, dilation)
    rows, columns = positions(needs, input, height, down), positions(needs, input, width, across)
    patch = needs.explain(
        channels * down.kernel * across.kernel,
        lambda: f"{show_product(channels, down.kernel, across.kernel)}, the values in a patch of {input}",
    )
    count = needs.explain(rows * columns, lambda: f"{show_product(rows, columns)}, the patches of {input}")
    return input.with_shape((*batch, patch, count))


def fold(
    needs: Needs,
    input: Tensor,
    output_size: object,
    kernel_size: object,
    dilation: object = 1,
    padding: object = 0,
    stride: object = 1,
) -> Tensor:
    require_dtype(needs, input, _ELEMENTS, "a floating input")
    if input.rank not in (None, 2, 3):
        raise wrong_rank(input, "[N, C * kernel, patches]", "[C * kernel, patches]")
    batch, (patch, count) = trailing(input, 2)
    sides = per_side(output_size, 2, "output_size")
    sliding = windows(needs, 2, kernel_size, stride, padding, dilation)
    rows, columns = (positions(needs, Tensor(sides), *pair) for pair in zip(sides, sliding, strict=True))
    channels = share(needs, patch, sliding[0].kernel * sliding[1].kernel, "a patch's values", "kernel places")
    needs.equal(
        count,
        rows * columns,
        lambda: Fault(
            f"takes {show_product(rows, columns)} = {show_size(rows * columns)} patches "
            f"for output_size {show_tuple(sides)}, but gets {input}",
            (count,),
        ),
    )
    return input.with_shape((*batch, channels, *sides))
