"""Pooling, with the fit that typed layers demand, and unpooling."""

from __future__ import annotations

from typed_nn.rules.basics import trailing
from typed_nn.rules.needs import Fault, Needs, Undecided, Violation
from typed_nn.rules.promotion import INEXACT, require_dtype, to_floating
from typed_nn.rules.torch.nn.layer_arguments import (
    as_flag,
    as_items,
    as_size,
    as_tuple,
    at_least,
    per_side,
    refuse_negative,
)
from typed_nn.rules.torch.nn.weights import has_shape, shared_device
from typed_nn.rules.torch.nn.windows import Window, positions, side_names, split_image, windows
from typed_nn.rules.values import Tensor, Unknown
from typed_nn.rules.wording import counted, show_operand
from typed_nn.shapes.axes import show_size
from typed_nn.shapes.claims import eq
from typed_nn.shapes.dtypes import FLOATING, INT64, INTEGER
from typed_nn.shapes.sizes import Dim, minimum, unknown_size

_UNITS = {"length": "step", "depth": "slice", "height": "row", "width": "column"}
_REAL = FLOATING.union(INTEGER)

Pooled = Tensor | tuple[Tensor, Tensor]


def max_pool(
    needs: Needs,
    input: Tensor,
    kernel_size: object,
    stride: object = None,
    padding: object = 0,
    dilation: object = 1,
    ceil_mode: object = False,
    return_indices: object = False,
    *,
    rank: int,
    exact: object = False,
) -> Pooled:
    require_dtype(needs, input, _REAL, "an input of real numbers")
    sliding = _windows(needs, rank, kernel_size, stride, padding, dilation)
    return _with_indices(_pool(needs, input, sliding, ceil_mode, exact), return_indices)


def avg_pool(
    needs: Needs,
    input: Tensor,
    kernel_size: object,
    stride: object = None,
    padding: object = 0,
    ceil_mode: object = False,
    *,
    rank: int,
    exact: object = False,
    divisor_override: object = None,
) -> Tensor:
    require_dtype(needs, input, _REAL, "an input of real numbers")
    if divisor_override == 0:
        raise Violation(Fault("cannot divide by divisor_override=0"))
    sliding = _windows(needs, rank, kernel_size, stride, padding, 1)
    if rank == 3:
        # Only this kernel of torch's leaves the padding out when it compares the window with the input.
        for size, window in zip(split_image(input, rank)[2], sliding, strict=True):
            positions(needs, input, size, window._replace(padding=0))
    return _pool(needs, input, sliding, ceil_mode, exact)


def lp_pool(
    needs: Needs,
    input: Tensor,
    norm_type: object,
    kernel_size: object,
    stride: object = None,
    ceil_mode: object = False,
    *,
    rank: int,
    exact: object = False,
) -> Tensor:
    if norm_type == 0:
        raise Violation(Fault("needs a norm_type other than 0"))
    pooled = _pool(needs, input, _windows(needs, rank, kernel_size, stride, 0, 1), ceil_mode, exact)
    return pooled.with_dtype(to_floating(needs, input.dtype))


def adaptive_avg_pool(needs: Needs, input: Tensor, output_size: object, *, rank: int) -> Tensor:
    require_dtype(needs, input, INEXACT, "a floating input")
    asked = _asked_sizes(output_size, rank)
    if rank > 1 and all(size is not None and needs.decide(eq(size, 1)) is not False for size in asked):
        # Pooling to one element is a mean, which takes any number of leading axes.
        batch, _ = trailing(input, rank)
        return input.with_shape((*batch, *(size for size in asked if size is not None)))
    return _adapt(needs, input, asked)


def adaptive_max_pool(
    needs: Needs, input: Tensor, output_size: object, return_indices: object = False, *, rank: int
) -> Pooled:
    require_dtype(needs, input, FLOATING, "a floating input")
    return _with_indices(_adapt(needs, input, _asked_sizes(output_size, rank)), return_indices)


def fractional_max_pool(
    needs: Needs,
    input: Tensor,
    kernel_size: object,
    output_size: object = None,
    output_ratio: object = None,
    return_indices: object = False,
    *,
    rank: int,
) -> Pooled:
    batch, channels, sides = split_image(input, rank)
    if output_size is not None:
        asked = per_side(output_size, rank, "output_size")
    elif output_ratio is not None:
        ratios = as_items(output_ratio) or (output_ratio,) * rank
        if len(ratios) != rank:
            raise Violation(Fault(f"takes {rank} numbers for output_ratio, but gets {len(ratios)}"))
        asked = tuple(
            int(size * ratio) if isinstance(size, int) and isinstance(ratio, float) else unknown_size()
            for size, ratio in zip(sides, ratios, strict=True)
        )
    else:
        raise Violation(Fault("needs an output_size or an output_ratio"))
    kernels = per_side(kernel_size, rank, "kernel_size")
    for each in zip(side_names(rank), sides, kernels, asked, strict=True):
        _has_places(needs, input, *each)
    return _with_indices(input.with_shape((*batch, channels, *asked)), return_indices)


