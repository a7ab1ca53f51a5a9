"""What a body may change, read off its syntax.

`self.cache = x` is the change `("self", "cache")` that rebinds, and `self.rows.append(x)` one that alters.
They say what to havoc when the body may run, but is not followed.
"""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from typed_nn.checker.source.parsing import dotted_name, inner_statements, last_name

# Python's own. A library adds those of its classes.
_TAKING = ("pop", "popleft", "popitem", "setdefault")  # These are called for their results, too.
MUTATING_METHODS = {
    *("append", "appendleft", "extend", "extendleft", "insert", "add", "update", "subtract", "__setitem__"),
    *("remove", "discard", "clear", "sort", "reverse", "rotate", "move_to_end", "__delitem__", *_TAKING),
    *("difference_update", "intersection_update", "symmetric_difference_update"),
}
RESETTING_METHODS: dict[str, str] = {}  # Each acts like an assignment to this attribute of its receiver.
RESETTING_ARGUMENTS: dict[str, str] = {}  # The same for what these functions, or keywords, are given.
ATTRIBUTE_SETTERS: set[str] = set()  # Methods that act like `setattr(self, name, ...)`.
ANY_ITEM = "[]"  # In a path, for a subscript.


class Change(NamedTuple):
    """`path` is a dotted name. It is bound anew, or else the object that it names is changed.

    One that `augments`, as `+=` does, binds it to what was made from its old value.
    """

    path: tuple[str, ...]
    rebinds: bool
    augments: bool = False


def statements_in(body: Iterable[ast.AST], *, into_definitions: bool) -> Iterator[ast.AST]:
    for statement in body:
        yield statement
        if into_definitions or not isinstance(
            statement, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
        ):
            yield from statements_in(inner_statements(statement), into_definitions=into_definitions)


def _path(node: ast.expr, *, is_owner: bool = False) -> tuple[str, ...]:
    """At the end of a path, a container stands for its items."""
    if isinstance(node, ast.Attribute):
        return (*owner, node.attr) if (owner := _path(node.value, is_owner=True)) else ()
    if isinstance(node, ast.Subscript):
        owner = _path(node.value, is_owner=is_owner)
        return (*owner, ANY_ITEM) if owner and is_owner else owner
    return (node.id,) if isinstance(node, ast.Name) else ()


def _targets(node: ast.expr) -> Iterator[Change]:
    if isinstance(node, (ast.Tuple, ast.List)):
        for element in node.elts:
            yield from _targets(element.value if isinstance(element, ast.Starred) else element)
    elif path := _path(node):
        yield Change(path, not isinstance(node, ast.Subscript))


def changes(statements: Iterable[ast.AST]) -> Iterator[Change]:
    for statement in statements:
        match statement:
            case ast.Assign(targets=targets) | ast.Delete(targets=targets):
                for target in targets:
                    yield from _targets(target)
            case ast.For(target=target) | ast.AnnAssign(target, _, ast.expr()):
                yield from _targets(target)
            case ast.AugAssign(target=target):
                yield from (change._replace(augments=True) for change in _targets(target))
            case ast.With(items=items):
                for item in items:
                    yield from _targets(item.optional_vars) if item.optional_vars else ()
        call, is_for_effect = getattr(statement, "value", None), isinstance(statement, (ast.Expr, ast.Return))
        while isinstance(call, ast.Call):
            yield from _made_by(call, is_for_effect)
            call, is_for_effect = getattr(call.func, "value", None), False


def _made_by(call: ast.Call, is_for_effect: bool) -> Iterator[Change]:
    # An argument goes by its keyword, or else by the name of the function.
    arguments: list[tuple[str | None, ast.expr]] = [(keyword.arg, keyword.value) for keyword in call.keywords]
    arguments += [(last_name(call.func), argument) for argument in call.args]
    for word, argument in arguments:
        if word in RESETTING_ARGUMENTS and _path(argument):
            yield _assignment(argument, RESETTING_ARGUMENTS[word])
    match call:
        case ast.Call(ast.Name("setattr" | "delattr"), [owner, name, *_]) if path := _path(owner):
            yield _assignment(owner, name.value) if isinstance(name, ast.Constant) else Change(path, False)
        case ast.Call(ast.Attribute(owner, method), args) if path := _path(owner):
            if method in ATTRIBUTE_SETTERS and args and isinstance(args[0], ast.Constant):
                yield _assignment(owner, args[0].value)
            elif method in RESETTING_METHODS:
                yield _assignment(owner, RESETTING_METHODS[method])
            elif method in (MUTATING_METHODS if is_for_effect else _TAKING):
                yield Change(path[:-1] if path[-1] == "__dict__" else path, False)


def _assignment(owner: ast.expr, attribute: object) -> Change:
    return Change((*_path(owner, is_owner=True), str(attribute)), True)


def callees(function: ast.AST) -> list[tuple[str, ...]]:
    """The dotted names that a function calls, whose changes are its own too."""
    found: list[tuple[str, ...]] | None = function.__dict__.get("callees")
    if found is None:
        paths = (dotted_name(node.func) for node in ast.walk(function) if isinstance(node, ast.Call))
        found = function.__dict__["callees"] = list(dict.fromkeys(filter(None, paths)))
    return found


def outer_changes(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> list[Change]:
    """A function's changes to what is not its own: globals, and the variables that it closes over."""
    found: list[Change] | None = function.__dict__.get("outer_changes")
    if found is None:
        body = [ast.Return(function.body)] if isinstance(function, ast.Lambda) else function.body
        inner = list(statements_in(body, into_definitions=True))
        every = list(changes(inner))
        own = {node.arg for node in ast.iter_child_nodes(function.args) if isinstance(node, ast.arg)}
        own |= {change.path[0] for change in every if change.rebinds and len(change.path) == 1}
        own -= {name for node in inner if isinstance(node, (ast.Global, ast.Nonlocal)) for name in node.names}
        found = function.__dict__["outer_changes"] = [one for one in every if one.path[0] not in own]
    return found


def changes_to_globals(tree: ast.Module, main_blocks: list[ast.If]) -> Iterator[Change]:
    """The changes that make a global's value at the end of the file unfit to stand for all times."""
    top = list(statements_in(tree.body, into_definitions=False))
    bound = Counter(change.path for change in changes(tree.body) if change.rebinds)
    for statement in top:
        if isinstance(statement, (ast.For, ast.While)) or statement in main_blocks:
            yield from changes(statements_in([statement], into_definitions=False))
        elif isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            yield from _to_globals(statement)
    yield from (Change(path, True) for path, count in bound.items() if count > 1)


def _to_globals(definition: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> list[Change]:
    """Kept on the node, which outlives an edit elsewhere in the file."""
    found: list[Change] | None = definition.__dict__.get("to_globals")
    if found is None:
        inner = list(statements_in(definition.body, into_definitions=True))
        declared = {name for node in inner if isinstance(node, ast.Global) for name in node.names}
        every = list(changes(inner))
        local = {change.path[0] for change in every if change.rebinds and len(change.path) == 1} - declared
        found = definition.__dict__["to_globals"] = [
            *(Change((name,), True) for name in sorted(declared)),
            *(change for change in every if change.path[0] not in local),
        ]
    return found
