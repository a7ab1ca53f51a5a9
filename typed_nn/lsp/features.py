"""Diagnostics, hover and inlay hints, from a file's view."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from typed_nn.checker.report import Finding, Observation, Span, failure_text
from typed_nn.lsp.session import View
from typed_nn.workspace.documents import Documents

_SOURCE = "typed-nn"
_MOST_SHAPES_IN_A_HINT = 2
_Severity = types.DiagnosticSeverity


class Features:
    """Columns are in the units agreed with the editor: UTF-16's, unless it prefers others."""

    def __init__(self, uri: str, view: View, documents: Documents, codec: PositionCodec) -> None:
        self._uri = uri
        self._view = view
        self._report = view.report
        self._documents = documents
        self._codec = codec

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
        return Span(self._report.path, 0, 0, 0, 0), f"{self._documents.place(span)}: {text}"

    def hover(self, position: types.Position) -> types.Hover | None:
        line = position.line + 1
        on_line = (each for each in self._report.observations if each.span.line <= line <= each.span.end_line)
        under = [each for each in on_line if _holds(self._range(each.span), position)]
        if under:
            innermost = min(under, key=_extent).span
            same = [each for each in under if each.span == innermost]
            if parts := list(dict.fromkeys(part for each in same for part in _explanation(each))):
                return types.Hover(_markdown(parts), self._range(innermost))
        for span, function, claims in self._report.requirements:
            if span.line == line and claims:
                return types.Hover(_markdown([f"`{function}` requires", _code(claims)]))
        return None

    def inlay_hints(self, visible: types.Range) -> Iterator[types.InlayHint]:
        for observation in sorted(self._report.observations):
            span = observation.span
            if not visible.start.line < span.end_line <= visible.end.line + 1:
                continue
            if label := self._hint_label(observation):
                yield types.InlayHint(
                    position=self._range(span).end,
                    label=label,
                    kind=types.InlayHintKind.Type,
                    tooltip=_markdown(list(_explanation(observation))),
                    padding_left=observation.kind == "return",
                )

    def _hint_label(self, observation: Observation) -> str:
        if not observation.shapes or observation.kind not in ("target", "return"):
            return ""
        if observation.shapes == ("Tensor[...]",):
            return ""
        shapes = " | ".join(observation.shapes[:_MOST_SHAPES_IN_A_HINT])
        if len(observation.shapes) > _MOST_SHAPES_IN_A_HINT:
            shapes += " | more"
        return f"-> {shapes}" if observation.kind == "return" else f": {shapes}"

    def _diagnostic(self, finding: Finding) -> types.Diagnostic:
        related = [
            types.DiagnosticRelatedInformation(types.Location(self._uri_of(span), self._range(span)), text)
            for span, text in finding.notes
        ]
        return types.Diagnostic(
            self._range(finding.span),
            finding.text,
            severity=_Severity.Warning
            if finding.code in ("shape-suspect", "shape-unknown")
            else _Severity.Error,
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


def _explanation(observation: Observation) -> Iterator[str]:
    if observation.shapes:
        yield _code(observation.shapes)
    if observation.merged:
        yield _code(observation.merged)
    if observation.lost:
        at = observation.lost_at
        place = f" ({Path(at.path).name}:{at.line})" if at and at[:2] != observation.span[:2] else ""
        yield f"{'A size is lost' if observation.is_checked else 'Not checked'}: {observation.lost}{place}"
    if observation.remedy:
        remedy, *settings = observation.remedy.split("\n")
        yield f"To mend it: {remedy}".replace("<", "\\<")
        yield from (f"```\n{line}\n```" for line in settings)


def _code(lines: tuple[str, ...]) -> str:
    return "\n".join(("```python", *lines, "```"))


def _markdown(paragraphs: list[str]) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(paragraphs))
