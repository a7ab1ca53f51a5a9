"""One JSON object for the whole run."""

from __future__ import annotations

import json
from typing import TextIO

from typed_nn.cli.outcome import Message, Outcome, closing_lines

_VERSION = 1


def write(outcome: Outcome, out: TextIO, err: TextIO) -> None:
    content = {
        "version": _VERSION,
        "findings": [finding_object(finding) for finding in outcome.findings],
        "reveals": [_message_object(reveal) for reveal in outcome.reveals],
        "failures": [_message_object(failure) for failure in outcome.failures],
        "files": outcome.files,
        "baselined": outcome.baselined,
        "coverage": {
            "operations": outcome.operations,
            "known": outcome.known,
            "percent": outcome.coverage,
            "minimum": outcome.min_coverage,
        },
    }
    print(json.dumps(content, indent=2), file=out, flush=True)
    print(*closing_lines(outcome), sep="\n", file=err)


def finding_object(finding: Message) -> dict[str, object]:
    return {
        **_message_object(finding),
        "code": finding.code,
        "function": finding.function or None,
        "notes": [_message_object(note) for note in finding.notes],
    }


def _message_object(message: Message) -> dict[str, object]:
    place = message.place
    return {
        "path": place.path,
        "cell": place.cell,
        "line": place.line or None,
        "column": place.column or None,
        "end_line": place.end_line or None,
        "end_column": place.end_column or None,
        "message": message.text,
    }
