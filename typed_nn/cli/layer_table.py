"""Draw a model's outline as a tree of layers in a table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TextIO

from rich import box
from rich.table import Table
from rich.text import Text

from typed_nn.cli import terminal
from typed_nn.cli.formats.pretty import write_messages
from typed_nn.cli.outcome import Message
from typed_nn.cli.outline import Outline, Row

_WIDTH_OF_COUNTS_AND_GAPS = 20
_GUIDES = ("├─ ", "└─ ", "│  ")
_ASCII_GUIDES = ("|- ", "`- ", "|  ")


def write_layer_table(page: Outline, findings: Sequence[Message], out: TextIO) -> None:
    console = terminal.console_for(out)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, border_style=terminal.FRAME)
    guides = _ASCII_GUIDES if console.options.ascii_only else _GUIDES
    rows = list(_flattened(page.root, "", "", guides))
    # A folded name would break the tree, so on a narrow terminal names are cut short instead.
    others = max(len(row.output) for _, row in rows) + _WIDTH_OF_COUNTS_AND_GAPS
    table.add_column("Layer", no_wrap=True, max_width=max(console.width - others, console.width // 2))
    table.add_column("Output", overflow="fold")
    table.add_column("Parameters", justify="right", no_wrap=True)
    for shape in page.inputs:
        table.add_row(Text("input", terminal.FRAME), Text(shape, terminal.SHAPE), "")
    for guide, row in rows:
        output = Text(row.output, terminal.shape_style(row.output))
        parameters = Text(row.parameters_text, terminal.FRAME if row.children else "")
        table.add_row(Text.assemble((guide, terminal.FRAME), _label(row)), output, parameters)
    console.print(table)
    if page.depth < page.levels:
        hint = f"{page.depth} of {page.levels} levels shown; --depth {page.levels} shows all"
        console.print(Text(hint, terminal.FRAME))
    console.print()
    write_messages(findings, console)
    width = max(len(label) for label, _ in page.facts)
    for label, value in page.facts:
        console.print(Text.assemble((f"{label:{width}}  ", "bold"), value), soft_wrap=True)


def _flattened(row: Row, guide: str, below: str, guides: tuple[str, str, str]) -> Iterator[tuple[str, Row]]:
    yield guide, row
    fork, end, trunk = guides
    for number, child in enumerate(row.children, 1):
        if number < len(row.children):
            yield from _flattened(child, below + fork, below + trunk, guides)
        else:
            yield from _flattened(child, below + end, below + " " * len(trunk), guides)


def _label(row: Row) -> Text:
    name = f"{row.name} " if row.name and row.name != row.layer else ""
    times = f" x {row.times}" if row.times > 1 else ""
    return Text.assemble(name, (row.layer, "bold" if row.children else terminal.GOOD), times)
