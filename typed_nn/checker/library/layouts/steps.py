"""One call of an operator, as the code that carries layouts and the suspicions see it."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import NamedTuple

from typed_nn.checker.evaluator.hooks import Application
from typed_nn.checker.state.run import Run
from typed_nn.rules.basics import open_at
from typed_nn.rules.layouts import Axis, Layout, Order
from typed_nn.rules.values import Tensor


class Meeting(NamedTuple):
    """An axis of one operand is paired, item by item, with an axis of another."""

    left: Tensor
    left_at: int
    right: Tensor
    right_at: int

    @property
    def axes(self) -> tuple[Axis, Axis]:
        return self.left.layout.axes[self.left_at], self.right.layout.axes[self.right_at]

    def flipped(self) -> Meeting:
        return Meeting(self.right, self.right_at, self.left, self.left_at)


class Step:
    """`arguments` are the rule's. `outputs` are the tensors that it has made."""

    __slots__ = ("arguments", "call", "meetings", "name", "outputs", "run", "summed")

    def __init__(self, run: Run, call: Application, outputs: list[Tensor]) -> None:
        self.run = run
        self.call = call
        self.name = call.name
        self.arguments = call.arguments
        self.outputs = outputs
        self.meetings: list[Meeting] = []
        self.summed: list[Axis] = []  # The axes that the operator has reduced or contracted.

    @property
    def input(self) -> Tensor:
        """The first of the arguments that is a tensor."""
        for name in ("input", "tensor", "query", "log_probs"):
            if type(value := self.arguments.get(name)) is Tensor:
                return value
        return self.tensors[0]

    @property
    def tensors(self) -> list[Tensor]:
        return [value for value in self.arguments.values() if type(value) is Tensor]

    @property
    def output(self) -> Tensor:
        return self.outputs[0]

    def tensor(self, name: str) -> Tensor | None:
        value = self.arguments.get(name)
        return value if type(value) is Tensor else None

    def position(self, tensor: Tensor, dim: object) -> int | None:
        """Where a dim is in the tensor's shape, if that is known."""
        count, gap = len(tensor.shape), open_at(tensor.shape)
        if not isinstance(dim, int) or not -count <= dim < count:
            return None
        position = dim % count
        return position if gap is None or (position < gap if dim >= 0 else position > gap) else None

    def give(self, axes: Sequence[Axis], order: Order | None = None, trait: object = None) -> None:
        """Set the layout of each output that has so many axes."""
        for output in self.outputs:
            if len(output.shape) == len(axes):
                output.layout = Layout(tuple(axes), order, trait)

    def mark(self, trait: object) -> None:
        for output in self.outputs:
            output.layout = output.layout._replace(trait=trait)

    def meet(self, left: Tensor, left_at: int, right: Tensor, right_at: int) -> None:
        first, second = left.layout.axes[left_at], right.layout.axes[right_at]
        if first is not second and left.shape[left_at] != 1 and right.shape[right_at] != 1:
            self.meetings.append(Meeting(left, left_at, right, right_at))

    def spelled(self, count: int) -> Sequence[ast.expr | None]:
        """How the code wrote the `count` sizes that the call ends in."""
        node = self.run.frame.node
        if isinstance(node, ast.Call) and node.args and not self.run.frame.module.stub:
            last = node.args[-1]
            written = last.elts if isinstance(last, (ast.Tuple, ast.List)) else node.args
            if len(written) == count and ast.Starred not in map(type, written):
                return written
        return [None] * count
