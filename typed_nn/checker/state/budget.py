"""Counts steps against the policies in `limits`.

One rule holds for a file, an entry point and a call alike. Each starts with the steps that its policy gives,
and each known shape adds to them. So code that shows shapes is followed far, and code that shows none, such
as downloading or logging, is soon left.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from typed_nn.checker import limits
from typed_nn.checker.limits import Policy


class OutOfSteps(Exception):
    """The entry point, or a call with a policy of its own, has reached its ceiling."""


class Budget:
    """The steps of one entry point. During a limited call, the limits are that call's."""

    __slots__ = (
        "_most",
        "allowance",
        "branch_cost",
        "ceiling",
        "earned",
        "in_limited_call",
        "policy",
        "steps",
    )

    def __init__(self) -> None:
        self.start(limits.KNOWN_INPUTS)

    def start(self, policy: Policy, *, grows: bool = True) -> None:
        self.policy = policy
        self.steps = self.earned = 0
        self.allowance, self.ceiling, self.branch_cost = min(policy, limits.KNOWN_INPUTS) if grows else policy
        self.in_limited_call = False
        self._most = max(policy, limits.KNOWN_INPUTS) if grows else policy

    def lift(self) -> None:
        """For tidying the state between entry points, which must not be left halfway."""
        self.start(Policy(sys.maxsize, sys.maxsize), grows=False)

    def cap(self, policy: Policy) -> None:
        """Leave at most these steps from here on, whatever is earned."""
        allowance, ceiling, _ = self._most
        self._most = Policy(
            min(allowance, self.steps + policy.allowance), min(ceiling, self.steps + policy.ceiling)
        )
        self.earn(0)

    @property
    def is_used_up(self) -> bool:
        return self.steps > self.allowance

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > self.ceiling:
            raise OutOfSteps

    def spend_on_fact(self, facts: int) -> None:
        self.spend(max(facts - limits.FREE_FACTS, 0))

    def earn(self, steps: int) -> None:
        self.earned += steps
        self.allowance = min(self.allowance + steps, self._most.allowance)
        self.ceiling = min(self.ceiling + steps, self._most.ceiling)

    @contextmanager
    def limited_call(self, policy: Policy) -> Iterator[None]:
        """What the call earns goes to the entry point as well."""
        allowance, ceiling, earned = self.allowance, self.ceiling, self.earned
        self.allowance = min(allowance, self.steps + policy.allowance)
        self.ceiling = min(ceiling, self.steps + policy.ceiling)
        self.branch_cost, self.in_limited_call = policy.branch_cost, True
        try:
            yield
        finally:
            gained, self.earned = self.earned - earned, earned
            self.allowance, self.ceiling = allowance, ceiling
            self.branch_cost, self.in_limited_call = self.policy.branch_cost, False
            self.earn(gained)


class FileBudget:
    """The steps of all of a file's entry points."""

    def __init__(self, policy: Policy | None = None) -> None:
        self._steps = 0
        self._allowance, self._ceiling, _ = policy or limits.FILE

    @property
    def is_used_up(self) -> bool:
        return self._steps > self._allowance

    @contextmanager
    def entry_point(self, budget: Budget, policy: Policy, lines: int) -> Iterator[None]:
        """Start the budget for code of so many lines, and count what it has spent at the end."""
        last = limits.LAST_STEPS + lines
        budget.start(Policy(last, 2 * last) if self.is_used_up else policy, grows=not self.is_used_up)
        try:
            yield
        finally:
            self._steps += budget.steps + limits.ENTRY_COST
            if not budget.is_used_up:
                self._allowance = min(self._allowance + min(budget.earned, budget.steps), self._ceiling)
