"""Which unannotated names a file uses as integers, and so may be given a symbol.

`heads` counts as an integer where `heads`, `self.heads`, `cfg.heads` or `cfg["heads"]` stands beside `//`,
or is an argument that can only be an integer. Callees are looked up, so an alias counts and a namesake does
not. A constructor's uses are pooled with those of the classes beside it, which it hands its settings to.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from typed_nn.checker.evaluator import hooks
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.source.parsing import last_name
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Class, Function, Module, Scope


class _Uses(NamedTuple):
    integers: frozenset[str]
    counts: frozenset[str]
    objects: frozenset[str]  # Names that something is read from.


class IntegerUses:
    """Remembers its answers, so it is good for one check of a file."""

    def __init__(self) -> None:
        self._uses: dict[ast.AST | Module, _Uses] = {}
        self._readings: dict[Module, dict[str, dict[tuple[str, bool], None]]] = {}

    def integers(self, run: Run, function: Function) -> frozenset[str]:
        own = self._of_function(run, function)
        pooled = self._of_classes(run, function).integers if function.code.name == "__init__" else frozenset()
        return (own.integers | pooled) - own.objects

    def counts(self, run: Run, function: Function) -> frozenset[str]:
        """Those that a `range` takes."""
        return self._of_function(run, function).counts | self._of_classes(run, function).counts

    def read_from(self, module: Module, name: str) -> Iterable[tuple[str, bool]]:
        """What the file reads as `name.key` or `name["key"]`: each key, and whether it is an item."""
        if module not in self._readings:
            self._readings[module] = _readings(module.tree) if module.tree else {}
        return self._readings[module].get(name, ())

    def _of_function(self, run: Run, function: Function) -> _Uses:
        node = function.code.node
        if node not in self._uses:
            self._uses[node] = _uses(run, function.scope, [node])
        return self._uses[node]

    def _of_classes(self, run: Run, function: Function) -> _Uses:
        module = function.module
        if not function.method_of:
            return _uses(run, module, [])
        if module not in self._uses:
            own = [one for one in module.store.values() if isinstance(one, Class) and one.module is module]
            self._uses[module] = _uses(run, module, [cls.node for cls in own if cls.node])
        return self._uses[module]


def _uses(run: Run, scope: Scope, definitions: Iterable[ast.AST]) -> _Uses:
    integers, counts, objects = set[str](), set[str](), set[str]()
    for node in chain.from_iterable(map(ast.walk, definitions)):
        operands: Iterable[ast.expr] = ()
        match node:
            case ast.BinOp(left, ast.FloorDiv(), right):
                operands = [right] if isinstance(left, ast.BinOp) else [left, right]
            case ast.AnnAssign(target, annotation) if imports.static_value(run, scope, annotation) is int:
                operands = [target]
            case ast.Call(called, args) if args:
                callee = imports.static_value(run, scope, called)
                if callee is range:
                    counts.update(name for bound in args[:2] for name in _names(bound))
                operands = hooks.integer_arguments(node, callee) or ()
            case ast.Attribute(ast.Name(name)) | ast.Subscript(ast.Name(name)):
                objects.add(name)
        integers.update(name for operand in operands for name in _names(operand))
    return _Uses(frozenset(integers | counts), frozenset(counts), frozenset(objects))


def _names(node: ast.expr) -> Iterator[str]:
    match node:
        case ast.Name(name) | ast.Attribute(attr=name) | ast.Subscript(slice=ast.Constant(str(name))):
            yield name
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult(), right):
            yield from (*_names(left), *_names(right))


def _readings(tree: ast.Module) -> dict[str, dict[tuple[str, bool], None]]:
    """By the name of what is read from. A method, or an attribute that is itself read from, is no setting."""
    found: dict[str, dict[tuple[str, bool], None]] = {}
    passed_over: set[ast.AST] = set()
    for node in ast.walk(tree):
        match node:
            case ast.Call(called):
                passed_over.add(called)
            case ast.Attribute(owner, key):
                passed_over.add(owner)
                if node not in passed_over and isinstance(owner, (ast.Name, ast.Attribute)):
                    found.setdefault(last_name(owner), {})[key, False] = None
            case ast.Subscript(ast.Name() | ast.Attribute() as owner, ast.Constant(str(key))):
                found.setdefault(last_name(owner), {})[key, True] = None
    return found
