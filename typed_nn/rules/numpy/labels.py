"""The largest of an array's labels. Unlike the top of a random range, a slice need not reach it."""

from __future__ import annotations

from typed_nn.rules.needs import Needs
from typed_nn.rules.values import Tensor


def largest(needs: Needs, input: object) -> int | None:
    return int(input.peak) if isinstance(input, Tensor) and isinstance(input.peak, int) else None


def up_to(needs: Needs, input: object, top: object) -> object:
    if not isinstance(input, Tensor) or not isinstance(top, int):
        return input
    return Tensor(input.shape, input.dtype, input.device, input.library, peak=top)
