"""Gathers what all the runs learn about the file under check."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from typed_nn.checker import display, imports
from typed_nn.checker.findings import Candidate, qualified_name, span_of
from typed_nn.checker.heap import Value
from typed_nn.checker.joining import is_tuple
from typed_nn.checker.objects import Bound, Class, Collection, External, Function, Instance, Module
from typed_nn.checker.operators import Operator
from typed_nn.checker.report import Failure, Observation, Requirements, Reveal
from typed_nn.checker.run import OPAQUE, Frame, Run
from typed_nn.rules.values import Tensor, Unknown
from typed_nn.shapes.axes import Shape

Key = TypeVar("Key")

_SHAPES_KEPT = 4
_TENSOR_LIBRARIES = ("torch.nn.functional.", "torch.Tensor.", "torch.linalg.", "torch.fft.", "torch.ops.")
# Names that Python's own types share with tensors say nothing about an unknown receiver.
_AMBIGUOUS_METHODS = frozenset(
    {*dir(str), *dir(list), *dir(dict), *dir(set), "load", "save", "log", "device"}
)


class Recorder:
    def __init__(self, module: Module, observing: bool) -> None:
        self.module = module
        self.observing = observing
        self.candidates: list[Candidate] = []
        self.failures: list[Failure] = []
        self.requirements: list[Requirements] = []
        self.definitions: dict[ast.AST | Class, Function | Class] = {}
        self.faulty: set[str] = set()  # Annotated functions that break their promise. Callers go by it still.
        self.trusted: set[str] = set()  # Annotated functions whose bodies were followed for a caller.
        self.dead_ends = Counter[object]()  # How often a call of each function's code was given up.
        self.called: set[ast.AST] = set()
        self.operations: dict[ast.AST, bool] = {}
        self._seen: dict[tuple[ast.AST, str], dict[str, int]] = {}
        self._losses: dict[ast.AST, str] = {}
        self._reveals: dict[ast.AST, dict[str, int]] = {}
        self._descriptions: dict[tuple[Shape, str], tuple[str, bool]] = {}
        self._run: Run | None = None
        self.muted = False  # A run is under way whose shapes are not the file's own.

    @contextmanager
    def muting(self) -> Iterator[None]:
        muted, self.muted = self.muted, True
        try:
            yield
        finally:
            self.muted = muted

    def define(self, run: Run, value: Function | Class) -> None:
        """Keep a definition as a starting point, unless a function's body made it."""
        if all(frame.function is None for frame in run.stack):
            self.definitions[value.code.node if isinstance(value, Function) else value] = value

    def trusts(self, function: Function) -> bool:
        """Whether a caller should follow an annotated function's body, and not just go by its promise."""
        if function.module is not self.module or function.code.name == "__init__":
            return True
        name = qualified_name(function)
        if name not in self.faulty:
            self.trusted.add(name)
        return name not in self.faulty

    def enter(self, run: Run, frame: Frame) -> None:
        assert frame.function
        self._run, node = run, frame.function.code.node
        if run.doubt != OPAQUE:
            self.called.add(node)
        if self.observing:
            for argument in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs):
                self.observe(argument, "parameter", frame.scope.store.get(argument.arg))

    def observe(self, node: ast.AST, kind: str, value: Value) -> None:
        if self.observing and not self.muted:
            self._note(self._seen, (node, kind), value)

    def reveal(self, node: ast.AST, value: Value) -> None:
        if not self.muted:
            self._note(self._reveals, node, value)

    def _note(self, table: dict[Key, dict[str, int]], key: Key, value: Value) -> None:
        """A shape from a function's own proof is shown before its calls', unless parts are unknown."""
        text, is_whole = self._described(value)
        if text:
            contract = self._run.frame.contract if self._run else None
            worth = 2 * is_whole + bool(contract and contract.is_under_check)
            shapes = table.setdefault(key, {})
            shapes[text] = max(shapes.get(text, 0), worth)

    def _described(self, value: Value) -> tuple[str, bool]:
        if type(value) is not Tensor:
            return display.show(value), display.is_whole(value)
        key = value.shape, value.library
        if key not in self._descriptions:
            self._descriptions[key] = display.show(value), display.is_whole(value)
        return self._descriptions[key]

    def note_call(self, run: Run, node: ast.Call, function: Value, args: list[Value], result: Value) -> None:
        callee = function.function if isinstance(function, Bound) else function
        operands = [*args, function.receiver] if isinstance(function, Bound) else args
        if isinstance(callee, Function) and not callee.module.stub:
            self.observe(node, "operation", result)
        elif any(_tensors(result)) or (
            isinstance(result, Unknown) and _acts_on_tensors(run, node, callee, operands)
        ):
            self.note_operation(run, node, operands, result)

    def note_operation(self, run: Run, node: ast.expr, operands: Sequence[Value], result: Value) -> None:
        if self.muted:
            return
        whole = display.is_whole(result) or run.last_fault is node
        self.operations[node] = self.operations.get(node, False) or whole
        self.observe(node, "operation", result)
        if self.observing and not whole:
            tensors = [tensor for operand in operands for tensor in _tensors(operand)]
            if all(map(display.is_whole, tensors)):
                lost = [
                    value.reason
                    for value in (result, *operands)
                    if isinstance(value, Unknown) and value.reason
                ]
                if tensors or not lost or isinstance(result, External):
                    self._losses.setdefault(
                        node, lost[0] if lost else "a size depends on values that are not known"
                    )

    def note_unfinished(self, node: ast.AST, reason: str) -> None:
        """Code that was given up counts against the coverage."""
        self.operations[node] = False
        self._losses[node] = reason

    def observations(self) -> tuple[Observation, ...]:
        lost = {node: reason for node, reason in self._losses.items() if not self.operations[node]}
        seen = {**{(node, "operation"): {"Tensor[...]": 0} for node in lost}, **self._seen}
        found = []
        for (node, kind), shapes in seen.items():
            reason = lost.get(node, "") if kind == "operation" else ""
            found.append(
                Observation(span_of(self.module.path, node), kind, _best(shapes), reason, _remedy(reason))
            )
        return tuple(sorted(found))

    def reveals(self) -> tuple[Reveal, ...]:
        found = (
            Reveal(span_of(self.module.path, n), " | ".join(_best(texts)))
            for n, texts in self._reveals.items()
        )
        return tuple(sorted(found))


