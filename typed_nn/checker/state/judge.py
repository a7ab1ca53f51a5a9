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
from typing import Literal, NoReturn

from typed_nn.checker.state import free_sizes
from typed_nn.checker.state.budget import Budget
from typed_nn.checker.state.frames import Frame, user_frame
from typed_nn.checker.state.path import Path
from typed_nn.checker.state.promises import Promises
from typed_nn.checker.state.scenario import Scenario
from typed_nn.checker.state.ties import Names, Source, symbols_of
from typed_nn.checker.state.versions import Versions
from typed_nn.checker.values.objects import Obj, Origin
from typed_nn.rules.needs import Fault, Needs, Violation, Why
from typed_nn.rules.values import ANY_DEVICE, Device, Unknown
from typed_nn.shapes import witnesses
from typed_nn.shapes.axes import Axes, Shape
from typed_nn.shapes.claims import Claim, Cond, Test, all_of, any_of, conjuncts, eq, ne, negate
from typed_nn.shapes.dtypes import FLOATING, DType
from typed_nn.shapes.facts import Facts
from typed_nn.shapes.sizes import (
    Dim,
    Role,
    Symbol,
    exact_quotient,
    is_known,
    substitute,
    unknown_size,
    with_origin,
)


class Counterexample(Violation):
    """A need that holds for some sizes, but not for all that the signature allows."""


