"""How many items a slice takes from an axis."""

from __future__ import annotations

from typed_nn.rules.basics import integers_in
from typed_nn.rules.needs import Fault, Needs, Violation
from typed_nn.rules.values import Tensor, Unknown
from typed_nn.shapes.axes import show_size
from typed_nn.shapes.claims import Claim
from typed_nn.shapes.sizes import Dim, Expr, ceil_div, is_known, maximum, minimum, substitute, unknown_size

# Who writes `x[:3]` or `x[8:-8]` counts on the axis being that long, but `x[:512]` means "at most".
_MOST_TAKEN = 4
_MOST_TRIMMED = 64


def least(needs: Needs, a: Dim, b: Dim) -> Dim:
    if needs.decide(a <= b):
        return a
    return b if needs.decide(b <= a) else minimum(a, b)


def at_least_zero(needs: Needs, size: Dim) -> Dim:
    if needs.decide(size >= 0):
        return size
    return 0 if needs.decide(size <= 0) else maximum(size, 0)


def _bound(value: object) -> Dim | None:
    if value is None or isinstance(value, (int, Expr)):
        return value
    if isinstance(value, Tensor) and len(known := integers_in(value)) == 1:
        return known[0]
    # A constructor's argument has a named size, but may be None here as well as a number.
    if isinstance(value, Unknown) and (value.is_free or not is_known(value.size)):
        return value.size
    return unknown_size(axis=False)


def _count_on(needs: Needs, claim: Claim, size: Dim, *, is_optional: bool = False) -> bool:
    """States a requirement that the slice's author had in mind, unless it is already ruled out."""
    verdict = needs.decide(claim)
    if verdict is None:
        if is_optional and not needs.may_presume():
            return False
        needs.require(
            claim, lambda: Fault(f"slices an axis of size {show_size(size)}, given {claim}", (size,))
        )
    return verdict is not False


def _counts_from_end(needs: Needs, bound: Dim, size: Dim) -> bool | None:
    """Whether a bound is negative. If that is open, `:k` is meant to count forwards and `-k:` backwards."""
    verdict = needs.decide(bound < 0)
    if verdict is not None or isinstance(bound, int) or not is_known(bound):
        return verdict
    own = size.symbols if isinstance(size, Expr) else frozenset()
    typical = substitute(bound, {symbol: 10**6 if symbol in own else 10**3 for symbol in bound.symbols})
    if not isinstance(typical, int) or typical == 0:
        return None
    return (typical < 0) == _count_on(needs, bound < 0 if typical < 0 else bound >= 0, size)


def _constant_length(needs: Needs, size: Dim, start: int, stop: int | None) -> Dim | None:
    """The plain answer for small bounds on a symbolic axis: `n - 1` rather than `max(n - 1, 0)`."""
    length: Dim
    if start >= 0 and (stop is None or stop < 0):
        reach, limit = start - (stop or 0), _MOST_TRIMMED
        length = size - reach
    elif start >= 0 or stop is None or stop < 0:
        reach, limit = -start if start < 0 else stop or 0, _MOST_TAKEN
        length = max((stop or 0) - start, 0)
    else:
        return None
    return length if reach <= limit and _count_on(needs, size >= reach, size, is_optional=True) else None


def _span(needs: Needs, size: Dim, start: Dim, stop: Dim | None) -> Dim:
    if start == 0 and (stop is None or stop == size):
        return size
    if isinstance(size, Expr) and is_known(size) and isinstance(start, int) and not isinstance(stop, Expr):
        length = _constant_length(needs, size, start, stop)
        if length is not None:
            return length
    start_back = _counts_from_end(needs, start, size)
    stop_back = stop is not None and _counts_from_end(needs, stop, size)
    if start_back is None or stop_back is None:
        return unknown_size()
    if start_back and stop is None:
        return least(needs, -start, size)
    end = size if stop is None else size + stop if stop_back else least(needs, stop, size)
    if start == 0 and not stop_back:
        return end
    return at_least_zero(needs, end - (at_least_zero(needs, size + start) if start_back else start))


def slice_length(needs: Needs, size: Dim, cut: slice, backwards: bool = False) -> Dim:
    """`backwards` allows a negative step, as numpy does."""
    start, stop, step = _bound(cut.start), _bound(cut.stop), _bound(cut.step)
    if isinstance(step, int) and (step == 0 or (step < 0 and not backwards)):
        raise Violation(Fault(f"takes slices with a positive step, but gets {step}"))
    if start is None and stop is None and step in (None, 1, -1):
        return size
    if isinstance(size, int) and not any(isinstance(part, Expr) for part in (start, stop, step)):
        first, end, stride = slice(start, stop, step).indices(size)
        return max(-((first - end) // stride), 0)  # `len(range(...))` overflows on a vast size.
    if backwards and step is not None and not needs.decide(step > 0):
        return (
            ceil_div(size, -step)
            if start is None and stop is None and isinstance(step, int)
            else unknown_size()
        )
    span = _span(needs, size, 0 if start is None else start, stop)
    return needs.simplify(span if step is None or step == 1 else ceil_div(span, step))
