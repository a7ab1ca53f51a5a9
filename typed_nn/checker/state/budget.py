"""Counts steps against the limits of a call, an entry point and a file."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from typed_nn.checker import limits


class OutOfSteps(Exception):
    """The entry point, or a call with a portion of its own, has used up its budget."""


class Budget:
    """Past the `allowance`, calls are not followed. Past the `ceiling`, the work is given up."""

    __slots__ = ("_most", "_outer_allowance", "allowance", "ceiling", "earned", "steps")

    def __init__(self) -> None:
        self.restart()

    def restart(self, *, is_blind: bool = False, spare: int = 0) -> None:
        self.steps = 0
        self.earned = 0
        self.allowance = spare or (limits.BLIND_STEPS if is_blind else limits.STEPS)
        self.ceiling = 2 * spare or limits.HARD_STEPS
        self._most = spare or limits.STEPS - 1
        self._outer_allowance: int | None = None

    def lift(self) -> None:
        """For tidying the state between entry points, which must not be left halfway."""
        self.restart(spare=sys.maxsize)

    @property
    def is_blind(self) -> bool:
        """Whether the entry point has only a small allowance, its arguments being unknown."""
        return (self.allowance if self._outer_allowance is None else self._outer_allowance) < limits.STEPS

    @property
    def is_used_up(self) -> bool:
        return self.steps > self.allowance

    @property
    def in_portion(self) -> bool:
        return self._outer_allowance is not None

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > self.ceiling:
            raise OutOfSteps

    def spend_on_doubt(self) -> None:
        """Pay for an undecided branch. A small allowance is so small that it need not."""
        if self.in_portion:
            # Code that sets up a model knows its settings. What keeps meeting unknowns is something else.
            self.ceiling -= limits.DOUBT_STEPS_IN_CALL
        elif self.allowance == limits.STEPS:
            self.steps += limits.DOUBT_STEPS

    def spend_on_fact(self, facts: int) -> None:
        self.spend(max(facts - limits.FREE_FACTS, 0))

    def earn(self, steps: int, *, extends: bool) -> None:
        """Known shapes show that following the code pays, so they may extend a small allowance."""
        self.earned += steps
        if extends and self.allowance < self._most:
            self.allowance = min(self.allowance + steps, self._most)
            self.ceiling = min(self.ceiling + steps, limits.HARD_STEPS)

    @contextmanager
    def portion(self, granted: int, *, extends: bool) -> Iterator[None]:
        """Narrower limits for one call. What it earns then goes to the whole."""
        allowance, ceiling, earned = self.allowance, self.ceiling, self.earned
        self.allowance = min(allowance, self.steps + granted)
        self.ceiling = min(ceiling, self.steps + 2 * granted)
        self._outer_allowance = allowance
        try:
            yield
        finally:
            gained, self.earned = self.earned - earned, earned
            self.allowance, self.ceiling, self._outer_allowance = allowance, ceiling, None
            self.earn(gained, extends=extends)


class FileBudget:
    """Hands out the budgets of a file's entry points: full ones at first, then only spare steps."""

    def __init__(self) -> None:
        self._steps = 0
        self._fruitless_steps = 0

    @property
    def is_used_up(self) -> bool:
        return self._steps > limits.FILE_STEPS or self._fruitless_steps > limits.FRUITLESS_FILE_STEPS

    @contextmanager
    def grant(self, budget: Budget, lines: int, *, is_blind: bool = False) -> Iterator[None]:
        """A budget for starting at code of so many lines."""
        budget.restart(is_blind=is_blind, spare=limits.SPARE_STEPS + lines if self.is_used_up else 0)
        try:
            yield
        finally:
            self._steps += budget.steps + limits.STARTING_STEPS
            self._fruitless_steps += max(budget.steps - (0 if budget.is_used_up else budget.earned), 0)
