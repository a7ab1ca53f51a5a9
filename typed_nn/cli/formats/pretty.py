"""Findings with their source and carets, for a terminal."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from typed_nn.cli import terminal
from typed_nn.cli.errors import CLEAN
from typed_nn.cli.escapes import printable
from typed_nn.cli.outcome import Message, Outcome, closing_lines, explanation
from typed_nn.workspace.documents import Place


def write(outcome: Outcome, out: TextIO, err: TextIO) -> None:
    console = terminal.console_for(out)
    write_messages(outcome.messages, console)
    write_messages(
        (failure._replace(code="not checked") for failure in outcome.failures), terminal.console_for(err)
    )
    for line in explanation(outcome):
        console.print(terminal.prose(line, "bold" if line[:1].isdigit() else ""), soft_wrap=True)
    style = terminal.GOOD if outcome.operations else terminal.UNKNOWN
    for line in closing_lines(outcome):
        console.print(Text(line, style if outcome.status == CLEAN else terminal.ERROR), soft_wrap=True)


def write_messages(messages: Iterable[Message], console: Console) -> None:
    for message in messages:
        console.print(Text("\n").join(_lines(message, terminal.glyph(console, "│", "|"))), soft_wrap=True)
        console.print()


def _lines(message: Message, bar: str) -> Iterator[Text]:
    place = message.place
    style = terminal.ERROR if message.code else terminal.NOTE
    label = f"error[{message.code}]" if message.code else "note"
    yield Text.assemble((label, style), ": ", terminal.prose(message.text, "bold"))
    width = max(len(str(each.place.line)) for each in (message, *message.notes)) + 1
    yield from _excerpt(place, "^", style, "", width, bar, headed=True)
    shown = place
    for note in sorted(message.notes, key=lambda note: note.place != place):
        if note.place == place or not note.place.source.strip():
            where = "" if note.place == place else f"{note.place}: "
            yield Text.assemble((f"{'':{width}} = ", terminal.FRAME), terminal.prose(where + note.text))
            continue
        elsewhere = (note.place.path, note.place.cell) != (shown.path, shown.cell)
        yield from _excerpt(note.place, "-", terminal.NOTE, note.text, width, bar, headed=elsewhere)
        shown = note.place


def _excerpt(
    place: Place, mark: str, style: str, label: str, width: int, bar: str, *, headed: bool
) -> Iterator[Text]:
    if headed:
        column = f":{place.column}" if place.line else ""
        yield Text.assemble((f"{'':{width}}--> ", terminal.FRAME), printable(f"{place}{column}"))
    if not place.source.strip():
        return
    source = place.source.rstrip()
    start = cell_len(terminal.source_text(source[: place.column - 1]))
    end = cell_len(
        terminal.source_text(source[: place.end_column - 1] if place.end_line == place.line else source)
    )
    yield Text.assemble((f"{place.line:{width}} {bar} ", terminal.FRAME), terminal.source_text(source))
    marks = Text.assemble(
        (f"{'':{width}} {bar} ", terminal.FRAME), " " * start, (mark * max(end - start, 1), style)
    )
    yield Text.assemble(marks, " ", terminal.prose(label, style)) if label else marks
