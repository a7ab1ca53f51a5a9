"""Which unannotated names a file uses as integers, and so may be given a symbol."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from typed_nn.checker.objects import Class, Function

_TAKE_TWO_INTEGERS = frozenset({"Linear", "Embedding", "Conv1d", "Conv2d", "Conv3d", "LSTM", "GRU", "range"})
# Alone, an argument of these may be a whole shape.
_TAKE_SIZES = frozenset({"zeros", "ones", "empty", "rand", "randn", "view", "reshape", "expand"})


class _Uses(NamedTuple):
    integers: frozenset[str]
    counts: frozenset[str]
    objects: frozenset[str]


def used_as_integers(function: Function) -> frozenset[str]:
    """`heads`, for `heads`, `self.heads`, `cfg.heads` or `cfg["heads"]` where only an integer can stand."""
    node = function.code.node
    if function.code.name != "__init__":
        return _uses(node).integers - _uses(node).objects
    return (
        _uses(node).integers.union(*(uses.integers for uses in _of_classes(function))) - _uses(node).objects
    )


def used_as_counts(function: Function) -> frozenset[str]:
    """Those that a `range` takes, in the function or in the classes beside it."""
    return _uses(function.code.node).counts.union(*(uses.counts for uses in _of_classes(function)))


def _of_classes(function: Function) -> Iterator[_Uses]:
    for value in function.module.store.values() if function.method_of else ():
        if isinstance(value, Class) and value.module is function.module:
            yield _uses(value.node)


@lru_cache(maxsize=256)
def _uses(definition: ast.AST) -> _Uses:
    integers, counts, objects = set[str](), set[str](), set[str]()
    for node in ast.walk(definition):
        names = [name for operand in _integers(node) for name in _names(operand)]
        integers.update(names)
        match node:
            case ast.Call(ast.Name("range")):
                counts.update(names)
            case ast.Attribute(ast.Name(name)) | ast.Subscript(ast.Name(name)):
                objects.add(name)
    return _Uses(frozenset(integers), frozenset(counts), frozenset(objects))


def _integers(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.BinOp(left, ast.FloorDiv(), right):
            return [right] if isinstance(left, ast.BinOp) else [left, right]
        case ast.AnnAssign(target, ast.Name("int")):
            return [target]
        case ast.Call(called, args):
            name = getattr(called, "attr", None) or getattr(called, "id", "")
            if name in _TAKE_TWO_INTEGERS:
                return args[:2]
            if name in _TAKE_SIZES and args:
                return args if len(args) > 1 else getattr(args[0], "elts", [])
    return []


def _names(node: ast.expr) -> Iterator[str]:
    match node:
        case ast.Name(name) | ast.Attribute(attr=name) | ast.Subscript(slice=ast.Constant(str(name))):
            yield name
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult(), right):
            yield from (*_names(left), *_names(right))
