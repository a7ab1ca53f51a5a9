"""One pass through code, from one entry point."""

from __future__ import annotations

from typing import TypeAlias, TypeVar

from typed_nn.checker.state.budget import Budget
from typed_nn.checker.state.diagnostic_log import DiagnosticLog
from typed_nn.checker.state.frames import Frame, Handler, user_frame
from typed_nn.checker.state.importer import Importer, RunImports
from typed_nn.checker.state.inferring_judge import InferringJudge
from typed_nn.checker.state.judge import Judge
from typed_nn.checker.state.path import OPAQUE, Path
from typed_nn.checker.state.recorder import Recorder
from typed_nn.checker.state.scenario import Scenario
from typed_nn.checker.state.versions import Versions
from typed_nn.checker.values.heap import Heap
from typed_nn.checker.values.objects import Collection, Module, Obj, Value
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.values import Unknown

State = TypeVar("State")
Read: TypeAlias = tuple[Obj, str | None]  # A variable of an outer scope, or a function that ran.


class Run:
    """What every function of the evaluator is handed. Each part has one concern, and a file of its own."""

    __slots__ = (
        *("_states", "budget", "diagnostics", "frame", "handlers", "heap", "importer", "imports"),
        *("judge", "path", "reads", "recorder", "side_effects", "stack", "versions"),
    )

    def __init__(self, importer: Importer, module: Module, recorder: Recorder | None = None) -> None:
        self.importer = importer
        self.imports = RunImports()
        self.heap = Heap()
        read = (recorder or module).read_unknowns
        self.versions = Versions(self.heap, importer.tensor_versions, importer.unknown_versions, read)
        self.path = Path()
        self.budget = Budget()
        self.recorder = recorder
        self.diagnostics = DiagnosticLog(recorder.module if recorder else None)
        self.stack: list[Frame] = []
        self.reads: list[Read] | None = None  # Kept while a call is being remembered.
        self.side_effects = 0  # How often something was used that a remembered call would miss.
        self.handlers: list[Handler] = []
        self.push(Frame(module, module))
        self.begin_entry_point()

    def begin_entry_point(self, scenario: Scenario | None = None) -> None:
        """Drop what was required and noted so far. The heap and the path stay as they are."""
        parts = self.path, self.budget, self.stack, self.versions, self.importer.defaults
        self.judge = InferringJudge(*parts).within(scenario) if scenario else Judge(*parts)
        self.diagnostics.candidates, self.diagnostics.raised = [], []
        self._states: dict[object, object] = {}

    def state(self, kind: type[State]) -> State:
        """This entry point's one instance of a class, in which a lint or a library keeps its own notes.

        A call that uses them is not remembered, unless the class says that it `is_incidental`.
        """
        self.side_effects += not hasattr(kind, "is_incidental")
        found = self._states.get(kind)
        if not isinstance(found, kind):
            found = self._states[kind] = kind()
        return found

    def push(self, frame: Frame) -> None:
        frame.forks, frame.is_entry = self.path.forks, len(self.stack) == 1
        frame.recorder = self.recorder if frame.module is self.diagnostics.checked else None
        self.stack.append(frame)
        self.frame = frame

    def pop(self) -> None:
        self.stack.pop()
        self.frame = self.stack[-1]

    @property
    def progress(self) -> int:
        """How far an entry point has got, in a measure that is the same for arguments of any rank."""
        return self.judge.scenario.operations if self.judge.scenario else 0

    def user_frame(self) -> Frame:
        return user_frame(self.stack)

    def reason(self, cause: Cause, text: str) -> Reason:
        """A reason whose place is the operation under way."""
        frame = user_frame(self.stack)
        return Reason(cause, text, frame.module.path, frame.node)

    def unknown(self, cause: Cause, text: str) -> Unknown:
        return Unknown(self.reason(cause, text))

    def earn(self, steps: int) -> None:
        """Under a condition that is not understood nothing is reported, so shapes there earn nothing."""
        if self.path.doubt != OPAQUE:
            self.budget.earn(steps)

    def new_list(self, items: tuple[Value, ...], kind: str = "list") -> Collection:
        return Collection(self.heap, items, kind)
