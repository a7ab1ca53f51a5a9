"""The one place that decides what becomes of a rule's need: nothing, a requirement, or a finding.

A need that the facts prove is dropped, and one that they disprove is a finding. One that involves an unknown
size is not checked. What is left open depends on its kind. A side condition, such as `h >= 5`, becomes a
requirement: a fact from there on, which callers must keep. An equality in an annotated function is a finding
with a counterexample, unless it only ties a name to a size or is a fair demand (see `promises`).

    def f(x: Float[Tensor, "b d"], y: Float[Tensor, "b e"]):
        return x + y  # needs d == e, which the signature does not promise: "for d = 2, e = 3 ..."
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Set
from typing import Literal, NamedTuple, NoReturn

from typed_nn.checker.state import examples, free_sizes
from typed_nn.checker.state.budget import Budget
from typed_nn.checker.state.frames import Frame, user_frame
from typed_nn.checker.state.path import Path
from typed_nn.checker.state.promises import Promises
from typed_nn.checker.state.scenario import Scenario
from typed_nn.checker.state.ties import Names, Source, symbols_of
from typed_nn.checker.state.versions import Versions
from typed_nn.checker.values.objects import Obj, Origin
from typed_nn.rules.needs import Needs, Violation, Why
from typed_nn.rules.values import ANY_DEVICE, Device, Unknown
from typed_nn.shapes import witnesses
from typed_nn.shapes.claims import Claim, Cond, Test, all_of, any_of, eq, ne, negate
from typed_nn.shapes.dtypes import FLOATING, DType
from typed_nn.shapes.sizes import (
    Dim,
    Role,
    Symbol,
    is_known,
    unknown_size,
    with_origin,
)

UNFOLLOWED = "a manager that is not followed"  # It may change the default dtype, too.


class Modes(NamedTuple):
    """What the enclosing `with` statements have set. `autocast` has the kinds of device that it is on for."""

    autocast: frozenset[str | None] = frozenset()
    device: Device | None = None


class Counterexample(Violation):
    """A need that holds for some sizes, but not for all that the signature allows."""


def involves_unknown(claim: Cond) -> bool:
    return any(variable.symbol.role is Role.UNKNOWN for variable in claim.variables)


class Judge(Needs):
    """`mode` says what is being held to account.

    With "any" sizes nothing was promised, so only the impossible is a fault. With "all" sizes the function
    under check has shape annotations. "result" is the same while its result is held to one.
    """

    scenario: Scenario | None = None  # Of a function whose arguments are inferred.
    widths: Set[Dim] = frozenset()  # The sizes of the layers' weights that it has met.

    def __init__(
        self, path: Path, budget: Budget, stack: list[Frame], versions: Versions, defaults: Obj
    ) -> None:
        self.path = path
        self._budget = budget
        self._stack = stack
        self._versions = versions
        self._defaults = defaults
        self.mode: Literal["any", "all", "result"] = "any"
        self.requirements: list[Cond] = []
        self.names = Names()
        self.promises = Promises(path, self.names, self.decide)
        self.modes = Modes()
        self.unchecked = 0
        self.squeezed: list[Symbol] = []
        self.broken_promises = 0  # Sizes that clash, and results unlike their annotation.

    @property
    def default_dtype(self) -> DType:  # type: ignore[override]
        dtype = self._defaults.store[DType]
        return dtype if isinstance(dtype, DType) else FLOATING

    @property
    def chosen_device(self) -> Device | None:  # type: ignore[override]
        device = self.modes.device or self._defaults.store[Device]
        return device if device is None or isinstance(device, Device) else ANY_DEVICE

    @property
    def autocast(self) -> bool:  # type: ignore[override]
        return bool(self.modes.autocast)

    def recast(self, dtype: DType) -> DType:
        if UNFOLLOWED in self.modes.autocast and dtype.may_be(FLOATING):
            return dtype.union(FLOATING)
        return super().recast(dtype)

    def decide(self, claim: Claim) -> bool | None:
        if isinstance(claim, bool):
            return claim
        self._budget.steps += claim.weight >> 2
        if not involves_unknown(claim):
            return self.path.facts.decide(claim)
        # No fact speaks of an unknown size, so the path and the claim's own form are all there is to go by.
        assumed = self.path.assumptions.get(claim)
        if isinstance(assumed, bool):
            return assumed
        return self.path.facts.decide(claim) if claim.test is Test.NON_NEGATIVE else None

    def simplify(self, size: Dim) -> Dim:
        return (
            size
            if isinstance(size, (int, Symbol)) and not (is_known(size) and symbols_of(size))
            else self.path.facts.simplify(size)
        )

    def explain(self, size: Dim, how: Callable[[], str]) -> Dim:
        frame = user_frame(self._stack)
        return with_origin(size, Origin(frame.module.path, frame.node, how))

    def survives_squeeze(self, size: Dim) -> bool:
        if self.mode == "any" or not is_known(size) or not self.assume(ne(size, 1)):
            return False
        if isinstance(size, Symbol) and size in self.names.first_axes:
            self.squeezed.append(size)
        return True

    def part(self, unknown: Unknown, key: Hashable) -> Unknown:
        return self._versions.part(unknown, key)

    def require(self, claim: Claim, why: Why) -> None:
        if claim is True:
            return
        if isinstance(claim, Cond) and involves_unknown(claim):
            self.unchecked += 1
            return
        verdict = self.decide(claim)
        if verdict is None:
            self._demand(claim, why)
        elif not verdict:
            self._impossible(claim, why)

    def equal(self, got: Dim, wanted: Dim, why: Why) -> Dim:
        if got == wanted:
            return wanted
        claim = eq(got, wanted)
        verdict = self.decide(claim)
        if verdict is False or (
            verdict is None and free_sizes.only_when_tiny(self.path.facts, got, wanted, self.widths)
        ):
            self._impossible(claim, why, got, wanted)
        if verdict is None:
            self._open_equality(claim, got, wanted, why)
        return got if isinstance(got, int) or not is_known(wanted) else wanted

    def broadcast(self, left: Dim, right: Dim, why: Why) -> Dim:
        if left == right or right == 1:
            return left
        if left == 1:
            return right
        if not (is_known(left) and is_known(right)) and symbols_of(left).isdisjoint(symbols_of(right)):
            self.unchecked += 1
            return self._beside_lost(left, right)
        if self.are_equal(left, right) or self.are_equal(right, 1):
            return right if isinstance(right, int) and right != 1 else left
        if self.are_equal(left, 1):
            return right
        claim = any_of(eq(left, right), eq(left, 1), eq(right, 1))
        if self.decide(claim) is False:
            self._impossible(claim, why, left, right)
        return self._open_broadcast(claim, left, right, why)

    def _open_equality(self, claim: Claim, got: Dim, wanted: Dim, why: Why) -> None:
        self._judge_equality(claim, got, wanted, why)

    def _open_broadcast(self, claim: Claim, left: Dim, right: Dim, why: Why) -> Dim:
        self._judge_equality(claim, left, right, why)
        is_same = not isinstance(right, int) and self.decide(eq(left, right))
        return left if is_same else self._beside_lost(left, right)

    def _beside_lost(self, left: Dim, right: Dim) -> Dim:
        """What two sizes broadcast to, where it is not known whether they agree."""
        return next((size for size in (left, right) if isinstance(size, int)), unknown_size())

    def stretch(self, size: Dim, target: Dim, why: Why) -> None:
        if size == target or size == 1:
            return
        claim = any_of(eq(size, target), eq(size, 1))
        verdict = self.decide(claim)
        if verdict is None:
            self._judge_equality(claim, size, target, why)
        elif not verdict:
            self._impossible(claim, why)

    def assume(self, claim: Claim) -> bool:
        """Take a claim as a fact, and as a requirement if every path has it. False if it cannot hold."""
        if isinstance(claim, bool):
            return claim
        if involves_unknown(claim):
            self.path.assumptions = {**self.path.assumptions, claim: True, negate(claim): False}
            return True
        self._budget.spend_on_fact(self.path.facts.count)
        facts = self.path.facts.assume(claim)
        if facts.contradictory:
            return False
        self.path.facts = facts
        self.note_requirement(claim)
        return True

    def note_requirement(self, claim: Cond) -> None:
        if not self.path.doubt and not involves_unknown(claim):
            self.requirements.append(claim)

    def _demand(self, claim: Claim, why: Why) -> None:
        if not self.assume(claim):
            self._impossible(claim, why)

    def _judge_equality(self, claim: Claim, got: Dim, wanted: Dim, why: Why) -> None:
        """`claim` says that the sizes agree, or that they broadcast. The facts leave it open."""
        assert isinstance(claim, Cond)
        if involves_unknown(claim):
            self.unchecked += 1
        elif self.mode == "any":
            self._demand(claim, why)
        else:
            self._judge_promise(claim, got, wanted, why)

    def _judge_promise(self, claim: Cond, got: Dim, wanted: Dim, why: Why) -> None:
        source = Source.OPERATOR if claim == eq(got, wanted) else Source.BROADCAST
        demand = self.promises.demand(got, wanted, Source.RESULT if self.mode == "result" else source)
        if demand is not None and self.assume(demand):
            if not self.decide(claim) and not self.assume(eq(got, wanted)):
                self._demand(claim, why)
        elif demand is not None and (sizes := witnesses.counterexample(self.path.facts, claim)):
            self.broken_promises += 1
            fault = examples.with_witness(why(), claim, sizes, got, wanted)
            raise Counterexample(examples.noted(fault, *self.promises.notes_on(got - wanted)))
        else:
            self.unchecked += 1

    def _impossible(self, claim: Claim, why: Why, *clashing: Dim) -> NoReturn:
        fault = why()
        clashing = clashing or fault.sizes[:2][::-1]
        # `h - 2` is never `h`, but numbers show that best.
        broken = negate(claim) if isinstance(claim, Cond) else all_of(*(size >= 1 for size in clashing))
        if len(clashing) == 2 and not any(map(is_known, clashing)):
            fault = examples.noted(fault, *examples.relation(*clashing))
        if not isinstance(broken, Cond) or involves_unknown(broken):
            raise Violation(fault)
        if sizes := witnesses.example(self.path.facts, broken):
            fault = examples.with_witness(fault, broken, sizes, *clashing)
        raise Violation(fault)
