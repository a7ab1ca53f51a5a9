"""Whether an equality that an annotated function leaves open is a fair demand, or breaks its promise."""

from __future__ import annotations

from typing import TYPE_CHECKING

from typed_nn.checker.state.ties import names_in, symbols_of, without_common_factors
from typed_nn.shapes import witnesses
from typed_nn.shapes.claims import eq
from typed_nn.shapes.sizes import Dim, Expr, Role, Symbol, substitute

if TYPE_CHECKING:
    from typed_nn.checker.state.judge import Judge


def _has_extremum(size: Dim) -> bool:
    return isinstance(size, Expr) and size.has_extremum


class Promises:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge

    def accepts(self, got: Dim, wanted: Dim) -> bool:
        """Whether an open equality narrows the sizes that fit, rather than breaks the signature's promise."""
        names, is_result = self._judge.names, self._judge.mode == "result"
        got, wanted = (self._judge.simplify(size) if _has_extremum(size) else size for size in (got, wanted))
        for name, size in ((got, wanted), (wanted, got)):
            if names.may_tie(name, size, is_result) and self._judge.assume(eq(name, size)):
                names.tie(name, size)
                return True
        got, wanted = names.resolved(got), names.resolved(wanted)
        difference = got - wanted
        if self._holds_for_odd_kernels(got, wanted):
            return True
        if _has_extremum(difference):
            return self._accepts_clipped(got, wanted)
        if witnesses.differs_by_rounding(got, wanted) and (
            # `2 * (h // 2)` fits `h` where `h` is even. As a result, though, it is the mistake to be caught.
            len(names_in(difference)) < 2 - is_result or witnesses.divides_by_symbols_only(got, wanted)
        ):
            return witnesses.example(self._judge.path.facts, eq(got, wanted)) is not None
        if namesakes := names.namesakes_in(difference):
            return self._holds_for_namesakes(difference, namesakes)
        return not is_result and names.may_be_required(got, wanted)

    def _holds_for_namesakes(self, difference: Dim, namesakes: dict[Symbol, Dim]) -> bool:
        rest = substitute(difference, namesakes)
        if not self._judge.decide(eq(rest, 0)) and not witnesses.differs_by_rounding(rest, 0):
            return any(symbol.role is Role.ARGUMENT for symbol in symbols_of(rest))
        for name, size in namesakes.items():
            if self._judge.assume(eq(name, size)):
                self._judge.names.tie(name, size)
        return True

    def _accepts_clipped(self, got: Dim, wanted: Dim) -> bool:
        """A slice is meant to fit its table, so `min(t, context)` is judged as `t`."""
        if witnesses.agree_within_bounds(self._judge.path.facts, got, wanted):
            return True
        plain = [
            (a, b)
            for _, (a, b) in witnesses.sides(self._judge.path.facts, got, wanted)
            if names_in(a - b) and not _has_extremum(a - b) and 0 not in (a, b)
        ]
        plain.sort(
            key=lambda pair: sum(one.role is Role.CONSTRUCTOR for one in symbols_of(pair[0] - pair[1]))
        )
        if not plain:
            return self._judge.mode != "result" and self._judge.names.may_be_required(got, wanted)
        return self.accepts(*without_common_factors(*plain[0]))

    def _holds_for_odd_kernels(self, got: Dim, wanted: Dim) -> bool:
        """`padding=k // 2` keeps a size only for odd `k`, which is then required of the callers."""
        for symbol in sorted(symbols_of(got - wanted), key=str):
            if symbol.role in (Role.CONSTRUCTOR, Role.ARGUMENT):
                odd = eq(symbol % 2, 1)
                if self._judge.path.facts.assume(odd).decide(eq(got, wanted)):
                    return self._judge.assume(odd)
        return False
