"""What a `for` statement says by itself, before it is run."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cached_property

from typed_nn.checker.source.mutations import statements_in


class LoopCode:
    def __init__(self, node: ast.For | ast.AsyncFor) -> None:
        self.node = node

    @cached_property
    def has_way_out(self) -> bool:
        inner = statements_in(self.node.body, into_definitions=False)
        return any(isinstance(statement, (ast.Break, ast.Return)) for statement in inner)

    @cached_property
    def waits_for_counter(self) -> bool:
        """Whether the body has a part like `if step > warm_up:`, which an unknown counter would hide."""
        for statement in self.node.body:
            match statement, self.node.target:
                case ast.If(test), ast.Name(counter):
                    for one in ast.walk(test):
                        match one:
                            case ast.Compare(ast.Name(name), [ast.Gt() | ast.GtE()]) if name == counter:
                                return True
        return False

    @cached_property
    def temporaries(self) -> frozenset[str]:
        """The variables that a pass sets before it reads them, so that no pass gets them from the last."""
        read = set(_reads_before_writes(self.node.body, set(_names_bound(self.node.target))))
        names = (one.id for one in ast.walk(self.node) if isinstance(one, ast.Name))
        return frozenset(names) - read


def _names_bound(target: ast.expr) -> Iterator[str]:
    if isinstance(target, ast.Name):
        yield target.id
    for part in target.elts if isinstance(target, (ast.Tuple, ast.List)) else ():
        yield from _names_bound(part)


def _reads_before_writes(body: list[ast.stmt], written: set[str]) -> Iterator[str]:
    """`written` gains the names that the statements are sure to set."""

    def reads(*nodes: ast.AST) -> list[str]:
        names = (one for node in nodes for one in ast.walk(node) if isinstance(one, ast.Name))
        return [one.id for one in names if one.id not in written and not isinstance(one.ctx, ast.Store)]

    for statement in body:
        match statement:
            case ast.Assign(targets, value):
                yield from reads(value, *targets)
                written.update(name for target in targets for name in _names_bound(target))
            case ast.If(test, if_true, if_false):
                yield from reads(test)
                first, second = set(written), set(written)
                yield from _reads_before_writes(if_true, first)
                yield from _reads_before_writes(if_false, second)
                written |= first & second
            case ast.For(target, iterable, inner, []):
                yield from reads(iterable, target)
                yield from _reads_before_writes(inner, written | set(_names_bound(target)))
            case ast.With(items, inner):
                yield from reads(*items)
                yield from _reads_before_writes(inner, set(written))
            case _:  # `n += 1` reads the name that it stores.
                names = (one.id for one in ast.walk(statement) if isinstance(one, ast.Name))
                yield from (name for name in names if name not in written)
