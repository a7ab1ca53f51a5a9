"""What is known of pandas beyond its stubs: above all, the rows and columns of a CSV file in the project."""

from __future__ import annotations

import ast
import csv
import io
import re
from collections.abc import Sequence

from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.outside import disk, files
from typed_nn.checker.source.parsing import last_name
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Value
from typed_nn.rules.reasons import Cause

_MOST_BYTES = 1_000_000  # Of a larger file, only the columns are known.
_MOST_COLUMNS = 1000
_LEAST_WITH_TOP_LABEL = 5  # A rarer one may be missing from a random part of the rows.
_INTEGER = re.compile(r" *[+-]?[0-9]{1,18} *")
_FLOAT = re.compile(r" *[+-]?([0-9]{1,18}(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,2})? *|NA|NaN|nan|N/A|null|")
_MAKE_ARRAYS = ("array", "asarray", "ascontiguousarray", "tensor", "as_tensor")


@native("_checker.is_made_an_array")
def _is_made_an_array(run: Run) -> bool:
    """Whether the user's call under way, such as `np.array(table)`, turns a table into a plain array."""
    node = run.user_frame().node
    return isinstance(node, ast.Call) and last_name(node.func) in _MAKE_ARRAYS


@native("_checker.read_table")
def _read_table(run: Run, name: Value, separator: Value, has_header: Value) -> Value:
    """The number of rows, or None, and for each column its name, its dtype's name and its largest label."""
    path = None if files.ANY_TEXT in run.importer.process.store else disk.locate(run, name)
    content = disk.head(run, path, _MOST_BYTES + 1) if path else None
    if content and isinstance(separator, str) and len(separator) == 1 and isinstance(has_header, bool):
        is_whole = len(content) <= _MOST_BYTES
        rows = _rows(content if is_whole else content.rpartition(b"\n")[0], separator)
        names: list[Value] = []
        if rows and has_header:
            names = [text or f"Unnamed: {position}" for position, text in enumerate(rows.pop(0))]
        elif rows:
            names = list(range(len(rows[0])))
        if rows and len(set(names)) == len(names):
            kinds = [_kind(cells) if is_whole else (None, None) for cells in zip(*rows, strict=True)]
            columns = tuple((name, *kind) for name, kind in zip(names, kinds, strict=True))
            return len(rows) if is_whole else None, columns
    return run.unknown(Cause.RUN_TIME, "a table that is not in the project, or is not understood")


def _rows(content: bytes, separator: str) -> list[list[str]]:
    """A ragged table gives no rows, and nor does a file that only points to data kept elsewhere."""
    if content.startswith(b"version https://git-lfs") or b"\0" in content:
        return []
    try:
        lines = io.StringIO(content.decode("utf-8-sig"), newline="")
        rows = [row for row in csv.reader(lines, delimiter=separator, strict=True) if row]
    except (csv.Error, ValueError, TypeError):
        return []
    widths = {len(row) for row in rows}
    is_blank = any(len(row) == 1 and not row[0].strip() for row in rows)
    return rows if len(widths) == 1 and max(widths) <= _MOST_COLUMNS and not is_blank else []


def _kind(cells: Sequence[str]) -> tuple[str | None, int | None]:
    if all(map(_INTEGER.fullmatch, cells)):
        labels = [int(cell) for cell in cells]
        top = max(labels)
        return "int64", top if min(labels) >= 0 and labels.count(top) >= _LEAST_WITH_TOP_LABEL else None
    return "float64" if all(map(_FLOAT.fullmatch, cells)) else None, None
