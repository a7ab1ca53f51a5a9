"""Padding the last axes of a tensor."""

from __future__ import annotations

from typed_nn.rules.basics import trailing
from typed_nn.rules.needs import Fault, Needs, Violation
from typed_nn.rules.torch.nn.layer_arguments import as_items, as_tuple, one_of, wrong_rank
from typed_nn.rules.torch.nn.windows import LETTERS
from typed_nn.rules.values import Tensor
from typed_nn.rules.wording import show_operand, show_tuple
from typed_nn.shapes.axes import Axes, show_size
from typed_nn.shapes.sizes import Dim, unknown_size

_MODES = ("constant", "reflect", "replicate", "circular")


def pad(needs: Needs, input: Tensor, pad: object, mode: object = "constant") -> Tensor:
    one_of(mode, "mode", _MODES)
    items = as_items(pad)
    if items is None:
        sizes = (Axes(),) if input.rank is None else tuple(unknown_size() for _ in input.shape)
        return input.with_shape(sizes)
    amounts = as_tuple(items, len(items), "pad")
    rank, odd = divmod(len(amounts), 2)
    if odd:
        raise Violation(Fault(f"takes two amounts for each axis, but gets {show_tuple(amounts)}"))
    if input.rank is not None and input.rank < rank:
        raise Violation(Fault(f"pads {rank} axes with {show_tuple(amounts)}, but gets {input}"))
    if mode in _MODES[1:] and input.rank is not None:
        _check_layout(input, rank, mode)

    batch, sides = trailing(input, rank)
    pairs = reversed(list(zip(amounts[::2], amounts[1::2], strict=True)))
    padded = [_pad_side(needs, input, size, *pair, mode) for size, pair in zip(sides, pairs, strict=True)]
    return input.with_shape((*batch, *padded))


def can_pad(needs: Needs, input: Tensor, size: Dim, amount: Dim, mode: object) -> None:
    """Padding that is drawn from the input cannot be wider than what there is to draw."""
    if amount == 0 or mode not in ("reflect", "circular"):
        return
    relation = "above" if mode == "reflect" else "of at least"
    needs.require(
        amount < size if mode == "reflect" else amount <= size,
        lambda: Fault(
            f"needs a size {relation} {show_size(amount)} for {mode} padding, "
            f"but gets {show_size(size)} in {input}",
            (amount, size),
        ),
    )


def _check_layout(input: Tensor, rank: int, mode: object) -> None:
    if rank not in LETTERS:
        raise Violation(Fault(f"pads 1 to 3 axes in {mode} mode, not {rank}"))
    if input.rank not in (rank + 1, rank + 2):
        layouts = f"[N, C, {LETTERS[rank]}]", f"[C, {LETTERS[rank]}]"
        raise wrong_rank(input, *layouts, role=f"for {2 * rank} amounts of {mode} padding ")


def _pad_side(needs: Needs, input: Tensor, size: Dim, before: Dim, after: Dim, mode: object) -> Dim:
    if before == 0 and after == 0:
        return size
    can_pad(needs, input, size, before, mode)
    can_pad(needs, input, size, after, mode)
    padded = needs.simplify(size + before + after)

    def formula() -> str:
        return f"{show_operand(before)} + {show_operand(size)} + {show_operand(after)}"

    needs.require(
        padded >= 0,
        lambda: Fault(f"crops more than there is of {input}: {formula()} = {show_size(padded)}", (size,)),
    )
    return needs.explain(padded, lambda: f"{formula()}, padded from {input}")
