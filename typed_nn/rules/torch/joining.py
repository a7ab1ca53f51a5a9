"""Operators that make one tensor of several."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

from typed_nn.rules.basics import axis, fixed, least_rank, locate, ranked, replaced, size_at, spelled_out
from typed_nn.rules.broadcasting import same_shape
from typed_nn.rules.needs import Fault, Needs, Undecided, Violation
from typed_nn.rules.promotion import common_device, library_of, promote_types, same_dtype
from typed_nn.rules.torch.reshaping import padded_to
from typed_nn.rules.torch.views import unsqueeze
from typed_nn.rules.totals import summed
from typed_nn.rules.values import Many, Tensor
from typed_nn.shapes.axes import Axes, Shape, numel, show_size
from typed_nn.shapes.sizes import Dim, is_known, product, unknown_size

Tensors = Sequence[Tensor | Many[object]]


class _Run(NamedTuple):
    tensor: Tensor
    times: Dim


def _runs(tensors: Tensors) -> list[_Run]:
    runs = []
    for each in tensors:
        if isinstance(each, Tensor):
            runs.append(_Run(each, 1))
        elif isinstance(each.item, Tensor) and each.count != 0:
            runs.append(_Run(each.item, each.count))
    if not runs:
        # A list that looks empty is more likely filled by code that was not followed, such as a hook.
        raise Undecided("the list of tensors seems to be empty")
    return runs


def _each(tensors: Tensors, change: Callable[[Tensor], Tensor]) -> list[Tensor | Many[object]]:
    return [change(tensor) if times == 1 else Many(change(tensor), times) for tensor, times in _runs(tensors)]


def _listed(tensors: Tensors) -> list[Tensor]:
    runs = _runs(tensors)
    if any(run.times != 1 for run in runs):
        raise Undecided("the number of tensors is not known")
    return [run.tensor for run in runs]


def _joined(needs: Needs, runs: Sequence[_Run], shape: Shape) -> Tensor:
    tensors = [run.tensor for run in runs]
    library = library_of(*tensors)
    dtype = reduce(lambda a, b: promote_types(a, b, library), [tensor.dtype for tensor in tensors])
    return Tensor(shape, needs.recast(dtype), common_device(needs, *tensors), library)


def _may_be_passed_over(tensor: Tensor) -> bool:
    """`cat` ignores an empty vector, whatever the other shapes are."""
    return tensor.rank == 1 and (tensor.shape[0] == 0 or not is_known(size_at(tensor, 0)))


def cat(needs: Needs, tensors: Tensors, dim: int = 0) -> Tensor:
    every = _runs(tensors)
    runs = [run for run in every if run.tensor.shape != (0,)]
    if not runs:
        return _joined(needs, every, (0,))
    if any(least_rank(run.tensor.shape) > 1 for run in runs):
        runs = [run for run in runs if not _may_be_passed_over(run.tensor)]
    ranked_runs = [run for run in runs if run.tensor.rank is not None and not _may_be_passed_over(run.tensor)]
    if not ranked_runs and len({run.tensor.rank for run in runs}) > 1:
        return _joined(needs, every, (Axes(),))
    first = (ranked_runs or runs)[0].tensor
    rest: Shape | None = None
    parts: list[Dim] = []
    for tensor, times in runs:

        def why(tensor: Tensor = tensor) -> Fault:
            return Fault(f"cannot join {first} and {tensor} along dim {dim}: their other axes must agree")

        if first.rank is not None and tensor.rank != first.rank:
            if tensor.rank is not None or least_rank(tensor.shape) > first.rank:
                raise Violation(
                    Fault(f"cannot join {first} and {tensor}: they differ in their number of axes")
                )
            tensor = tensor.with_shape(spelled_out(tensor.shape, first.rank))
        source, position = locate(needs, tensor, dim)
        size = size_at(source, position)
        part = size if times == 1 else summed(needs, size, times)
        parts.append(unknown_size() if part is None else part)
        others = replaced(source.shape, position, 1)
        rest = others if rest is None else same_shape(needs, others, rest, why)
    assert rest is not None
    total = parts[0]
    if len(parts) > 1:
        total = needs.explain(
            needs.simplify(sum(parts)), lambda: f"{' + '.join(map(show_size, parts))}, joined along dim {dim}"
        )
    return _joined(needs, every, replaced(rest, axis(needs, first.with_shape(rest), dim), total))


def stack(needs: Needs, tensors: Tensors, dim: int = 0) -> Tensor:
    runs = _runs(tensors)
    first = runs[0].tensor
    shape = first.shape
    for tensor, _ in runs[1:]:

        def why(tensor: Tensor = tensor) -> Fault:
            return Fault(f"takes tensors of one shape, but gets {first} and {tensor}")

        shape = same_shape(needs, tensor.shape, shape, why)
    stacked, position = locate(needs, unsqueeze(needs, first.with_shape(shape), dim), dim)
    return _joined(needs, runs, replaced(stacked.shape, position, sum(run.times for run in runs)))


def stack_padded(needs: Needs, tensors: Tensors, rank: int, dim: int) -> Tensor:
    """`vstack` and `dstack`."""
    return cat(needs, _each(tensors, lambda tensor: padded_to(tensor, rank)), dim)


def hstack(needs: Needs, tensors: Tensors) -> Tensor:
    ranks = [run.tensor.rank for run in _runs(tensors)]
    if ranks[0] is None:
        raise Undecided("the number of axes of the first tensor is open")
    return stack_padded(needs, tensors, 1, 0 if ranks[0] <= 1 else 1)


def column_stack(needs: Needs, tensors: Tensors) -> Tensor:
    def as_columns(tensor: Tensor) -> Tensor:
        return tensor if len(fixed(tensor)) > 1 else tensor.with_shape((numel(tensor.shape), 1))

    return cat(needs, _each(tensors, as_columns), 1)


def block_diag(needs: Needs, tensors: Tensors) -> Tensor:
    blocks = [ranked(padded_to(tensor, 2), 2) for tensor in _listed(tensors)]
    return _joined(needs, _runs(tensors), tuple(sum(sizes) for sizes in zip(*blocks, strict=True)))


def _length(tensor: Tensor) -> Dim:
    return numel(ranked(tensor, 0, 1) if tensor.rank is not None else tensor.shape)


def meshgrid(needs: Needs, tensors: Tensors, indexing: str | None = None) -> tuple[Tensor, ...]:
    vectors = _listed(tensors)
    sizes = [_length(vector) for vector in vectors]
    if indexing == "xy":
        sizes[:2] = sizes[1::-1]
    if library_of(*vectors) == "torch":
        same_dtype(needs, *vectors)
    common_device(needs, *vectors)
    return tuple(vector.with_shape(tuple(sizes)) for vector in vectors)


def cartesian_prod(needs: Needs, tensors: Tensors) -> Tensor:
    sizes = [ranked(vector, 1)[0] for vector in _listed(tensors)]
    return _joined(needs, _runs(tensors), (product(sizes), len(sizes)) if len(sizes) > 1 else (sizes[0],))


def combinations(needs: Needs, input: Tensor, r: int = 2, with_replacement: bool = False) -> Tensor:
    (n,) = ranked(input, 1)
    if r < 0:
        raise Violation(Fault(f"cannot choose {r} items"))
    pool = n + r - 1 if with_replacement else n
    count = product(pool - taken for taken in range(r)) // product(range(1, r + 1))
    return input.with_shape((count, r) if r else (0,))
