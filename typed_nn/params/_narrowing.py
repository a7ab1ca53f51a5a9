"""Whether a file's tensor fits the dtype that it is loaded into. Floats may be rounded; integers may not."""

from __future__ import annotations

import torch


def why_narrowed(tensor: torch.Tensor, dtype: torch.dtype) -> str | None:
    if tensor.dtype == dtype:
        return None
    if not torch.can_cast(tensor.dtype, dtype):
        return f"is {tensor.dtype} in the file, which {dtype} cannot hold"
    is_inexact = tensor.is_floating_point() or tensor.is_complex()
    lost = _overflowing(tensor, dtype) if is_inexact else _changed(tensor, dtype)
    return f"has {lost[0].item()} in the file, which {dtype} cannot hold" if len(lost) else None


def _changed(tensor: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """The integers that the cast alters.

    Casting back misses a flipped sign, and comparing as doubles misses the last digits, so both are tried.
    """
    cast = tensor.to(dtype.to_real())
    return tensor[(cast.to(tensor.dtype) != tensor) | (cast.double() != tensor.double())]


def _overflowing(tensor: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    limits = torch.finfo(dtype)
    if limits.max >= torch.finfo(tensor.dtype).max:
        return torch.empty(0)
    numbers = torch.view_as_real(tensor) if tensor.is_complex() else tensor
    if numbers.dtype != torch.float64:
        numbers = numbers.float()  # The smaller floats lack operators, or cannot hold the limit.
    large = numbers[numbers.abs() > limits.max].double()
    # A number just above the limit is only rounded. Looking for infinities would not find the others,
    # since a dtype that has none turns them into its limit too.
    return large[~torch.isclose(large.to(dtype.to_real()).double(), large, rtol=limits.eps)]
