"""Keep the last results on screen while a buffer does not parse."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import TypeVar

from typed_nn.checker.report import Failure, Finding, Note, Observation, Report, Requirements, Reveal

_Placed = TypeVar("_Placed", Failure, Finding, Note, Observation, Requirements, Reveal)


def carry_over(report: Report, old_text: str, new_text: str) -> Report:
    """Move results along with their lines, and drop those whose lines were edited."""
    blocks = SequenceMatcher(None, old_text.split("\n"), new_text.split("\n")).get_matching_blocks()
    new_lines = {old + n: new + n for old, new, size in blocks for n in range(1, size + 1)}

    def moved(items: Iterable[_Placed]) -> tuple[_Placed, ...]:
        kept = []
        for item in items:
            span = item.span
            if span.path != report.path:
                kept.append(item)
            elif span.line in new_lines and span.end_line in new_lines:
                span = span._replace(line=new_lines[span.line], end_line=new_lines[span.end_line])
                kept.append(item._replace(span=span))
        return tuple(kept)

    return report._replace(
        findings=moved(finding._replace(notes=moved(finding.notes)) for finding in report.findings),
        reveals=moved(report.reveals),
        observations=moved(report.observations),
        requirements=moved(report.requirements),
        failures=moved(report.failures),
        notices=moved(report.notices),
    )
