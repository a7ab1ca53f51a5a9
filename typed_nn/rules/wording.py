"""Sizes, counts and lists as they stand in a fault's text."""

from __future__ import annotations

from collections.abc import Sequence

from typed_nn.rules.values import Tensor
from typed_nn.shapes.axes import Shape, show_size
from typed_nn.shapes.sizes import Dim


def count_axes(count: int) -> str:
    return "1 axis" if count == 1 else f"{count} axes"


def counted(size: Dim, noun: str) -> str:
    return f"{show_size(size)} {noun}{'' if size == 1 else 's'}"


def either(choices: Sequence[str]) -> str:
    return choices[0] if len(choices) == 1 else f"{', '.join(choices[:-1])} or {choices[-1]}"


def show_operand(size: Dim) -> str:
    """A size as it stands inside a formula."""
    text = show_size(size)
    return f"({text})" if " " in text else text


def show_product(*sizes: Dim) -> str:
    return " * ".join(map(show_operand, sizes))


def show_tuple(sizes: Shape) -> str:
    return f"({', '.join(map(show_size, sizes))})"


def list_shapes(tensors: Sequence[Tensor]) -> str:
    *others, last = map(repr, tensors)
    return f"{', '.join(others)} and {last}" if others else last
