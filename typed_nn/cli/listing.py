"""Draw a file with shapes in the margin, and remarks below the lines that they are about."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import TextIO

from rich.cells import cell_len
from rich.text import Text

from typed_nn.checker.report import Observation, Report, Span
from typed_nn.cli import terminal
from typed_nn.cli.escapes import printable
from typed_nn.cli.outcome import Message, count
from typed_nn.workspace.documents import Document, Documents, Place

# A longer shape pushes its own line to the right, rather than the whole file.
_WIDEST_MARGIN = 40
_MOST_TELLING_FIRST = ("target", "return", "parameter", "operation")

_Line = tuple[int | None, int]  # A notebook's cell, and the line.


def write_listing(document: Document, report: Report, messages: Sequence[Message], out: TextIO) -> None:
    console = terminal.console_for(out)
    bar, hook = terminal.glyph(console, "│", "|"), terminal.glyph(console, "└─", "^-")
    margins = _margins(document, report.observations)
    remarks: dict[_Line, list[Text]] = defaultdict(list)
    for line, remark in _remarks(document, report, messages):
        if remark not in remarks[line]:
            remarks[line].append(remark)
    widths = (cell_len(entry) for entries in margins.values() for entry in entries)
    width = max((width for width in widths if width <= _WIDEST_MARGIN), default=0)
    digits = len(str(len(document.lines)))

    def row(number: int | str, margin: str, content: Text) -> Text:
        gap = " " * (width - cell_len(margin))
        drawn = Text.assemble(
            (f"{number:>{digits}} ", terminal.FRAME),
            (margin, terminal.shape_style(margin)),
            (f"{gap} {bar} ", terminal.FRAME),
            content,
        )
        drawn.rstrip()
        return drawn

    for cell, number, written in _source_lines(document):
        if not number:
            console.print(row("", "", Text(f"# cell {cell}", "bold")), soft_wrap=True)
            continue
        source = terminal.source_text(written)
        indent = " " * (len(source) - len(source.lstrip()))
        below = [Text.assemble(indent, (f"{hook} ", terminal.FRAME), each) for each in remarks[cell, number]]
        pairs = zip_longest(margins.get((cell, number), ()), [Text(source), *below])
        for index, (margin, content) in enumerate(pairs):
            console.print(row("" if index else number, margin or "", content or Text()), soft_wrap=True)


def _source_lines(document: Document) -> Iterable[tuple[int | None, int, str]]:
    lines = document.lines if document.lines[-1] else document.lines[:-1]
    in_cells = [(origin.cell, origin.line, origin.written) for origin in document.origins]
    return in_cells or [(None, number, line) for number, line in enumerate(lines, 1)]


def _line_of(document: Document, span: Span) -> _Line:
    place = document.place(span)
    return place.cell, place.line


def _margins(document: Document, observations: Iterable[Observation]) -> dict[_Line, list[str]]:
    by_line: dict[_Line, list[Observation]] = defaultdict(list)
    for observation in sorted(observations):
        if observation.shapes and observation.kind in _MOST_TELLING_FIRST:
            by_line[_line_of(document, observation.span)].append(observation)
    return {line: list(_margin(document, on_line)) for line, on_line in by_line.items()}


def _margin(document: Document, on_line: list[Observation]) -> Iterator[str]:
    kind = min((each.kind for each in on_line), key=_MOST_TELLING_FIRST.index)
    chosen = [each for each in on_line if each.kind == kind]
    if kind in ("return", "operation"):
        chosen = [max(chosen, key=lambda each: (each.span.end_line, each.span.end_column, -each.span.column))]
    for observation in chosen:
        name = _name_at(document, observation.span) if len(chosen) > 1 or kind == "parameter" else ""
        shapes = [shape.replace("Tensor[", "[") for shape in observation.shapes]
        yield from (printable(f"{name}: {shape}" if name else shape) for shape in shapes)


def _name_at(document: Document, span: Span) -> str:
    place = document.place(span)
    end = place.end_column - 1 if place.end_line == place.line else None
    return place.source[place.column - 1 : end].partition(":")[0].strip()


def _remarks(document: Document, report: Report, messages: Sequence[Message]) -> Iterator[tuple[_Line, Text]]:
    for span, function, claims in report.requirements:
        if claims:
            text = printable(f"{function} requires {', '.join(claims)}")
            yield _line_of(document, span), Text(text, terminal.GOOD)
    yield from _merged_axes(document, report.observations)
    yield from _losses(document, report.observations)
    for message in messages:
        line = (message.place.cell, message.place.line)
        label = (f"error[{message.code}]", terminal.ERROR) if message.code else ("note", terminal.NOTE)
        yield line, Text.assemble(label, ": ", terminal.prose(message.text))
        for note in message.notes:
            text = _signpost(note.place, message.place) + note.text
            yield line, Text.assemble(("note", terminal.NOTE), ": ", terminal.prose(text))


def _merged_axes(document: Document, observations: Sequence[Observation]) -> Iterator[tuple[_Line, Text]]:
    """What an axis is made of is told at the line that merges it, and not again while it is passed on."""
    told: tuple[str, ...] = ()
    for observation in sorted(observations, key=lambda one: (one.span.end_line, one.span.column)):
        if observation.kind == "parameter":
            told = ()
        elif observation.kind in ("target", "return"):
            made_of = [(text, text.partition(" is ")[2]) for text in observation.merged]
            if new := [text for text, factors in made_of if factors not in told]:
                yield _line_of(document, observation.span), Text(printable("; ".join(new)), terminal.SHAPE)
            told += tuple(factors for _, factors in made_of)


def _losses(document: Document, observations: Sequence[Observation]) -> Iterator[tuple[_Line, Text]]:
    """Each root cause and each remedy is told once, at the first line where it shows."""
    by_cause: dict[tuple[str, Span | None], list[Observation]] = defaultdict(list)
    for observation in sorted(observations, key=lambda one: (one.span.end_line, one.span.end_column)):
        if observation.lost:
            by_cause[observation.lost, observation.lost_at].append(observation)
    documents, told = Documents(), {""}
    for (lost, lost_at), affected in by_cause.items():
        unchecked = [one for one in affected if not one.is_checked]
        first = (unchecked or affected)[0]
        here = document.place(first.span)
        text = f"shape lost: {lost}"
        if lost_at:
            there = (document if lost_at.path == first.span.path else documents[lost_at.path]).place(lost_at)
            text += f" (from {source.removesuffix(': ')})" if (source := _signpost(there, here)) else ""
        text += f"; {count(len(unchecked), 'operation')} not checked" if unchecked else ""
        helps = [] if first.remedy in told else f"help: {first.remedy}".split("\n")
        told.add(first.remedy)
        yield from (
            ((here.cell, here.line), Text(printable(one), terminal.UNKNOWN)) for one in (text, *helps)
        )


def _signpost(there: Place, here: Place) -> str:
    """As much of a place as a reader who is `here` needs, with a colon."""
    if (there.path, there.cell) != (here.path, here.cell):
        return f"{there}: "
    return "" if there.line == here.line else f"line {there.line}: "