def _best(shapes: dict[str, int]) -> tuple[str, ...]:
    if len(shapes) == 1:
        return tuple(shapes)
    best = max(shapes.values())
    return tuple(text for text, worth in shapes.items() if worth == best)[:_SHAPES_KEPT]


def _remedy(reason: str) -> str:
    if not reason:
        return ""
    if reason.startswith("no rule for") or "no body" in reason:
        return "describe it in a stub, or follow it with assert_shape"
    if "argument" in reason and "no annotation" in reason:
        return "annotate the argument"
    return "state the shape with assert_shape or an annotation"


def _tensors(value: Value) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif is_tuple(value) or isinstance(value, Collection):
        items = value.items if isinstance(value, Collection) else value
        yield from (item for item in items[:8] if isinstance(item, Tensor))


def _acts_on_tensors(run: Run, node: ast.Call, callee: Value, operands: Sequence[Value]) -> bool:
    """Whether a call with an unknown result is a tensor operation, which the coverage must count."""
    if isinstance(callee, Operator):
        return callee.name not in ("item", "tolist", "backward")
    if isinstance(callee, Instance):
        return callee.cls.is_module
    if isinstance(callee, External) and callee.path.startswith(_TENSOR_LIBRARIES):
        return True
    if not isinstance(callee, Unknown) or run.discards is node:
        return False
    if any(isinstance(operand, Tensor) for operand in operands):
        return True
    if isinstance(callee, External) or not isinstance(node.func, ast.Attribute):
        return False
    name = node.func.attr
    return name not in _AMBIGUOUS_METHODS and isinstance(imports.named(run, "torch", name), Operator)
