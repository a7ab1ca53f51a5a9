"""`x[...]` and `x[...] = value`."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from typed_nn.rules.basics import (
    integers_in,
    is_sequence,
    least_rank,
    locate,
    open_at,
    replaced,
    single_run,
    size_at,
    sizes_in,
    unknown_sizes,
)
from typed_nn.rules.broadcasting import broadcast_shapes, same_shape, stretch_to
from typed_nn.rules.needs import Fault, Needs, Undecided, Violation
from typed_nn.rules.promotion import INTEGRAL, dtype_fault, require_dtype
from typed_nn.rules.slices import slice_length
from typed_nn.rules.torch.inplace import refilled
from typed_nn.rules.torch.literals import from_data
from typed_nn.rules.values import ANY_DEVICE, CPU, Many, Tensor, Unknown
from typed_nn.rules.wording import count_axes
from typed_nn.shapes.axes import Axes, Shape, show_shape, show_size
from typed_nn.shapes.claims import eq
from typed_nn.shapes.dtypes import ANY_DTYPE, BOOL, INT64, INTEGER, dtype
from typed_nn.shapes.sizes import Dim, Expr, is_known, unknown_size


class _Kind(Enum):
    NEW_AXIS, ELLIPSIS, SLICE, POSITION, POSITIONS, MASK, MASK_OR_POSITIONS, OPAQUE = range(8)


class _Item(NamedTuple):
    """One index of several, and the number of axes that it uses up."""

    kind: _Kind
    value: object
    width: int


_ADVANCED = (_Kind.POSITIONS, _Kind.MASK, _Kind.MASK_OR_POSITIONS, _Kind.OPAQUE)


def check_position(needs: Needs, position: Dim, size: Dim, input: Tensor) -> None:
    if position in (0, -1) and not isinstance(size, int):
        return
    needs.require(
        -position <= size if isinstance(position, int) and position < 0 else position < size,
        lambda: Fault(
            f"gets index {show_size(position)}, out of range for size {show_size(size)} in {input}",
            (size, position),
        ),
    )


def check_positions(needs: Needs, index: Tensor, size: Dim, input: Tensor) -> None:
    """Holds what is known of an index tensor's elements to the size of the axis that they index."""
    for position in integers_in(index) or ([] if index.peak is None or 0 in index.shape else [index.peak]):
        check_position(needs, position, size, input)


def _may_be_array(input: Tensor) -> bool:
    """A value that was only taken for a tensor, and so has no dtype or device, may be numpy's."""
    return input.library == "numpy" or (input.dtype == ANY_DTYPE and input.device == ANY_DEVICE)


def _unpacked(input: Tensor, index: object) -> Sequence[object]:
    if isinstance(index, list) and input.library == "torch" and len(index) < 32:
        # torch reads a short list as a tuple of indices, unless it holds only numbers.
        members = [member.item if isinstance(member, Many) else member for member in index]
        if not all(isinstance(member, (int, Expr)) for member in members):
            if any(isinstance(member, Unknown) for member in members):
                return (Unknown(),)
            return index
    return index if isinstance(index, tuple) and is_sequence(index) else (index,)


def _classify(needs: Needs, input: Tensor, value: object) -> _Item:
    if value is None:
        return _Item(_Kind.NEW_AXIS, None, 0)
    if value is Ellipsis:
        return _Item(_Kind.ELLIPSIS, None, 0)
    if isinstance(value, slice):
        return _Item(_Kind.SLICE, value, 1)
    if isinstance(value, bool):
        return _Item(_Kind.POSITIONS, Tensor((int(value),), INT64), 0)
    if isinstance(value, (int, Expr)):
        return _Item(_Kind.POSITION, value, 1)
    if is_sequence(value):
        value = from_data(needs, value, input.library) if value else Tensor((0,), INT64)
    if not isinstance(value, Tensor):
        return _Item(_Kind.OPAQUE, value, 0)
    return _classify_tensor(needs, input, value)


def _classify_tensor(needs: Needs, input: Tensor, index: Tensor) -> _Item:
    possible = require_dtype(needs, index, INTEGRAL, "an integer or boolean index")
    if input.device == CPU and index.device.kind not in (None, "cpu") and least_rank(index.shape):
        raise Violation(
            Fault(f"indexes {input} on cpu with {index} on {index.device.kind}", code="shape-device")
        )
    masks = dtype("bool", "uint8") if input.library == "torch" else BOOL
    if possible.must_be(INTEGER) and not possible.must_be(masks):
        return _Item(_Kind.POSITIONS if index.shape else _Kind.POSITION, index, 1)
    if index.rank is None:
        return _Item(_Kind.OPAQUE, index, 0)
    if possible.must_be(masks):
        return _Item(_Kind.MASK, index, index.rank)
    return _Item(_Kind.MASK_OR_POSITIONS, index, 1)


