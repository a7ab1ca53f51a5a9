"""In `class Net`, Python reads `__head` as `_Net__head`, so that a subclass may have its own."""

from __future__ import annotations

import ast
import re

_PRIVATE = re.compile(r"__\w*[^\W_]_?\b")
_PRIVATE_ATTRIBUTE = re.compile(rf"\.{_PRIVATE.pattern}")
_MANGLED = re.compile(r"\b_[A-Z]\w*?(?=__\w)")
_NAME_FIELDS: dict[type, str] = {
    ast.Attribute: "attr",
    ast.Name: "id",
    ast.arg: "arg",
    ast.FunctionDef: "name",
    ast.AsyncFunctionDef: "name",
    ast.ClassDef: "name",
}


def mangle(tree: ast.Module, text: str) -> None:
    """Rename them as Python does. Nothing can tell the difference unless one is read as an attribute."""
    pending: list[tuple[ast.AST, str]] = [(tree, "")] if _PRIVATE_ATTRIBUTE.search(text) else []
    while pending:
        node, owner = pending.pop()
        inner = node.name.lstrip("_") if isinstance(node, ast.ClassDef) else owner
        field = _NAME_FIELDS.get(type(node))
        if owner and field and _PRIVATE.fullmatch(name := getattr(node, field)):
            setattr(node, field, f"_{owner}{name}")
        pending += [(child, inner) for child in ast.iter_child_nodes(node)]


def as_written(code: str) -> str:
    return _MANGLED.sub("", code)
