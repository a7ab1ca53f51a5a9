"""Fourier transforms, whole and short-time, and window functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from typed_nn.rules.basics import axis, check_dim, distinct_axes, fixed, ranked, reach, size_at, trailing
from typed_nn.rules.needs import Fault, Needs, Undecided, Violation
from typed_nn.rules.promotion import (
    INEXACT,
    REAL,
    common_device,
    dtype_fault,
    promote,
    require_dtype,
    to_complex,
    to_floating,
    to_real,
)
from typed_nn.rules.values import CPU, Device, Library, Tensor
from typed_nn.shapes.axes import show_size
from typed_nn.shapes.claims import any_of, eq
from typed_nn.shapes.dtypes import COMPLEX, FLOAT32, FLOAT64, FLOATING, DType
from typed_nn.shapes.sizes import Dim, unknown_size

Half = Literal["result", "input"] | None
"""Which side keeps only half of a Hermitian-symmetric spectrum, along the last transformed axis."""


def _spectrum_dtype(needs: Needs, input: Tensor, half: Half) -> DType:
    if input.library == "numpy":
        # numpy 1 always works in double precision.
        floating = FLOAT64.union(DType(input.dtype.names & INEXACT.names))
        floating = floating.union(FLOAT32) if "float16" in floating.names else floating
    else:
        if half == "result":
            require_dtype(needs, input, REAL, "a real tensor")
        floating = to_floating(needs, input.dtype)
        floating = floating.union(FLOATING) if needs.autocast else floating
    return to_real(floating) if half == "input" else to_complex(floating)


def _points(needs: Needs, input: Tensor, length: Dim) -> Dim:
    needs.require(length >= 1, lambda: Fault(f"cannot transform {show_size(length)} points of {input}"))
    return length


def _transform(
    needs: Needs, input: Tensor, lengths: Sequence[Dim | None], dims: Sequence[int], half: Half
) -> Tensor:
    if len(lengths) != len(dims):
        raise Violation(Fault(f"takes a length for each of the axes {tuple(dims)}, but gets {len(lengths)}"))
    if half and not dims:
        raise Violation(Fault(f"has no axis of {input} to transform"))
    source = reach(input, *dims)
    if input.library == "numpy" and len({axis(needs, source, dim) for dim in dims}) < len(dims):
        raise Undecided("an axis is transformed twice")
    shape = list(source.shape)
    positions = distinct_axes(needs, source, dims)
    for position, length in zip(positions, lengths, strict=True):
        size = size_at(source, position)
        halved = half if position == positions[-1] else None
        if length is None:
            length = 2 * (size - 1) if halved == "input" else size
        length = needs.simplify(_points(needs, input, length))
        shape[position] = length // 2 + 1 if halved == "result" else length
    return Tensor(tuple(shape), _spectrum_dtype(needs, input, half), input.device, input.library)


def fft(needs: Needs, input: Tensor, n: Dim | None, dim: int, half: Half = None) -> Tensor:
    return _transform(needs, input, (n,), (dim,), half)


def fftn(
    needs: Needs,
    input: Tensor,
    s: Dim | Sequence[Dim] | None,
    dim: int | Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    half: Half = None,
) -> Tensor:
    sizes = s if s is None or isinstance(s, Sequence) else (s,)
    dims = (dim,) if isinstance(dim, int) else axes if dim is None else dim
    if dims is None:
        dims = range(-len(fixed(input) if sizes is None else sizes), 0)
    if input.library == "numpy" and sizes is not None and -1 in sizes:
        raise Undecided("numpy's versions differ on a length of -1")
    lengths = [None] * len(dims) if sizes is None else [None if size == -1 else size for size in sizes]
    return _transform(needs, input, lengths, dims, half)


def shift(needs: Needs, input: Tensor, dim: int | Sequence[int] | None = None) -> Tensor:
    for each in (dim,) if isinstance(dim, int) else dim or ():
        check_dim(needs, input, each)
    return input


def samples(
    needs: Needs,
    n: Dim,
    dtype: DType | None = None,
    device: Device | None = None,
    half: bool = False,
    library: Library = "torch",
) -> Tensor:
    """A window of `n` points, or the frequencies of a transform of `n` points."""
    shape = (n // 2 + 1 if half else n,)
    if library == "numpy":
        return Tensor(shape, FLOAT64, CPU, library)
    needs.require(n >= 0, lambda: Fault(f"takes a length of at least 0, but gets {show_size(n)}", (n,)))
    if dtype is not None and not dtype.may_be(INEXACT):
        raise dtype_fault(f"takes a floating-point dtype, but gets {dtype}")
    return Tensor(shape, dtype or needs.default_dtype, device or needs.default_device)


def window(needs: Needs, window_length: Dim, dtype: DType | None, device: Device | None) -> Tensor:
    return samples(needs, window_length, dtype, device)


def signal_window(needs: Needs, M: Dim, dtype: DType | None, device: Device | None) -> Tensor:
    return samples(needs, M, dtype, device)


def _hop(
    needs: Needs, n_fft: Dim, hop_length: Dim | None, win_length: Dim | None, window: Tensor | None
) -> Dim:
    """The step between frames, once the window is known to fit them."""
    hop = n_fft // 4 if hop_length is None else hop_length
    width = n_fft if win_length is None else win_length
    needs.require(hop > 0, lambda: Fault(f"takes a positive hop_length, but gets {show_size(hop)}", (hop,)))
    needs.require(
        width <= n_fft,
        lambda: Fault(
            f"gets win_length {show_size(width)}, more than n_fft {show_size(n_fft)}", (width, n_fft)
        ),
    )
    if window is not None:
        (size,) = ranked(window, 1)
        needs.equal(
            size,
            width,
            lambda: Fault(f"takes a window of {show_size(width)}, but gets {window}", (size, width)),
        )
    return hop


def stft(
    needs: Needs,
    input: Tensor,
    n_fft: Dim,
    hop_length: Dim | None,
    win_length: Dim | None,
    window: Tensor | None,
    center: bool,
    pad_mode: object,
    onesided: bool | None,
    return_complex: bool | None,
) -> Tensor:
    if input.rank is not None:
        ranked(input, 1, 2)
    batch, (length,) = trailing(input, 1)
    hop = _hop(needs, n_fft, hop_length, win_length, window)
    padding = n_fft // 2 if center else 0

    def too_short() -> Fault:
        return Fault(f"gets {input}, too short for frames of {show_size(n_fft)}", (length, n_fft))

    needs.require(
        padding < length if center and pad_mode == "reflect" else n_fft <= length + 2 * padding, too_short
    )
    frames = needs.simplify((length + 2 * padding - n_fft) // hop + 1)
    dtype = promote(needs, input, window)
    if onesided is None and dtype.may_be(COMPLEX) and not dtype.must_be(COMPLEX):
        bins: Dim = unknown_size()
    else:
        bins = n_fft if onesided is False or dtype.must_be(COMPLEX) else n_fft // 2 + 1
    if return_complex is None and not dtype.may_be(COMPLEX):
        raise Violation(Fault(f"needs return_complex to be given for the real {input}"))
    device, dtype = common_device(needs, input, window), to_floating(needs, dtype)
    if return_complex is False:
        return Tensor((*batch, bins, frames, 2), to_real(dtype), device)
    return Tensor((*batch, bins, frames), to_complex(dtype), device)


def istft(
    needs: Needs,
    input: Tensor,
    n_fft: Dim,
    hop_length: Dim | None,
    win_length: Dim | None,
    window: Tensor | None,
    center: bool,
    onesided: bool | None,
    length: Dim | None,
    return_complex: bool,
) -> Tensor:
    require_dtype(needs, input, COMPLEX, "a complex spectrogram")
    if input.rank is not None:
        ranked(input, 2, 3)
    batch, (bins, frames) = trailing(input, 2)
    hop = _hop(needs, n_fft, hop_length, win_length, window)
    wanted = [n_fft // 2 + 1] * (onesided is not False) + [n_fft] * (not onesided)

    def why() -> Fault:
        sizes = " or ".join(map(show_size, wanted))
        return Fault(
            f"takes {sizes} frequencies for n_fft {show_size(n_fft)}, but gets {input}", (bins, n_fft)
        )

    needs.require(any_of(*(eq(bins, size) for size in wanted)), why)
    if length is None:
        length = needs.simplify(n_fft + hop * (frames - 1) - (2 * (n_fft // 2) if center else 0))
    dtype = to_floating(needs, promote(needs, input, window))
    dtype = to_complex(dtype) if return_complex else to_real(dtype)
    return Tensor((*batch, length), dtype, common_device(needs, input, window))
