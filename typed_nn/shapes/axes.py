"""Shapes: sizes in a row, with at most one run of axes whose number is open."""

from __future__ import annotations

from typing import TypeAlias

from typed_nn.shapes.sizes import Dim, Role, Symbol, is_known, product, unknown_size


class Axes:
    """Any number of axes: `*batch` when named, `...` when not. It is equal only to itself.

    Where they are those of an `argument` with no annotation, the caller chooses them.
    """

    __slots__ = ("_numel", "argument", "name", "why")

    def __init__(self, name: str | None = None, argument: str = "", why: object = None) -> None:
        self.argument = argument
        self.name = name
        self.why = why  # The reason that it was lost, as of a `Symbol`.
        self._numel: Symbol | None = None

    @property
    def numel(self) -> Symbol:
        if self._numel is None:
            self._numel = (
                Symbol(f"prod({self.name})", Role.ARGUMENT, True)
                if self.argument
                else unknown_size(why=self.why)
            )
        return self._numel

    def __repr__(self) -> str:
        return f"*{self.name}" if self.name else "..."


Shape: TypeAlias = tuple[Dim | Axes, ...]


def rank_of(shape: Shape) -> int | None:
    """The number of axes, or None where it is open."""
    for size in shape:
        if type(size) is Axes:
            return None
    return len(shape)


def counts_of(shape: Shape) -> list[Dim]:
    """The sizes, with an open run as the number of its elements."""
    return [size.numel if isinstance(size, Axes) else size for size in shape]


def numel(shape: Shape) -> Dim:
    return product(counts_of(shape))


def show_size(size: Dim | Axes) -> str:
    """A size as users read it: `?` if any part of it is unknown."""
    return repr(size) if isinstance(size, Axes) or is_known(size) else "?"


def show_shape(shape: Shape) -> str:
    return f"[{', '.join(map(show_size, shape)) or '()'}]"
