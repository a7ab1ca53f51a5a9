"""Operators that keep the elements in their order and group them anew."""

from __future__ import annotations

from typed_nn.rules.basics import (
    as_vector,
    axis,
    locate,
    open_at,
    reach,
    replaced,
    single_run,
    size_at,
    trailing,
    with_elements,
)
from typed_nn.rules.needs import Fault, Needs, Undecided, Violation, Why
from typed_nn.rules.promotion import bits_of, require_family, to_complex, to_real
from typed_nn.rules.values import Tensor
from typed_nn.rules.wording import show_operand, show_product
from typed_nn.shapes.axes import Axes, Shape, counts_of, numel, show_shape, show_size
from typed_nn.shapes.claims import eq
from typed_nn.shapes.dtypes import ANY_DTYPE, DType
from typed_nn.shapes.sizes import Dim, exact_quotient, product, unknown_size


def _factors(shape: Shape) -> list[Dim]:
    return [size for size in counts_of(shape) if size != 1]


def _without_shared(needs: Needs, left: list[Dim], right: list[Dim]) -> tuple[list[Dim], list[Dim]]:
    """Both lists of factors, less those that they share."""
    unshared, right = [], list(right)
    for size in left:
        if size in right:
            right.remove(size)
        else:
            unshared.append(size)
    left = []
    for size in unshared:
        twin = next((other for other in right if needs.are_equal(size, other)), None)
        if twin is None:
            left.append(size)
        else:
            right.remove(twin)
    return left, right


def _divided_out(left: list[Dim], right: list[Dim]) -> tuple[list[Dim], list[Dim]]:
    """Both lists of factors, once each that divides one of the other list is cancelled."""
    left, right = list(left), list(right)
    for dividends, divisors in ((left, right), (right, left)):
        for j in range(len(divisors)):
            for i, dividend in enumerate(dividends):
                if divisors[j] != 1 and (quotient := exact_quotient(dividend, divisors[j])) is not None:
                    dividends[i], divisors[j] = quotient, 1
    return _factors(tuple(left)), _factors(tuple(right))


def _total(factors: list[Dim]) -> Dim:
    return factors[0] if len(factors) == 1 else product(factors)


def _times(factors: list[Dim]) -> str:
    return show_product(*factors) if len(factors) > 1 else show_size(_total(factors))


def _worked_out(factors: list[Dim]) -> str:
    total = _total(factors)
    return f"{_times(factors)} = {total}" if len(factors) > 1 and isinstance(total, int) else _times(factors)


def _merged(needs: Needs, factors: list[Dim], source: Tensor) -> Dim:
    if len(factors) < 2:
        return _total(factors)
    return needs.explain(
        needs.simplify(product(factors)), lambda: f"{_times(factors)}, flattened from {source}"
    )


def _rounded_groups(have: list[Dim], want: list[Dim]) -> list[tuple[Dim, Dim]] | None:
    """Pairs `h` with `h // p * p`, and so on for each size, so that each is a need of its own."""
    # Imported here since few programs get this far, and start-up time counts.
    from typed_nn.shapes.witnesses import differs_by_rounding

    pairs, start = [], 0
    for size in have:
        ends = range(start + 1, len(want) + 1)
        end = next((end for end in ends if differs_by_rounding(size, product(want[start:end]))), None)
        if end is None:
            return None
        pairs.append((size, product(want[start:end])))
        start = end
    return pairs if start == len(want) else None


def _same_count(needs: Needs, have: list[Dim], want: list[Dim], why: Why) -> None:
    pairs = None
    if not all(isinstance(size, int) for size in (*have, *want)):
        pairs = _rounded_groups(have, want) if 1 < len(have) < len(want) else None
        have, want = _divided_out(have, want)
    for got, wanted in pairs or [(_total(have), _total(want))]:
        if got != wanted:
            needs.equal(got, wanted, why)


def _inferred(needs: Needs, have: list[Dim], want: list[Dim], source: Tensor, why: Why) -> Dim:
    """The size that -1 stands for."""
    if not want:
        return _merged(needs, have, source)
    total, divisor = map(_total, _divided_out(have, want))
    size = total if divisor == 1 else exact_quotient(total, divisor)
    if size is None:
        needs.require(eq(total % divisor, 0), why)
        size = total // divisor
    size = needs.simplify(size)
    if any(size is factor for factor in have):
        return size
    return needs.explain(
        size, lambda: f"{_times(have)} // {show_operand(_total(want))}, the -1 in a view of {source}"
    )


