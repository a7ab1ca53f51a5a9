"""What is assumed on the way to the current statement, and how sure it is to run."""

from __future__ import annotations

import ast
from typing import NamedTuple, TypeAlias

from typed_nn.shapes.facts import Facts

# The doubt of a path: how far it is from being certain to run.
CERTAIN = 0  # All its conditions are facts.
POSSIBLE = 1  # It lies behind an early exit, a flag or a test on data. Only the impossible is reported.
OPAQUE = 2  # It lies under a condition that is not understood. Nothing is reported.


class PathEnded(Exception):
    """The current path goes no further: it raised, or its conditions cannot hold."""


class Arm(NamedTuple):
    """One way through a branch, which is the same in each run. `flags` says what it takes them to be.

    One that `is_borrowed` tests a flag in another object's code. That object was given sizes too, which
    may not be meant for each of its flags.
    """

    node: ast.AST | None
    way: int
    flags: str
    is_borrowed: bool


Arms: TypeAlias = tuple[Arm, ...]


class PathCondition(NamedTuple):
    facts: Facts
    assumptions: dict[object, object]
    doubt: int


class Exit(NamedTuple):
    """A path that waits at a join point further on, and the doubt that its leaving casts on the rest."""

    join_point: int
    doubt: int


class Path:
    """`facts` are about sizes. `assumptions` give the outcome of unknown conditions, and of earlier forks.

    Neither is ever changed in place, so saving the `condition` costs nothing.
    """

    __slots__ = ("arms", "assumptions", "doubt", "exits", "facts", "forks", "infers", "shape_tests")

    def __init__(self) -> None:
        self.facts = Facts()
        self.assumptions: dict[object, object] = {}
        self.doubt = CERTAIN
        self.forks = 0  # How many undecided branches and loops enclose the statement.
        self.exits: list[Exit] = []
        self.infers = False  # It starts from free arguments, under no signature.
        self.arms: Arms = ()  # Those that the statement lies in. What follows an early exit is one too.
        self.shape_tests: set[object] = set()  # The unknown conditions whose arms have given other shapes.

    @property
    def is_judged(self) -> bool:
        """Whether a fault here can be a finding by itself."""
        return self.doubt != OPAQUE and not any(arm.is_borrowed for arm in self.arms)

    @property
    def condition(self) -> PathCondition:
        return PathCondition(self.facts, self.assumptions, self.doubt)

    @condition.setter
    def condition(self, condition: PathCondition) -> None:
        self.facts, self.assumptions, self.doubt = condition
