"""A model's summary cut down to a page, for the table and the picture alike."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from typed_nn.checker.report import LayerRow, ModelSummary
from typed_nn.cli.escapes import printable

_ROWS_ON_A_PAGE = 45
_SHORTEST_FOLDED_RUN = 3


class Row(NamedTuple):
    """A layer, or `times` like layers in a row. `parameters` is the count of each."""

    name: str
    layer: str
    output: str
    parameters: int | None
    times: int
    children: tuple[Row, ...]

    @property
    def parameters_text(self) -> str:
        if self.parameters is None:
            return "?"
        if not self.parameters:
            return ""
        return f"{self.times} x {self.parameters:,}" if self.times > 1 else f"{self.parameters:,}"


class Outline(NamedTuple):
    """`depth` of the model's `levels` of layers are shown. `facts` are the labelled lines at the foot."""

    title: str
    inputs: tuple[str, ...]
    root: Row
    depth: int
    levels: int
    facts: tuple[tuple[str, str], ...]


def outline(
    summary: ModelSummary, target: str, inputs: Sequence[tuple[str, str | None]], depth: int | None
) -> Outline:
    levels = _levels(summary.root)
    if depth is None:
        fitting = (n for n in range(levels, 1, -1) if _size(_cut([summary.root], n)) <= _ROWS_ON_A_PAGE)
        depth = next(fitting, 1)
    shown = tuple(printable(f"[{sizes.replace(',', ', ')}] {dtype or ''}".strip()) for sizes, dtype in inputs)
    root = _cut([summary.root], depth)
    facts = [
        ("Output", root.output or "unknown"),
        ("Parameters", "unknown" if summary.parameters is None else f"{summary.parameters:,}"),
    ]
    if fit := _sizes_that_fit(summary, inputs):
        facts.append(("Inputs fit", printable(fit)))
    return Outline(printable(target), shown, root, min(depth, levels), levels, tuple(facts))


def _sizes_that_fit(summary: ModelSummary, inputs: Sequence[tuple[str, str | None]]) -> str:
    if any(finding.code != "shape-suspect" for finding in summary.findings):
        return "no"
    followed = summary.output is not None and None not in summary.output
    if not (followed or summary.root.children or summary.requirements):
        return "unknown: the model could not be followed"
    caveat = "" if followed else ", as far as the model could be followed"
    if summary.requirements:
        return f"if {', '.join(summary.requirements)}{caveat}"
    names = dict.fromkeys(name for sizes, _ in inputs for name in re.findall(r"[^\W\d]\w*", sizes))
    return f"for any {', '.join(names)}{caveat}" if names else f"yes{caveat}"


def _cut(run: Sequence[LayerRow], depth: int) -> Row:
    """One row for a run of like layers, with `depth` levels below it."""
    first = run[0]
    children: list[Row] = []
    for _, group in groupby(first.children if depth else (), key=_without_own_name):
        alike = list(group)
        runs = [alike] if len(alike) >= _SHORTEST_FOLDED_RUN else [[row] for row in alike]
        children += (_cut(each, depth - 1) for each in runs)
    name = _range_of_names(first.name, run[-1].name)
    output = first.output.replace("Tensor[", "[")
    return Row(
        printable(name),
        printable(first.layer),
        printable(output),
        first.parameters,
        len(run),
        tuple(children),
    )


def _range_of_names(first: str, last: str) -> str:
    """`layer_0` to `layer_11` is `layer_0..11`."""
    stem = first.rstrip("0123456789")
    return first if first == last else f"{first}..{last.removeprefix(stem) or last}"


def _without_own_name(row: LayerRow) -> object:
    return row.layer, row.output, row.parameters, [_without_own_name(child) for child in row.children]


def _levels(row: LayerRow) -> int:
    return max((1 + _levels(child) for child in row.children), default=0)


def _size(row: Row) -> int:
    return 1 + sum(map(_size, row.children))
