"""Resizing images, sampling them on a grid, and moving pixels between sides and channels."""

from __future__ import annotations

import math

from typed_nn.rules.basics import open_at, ranked, trailing, unknown_sizes
from typed_nn.rules.needs import Fault, Needs, Undecided, Violation
from typed_nn.rules.promotion import common_device, require_dtype, same_dtype
from typed_nn.rules.torch.nn.layer_arguments import as_items, as_tuple, at_least, one_of, takes, wrong_rank
from typed_nn.rules.torch.nn.weights import has_shape, same_size, share
from typed_nn.rules.torch.nn.windows import LETTERS, side_names
from typed_nn.rules.values import Tensor, Unknown
from typed_nn.rules.wording import counted, show_operand, show_tuple
from typed_nn.shapes.axes import Axes, Shape, show_size
from typed_nn.shapes.dtypes import FLOATING, dtype
from typed_nn.shapes.sizes import Dim, Expr, unknown_size

_SIDES_OF_MODE = {"linear": 1, "bilinear": 2, "bicubic": 2, "lanczos": 2, "trilinear": 3}
_MODES_WITHOUT_CORNERS = ("nearest", "nearest-exact", "area")
_PIXELS = FLOATING.union(dtype("uint8"))
# A factor such as 0.5 or 0.375 is exact as a float, so its product with any size floors like a fraction's.
_LARGEST_DENOMINATOR = 1024


def interpolate(
    needs: Needs,
    input: Tensor,
    size: object = None,
    scale_factor: object = None,
    mode: object = "nearest",
    align_corners: object = None,
) -> Tensor:
    one_of(mode, "mode", (*_MODES_WITHOUT_CORNERS, *_SIDES_OF_MODE))
    if mode in _MODES_WITHOUT_CORNERS and isinstance(align_corners, bool):
        raise Violation(Fault(f'takes no align_corners with mode="{mode}"'))
    given = [each for each in (size, scale_factor) if each is not None]
    certain = [each for each in given if not isinstance(each, Unknown)]
    if not given or len(certain) == 2:
        raise Violation(Fault("takes exactly one of size and scale_factor"))
    require_dtype(needs, input, _PIXELS, "a floating or uint8 input")
    if needs.autocast:
        input = input.with_dtype(input.dtype.union(FLOATING))

    request = (certain or given)[0]
    rank = _count_sides(input, request, mode)
    if rank is None:
        kept = input.shape[: min(2, open_at(input.shape) or 0)]
        return input.with_shape((*kept, Axes()))
    batch, channels, *sides = ranked(input, rank + 2)
    if len(given) == 2 and not certain:
        resized = unknown_sizes(rank)
    elif request is size:
        resized = as_tuple(size, rank, "size")
        at_least(needs, 1, "size", *resized)
    else:
        factors = as_items(scale_factor) or (scale_factor,) * rank
        resized = tuple(
            _scaled(needs, input, *each) for each in zip(side_names(rank), sides, factors, strict=True)
        )
    return input.with_shape((batch, channels, *resized))


def grid_sample(needs: Needs, input: Tensor, grid: Tensor) -> Tensor:
    if input.rank not in (None, 4, 5):
        raise wrong_rank(input, "[N, C, H, W]", "[N, C, D, H, W]")
    rank = input.rank or grid.rank
    if rank is None:
        raise Undecided("the number of sides is not known")
    if rank not in (4, 5) or grid.rank not in (None, rank):
        sides = rank - 2 if rank in (4, 5) else 2
        raise wrong_rank(grid, f"[N, {LETTERS[sides]}, {sides}]", role="a grid ")
    batch, channels = ranked(input, rank)[:2]
    grids, *places, coordinates = ranked(grid, rank)
    takes(needs, grid, coordinates, rank - 2, "coordinate", "a grid that ends in ")
    batch = same_size(needs, grids, batch, f"takes one grid for each image, but gets {grid} for {input}")
    shape = (batch, channels, *places)
    return Tensor(shape, same_dtype(needs, input, grid), common_device(needs, input, grid))