class Unsupported(Violation):
    """A need that only a branch's condition on free sizes rules out: such sizes are not taken."""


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
        self.names = Names()
        self.promises = Promises(path, self.names, self.decide)
        self.scenario: Scenario | None = None  # Of a function whose arguments are inferred.
        self.widths: set[Dim] = set()  # The sizes of the layers' weights.
        self._demanded = set(path.facts.claims)  # The facts that are needs, and no branch's conditions.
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
        is_batch = (
            self.scenario
            and isinstance(size, Symbol)
            and size in self.scenario.axes
            and self.scenario.is_batch(size)
        )
        if (
            (self.mode == "any" and not is_batch and size not in self.widths)
            or not is_known(size)
            or not self.assume(ne(size, 1))
        ):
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
        if verdict is False or (
            verdict is None and free_sizes.only_when_tiny(self.path.facts, got, wanted, self.widths)
        ):
            self._impossible(claim, why, got, wanted)
        if verdict is None:
            self._refuse_coincidence(got, wanted, why)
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
            return self._beside_lost(left, right)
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
        return left if self.decide(same) else self._beside_lost(left, right)

    def _beside_lost(self, left: Dim, right: Dim) -> Dim:
        """What a size broadcasts to with one that is lost: itself, unless it may be meant to be 1."""
        scenario, (size, lost) = self.scenario, (left, right) if is_known(left) else (right, left)
        if isinstance(size, int):
            return size
        if (
            not scenario
            or is_known(size) == is_known(lost)
            or scenario.may_stretch(size)
            or self.decide(size <= 1)
        ):
            return unknown_size()
        return unknown_size() if free_sizes.may_be_pooled(size) else size

    def _broadcast_free(self, left: Dim, right: Dim, why: Why) -> Dim | None:
        """Free sizes are taken to agree, or one to give way. A fault counts only if every reading has it."""
        scenario, facts, same = self.scenario, self.path.facts, eq(left, right)
        if not scenario:
            return None
        self._refuse_shrunk(left, right, why)
        if not (is_known(left) and is_known(right) and free_sizes.can_be_equal(facts, left, right)):
            return None
        self._refuse_coincidence(left, right, why)
        if (short := free_sizes.giving_way(scenario, left, right)) is not None:
            scenario.assumed_stretch |= scenario.may_stretch(left) and scenario.may_stretch(right)
            self._demand(any_of(same, eq(short, 1)), why)
            return right if short == left else left
        if pooled := [size for size in (left, right) if free_sizes.may_be_pooled(size)]:
            self._demand(any_of(same, *(eq(size, 1) for size in pooled)), why)
            return right if pooled == [left] else left
        self._demand(same, why)
        return (
            right if isinstance(right, int) or (isinstance(left, Symbol) and left in scenario.axes) else left
        )

    def absorbed(self, run: Axes, shape: Shape) -> Shape | None:
        """A setting is taken to be a number, and any other operand to fit a tensor that has a batch."""
        scenario = self.scenario
        if not scenario or not shape:
            return None
        first, is_setting = shape[0], bool(run.name) and not run.argument
        has_batch = (
            first.argument
            if isinstance(first, Axes)
            else not scenario.axes.keys().isdisjoint(symbols_of(first))
        )
        if not (has_batch or is_setting) or (1 in shape and (scenario.stretch or not is_setting)):
            return None
        if (
            not is_setting
            and any(scenario.may_stretch(size) for size in shape[1:] if not isinstance(size, Axes))
            and not run.name
        ):
            return None
        scenario.assumed_stretch |= not is_setting or 1 in shape
        self.unchecked += not run.name
        return tuple(unknown_size() for _ in range(0 if is_setting else scenario.stretch))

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
        if verdict is None:
            self._refuse_shrunk(size, target, why)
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
        self._demanded.update(conjuncts(claim))
        self.note_requirement(claim)
        return True

    def note_requirement(self, claim: Cond) -> None:
        if not self.path.doubt and not involves_unknown(claim):
            self.requirements.append(claim)

    def _demand(self, claim: Claim, why: Why) -> None:
        if not self.assume(claim):
            self._impossible(claim, why)

    def _refuse_coincidence(self, got: Dim, wanted: Dim, why: Why) -> None:
        if self.scenario and (note := free_sizes.coincidence(self.path.facts, self.scenario, got, wanted)):
            fault = why()
            raise Violation(fault._replace(notes=(*fault.notes, note)))

    def _refuse_shrunk(self, left: Dim, right: Dim, why: Why) -> None:
        if not self.scenario or any(map(self.scenario.is_secondary, (left, right))):
            return
        if free_sizes.only_when_shrunk(self.path.facts, left, right):
            self._impossible(eq(left, right), why, left, right)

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
            fault = _with_witness(why(), claim, sizes, got, wanted)
            raise Counterexample(fault._replace(notes=(*fault.notes, *self.promises.notes_on(got - wanted))))
        else:
            self.unchecked += 1

    def _is_ruled_out_by_a_branch(self, claim: Claim, clashing: tuple[Dim, ...]) -> bool:
        if not (self.scenario and self.path.arms and isinstance(claim, Cond) and self.decide(claim) is False):
            return False
        needed = Facts().assume(all_of(*(one for one in self.path.facts.claims if one in self._demanded)))
        is_tiny = len(clashing) == 2 and free_sizes.only_when_tiny(
            needed, clashing[0], clashing[1], self.widths
        )
        return needed.decide(claim) is None and not is_tiny

    def _impossible(self, claim: Claim, why: Why, *clashing: Dim) -> NoReturn:
        fault = why()
        if self._is_ruled_out_by_a_branch(claim, clashing):
            raise Unsupported(fault)
        clashing = clashing or fault.sizes[:2][::-1]
        if self.scenario:
            fault = fault._replace(notes=(*fault.notes, *self.scenario.pins_in(clashing)))
        # `h - 2` is never `h`, but numbers show that best.
        broken = negate(claim) if isinstance(claim, Cond) else all_of(*(size >= 1 for size in clashing))
        if len(clashing) == 2 and not any(map(is_known, clashing)):
            fault = fault._replace(notes=(*fault.notes, *_relation(*clashing)))
        if not isinstance(broken, Cond) or involves_unknown(broken):
            raise Violation(fault)
        if sizes := witnesses.example(self.path.facts, broken):
            fault = _with_witness(fault, broken, sizes, *clashing)
        raise Violation(fault)


def _relation(left: Dim, right: Dim) -> list[str]:
    """All that can be said of two lost sizes that clash."""
    if isinstance(gap := left - right, int):
        return [f"whatever the two sizes are, they differ by {abs(gap)}"]
    factors = (exact_quotient(left, right), exact_quotient(right, left))
    return [
        f"whatever the two sizes are, one is {one} times the other" for one in factors if isinstance(one, int)
    ]


def _distinct_name(symbol: Symbol, among: Set[Symbol]) -> str:
    is_ambiguous = sum(other.name == symbol.name for other in among) > 1
    whose = {Role.CONSTRUCTOR: "the constructor's ", Role.ARGUMENT: "the argument "}.get(
        symbol.role, "the axis "
    )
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
    twins = sorted(name for symbol in shown if (name := _distinct_name(symbol, shown)) != symbol.name)
    text = f"{fault.text}: {' is not '.join(twins)}" if len(twins) == 2 else fault.text
    return fault._replace(text=text, notes=(*fault.notes, note))
