"""The state of one pass through code, from one starting point."""

from __future__ import annotations

import ast
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from typed_nn.checker.budget import Budget
from typed_nn.checker.heap import Heap, Value
from typed_nn.checker.judge import Judge
from typed_nn.checker.objects import Collection, Function, Module, Scope
from typed_nn.rules.values import Device
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.facts import Facts

if TYPE_CHECKING:
    from typed_nn.checker.contracts import Contract
    from typed_nn.checker.exceptions import Handler
    from typed_nn.checker.findings import Candidate
    from typed_nn.checker.imports import Importer
    from typed_nn.checker.join_points import JoinPoint
    from typed_nn.checker.recorder import Recorder
    from typed_nn.checker.summary import Trace

# How far a path is from being certain to run.
SURE = 0  # All its conditions are facts.
GUARDED = 1  # It lies behind an early exit that is not understood: only the impossible is reported.
OPAQUE = 2  # It lies under a condition that is not understood: nothing is reported.


class PathEnded(Exception):
    """The current path goes no further: it raised, or its conditions cannot hold."""


class Path(NamedTuple):
    facts: Facts
    truths: dict[object, object]
    doubt: int


class Frame:
    """One activation of a function, class body or module. `node` is the operation under way."""

    __slots__ = (
        "contract",
        "forks",
        "function",
        "loops",
        "module",
        "node",
        "outer_names",
        "receiver",
        "returns",
        "scope",
        "yields",
    )

    def __init__(self, module: Module, scope: Scope, function: Function | None = None) -> None:
        self.module = module
        self.scope = scope
        self.function = function
        self.node: ast.AST | None = None
        self.receiver: Value = None
        self.forks = 0
        self.returns: JoinPoint | None = None
        self.loops: tuple[JoinPoint, JoinPoint] | None = None
        self.yields: Collection | None = None
        self.contract: Contract | None = None
        self.outer_names: dict[str, Scope] | None = None


class Run:
    """`truths` is what the path assumes of unknown conditions and of forks. It is never changed in place."""

    def __init__(self, importer: Importer, module: Module, recorder: Recorder | None = None) -> None:
        self.importer = importer
        self.replacements = importer.replacements
        self.recorder = recorder
        self.watched = recorder.module if recorder else None
        self.heap = Heap()
        self.frame = Frame(module, module)
        self.stack = [self.frame]
        self.judge = Judge(self)
        self.facts = Facts()
        self.truths: dict[object, object] = {}
        self.doubt = SURE
        self.forks = 0
        self.departures: list[tuple[JoinPoint, int]] = []
        self.handlers: list[Handler] = []
        self.candidates: list[Candidate] = []
        self.withheld: list[Candidate] = []
        self.met: dict[Module, None] = {}
        self.trail_of_modules: list[Module] | None = None  # Those on the way of an import being looked up.
        self.entered: set[object] | None = None  # The code of each function that ran, where that is wanted.
        self.originals: dict[Value, Value] = {}  # For each later state of a tensor, the first.
        self.budget = Budget()
        self.dead_ends = recorder.dead_ends if recorder else Counter[object]()
        self.gaps = 0  # How often something was not followed.
        self.refused = ""  # A function that the top level called with arguments that do not suit it.
        self.failures = 0
        self.last_fault: ast.AST | None = None
        self.size_tests = 0  # How many comparisons of sizes were decided.
        self.deciding_test: ast.expr | None = None
        self.discards: ast.expr | None = None  # The expression whose value the current statement drops.
        self.single_outputs: set[Value] = set()
        self.resized: dict[Value, tuple[Value, Candidate | None]] = {}
        self.trace: Trace | None = None

    @property
    def path(self) -> Path:
        return Path(self.facts, self.truths, self.doubt)

    @path.setter
    def path(self, path: Path) -> None:
        self.facts, self.truths, self.doubt = path

    def earn(self, steps: int) -> None:
        self.budget.earn(steps, extends=self.doubt != OPAQUE)

    def set_defaults(self, *, dtype: DType | None = None, device: Device | None = None) -> None:
        """torch's defaults are global, so they live in the heap, where importers and later runs find them."""
        for key, value in ((DType, dtype), (Device, device)):
            if value is not None:
                self.heap.write(self.importer.defaults, key, value)

    def push(self, frame: Frame) -> None:
        frame.forks = self.forks
        self.stack.append(frame)
        self.frame = frame

    def pop(self) -> None:
        self.stack.pop()
        self.frame = self.stack[-1]

    def user_frame(self) -> Frame:
        """The deepest frame that is not in a stub."""
        return next((frame for frame in reversed(self.stack) if not frame.module.stub), self.frame)

    def new_list(self, items: tuple[Value, ...], kind: str = "list") -> Collection:
        return Collection(self.heap, items, kind)
