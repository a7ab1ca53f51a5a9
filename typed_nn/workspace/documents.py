"""The checked text, and places in it as people count them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from typed_nn.checker.report import Span

if TYPE_CHECKING:
    from typed_nn.workspace.notebooks import CellLine


class Place(NamedTuple):
    """Lines and columns count from 1, columns in characters, and the end column is just past the end.

    In a notebook, lines count within `cell`. Line 0 is the file as such. `source` is the first line's text.
    """

    path: str
    line: int = 0
    column: int = 0
    end_line: int = 0
    end_column: int = 0
    cell: int | None = None
    source: str = ""

    def __str__(self) -> str:
        cell = "" if self.cell is None else f":cell {self.cell}"
        return f"{self.path}{cell}:{self.line}" if self.line else self.path


class Document:
    """A program as the checker reads it. Only a line feed ends a line: a form feed does not."""

    def __init__(self, text: str, origins: tuple[CellLine, ...] = ()) -> None:
        self.text = text
        self.lines = text.split("\n")
        self.origins = origins

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def before(self, line: int, byte_column: int) -> str:
        """The text to the left of a position as `ast` gives it."""
        text = self.line(line)[: max(byte_column, 0)]
        return text if text.isascii() else text.encode(errors="replace")[:byte_column].decode(errors="ignore")

    def place(self, span: Span) -> Place:
        path = display_path(span.path)
        if span.line < 1:
            return Place(path)
        column = len(self.before(span.line, span.column)) + 1
        end = (span.end_line, len(self.before(span.end_line, span.end_column)) + 1)
        end_line, end_column = max(end, (span.line, column))
        if not self.origins:
            return Place(path, span.line, column, end_line, end_column, None, self.line(span.line))
        first, last = (self.origins[min(line, len(self.origins)) - 1] for line in (span.line, end_line))
        line = max(first.line, 1)
        column, end_column = max(column + first.shift, 1), max(end_column + last.shift, 1)
        return Place(path, line, column, line + end_line - span.line, end_column, first.cell, first.written)


class Documents:
    """Reads a file when something is first said about it, unless it is among the `unsaved`."""

    def __init__(self, unsaved: Mapping[str, Document] | None = None) -> None:
        self._by_path = dict(unsaved or {})

    def __getitem__(self, path: str) -> Document:
        if path not in self._by_path:
            try:
                self._by_path[path] = read_document(path)
            except (OSError, SyntaxError, ValueError):
                # Its report holds the reason, and needs no source to be shown.
                self._by_path[path] = Document("")
        return self._by_path[path]

    def place(self, span: Span) -> Place:
        return self[span.path].place(span) if span.line else Place(display_path(span.path))


def read_document(path: str) -> Document:
    if is_notebook(path):
        from typed_nn.workspace.notebooks import read_notebook

        notebook = read_notebook(path)
        return Document(notebook.program, notebook.origins)
    from typed_nn.checker.source.parsing import read_source

    return Document(read_source(path))


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def display_path(path: str) -> str:
    """Relative to the working folder if it lies inside, as mypy shows it."""
    here = os.path.join(os.getcwd(), "")
    return "." if os.path.join(path, "") == here else path.removeprefix(here)
