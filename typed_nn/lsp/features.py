"""Diagnostics, hover and inlay hints, from a file's view."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.workspace import PositionCodec

from typed_nn.checker.report import Finding, Observation, Span, failure_text, whole_file
from typed_nn.lsp.session import View
from typed_nn.workspace.documents import Documents

_SOURCE = "typed-nn"
_MOST_SHAPES_IN_A_HINT = 2
_WARNINGS = ("shape-suspect", "shape-unknown")
# Outside backticks, `__init__.py` would turn bold, and `<axes>` vanish as a tag.
_CODE_SPAN_OR_MARKUP = re.compile(r"(?P<span>`[^`]*`)|[\\*_<\[&~]")
_Severity = types.DiagnosticSeverity


class _Code(NamedTuple):
    """A paragraph that is shown as it stands. Any other is a string of prose."""

    text: str
    language: str = "python"


class Features:
    """Columns are in the units agreed with the editor: UTF-16's, unless it prefers others."""

    def __init__(
        self, uri: str, view: View, documents: Documents, codec: PositionCodec, markup: types.MarkupKind
    ) -> None:
        self._uri = uri
        self._view = view
        self._report = view.report
        self._documents = documents
        self._codec = codec
        self._markup = markup

    def diagnostics(self) -> Iterator[types.Diagnostic]:
        yield from map(self._diagnostic, self._report.findings)
        for span, text in self._report.reveals:
            yield self._remark(span, f'Revealed type is "{text}"', _Severity.Information)
        for failure in self._report.failures:
            yield self._remark(*self._in_this_file(failure.span, failure_text(failure)), _Severity.Error)
        for notice in self._report.notices:
            yield self._remark(*self._in_this_file(*notice), _Severity.Warning)
        if error := self._view.syntax_error:
            line = min(error.line, len(self._view.document.lines))
            span = Span(
                self._report.path, line, 0, line, len(self._view.document.line(line).encode(errors="replace"))
            )
            yield self._remark(span, f"{error}; shapes are not updated meanwhile", _Severity.Information)

    def _in_this_file(self, span: Span, text: str) -> tuple[Span, str]:
        if span.path == self._report.path:
            return span, text
        return whole_file(self._report.path), f"{self._documents.place(span)}: {text}"

    def hover(self, position: types.Position) -> types.Hover | None:
        line = position.line + 1
        on_line = (each for each in self._report.observations if each.span.line <= line <= each.span.end_line)
        under = [each for each in on_line if _holds(self._range(each.span), position)]
        if under:
            innermost = min(under, key=_extent).span
            same = [each for each in under if each.span == innermost]
            if parts := list(dict.fromkeys(part for each in same for part in _explanation(each))):
                return types.Hover(self._content(parts), self._range(innermost))
        for span, function, claims in self._report.requirements:
            if span.line == line and claims:
                return types.Hover(self._content([f"`{function}` requires", _Code("\n".join(claims))]))
        return None

    def inlay_hints(self, visible: types.Range) -> Iterator[types.InlayHint]:
        for observation in sorted(self._report.observations):
            span = observation.span
            if not visible.start.line < span.end_line <= visible.end.line + 1:
                continue
            if label := _hint_label(observation):
                yield types.InlayHint(
                    position=self._range(span).end,
                    label=label,
                    kind=types.InlayHintKind.Type,
                    tooltip=self._content(_explanation(observation)),
                    padding_left=observation.kind == "return",
                )

    def _content(self, paragraphs: Iterable[str | _Code]) -> types.MarkupContent:
        write = _markdown if self._markup == types.MarkupKind.Markdown else _plain_text
        return types.MarkupContent(self._markup, "\n\n".join(map(write, paragraphs)))

    def _diagnostic(self, finding: Finding) -> types.Diagnostic:
        related = [
            types.DiagnosticRelatedInformation(types.Location(self._uri_of(span), self._range(span)), text)
            for span, text in finding.notes
        ]
        return types.Diagnostic(
            self._range(finding.span),
            finding.text,
            severity=_Severity.Warning if finding.code in _WARNINGS else _Severity.Error,
            code=finding.code,
            source=_SOURCE,
            related_information=related,
        )

    def _remark(self, span: Span, text: str, severity: types.DiagnosticSeverity) -> types.Diagnostic:
        return types.Diagnostic(self._range(span), text, severity=severity, source=_SOURCE)

    def _uri_of(self, span: Span) -> str:
        return self._uri if span.path == self._report.path else Path(span.path).as_uri()

    def _range(self, span: Span) -> types.Range:
        document = self._documents[span.path]
        start, end = (
            types.Position(max(line - 1, 0), self._codec.client_num_units(document.before(line, column)))
            for line, column in ((span.line, span.column), (span.end_line, span.end_column))
        )
        return types.Range(start, max(start, end))


def _holds(stretch: types.Range, position: types.Position) -> bool:
    return stretch.start <= position < stretch.end


def _extent(observation: Observation) -> tuple[int, int]:
    span = observation.span
    return span.end_line - span.line, span.end_column - span.column


def _hint_label(observation: Observation) -> str:
    if observation.kind not in ("target", "return") or observation.shapes in ((), ("Tensor[...]",)):
        return ""
    shapes = " | ".join(observation.shapes[:_MOST_SHAPES_IN_A_HINT])
    if len(observation.shapes) > _MOST_SHAPES_IN_A_HINT:
        shapes += " | more"
    return f"-> {shapes}" if observation.kind == "return" else f": {shapes}"


def _explanation(observation: Observation) -> Iterator[str | _Code]:
    if observation.shapes:
        yield _Code("\n".join(observation.shapes))
    if observation.merged:
        yield _Code("\n".join(observation.merged))
    if observation.lost:
        at = observation.lost_at
        place = f" ({Path(at.path).name}:{at.line})" if at and at[:2] != observation.span[:2] else ""
        yield f"{'A size is lost' if observation.is_checked else 'Not checked'}: {observation.lost}{place}"
    if observation.remedy:
        remedy, *settings = observation.remedy.split("\n")
        yield f"To mend it: {remedy}"
        yield from (_Code(line, language="") for line in settings)


def _plain_text(paragraph: str | _Code) -> str:
    return paragraph.text if isinstance(paragraph, _Code) else paragraph


def _markdown(paragraph: str | _Code) -> str:
    if isinstance(paragraph, _Code):
        return f"```{paragraph.language}\n{paragraph.text}\n```"
    return _CODE_SPAN_OR_MARKUP.sub(lambda found: found["span"] or f"\\{found[0]}", paragraph)
