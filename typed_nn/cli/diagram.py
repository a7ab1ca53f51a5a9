"""Draw a model's outline as an SVG picture: nested boxes in the order of their calls."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from rich.cells import cell_len

from typed_nn.cli.outline import Outline, Row
from typed_nn.cli.terminal import is_partly_unknown

_FONT = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace"
_FONT_SIZE = 13
_CHARACTER = 0.61 * _FONT_SIZE
_MARGIN, _INSET, _BOX, _GAP, _BAR, _COLUMN_GAP = 24, 10, 26, 12, 120, 22
_INK, _FAINT, _RULE, _SHAPE, _UNKNOWN = "#1f2328", "#656d76", "#c4ccd4", "#0b6b7a", "#9a6700"
_FAMILIES = (  # What a layer's name matches, its fill, and its edge.
    ("Conv|LocallyConnected", "#dbeafe", "#3b82f6"),
    ("Linear|Bilinear|Embedding", "#ede9fe", "#8b5cf6"),
    ("Attention|Transformer|RNN|LSTM|GRU", "#fce7f3", "#ec4899"),
    ("Norm", "#fef3c7", "#d97706"),
    ("Pool|Upsample", "#d1fae5", "#10b981"),
    ("LU|Tanh|Sigmoid|Soft|Hard|Mish|Dropout|Flatten|Identity", "#f6f8fa", "#9aa4af"),
    ("", "#e0f2fe", "#0e7490"),
)
_NOT_IN_XML = re.compile("[\ufffe\uffff]")


def draw(page: Outline) -> str:
    return _Diagram(page).text()


class _Diagram:
    def __init__(self, page: Outline) -> None:
        self._page = page
        self._top = page.root.children or (page.root,)
        rows = [each for row in self._top for each in _descendants(row, 0)]
        boxes = max(2 * _INSET * (depth + 1) + _width(f"{row.name} {_kind(row)}") for depth, row in rows)
        self._boxes_end = _MARGIN + max(boxes, 200)
        self._shapes_at = self._boxes_end + _COLUMN_GAP
        shapes = max(map(_width, ("Output", *page.inputs, *(row.output for _, row in rows))))
        counts = max(map(_width, ("Parameters", *(row.parameters_text for _, row in rows))))
        self._counts_end = self._shapes_at + shapes + _COLUMN_GAP + counts
        self._largest = max(_weight(row) for _, row in rows if not row.children) or 1
        self._svg = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg")

    def text(self) -> str:
        page = self._page
        self._add("title").text = page.title
        paper = self._add("rect", x=0.5, y=0.5, rx=10, fill="#ffffff", stroke=_RULE)
        self._write(page.title, _MARGIN, _MARGIN - 6, _INK, font_weight="bold")
        y: float = _MARGIN + _BOX
        self._write("Layers, in call order", _MARGIN, y, _FAINT)
        self._write("Output", self._shapes_at, y, _FAINT)
        self._write("Parameters", self._counts_end, y, _FAINT, text_anchor="end")
        y += _BOX + 4
        for shape in page.inputs:
            self._box(_MARGIN, y, _BOX, rx=_BOX / 2, fill="#ffffff", stroke=_FAINT)
            self._write("input", self._middle, y, _FAINT, text_anchor="middle")
            self._write(shape, self._shapes_at, y, _SHAPE)
            y += _BOX + 2
        y -= 2
        for row in self._top:
            y = self._layer(row, _MARGIN, self._arrow(y))
        y += _GAP
        for label, value in page.facts:
            self._write(label, _MARGIN, y, _FAINT)
            self._write(value, _MARGIN + _width("Parameters  "), y, _INK, font_weight="bold")
            y += _BOX - 6
        longest = max(_width(page.title), *(_width(f"Parameters  {value}") for _, value in page.facts))
        width = round(max(self._counts_end + _INSET + _BAR, _MARGIN + longest) + _MARGIN)
        height = round(y + _MARGIN - 4)
        _set(paper, width=width - 1, height=height - 1)
        _set(self._svg, width=width, height=height, viewBox=f"0 0 {width} {height}", role="img")
        _set(self._svg, font_family=_FONT, font_size=_FONT_SIZE)
        for element in self._svg:
            element.tail = "\n"
        return _NOT_IN_XML.sub("?", ElementTree.tostring(self._svg, encoding="unicode")) + "\n"

    @property
    def _middle(self) -> float:
        return (_MARGIN + self._boxes_end) / 2

    def _layer(self, row: Row, left: float, top: float) -> float:
        """Draw the row and all inside it, and return where it ends."""
        fill, edge = next((fill, edge) for names, fill, edge in _FAMILIES if re.search(names, row.layer))
        if row.children:
            frame = self._box(left, top, 0, rx=8, fill="#8c959f", fill_opacity=0.07, stroke=_RULE)
        else:
            frame = self._box(left, top, _BOX, rx=5, fill=fill, stroke=edge)
        label = self._write(f"{row.name} " if row.name else "", left + _INSET, top, _FAINT)
        kind = ElementTree.SubElement(label, "tspan")
        kind.text = _kind(row)
        _set(kind, fill=_INK, font_weight="bold" if row.children else "normal")
        colour = _FAINT if row.children else _INK
        self._write(row.parameters_text, self._counts_end, top, colour, text_anchor="end")
        if not row.children:
            self._write(
                row.output, self._shapes_at, top, _UNKNOWN if is_partly_unknown(row.output) else _SHAPE
            )
            if _weight(row):
                length = max(_BAR * _weight(row) / self._largest, 1.5)
                self._add("rect", x=self._counts_end + _INSET, y=top + 7, width=length, height=12, fill=edge)
            return top + _BOX
        self._write(row.output, self._shapes_at, top, _FAINT)
        y = top + _BOX
        for number, child in enumerate(row.children):
            y = self._layer(child, left + _INSET, self._arrow(y) if number else y)
        _set(frame, height=y + _INSET - top)
        return y + _INSET

    def _arrow(self, top: float) -> float:
        path = f"M{self._middle:.1f} {top + 1:.1f}v{_GAP - 3}m-3 -4l3 4l3 -4"
        self._add("path", d=path, fill="none", stroke=_FAINT)
        return top + _GAP

    def _box(self, left: float, top: float, height: float, **style: object) -> ElementTree.Element:
        width = self._boxes_end - left - (left - _MARGIN)
        return self._add("rect", x=left, y=top, width=width, height=height, **style)

    def _write(self, text: str, x: float, top: float, colour: str, **style: object) -> ElementTree.Element:
        element = self._add("text", x=x, y=top + _BOX / 2 + _FONT_SIZE * 0.35, fill=colour, **style)
        element.text = text
        return element

    def _add(self, tag: str, **attributes: object) -> ElementTree.Element:
        element = ElementTree.SubElement(self._svg, tag)
        _set(element, **attributes)
        return element


def _set(element: ElementTree.Element, **attributes: object) -> None:
    for name, value in attributes.items():
        element.set(
            name.replace("_", "-"), f"{round(value, 2):g}" if isinstance(value, float) else str(value)
        )


def _descendants(row: Row, depth: int) -> Iterator[tuple[int, Row]]:
    yield depth, row
    for child in row.children:
        yield from _descendants(child, depth + 1)


def _kind(row: Row) -> str:
    return f"{row.layer} x {row.times}" if row.times > 1 else row.layer


def _weight(row: Row) -> int:
    return (row.parameters or 0) * row.times


def _width(text: str) -> float:
    return cell_len(text) * _CHARACTER
