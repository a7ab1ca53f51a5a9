"""SARIF 2.1.0, for code scanning."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import TextIO
from urllib.parse import quote

from typed_nn.checker.report import CODES
from typed_nn.cli.formats.github import repository_path
from typed_nn.cli.outcome import Message, Outcome, closing_lines, explanation
from typed_nn.installation import product_version
from typed_nn.workspace.documents import Place

# In a message, single braces are placeholders.
_IN_MESSAGE = str.maketrans({"{": "{{", "}": "}}"})


def write(outcome: Outcome, out: TextIO, err: TextIO) -> None:
    rules = [{"id": code, "shortDescription": {"text": text}} for code, text in CODES.items()]
    notifications = [
        {"level": "error", "message": _message(failure), "locations": [_location(failure.place)]}
        for failure in outcome.failures
    ]
    run = {
        "tool": {"driver": {"name": "typed-nn", "version": product_version(), "rules": rules}},
        "invocations": [
            {
                "executionSuccessful": not outcome.failures,
                "exitCode": outcome.status,
                "toolExecutionNotifications": notifications,
            }
        ],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding) for finding in outcome.findings],
        "properties": {"files": outcome.files, "operations": outcome.operations, "known": outcome.known},
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    print(json.dumps(log, indent=2), file=out, flush=True)
    print(*explanation(outcome), *closing_lines(outcome), sep="\n", file=err)


def _result(finding: Message) -> dict[str, object]:
    return {
        "ruleId": finding.code,
        "ruleIndex": list(CODES).index(finding.code),
        "level": "error",
        "message": _message(finding),
        "locations": [_location(finding.place)],
        "relatedLocations": [
            {"id": number, "message": _message(note), **_location(note.place)}
            for number, note in enumerate(finding.notes, 1)
        ],
    }


def _message(message: Message) -> dict[str, str]:
    place = message.place
    cell = "" if place.cell is None else f"cell {place.cell}, line {place.line}: "
    return {"text": f"{cell}{message.text}".translate(_IN_MESSAGE)}


def _location(place: Place) -> dict[str, object]:
    path = Path(repository_path(place))
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    # Code scanning insists on a line, which neither a whole file nor a notebook's cell has.
    region = {"startLine": 1}
    if place.line and place.cell is None:
        region = {
            "startLine": place.line,
            "startColumn": place.column,
            "endLine": place.end_line,
            "endColumn": place.end_column,
        }
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
