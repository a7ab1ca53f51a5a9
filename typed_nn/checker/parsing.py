"""From a file to its text, and from text to a tree."""

from __future__ import annotations

import ast
import tokenize
import warnings
from collections.abc import Iterator
from functools import lru_cache

from typed_nn.checker import private_names

MAX_SOURCE_CHARACTERS = 8_000_000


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
        raise SourceError(f"cannot parse: {error.msg}", error.lineno or 1) from error
    except ValueError as error:
        raise SourceError(f"cannot parse: {error}") from error
    except (RecursionError, MemoryError) as error:
        raise SourceError("cannot parse: an expression is nested deeper than Python allows") from error


@lru_cache(maxsize=1)
def parse_file(text: str) -> ast.Module:
    """A file is often parsed twice in a row. The tree is shared, so it must not be changed."""
    tree = parse(text)
    private_names.mangle(tree, text)
    return tree


def inner_statements(node: ast.AST) -> Iterator[ast.AST]:
    """The statements, handlers and cases directly inside a statement."""
    for field in ("body", "handlers", "cases", "orelse", "finalbody"):
        yield from getattr(node, field, ())


def line_count(node: ast.AST) -> int:
    first: int = getattr(node, "lineno", 1)
    return (getattr(node, "end_lineno", None) or first) - first + 1