def affine_grid(needs: Needs, theta: Tensor, size: Shape) -> Tensor:
    require_dtype(needs, theta, FLOATING, "a floating theta")
    if open_at(size) is not None:
        batch, rows, _ = ranked(theta, 3)
        sides = unknown_sizes(rows) if isinstance(rows, int) else (Axes(),)
        return theta.with_shape((batch, *sides, rows))
    if len(size) not in (4, 5):
        raise Violation(Fault(f"takes 4 or 5 sizes, but gets {show_tuple(size)}"))
    rank = len(size) - 2
    has_shape(needs, theta, (size[0], rank, rank + 1), "theta")
    return theta.with_shape((size[0], *size[2:], rank))


def pixel_shuffle(needs: Needs, input: Tensor, upscale_factor: Dim) -> Tensor:
    batch, (channels, height, width) = _image(input)
    at_least(needs, 1, "upscale_factor", upscale_factor)
    left = share(needs, channels, upscale_factor * upscale_factor, "channels", "upscale_factor**2")
    return input.with_shape((*batch, left, height * upscale_factor, width * upscale_factor))


def pixel_unshuffle(needs: Needs, input: Tensor, downscale_factor: Dim) -> Tensor:
    batch, (channels, height, width) = _image(input)
    rows = share(needs, height, downscale_factor, "height", "downscale_factor")
    columns = share(needs, width, downscale_factor, "width", "downscale_factor")
    return input.with_shape((*batch, channels * downscale_factor * downscale_factor, rows, columns))


def channel_shuffle(needs: Needs, input: Tensor, groups: Dim) -> Tensor:
    if input.rank is not None:
        if input.rank < 3:
            raise wrong_rank(input, "[N, C, L, ...]")
        share(needs, ranked(input, input.rank)[1], groups, "channels", "groups")
    return input


def _image(input: Tensor) -> tuple[Shape, tuple[Dim, ...]]:
    if input.rank is not None and input.rank < 3:
        raise wrong_rank(input, "[..., C, H, W]")
    return trailing(input, 3)


def _count_sides(input: Tensor, request: object, mode: object) -> int | None:
    """The number of axes to resize, from whichever argument tells it."""
    by_mode = _SIDES_OF_MODE.get(mode) if isinstance(mode, str) else None
    items = as_items(request)
    if input.rank is None:
        by_request = len(items) if items is not None and len(items) in LETTERS else None
        return by_mode if by_request is None else by_request
    rank = input.rank - 2
    if by_mode not in (None, rank):
        raise wrong_rank(input, f"[N, C, {LETTERS[by_mode or 0]}]", role=f'in mode="{mode}" ')
    if rank not in LETTERS:
        raise wrong_rank(input, *(f"[N, C, {letters}]" for letters in LETTERS.values()))
    if items is not None and len(items) != rank:
        raise Violation(
            Fault(f"resizes {counted(rank, 'side')} of {input}, but gets {counted(len(items), 'size')}")
        )
    return rank


def _scaled(needs: Needs, input: Tensor, side: str, size: Dim, factor: object) -> Dim:
    if isinstance(factor, (int, Expr)):
        scaled, shown = size * factor, show_operand(factor)
    elif not isinstance(factor, float) or not math.isfinite(factor):
        return unknown_size()
    elif isinstance(size, int):
        scaled, shown = math.floor(size * factor), f"{factor:g}"
    else:
        numerator, denominator = factor.as_integer_ratio()
        if denominator > _LARGEST_DENOMINATOR:
            return unknown_size()
        scaled, shown = size * numerator // denominator, f"{factor:g}"
    needs.require(
        scaled >= 1,
        lambda: Fault(
            f"leaves no {side} of {input}: {show_operand(size)} * {shown} gives {show_size(scaled)}", (size,)
        ),
    )
    return needs.explain(scaled, lambda: f"{show_operand(size)} * {shown}, from the {side} of {input}")
