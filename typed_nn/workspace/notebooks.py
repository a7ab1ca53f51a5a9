"""Read a Jupyter notebook as one Python program, line for line."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import NamedTuple

from typed_nn.checker.source.parsing import SourceError
from typed_nn.workspace.cells import Line, translate
from typed_nn.workspace.magics import forgetting


class CellLine(NamedTuple):
    """Cells of every kind are counted, from 1. Line 0 stands before a cell's first.

    What stands in a column of the program was written `shift` columns further right.
    """

    cell: int
    line: int
    written: str
    shift: int = 0


class Notebook(NamedTuple):
    """`origins[n]` tells where line n + 1 of `program` was written.

    `refusals` name the cells that IPython would not run, by their lines in the program.
    """

    program: str
    origins: tuple[CellLine, ...]
    refusals: tuple[SourceError, ...]


def read_notebook(path: str) -> Notebook:
    """Raises OSError, or ValueError with the cause. A notebook in another language is an empty program."""
    try:
        content = json.loads(Path(path).read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"a notebook must be JSON in UTF-8: {error}") from error
    program: list[str] = []
    origins: list[CellLine] = []
    refusals: list[SourceError] = []
    # Skipped cells cost the names only once code follows. Definitions are checked with the last values.
    waiting: dict[int, str] = {}
    for number, source in _python_cells(content):
        written = re.split(r"\r\n?|\n", source.removeprefix("\ufeff").removesuffix("\n").removesuffix("\r"))
        try:
            lines = [Line(""), *translate(written)]
        except SourceError as error:
            at = len(program) + 1 + min(error.line, len(written))
            refusals.append(SourceError(f"{error}; this cell is skipped", at))
            waiting[len(program)] = forgetting(f"the skipped cell {number}")
            lines = [Line("")] * (1 + len(written))
        else:
            while waiting:
                at, stand_in = waiting.popitem()
                program[at] = stand_in
        for index, (line, text) in enumerate(zip(lines, ["", *written], strict=True)):
            program.append(line.python)
            origins.append(CellLine(number, index, text, line.shift))
    return Notebook("".join(f"{line}\n" for line in program), tuple(origins), tuple(refusals))


def _python_cells(content: object) -> list[tuple[int, str]]:
    match content:
        case {
            "metadata": {"kernelspec": {"language": str(language)}}
            | {"language_info": {"name": str(language)}}
        } if language and "python" not in language.lower():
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