def _cannot_be_mask(needs: Needs, index: Tensor, facing: Shape) -> bool:
    """Whether an index of unknown dtype would be a wrong mask for these axes."""
    if open_at(facing) is None and len(facing) < len(index.shape):
        return True
    pairs = zip(sizes_in(index.shape), sizes_in(facing[: open_at(facing)]), strict=False)
    return any(is_known(a) and is_known(b) and not needs.decide(eq(a, b)) for a, b in pairs)


def _lined_up(input: Tensor, before: int, after: int) -> Shape:
    """The shape with at least `before` sizes at its front and `after` more at its back."""
    shape = input.shape
    gap = open_at(shape)
    if gap is None:
        if before + after > len(shape):
            raise Violation(Fault(f"indexes {count_axes(before + after)}, but {input} has {len(shape)}"))
        return shape
    front, back = shape[:gap], shape[gap + 1 :]
    short_front, short_back = max(before - len(front), 0), max(after - len(back), 0)
    if not short_front and not short_back:
        return shape
    front = (*front, *unknown_sizes(short_front))[: max(len(front) - short_back, before)]
    kept = max(len(back) - short_front, after)
    back = (*unknown_sizes(short_back), *back)
    return (*front, Axes(), *back[len(back) - kept :])


class _Selection:
    """The result's axes, as the indices are applied from left to right."""

    def __init__(self, needs: Needs, input: Tensor, has_arrays: bool) -> None:
        self._needs = needs
        self._input = input
        self._positions_are_arrays = has_arrays and input.library == "numpy"
        self._kept: list[Dim | Axes] = []
        self._arrays: list[Shape] = []
        self._places: set[int] = set()
        self._parted = False
        self._bounded: list[tuple[Tensor, Dim]] = []

    def keep(self, *sizes: Dim | Axes) -> None:
        self._kept.extend(sizes)

    def separate(self) -> None:
        """In numpy even a `...` that stands for no axis parts the index arrays around it."""
        self._parted = bool(self._arrays)

    def _pick(self, shape: Shape) -> None:
        self._arrays.append(shape)
        self._places.add(len(self._kept))

    def apply(self, item: _Item, sizes: tuple[Dim, ...]) -> None:
        needs, input, value = self._needs, self._input, item.value
        if item.kind is _Kind.NEW_AXIS:
            self.keep(1)
        elif isinstance(value, slice):
            self.keep(slice_length(needs, sizes[0], value, backwards=_may_be_array(input)))
        elif isinstance(value, (int, Expr)):
            check_position(needs, value, sizes[0], input)
        elif isinstance(value, Tensor):
            self._apply_tensor(item.kind, value, sizes)
        if item.kind is _Kind.POSITION and self._positions_are_arrays:
            self._pick(())

    def _apply_tensor(self, kind: _Kind, index: Tensor, sizes: tuple[Dim, ...]) -> None:
        needs, input = self._needs, self._input
        if kind is _Kind.MASK:
            same_shape(
                needs,
                index.shape,
                sizes,
                lambda: Fault(f"gets mask {index} for axes {show_shape(sizes)} of {input}"),
            )
        if kind in (_Kind.MASK, _Kind.MASK_OR_POSITIONS):
            self._pick((0 if 0 in index.shape else unknown_size(),))
            return
        if sizes:
            self._bounded.append((index, sizes[0]))
        if kind is _Kind.POSITIONS:
            self._pick(index.shape)

    def shape(self) -> Shape:
        def why() -> Fault:
            shapes = " and ".join(map(show_shape, self._arrays))
            return Fault(f"gets index tensors of shapes {shapes}, which do not broadcast, for {self._input}")

        picked = broadcast_shapes(self._needs, self._arrays, why)
        if 0 not in picked and 0 not in self._kept:
            for index, size in self._bounded:
                check_positions(self._needs, index, size, self._input)
        # Index arrays that are not side by side put their axes first.
        between = self._kept[min(self._places) : max(self._places)] if self._places else []
        if len(between) == 1 and isinstance(between[0], Axes):
            return (Axes(),)
        place = min(self._places) if len(self._places) == 1 and not self._parted else 0
        return single_run((*self._kept[:place], *picked, *self._kept[place:]))


