"""After an edit, parses only the top-level statements that it touched."""

from __future__ import annotations

import ast
from collections.abc import Callable
from itertools import takewhile
from operator import eq


def reparse(tree: ast.Module, old: str, new: str, parse: Callable[[str], ast.Module]) -> ast.Module:
    """The tree of `new`, which shares statements with `tree`, that of `old`.

    `parse` may refuse the touched lines though the whole text is right, as when a quote is moved.
    """
    before, after = old.split("\n"), new.split("\n")
    # A node holds its line number, so what follows an edit is kept only if it has not moved.
    same_start = _shared(before, after)
    same_end = _shared(before[::-1], after[::-1]) if len(before) == len(after) else 0
    starts = [
        (index, line) for index, node in enumerate(tree.body) if (line := _own_first_line(node, before))
    ]
    # An edit below a statement may add to its body, so the last one that starts above is parsed too.
    first, top = max((one for one in starts if one[1] <= same_start), default=(0, 1))
    kept_below = (one for one in starts if one[1] > max(len(before) - same_end, top))
    last, bottom = min(kept_below, default=(len(tree.body), len(after) + 1))
    end = "\n" if bottom <= len(after) else ""
    middle = parse("\n" * (top - 1) + "\n".join(after[top - 1 : bottom - 1]) + end)
    return ast.Module([*tree.body[:first], *middle.body, *tree.body[last:]], [])


def _shared(left: list[str], right: list[str]) -> int:
    return sum(takewhile(bool, map(eq, left, right)))


def _own_first_line(node: ast.stmt, lines: list[str]) -> int | None:
    """The line where a statement starts, if the text can be cut there."""
    decorators = getattr(node, "decorator_list", None)
    line: int = decorators[0].lineno if decorators else node.lineno
    starts_line = lines[line - 1].startswith("@") if decorators else node.col_offset == 0
    return line if starts_line and not (line > 1 and lines[line - 2].endswith("\\")) else None
