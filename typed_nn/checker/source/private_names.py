"""In `class Net`, Python reads `__head` as `_Net__head`, so that a subclass may have its own."""

from __future__ import annotations

import ast
import re

_PRIVATE = re.compile(r"__\w*[^\W_]_?\b")
_PRIVATE_ATTRIBUTE = re.compile(rf"\.{_PRIVATE.pattern}")
_NAME_FIELDS: dict[type, str] = {
    ast.Attribute: "attr",
    ast.Name: "id",
    ast.arg: "arg",
    ast.FunctionDef: "name",
    ast.AsyncFunctionDef: "name",
    ast.ClassDef: "name",
}


class _Mangled(str):
    written: str


def occur_in(text: str) -> bool:
    """Unless one is read as an attribute, nothing can tell whether they were renamed."""
    return bool(_PRIVATE_ATTRIBUTE.search(text))


def mangle(tree: ast.Module) -> None:
    pending: list[tuple[ast.AST, str]] = [(tree, "")]
    while pending:
        node, owner = pending.pop()
        inner = node.name.lstrip("_") if isinstance(node, ast.ClassDef) else owner
        field = _NAME_FIELDS.get(type(node))
        if owner and field and _PRIVATE.fullmatch(name := getattr(node, field)):
            mangled = _Mangled(f"_{owner}{name}")
            mangled.written = name
            setattr(node, field, mangled)
        pending += [(child, inner) for child in ast.iter_child_nodes(node)]


def as_written(name: str) -> str:
    return name.written if isinstance(name, _Mangled) else name


def unparse(node: ast.AST) -> str:
    """The node's code, with its names as they were written."""
    code = ast.unparse(node)
    for part in ast.walk(node) if "__" in code else ():
        name = getattr(part, _NAME_FIELDS.get(type(part), ""), None)
        if isinstance(name, _Mangled):
            code = code.replace(name, name.written)
    return code