def regroup(needs: Needs, source: Tensor, sizes: Shape, target: Shape, what: str) -> Shape:
    """`target` with its -1 worked out, given that it holds as many elements as `sizes`."""

    def refusal(reason: str, *clashing: Dim) -> Fault:
        return Fault(f"cannot make {what}{source} into {show_shape(target)}: {reason}", clashing)

    negative = [position for position, size in enumerate(target) if isinstance(size, int) and size < 0]
    if len(negative) > 1 or (negative and target[negative[0]] != -1 and source.library == "torch"):
        raise Violation(refusal("only one size may be negative, and only as -1"))
    stated = replaced(target, negative[0]) if negative else target
    if 0 in stated and negative:
        raise Violation(refusal("beside a 0, the -1 could be any size"))
    if 0 in sizes and negative:
        return replaced(target, negative[0], 0)
    if 0 in sizes or 0 in stated:
        needs.require(eq(numel(sizes), numel(stated)), lambda: refusal("only one of them is empty"))
        return target
    have, want = _without_shared(needs, _factors(sizes), _factors(stated))
    relation = "is not a multiple of" if negative else "is not"

    def why() -> Fault:
        return refusal(f"{_worked_out(have)} {relation} {_worked_out(want)}", *want, *have)

    if negative:
        return replaced(target, negative[0], _inferred(needs, have, want, source, why))
    _same_count(needs, have, want, why)
    return target


def reshape(needs: Needs, input: Tensor, shape: Shape) -> Tensor:
    return with_elements(input, regroup(needs, input, input.shape, shape, ""))


def view(needs: Needs, input: Tensor, size: Shape) -> Tensor:
    result = reshape(needs, input, size)
    # A lone argument of which nothing is known may be a dtype as well as a shape.
    lone = size[0] if len(size) == 1 else None
    doubtful = isinstance(lone, Axes) and lone.name is None and lone not in input.shape
    return result.with_dtype(ANY_DTYPE) if doubtful else result


def reshape_as(needs: Needs, input: Tensor, other: Tensor) -> Tensor:
    return reshape(needs, input, other.shape)


def flatten(needs: Needs, input: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    source = input if input.shape else with_elements(input, (1,))
    gap = open_at(source.shape)
    if gap is not None and start_dim > 0 > end_dim:
        source = reach(source, start_dim - 1)
        gap = open_at(source.shape)
    if gap is not None and 0 <= start_dim <= gap and gap - len(source.shape) <= end_dim < 0:
        start, end = start_dim, len(source.shape) + end_dim
    else:
        source = reach(source, start_dim, end_dim)
        start, end = axis(needs, source, start_dim), axis(needs, source, end_dim)
    if start > end:
        raise Violation(Fault(f"gets start_dim {start_dim}, which comes after end_dim {end_dim} in {input}"))
    shape = source.shape
    merged = _merged(needs, _factors(shape[start : end + 1]), input)
    return with_elements(source, (*shape[:start], merged, *shape[end + 1 :]))


def unflatten(needs: Needs, input: Tensor, dim: int, sizes: Shape) -> Tensor:
    if not sizes:
        raise Violation(Fault("takes at least one size, but gets none"))
    source, position = locate(needs, input, dim)
    parts = regroup(needs, input, (size_at(source, position),), sizes, f"dim {dim} of ")
    return with_elements(input, single_run(replaced(source.shape, position, *parts)))


def view_dtype(needs: Needs, input: Tensor, dtype: DType) -> Tensor:
    """The same bytes as another dtype: the last axis makes up for the elements' width."""
    old, new = ({bits_of(name) for name in each.names} for each in (input.dtype, dtype))
    if (len(old) == 1 and old == new) or not input.shape:
        return input.with_dtype(dtype)
    if isinstance(input.shape[-1], Axes):
        return input.with_shape((Axes(),)).with_dtype(dtype)
    leading, (last,) = trailing(input, 1)
    if len(old) > 1 or len(new) > 1:
        return input.with_shape((*leading, unknown_size())).with_dtype(dtype)
    bits, width = last * min(old), min(new)
    needs.require(
        eq(bits % width, 0),
        lambda: Fault(f"cannot read the rows of {input.dtype} {input} as {dtype}", (last,)),
    )
    return input.with_shape((*leading, bits // width)).with_dtype(dtype)


def view_as_real(needs: Needs, input: Tensor) -> Tensor:
    return input.with_shape((*input.shape, 2)).with_dtype(to_real(require_family(needs, input, "complex")))


def view_as_complex(needs: Needs, input: Tensor) -> Tensor:
    dtype = to_complex(require_family(needs, input, "floating"))
    leading, (last,) = trailing(input, 1)
    needs.equal(last, 2, lambda: Fault(f"takes a last axis of size 2, but gets {input}", (last,)))
    return input.with_shape(leading).with_dtype(dtype)


def at_least(needs: Needs, tensors: tuple[object, ...], rank: int) -> object:
    """`atleast_1d` and its kin."""
    if len(tensors) == 1 and isinstance(tensors[0], Tensor):
        return padded_to(tensors[0], rank)
    parts = tensors[0] if len(tensors) == 1 else tensors
    if not isinstance(parts, (tuple, list)) or not all(isinstance(part, Tensor) for part in parts):
        raise Undecided("the tensors are not known")
    return tuple(padded_to(part, rank) for part in parts)


def padded_to(tensor: Tensor, rank: int) -> Tensor:
    shape = as_vector(tensor).shape
    if open_at(shape) is not None:
        return tensor.with_shape(shape if len(shape) > rank else (Axes(),))
    if rank > 1 and len(shape) == 1:
        shape = (1, *shape)
    return tensor.with_shape((*shape, 1) if rank == 3 and len(shape) == 2 else shape)
