"""The call stack."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import NamedTuple

from typed_nn.checker.state.join_points import JoinPoint
from typed_nn.checker.state.recorder import Recorder
from typed_nn.checker.values.objects import Collection, Function, Module, Scope, Signature, Value
from typed_nn.rules.matching import Bindings


class Contract:
    """One call's bindings. The function that `is_being_proved` is held to its promise for all sizes."""

    __slots__ = ("bindings", "broken", "faults", "is_being_proved", "signature")

    def __init__(self, signature: Signature, bindings: Bindings, faults: int) -> None:
        self.signature = signature
        self.bindings = bindings
        self.faults = faults  # How many the run had met when the call began.
        self.broken = False
        self.is_being_proved = False


class Handler(NamedTuple):
    """An `except` clause that is waiting, or a `cleanup`. One that `reraises` hides no mistake."""

    catches: Value
    point: JoinPoint
    reraises: bool = False
    cleanup: Callable[[], bool] | None = None


class Frame:
    """One activation of a function, class body or module. `node` is the operation under way.

    It has a `recorder` if its code is in the file under check.
    """

    __slots__ = (
        *("contract", "forks", "function", "is_entry", "loops", "module", "node", "outer_names"),
        *("receiver", "recorder", "returns", "scope", "yields"),
    )

    def __init__(self, module: Module, scope: Scope, function: Function | None = None) -> None:
        self.module = module
        self.scope = scope
        self.function = function
        self.node: ast.AST | None = None
        self.receiver: Value = None
        self.recorder: Recorder | None = None
        self.forks = 0
        self.is_entry = False
        self.returns: JoinPoint | None = None
        self.loops: tuple[JoinPoint, JoinPoint] | None = None  # Where `break` and `continue` go.
        self.yields: Collection | None = None
        self.contract: Contract | None = None
        self.outer_names: dict[str, Scope] | None = None

    def observe(self, node: ast.AST, kind: str, value: Value) -> None:
        if self.recorder and self.recorder.observing:
            self.recorder.observe(node, kind, value, self)

    @property
    def is_under_proof(self) -> bool:
        return self.contract is not None and self.contract.is_being_proved


def user_frame(stack: Sequence[Frame]) -> Frame:
    """The deepest frame that is not in a stub."""
    for frame in reversed(stack):
        if not frame.module.stub:
            return frame
    return stack[-1]
