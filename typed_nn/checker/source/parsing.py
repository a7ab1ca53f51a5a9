"""From a file to its text, and from text to a tree."""

from __future__ import annotations

import ast
import sys
import tokenize
import warnings
from collections.abc import Iterator
from contextlib import suppress

from typed_nn.checker.source import private_names
from typed_nn.checker.source.reparsing import reparse

MAX_SOURCE_CHARACTERS = 8_000_000
_LATEST: dict[str, tuple[str, ast.Module]] = {}  # The last file that was parsed.


class SourceError(Exception):
    """A file cannot be read or parsed."""

    def __init__(self, text: str, line: int = 1) -> None:
        super().__init__(text)
        self.line = line


def read_source(path: str) -> str:
    with tokenize.open(path) as file:
        return file.read()


def parse(text: str) -> ast.Module:
    if len(text) > MAX_SOURCE_CHARACTERS:
        raise SourceError(f"the file is longer than the limit of {MAX_SOURCE_CHARACTERS:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text.removeprefix("\ufeff"))
    except SyntaxError as error:
        raise _explained(text, error) from error
    except ValueError as error:
        raise SourceError(f"cannot parse: {error}") from error
    except (RecursionError, MemoryError) as error:
        raise SourceError("cannot parse: an expression is nested deeper than Python allows") from error


def _explained(text: str, error: SyntaxError) -> SourceError:
    from typed_nn.checker.source.newer_syntax import newer_syntax

    if (use := newer_syntax(text, error)) is None:
        return SourceError(f"cannot parse: {error.msg}", error.lineno or 1)
    line, syntax = use
    needed, running = ("{}.{}".format(*version) for version in (syntax.version, sys.version_info))
    cause = f"{syntax.name} needs Python {needed} or newer, but typed-nn runs on Python {running}"
    return SourceError(f"cannot parse: {cause}", line)


def parse_expression(text: str) -> ast.expr:
    match parse(f"({text})").body:
        case [ast.Expr(expression)]:
            return expression
    raise SourceError("cannot parse: it is not one expression")


def parse_file(path: str, text: str) -> ast.Module:
    """A file is often parsed twice in a row, or again after an edit. Trees are shared, so change none."""
    old, tree = _LATEST.get(path, ("", None))
    if tree is None or text != old:
        tree = _parse_edited(tree, old, text) or _parse_mangled(text)
    _LATEST.clear()
    _LATEST[path] = text, tree
    return tree


def _parse_edited(tree: ast.Module | None, old: str, text: str) -> ast.Module | None:
    # Python also ends a line at a carriage return, and whether names are mangled hangs on the whole text.
    if tree is None or any("\r" in one or private_names.occur_in(one) for one in (old, text)):
        return None
    with suppress(SourceError):
        return reparse(tree, old, text, parse) if len(text) <= MAX_SOURCE_CHARACTERS else None
    return None


def _parse_mangled(text: str) -> ast.Module:
    tree = parse(text)
    if private_names.occur_in(text):
        private_names.mangle(tree)
    return tree


def inner_statements(node: ast.AST) -> Iterator[ast.AST]:
    """The statements, handlers and cases directly inside a statement."""
    for field in ("body", "handlers", "cases", "orelse", "finalbody"):
        yield from getattr(node, field, ())


def line_count(node: ast.AST) -> int:
    first: int = getattr(node, "lineno", 1)
    return (getattr(node, "end_lineno", None) or first) - first + 1


def dotted_name(node: ast.AST | None) -> tuple[str, ...]:
    """The parts of `a.b.c`. Empty for any other expression."""
    if isinstance(node, ast.Attribute):
        return (*owner, node.attr) if (owner := dotted_name(node.value)) else ()
    return (node.id,) if isinstance(node, ast.Name) else ()


def last_name(node: ast.AST | None) -> str:
    """The `c` of `a.b.c`, `a.b.c(...)` or `a.b.c[...]`. Empty for any other expression."""
    while isinstance(node, (ast.Call, ast.Subscript)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""
