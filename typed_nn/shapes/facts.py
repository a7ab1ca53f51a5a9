"""What is known about sizes at one point of a program, and what follows from it."""

from __future__ import annotations

from typed_nn.shapes import _prover as prover
from typed_nn.shapes._conditions import Claim, Cond, conjuncts
from typed_nn.shapes._linear import EVERYTHING
from typed_nn.shapes._operations import Substitution
from typed_nn.shapes._polynomials import Poly, variables_of
from typed_nn.shapes._simplify import Reductions, learn_alias, simplify
from typed_nn.shapes._system import System
from typed_nn.shapes.sizes import Dim, dim_of

_EMPTY = System()
_NO_ALIASES = Substitution({})


class Facts:
    """An immutable list of claims taken to be true.

    Every answer holds for all integers that satisfy the facts and for which the question can be computed:
    a divisor is not zero, an exponent is not negative. What the step budget cannot settle is left open.
    """

    __slots__ = (
        "_aliases",
        "_claims",
        "_consistent",
        "_decided",
        "_reductions",
        "_simplified",
        "_system",
        "_unsolved",
    )

    def __init__(self) -> None:
        self._claims: dict[Cond, None] = {}
        self._system = _EMPTY
        self._aliases = _NO_ALIASES
        # Solving waits until something is asked, since many facts are never asked anything.
        self._unsolved: tuple[Cond, ...] = ()
        self._consistent = _EMPTY
        self._decided: dict[Cond, bool | None] = {}
        self._simplified: dict[Poly, Poly] = {}
        self._reductions: Reductions = {}

    @property
    def claims(self) -> tuple[Cond, ...]:
        """In the order they were assumed, without repeats, and with conjunctions taken apart."""
        return tuple(self._claims)

    @property
    def count(self) -> int:
        return len(self._claims)

    @property
    def contradictory(self) -> bool:
        """Whether it is proved that no sizes satisfy the facts."""
        system = self.solved()
        if system is not self._consistent and not system.impossible:
            checked = self._consistent.constraints
            news = [cond for key, cond in system.constraints.items() if checked.get(key) is not cond]
            if any(_contradict(system.related(cond.variables)) for cond in news):
                self._system = system = system.assume(False)
            self._consistent = system
        return system.impossible

    def assume(self, claim: Claim) -> Facts:
        news = (
            [cond for cond in conjuncts(claim) if cond not in self._claims] if isinstance(claim, Cond) else []
        )
        refuted = not isinstance(claim, Cond) and not claim
        if not news and not refuted:
            return self
        facts = Facts()
        facts._claims = self._claims | dict.fromkeys(news)
        facts._system = self._system.assume(False) if refuted else self._system
        facts._aliases, facts._consistent = self._aliases, self._consistent
        facts._unsolved = (*self._unsolved, *news)
        return facts

    def decide(self, claim: Claim) -> bool | None:
        """True if the facts prove the claim, False if they disprove it, and otherwise None."""
        if not isinstance(claim, Cond):
            return bool(claim)
        if claim in self._claims:
            return True
        if claim not in self._decided:
            self._decided[claim] = self._decide(claim)
        return self._decided[claim]

    def simplify(self, dim: Dim) -> Dim:
        """An equal size that is shorter or better known; the same object if there is none."""
        if isinstance(dim, int):
            return dim
        simpler = self._simplified.get(dim.poly)
        if simpler is None:
            system = self.solved()
            try:
                simpler = (
                    dim.poly
                    if system.impossible
                    else simplify(system, self._aliases, self._reductions, dim.poly)
                )
            except ArithmeticError:
                simpler = dim.poly
            self._simplified[dim.poly] = simpler
        return dim if simpler == dim.poly else dim_of(simpler)

    def solved_form(self, dim: Dim) -> Dim:
        """The size with each symbol that an equation settles replaced. It is not fit to be shown."""
        try:
            return dim if isinstance(dim, int) else dim_of(self.solved().solved(dim.poly))
        except ArithmeticError:
            return dim

    def bounds(self, dim: Dim) -> tuple[int | None, int | None]:
        """A number that the size is never below and one that it is never above, where they are found."""
        if isinstance(dim, int):
            return int(dim), int(dim)
        system = self.solved()
        try:
            poly = system.solved(dim.poly)
            low, high = prover.bounds(system.related(variables_of(poly)), poly)
        except ArithmeticError:
            low, high = EVERYTHING
        return low if isinstance(low, int) else None, high if isinstance(high, int) else None

    def solved(self) -> System:
        """The facts with their equations solved, for the other modules of this package."""
        if self._unsolved:
            self._system = self._system.assume(*self._unsolved)
            for cond in self._unsolved:
                self._aliases = learn_alias(self._aliases, cond)
            self._unsolved = ()
        return self._system

    def _decide(self, claim: Cond) -> bool | None:
        system = self.solved()
        try:
            goal = system.rewrite(claim)
            return prover.decide(system.related(goal.variables), goal) if isinstance(goal, Cond) else goal
        except ArithmeticError:
            return None

    def __repr__(self) -> str:
        return f"Facts({', '.join(map(str, self._claims))})"


def _contradict(constraints: tuple[Cond, ...]) -> bool:
    try:
        return prover.contradict(constraints)
    except ArithmeticError:
        return False
