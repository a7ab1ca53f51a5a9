"""Read a Jupyter notebook as one Python program, line for line and column for column."""

from __future__ import annotations

import io
import json
import re
import tokenize
from pathlib import Path
from typing import NamedTuple

from typed_nn.checker.source.parsing import SourceError, parse

_CELL_MAGICS_THAT_RUN_PYTHON = frozenset({"time", "capture", "prun"})
_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_MAGIC = re.compile(
    r"""(?P<indent>[ \t]*)
    (?: (?P<targets>[\w.,()\[\] ]+=[ \t]*)[%!]          # files = !ls
      | [%!?]                                           # %matplotlib, !pip, ?torch.cat
      | [\w.*]+\?\??[ \t]*$                             # torch.cat?
      | (?:pip|conda|cd|ls|mkdir)[ \t]+(?!(?:if|in|is|and|or|not|for)\b)[\w~/]   # IPython needs no %
    )""",
    re.VERBOSE,
)


class CellLine(NamedTuple):
    """Cells of every kind are counted, from 1. Line 0 stands before a cell's first."""

    cell: int
    line: int
    written: str


class Notebook(NamedTuple):
    """`origins[n]` tells where line n + 1 of `program` was written."""

    program: str
    origins: tuple[CellLine, ...]


def read_notebook(path: str) -> Notebook:
    """Raises OSError, or ValueError with the cause. A notebook in another language is an empty program."""
    try:
        content = json.loads(Path(path).read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"a notebook must be JSON in UTF-8: {error}") from error
    program: list[str] = []
    origins: list[CellLine] = []
    for number, source in _python_cells(content):
        written = re.split(r"\r\n?|\n", source.removesuffix("\n").removesuffix("\r"))
        python = _without_magics(written)
        program += [_opening(python), *python]
        origins += [CellLine(number, line, text) for line, text in enumerate(["", *written])]
    return Notebook("".join(f"{line}\n" for line in program), tuple(origins))


def _python_cells(content: object) -> list[tuple[int, str]]:
    match content:
        case {"metadata": {"kernelspec": {"language": str(language)}}} if "python" not in language.lower():
            return []
        case {"cells": list(cells)}:
            sources = ((number, _code_of(cell, number)) for number, cell in enumerate(cells, 1))
            return [(number, source) for number, source in sources if source]
    raise ValueError('a notebook must have a list of "cells", as nbformat 4 does')


def _code_of(cell: object, number: int) -> str:
    match cell:
        case {"cell_type": "code", "source": str(source)}:
            return source
        case {"cell_type": "code", "source": list(lines)} if all(isinstance(line, str) for line in lines):
            return "".join(lines)
        case {"cell_type": str(kind)} if kind != "code":
            return ""
    raise ValueError(f'cell {number} lacks a "cell_type", or a "source" of text')


def _opening(python: list[str]) -> str:
    """IPython lets a whole cell be indented."""
    first = next((line for line in python if line.strip() and not line.lstrip().startswith("#")), "")
    return "if True:" if first.startswith((" ", "\t")) else ""


def _without_magics(written: list[str]) -> list[str]:
    cell_magic = _CELL_MAGIC.match("\n".join(written))
    if cell_magic and cell_magic[1] not in _CELL_MAGICS_THAT_RUN_PYTHON:
        return [""] * len(written)
    python: list[str] = []
    settled = 0
    magic_goes_on = False
    for line in written:
        if magic_goes_on:
            python.append("")
        elif (magic := _MAGIC.match(line)) and not _ends_inside_a_statement(python[settled:]):
            python.append(_stand_in(magic))
            settled = len(python)
        else:
            python.append(line)
            continue
        magic_goes_on = line.endswith("\\")
    return python


def _stand_in(magic: re.Match[str]) -> str:
    indent, line = magic["indent"], magic.string
    if magic["targets"]:
        return f"{indent}{magic['targets']}get_ipython()"
    # `%time y = f(x)` assigns y for real, and "pass; " is just as long as "%time ".
    timed = line.replace("%time ", "pass; ", 1)
    if line.startswith("%time ", len(indent)) and _parses(timed.lstrip()):
        return timed
    return f"{indent}pass"


def _parses(code: str) -> bool:
    try:
        parse(code)
    except SourceError:
        return False
    return True


def _ends_inside_a_statement(lines: list[str]) -> bool:
    """Inside brackets or a string, a line that starts with `%` or `!=` is Python."""
    unindented = "".join(f"{line.lstrip()}\n" for line in lines)
    try:
        list(tokenize.generate_tokens(io.StringIO(unindented).readline))
    except (tokenize.TokenError, SyntaxError):
        return True
    return False
