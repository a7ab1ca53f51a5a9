"""Operators that cut a tensor into pieces along one axis."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

from typed_nn.rules.basics import integers_in, locate, replaced, size_at, sizes_in, trailing
from typed_nn.rules.needs import Fault, Needs, Undecided, Violation
from typed_nn.rules.slices import slice_length
from typed_nn.rules.totals import Varying
from typed_nn.rules.values import Many, Tensor, Unknown
from typed_nn.shapes.axes import Axes, Shape, rank_of, show_shape, show_size
from typed_nn.shapes.claims import eq
from typed_nn.shapes.sizes import Dim, ceil_div, exact_quotient, is_known, unknown_size

Pieces: TypeAlias = tuple[Tensor | Many[object], ...]

_MOST_LISTED = 256
_USUAL_COUNTS = range(1, 7)


class _Cutter:
    """One axis of a tensor, about to be cut."""

    def __init__(self, needs: Needs, input: Tensor, dim: int) -> None:
        self._source, self._position = locate(needs, input, dim)
        self.size = size_at(self._source, self._position)

    def piece(self, *size: Dim) -> Tensor:
        return self._source.with_shape(replaced(self._source.shape, self._position, *size))

    def alike(self, count: Dim, *size: Dim) -> Pieces:
        if isinstance(count, int) and count <= _MOST_LISTED:
            return tuple(self.piece(*size) for _ in range(count))
        return (Many(self.piece(*size), count),)

    def uneven(self, count: Dim) -> Pieces:
        return (Many(self.piece(Varying(count, self.size)), count),)

    def every(self, total: int, step: int) -> Pieces:
        count, rest = divmod(total, step)
        return (*self.alike(count, step), *([self.piece(rest)] if rest or not count else []))


def _require_positive(needs: Needs, count: Dim, what: str) -> None:
    if is_known(count):
        needs.require(count > 0, lambda: Fault(f"takes a positive {what}, but gets {count}"))


def _quotient(needs: Needs, total: Dim, divisor: Dim) -> Dim | None:
    """`total / divisor`, if that is certain to be whole."""
    quotient = exact_quotient(total, divisor)
    if quotient is None and needs.decide(eq(total % divisor, 0)):
        return needs.simplify(total // divisor)
    return quotient


def split(needs: Needs, input: Tensor, split_size: Dim | Shape | Unknown, dim: int = 0) -> Pieces:
    if isinstance(split_size, Unknown):
        return split_with_sizes(needs, input, (Axes(),), dim)
    if isinstance(split_size, tuple):
        return split_with_sizes(needs, input, split_size, dim)
    cutter = _Cutter(needs, input, dim)
    total = cutter.size
    if total == 0:
        return (cutter.piece(0),)
    _require_positive(needs, split_size, "size")
    if isinstance(total, int) and isinstance(split_size, int):
        return cutter.every(total, split_size)
    count = exact_quotient(total, split_size)
    if not isinstance(count, int):
        usual = (count for count in _USUAL_COUNTS if needs.decide(eq(total, count * split_size)))
        count = next(usual, None) or _quotient(needs, total, split_size)
    if count is None:
        return cutter.uneven(ceil_div(total, split_size))
    return cutter.alike(count, split_size)


def split_sections(
    needs: Needs, tensor: Tensor, split_size_or_sections: Dim | Shape | Unknown, dim: int = 0
) -> Pieces:
    return split(needs, tensor, split_size_or_sections, dim)


def split_with_sizes(needs: Needs, input: Tensor, split_sizes: Shape, dim: int = 0) -> Pieces:
    cutter = _Cutter(needs, input, dim)
    if rank_of(split_sizes) is None:
        return cutter.uneven(unknown_size())
    sizes = sizes_in(split_sizes)
    total = sum(sizes)
    if any(isinstance(size, int) and size < 0 for size in sizes):
        raise Violation(Fault(f"takes no negative size, but gets {show_shape(sizes)}"))
    needs.equal(
        cutter.size,
        total,
        lambda: Fault(
            f"gets sizes {show_shape(sizes)}, which add up to {show_size(total)}, "
            f"but dim {dim} of {input} has {show_size(cutter.size)}",
            (cutter.size, *sizes),
        ),
    )
    return tuple(cutter.piece(size) for size in sizes)


def chunk(needs: Needs, input: Tensor, chunks: Dim, dim: int = 0) -> Pieces:
    cutter = _Cutter(needs, input, dim)
    total = cutter.size
    _require_positive(needs, chunks, "number of chunks")
    if (size := _quotient(needs, total, chunks)) is not None:
        return cutter.alike(chunks, size)
    if isinstance(total, int) and isinstance(chunks, int):
        return cutter.every(total, -(-total // chunks))
    if chunks == 2:
        # Who asks for halves has more than one item; a single one would come back as one piece.
        return cutter.piece((total + 1) // 2), cutter.piece(total // 2)
    # Who asks for thirds of a size with a name counts on its dividing.
    divides = eq(total % chunks, 0)
    if isinstance(chunks, int) and is_known(total) and needs.decide(divides) is None:
        needs.require(divides, lambda: Fault(f"cannot cut {input} into {chunks} equal pieces", (total,)))
        return cutter.alike(chunks, needs.simplify(total // chunks))
    # There may be fewer pieces than asked for: 4 items in 3 chunks are 2 and 2.
    return cutter.uneven(unknown_size())


def tensor_split(needs: Needs, input: Tensor, sections: Dim | Shape | Tensor, dim: int = 0) -> Pieces:
    cutter = _Cutter(needs, input, dim)
    total = cutter.size
    if isinstance(sections, Tensor):
        if not (known := integers_in(sections)):
            raise Undecided("the places to cut are the elements of a tensor")
        sections = known if sections.shape else known[0]
    if isinstance(sections, tuple):
        if rank_of(sections) is None:
            return cutter.alike(unknown_size(), unknown_size())
        bounds: Sequence[Dim | None] = [None, *sizes_in(sections), None]
        return tuple(cutter.piece(slice_length(needs, total, slice(*pair))) for pair in pairwise(bounds))
    _require_positive(needs, sections, "number of sections")
    if (size := _quotient(needs, total, sections)) is not None:
        return cutter.alike(sections, size)
    if isinstance(sections, int) and sections <= _MOST_LISTED:
        return tuple(cutter.piece((total + sections - 1 - index) // sections) for index in range(sections))
    return cutter.uneven(sections)


def split_evenly(needs: Needs, input: Tensor, sections: Dim | Shape, dim: int, rank: int) -> Pieces:
    """`hsplit`, `vsplit` and `dsplit`, which take at least `rank` axes."""
    trailing(input, rank)
    if input.rank is None and dim >= rank:
        raise Undecided(f"the number of axes of {input} is open")
    dim = 0 if input.rank == 1 else dim
    if not isinstance(sections, tuple):
        _require_positive(needs, sections, "number of sections")
        total, count = _Cutter(needs, input, dim).size, sections
        needs.require(
            eq(total % count, 0),
            lambda: Fault(f"cannot cut dim {dim} of {input} into {show_size(count)} equal pieces", (total,)),
        )
    return tensor_split(needs, input, sections, dim)


def unbind(needs: Needs, input: Tensor, dim: int = 0) -> Pieces:
    cutter = _Cutter(needs, input, dim)
    return cutter.alike(cutter.size)