def max_unpool(
    needs: Needs,
    input: Tensor,
    indices: Tensor,
    kernel_size: object,
    stride: object = None,
    padding: object = 0,
    output_size: object = None,
    *,
    rank: int,
) -> Tensor:
    batch, channels, sides = split_image(input, rank)
    require_dtype(needs, indices, INT64, "int64 indices")
    shared_device(needs, input, indices)
    has_shape(needs, indices, input.shape, "indices")
    sliding = windows(needs, rank, kernel_size, kernel_size if stride is None else stride, padding, 1)
    sizes = [
        (size - 1) * window.stride + window.kernel - 2 * window.padding
        for size, window in zip(sides, sliding, strict=True)
    ]
    if output_size is not None:
        items = as_items(output_size)
        if items is not None and len(items) not in (rank, rank + 2):
            raise Violation(Fault(f"takes {rank} or {rank + 2} sizes for output_size, but gets {len(items)}"))
        asked = as_tuple(Unknown() if items is None else items[-rank:], rank, "output_size")
        sizes = [_near(needs, input, *each) for each in zip(sizes, sliding, asked, strict=True)]
    at_least(needs, 0, "each side of the result", *sizes)
    return input.with_shape((*batch, channels, *sizes))


def require_fit(needs: Needs, size: Dim, window: Window) -> None:
    """The last window reaches the input's last row: all that it leaves over is padding."""
    left_over = (size + 2 * window.padding - window.extent) % window.stride
    fits = eq(left_over, 0) if window.padding == 0 else left_over <= window.padding
    needs.require(fits, lambda: _misfit(size, window, left_over))


def _misfit(size: Dim, window: Window, left_over: Dim) -> Fault:
    dropped = left_over - window.padding
    formula = f"({window.show_room(size)}) % {show_operand(window.stride)}"
    if window.padding != 0:
        formula += f" - {show_operand(window.padding)}"
    loss = f"{counted(dropped, _UNITS[window.side])} {'is' if dropped == 1 else 'are'} dropped"
    note = "exact=False allows it"
    if isinstance(dropped, int):
        below, above = size - dropped, size - left_over + window.stride
        note = f"{window.side}s {show_size(below)} and {show_size(above)} fit; {note}"
    text = f"does not fit {window.side} {show_size(size)}: {formula} = {loss}"
    return Fault(text, notes=(note,), code="shape-fit")


def _windows(
    needs: Needs, rank: int, kernel_size: object, stride: object, padding: object, dilation: object
) -> list[Window]:
    if stride is None or (isinstance(stride, (tuple, list)) and not stride):
        stride = kernel_size
    return windows(needs, rank, kernel_size, stride, padding, dilation)


def _pool(needs: Needs, input: Tensor, sliding: list[Window], ceil_mode: object, exact: object) -> Tensor:
    batch, channels, sides = split_image(input, len(sliding))
    _not_empty(input, channels, *sides)
    ceil, fit = as_flag(ceil_mode), as_flag(exact) is True
    pooled = [_pool_side(needs, input, *pair, ceil, fit) for pair in zip(sides, sliding, strict=True)]
    return input.with_shape((*batch, channels, *pooled))


def _pool_side(needs: Needs, input: Tensor, size: Dim, window: Window, ceil: bool | None, fit: bool) -> Dim:
    if window.padding != 0:
        needs.require(
            2 * window.padding <= window.kernel,
            lambda: Fault(
                f"needs padding of at most half its kernel of {show_size(window.kernel)}, "
                f"but gets {show_size(window.padding)}",
                (window.padding, window.kernel),
            ),
        )
    if ceil is False or window.stride == 1:
        count = positions(needs, input, size, window)
        if fit:
            require_fit(needs, size, window)
        return count
    if ceil is None:
        return unknown_size()
    # Rounding up adds a window, unless that one would start in the padding.
    overhang = needs.simplify(minimum(window.stride, window.extent - window.padding)) - 1
    return positions(needs, input, size, window, overhang)


def _not_empty(input: Tensor, *sizes: Dim) -> None:
    if 0 in sizes:
        raise Violation(Fault(f"takes no empty axis but the batch, but gets {input}"))


def _with_indices(pooled: Tensor, return_indices: object) -> Pooled:
    wanted = as_flag(return_indices)
    if wanted is None:
        raise Undecided("return_indices is not known")
    return (pooled, pooled.with_dtype(INT64)) if wanted else pooled


def _asked_sizes(output_size: object, rank: int) -> list[Dim | None]:
    """None stands for a side that keeps its size."""
    items = as_items(output_size)
    if items is None:
        return list(as_tuple(output_size, rank, "output_size"))
    if len(items) != rank:
        raise Violation(Fault(f"takes {counted(rank, 'size')} for output_size, but gets {len(items)}"))
    return [None if item is None else as_size(item, "output_size") for item in items]


def _adapt(needs: Needs, input: Tensor, asked: list[Dim | None]) -> Tensor:
    batch, channels, sides = split_image(input, len(asked))
    _not_empty(input, *sides)
    sizes = [side if size is None else size for side, size in zip(sides, asked, strict=True)]
    refuse_negative(needs, "output_size", *sizes)
    return input.with_shape((*batch, channels, *sizes))


def _has_places(needs: Needs, input: Tensor, side: str, size: Dim, kernel: Dim, asked: Dim) -> None:
    needs.require(
        asked + kernel - 1 <= size,
        lambda: Fault(
            f"cannot place a kernel of {show_size(kernel)} {counted(asked, 'time')} "
            f"along {side} {show_size(size)} of {input}",
            (asked, size),
        ),
    )


def _near(needs: Needs, input: Tensor, size: Dim, window: Window, asked: Dim) -> Dim:
    least, most = size - window.stride + 1, size + window.stride - 1

    def out_of_reach() -> Fault:
        span = f"{show_size(least)} to {show_size(most)}"
        text = f"can give {input} a {window.side} of {span}, but output_size asks for {show_size(asked)}"
        return Fault(text, (asked,))

    needs.require(asked >= least, out_of_reach)
    needs.require(asked <= most, out_of_reach)
    return asked
