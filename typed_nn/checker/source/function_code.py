"""What a `def` says by itself, before it is run."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeAlias

from typed_nn.checker import limits
from typed_nn.checker.source import private_names
from typed_nn.checker.source.mutations import Change, changes, statements_in
from typed_nn.checker.source.parameters import Parameters, default_nodes
from typed_nn.checker.source.parsing import dotted_name, last_name

Definition: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


class Code:
    """The parts of a definition that every function made from it shares."""

    def __init__(self, node: Definition, lines: Sequence[str]) -> None:
        self.node = node
        self.name = private_names.as_written(getattr(node, "name", "<lambda>"))
        self.parameters = Parameters.of_definition(node.args)
        self.defaults = default_nodes(node.args)
        self.decorators: Sequence[ast.expr] = getattr(node, "decorator_list", ())
        self._lines = lines

    def nodes_if_spelled(self, word: str) -> Iterator[ast.AST]:
        """The body's nodes, or none if the word is nowhere in its text. That only spares the walk."""
        lines = self._lines[self.node.lineno - 1 : self.node.end_lineno]
        return own_nodes(self.body if not lines or any(word in line for line in lines) else [])

    def reads_attribute(self, name: str) -> bool:
        nodes = (inner for node in self.nodes_if_spelled(name) for inner in _with_nested(node))
        return any(
            type(node) is ast.Attribute and node.attr == name and type(node.ctx) is ast.Load for node in nodes
        )

    @cached_property
    def body(self) -> list[ast.stmt]:
        node = self.node
        if isinstance(node, ast.Lambda):
            return [ast.copy_location(ast.Return(node.body), node.body)]
        return node.body[1:] if ast.get_docstring(node, clean=False) is not None else node.body

    @cached_property
    def formula(self) -> ast.expr | None:
        """What it returns, if that is its whole body and all its parameters are positional."""
        parameters = self.parameters
        is_plain = len(parameters.names) == len(parameters.positional) > 0 and not self.is_generator
        match self.body:
            case [ast.Return(value)] if is_plain and not (parameters.vararg or parameters.kwarg):
                return value
        return None

    @cached_property
    def is_generator(self) -> bool:
        return any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in self.nodes_if_spelled("yield"))

    @cached_property
    def words(self) -> frozenset[str]:
        """The names, attributes and keywords that it spells."""
        spelled = (
            getattr(node, field, None) for node in ast.walk(self.node) for field in ("id", "attr", "arg")
        )
        return frozenset(filter(None, spelled))

    @cached_property
    def globals(self) -> frozenset[str]:
        """The names that it may take from its module: all but its parameters and what it plainly assigns."""
        inner = list(ast.walk(self.node))
        assigned = (
            one for node in own_nodes(self.body) if isinstance(node, ast.Assign) for one in node.targets
        )
        own = {*self.parameters.names, *(one.id for one in assigned if isinstance(one, ast.Name))}
        declared = (name for node in inner if isinstance(node, ast.Global) for name in node.names)
        return frozenset({node.id for node in inner if isinstance(node, ast.Name)} - own).union(declared)

    @cached_property
    def optional(self) -> frozenset[str]:
        """The parameters that are None by default, and that the body compares with None."""
        tests = (node for node in self.nodes_if_spelled("None") if isinstance(node, ast.Compare))
        tested = {last_name(test.left) for test in tests if ast.unparse(test.comparators[0]) == "None"}
        return frozenset(
            name for name, node in self.defaults.items() if name in tested and ast.unparse(node) == "None"
        )

    @cached_property
    def has_branches(self) -> bool:
        return any(isinstance(node, (ast.If, ast.IfExp)) for node in self.nodes_if_spelled("if"))

    @cached_property
    def has_class_cell(self) -> bool:
        """Whether Python gives it the variable `__class__`, as it does where a method names `super`."""
        names = (node.id for node in ast.walk(self.node) if isinstance(node, ast.Name))
        return not {"super", "__class__"}.isdisjoint(names)

    @cached_property
    def is_placeholder(self) -> bool:
        """Whether the body only stands in for one that is elsewhere, as in a stub or an abstract method."""
        match self.body:
            case [ast.Expr(ast.Constant(value))]:
                return value is ...
            case [ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError")))]:
                return True
            case [] | [ast.Pass()]:
                return any(last_name(decorator).startswith("abstract") for decorator in self.decorators)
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
    def changes(self) -> list[Change]:
        return list(changes(statements_in(self.body, into_definitions=True)))

    @cached_property
    def changes_to_receiver(self) -> list[Change]:
        """What a method does to the attributes of `self`."""
        own = (
            change
            for change in self.changes
            if len(change.path) > 1 and change.path[0] in self.parameters.positional[:1]
        )
        return [change._replace(path=change.path[1:]) for change in own]

    @cached_property
    def is_long_bookkeeping(self) -> bool:
        """Whether it does much with its one argument, and then gives it back as it is."""
        inner, names = list(statements_in(self.body, into_definitions=False)), self.parameters.names
        results = {dotted_name(node.value) for node in inner if isinstance(node, ast.Return)}
        is_long = len(inner) > limits.SHORT_DECORATOR
        return (
            is_long and len(names) == 1 and results == {names} and Change(names, True) not in changes(inner)
        )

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
        if not isinstance(node, (Definition, ast.ClassDef)):
            pending += ast.iter_child_nodes(node)


def _with_nested(node: ast.AST) -> Iterable[ast.AST]:
    return ast.walk(node) if isinstance(node, Definition) else (node,)
