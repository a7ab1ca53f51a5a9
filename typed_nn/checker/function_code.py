"""What a `def` says by itself, before it is run."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

from typed_nn.checker import limits, private_names
from typed_nn.checker.mutations import Change, changes, statements_in
from typed_nn.checker.objects import Module

if TYPE_CHECKING:
    from typed_nn.checker.signatures import Signature

Definition: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


class Code:
    """The parts of a definition that every function made from it shares."""

    def __init__(self, node: Definition, module: Module) -> None:
        spec = node.args
        self.node = node
        self.name = private_names.as_written(getattr(node, "name", "<lambda>"))
        self.positional = [argument.arg for argument in (*spec.posonlyargs, *spec.args)]
        self.by_keyword = {argument.arg for argument in (*spec.args, *spec.kwonlyargs)}
        self.parameters = [*self.positional, *(argument.arg for argument in spec.kwonlyargs)]
        self.vararg = spec.vararg.arg if spec.vararg else None
        self.kwarg = spec.kwarg.arg if spec.kwarg else None
        self.signature: Signature | None = None
        self._module = module

    @cached_property
    def body(self) -> list[ast.stmt]:
        node = self.node
        if isinstance(node, ast.Lambda):
            return [ast.copy_location(ast.Return(node.body), node.body)]
        return node.body[1:] if ast.get_docstring(node, clean=False) is not None else node.body

    @cached_property
    def is_generator(self) -> bool:
        lines = self._module.lines[self.node.lineno - 1 : self.node.end_lineno]
        if lines and not any("yield" in line for line in lines):
            return False
        return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own_nodes(self.body))

    @cached_property
    def is_placeholder(self) -> bool:
        """Whether the body only stands in for one that is elsewhere, as in a stub or an abstract method."""
        match self.body:
            case [ast.Expr(ast.Constant(value))]:
                return value is ...
            case [ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError")))]:
                return True
            case [] | [ast.Pass()]:
                decorators = getattr(self.node, "decorator_list", ())
                return any("abstract" in ast.unparse(decorator) for decorator in decorators)
        return False

    @cached_property
    def does_nothing(self) -> bool:
        """Whether it reads `def f(...) -> None: ...`, with no types for its arguments."""
        node = self.node
        is_typed = any(argument.annotation for argument in (*node.args.args, *node.args.kwonlyargs))
        returns = getattr(node, "returns", None)
        return (
            self.is_placeholder
            and not is_typed
            and isinstance(returns, ast.Constant)
            and returns.value is None
        )

    @cached_property
    def changes_to_receiver(self) -> list[Change]:
        """What a method does to the attributes of `self`."""
        found = changes(statements_in(self.body, into_definitions=True))
        own = (change for change in found if len(change.path) > 1 and [change.path[0]] == self.positional[:1])
        return [change._replace(path=change.path[1:]) for change in own]

    @cached_property
    def is_long_bookkeeping(self) -> bool:
        """Whether it does much with its one argument, and then gives it back as it is."""
        inner = list(statements_in(self.body, into_definitions=False))
        results = {ast.unparse(node) for node in inner if isinstance(node, ast.Return)}
        if len(inner) <= limits.DECORATOR_STATEMENTS or results != {
            f"return {name}" for name in self.parameters
        }:
            return False
        return len(results) == 1 and Change((self.parameters[0],), True) not in changes(inner)

    @cached_property
    def returns_a_value(self) -> bool:
        values = (node.value for node in own_nodes(self.body) if isinstance(node, ast.Return) and node.value)
        return any(not isinstance(value, ast.Constant) or value.value for value in values)


def own_nodes(body: list[ast.stmt]) -> Iterator[ast.AST]:
    """Every node of a body. Functions and classes defined in it are given, but not entered."""
    pending: list[ast.AST] = list(body)
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef):
            pending += ast.iter_child_nodes(node)
