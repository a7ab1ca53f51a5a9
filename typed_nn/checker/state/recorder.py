"""Gathers what all the runs learn about the file under check."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from typing import Protocol, TypeAlias, TypeVar

from typed_nn.checker.report import Failure, Observation, Requirements, Reveal
from typed_nn.checker.source.excerpts import span_of
from typed_nn.checker.state.diagnostic_log import Candidate
from typed_nn.checker.state.tally import Tally
from typed_nn.checker.values import display, losses
from typed_nn.checker.values.objects import Class, Function, Module, Value
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.values import Tensor, Unknown, unknown_tensor
from typed_nn.shapes.axes import Shape

Key = TypeVar("Key")

_SHAPES_KEPT = 4


_Worth: TypeAlias = tuple[bool, ...]


class Inputs(Enum):
    """Where the arguments of the code under way come from."""

    CALLER = auto()
    SYMBOLS = auto()
    DEFAULTS = auto()


class Place(Protocol):
    @property
    def is_under_proof(self) -> bool: ...

    is_entry: bool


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
        self.read_unknowns: set[Unknown] = set()  # See `Versions`.
        self.called: set[ast.AST] = set()
        self.tally = Tally()
        self._seen: dict[tuple[ast.AST, str], dict[str, _Worth]] = {}
        self.noted: list[tuple[dict[str, _Worth], str]] = []  # Each shape kept, and where.
        self._reasons: dict[tuple[ast.AST, str], Reason] = {}
        self._merged: dict[tuple[ast.AST, str], set[tuple[str, ...]]] = {}
        self._reveals: dict[ast.AST, dict[str, _Worth]] = {}
        self._descriptions: dict[tuple[Shape, str], tuple[str, bool]] = {}
        self.discarded: ast.expr | None = None  # The expression whose value the current statement drops.
        self.has_reveals = self._is_searching = False
        self.inputs = Inputs.CALLER
        self.in_run = False  # The command line and the files are known.
        self.muted = False  # A run is under way whose shapes are not the file's own.

    @contextmanager
    def muting(self) -> Iterator[None]:
        muted, self.muted = self.muted, True
        try:
            yield
        finally:
            self.muted = muted

    @contextmanager
    def searching(self) -> Iterator[None]:
        """The runs of a search count for the coverage, but their shapes are not shown."""
        before = self.observing, self._is_searching
        self.observing, self._is_searching = False, True
        try:
            yield
        finally:
            self.observing, self._is_searching = before

    def trusts(self, function: Function) -> bool:
        """Whether a caller should follow an annotated function's body, and not just go by its promise."""
        if function.module is not self.module or function.code.name == "__init__":
            return True
        name = function.qualified_name
        if name not in self.faulty:
            self.trusted.add(name)
        return name not in self.faulty

    def observe(self, node: ast.AST, kind: str, value: Value, frame: Place) -> None:
        if self.muted:
            return
        value = self._for_all_arguments(value)
        self._note(self._seen, (node, kind), value, frame)
        if type(value) is Tensor:
            key = node, self._described(value)[0]
            for reason in filter(None, map(losses.reason_for, losses.parts_of((value,)))):
                self._reasons[key] = reason
            self._merged.setdefault(key, set()).add(display.merged_axes(value))

    def reveal(self, node: ast.AST, value: Value, frame: Place) -> None:
        self.has_reveals = True
        if not self.muted and not self._is_searching:
            self._note(self._reveals, node, self._for_all_arguments(value), frame)

    def _for_all_arguments(self, value: Value) -> Value:
        """A shape that one instance has may be wrong for the next, so only that it is a tensor is shown."""
        if self.inputs is not Inputs.DEFAULTS:
            return value
        reason = Reason(Cause.ARGUMENT, "it is known only for certain arguments of the constructor")
        return unknown_tensor(value.library, reason) if type(value) is Tensor else None

    def _note(self, table: dict[Key, dict[str, _Worth]], key: Key, value: Value, frame: Place) -> None:
        """Whole shapes are shown first, then those of a function's own proof, of callers, and its own."""
        text, is_whole = self._described(value)
        if text:
            is_general = self.inputs is not Inputs.DEFAULTS
            worth = (
                is_general,
                is_whole,
                frame.is_under_proof,
                self.inputs is Inputs.CALLER,
                self.in_run,
                frame.is_entry and self.inputs is not Inputs.CALLER,
            )
            shapes = table.setdefault(key, {})
            if text not in shapes:
                self.noted.append((shapes, text))
            shapes[text] = max(shapes.get(text, ()), worth)

    def forget(self, since: int) -> None:
        """Drop the shapes that were `noted` in a pass which is about to be made again."""
        while len(self.noted) > since:
            shapes, text = self.noted.pop()
            del shapes[text]

    def _described(self, value: Value) -> tuple[str, bool]:
        """How the value is shown, and whether all of its shapes are known."""
        if type(value) is not Tensor:
            return display.show(value), display.is_whole(value)
        key = value.shape, value.library
        if key not in self._descriptions:
            self._descriptions[key] = display.show(value), display.is_whole(value)
        return self._descriptions[key]

    def observations(self) -> Iterator[tuple[Observation, Reason | None]]:
        """Each with the reason for a lost part of its shapes, if they have one."""
        for (node, kind), shapes in self._seen.items():
            if shapes:
                best = _best(shapes)
                reason = next(filter(None, (self._reasons.get((node, text)) for text in best)), None)
                readings = {one for text in best for one in self._merged.get((node, text), ())}
                merged = readings.pop() if len(readings) == 1 else ()
                yield Observation(span_of(self.module.path, node), kind, best, merged=merged), reason

    def reveals(self) -> tuple[Reveal, ...]:
        found = (
            Reveal(span_of(self.module.path, n), " | ".join(_best(texts)))
            for n, texts in self._reveals.items()
            if texts
        )
        return tuple(sorted(found))


def _best(shapes: dict[str, _Worth]) -> tuple[str, ...]:
    if len(shapes) == 1:
        return tuple(shapes)
    best = max(shapes.values())
    return tuple(text for text, worth in shapes.items() if worth == best)[:_SHAPES_KEPT]
