"""What a run has found so far."""

from __future__ import annotations

import ast
from collections.abc import Hashable
from typing import NamedTuple

from typed_nn.checker.report import Finding, Span
from typed_nn.checker.state.path import Arms
from typed_nn.checker.values.objects import Function, Module
from typed_nn.shapes.sizes import Dim


class AnnotatedCall(NamedTuple):
    """A call of a function with shape annotations, and the sizes that its names were bound to."""

    span: Span
    caller: str
    subject: str
    function: Function
    sizes: dict[str, Dim]


class Candidate(NamedTuple):
    """A finding as first placed. One that arose inside annotated `calls` may belong at the outermost.

    It arose in these `arms`, after so much `progress`. It needs the `defaults` that are named, if any are.
    """

    finding: Finding
    calls: tuple[AnnotatedCall, ...]
    depth: int
    clash: Hashable  # What clashes under a signature, so that it is told once in each function.
    arms: Arms = ()
    progress: int = 0
    defaults: str = ""

    @property
    def is_suspect(self) -> bool:
        return self.finding.code == "shape-suspect"

    @property
    def is_fault(self) -> bool:
        """Only a fault ends the search for others. A suspect may be deliberate, and must hide none."""
        return not self.is_suspect and self.finding.code != "shape-unknown"

    @property
    def stops_a_run(self) -> bool:
        return self.is_fault and self.finding.code != "shape-annotation"


class DiagnosticLog:
    """The counts only grow, so comparing one before and after a step tells what happened in it."""

    __slots__ = (
        *("candidates", "checked", "faults", "gaps", "last_fault", "operations", "raised", "refused"),
        *("risks", "withheld"),
    )

    def __init__(self, checked: Module | None) -> None:
        self.checked = checked  # The module that findings are placed in. A run of an import has none.
        self.candidates: list[Candidate] = []
        self.withheld: list[Candidate] = []  # Under an opaque condition, until the other arms are known.
        self.faults = 0
        self.last_fault: ast.AST | None = None
        self.raised: list[int] = []  # The progress after which a call that every path makes could only raise.
        self.gaps = 0  # How often something was not followed, and so may have raised.
        self.risks = 0  # How often Python got a value that is not known, and so may have raised.
        self.operations = 0  # On tensors. Any may fail on its elements, or for want of memory.
        self.refused = ""  # A function that the top level called with arguments that do not suit it.
