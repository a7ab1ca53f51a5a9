"""The one place that decides what becomes of a rule's need: nothing, a requirement, or a finding.

A need that the facts prove is dropped, and one that they disprove is a finding. One that involves an unknown
size is not checked. What is left open depends on its kind. A side condition, such as `h >= 5`, becomes a
requirement: a fact from there on, which callers must keep. An equality in an annotated function is a finding
with a counterexample, unless it only ties a name to a size (see `ties`).

    def f(x: Float[Tensor, "b d"], y: Float[Tensor, "b e"]):
        return x + y  # needs d == e, which the signature does not promise: "for d = 2, e = 3 ..."
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Set
from typing import Literal, NoReturn

from typed_nn.checker.state import free_sizes
from typed_nn.checker.state.budget import Budget
from typed_nn.checker.state.frames import Frame, user_frame
from typed_nn.checker.state.path import Path
from typed_nn.checker.state.promises import Promises
from typed_nn.checker.state.scenario import Scenario
from typed_nn.checker.state.ties import Names, symbols_of, without_common_factors
from typed_nn.checker.state.versions import Versions
from typed_nn.checker.values.objects import Obj, Origin
from typed_nn.rules.needs import Fault, Needs, Violation, Why
from typed_nn.rules.values import ANY_DEVICE, Device, Unknown
from typed_nn.shapes import witnesses
from typed_nn.shapes.axes import Axes, Shape
from typed_nn.shapes.claims import Claim, Cond, Test, all_of, any_of, eq, ne, negate
from typed_nn.shapes.dtypes import FLOATING, DType
from typed_nn.shapes.sizes import Dim, Role, Symbol, is_known, substitute, unknown_size, with_origin


class Counterexample(Violation):
    """A need that holds for some sizes, but not for all that the signature allows."""


def involves_unknown(claim: Cond) -> bool:
    return any(variable.symbol.role is Role.UNKNOWN for variable in claim.variables)


class Judge(Needs):
    """`mode` says what is being held to account.

    With "any" sizes nothing was promised, so only the impossible is a fault. With "all" sizes the function
    under check has shape annotations. "result" is the same while its result is held to one.
    """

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
        self.names = Names(path, self.decide)
        self.promises = Promises(self)
        self.only_gathers_ties = False
        self.scenario: Scenario | None = None  # Of a function whose arguments are inferred.
        self.widths: set[Dim] = set()  # The sizes of the layers' weights.
        self.suspicions: list[Fault] = []
        self.device_in_use: Device | None = None  # By a `with` statement.
        self.unchecked = 0
        self.squeezed: list[Symbol] = []
        self.broken_promises = 0  # Sizes that clash, and results unlike their annotation.

    @property
    def default_dtype(self) -> DType:  # type: ignore[override]
        dtype = self._defaults.store[DType]
        return dtype if isinstance(dtype, DType) else FLOATING

    @property
    def default_device(self) -> Device:  # type: ignore[override]
        device = self.device_in_use or self._defaults.store[Device]
        return device if isinstance(device, Device) else ANY_DEVICE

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
            if isinstance(size, int | Symbol) and not (is_known(size) and symbols_of(size))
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

    def suspect(self, fault: Fault) -> None:
        self.suspicions.append(fault)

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
        if verdict is False or (verdict is None and self._is_unmeant(got, wanted)):
            self._impossible(claim, why, got, wanted)
        if verdict is None:
            self._judge_equality(claim, got, wanted, why)
            self._pin(got, wanted)
        return got if isinstance(got, int) or not is_known(wanted) else wanted

    def broadcast(self, left: Dim, right: Dim, why: Why) -> Dim:
        if left == right or right == 1:
            return left
        if left == 1:
            return right
        if not (is_known(left) and is_known(right)) and symbols_of(left).isdisjoint(symbols_of(right)):
            self.unchecked += 1
            return left if isinstance(left, int) else right if isinstance(right, int) else unknown_size()
        same = eq(left, right)
        if self.decide(same) or self.decide(eq(right, 1)):
            return right if isinstance(right, int) and right != 1 else left
        if self.decide(eq(left, 1)):
            return right
        claim = any_of(same, eq(left, 1), eq(right, 1))
        if self.decide(claim) is False:
            self._impossible(claim, why, left, right)
        if (size := self._broadcast_free(left, right, why)) is not None:
            return size
        self._judge_equality(claim, left, right, why)
        for size in (left, right):
            if isinstance(size, int):
                return size
        return left if self.decide(same) else unknown_size()

    def _broadcast_free(self, left: Dim, right: Dim, why: Why) -> Dim | None:
        """Free sizes are taken to agree, or one to give way. A fault counts only if every reading has it."""
        scenario, facts, same = self.scenario, self.path.facts, eq(left, right)
        if not (scenario and is_known(left) and is_known(right)):
            return None
        if not free_sizes.can_be_equal(facts, left, right):
            if free_sizes.only_when_shrunk(facts, left, right):
                self._impossible(same, why, left, right)
            return None
        if free_sizes.is_coincidence(facts, scenario, left, right):
            self._impossible(same, why, left, right)
        scenario.assumed_stretch = True
        if (short := free_sizes.stretched_one(scenario, left, right)) is not None:
            self._demand(any_of(same, eq(short, 1)), why)
            return right if short == left else left
        if scenario.stretch:
            return None
        self._demand(same, why)
        self._pin(left, right)
        return (
            right if isinstance(right, int) or (isinstance(left, Symbol) and left in scenario.axes) else left
        )

    def absorbed(self, run: Axes, shape: Shape) -> Shape | None:
        """A setting is taken to be a number, and an argument to fit a tensor that has another's batch."""
        scenario = self.scenario
        if not scenario or not run.name or not run.name.endswith(".shape"):
            return None
        first = shape[0]
        has_batch = (
            first.argument
            if isinstance(first, Axes)
            else not scenario.axes.keys().isdisjoint(symbols_of(first))
        )
        if (run.argument and not has_batch) or (1 in shape and (run.argument or scenario.stretch)):
            return None
        scenario.assumed_stretch = True
        extra = scenario.stretch if run.argument else 0
        return (*(Symbol(f"{run.name}[{axis}]", Role.AXIS, True) for axis in range(extra)), *shape)

    def _pin(self, *sizes: Dim) -> None:
        """Note an argument's axis that must be one of the instance's sizes, to show it as that."""
        scenario = self.scenario
        for axis, size in (
            (sizes, sizes[::-1]) if scenario and not self.path.doubt and not self.path.arms else ()
        ):
            is_own = all(symbol.role is Role.CONSTRUCTOR for symbol in symbols_of(size))
            if scenario and is_own and isinstance(axis, Symbol) and axis in scenario.axes:
                scenario.pinned.setdefault(scenario.axes[axis], size)

    def stretch(self, size: Dim, target: Dim, why: Why) -> None:
        if size == target or size == 1:
            return
        claim = any_of(eq(size, target), eq(size, 1))
        verdict = self.decide(claim)
        if (
            verdict is None
            and self.scenario
            and is_known(size)
            and is_known(target)
            and self._is_shrunk(size, target)
        ):
            self._impossible(eq(size, target), why, size, target)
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

    def _is_unmeant(self, got: Dim, wanted: Dim) -> bool:
        facts = self.path.facts
        if self.scenario and free_sizes.is_coincidence(facts, self.scenario, got, wanted):
            return True
        return free_sizes.only_when_tiny(facts, got, wanted, self.widths)

    def _is_shrunk(self, size: Dim, target: Dim) -> bool:
        facts = self.path.facts
        return not free_sizes.can_be_equal(facts, size, target) and free_sizes.only_when_shrunk(
            facts, size, target
        )

    def _judge_equality(self, claim: Claim, got: Dim, wanted: Dim, why: Why) -> None:
        """`claim` says that the sizes agree, or that they broadcast. The facts leave it open."""
        assert isinstance(claim, Cond)
        if involves_unknown(claim):
            self.unchecked += 1
        elif self.mode == "any":
            self._demand(claim, why)
        elif self.promises.accepts(*without_common_factors(got, wanted)):
            if not self.decide(claim) and not self.assume(eq(got, wanted)):
                self._demand(claim, why)
        elif not self.only_gathers_ties and (sizes := witnesses.counterexample(self.path.facts, claim)):
            self.broken_promises += 1
            raise Counterexample(_with_witness(why(), claim, sizes, got, wanted))
        else:
            self.unchecked += 1

    def _impossible(self, claim: Claim, why: Why, *clashing: Dim) -> NoReturn:
        fault = why()
        clashing = clashing or fault.sizes[:2][::-1]
        if self.scenario:
            fault = fault._replace(notes=(*fault.notes, *self.scenario.pins_in(clashing)))
        # `h - 2` is never `h`, but numbers show that best.
        broken = negate(claim) if isinstance(claim, Cond) else all_of(*(size >= 1 for size in clashing))
        if not isinstance(broken, Cond) or involves_unknown(broken):
            raise Violation(fault)
        if sizes := witnesses.example(self.path.facts, broken):
            fault = _with_witness(fault, broken, sizes, *clashing)
        raise Violation(fault)


def _distinct_name(symbol: Symbol, among: Set[Symbol]) -> str:
    is_ambiguous = sum(other.name == symbol.name for other in among) > 1
    whose = {Role.CONSTRUCTOR: "the constructor's ", Role.ARGUMENT: "the argument "}.get(symbol.role, "")
    return whose * is_ambiguous + symbol.name


def _with_witness(fault: Fault, claim: Cond, sizes: dict[Symbol, int], *clashing: Dim) -> Fault:
    """Add the note that gives sizes which break the need: "for h = 7 this is 4, not 3"."""
    shown = claim.symbols.union(*map(symbols_of, clashing)) & sizes.keys()
    example = ", ".join(sorted(f"{_distinct_name(symbol, shown)} = {sizes[symbol]}" for symbol in shown))
    values = [substitute(size, sizes) for size in clashing]
    if len(values) == 2 and values[0] != values[1] and all(isinstance(value, int) for value in values):
        note = f"for {example} this is {values[0]}, not {values[1]}"
    else:
        note = f"{example} breaks it"
    return fault._replace(notes=(*fault.notes, note))
