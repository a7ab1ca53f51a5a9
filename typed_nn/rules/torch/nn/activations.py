"""The activations and dropouts of `torch.nn` that ask more of their input than arithmetic does."""

from __future__ import annotations

from typed_nn.rules.basics import locate, open_at, replaced, size_at
from typed_nn.rules.needs import Fault, Needs, Violation
from typed_nn.rules.promotion import INEXACT, require_dtype
from typed_nn.rules.torch.nn.layer_arguments import as_flag, takes, wrong_rank
from typed_nn.rules.torch.nn.weights import applied, share
from typed_nn.rules.torch.pointwise import unary
from typed_nn.rules.torch.reductions import softmax
from typed_nn.rules.values import Tensor
from typed_nn.shapes.claims import eq


def gumbel_softmax(needs: Needs, logits: Tensor, dim: object = -1) -> Tensor:
    return softmax(needs, logits, dim)


def glu(needs: Needs, input: Tensor, dim: int = -1) -> Tensor:
    spelled, position = locate(needs, unary(needs, input, takes="floating"), dim)
    half = share(needs, size_at(spelled, position), 2, f"size({dim})", "halves")
    return spelled.with_shape(replaced(spelled.shape, position, half))


def prelu(needs: Needs, input: Tensor, weight: Tensor) -> Tensor:
    if weight.rank not in (None, 0, 1):
        raise wrong_rank(weight, "[channels]", "[()]", role="a weight ")
    slopes = size_at(weight, 0) if weight.rank == 1 else 1
    if needs.decide(eq(slopes, 1)) is False and open_at(input.shape[:2]) is None:
        takes(needs, input, size_at(input, 1) if len(input.shape) > 1 else 1, slopes, "channel")
    return applied(needs, input.shape, unary(needs, input, takes="floating"), weight)


def dropout(
    needs: Needs, input: Tensor, p: object = 0.5, training: object = True, *, ranks: tuple[int, ...] = ()
) -> Tensor:
    probability(needs, p)
    if ranks and input.rank is not None and input.rank not in ranks:
        raise wrong_rank(input, *(f"{rank} axes" for rank in ranks))
    if as_flag(training) and isinstance(p, float) and 0 < p < 1:
        require_dtype(needs, input, INEXACT, "a floating input in training")
    return input


def probability(needs: Needs, p: object) -> object:
    if isinstance(p, (int, float)) and (p < 0 or p > 1):
        raise Violation(Fault(f"takes a probability between 0 and 1, but gets {p}"))
    return p


def over_channels(needs: Needs, input: Tensor) -> Tensor:
    if input.rank not in (None, 3, 4):
        raise wrong_rank(input, "[N, C, H, W]", "[C, H, W]")
    return unary(needs, input, takes="floating")
