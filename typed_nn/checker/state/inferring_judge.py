"""The judge of a function whose arguments are inferred. Its sizes are free, and its needs are requirements.

Two free sizes that broadcast may agree, or either may be 1. To keep them known, one reading is taken: a
layer's sizes and those of its input are not 1, and a mask's give way. Where another reading is as likely, the
scenario is told, and a fault then counts only if the other readings have one too.
"""

from __future__ import annotations

from typing import NoReturn

from typed_nn.checker.state import examples, free_sizes
from typed_nn.checker.state.judge import Judge
from typed_nn.checker.state.scenario import Scenario
from typed_nn.checker.state.ties import symbols_of
from typed_nn.rules.basics import sizes_in
from typed_nn.rules.needs import Violation, Why
from typed_nn.shapes import witnesses
from typed_nn.shapes.axes import Axes, Shape
from typed_nn.shapes.claims import Claim, Cond, all_of, any_of, conjuncts, eq, ne
from typed_nn.shapes.facts import Facts
from typed_nn.shapes.sizes import Dim, Role, Symbol, is_known, unknown_size


class Unsupported(Violation):
    """A need that only a branch's condition on the input rules out: such sizes are not taken."""


def _may_be_pooled(size: Dim) -> bool:
    """Whether a window that the caller chooses may have left just one element of an axis."""
    roles = {symbol.role for symbol in symbols_of(size)}
    return Role.AXIS in roles and len(roles) > 1 and witnesses.divides_by_a_symbol(size)


class InferringJudge(Judge):
    scenario: Scenario
    widths: set[Dim]

    def within(self, scenario: Scenario) -> Judge:
        self.scenario, self.widths = scenario, set()
        self._demanded = set(self.path.facts.claims)  # The facts that are needs, and no branch's conditions.
        return self

    def assume(self, claim: Claim) -> bool:
        self.scenario.effort += sum(fact.weight for fact in self.path.facts.claims) >> 1
        self._demanded.update(conjuncts(claim) if isinstance(claim, Cond) else ())
        return super().assume(claim)

    def are_equal(self, left: Dim, right: Dim) -> bool:
        """Most pairs have nothing in common, and the prover would take long to find no proof."""
        first, second = map(self.path.facts.solved_form, (left, right))
        if first == second or symbols_of(first) != symbols_of(second):
            return first == second
        return super().are_equal(left, right)

    def may_presume(self) -> bool:
        self.scenario.assumed_stretch = True
        return not self.scenario.stretch

    def survives_squeeze(self, size: Dim) -> bool:
        return (
            (self.scenario.is_batch(size) or size in self.widths)
            and is_known(size)
            and self.assume(ne(size, 1))
        )

    def stretch(self, size: Dim, target: Dim, why: Why) -> None:
        if size != target and self.decide(any_of(eq(size, target), eq(size, 1))) is None:
            self._refuse_shrunk(size, target, why)
        super().stretch(size, target, why)

    def absorbed(self, run: Axes, shape: Shape) -> Shape | None:
        """A setting is taken to be a number, and any other operand to fit a tensor that has a batch."""
        scenario, first = self.scenario, shape[0]
        if run.name and not run.argument:
            scenario.assumed_stretch |= 1 in shape
            return None if 1 in shape and scenario.stretch else ()
        has_batch = first.argument if isinstance(first, Axes) else symbols_of(first) & scenario.axes.keys()
        may_be_one = 1 in shape or (not run.name and any(map(scenario.may_stretch, sizes_in(shape[1:]))))
        if may_be_one or not has_batch:
            return None
        scenario.assumed_stretch = True
        self.unchecked += not run.name
        return tuple(unknown_size(why=run.why) for _ in range(scenario.stretch))

    def _open_equality(self, claim: Claim, got: Dim, wanted: Dim, why: Why) -> None:
        self._refuse_coincidence(got, wanted, why)
        self._judge_equality(claim, got, wanted, why)
        if not self.path.doubt and not self.path.arms:
            self.scenario.pin(got, wanted)

    def _open_broadcast(self, claim: Claim, left: Dim, right: Dim, why: Why) -> Dim:
        can_be_equal = free_sizes.can_be_equal(self.path.facts, left, right)
        if not can_be_equal:
            self._refuse_shrunk(left, right, why)
        if not (is_known(left) and is_known(right) and can_be_equal):
            return super()._open_broadcast(claim, left, right, why)
        self._refuse_coincidence(left, right, why)
        short = self.scenario.giving_way(left, right) or list(filter(_may_be_pooled, (left, right)))
        self._demand(any_of(eq(left, right), *(eq(size, 1) for size in short)), why)
        if short:
            return right if short == [left] else left
        return (
            right
            if isinstance(right, int) or (isinstance(left, Symbol) and left in self.scenario.axes)
            else left
        )

    def _beside_lost(self, left: Dim, right: Dim) -> Dim:
        """A known size stays, unless it may be meant to be 1."""
        known = list(filter(is_known, (left, right)))
        if len(known) != 1 or self.scenario.may_stretch(known[0]) or _may_be_pooled(known[0]):
            return super()._beside_lost(left, right)
        return super()._beside_lost(left, right) if self.decide(known[0] <= 1) else known[0]

    def _refuse_coincidence(self, got: Dim, wanted: Dim, why: Why) -> None:
        if note := free_sizes.coincidence(self.path.facts, self.scenario, got, wanted):
            raise Violation(examples.noted(why(), note))

    def _refuse_shrunk(self, left: Dim, right: Dim, why: Why) -> None:
        may_be_meant = any(map(self.scenario.is_secondary, (left, right)))
        if not may_be_meant and free_sizes.only_when_shrunk(self.path.facts, left, right):
            self._impossible(eq(left, right), why, left, right)

    def _is_given(self, fact: Cond) -> bool:
        """Whether it is a need, or a condition that holds for the instance whatever its input."""
        return fact in self._demanded or all(symbol.role is Role.CONSTRUCTOR for symbol in fact.symbols)

    def _impossible(self, claim: Claim, why: Why, *clashing: Dim) -> NoReturn:
        if self.path.arms and isinstance(claim, Cond) and self.decide(claim) is False:
            needed = Facts().assume(all_of(*(filter(self._is_given, self.path.facts.claims))))
            is_tiny = len(clashing) == 2 and free_sizes.only_when_tiny(
                needed, clashing[0], clashing[1], self.widths
            )
            if needed.decide(claim) is None and not is_tiny:
                raise Unsupported(why())
        super()._impossible(claim, lambda: examples.noted(why(), *self.scenario.pins_in(clashing)), *clashing)
