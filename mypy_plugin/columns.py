"""The checker counts columns in bytes, as `ast` does. Mypy's own parser counts characters."""

from __future__ import annotations

from typed_nn.checker.report import Report, Span
from typed_nn.workspace.documents import Document


def in_characters(report: Report, text: str) -> Report:
    if text.isascii():
        return report
    before = Document(text).before

    def moved(span: Span) -> Span:
        start, end = len(before(span.line, span.column)), len(before(span.end_line, span.end_column))
        return span._replace(column=start, end_column=end)

    findings = [
        finding._replace(
            span=moved(finding.span),
            notes=tuple(note._replace(span=moved(note.span)) for note in finding.notes),
        )
        for finding in report.findings
    ]
    reveals = [reveal._replace(span=moved(reveal.span)) for reveal in report.reveals]
    return report._replace(findings=tuple(findings), reveals=tuple(reveals))