def _select(needs: Needs, input: Tensor, items: list[_Item]) -> Shape:
    dots = [place for place, item in enumerate(items) if item.kind is _Kind.ELLIPSIS]
    if len(dots) > 1:
        raise Undecided("the index has several `...`")
    cut = dots[0] if dots else len(items)
    after = sum(item.width for item in items[cut:])
    shape = _lined_up(input, sum(item.width for item in items[:cut]), after)
    selection = _Selection(needs, input, any(item.kind in _ADVANCED for item in items))
    used = 0
    for place, item in enumerate(items):
        end = len(shape) - after if item.kind is _Kind.ELLIPSIS else used + item.width
        if item.kind is _Kind.ELLIPSIS:
            selection.keep(*shape[used:end])
            if input.library == "numpy" and any(
                each.kind in (*_ADVANCED, _Kind.POSITION) for each in items[place:]
            ):
                selection.separate()
        elif item.kind is _Kind.MASK_OR_POSITIONS and isinstance(item.value, Tensor):
            index = item.value
            if place < cut and _cannot_be_mask(needs, index, shape[used:]):
                item = item._replace(kind=_Kind.POSITIONS)
            elif index.rank != 1:
                return (Axes(),)
        if item.kind is not _Kind.ELLIPSIS:
            selection.apply(item, sizes_in(shape[used:end]))
        used = end
    selection.keep(*shape[used:])
    return selection.shape()


def _select_up_to_opaque(needs: Needs, input: Tensor, items: list[_Item]) -> Shape:
    """An index of which nothing is known leaves only the axes before it."""
    first = next(place for place, item in enumerate(items) if item.kind is _Kind.OPAQUE)
    others = items[:first] + items[first + 1 :]
    movers = (*_ADVANCED, _Kind.POSITION) if input.library == "numpy" else _ADVANCED
    if any(item.kind in movers for item in others) or any(
        item.kind is _Kind.ELLIPSIS for item in items[:first]
    ):
        return (Axes(),)
    kept = sum(item.kind is not _Kind.POSITION for item in items[:first])
    return (*_select(needs, input, items[:first])[:kept], Axes())


def _indexed(needs: Needs, input: Tensor, index: object) -> tuple[Shape, list[_Item]]:
    items = [_classify(needs, input, value) for value in _unpacked(input, index)]
    opaque = any(item.kind is _Kind.OPAQUE for item in items)
    return (_select_up_to_opaque if opaque else _select)(needs, input, items), items


def _picked_content(input: Tensor, index: object) -> tuple[Dim | float, ...] | None:
    if input.content is None or input.rank != 1:
        return None
    if isinstance(index, slice):
        plain = all(part is None or isinstance(part, int) for part in (index.start, index.stop, index.step))
        return input.content[index] if plain else None
    return (input.content[index],) if isinstance(index, int) and not isinstance(index, bool) else None


def getitem(needs: Needs, input: Tensor, index: object) -> Tensor:
    shape, items = _indexed(needs, input, index)
    whole = all(item.kind in (_Kind.NEW_AXIS, _Kind.ELLIPSIS) or item.value == slice(None) for item in items)
    content, peak = _picked_content(input, index), input.peak if whole else None
    return Tensor(shape, input.dtype, input.device, input.library, content=content, peak=peak)


def setitem(needs: Needs, input: Tensor, index: object, value: object) -> Tensor:
    target, items = _indexed(needs, input, index)
    if isinstance(value, Tensor):
        _check_assigned(needs, input, target, value)
        scatters = any(item.kind in (_Kind.POSITIONS, _Kind.MASK) and item.width for item in items)
        several = any(size != 1 and is_known(size) for size in sizes_in(value.shape))
        strict = input.library == value.library == "torch" and not needs.autocast
        if scatters and several and strict and not value.dtype.may_be(input.dtype):
            raise dtype_fault(f"puts {value.dtype} {value} at index tensors into {input.dtype} {input}")
    return refilled(needs, input)


def _check_assigned(needs: Needs, input: Tensor, target: Shape, value: Tensor) -> None:
    def why() -> Fault:
        return Fault(f"cannot store {value} in the part {show_shape(target)} of {input}")

    # The value may have more axes than its place, if they lead and have size 1.
    surplus = least_rank(value.shape) - len(target) if open_at(target) is None else 0
    stretch_to(needs, value.shape, (*[1] * surplus, *target), why)


def select(needs: Needs, input: Tensor, dim: int, index: Dim) -> Tensor:
    source, position = locate(needs, input, dim)
    check_position(needs, index, size_at(source, position), input)
    return input.with_shape(replaced(source.shape, position))


def slice_axis(needs: Needs, input: Tensor, dim: int, start: object, end: object, step: object) -> Tensor:
    source, position = locate(needs, input, dim)
    length = slice_length(needs, size_at(source, position), slice(start, end, step))
    return input.with_shape(replaced(source.shape, position, length))


def index_put(needs: Needs, input: Tensor, indices: Sequence[object], values: Tensor) -> Tensor:
    setitem(needs, input, tuple(slice(None) if index is None else index for index in indices), values)
    return input
