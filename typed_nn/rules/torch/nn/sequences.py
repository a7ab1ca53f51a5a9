"""Padding and packing sequences of different lengths.

A packed sequence keeps its batch size as the `peak` of its `batch_sizes`, whose first element it is.
"""

from __future__ import annotations

from functools import reduce

from typed_nn.rules.basics import open_at, reach, size_at
from typed_nn.rules.broadcasting import same_shape
from typed_nn.rules.needs import Fault, Needs, Violation
from typed_nn.rules.torch.nn.layer_arguments import as_flag, as_items, as_size, wrong_rank
from typed_nn.rules.torch.nn.weights import same_size
from typed_nn.rules.values import CPU, Many, Tensor
from typed_nn.rules.wording import counted
from typed_nn.shapes.axes import Axes, Shape, show_size
from typed_nn.shapes.dtypes import INT64
from typed_nn.shapes.sizes import Dim, is_known, maximum, unknown_size


def batch_size(batch_sizes: object) -> Dim:
    known = batch_sizes.peak if isinstance(batch_sizes, Tensor) else None
    return unknown_size() if known is None else known


def pack(
    needs: Needs, input: Tensor, lengths: object, batch_first: object = False
) -> tuple[Tensor, Tensor, Tensor]:
    """The data and the batch sizes of a packed sequence, and an order of its batch."""
    if input.rank in (0, 1):
        raise wrong_rank(input, "[N, L, ...]" if batch_first is True else "[L, N, ...]")
    spelled, first = reach(input, 1), as_flag(batch_first)
    steps, batch = _ordered(size_at(spelled, 0), size_at(spelled, 1), first)
    count, values = _lengths(lengths)
    if count is not None:
        reading = f"reads {input} as a batch of {show_size(batch)} (batch_first={first})"
        batch = same_size(needs, count, batch, f"{reading}, but gets {counted(count, 'length')}")
    total, longest = (sum(values), max(values)) if values else (unknown_size(), unknown_size())
    if values and needs.decide(longest <= steps) is False:
        raise Violation(
            Fault(f"gets a length of {longest}, but {input} has {counted(steps, 'step')}", (steps,))
        )
    rest = spelled.shape[2:]
    if isinstance(input.shape[0], Axes) and len(input.shape) > 3:
        rest = (Axes(), *input.shape[3:])
    batch_sizes = Tensor((longest,), INT64, CPU, peak=batch)
    return input.with_shape((total, *rest)), batch_sizes, Tensor((batch,), INT64, input.device)


def unpack(
    needs: Needs, data: Tensor, batch_sizes: object, batch_first: object = False, total_length: object = None
) -> tuple[Tensor, Tensor]:
    """The padded batch and its lengths."""
    batch, steps = batch_size(batch_sizes), _longest(batch_sizes)
    if total_length is not None:
        longest, steps = steps, as_size(total_length, "total_length")
        if needs.decide(steps >= longest) is False:
            text = f"gets total_length={show_size(steps)}, but a sequence has {counted(longest, 'step')}"
            raise Violation(Fault(text, (steps,)))
    # The outputs of a recurrent layer on an unknown input are all that is known here as [..., features].
    rest = data.shape[1:] if open_at(data.shape) != 0 else data.shape
    padded = data.with_shape((*_ordered(steps, batch, as_flag(batch_first)), *rest))
    return padded, Tensor((batch,), INT64, CPU)


def pad(needs: Needs, sequences: tuple[Tensor | Many[object], ...], batch_first: object = False) -> Tensor:
    if not sequences:
        raise Violation(Fault("takes at least one sequence"))
    count: Dim = 0
    lengths: list[Dim] = []
    first: Tensor | None = None
    rest: Shape = ()
    for entry in sequences:
        item = entry.item if isinstance(entry, Many) else entry
        assert isinstance(item, Tensor)
        if not item.shape:
            raise wrong_rank(item, "[L, ...]", role="sequences ")
        spelled = reach(item, 0)
        length = size_at(spelled, 0)
        count += entry.count if isinstance(entry, Many) else 1
        lengths.append(length if entry is item or is_known(length) else unknown_size())
        rest = spelled.shape[1:] if first is None else _same_rest(needs, first, spelled, rest)
        first = first or item
    assert first is not None
    longest = needs.simplify(reduce(maximum, lengths))
    return first.with_shape((*_ordered(longest, count, as_flag(batch_first)), *rest))


def _same_rest(needs: Needs, first: Tensor, other: Tensor, rest: Shape) -> Shape:
    text = f"takes sequences that differ only in their first axis, but gets {first} and {other}"
    return same_shape(needs, other.shape[1:], rest, lambda: Fault(text))


def _ordered(a: Dim, b: Dim, swapped: bool | None) -> tuple[Dim, Dim]:
    if swapped is None:
        return unknown_size(), unknown_size()
    return (b, a) if swapped else (a, b)


def _longest(batch_sizes: object) -> Dim:
    if isinstance(batch_sizes, Tensor) and batch_sizes.rank == 1:
        return size_at(batch_sizes, 0)
    return unknown_size()


def _lengths(lengths: object) -> tuple[Dim | None, list[int]]:
    """How many lengths there are, and all of them if they are known."""
    items = as_items(lengths)
    count: Dim | None = None if items is None else len(items)
    if isinstance(lengths, Tensor):
        if lengths.device.is_accelerator:
            raise Violation(
                Fault(
                    f"takes lengths on the cpu, but gets {lengths} on {lengths.device.kind}",
                    code="shape-device",
                )
            )
        if lengths.rank not in (None, 1):
            raise wrong_rank(lengths, "[N]", role="lengths ")
        count, items = size_at(lengths, 0) if lengths.rank else None, lengths.content
    values = [item for item in items or () if isinstance(item, int)]
    return count, values if len(values) == len(items or ()) else []
