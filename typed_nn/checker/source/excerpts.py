"""The place and the text of a node, as findings show them."""

from __future__ import annotations

import ast

from typed_nn.checker.report import Span
from typed_nn.checker.source import private_names

_EXCERPT_LENGTH = 60


def span_of(path: str, node: ast.AST | None) -> Span:
    line, column = getattr(node, "lineno", 1), getattr(node, "col_offset", 0)
    end_line, end_column = getattr(node, "end_lineno", None), getattr(node, "end_col_offset", None)
    return Span(path, line, column, end_line or line, end_column or column)


def excerpt(node: ast.AST) -> str:
    text = private_names.unparse(node)
    return text if len(text) <= _EXCERPT_LENGTH else text[: _EXCERPT_LENGTH - 3] + "..."
